//! What is asked of a run: measures, the checks that bound them, and breaks.
//!
//! They refer to objects by id and to signals by key, and either may be gone. That is no fault of the
//! project: the check then fails, and says why.

use serde::{Deserialize, Serialize};

use super::quantity::DURATION;
use super::{FlagName, ObjectId};

/// One signal of one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trace {
    pub object: ObjectId,
    /// Its CSV column, such as `speed`.
    pub signal: String,
}

/// Something that is true of an object at some ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// It may be left out of a condition that is about no object, such as a flag.
    #[serde(default = "no_object", skip_serializing_if = "is_no_object")]
    pub object: ObjectId,
    pub when: Happening,
}

fn no_object() -> ObjectId {
    ObjectId::NONE
}

fn is_no_object(object: &ObjectId) -> bool {
    *object == ObjectId::NONE
}

/// Where it names no other object, any will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Happening {
    /// From a collision's enter to its exit.
    Touches(Option<ObjectId>),
    /// At a collision's exit.
    PartsFrom(Option<ObjectId>),
    /// From a trigger's enter to its exit. Either object may have the trigger.
    Enters(Option<ObjectId>),
    /// At a trigger's exit.
    Exits(Option<ObjectId>),
    /// It has this status, such as `airborne`.
    Is(String),
    ChangesStatus,
    /// The signal of this key is above the value.
    Above(String, f32),
    Below(String, f32),
    /// A character stands on an object. Either may be the character.
    StandsOn(Option<ObjectId>),
    /// This flag is set.
    Flag(FlagName),
    NoFlag(FlagName),
    /// True from the first tick on.
    Always,
}

/// One number that sums up a stretch of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    Lowest(Trace),
    Highest(Trace),
    Mean(Trace),
    Final(Trace),
    /// Seconds from the start of the stretch until it is first true.
    TimeUntil(Condition),
    /// Seconds for which it is true.
    TimeSpent(Condition),
    /// How often it becomes true.
    Count(Condition),
    /// How many faults an audit of the level finds. It needs no run, and so no stretch.
    Findings(super::Findings),
    /// How many faults the drop test of this object's ragdoll finds. It makes its own runs.
    DropFindings(ObjectId),
    /// Seconds from when the first is first true until the second is, or else until the end of the stretch. It is
    /// negative if the second comes first.
    Before(Condition, Condition),
    /// Seconds that a take which the audit finds needs to finish the level. It needs no stretch.
    TimeToFinish(super::Race),
    /// The triangles of the level's mesh colliders and hulls. It needs no run.
    CollisionTriangles,
}

/// A stretch of a run, in seconds. It takes in the ticks after `from`, up to and with `to`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Span {
    #[serde(default, skip_serializing_if = "is_zero")]
    pub from: f32,
    pub to: f32,
}

fn is_zero(seconds: &f32) -> bool {
    *seconds == 0.0
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bound {
    AtMost(f32),
    AtLeast(f32),
}

/// A measure, and what it must come to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    pub measure: Measure,
    #[serde(default, skip_serializing_if = "Span::is_none")]
    pub during: Span,
    pub must_be: Bound,
}

/// Pauses the editor's play when its condition becomes true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Break {
    pub on: Condition,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
}

/// A field's path and what is wrong with it.
type Fault = (String, String);

fn finite(field: &str, value: f32) -> Result<(), Fault> {
    if value.is_finite() {
        Ok(())
    } else {
        Err((field.to_owned(), format!("is {value}, but must be a number")))
    }
}

impl Happening {
    /// The other object of an event. `None` for what is no event.
    pub fn other_mut(&mut self) -> Option<&mut Option<ObjectId>> {
        match self {
            Self::Touches(other)
            | Self::PartsFrom(other)
            | Self::Enters(other)
            | Self::Exits(other)
            | Self::StandsOn(other) => Some(other),
            Self::Is(_) | Self::ChangesStatus | Self::Above(..) | Self::Below(..) => None,
            Self::Flag(_) | Self::NoFlag(_) | Self::Always => None,
        }
    }

    /// The other object of an event, if it names one.
    pub fn other(&self) -> Option<ObjectId> {
        match *self {
            Self::Touches(other)
            | Self::PartsFrom(other)
            | Self::Enters(other)
            | Self::Exits(other)
            | Self::StandsOn(other) => other,
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<&FlagName> {
        if let Self::Flag(name) | Self::NoFlag(name) = self { Some(name) } else { None }
    }

    /// Whether it is said of an object, as a flag is not.
    pub fn has_subject(&self) -> bool {
        !matches!(self, Self::Flag(_) | Self::NoFlag(_) | Self::Always)
    }

    pub fn check(&self) -> Result<(), Fault> {
        match self {
            Self::Above(_, value) | Self::Below(_, value) => finite("when", *value),
            _ => Ok(()),
        }
    }
}

impl Condition {
    pub fn objects_mut(&mut self) -> Vec<&mut ObjectId> {
        self.when
            .has_subject()
            .then_some(&mut self.object)
            .into_iter()
            .chain(self.when.other_mut().and_then(Option::as_mut))
            .collect()
    }

    pub fn check(&self) -> Result<(), Fault> {
        self.when.check()
    }
}

impl Measure {
    pub fn trace(&self) -> Option<&Trace> {
        match self {
            Self::Lowest(trace) | Self::Highest(trace) | Self::Mean(trace) | Self::Final(trace) => {
                Some(trace)
            }
            _ => None,
        }
    }

    pub fn condition(&self) -> Option<&Condition> {
        match self {
            Self::TimeUntil(it) | Self::TimeSpent(it) | Self::Count(it) => Some(it),
            _ => None,
        }
    }

    /// The object that is measured, and then any other that it names.
    pub fn objects_mut(&mut self) -> Vec<&mut ObjectId> {
        match self {
            Self::Lowest(it) | Self::Highest(it) | Self::Mean(it) | Self::Final(it) => vec![&mut it.object],
            Self::TimeUntil(it) | Self::TimeSpent(it) | Self::Count(it) => it.objects_mut(),
            Self::Before(first, second) => {
                first.objects_mut().into_iter().chain(second.objects_mut()).collect()
            }
            Self::TimeToFinish(race) => race.goal.iter_mut().collect(),
            Self::Findings(_) | Self::CollisionTriangles => Vec::new(),
            Self::DropFindings(ragdoll) => vec![ragdoll],
        }
    }

    pub fn objects(&self) -> Vec<ObjectId> {
        self.clone().objects_mut().into_iter().map(|id| *id).collect()
    }
}

impl Span {
    fn is_none(&self) -> bool {
        *self == Self::default()
    }
    pub fn first(seconds: f32) -> Self {
        Self { from: 0.0, to: seconds }
    }

    pub fn check(&self) -> Result<(), Fault> {
        DURATION.check(self.from).map_err(|why| ("during.from".to_owned(), why))?;
        DURATION.check(self.to).map_err(|why| ("during.to".to_owned(), why))?;
        if self.to <= self.from {
            return Err(("during.to".to_owned(), format!("is {}, but must be after {}", self.to, self.from)));
        }
        Ok(())
    }
}

impl Bound {
    pub fn value(self) -> f32 {
        let (Self::AtMost(value) | Self::AtLeast(value)) = self;
        value
    }

    pub fn admits(self, value: f32) -> bool {
        match self {
            Self::AtMost(most) => value <= most,
            Self::AtLeast(least) => value >= least,
        }
    }
}

impl Check {
    pub fn check(&self) -> Result<(), Fault> {
        if self.name.trim().is_empty() {
            return Err(("name".to_owned(), "is empty".to_owned()));
        }
        self.measure.condition().map_or(Ok(()), Condition::check)?;
        match self.measure {
            Measure::Findings(super::Findings { start, .. })
            | Measure::TimeToFinish(super::Race { start, .. }) => {
                let mut numbers = start.iter().flat_map(glam::Vec3::to_array);
                let checked = numbers.try_for_each(|x| super::quantity::POSITION.check(x));
                checked.map_err(|why| ("measure.start".to_owned(), why))?;
            }
            Measure::DropFindings(_) | Measure::CollisionTriangles => {}
            Measure::Before(ref first, ref second) => {
                first.check().and(second.check()).and(self.during.check())?
            }
            _ => self.during.check()?,
        }
        finite("must_be", self.must_be.value())
    }
}
