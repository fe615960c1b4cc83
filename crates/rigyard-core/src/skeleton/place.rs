//! Moves bones to where bodies have gone. Each call poses one bone, so they are made in the order of the tree.

use glam::Affine3A;

use super::PoseBuffer;
use crate::geometry::Trs;
use crate::{BoneRef, RigsDef};

impl PoseBuffer {
    /// Puts a bone at a place in the world.
    pub(crate) fn place(&mut self, rigs: &RigsDef, bone: BoneRef, world_from_bone: Affine3A) {
        let world_from_local = self.world_from_carrier(rigs, bone) * self.carrier_from_local(rigs, bone);
        self.replace(bone, world_from_local.inverse() * world_from_bone);
        self.refresh(rigs, bone.0..bone.0 + 1);
    }

    /// Has a bone go with its parent, a share of the way to its rest pose. It keeps its scale, by which clips hide things.
    pub(crate) fn relax(&mut self, rigs: &RigsDef, bone: BoneRef, share: f32) {
        if share > 0.0 {
            let now = self.replaced[bone.0].map_or(self.local.bones[bone.0], |it| Trs::from_affine(&it));
            let rest = Trs { scale: now.scale, ..rigs.bones[bone.0].rest };
            self.replace(bone, if share < 1.0 { now.lerp(&rest, share) } else { rest }.affine());
        }
        self.refresh(rigs, bone.0..bone.0 + 1);
    }
}
