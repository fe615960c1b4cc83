//! Where bodies are, and where they touch.

use glam::Vec3;

use crate::ColliderIndex;
use crate::geometry::Pose;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Awake,
    Asleep,
    /// Taken out of the world by an input.
    Disabled,
    /// Its numbers stopped being finite, so it was left at its last good pose.
    Frozen,
    /// Not yet spawned, or despawned.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    pub pose: Pose,
    /// Of its centre of mass, in m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub spin: Vec3,
    pub contacts: u32,
    /// The sum over its contacts, in N·s.
    pub impulse: f32,
    /// Of its deepest contact, in metres.
    pub depth: f32,
    pub status: Status,
    /// The layer that an input moved all its colliders to.
    pub layer: Option<u8>,
    /// It was put here in this tick, and crossed no space.
    pub teleported: bool,
}

impl BodyState {
    pub(crate) const ABSENT: Self = Self::at_rest(Pose::IDENTITY, Status::Absent);

    pub(crate) const fn at_rest(pose: Pose, status: Status) -> Self {
        let (velocity, spin) = (Vec3::ZERO, Vec3::ZERO);
        Self {
            pose,
            velocity,
            spin,
            contacts: 0,
            impulse: 0.0,
            depth: 0.0,
            status,
            layer: None,
            teleported: false,
        }
    }

    pub fn in_world(&self) -> bool {
        matches!(self.status, Status::Awake | Status::Asleep)
    }
}

/// One point at which two colliders touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The first is on a dynamic body or a character.
    pub colliders: [ColliderIndex; 2],
    pub point: Vec3,
    /// The way that the first collider is pushed.
    pub normal: Vec3,
    pub depth: f32,
    pub impulse: f32,
}

/// What some contacts add to a body's state.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContactTotals {
    pub contacts: u32,
    pub impulse: f32,
    pub depth: f32,
}

impl ContactTotals {
    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            contacts: self.contacts + other.contacts,
            impulse: self.impulse + other.impulse,
            depth: self.depth.max(other.depth),
        }
    }
}
