//! Bones relative to their parents, and in the world.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use super::{BoneRef, RigsDef};
use crate::geometry::{Pose, Trs, affine};
use crate::parts::ObjectId;
use crate::physics::BodyIndex;

/// A bone that a clip sends or stretches beyond this many metres would overflow the solvers, and
/// stays on its parent.
const MAX_REACH: f32 = 1e9;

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
#[derive(Clone)]
pub struct Posing<'a> {
    rigs: &'a RigsDef,
    /// For each body.
    carriers: &'a [Pose],
    pub local: LocalPose,
    pub world_from_bones: Vec<Affine3A>,
}

impl<'a> Posing<'a> {
    pub fn new(rigs: &'a RigsDef, carriers: &'a [Pose], local: LocalPose) -> Self {
        let world_from_bones = vec![Affine3A::IDENTITY; rigs.bones.len()];
        let mut posing = Self { rigs, carriers, local, world_from_bones };
        posing.refresh(0..rigs.bones.len());
        posing
    }

    pub fn world_from_body(&self, body: Option<BodyIndex>) -> Affine3A {
        body.map_or(Affine3A::IDENTITY, |body| affine(&self.carriers[body.0]))
    }

    /// The space that a bone's local transform is in.
    pub fn world_from_local(&self, bone: BoneRef) -> Affine3A {
        let def = &self.rigs.bones[bone.0];
        def.parent.map_or_else(|| self.world_from_body(def.carrier), |it| self.world_from_bones[it.0])
            * def.above_from_local
    }

    /// Works out where some bones are, after a change to them or to what is above them.
    pub fn refresh(&mut self, bones: Range<usize>) {
        for at in bones {
            let space = self.world_from_local(BoneRef(at));
            let placed = space * self.local.bones[at].affine();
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

    pub(in crate::physics) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        for bone in self.world_from_bones.iter() {
            words(&bone.to_cols_array().map(f32::to_bits));
        }
        words(bytemuck::cast_slice(&self.weights));
        words(bytemuck::cast_slice(&self.clip_times));
    }
}
