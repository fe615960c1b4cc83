//! Bodies, and what rides on them.

use glam::Vec3;

use super::{BodyIndex, BoneRef, ColliderIndex, LayerMask, RagdollPlace};
use crate::geometry::{Bounds, Pose, Solid};
use crate::parts::{Character, Dynamics, JointKind, Kinematics, ObjectId, Query, Wind, Zone};

/// In kg/m³.
pub(crate) const AIR_DENSITY: f32 = 1.2;

#[derive(Clone, Debug, PartialEq)]
pub struct BodyDef {
    pub object: ObjectId,
    pub pose: Pose,
    pub motion: Motion,
    /// The bone that moves it, if it is kinematic and has no route of its own, or that it moves as part of a ragdoll.
    pub bone: Option<BoneRef>,
    /// The character that it hangs on, if it is dynamic: as a bone of that one's rig, or by joints.
    pub wearer: Option<BodyIndex>,
    /// A ragdoll's body is dynamic here, though it is kinematic for as long as it is animated.
    pub ragdoll: Option<RagdollPlace>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Motion {
    Dynamic(Dynamics),
    Kinematic(Kinematics),
    /// The body's origin is at the feet, and it only ever turns about Y.
    Character(CharacterDef),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CharacterDef {
    pub settings: Character,
    /// Its own shape, as everything else meets it.
    pub collider: ColliderIndex,
}

/// Where something is at the start, and the body that carries it from there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    pub body: Option<BodyIndex>,
    pub pose: Pose,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColliderDef {
    pub object: ObjectId,
    /// Which of the object's collider parts it comes from. A part of several hulls gives several.
    /// A character's own shape comes from none, and is numbered after the last.
    pub nth: usize,
    pub mount: Mount,
    pub solid: Solid,
    pub margin: f32,
    pub trigger: bool,
    pub material: usize,
    pub layer: u8,
    /// The zone of its object.
    pub zone: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JointDef {
    pub object: ObjectId,
    pub nth: usize,
    pub kind: JointKind,
    /// The object that it is tied to.
    pub to: Option<ObjectId>,
    /// The joint's frame on the object's own body, with its axis along X.
    pub near: Mount,
    /// Its frame on the other body. Only springs, ropes and general joints have it elsewhere at the start.
    pub far: Mount,
    /// The colliders at and under a static body that it holds on to.
    pub fixture: std::ops::Range<usize>,
    pub collide: bool,
    pub break_force: Option<f32>,
    pub break_torque: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ZoneDef {
    pub object: ObjectId,
    pub mount: Mount,
    pub zone: Zone,
    /// The box of its colliders in its own axes, as two corners.
    pub extent: [Vec3; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProbeDef {
    pub object: ObjectId,
    pub mount: Mount,
    pub query: Query,
    pub layers: LayerMask,
    pub triggers: bool,
}

impl ZoneDef {
    /// How far downwind of the zone's origin the air enters it.
    pub(crate) fn inlet(&self, wind: &Wind) -> f32 {
        let downwind = wind.velocity.normalize_or_zero();
        Bounds::of(self.extent).corners().iter().map(|corner| corner.dot(downwind)).fold(f32::MAX, f32::min)
    }
}

/// The share of a zone's strength that is left at a distance.
pub(crate) fn falloff(distance: f32, reach: Option<f32>) -> f32 {
    reach.map_or(1.0, |reach| (1.0 - distance / reach).clamp(0.0, 1.0))
}
