//! For stages that adjust what the clips show, and hand the result on as if the clips had made it.

use std::ops::Range;

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::PoseBuffer;
use crate::geometry::Trs;
use crate::parts::SetWeight;
use crate::{BoneRef, RigsDef};

/// A stage's weight, on its way to the last that a command gave it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StageWeight {
    pub now: f32,
    from: f32,
    to: f32,
    /// From 0 to 1, and its gain in each tick.
    progress: (f32, f32),
}

impl StageWeight {
    pub(crate) fn new(weight: f32) -> Self {
        Self { now: weight, from: weight, to: weight, progress: (1.0, 0.0) }
    }

    pub(crate) fn fade(&mut self, &SetWeight { weight, fade }: &SetWeight, dt: f32) {
        (self.from, self.to, self.progress) = (self.now, weight, (0.0, dt / fade.max(dt)));
    }

    pub(crate) fn advance(&mut self) {
        self.progress.0 += self.progress.1;
        self.now = match self.progress.0 {
            share if share < 0.9999 => self.from + (self.to - self.from) * super::playhead::smoothstep(share),
            _ => self.to,
        };
    }
}

/// Working memory for [`PoseBuffer::adjust`]. It holds nothing between rigs.
#[derive(Clone, Default)]
pub(crate) struct Adjustment {
    /// Bones, each with a rigid move in its carrier's space.
    pub moves: Vec<(BoneRef, Affine3A)>,
    set_aside: Vec<Option<Affine3A>>,
}

impl PoseBuffer {
    pub(crate) fn all_in_carrier(&self, bones: Range<usize>) -> &[Affine3A] {
        &self.carrier_from_bones[bones]
    }

    /// Shows bones as a stage left them in the last tick, until it has had its turn in this one.
    pub(crate) fn hold_adjusted(&mut self, rigs: &RigsDef, bones: Range<usize>, held: &[(BoneRef, Trs)]) {
        held.iter().for_each(|(bone, local)| self.replace(*bone, local.affine()));
        self.refresh(rigs, bones);
    }

    /// Lets `solve` read a rig without what later stages hold of it, and makes the moves that it lists part of the
    /// local pose. Each bone ends where its own move puts it, whatever moves those above it. `held` is what the
    /// stage has held since the clips played, and becomes what it is to hold next.
    pub(crate) fn adjust(
        &mut self,
        rigs: &RigsDef,
        bones: Range<usize>,
        held: &mut Vec<(BoneRef, Trs)>,
        work: &mut Adjustment,
        solve: impl FnOnce(&Self, &mut Vec<(BoneRef, Affine3A)>),
    ) {
        let is_bent = self.replaced[bones.clone()].iter().any(Option::is_some);
        if is_bent {
            held.iter().for_each(|(bone, _)| self.replaced[bone.0] = None);
            work.set_aside.clear();
            work.set_aside.extend_from_slice(&self.replaced[bones.clone()]);
            self.restart(rigs, bones.clone());
        }
        work.moves.clear();
        solve(self, &mut work.moves);
        held.clear();
        self.make_moves(rigs, &mut work.moves, held);
        if is_bent && work.set_aside.iter().any(Option::is_some) {
            self.replaced[bones.clone()].copy_from_slice(&work.set_aside);
            self.refresh(rigs, bones);
        }
    }

    /// Moves bones from where they are now, in their carrier's space. `moves` is overwritten, and the bones' new
    /// transforms are added to `held`.
    pub(crate) fn make_moves(
        &mut self,
        rigs: &RigsDef,
        moves: &mut Vec<(BoneRef, Affine3A)>,
        held: &mut Vec<(BoneRef, Trs)>,
    ) {
        moves.sort_unstable_by_key(|it| it.0);
        moves.dedup_by_key(|it| it.0);
        moves.iter_mut().for_each(|(bone, it)| *it *= self.carrier_from_bones[bone.0]);
        let Some(&(BoneRef(mut done), _)) = moves.first() else { return };
        let mut end = done;
        for &(bone, carrier_from_bone) in moves.iter() {
            self.refresh(rigs, done..bone.0.min(end));
            let local = self.carrier_from_local(rigs, bone).inverse() * carrier_from_bone;
            match &mut self.replaced[bone.0] {
                // Under a scale of zero no transform can be worked out.
                _ if !local.is_finite() => {}
                Some(replaced) => *replaced = local,
                None => set_place(&mut self.local.bones[bone.0], &local),
            }
            held.push((bone, self.local.bones[bone.0]));
            (done, end) = (bone.0, end.max(rigs.bones[bone.0].end));
        }
        self.refresh(rigs, done..end);
    }
}

/// Keeps the scale.
fn set_place(trs: &mut Trs, local: &Affine3A) {
    let linear = Mat3::from(local.matrix3);
    let axes = [0, 1, 2].map(|axis| (linear.col(axis) * trs.scale[axis]).try_normalize());
    if let [Some(x), Some(y), Some(z)] = axes {
        trs.rotation = Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize();
        trs.translation = Vec3::from(local.translation);
    }
}
