//! What a run should never do, and did.

use crate::parts::{ObjectId, Tick};

/// Only the first of each kind is reported for a body, or for bodies that are joined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Incident {
    pub tick: Tick,
    /// A dynamic or a soft body, or an object with a rule.
    pub object: ObjectId,
    pub kind: IncidentKind,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IncidentKind {
    /// Its joint to another body, or to the level, opened by so many metres and radians.
    JointOpened { to: Option<ObjectId>, gap: f32, bend: f32 },
    /// It and what it touches gained so many joules, with nothing to drive them.
    GainedEnergy { joules: f32 },
    /// Its centre went in at one side of a collider that it meets, and out at the other.
    PassedThrough { other: ObjectId },
    /// Its centre went into a collider that it meets, and has stayed there.
    SankInto { other: ObjectId },
    /// A teleport would have torn it, or what it is joined to, from an anchor, and so was not made.
    TeleportRefused,
    /// An edge of a soft body was longer by this share.
    Overstretched { strain: f32 },
    /// One of its rules was set off by a chain of rules that had no end and no delay, and was switched off.
    EndlessLoop,
}

/// The likeliest reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It, or what it met, went so many m/s beside the other.
    Speed(ObjectId, f32),
    /// A kinematic body or a character, which nothing stops, pushed or pulled it.
    Unstoppable(ObjectId),
    /// A far heavier body weighed on it.
    Weight(ObjectId),
    /// Two bodies are deep inside each other, and cannot get out.
    Overlap([ObjectId; 2]),
    /// Its joints ask for what cannot be.
    Joints,
    /// A soft body is held by a collider of this object.
    Caught(ObjectId),
    /// A soft body bears this far heavier body.
    Load(ObjectId),
    /// A soft body is stretched by its pins, its own weight or the wind.
    Pulled,
    Unknown,
}
