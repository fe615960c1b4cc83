//! Where the strides are in a walker's clip, from the strongest harmonic of a foot's swing.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2};

use crate::geometry::rigid_part;
use crate::parts::Repeat;
use crate::{BoneRef, BoundClip, LimbDef, RigsDef};

const SAMPLES: usize = 24;
const MOST_STRIDES: u8 = 4;
/// In a clip that walks, every foot swings at least this fraction of its leg's reach to each side of its mean.
const LEAST_SWING: f32 = 0.04;
/// In a clip that moves no legs, the first foot lands as the clip starts, and so is in mid-swing this late.
const USUAL_MID_SWING: f32 = 0.77;

/// A looping clip that is played by the gait's phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrideClip {
    /// Its animator's index.
    pub(crate) animator: usize,
    /// How many gait cycles it holds.
    pub(crate) strides: u8,
    /// The fraction of a cycle after the clip's start at which the first leg is in the middle of its swing.
    pub(crate) mid_swing: f32,
}

impl StrideClip {
    /// The clip that walks these legs, or else one that is paced by the ground speed.
    pub(crate) fn find(rigs: &RigsDef, legs: &[&LimbDef]) -> Option<Self> {
        let carrier = rigs.bones[legs[0].root().0].carrier;
        let mut animators = rigs.animators.iter().enumerate();
        animators.find_map(|(animator, it)| {
            if it.carrier != carrier || it.settings.repeat != Repeat::Loop || it.clip.clip.duration <= 0.0 {
                return None;
            }
            let swings: Vec<_> = legs.iter().map(|leg| swing(rigs, &it.clip, leg)).collect();
            let strength = |strides: &u8| harmonic(&swings[0], *strides).length();
            let strides = (1..=MOST_STRIDES).max_by(|a, b| strength(a).total_cmp(&strength(b)))?;
            if swings.iter().all(|swing| harmonic(swing, strides).length() > LEAST_SWING) {
                // A foot passes under its hip a quarter of a cycle before it is farthest ahead.
                let mid_swing = harmonic(&swings[0], strides).to_angle() / TAU - 0.25;
                return Some(Self { animator, strides, mid_swing });
            }
            let is_own =
                it.bones.iter().any(|bone| rigs.bones[bone.0].top == rigs.bones[legs[0].root().0].top);
            let mid_swing = USUAL_MID_SWING + it.settings.start / it.clip.clip.duration;
            (is_own && it.settings.pace.is_some()).then_some(Self { animator, strides: 1, mid_swing })
        })
    }
}

/// A Fourier coefficient. Its length is the amplitude, and its angle that of the first peak.
fn harmonic(samples: &[f32; SAMPLES], cycles: u8) -> Vec2 {
    let term = |(nth, sample): (usize, &f32)| {
        Vec2::from_angle(TAU * f32::from(cycles) * nth as f32 / SAMPLES as f32) * *sample
    };
    samples.iter().enumerate().map(term).sum::<Vec2>() * 2.0 / SAMPLES as f32
}

/// How far a leg's tip is ahead of its hip through a clip, in leg reaches.
fn swing(rigs: &RigsDef, clip: &BoundClip, leg: &LimbDef) -> [f32; SAMPLES] {
    std::array::from_fn(|nth| {
        let seconds = clip.clip.duration * nth as f32 / SAMPLES as f32;
        let local = |bone: BoneRef| {
            let mut local = rigs.bones[bone.0].rest;
            let own = clip.clip.tracks().iter().zip(&clip.bones).filter(|it| *it.1 == Some(bone));
            own.filter(|it| it.0.channel().moves_node())
                .for_each(|it| it.0.apply(seconds, &mut local, &mut []));
            rigs.bones[bone.0].above_from_local * local.affine()
        };
        let placed = |bone: BoneRef| {
            let lineage = std::iter::successors(Some(bone), |bone| rigs.bones[bone.0].parent);
            rigid_part(&lineage.fold(Affine3A::IDENTITY, |below, bone| local(bone) * below))
        };
        (placed(leg.tip()).transform_point(leg.tip_offset) - placed(leg.root()).translation).z
            / leg.chain.reach()
    })
}
