//! Turns single bones about their own origins, for a stage that works out all its turns at once.

use glam::{Affine3A, Mat3A, Quat};

use super::PoseBuffer;
use crate::{BoneRef, RigsDef};

impl PoseBuffer {
    /// Turns a bone from the next [`Self::refresh_under`] on, and gives its new local transform. `turn` is in the
    /// axes of its carrier as the bone is now, and comes before any turn that is given to a bone above it.
    pub(crate) fn swing(&mut self, rigs: &RigsDef, bone: BoneRef, turn: Quat) -> Affine3A {
        let (space, mut local) = (self.carrier_from_local(rigs, bone).matrix3, self.shown_local(bone));
        local.matrix3 = space.inverse() * Mat3A::from_quat(turn) * space * local.matrix3;
        self.replace(bone, local);
        local
    }
}
