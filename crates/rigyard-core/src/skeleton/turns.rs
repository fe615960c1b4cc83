//! For a stage that turns single bones, as if the clips had.

use glam::Quat;

use super::PoseBuffer;
use crate::{BoneRef, RigsDef};

impl PoseBuffer {
    /// Changes a bone's rotation against its parent.
    pub(crate) fn turn(&mut self, rigs: &RigsDef, bone: BoneRef, change: impl FnOnce(Quat) -> Quat) {
        let rotation = &mut self.local.bones[bone.0].rotation;
        *rotation = change(*rotation);
        self.refresh_under(rigs, bone);
    }
}
