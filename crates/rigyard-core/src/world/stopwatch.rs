//! How long each stage of a tick took. No result depends on it.

use std::time::{Duration, Instant};

/// A part of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Input, rules, zones, triggers, probes and events.
    Logic,
    /// Sampling clips, and writing the finished poses.
    Clips,
    /// Their moves, and finding their way.
    Characters,
    /// Rigid bodies and joints, those of ragdolls included.
    Bodies,
    /// Foot placement, and the gaits of walkers.
    Feet,
    /// IK limbs, the legs of walkers included.
    Limbs,
    /// Heads and spines that turn to a target.
    LookAt,
    /// Their drives, and the poses that they give.
    Ragdolls,
    /// Spring bones.
    Springs,
    /// Cloth, rope and jelly.
    SoftBodies,
}

impl Stage {
    /// Every stage.
    pub const ALL: &[Self] = &[
        Self::Logic,
        Self::Clips,
        Self::Characters,
        Self::Bodies,
        Self::Feet,
        Self::Limbs,
        Self::LookAt,
        Self::Ragdolls,
        Self::Springs,
        Self::SoftBodies,
    ];

    /// Its name in the editor.
    pub fn label(self) -> &'static str {
        match self {
            Self::Logic => "Logic and sensors",
            Self::Clips => "Clips",
            Self::Characters => "Characters",
            Self::Bodies => "Rigid bodies",
            Self::Feet => "Feet and gaits",
            Self::Limbs => "Limbs",
            Self::LookAt => "Look-at",
            Self::Ragdolls => "Ragdolls",
            Self::Springs => "Springs",
            Self::SoftBodies => "Soft bodies",
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Stopwatch {
    /// When the last lap ended. `None` while it is off.
    last: Option<Instant>,
    laps: [Duration; Stage::ALL.len()],
}

impl Stopwatch {
    /// The web has no such clock, so there it stays off.
    pub(super) fn switch(&mut self, on: bool) {
        *self = Self { last: (on && !cfg!(target_os = "unknown")).then(Instant::now), ..Self::default() };
    }

    pub(super) fn restart(&mut self) {
        self.switch(self.last.is_some());
    }

    /// Counts the time since the last lap toward a stage.
    pub(super) fn lap(&mut self, stage: Stage) {
        if let Some(last) = &mut self.last {
            let now = Instant::now();
            self.laps[stage as usize] += now - std::mem::replace(last, now);
        }
    }

    pub(super) fn time(&self, stage: Stage) -> Duration {
        self.laps[stage as usize]
    }
}
