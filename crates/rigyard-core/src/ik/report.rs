//! What a tick tells about a limb. Places are in the world.

use std::ops::Range;

use glam::{Quat, Vec3};

use crate::def::ColliderIndex;
use crate::def::chain::Limit;
use crate::geometry::Pose;
use crate::parts::ObjectId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LimbStatus {
    Reached,
    #[default]
    Moving,
    /// It gets no nearer: steering goes round in a loop, or planning is still looking for a way.
    Stalled,
    /// An obstacle or a joint's limit keeps it from the target, and it knows no way round.
    Blocked,
    /// The target is farther than it stretches, or nearer than it folds.
    OutOfReach,
}

/// What holds a limb back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blocker {
    Collider(ColliderIndex),
    /// Another limb, by the object that has its part.
    Limb(ObjectId),
    /// One of its own links, which a later one has met.
    OwnLink(usize),
    Limit {
        link: usize,
        limit: Limit,
    },
}

impl Blocker {
    pub(super) fn is_among(self, colliders: &Range<usize>) -> bool {
        matches!(self, Self::Collider(collider) if colliders.contains(&collider.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkCapsule {
    /// The link's joint, and then its far end.
    pub ends: [Vec3; 2],
    pub radius: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkReport {
    /// The bone's rotation against its parent, with the weight applied.
    pub rotation: Quat,
    /// The bone in the world.
    pub pose: Pose,
    pub capsule: LinkCapsule,
    /// The gap to the nearest obstacle in metres, negative inside one. It is measured up to
    /// [`LimbReport::sight`], and is that much when nothing is nearer.
    pub clearance: f32,
    /// A hinge's angle or a ball's swing, in degrees from the rest pose.
    pub angle: f32,
    /// A ball's twist in degrees.
    pub twist: f32,
    /// In degrees a second.
    pub speed: f32,
    /// Steering holds it still, because it or a link beyond it touches something.
    pub held: bool,
}

/// Steering's cast from the tip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAhead {
    pub from: Vec3,
    pub to: Vec3,
    pub hit: Option<LookHit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookHit {
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LimbReport {
    pub status: LimbStatus,
    /// Given when it is stalled or blocked, if any one thing is at fault.
    pub blocker: Option<Blocker>,
    pub links: Vec<LinkReport>,
    /// The end of the chain, with the last link's rotation.
    pub tip: Pose,
    pub target: Vec3,
    /// From the tip to the target, in metres.
    pub tip_error: f32,
    /// The least of the links' clearances.
    pub least_clearance: f32,
    /// The same, to walls and ceilings alone.
    pub wall_clearance: f32,
    /// How far clearances are measured, in metres.
    pub sight: f32,
    pub look_ahead: Option<LookAhead>,
    pub temporary_target: Option<Vec3>,
    /// Where the tip will go on the way that it has committed to. Empty without one.
    pub path: Vec<Vec3>,
    /// What the tick cost, in the units of the planning budget.
    pub work: u32,
}

impl LimbReport {
    pub fn rotations(&self) -> impl Iterator<Item = Quat> {
        self.links.iter().map(|link| link.rotation)
    }

    pub fn capsules(&self) -> impl Iterator<Item = LinkCapsule> {
        self.links.iter().map(|link| link.capsule)
    }
}
