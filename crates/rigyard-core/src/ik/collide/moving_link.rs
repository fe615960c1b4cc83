//! A sampled continuous test against the links of other limbs that move in the same tick.
//!
//! Limbs are solved one after another, so each sweep is against links that stand still. A renderer moves them
//! all together, though, and a limb could cut through the volume swept by an earlier limb. The earlier limb's
//! sweep avoided this limb's starting pose, so standing still is always safe.

use glam::Vec3;

use super::margins::{MarginLevel, Margins};
use super::separation::{LinkAxis, to_segment};
use crate::def::chain::{Chain, ChainPose, JointPositions};
use crate::geometry::{Pose, SimdVec3};
use crate::ik::input::OtherLink;
use crate::ik::report::Blocker;
use crate::ik::work::{WorkCounter, WorkKind};

const MAX_SAMPLES: usize = 32;

pub(super) struct MovingLink {
    blocker: Blocker,
    radius: f32,
    /// The link's axis at the start, the middle and the end of the tick, in limb space.
    axes: [LinkAxis; 3],
}

impl MovingLink {
    pub(super) fn of(link: &OtherLink, world_from_limb: &Pose) -> Option<Self> {
        let [start, middle] = link.earlier?;
        let in_limb = |ends: [Vec3; 2]| ends.map(|end| world_from_limb.inverse_transform_point(end).into());
        let axes = [start, middle, link.capsule.ends].map(in_limb);
        Some(Self { blocker: Blocker::Limb(link.limb), radius: link.capsule.radius, axes })
    }

    /// Whether every link of `chain` stays clear of this link while both move. `points_at` gives the chain's
    /// joint positions at a fraction of the tick.
    pub(super) fn is_clear(
        &self,
        chain: &Chain,
        margins: &Margins,
        work: &WorkCounter,
        ends: [&ChainPose; 2],
        points_at: impl Fn(f32) -> JointPositions,
    ) -> bool {
        (0..chain.links.len()).all(|link| {
            let [start, end] = ends.map(|pose| [pose.points[link], pose.points[link + 1]]);
            let radii = self.radius + chain.links[link].radius;
            let max_approach =
                max_displacement(&start, &end) + max_displacement(&self.axes[0], &self.axes[2]);
            let min_gap = margins.min_gap(link, self.blocker, MarginLevel::Moving);
            work.add(WorkKind::Transform, 1);
            if to_segment(end, self.axes[2]).distance - radii - max_approach > min_gap {
                return true;
            }
            let samples = ((max_approach * 4.0 / radii).ceil() as usize).min(MAX_SAMPLES);
            work.add(WorkKind::Joint, samples * chain.links.len());
            (1..samples).map(|sample| sample as f32 / samples as f32).all(|time| {
                let (points, other) = (points_at(time), self.at(time));
                let gap = |axis| to_segment(axis, other).distance - radii;
                gap([points[link], points[link + 1]]) >= min_gap.min(gap(start))
            })
        })
    }

    /// The axis at a fraction of the tick, by quadratic interpolation.
    fn at(&self, time: f32) -> LinkAxis {
        let weights =
            [(1.0 - time) * (1.0 - 2.0 * time), 4.0 * time * (1.0 - time), time * (2.0 * time - 1.0)];
        [0, 1].map(|end| self.axes.iter().zip(weights).map(|(axis, weight)| axis[end] * weight).sum())
    }
}

fn max_displacement(from: &[SimdVec3], to: &[SimdVec3]) -> f32 {
    from.iter().zip(to).map(|(from, to)| from.distance(*to)).fold(0.0, f32::max)
}
