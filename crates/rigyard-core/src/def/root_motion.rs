//! Root motion: takes a rig's travel out of its clips, so that it stays on its carrier, and keeps that travel.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3};

use super::index::BoneRef;
use super::rig::{AnimatorDef, RigsDef, SkeletonDef};
use crate::geometry::{Channel, Clip, Interpolation, Track};
use crate::parts::RootMotion;

/// A root that ends a clip this share of the rig's height from where it began has travelled.
const LEAST_TRAVEL: f32 = 0.05;
/// One that ends this share higher or lower has fallen or got up.
const MOST_CLIMB: f32 = 0.12;
/// A root that rests within this share of the height of the lowest bone is there for root motion alone.
const ON_FLOOR: f32 = 0.04;

impl RigsDef {
    /// Does so for each model whose animator asks for it.
    pub fn take_out_root_motion(&mut self) {
        for at in 0..self.animators.len() {
            let wanted = Some(&self.animators[at]).filter(|it| it.settings.root_motion != RootMotion::Shown);
            let Some(skeleton) = wanted.and_then(|it| self.skeleton_of(it, 0..self.skeletons.len())) else {
                continue;
            };
            let clips = self.clips_in_place(&self.skeletons[skeleton]);
            let (old, animator) =
                (std::mem::replace(&mut self.skeletons[skeleton].clips, clips), &mut self.animators[at]);
            for bound in animator.standing.iter_mut().chain([&mut animator.clip]) {
                if let Some(nth) = old.iter().position(|it| Arc::ptr_eq(it, &bound.clip)) {
                    bound.clip = self.skeletons[skeleton].clips[nth].clone();
                }
            }
        }
    }

    /// Which of some skeletons an animator plays.
    pub(crate) fn skeleton_of(&self, animator: &AnimatorDef, mut among: Range<usize>) -> Option<usize> {
        among.find(|&at| self.skeletons[at].bones().any(|(bone, _)| animator.bones.first() == Some(&bone)))
    }

    /// A skeleton's clips, each with its travel taken out.
    pub fn clips_in_place(&self, skeleton: &SkeletonDef) -> Vec<Arc<Clip>> {
        let height_of =
            |bone: BoneRef| self.space_at_rest(bone).transform_point3(self.bones[bone.0].rest.translation).y;
        let heights = || skeleton.bones().map(|(bone, _)| height_of(bone));
        let lowest = heights().fold(f32::MAX, f32::min);
        let (height, count) = (heights().fold(f32::MIN, f32::max) - lowest, skeleton.bones().count());
        let in_place = |clip: &Arc<Clip>| {
            let roots = clip.tracks().iter().enumerate().filter_map(|(nth, track)| {
                let bone =
                    skeleton.nodes[track.node]?.bone.filter(|_| track.channel() == Channel::Translation)?;
                let carries_most = (self.bones[bone.0].end - bone.0) * 2 > count;
                let space = carries_most.then(|| Mat3::from(self.space_at_rest(bone).matrix3))?;
                let way = space * (track.vector(clip.duration) - track.vector(0.0));
                let travels =
                    way.with_y(0.0).length() > LEAST_TRAVEL * height && way.y.abs() < MOST_CLIMB * height;
                (travels && space.inverse().is_finite()).then_some((bone, nth, space))
            });
            let Some((bone, nth, space)) = roots.min_by_key(|it| it.0) else { return clip.clone() };
            let is_hips = height_of(bone) - lowest > ON_FLOOR * height;
            split(clip, nth, space, is_hips).map_or_else(|| clip.clone(), Arc::new)
        };
        skeleton.clips.iter().map(in_place).collect()
    }

    /// From the space of a bone's transform to its carrier's.
    fn space_at_rest(&self, bone: BoneRef) -> Affine3A {
        let lineage = std::iter::successors(self.bones[bone.0].parent, |it| self.bones[it.0].parent);
        let own = |it: BoneRef| self.bones[it.0].above_from_local * self.bones[it.0].rest.affine();
        lineage.fold(self.bones[bone.0].above_from_local, |below, it| own(it) * below)
    }
}

/// Hips keep their sway, and lose only their mean velocity. A root on the floor loses all its travel.
fn split(clip: &Clip, nth: usize, carrier_from_local: Mat3, is_hips: bool) -> Option<Clip> {
    let (track, local_from_carrier) = (&clip.tracks()[nth], carrier_from_local.inverse());
    let (interpolation, times, values) = track.keys();
    let level = |local: Vec3| (carrier_from_local * local).with_y(0.0);
    let (first, span) = (track.vector(0.0), times[times.len() - 1] - times[0]);
    let velocity = level(track.vector(clip.duration) - first) / span.max(1e-6);
    let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
    let (mut kept, mut travel) = (Vec::new(), Vec::new());
    for (at, value) in values.chunks_exact(3).map(Vec3::from_slice).enumerate() {
        let is_tangent = at % per_key != per_key / 2;
        let taken = match (is_hips, is_tangent) {
            (true, true) => velocity,
            (true, false) => velocity * (times[at / per_key] - times[0]),
            (false, true) => level(value),
            (false, false) => level(value - first),
        };
        kept.extend((value - local_from_carrier * taken).to_array());
        travel.extend(taken.to_array());
    }
    let keyed = |values: Vec<f32>| {
        Track::new(track.node, Channel::Translation, interpolation, times.into(), values.into())
    };
    let mut tracks = clip.tracks().to_vec();
    tracks[nth] = keyed(kept).ok()?;
    Some(Clip::new(clip.name.clone(), tracks).with_travel(keyed(travel).ok()?))
}
