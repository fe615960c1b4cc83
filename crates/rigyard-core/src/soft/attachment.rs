//! The motion of the bodies and bones that pins are attached to.

use glam::Affine3A;

use crate::def::Attachment;
use crate::geometry::affine;
use crate::{BodyState, RigPose};

impl Attachment {
    /// The attachment's motion from the pose that it has in the project.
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
