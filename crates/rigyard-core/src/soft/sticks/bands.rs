//! The sticks of a grid whose points are numbered in rows, as a sheet's are.
//!
//! The points are cut into four bands of whole rows, one to a SIMD lane. A slot holds the points at the
//! same index in each band. The grid repeats from band to band, so four sticks join one slot to another,
//! and are solved with no shuffling between lanes.

use std::borrow::Cow;

use glam::{Vec3, Vec3A};

use super::colouring::graph_colours;
use super::xpbd::{StickGains, StickLanes};
use crate::collision::lanes::{LANES, Vec3x4};
use crate::def::soft_mesh::net::{Stick, StickKind};
use crate::geometry::QuickMap;

/// Moving the points into slots and back pays only if the bands take this share of the sticks.
const LEAST_SHARE: f32 = 0.5;
/// Fewer sticks than this between two slots are quicker to solve as loose ones.
const LEAST_LANES: usize = 2;

pub(crate) struct Bands {
    /// How many points a band has, and so how many slots there are.
    slots: usize,
    batches: Vec<([u32; 2], StickLanes)>,
    /// The usual length of a substep, and the batches made ready for it.
    usual: (f32, Vec<([u32; 2], StickGains)>),
}

pub(crate) struct PreparedBands<'a> {
    batches: Cow<'a, [([u32; 2], StickGains)]>,
    slots: Vec<BandSlot>,
}

#[derive(Clone, Copy)]
struct BandSlot {
    /// The positions when the tick began.
    start: Vec3x4,
    travel: Vec3x4,
}

fn gains(batches: &[([u32; 2], StickLanes)], seconds: f32) -> Vec<([u32; 2], StickGains)> {
    batches.iter().map(|(ends, springs)| (*ends, springs.gains(seconds))).collect()
}

/// How many points a row has: the commonest difference between the indices of an edge's ends, above 1.
fn row_length(sticks: &[&Stick], points: usize) -> usize {
    let mut counts = vec![0_u32; points];
    let edges = sticks.iter().filter(|stick| stick.kind == StickKind::Edge);
    edges.for_each(|stick| counts[stick.ends[0].abs_diff(stick.ends[1]) as usize] += 1);
    (2..points).rev().max_by_key(|&step| counts[step]).unwrap_or(1)
}

impl Bands {
    /// The bands, and the sticks that do not fit them. `None` if the grid is not regular enough.
    pub(super) fn of<'a>(
        sticks: &[&'a Stick],
        inv_mass: &[f32],
        seconds: f32,
    ) -> Option<(Self, Vec<&'a Stick>)> {
        let slots = inv_mass.len().div_ceil(LANES).next_multiple_of(row_length(sticks, inv_mass.len()));
        let (mut groups, mut places, mut left) = (Vec::new(), QuickMap::default(), Vec::new());
        for &stick in sticks {
            let [lane, other] = stick.ends.map(|end| end as usize / slots);
            if lane != other {
                left.push(stick);
                continue;
            }
            let link = (stick.ends.map(|end| end % slots as u32), stick.kind);
            let place = *places.entry(link).or_insert_with(|| {
                groups.push((link, [None; LANES]));
                groups.len() - 1
            });
            left.extend(groups[place].1[lane].replace(stick));
        }
        let sparse = groups.extract_if(.., |(_, lanes)| lanes.iter().flatten().count() < LEAST_LANES);
        left.extend(sparse.flat_map(|(_, lanes)| lanes).flatten());
        if groups.is_empty() || left.len() as f32 > sticks.len() as f32 * (1.0 - LEAST_SHARE) {
            return None;
        }
        let in_order = graph_colours(&groups, slots, |(link, _)| *link).into_iter().flatten();
        let batches: Vec<_> =
            in_order.map(|((ends, _), lanes)| (ends, StickLanes::of(lanes, inv_mass))).collect();
        Some((Self { slots, usual: (seconds, gains(&batches, seconds)), batches }, left))
    }

    fn places(&self, positions: &[Vec3]) -> impl Iterator<Item = Vec3x4> {
        let at = |point: usize| positions.get(point).map_or(Vec3A::ZERO, |&it| it.into());
        (0..self.slots).map(move |slot| Vec3x4::of(std::array::from_fn(|lane| at(lane * self.slots + slot))))
    }

    pub(super) fn prepare(&self, positions: &[Vec3], seconds: f32) -> PreparedBands<'_> {
        let (usual, ready) = &self.usual;
        PreparedBands {
            batches: if seconds == *usual { ready.into() } else { gains(&self.batches, seconds).into() },
            slots: self
                .places(positions)
                .map(|start| BandSlot { start, travel: Vec3x4::default() })
                .collect(),
        }
    }

    pub(super) fn energy(&self, positions: &[Vec3], seconds: f32) -> f32 {
        let places: Vec<_> = self.places(positions).collect();
        let span = |[a, b]: [u32; 2]| places[a as usize] - places[b as usize];
        self.batches.iter().map(|(ends, springs)| springs.energy(span(*ends).length(), seconds)).sum()
    }

    pub(super) fn footprint(&self) -> usize {
        size_of_val(&*self.batches) + size_of_val(&*self.usual.1)
    }
}

impl PreparedBands<'_> {
    pub(crate) fn solve(&mut self, travel: &mut [Vec3A]) {
        // The last band may be short, and is made up with the spare point.
        let (count, spare, slots) = (self.slots.len(), travel.len() - 1, &mut self.slots[..]);
        let point = |slot: usize, lane: usize| (lane * count + slot).min(spare);
        for (at, slot) in slots.iter_mut().enumerate() {
            let of = |lane| travel[point(at, lane)];
            slot.travel = Vec3x4::of([of(0), of(1), of(2), of(3)]);
        }
        for ([a, b], gains) in self.batches.iter() {
            let (near, far) = (slots[*a as usize], slots[*b as usize]);
            // Each difference is taken by itself, so that a small travel is not lost in a large position.
            let now = (near.travel - far.travel) + (near.start - far.start);
            let [pull, push] = gains.at(now.length());
            slots[*a as usize].travel = near.travel - now * pull;
            slots[*b as usize].travel = far.travel + now * push;
        }
        for (at, slot) in slots.iter().enumerate() {
            for (lane, vector) in slot.travel.vectors().into_iter().enumerate() {
                travel[point(at, lane)] = vector;
            }
        }
    }
}
