//! Bones relative to their parents, and in the world.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use super::{BoneDef, BoneRef, RigsDef};
use crate::BodyIndex;
use crate::geometry::{MAX_REACH, Pose, Trs, affine, split_affine};
use crate::parts::ObjectId;

/// Each bone relative to its parent.
#[derive(Clone, Debug)]
pub struct LocalPose {
    pub bones: Vec<Trs>,
    pub weights: Vec<f32>,
}

/// Every bone of a world at one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigPose {
    pub(super) objects: Arc<[(ObjectId, Range<usize>)]>,
    pub(super) world_from_bones: Arc<[Affine3A]>,
    pub(super) weights: Vec<f32>,
    /// The time in each animator's clip, in seconds.
    pub clip_times: Vec<f32>,
    /// Of what the limbs' solvers keep for later ticks.
    pub(super) solver_hash: u64,
}

impl LocalPose {
    pub fn at_rest(rigs: &RigsDef) -> Self {
        Self { bones: rigs.bones.iter().map(|bone| bone.rest).collect(), weights: rigs.weights.clone() }
    }

    pub fn blend_toward(&mut self, other: &Self, rigs: &RigsDef, bone: BoneRef, share: f32) {
        let (from, to) = (&mut self.bones[bone.0], &other.bones[bone.0]);
        from.translation = from.translation.lerp(to.translation, share);
        from.rotation = from.rotation.slerp(to.rotation, share).normalize();
        from.scale = from.scale.lerp(to.scale, share);
        for at in rigs.bones[bone.0].weights.clone() {
            self.weights[at] += (other.weights[at] - self.weights[at]) * share;
        }
    }
}

/// A pose being worked out, on carriers that stay where they are meanwhile.
pub struct Posing<'a> {
    rigs: &'a RigsDef,
    /// For each body.
    carriers: Vec<Pose>,
    /// As the clips have it.
    pub local: LocalPose,
    pub world_from_bones: Vec<Affine3A>,
    /// Made by the first limb to bend.
    bent: Option<Bent>,
}

struct Bent {
    /// For each bone, what a limb has put in place of its local transform.
    locals: Vec<Option<Affine3A>>,
    /// The bones in the world before that.
    unbent: Vec<Affine3A>,
}

impl<'a> Posing<'a> {
    pub fn new(rigs: &'a RigsDef, carriers: Vec<Pose>, local: LocalPose) -> Self {
        let world_from_bones = vec![Affine3A::IDENTITY; rigs.bones.len()];
        let mut posing = Self { rigs, carriers, local, world_from_bones, bent: None };
        posing.refresh(0..rigs.bones.len());
        posing
    }

    pub fn bone(&self, bone: BoneRef) -> &'a BoneDef {
        &self.rigs.bones[bone.0]
    }

    /// `None` stands for the world.
    pub fn body_pose(&self, body: Option<BodyIndex>) -> Pose {
        body.map_or(Pose::IDENTITY, |body| self.carriers[body.0])
    }

    /// The space that a bone's local transform is in.
    pub fn world_from_local(&self, bone: BoneRef) -> Affine3A {
        let def = self.bone(bone);
        def.parent.map_or_else(|| affine(&self.body_pose(def.carrier)), |it| self.world_from_bones[it.0])
            * def.above_from_local
    }

    /// A bone in the world, without its scale.
    pub fn rigid(&self, bone: BoneRef) -> Pose {
        split_affine(&self.world_from_bones[bone.0]).0
    }

    /// The bones in the world as the clips alone have them.
    pub fn unbent(&self) -> &[Affine3A] {
        self.bent.as_ref().map_or(&self.world_from_bones, |bent| &bent.unbent)
    }

    /// Overrules the clips for one bone, from the next refresh on. Under a scale of zero no transform
    /// can be worked out, and the clips keep the bone.
    pub fn replace(&mut self, bone: BoneRef, local: Affine3A) {
        let fresh =
            || Bent { locals: vec![None; self.rigs.bones.len()], unbent: self.world_from_bones.clone() };
        self.bent.get_or_insert_with(fresh).locals[bone.0] = Some(local).filter(Affine3A::is_finite);
    }

    /// Works out where a bone and all under it are.
    pub fn refresh_under(&mut self, bone: BoneRef) {
        self.refresh(bone.0..self.bone(bone).end);
    }

    fn refresh(&mut self, bones: Range<usize>) {
        for at in bones {
            let space = self.world_from_local(BoneRef(at));
            let bent = self.bent.as_ref().and_then(|bent| bent.locals[at]);
            let placed = space * bent.unwrap_or_else(|| self.local.bones[at].affine());
            // A bone that a clip sends too far stays on its parent.
            let in_reach = placed.to_cols_array().iter().all(|x| x.abs() < MAX_REACH);
            self.world_from_bones[at] = if in_reach { placed } else { space };
        }
    }
}

impl RigPose {
    /// The world transform of each bone of the definition.
    pub fn bones(&self) -> &[Affine3A] {
        &self.world_from_bones
    }

    /// An object's world transform and morph weights. `likely` is where to look first: just after an
    /// edit, the frame is still of the scene before, whose bones may be numbered differently.
    pub fn find(&self, object: ObjectId, likely: BoneRef) -> Option<(Affine3A, &[f32])> {
        let at = match self.objects.get(likely.0) {
            Some((there, _)) if *there == object => likely.0,
            _ => self.objects.iter().position(|(other, _)| *other == object)?,
        };
        Some((self.world_from_bones[at], &self.weights[self.objects[at].1.clone()]))
    }

    /// Roughly what it takes, in bytes.
    pub fn footprint(&self) -> usize {
        size_of_val(&*self.world_from_bones) + size_of_val(&*self.weights)
    }

    pub(crate) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        if self.world_from_bones.is_empty() {
            return;
        }
        for bone in self.world_from_bones.iter() {
            words(&bone.to_cols_array().map(f32::to_bits));
        }
        words(bytemuck::cast_slice(&self.weights));
        words(bytemuck::cast_slice(&self.clip_times));
        words(&[self.solver_hash as u32, (self.solver_hash >> 32) as u32]);
    }
}
