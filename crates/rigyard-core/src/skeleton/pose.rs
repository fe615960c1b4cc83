//! Bones relative to their parents, and in the world.

use std::ops::Range;
use std::sync::Arc;

use glam::Affine3A;

use crate::geometry::Trs;
use crate::parts::ObjectId;
use crate::{BoneRef, RigsDef};

/// Each bone relative to its parent.
#[derive(Clone, Debug, Default)]
pub(crate) struct LocalPose {
    pub bones: Vec<Trs>,
    pub weights: Vec<f32>,
}

/// Every bone of a world at one tick. Those of an instance that is not in the world mean nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigPose {
    pub(crate) objects: Arc<Vec<(ObjectId, Range<usize>)>>,
    pub(crate) world_from_bones: Vec<Affine3A>,
    pub(crate) weights: Vec<f32>,
    /// The time in each animator's clip, in seconds.
    pub(crate) clip_times: Vec<f32>,
    /// Of what the limbs' solvers keep for later ticks.
    pub(crate) solver_hash: u64,
}

impl LocalPose {
    /// Makes room for every bone of a definition.
    pub(super) fn grow(&mut self, rigs: &RigsDef) {
        self.bones.extend(rigs.bones.iter().skip(self.bones.len()).map(|bone| bone.rest));
        self.weights.resize(rigs.weights.len(), 0.0);
    }

    pub(super) fn reset(&mut self, rigs: &RigsDef, bone: BoneRef) {
        let def = &rigs.bones[bone.0];
        self.bones[bone.0] = def.rest;
        self.weights[def.weights.clone()].copy_from_slice(&rigs.weights[def.weights.clone()]);
    }

    /// Moves one bone, with its morph weights, a share of the way to where another pose has it.
    pub(crate) fn blend_toward(&mut self, other: &Self, rigs: &RigsDef, bone: BoneRef, share: f32) {
        let (to, weights) = (other.bones[bone.0], rigs.bones[bone.0].weights.clone());
        if share >= 1.0 {
            self.bones[bone.0] = to;
            return self.weights[weights.clone()].copy_from_slice(&other.weights[weights]);
        }
        self.bones[bone.0] = self.bones[bone.0].lerp(&to, share);
        weights.for_each(|at| self.weights[at] += (other.weights[at] - self.weights[at]) * share);
    }

    pub(super) fn footprint(&self) -> usize {
        size_of_val(&*self.bones) + size_of_val(&*self.weights)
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

    pub(crate) fn hash_into(&self, rows: &crate::Rows, words: &mut impl FnMut(&[u32])) {
        for bone in &self.world_from_bones[rows.bones.clone()] {
            words(&bone.to_cols_array().map(f32::to_bits));
        }
        words(bytemuck::cast_slice(&self.weights[rows.weights.clone()]));
        words(bytemuck::cast_slice(&self.clip_times[rows.animators.clone()]));
    }
}
