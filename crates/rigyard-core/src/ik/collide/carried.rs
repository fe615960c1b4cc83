//! Distances from what the links carry, such as fingers, a sword or a torso, to obstacles and to each other.
//!
//! All that one link carries is culled together, by a bounding sphere.

use std::ops::ControlFlow;

use glam::Quat;

use super::environment::Environment;
use super::load::{Load, own_capsule};
use super::separation::{LinkAxis, Separation, to_segment};
use crate::def::chain::ChainPose;
use crate::geometry::SimdVec3;
use crate::ik::input::CarriedCapsule;
use crate::ik::report::Blocker;
use crate::ik::work::WorkKind;

/// A chain's forward kinematics, borrowed.
#[derive(Clone, Copy)]
pub(super) struct LinkFrames<'a> {
    pub points: &'a [SimdVec3],
    pub rotations: &'a [Quat],
}

/// One of a link's capsules that is near something.
pub(super) struct Proximity {
    pub capsule: CarriedCapsule,
    pub axis: LinkAxis,
    /// From the axis, and not from the capsule's surface.
    pub gap: Separation,
    pub blocker: Blocker,
    pub is_own: bool,
    /// What it is near, if an earlier link carries that.
    pub other: Option<CarriedCapsule>,
    pub pierced: bool,
}

impl<'a> LinkFrames<'a> {
    pub(super) fn of(pose: &'a ChainPose) -> Self {
        Self { points: &pose.points, rotations: &pose.rotations }
    }

    fn point(&self, link: usize, local: SimdVec3) -> SimdVec3 {
        self.points[link] + self.rotations[link] * local
    }

    pub(super) fn axis(&self, capsule: &CarriedCapsule) -> LinkAxis {
        capsule.ends.map(|end| self.point(capsule.link, end.into()))
    }

    /// An upper bound on how far a point within `extent` of a link's joint is from its place in another pose.
    pub(super) fn travel(&self, other: &Self, link: usize, extent: f32) -> f32 {
        let turn = self.rotations[link].inverse() * other.rotations[link];
        self.points[link].distance(other.points[link]) + extent * 2.0 * turn.xyz().length()
    }
}

impl Environment<'_> {
    /// A link's own capsule, and then those that it carries.
    pub(crate) fn capsules_of(&self, link: usize) -> impl Iterator<Item = CarriedCapsule> + Clone {
        let carried = self.loads.get(link).map_or(0..0, |load| load.capsules.clone());
        std::iter::once(own_capsule(self.chain, link)).chain(self.carried[carried].iter().copied())
    }

    /// An upper bound on how far any part of the limb is from its place in another pose, in metres.
    pub(crate) fn max_travel(&self, from: &ChainPose, to: &ChainPose) -> f32 {
        let travel = |(link, load): (usize, &Load)| {
            LinkFrames::of(from).travel(&LinkFrames::of(to), link, load.extent)
        };
        self.loads.iter().enumerate().map(travel).fold(from.max_displacement(to), f32::max)
    }

    /// Visits each gap below `range` that involves a carried capsule and ends on this link, until `visit`
    /// breaks. Between two links the range is `self_range`.
    pub(super) fn visit_carried<B>(
        &self,
        frames: LinkFrames,
        link: usize,
        [range, self_range]: [f32; 2],
        mut visit: impl FnMut(Proximity) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(load) = self.loads.get(link) else { return ControlFlow::Continue(()) };
        let (centre, carried) = (frames.point(link, load.centre), &self.carried[load.capsules.clone()]);
        // The separating plane of the sphere's centre rules out most of the capsules.
        let is_near = |plane: &Separation, axis: LinkAxis, within: f32| {
            let lowest = plane.normal.dot(axis[0] - centre).min(plane.normal.dot(axis[1] - centre));
            plane.distance <= 0.0 || plane.distance + lowest < within
        };
        if !carried.is_empty() {
            self.visit_near(&[centre], load.radius + range, |piece| {
                let blocker = piece.blocker();
                if !self.minds(link, piece) {
                    return ControlFlow::Continue(());
                }
                let plane = piece.separation([centre; 2]);
                for &capsule in carried.iter().filter(|_| plane.distance < load.radius + range) {
                    self.work.add(WorkKind::BoundsTest, 1);
                    let (axis, within) = (frames.axis(&capsule), capsule.radius + range);
                    let gap = is_near(&plane, axis, within).then(|| piece.separation(axis));
                    if let Some(gap) = gap.filter(|gap| gap.distance < within) {
                        let (is_own, pierced) = (piece.is_own(), piece.is_pierced(&gap));
                        visit(Proximity { capsule, axis, gap, blocker, is_own, other: None, pierced })?;
                    }
                }
                ControlFlow::Continue(())
            })?;
        }
        if !self.minds_own_body {
            return ControlFlow::Continue(());
        }
        let earlier = self.carried[..load.capsules.start].iter().filter(|it| it.clear_from <= link);
        // Two links' own capsules are tested with the links.
        let links = self.earlier_links(link).map(|earlier| (own_capsule(self.chain, earlier), 1));
        for (other, skipped) in earlier.map(|&it| (it, 0)).chain(links) {
            let (other_axis, blocker) = (frames.axis(&other), Blocker::OwnLink(other.link));
            let separation = |axis: LinkAxis| {
                self.work.add(WorkKind::Transform, 1);
                let gap = to_segment(axis, other_axis);
                Separation { distance: gap.distance - other.radius, ..gap }
            };
            let plane = separation([centre; 2]);
            if plane.distance >= load.radius + self_range {
                continue;
            }
            for capsule in self.capsules_of(link).skip(skipped) {
                let (axis, within) = (frames.axis(&capsule), capsule.radius + self_range);
                let gap = is_near(&plane, axis, within).then(|| separation(axis));
                if let Some(gap) = gap.filter(|gap| gap.distance < within) {
                    visit(Proximity {
                        capsule,
                        axis,
                        gap,
                        blocker,
                        is_own: true,
                        other: Some(other),
                        pierced: false,
                    })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
