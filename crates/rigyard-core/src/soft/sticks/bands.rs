//! The sticks of a grid whose points are numbered in rows, as a sheet's are.
//!
//! The points are cut into eight bands of whole rows, one to a SIMD lane. A slot holds the points at the
//! same index in each band. The grid repeats from band to band, so eight sticks join one slot to another,
//! and are solved with no shuffling between lanes. Those that cross to the next band take one rotation.

use fearless_simd::prelude::*;

use super::colouring::graph_colours;
use super::xpbd::{StickGains, StickLanes};
use crate::def::soft_mesh::net::{Stick, StickKind, ordered};
use crate::geometry::{QuickMap, SimdVec3};
use crate::soft::simd::{Lanes, Packed, Vec3x8, WIDTH};

/// Moving the points into slots and back pays only if the bands take this share of the sticks.
const LEAST_SHARE: f32 = 0.5;
/// Fewer sticks than this between two slots are quicker to solve as loose ones.
const LEAST_LANES: usize = 4;

#[derive(Default)]
pub(super) struct Bands {
    /// The points of each slot. The last bands are made up with the spare point.
    points: Vec<[u32; WIDTH]>,
    pub links: Vec<SlotLink>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SlotLink {
    slots: [u32; 2],
    /// Each stick's second end is in the lane after its first.
    crosses: bool,
}

/// A vector for each lane of a slot or a link.
pub(super) type Vectors = [Lanes; 3];

/// How many points a row has: the commonest difference between the indices of an edge's ends, above 1.
fn row_length(sticks: &[Stick], points: usize) -> usize {
    let mut counts = vec![0_u32; points];
    let edges = sticks.iter().filter(|stick| stick.kind == StickKind::Edge);
    edges.for_each(|stick| counts[stick.ends[0].abs_diff(stick.ends[1]) as usize] += 1);
    (2..points).rev().max_by_key(|&step| counts[step]).unwrap_or(1)
}

impl Bands {
    /// The bands, the sticks of each link, and the sticks that do not fit. `None` if the grid is not regular enough.
    pub(super) fn of(sticks: &[Stick], inv_mass: &[f32]) -> Option<(Self, Vec<StickLanes>, Vec<Stick>)> {
        let spare = inv_mass.len() as u32;
        let count =
            inv_mass.len().div_ceil(WIDTH).next_multiple_of(row_length(sticks, inv_mass.len())) as u32;
        let (mut groups, mut places, mut left) = (Vec::new(), QuickMap::default(), Vec::new());
        for stick in sticks.iter().map(|&stick| Stick { ends: ordered(stick.ends), ..stick }) {
            let ([lane, other], slots) =
                (stick.ends.map(|end| end / count), stick.ends.map(|end| end % count));
            if other > lane + 1 || slots[0] == slots[1] {
                left.push(stick);
                continue;
            }
            let link = (SlotLink { slots, crosses: other != lane }, stick.kind);
            let place = *places.entry(link).or_insert_with(|| {
                groups.push((link, [None; WIDTH]));
                groups.len() - 1
            });
            left.extend(groups[place].1[lane as usize].replace(stick));
        }
        let sparse = groups.extract_if(.., |(_, lanes)| lanes.iter().flatten().count() < LEAST_LANES);
        left.extend(sparse.flat_map(|(_, lanes)| lanes).flatten());
        if groups.is_empty() || left.len() as f32 > sticks.len() as f32 * (1.0 - LEAST_SHARE) {
            return None;
        }
        let in_order = graph_colours(&groups, count as usize, |((link, kind), _)| (link.slots, *kind))
            .into_iter()
            .flatten();
        let (links, lanes) =
            in_order.map(|((link, _), lanes)| (link, StickLanes::of(lanes, inv_mass))).unzip();
        let points = (0..count)
            .map(|slot| std::array::from_fn(|lane| (lane as u32 * count + slot).min(spare)))
            .collect();
        Some((Self { points, links }, lanes, left))
    }

    #[inline(always)]
    pub(super) fn slots<S: Simd>(&self, simd: S, positions: &[SimdVec3]) -> Vec<Vectors> {
        let mut slots = Vec::with_capacity(self.points.len());
        for points in &self.points {
            slots.push(Packed::gather(simd, positions, points).axes().stored());
        }
        slots
    }

    /// `spans` are those that the tick began with. `slots` is working memory.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(
        &self,
        simd: S,
        gains: &[StickGains],
        spans: &[Vectors],
        slots: &mut [Vectors],
        travel: &mut [SimdVec3],
    ) {
        for (slot, points) in slots.iter_mut().zip(&self.points) {
            *slot = Packed::gather(simd, travel, points).axes().stored();
        }
        for ((link, gains), span) in self.links.iter().zip(gains).zip(spans) {
            let (a, b) = (link.slots[0] as usize, link.slots[1] as usize);
            let (near, far) = (Vec3x8::load(simd, &slots[a]), link.beside(Vec3x8::load(simd, &slots[b])));
            // Each difference is taken by itself, so that a small travel is not lost in a large position.
            let now = near.minus(far).plus(Vec3x8::load(simd, span));
            let [pull, push] = gains.at(now.length_squared());
            let far = far.plus(now.times(push));
            slots[a] = near.minus(now.times(pull)).stored();
            slots[b] = if link.crosses { far.rotated::<{ WIDTH - 1 }>() } else { far }.stored();
        }
        for (slot, points) in slots.iter().zip(&self.points) {
            Vec3x8::load(simd, slot).packed().scatter(travel, points);
        }
    }

    pub(super) fn footprint(&self) -> usize {
        size_of_val(&*self.points) + size_of_val(&*self.links)
    }
}

impl SlotLink {
    /// Brings the second ends into the lanes of the first.
    #[inline(always)]
    fn beside<S: Simd>(&self, far: Vec3x8<S>) -> Vec3x8<S> {
        if self.crosses { far.rotated::<1>() } else { far }
    }

    /// From the second ends to the first.
    #[inline(always)]
    pub(super) fn spans<S: Simd>(&self, simd: S, slots: &[Vectors]) -> Vec3x8<S> {
        let (near, far) = (&slots[self.slots[0] as usize], &slots[self.slots[1] as usize]);
        Vec3x8::load(simd, near).minus(self.beside(Vec3x8::load(simd, far)))
    }
}
