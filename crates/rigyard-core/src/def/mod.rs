//! A world at tick 0, as plain data in world space. Equal definitions give equal runs.

pub(crate) mod chain;
mod soft;
pub(crate) mod soft_mesh;
mod walker;

use glam::Vec3;
pub use soft::{Attachment, SoftDef, SoftShape};
pub use walker::{LegDef, WalkerDef};

use super::{BoneRef, LimbDef, RigsDef};
use crate::geometry::{Pose, Solid};
use crate::parts::{
    Character, Dynamics, JointKind, Kinematics, LayerName, Material, ObjectId, Query, WorldSettings, Zone,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyIndex(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderIndex(pub usize);

/// A set of layers, by their place in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerMask(pub u32);

impl LayerMask {
    pub const ALL: Self = Self(u32::MAX);

    pub fn has(self, layer: u8) -> bool {
        self.0 >> layer & 1 != 0
    }

    pub fn of(layers: impl Iterator<Item = bool>) -> Self {
        Self(layers.enumerate().map(|(index, is_in)| u32::from(is_in) << index).sum())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldDef {
    pub settings: WorldSettings,
    pub materials: Vec<Material>,
    /// Each layer's name, and the layers that it collides with.
    pub layers: Vec<(LayerName, LayerMask)>,
    /// All that can move.
    pub bodies: Vec<BodyDef>,
    pub colliders: Vec<ColliderDef>,
    pub joints: Vec<JointDef>,
    pub zones: Vec<ZoneDef>,
    pub probes: Vec<ProbeDef>,
    pub rigs: RigsDef,
    /// Those that work.
    pub limbs: Vec<LimbDef>,
    /// Those with legs enough, in the order of their bodies.
    pub walkers: Vec<WalkerDef>,
    pub soft_bodies: Vec<SoftDef>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BodyDef {
    pub object: ObjectId,
    pub pose: Pose,
    pub motion: Motion,
    /// The bone that moves it, if it is kinematic and has no route of its own.
    pub bone: Option<BoneRef>,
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
    /// The joint's frame on the object's own body, with its axis along X.
    pub near: Mount,
    /// Its frame on the other body. Only springs and ropes have it elsewhere at the start.
    pub far: Mount,
    /// The colliders at and under a static body that it holds on to.
    pub fixture: std::ops::Range<usize>,
    pub collide: bool,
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

impl WorldDef {
    /// The object that events name for a collider: its body if it moves, and else its own.
    pub fn owner(&self, collider: &ColliderDef) -> ObjectId {
        collider.mount.body.map_or(collider.object, |body| self.bodies[body.0].object)
    }

    /// The place among the layers of the one with this name.
    pub fn layer_named(&self, name: &LayerName) -> Option<u8> {
        self.layers.iter().position(|(it, _)| it == name).map(|place| place as u8)
    }

    /// Whether anything changes from tick to tick.
    pub fn moves(&self) -> bool {
        !(self.bodies.is_empty()
            && self.rigs.animators.is_empty()
            && self.limbs.is_empty()
            && self.soft_bodies.is_empty())
    }

    /// The place among the limbs, here and in a frame, of the one on this object.
    pub fn limb_of(&self, object: ObjectId) -> Option<usize> {
        self.limbs.iter().position(|limb| limb.object == object)
    }

    /// The place among the soft bodies, here and in a frame, of this object.
    pub fn soft_of(&self, object: ObjectId) -> Option<usize> {
        self.soft_bodies.iter().position(|soft| soft.object == object)
    }

    pub fn layers_meet(&self, a: u8, b: u8) -> bool {
        self.layers[usize::from(a)].1.has(b)
    }

    pub fn is_dynamic(&self, body: Option<BodyIndex>) -> bool {
        body.is_some_and(|body| matches!(self.bodies[body.0].motion, Motion::Dynamic(_)))
    }

    pub fn character(&self, body: BodyIndex) -> Option<&CharacterDef> {
        if let Motion::Character(character) = &self.bodies[body.0].motion { Some(character) } else { None }
    }

    /// The body that carries the rig of a bone's body. `None` for any other.
    pub fn carrier(&self, body: BodyIndex) -> Option<BodyIndex> {
        self.rigs.bones[self.bodies[body.0].bone?.0].carrier
    }

    /// Whether two bodies are one, or parts of one thing: a carrier, and the bones that ride on it.
    /// Such bodies never meet each other.
    pub fn same_actor(&self, a: BodyIndex, b: BodyIndex) -> bool {
        let top = |body: BodyIndex| Some(self.rigs.bones[self.bodies[body.0].bone?.0].top);
        self.carrier(a).unwrap_or(a) == self.carrier(b).unwrap_or(b)
            || top(a).is_some_and(|it| top(b) == Some(it))
    }

    /// A mount's pose on its body, or in the world if it has none.
    pub fn local(&self, mount: &Mount) -> Pose {
        mount.body.map_or(mount.pose, |body| self.bodies[body.0].pose.inv_mul(&mount.pose))
    }

    /// The joint that keeps two colliders apart, if there is one. Of all that never moves, a joint
    /// switches off only the static body that it holds on to.
    pub fn joint_parting(&self, pair: [ColliderIndex; 2]) -> Option<&JointDef> {
        let [a, b] = pair.map(|collider| self.colliders[collider.0].mount.body);
        self.joints.iter().find(|joint| {
            let is_held = |it: &ColliderIndex| {
                self.colliders[it.0].mount.body.is_some() || joint.fixture.contains(&it.0)
            };
            !joint.collide
                && a != b
                && [(a, b), (b, a)].contains(&(joint.near.body, joint.far.body))
                && pair.iter().all(is_held)
        })
    }
}
