//! A limb's input for one tick. Positions are in world space.

use glam::{Quat, Vec3};

use super::report::{Blocker, LinkCapsule};
use crate::collision::{CollisionWorld, Filter};
use crate::def::ColliderIndex;
use crate::geometry::Pose;
use crate::parts::ObjectId;

/// What a limb is there for in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    Reach,
    /// It has no target, and only gives way.
    FollowClip,
    /// A gait moves its target, and has to have its foot just there. So it is never eased.
    Leg,
}

#[derive(Clone, Copy, Debug)]
pub struct LimbInput<'a> {
    pub duty: Duty,
    /// The body is still bringing the root toward the target, so a limb that falls short is not yet stuck.
    pub awaits_body: bool,
    /// The world pose of the body that the limb's rig rides on.
    pub carrier: Pose,
    /// The world pose of the root bone's parent.
    pub base: Pose,
    pub target: Vec3,
    /// The rotation wanted of the last link. Ignored unless the limb has `orient_tip`.
    pub orientation: Option<Quat>,
    /// The limb may leave the target to come back in a pose that has the orientation. A planted foot may not.
    pub plans_orientation: bool,
    /// The point that the elbow turns toward. See [`super::Chain::pole_point`].
    pub pole: Option<Vec3>,
    /// Each link's rotation relative to its parent in the clip. Missing links are at rest.
    pub animated: &'a [Quat],
    /// `animated` is no clip but a pose that meets the target, which the limb returns to as fast as it may.
    pub is_guided: bool,
    /// Each joint's position in the link before it, in the clip. Missing joints are at rest.
    pub offsets: &'a [Vec3],
    /// In seconds.
    pub dt: f32,
}

impl LimbInput<'_> {
    /// An input with no orientation, pole or clip.
    pub fn new(base: Pose, target: Vec3, dt: f32) -> Self {
        Self {
            duty: Duty::Reach,
            awaits_body: false,
            carrier: Pose::IDENTITY,
            offsets: &[],
            base,
            target,
            orientation: None,
            pole: None,
            animated: &[],
            plans_orientation: true,
            is_guided: false,
            dt,
        }
    }
}

/// A link of some other limb.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OtherLink {
    pub limb: ObjectId,
    pub capsule: LinkCapsule,
    /// The link's ends at the start of this tick and half way through it, if its limb has already moved in
    /// this tick.
    pub earlier: Option<[[Vec3; 2]; 2]>,
}

impl OtherLink {
    /// Without a fraction of its length at its joint.
    pub(crate) fn trimmed(mut self, fraction: f32) -> Self {
        let all = self.earlier.iter_mut().flatten().chain([&mut self.capsule.ends]);
        all.for_each(|ends| ends[0] = ends[0].lerp(ends[1], fraction));
        self
    }

    /// The links between a limb's joints, which went from `before` to `now` in this tick.
    pub fn along(
        limb: ObjectId,
        radii: impl Iterator<Item = f32>,
        [before, now]: [&[Vec3]; 2],
    ) -> impl Iterator<Item = Self> {
        let mut halfway = before[0].midpoint(now[0]);
        radii.zip(before.windows(2).zip(now.windows(2))).map(move |(radius, (from, to))| {
            let (from, to, first) = ([from[0], from[1]], [to[0], to[1]], halfway);
            // A link swings on an arc, and keeps its length.
            halfway += (from[1] - from[0] + to[1] - to[0]).normalize_or_zero() * to[0].distance(to[1]);
            let earlier = (from != to).then_some([from, [first, halfway]]);
            Self { limb, capsule: LinkCapsule { ends: to, radius }, earlier }
        })
    }
}

/// A capsule that moves with a link, and has to stay as clear as the link does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CarriedCapsule {
    pub link: usize,
    /// In the link's axes.
    pub ends: [Vec3; 2],
    pub radius: f32,
    /// The first of the later links that has to keep out of it.
    pub clear_from: usize,
}

/// A capsule of the limb's own rig that the limb does not move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyCapsule {
    pub bone: ObjectId,
    pub capsule: LinkCapsule,
    /// The first link that has to keep out of it.
    pub clear_from: usize,
}

/// A collider or a limb of the limb's own rig.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OwnPart {
    pub blocker: Blocker,
    /// The first link that has to keep out of it.
    pub clear_from: usize,
}

/// The body that a limb is part of. The limb may come as near to it as its clip does.
#[derive(Clone, Copy, Default)]
pub struct OwnBody<'a> {
    /// Sorted by link.
    pub carried: &'a [CarriedCapsule],
    pub capsules: &'a [BodyCapsule],
    pub parts: &'a [OwnPart],
}

/// What a limb avoids, besides itself.
#[derive(Clone, Copy)]
pub struct Obstacles<'a> {
    pub world: &'a CollisionWorld,
    pub filter: Filter<'a>,
    /// Colliders to leave out, such as those on the limb's own bones.
    pub ignored: &'a [ColliderIndex],
    pub limbs: &'a [OtherLink],
    pub body: OwnBody<'a>,
}

impl<'a> Obstacles<'a> {
    /// Every solid collider, and no other limbs.
    pub fn of(world: &'a CollisionWorld) -> Self {
        Self { world, filter: Filter::SOLID, ignored: &[], limbs: &[], body: OwnBody::default() }
    }
}
