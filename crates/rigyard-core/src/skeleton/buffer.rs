//! The one pose buffer that every stage reads and writes.

use std::ops::Range;

use glam::Affine3A;

use super::pose::{LocalPose, RigPose};
use crate::geometry::{MAX_REACH, Pose, SimdVec3, affine, compose, rigid_part};
use crate::{BodyIndex, BoneRef, RigsDef, Rows, WorldDef};

/// Bones are kept in the space of the body that carries their rig. A carrier moves several times within a
/// tick, and its bones need not be posed again when it does.
#[derive(Clone, Default)]
pub(crate) struct PoseBuffer {
    /// As the clips, or the game, have it.
    pub(super) local: LocalPose,
    /// For each bone, what a later stage has put in place of its local transform.
    pub(super) replaced: Vec<Option<Affine3A>>,
    /// For each bone, a rigid motion in its carrier's space that a stage has given the space of its transform.
    /// Empty in a world in which no stage does.
    pub(super) displaced: Vec<Option<Affine3A>>,
    pub(super) carrier_from_bones: Vec<Affine3A>,
    /// For each body. Only those that carry a rig or a limb's target are kept up to date.
    pub(super) carriers: Vec<Pose>,
}

impl PoseBuffer {
    /// Makes room for every bone of a definition.
    pub(crate) fn grow(&mut self, def: &WorldDef) {
        self.local.grow(&def.rigs);
        self.replaced.resize(def.rigs.bones.len(), None);
        self.carrier_from_bones.resize(def.rigs.bones.len(), Affine3A::IDENTITY);
        if !def.body_reaches.is_empty() {
            self.displaced.resize(def.rigs.bones.len(), None);
        }
        self.carriers.resize(def.bodies.len(), Pose::IDENTITY);
    }

    pub(crate) fn set_carrier(&mut self, body: BodyIndex, pose: Pose) {
        self.carriers[body.0] = pose;
    }

    /// `None` stands for the world.
    pub(crate) fn carrier(&self, body: Option<BodyIndex>) -> Pose {
        body.map_or(Pose::IDENTITY, |body| self.carriers[body.0])
    }

    /// Poses bones from their local transforms alone, and forgets what later stages did to them.
    pub(crate) fn restart(&mut self, rigs: &RigsDef, bones: Range<usize>) {
        self.replaced[bones.clone()].fill(None);
        self.displaced.get_mut(bones.clone()).into_iter().for_each(|displaced| displaced.fill(None));
        self.refresh(rigs, bones);
    }

    /// Overrules the clips for one bone, from the next refresh on. Under a scale of zero no transform
    /// can be worked out, and the clips keep the bone.
    pub(super) fn replace(&mut self, bone: BoneRef, local: Affine3A) {
        self.replaced[bone.0] = Some(local).filter(Affine3A::is_finite);
    }

    /// Moves bones, with all under them, whatever their local transforms are or will be. `None` puts one back.
    pub(crate) fn displace(
        &mut self,
        rigs: &RigsDef,
        motions: impl Iterator<Item = (BoneRef, Option<Affine3A>)>,
    ) {
        let (mut first, mut end) = (usize::MAX, 0);
        for (bone, motion) in motions {
            self.displaced[bone.0] = motion;
            (first, end) = (first.min(bone.0), end.max(rigs.bones[bone.0].end));
        }
        self.refresh(rigs, first.min(end)..end);
    }

    /// Takes back a transform that was put in place, unless another has been since.
    pub(crate) fn withdraw(&mut self, bone: BoneRef, local: Affine3A) {
        self.replaced[bone.0].take_if(|it| *it == local);
    }

    /// A bone's local transform as the stages so far have left it.
    #[inline]
    pub(super) fn shown_local(&self, bone: BoneRef) -> Affine3A {
        self.replaced[bone.0].unwrap_or_else(|| self.local.bones[bone.0].affine())
    }

    /// Works out where a bone and all under it are.
    pub(crate) fn refresh_under(&mut self, rigs: &RigsDef, bone: BoneRef) {
        self.refresh(rigs, bone.0..rigs.bones[bone.0].end);
    }

    pub(super) fn refresh(&mut self, rigs: &RigsDef, bones: Range<usize>) {
        for at in bones {
            let space = self.carrier_from_local(rigs, BoneRef(at));
            let placed = compose(&space, &self.shown_local(BoneRef(at)));
            // A bone that a clip sends too far stays on its parent.
            let [x, y, z] = SimdVec3::columns(placed.matrix3);
            let is_near = |column: SimdVec3| column.abs().is_at_most(SimdVec3::splat(MAX_REACH.next_down()));
            let in_reach = is_near(x) & is_near(y) & is_near(z) & is_near(placed.translation.into());
            self.carrier_from_bones[at] = if in_reach { placed } else { space };
        }
    }

    /// The space that a bone's local transform is in.
    #[inline]
    pub(super) fn carrier_from_local(&self, rigs: &RigsDef, bone: BoneRef) -> Affine3A {
        let def = &rigs.bones[bone.0];
        let above = def.parent.map(|parent| &self.carrier_from_bones[parent.0]);
        let space = above.map_or(def.above_from_local, |above| compose(above, &def.above_from_local));
        match self.displaced.get(bone.0) {
            Some(Some(motion)) => compose(motion, &space),
            _ => space,
        }
    }

    pub(crate) fn in_carrier(&self, bone: BoneRef) -> &Affine3A {
        &self.carrier_from_bones[bone.0]
    }

    pub(super) fn world_from_carrier(&self, rigs: &RigsDef, bone: BoneRef) -> Affine3A {
        affine(&self.carrier(rigs.bones[bone.0].carrier))
    }

    pub(crate) fn world_from_bone(&self, rigs: &RigsDef, bone: BoneRef) -> Affine3A {
        compose(&self.world_from_carrier(rigs, bone), &self.carrier_from_bones[bone.0])
    }

    /// A bone in the world, without its scale.
    pub(crate) fn rigid(&self, rigs: &RigsDef, bone: BoneRef) -> Pose {
        rigid_part(&self.world_from_bone(rigs, bone))
    }

    /// A bone in the world as the clips alone have it.
    pub(super) fn unbent(&self, rigs: &RigsDef, bone: BoneRef) -> Affine3A {
        let lineage = std::iter::successors(Some(bone), |bone| rigs.bones[bone.0].parent);
        let step = |bone: BoneRef| rigs.bones[bone.0].above_from_local * self.local.bones[bone.0].affine();
        self.world_from_carrier(rigs, bone)
            * lineage.fold(Affine3A::IDENTITY, |below, bone| step(bone) * below)
    }

    /// Writes an instance's bones, in the world, and its morph weights.
    pub(crate) fn write(&self, rigs: &RigsDef, rows: &Rows, pose: &mut RigPose) {
        pose.world_from_bones.resize(rigs.bones.len(), Affine3A::IDENTITY);
        pose.weights.resize(rigs.weights.len(), 0.0);
        let mut at = rows.bones.start;
        for run in rigs.bones[rows.bones.clone()].chunk_by(|a, b| a.carrier == b.carrier) {
            let carrier = affine(&self.carrier(run[0].carrier));
            (at..at + run.len())
                .for_each(|at| pose.world_from_bones[at] = compose(&carrier, &self.carrier_from_bones[at]));
            at += run.len();
        }
        pose.weights[rows.weights.clone()].copy_from_slice(&self.local.weights[rows.weights.clone()]);
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        self.local.footprint()
            + size_of_val(&*self.replaced)
            + size_of_val(&*self.displaced)
            + size_of_val(&*self.carrier_from_bones)
            + size_of_val(&*self.carriers)
    }
}
