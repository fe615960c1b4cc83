//! What a character was told to do, tick by tick.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::field::{Field, Setting, Visitor};
use super::quantity::ANGLE;
use super::{Tick, is_default};

/// Recorded directions are rounded to this many parts of full speed, and facings to this many parts
/// of a degree, so that the file stays short.
const DIRECTION_STEPS: f32 = 10_000.0;
const FACING_STEPS: f32 = 100.0;
/// A direction written as (0.71, 0.71) still counts as full speed.
const LONGEST_DIRECTION: f32 = 1.01;

/// One tick of input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steer {
    /// Along the world's X and Z. A length of 1 is full speed.
    pub direction: Vec2,
    /// In degrees about Y: 0 faces +Z, and 90 faces +X.
    pub facing: f32,
    /// Jumps, if it is on the floor.
    pub jump: bool,
}

impl Steer {
    /// As a [`Drive`] keeps it, and so as it is replayed.
    pub fn as_recorded(self) -> Self {
        let tidy = |x: f32, steps: f32| if x.is_finite() { (x * steps).round() / steps + 0.0 } else { 0.0 };
        let direction = self.direction.clamp_length_max(1.0).map(|x| tidy(x, DIRECTION_STEPS));
        Self { direction, facing: tidy(self.facing % 360.0, FACING_STEPS), ..self }
    }
}

/// A [`Steer`] for each tick. Ticks in a row that are alike are stored once, and clones share them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct Drive {
    /// Each steer, with the age at which it ends.
    spans: Arc<Vec<(Tick, Steer)>>,
}

impl Drive {
    /// Adds one tick. A direction that is too long is shortened, and what is not finite becomes zero.
    pub fn push(&mut self, steer: Steer) {
        self.hold(steer, 1);
    }

    /// Adds the same steer for several ticks.
    pub fn hold(&mut self, steer: Steer, ticks: Tick) {
        self.append(steer.as_recorded(), ticks);
    }

    /// How long it lasts.
    pub fn ticks(&self) -> Tick {
        self.spans.last().map_or(0, |&(end, _)| end)
    }

    /// The steer for the tick that is `age` ticks after its start.
    pub fn at(&self, age: Tick) -> Option<Steer> {
        self.spans.get(self.spans.partition_point(|&(end, _)| end <= age)).map(|&(_, steer)| steer)
    }

    /// Keeps only the first `ticks`, so that a driver can take over from there.
    pub fn truncate(&mut self, ticks: Tick) {
        let Some(steer) = self.at(ticks) else { return };
        Arc::make_mut(&mut self.spans).retain(|&(end, _)| end <= ticks);
        self.append(steer, ticks - self.ticks());
    }

    /// Adds a steer that is already [`Steer::as_recorded`].
    pub fn append(&mut self, steer: Steer, ticks: Tick) {
        let end = self.ticks().saturating_add(ticks);
        if end == self.ticks() {
            return;
        }
        let spans = Arc::make_mut(&mut self.spans);
        match spans.last_mut() {
            Some(last) if last.1 == steer => last.0 = end,
            _ => spans.push((end, steer)),
        }
    }
}

/// It has no fields to edit, and cannot be made or read with a bad value.
impl Setting for Drive {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Drive")]
struct Written {
    spans: Vec<Span>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Span {
    ticks: Tick,
    #[serde(default, skip_serializing_if = "is_default")]
    direction: Vec2,
    #[serde(default, skip_serializing_if = "is_default")]
    facing: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    jump: bool,
}

impl From<Drive> for Written {
    fn from(drive: Drive) -> Self {
        let mut start = 0;
        let span = |&(end, Steer { direction, facing, jump }): &(Tick, Steer)| Span {
            ticks: end - std::mem::replace(&mut start, end),
            direction,
            facing,
            jump,
        };
        Self { spans: drive.spans.iter().map(span).collect() }
    }
}

impl TryFrom<Written> for Drive {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let mut drive = Self::default();
        for (number, Span { ticks, direction, facing, jump }) in (1..).zip(written.spans) {
            let fault = |what: String| format!("in span {number} of a drive, {what}");
            if !(0.0..=LONGEST_DIRECTION).contains(&direction.length()) {
                return Err(fault(format!("direction is {direction}, but must be no longer than 1")));
            }
            ANGLE.check(facing).map_err(|why| fault(format!("facing {why}")))?;
            drive.append(Steer { direction, facing, jump }, ticks);
        }
        Ok(drive)
    }
}
