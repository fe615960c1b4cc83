//! A soft body at tick 0.

use std::sync::Arc;

use glam::Affine3A;

use super::Fabric;
use crate::geometry::{Pose, affine};
use crate::parts::{ObjectId, SoftBody};
use crate::physics::{BodyIndex, BodyState, BoneRef, RigPose};

#[derive(Clone, Debug, PartialEq)]
pub struct SoftDef {
    pub object: ObjectId,
    /// From the fabric's axes to the world.
    pub pose: Pose,
    pub fabric: Arc<Fabric>,
    /// What carries its object, and so decides where it starts.
    pub parent: Holder,
    /// For each group of pins.
    pub holders: Vec<Holder>,
    pub layer: u8,
    pub material: usize,
}

/// What a pin is fixed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    World,
    Body { body: BodyIndex, from_world: Affine3A },
    Bone { bone: BoneRef, from_world: Affine3A },
}

impl SoftDef {
    pub fn settings(&self) -> &SoftBody {
        &self.fabric.recipe.settings
    }
}

impl Holder {
    /// How it has moved from where the document has it.
    pub fn motion(&self, bodies: &[BodyState], rigs: &RigPose) -> Affine3A {
        let motion = match *self {
            Self::World => Affine3A::IDENTITY,
            Self::Body { body, from_world } => affine(&bodies[body.0].pose) * from_world,
            Self::Bone { bone, from_world } => rigs.bones()[bone.0] * from_world,
        };
        // A bone that is scaled to nothing has no inverse.
        if motion.is_finite() { motion } else { Affine3A::IDENTITY }
    }
}
