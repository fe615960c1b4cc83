//! The contact and sweep queries of one move. A position is that of the feet, relative to the move's start.

use glam::Vec3;
use wide::f32x4;

use super::contact::{MoveContact, Placement};
use super::convex::Convex;
use super::core_shape::Gaps;
use super::gather::{BodyFilter, Caster};
use super::obstacles::{FeatureId, GroupShapes, Scratch, SeparatingPlanes};
use super::{ARRIVED, SLACK, TOUCH};
use crate::ColliderIndex;
use crate::character::Surroundings;
use crate::geometry::Bounds;
use crate::geometry::Extremes;
use crate::geometry::lanes::{Vec3x4, lanes_of};

/// An approach under this angle (its sine) may be only a seam going by, so it may enter the skin by
/// `SLACK`.
const GRAZE: f32 = 0.03;
/// A sweep that closes on an obstacle by less than this share of its length is parallel to the obstacle.
const PARALLEL: f32 = 1e-5;
/// A face is reached in one advance and an edge in a few. A sweep that needs more stops where it is.
const MAX_ADVANCES: usize = 24;

pub(crate) struct MoveQueries<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub(crate) caster: Caster,
    /// The gap to keep: the caster's skin, or less where there is no room for that.
    pub skin: f32,
    scratch: &'a mut Scratch,
    filter: BodyFilter,
    /// The box of positions for which the gathered obstacles are complete.
    covered: Bounds,
    /// Every triangle and collider that was gathered. `None` unless the move is traced.
    pub considered: Option<Vec<(ColliderIndex, u32)>>,
}

#[derive(Clone, Copy)]
pub(crate) struct SweepHit {
    /// The share of the motion that was made, from 0 to 1.
    pub fraction: f32,
    pub contact: MoveContact,
}

impl<'a> MoveQueries<'a> {
    pub(crate) fn new(surroundings: &'a Surroundings<'a>, caster: Caster, scratch: &'a mut Scratch) -> Self {
        let (filter, covered) = (BodyFilter::All, Bounds::EMPTY);
        Self { surroundings, caster, skin: caster.skin, scratch, filter, covered, considered: None }
    }

    /// Gathers the obstacles for the positions in `region`. A query that leaves the region gathers again.
    pub(crate) fn gather(&mut self, filter: BodyFilter, region: Bounds) {
        (self.filter, self.covered) = (filter, region);
        self.scratch.gather(self.surroundings, &self.caster, filter, self.reach(region));
        if let Some(considered) = &mut self.considered {
            let features = self.scratch.groups.iter().flat_map(|group| group.features);
            considered.extend(features.map(|feature| (feature.collider, feature.triangle)));
        }
    }

    /// The box that the character can touch from the positions in `region`, relative to its centre.
    pub(crate) fn reach(&self, region: Bounds) -> Bounds {
        let half = self.caster.shape.half + (self.caster.skin + 2.0 * TOUCH);
        Bounds { min: region.min - half, max: region.max + half }
    }

    #[inline]
    fn cover(&mut self, from: Vec3, to: Vec3) {
        let path = Bounds { min: from.min(to), max: from.max(to) };
        if self.covered.union(path) != self.covered {
            self.gather(self.filter, self.covered.union(path.grown(self.caster.shape.min_radius * 0.25)));
        }
    }

    /// Puts a placement somewhere, and finds its contacts there.
    pub(crate) fn place(&mut self, placement: &mut Placement, at: Vec3) {
        placement.at = at;
        placement.contacts.clear();
        self.each_contact(at, |contact| placement.add_contact(contact));
    }

    /// Visits everything that touches or overlaps the skin.
    pub(crate) fn each_contact(&mut self, at: Vec3, mut visit: impl FnMut(MoveContact)) {
        self.cover(at, at);
        let (at, within) = (Vec3x4::splat(at), f32x4::splat(self.skin + TOUCH));
        for index in 0..self.scratch.planes.len() {
            let known = &self.scratch.planes[index];
            let near = known.face.least_gap(at).larger(known.measured.least_gap(at)).simd_le(within);
            if near.any() {
                let gaps = self.measure(index, at);
                lanes_of(near & gaps.gap.simd_le(within))
                    .for_each(|lane| visit(self.contact(index, lane, &gaps)));
            }
        }
    }

    /// Moves a placement as far along `motion` as it can go, and finds its new contacts.
    pub(crate) fn advance(&mut self, placement: &mut Placement, motion: Vec3) -> Option<SweepHit> {
        let hit = self.sweep(placement.at, motion);
        let to = placement.at + motion * hit.map_or(1.0, |hit| hit.fraction);
        if to != placement.at {
            self.place(placement, to);
        }
        hit.inspect(|hit| placement.add_blocking_contact(hit.contact))
    }

    /// The first obstacle whose skin the move would enter, or go deeper into.
    pub(crate) fn sweep(&mut self, from: Vec3, motion: Vec3) -> Option<SweepHit> {
        self.cover(from, from + motion);
        let path =
            SweepPath { from: Vec3x4::splat(from), motion: Vec3x4::splat(motion), length: motion.length() };
        let deepest = f32x4::splat(self.skin - SLACK);
        let (mut first, mut end) = (None, 1.0);
        for index in 0..self.scratch.planes.len() {
            let known = &self.scratch.planes[index];
            let to = path.at(f32x4::splat(end));
            let least = |planes: &SeparatingPlanes| planes.least_gap(path.from).smaller(planes.least_gap(to));
            let threats = least(&known.face).larger(least(&known.measured)).simd_lt(deepest);
            if threats.any()
                && let Some(hit) = self.sweep_group(index, threats, &path, end)
            {
                (first, end) = (Some(hit), hit.fraction);
                if end == 0.0 {
                    break;
                }
            }
        }
        first
    }

    /// Conservative advancement, which is Newton's method on each lane's gap. A gap is convex along a line,
    /// so no advance overshoots.
    fn sweep_group(
        &mut self,
        index: usize,
        mut threats: f32x4,
        path: &SweepPath,
        mut end: f32,
    ) -> Option<SweepHit> {
        let splat = f32x4::splat;
        let (mut first, mut fraction) = (None, f32x4::ZERO);
        for advances in 0..=MAX_ADVANCES {
            let gaps = self.measure(index, path.at(fraction));
            let clearance = gaps.gap - splat(self.skin);
            let closing = -gaps.normal.dot(path.motion);
            let left = splat(end) - fraction;
            threats &= closing.simd_gt(splat(path.length * PARALLEL)) & left.simd_gt(f32x4::ZERO);
            let stop =
                closing.simd_gt(splat(path.length * GRAZE)).select(f32x4::ZERO, splat(ARRIVED - SLACK));
            threats &= (clearance - closing * left).simd_lt(stop - splat(ARRIVED));
            let arrived = if advances < MAX_ADVANCES {
                threats & clearance.simd_le(stop + splat(ARRIVED))
            } else {
                threats
            };
            for lane in lanes_of(arrived) {
                if fraction.as_array()[lane] < end {
                    end = fraction.as_array()[lane];
                    first = Some(SweepHit { fraction: end, contact: self.contact(index, lane, &gaps) });
                }
            }
            threats &= !arrived;
            if threats.none() {
                break;
            }
            fraction = threats.select(fraction + (clearance - stop) / closing, fraction);
        }
        first
    }

    /// Measures a group, and caches the separating planes that result.
    fn measure(&mut self, index: usize, at: Vec3x4) -> Gaps {
        let (group, shape) = (&self.scratch.groups[index], &self.caster.shape);
        let centre = shape.to_core(at);
        let mut gaps = match &group.shapes {
            GroupShapes::Triangles(triangles) => {
                let nearest = triangles.nearest(centre, shape.half_segment);
                shape.gaps(nearest.distance, nearest.normal, nearest.point)
            }
            GroupShapes::Convex(placed) => {
                Convex::new(self.surroundings.cooked, group.features[0].collider, placed, shape)
                    .measure(centre.lane(0), shape)
            }
        };
        gaps.gap -= group.margin;
        self.scratch.planes[index].measured =
            SeparatingPlanes { normal: gaps.normal, offset: gaps.gap - gaps.normal.dot(at) };
        gaps
    }

    fn contact(&self, index: usize, lane: usize, gaps: &Gaps) -> MoveContact {
        let group = &self.scratch.groups[index];
        let FeatureId { collider, triangle } = group.features[lane];
        let normal = gaps.normal.lane(lane);
        let bare = self.caster.shape.to_world(gaps.point.lane(lane)) + self.caster.lift();
        let point = bare + normal * group.margin.as_array()[lane];
        MoveContact { collider, triangle, point, normal, clearance: gaps.gap.as_array()[lane] - self.skin }
    }
}

struct SweepPath {
    from: Vec3x4,
    motion: Vec3x4,
    length: f32,
}

impl SweepPath {
    #[inline]
    fn at(&self, fraction: f32x4) -> Vec3x4 {
        self.from + self.motion * fraction
    }
}
