//! What a level audit is asked to do, and the findings that a designer has accepted.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::ObjectId;
use super::field::{Field, Setting, Visitor, section};

settings! {
    #[derive(Copy)]
    pub struct AuditStart {
        /// A point on or above the floor, in the world.
        at: Vec3 = Vec3::ZERO => POSITION,
    }

    /// How the level is explored.
    pub struct AuditSettings {
        /// Whose size, step and jump to explore with. With none, the first character, or else a default one.
        character: Option<ObjectId> = None,
        /// Starts at a point. Without it, it starts where the character is, or else on the largest floor.
        start: Option<AuditStart> = None,
        /// What the character has to get to. With none, whatever has a rule that finishes the level.
        goal: Option<ObjectId> = None,
        /// How many random walkers run and jump at walls, corners and seams. Each costs time.
        walkers: u32 = 200 => WALKERS,
        /// How long each of them runs.
        seconds: f32 = 15.0 => WALK_TIME,
        /// Another seed gives other walks. The same one always gives the same findings.
        seed: u32 = 1 => SEED,
        /// The narrowest gap that counts as a crack. Too low and every seam is one; too high and coins
        /// fall through unreported.
        least_crack: f32 = 0.01 => SKIN,
        /// Takes each flipped face of a triangle collider for a hole, as it is in Godot, where triangles have one side.
        one_sided: bool = false,
        /// The findings that are there on purpose.
        intended: Vec<Intended> = Vec::new(),
    }
}
section!(AuditSettings, "audit");

/// In order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FindingKind {
    /// The character cannot get to a goal.
    Unreachable,
    /// The character can bring about a state in which it can no longer get to a goal.
    DeadEnd,
    /// The character gets out of the level.
    Leak,
    /// A place that can be entered but not left.
    Trap,
    /// A lip or a stray collider on what looks like open floor.
    Snag,
    /// A gap in the floor that only small things fall through.
    Crack,
}

impl FindingKind {
    pub const ALL: [Self; 6] =
        [Self::Unreachable, Self::DeadEnd, Self::Leak, Self::Trap, Self::Snag, Self::Crack];

    pub fn key(self) -> &'static str {
        match self {
            Self::Unreachable => "unreachable",
            Self::DeadEnd => "dead_end",
            Self::Leak => "leak",
            Self::Trap => "trap",
            Self::Snag => "snag",
            Self::Crack => "crack",
        }
    }

    /// As a sentence has it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Unreachable => "goal out of reach",
            Self::DeadEnd => "dead end",
            _ => self.key(),
        }
    }
}

/// Which findings a check counts. Those marked as intended never count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Findings {
    /// `None` for every kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<FindingKind>,
    /// In place of the audit's usual start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Vec3>,
}

/// From where to where a check has the level played. What is left out is as the audit's settings have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Race {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Vec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<ObjectId>,
}

/// Accepts a finding as it was when it was marked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Intended {
    pub kind: FindingKind,
    pub at: Vec3,
    /// Lines that pass by every point of the finding. A mark of format 1 has none, and accepts any finding of its
    /// kind that comes near `at`, however large.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<[Vec3; 2]>,
}

/// Marks are made from findings, so they have no fields to edit.
impl Setting for Vec<Intended> {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}

impl AuditSettings {
    /// The same from another start, if one is given.
    pub fn starting(&self, at: Option<Vec3>) -> Self {
        Self { start: at.map(|at| AuditStart { at }).or(self.start), ..self.clone() }
    }

    /// The same over another race.
    pub fn over(&self, race: Race) -> Self {
        Self { goal: race.goal.or(self.goal), ..self.starting(race.start) }
    }
}
