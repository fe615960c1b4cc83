//! The queries of one move. Places are those of the feet, from where they were at its start.

use glam::Vec3;
use wide::f32x4;

use super::contact::{Contact, Spot};
use super::convex::Convex;
use super::form::Gaps;
use super::gather::{Planes, Scratch, Shapes, Sight, Source, Viewer};
use super::{ARRIVED, SLACK, TOUCH};
use crate::ColliderIndex;
use crate::character::Surroundings;
use crate::collision::lanes::{Vec3x4, lanes_of};
use crate::geometry::Bounds;

/// An approach under this angle (its sine) may be only a seam going by, so it is let into the slack.
const GRAZE: f32 = 0.03;
/// A sweep that closes on something by less than this share of its length runs parallel to it.
const PARALLEL: f32 = 1e-5;
/// A face is reached in one advance and an edge in a few. A sweep that needs more stops where it is.
const MAX_ADVANCES: usize = 24;

pub struct Space<'a> {
    pub around: &'a Surroundings<'a>,
    pub viewer: Viewer,
    /// The gap to keep. It is the viewer's skin, unless there is no room for that.
    pub skin: f32,
    scratch: &'a mut Scratch,
    sight: Sight,
    /// The places that the gathered obstacles serve for.
    covered: Bounds,
    /// Every triangle and collider that was gathered, if anyone is asking.
    pub considered: Option<Vec<(ColliderIndex, u32)>>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    /// How much of the move was made.
    pub fraction: f32,
    pub contact: Contact,
}

impl<'a> Space<'a> {
    pub fn new(around: &'a Surroundings<'a>, viewer: Viewer, scratch: &'a mut Scratch) -> Self {
        let (sight, covered) = (Sight::All, Bounds::EMPTY);
        Self { around, viewer, skin: viewer.skin, scratch, sight, covered, considered: None }
    }

    /// Gathers afresh, for the places in `region`. A query that leaves it gathers again.
    pub fn look(&mut self, sight: Sight, region: Bounds) {
        (self.sight, self.covered) = (sight, region);
        self.scratch.gather(self.around, &self.viewer, sight, self.reach(region));
        if let Some(considered) = &mut self.considered {
            let sources = self.scratch.groups.iter().flat_map(|group| group.sources);
            considered.extend(sources.map(|source| (source.collider, source.triangle)));
        }
    }

    /// All that it can touch from the places in `region`, as a box about its centre.
    pub fn reach(&self, region: Bounds) -> Bounds {
        let half = self.viewer.form.half + (self.viewer.skin + 2.0 * TOUCH);
        Bounds { min: region.min - half, max: region.max + half }
    }

    #[inline]
    fn cover(&mut self, from: Vec3, to: Vec3) {
        let path = Bounds { min: from.min(to), max: from.max(to) };
        if self.covered.union(path) != self.covered {
            self.look(self.sight, self.covered.union(path.grown(self.viewer.form.girth * 0.25)));
        }
    }

    pub fn spot(&mut self, at: Vec3) -> Spot {
        let mut spot = Spot { at, ..Spot::default() };
        self.each_contact(at, |contact| spot.offer(contact));
        spot
    }

    /// Visits everything that touches or overlaps the skin.
    pub fn each_contact(&mut self, at: Vec3, mut visit: impl FnMut(Contact)) {
        self.cover(at, at);
        let (at, within) = (Vec3x4::splat(at), f32x4::splat(self.skin + TOUCH));
        for index in 0..self.scratch.bounds.len() {
            let bound = &self.scratch.bounds[index];
            let near = bound.face.least_gap(at).fast_max(bound.measured.least_gap(at)).simd_le(within);
            if near.any() {
                let gaps = self.measure(index, at);
                lanes_of(near & gaps.gap.simd_le(within))
                    .for_each(|lane| visit(self.contact(index, lane, &gaps)));
            }
        }
    }

    /// Moves a spot as far along `motion` as it can go.
    pub fn advance(&mut self, spot: &mut Spot, motion: Vec3) -> Option<Hit> {
        let hit = self.sweep(spot.at, motion);
        let to = spot.at + motion * hit.map_or(1.0, |hit| hit.fraction);
        if to != spot.at {
            *spot = self.spot(to);
        }
        hit.inspect(|hit| spot.insist(hit.contact))
    }

    /// The first obstacle whose skin the move would enter, or go deeper into.
    pub fn sweep(&mut self, from: Vec3, motion: Vec3) -> Option<Hit> {
        self.cover(from, from + motion);
        let path = Path { from: Vec3x4::splat(from), motion: Vec3x4::splat(motion), length: motion.length() };
        let deepest = f32x4::splat(self.skin - SLACK);
        let (mut first, mut end) = (None, 1.0);
        for index in 0..self.scratch.bounds.len() {
            let bound = &self.scratch.bounds[index];
            let to = path.at(f32x4::splat(end));
            let least = |planes: &Planes| planes.least_gap(path.from).fast_min(planes.least_gap(to));
            let threats = least(&bound.face).fast_max(least(&bound.measured)).simd_lt(deepest);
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

    /// Newton's method on each lane's gap. A gap is convex along a line, so no advance overshoots.
    fn sweep_group(&mut self, index: usize, mut threats: f32x4, path: &Path, mut end: f32) -> Option<Hit> {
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
                    first = Some(Hit { fraction: end, contact: self.contact(index, lane, &gaps) });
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

    /// Measures a group, and keeps the planes that this gives.
    fn measure(&mut self, index: usize, at: Vec3x4) -> Gaps {
        let (group, form) = (&self.scratch.groups[index], &self.viewer.form);
        let centre = form.to_core(at);
        let mut gaps = match &group.shapes {
            Shapes::Triangles(triangles) => {
                let nearest = triangles.nearest(centre, form.half_segment);
                form.gaps(nearest.distance, nearest.normal, nearest.point)
            }
            Shapes::Convex(placed) => {
                Convex::new(self.around.cooked, group.sources[0].collider, placed, form)
                    .measure(centre.lane(0), form)
            }
        };
        gaps.gap -= group.margin;
        self.scratch.bounds[index].measured =
            Planes { normal: gaps.normal, offset: gaps.gap - gaps.normal.dot(at) };
        gaps
    }

    fn contact(&self, index: usize, lane: usize, gaps: &Gaps) -> Contact {
        let group = &self.scratch.groups[index];
        let Source { collider, triangle } = group.sources[lane];
        let normal = gaps.normal.lane(lane);
        let bare = self.viewer.form.to_world(gaps.point.lane(lane)) + self.viewer.lift();
        let point = bare + normal * group.margin.as_array()[lane];
        Contact { collider, triangle, point, normal, clearance: gaps.gap.as_array()[lane] - self.skin }
    }
}

struct Path {
    from: Vec3x4,
    motion: Vec3x4,
    length: f32,
}

impl Path {
    #[inline]
    fn at(&self, fraction: f32x4) -> Vec3x4 {
        self.from + self.motion * fraction
    }
}
