//! A limb's output for one tick. Positions are in world space.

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
    /// The tip gets no nearer: steering is in a loop, or the planner is still searching.
    Stalled,
    /// An obstacle or a joint limit keeps the tip from the target, and no path round it is known.
    Blocked,
    /// The target is farther than the limb stretches, or nearer than it folds.
    OutOfReach,
    /// The tip is on the target, but no path is known to a pose that has the target's rotation too.
    PointOnly,
    /// It has no target, and shows its clip.
    Following,
    /// It has no target, and leaves its clip to keep out of something.
    GivingWay,
}

/// The obstacle or limit that keeps a limb from its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blocker {
    Collider(ColliderIndex),
    /// Another limb, named by the object that has its `Limb` part.
    Limb(ObjectId),
    /// A link of the same limb, which a later link has hit.
    OwnLink(usize),
    /// A skin capsule on this bone of its own rig.
    OwnBody(ObjectId),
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
    /// The bone's rotation relative to its parent, with the limb's weight applied.
    pub rotation: Quat,
    /// The bone's world pose.
    pub pose: Pose,
    pub capsule: LinkCapsule,
    /// The gap to the nearest obstacle in metres, negative inside one, and [`LimbReport::sight`] at most.
    pub clearance: f32,
    /// A hinge's angle or a ball's swing, in degrees from the rest pose.
    pub angle: f32,
    /// A ball's twist in degrees.
    pub twist: f32,
    /// The joint's angular speed, in degrees a second.
    pub speed: f32,
    /// Steering has locked the joint, because this link or a later one touches an obstacle.
    pub held: bool,
}

/// Steering's ray cast from the tip.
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
    /// Set when the limb is stalled or blocked, if one obstacle or limit is the cause.
    pub blocker: Option<Blocker>,
    pub links: Vec<LinkReport>,
    /// The end of the chain, with the last link's rotation.
    pub tip: Pose,
    /// For a limb that has none, where its clip has the tip.
    pub target: Vec3,
    /// From the tip to the target, in metres.
    pub tip_error: f32,
    /// From the tip's rotation to the target's, in degrees. 0 unless the limb has `orient_tip`.
    pub angle_error: f32,
    /// The greatest rate of change of the acceleration of a joint or the tip, in m/s³.
    pub jerk: f32,
    /// The least of the links' clearances.
    pub least_clearance: f32,
    /// The least clearance from walls and ceilings, in metres.
    pub wall_clearance: f32,
    /// The contact range: clearances are measured up to this many metres.
    pub sight: f32,
    pub look_ahead: Option<LookAhead>,
    /// The point that steering is making a detour to.
    pub temporary_target: Option<Vec3>,
    /// The tip's positions along the rest of the planned path. Empty when no path is being followed.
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
