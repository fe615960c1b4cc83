//! A soft body at tick 0.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::Affine3A;

use super::{SoftMesh, SoftShape};
use crate::geometry::{Pose, affine};
use crate::parts::{ObjectId, SoftBody};
use crate::{BodyIndex, BodyState, BoneRef, RigPose};

#[derive(Clone, Debug, PartialEq)]
pub struct SoftDef {
    pub object: ObjectId,
    /// From the fabric's axes to the world.
    pub pose: Pose,
    pub soft_mesh: Arc<SoftMesh>,
    /// What carries its object, and so decides where it starts.
    pub parent: Attachment,
    /// For each group of pins.
    pub attachments: Vec<Attachment>,
    pub layer: u8,
    pub material: usize,
    pub start: StartShape,
}

/// Follows from the rest of a definition, and is worked out when first asked for.
#[derive(Clone, Default)]
pub struct StartShape(OnceLock<Option<SoftShape>>);

impl PartialEq for StartShape {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for StartShape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

/// What a pin is fixed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attachment {
    World,
    Body { body: BodyIndex, from_world: Affine3A },
    Bone { bone: BoneRef, from_world: Affine3A },
}

impl SoftDef {
    /// As the document has it. `None` if it cannot be simulated.
    pub fn shape_at_start(&self) -> Option<&SoftShape> {
        self.start.0.get_or_init(|| SoftShape::at_start(self)).as_ref()
    }
    pub fn settings(&self) -> &SoftBody {
        &self.soft_mesh.recipe.settings
    }
}

impl Attachment {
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
