//! Sticks between any points. Each batch gathers its sixteen ends, solves, and scatters them back.

use fearless_simd::prelude::*;

use super::colouring::graph_colours;
use super::xpbd::{StickGains, StickLanes};
use crate::def::soft_mesh::net::Stick;
use crate::geometry::SimdVec3;
use crate::soft::simd::{Lanes, Packed, WIDTH};

/// The first and the second ends of sticks that share no point. Idle lanes join the spare point, which is after the
/// last, to itself.
pub(super) type Ends = [[u32; WIDTH]; 2];

pub(super) fn batches(sticks: &[Stick], inv_mass: &[f32]) -> Vec<(Ends, StickLanes)> {
    let spare = inv_mass.len() as u32;
    let pack = |sticks: &[Stick]| {
        let lanes = std::array::from_fn(|lane| sticks.get(lane).copied());
        let ends = [0, 1].map(|end| lanes.map(|it: Option<Stick>| it.map_or(spare, |it| it.ends[end])));
        (ends, StickLanes::of(lanes, inv_mass))
    };
    let colours = graph_colours(sticks, inv_mass.len(), |stick| (stick.ends, stick.kind));
    colours.iter().flat_map(|colour| colour.chunks(WIDTH)).map(pack).collect()
}

/// From the second ends to the first.
#[inline(always)]
pub(super) fn spans<S: Simd>(simd: S, [first, second]: &Ends, positions: &[SimdVec3]) -> Packed<S> {
    Packed::gather(simd, positions, first).minus(Packed::gather(simd, positions, second))
}

/// `spans` are those that the tick began with.
#[inline(always)]
pub(super) fn solve<S: Simd>(
    simd: S,
    ends: &[Ends],
    gains: &[StickGains],
    spans: &[[Lanes; 4]],
    travel: &mut [SimdVec3],
) {
    for (([first, second], gains), spans) in ends.iter().zip(gains).zip(spans) {
        let (near, far) = (Packed::gather(simd, travel, first), Packed::gather(simd, travel, second));
        let now = near.minus(far).plus(Packed::load(simd, spans));
        let [pull, push] = gains.at(now.axes().length_squared());
        near.minus(now.times(pull)).scatter(travel, first);
        far.plus(now.times(push)).scatter(travel, second);
    }
}
