//! Sticks between any points. Each batch gathers its eight ends, solves, and scatters them back.

use glam::{Vec3, Vec3A};

use super::colouring::graph_colours;
use super::xpbd::{StickGains, StickLanes};
use crate::collision::lanes::{LANES, Vec3x4};
use crate::def::soft_mesh::net::Stick;

/// Sticks that share no point. Idle lanes join the spare point, which is after the last, to itself.
pub(crate) struct StickBatch {
    ends: [[u32; LANES]; 2],
    springs: StickLanes,
}

pub(crate) struct PreparedBatch {
    ends: [[u32; LANES]; 2],
    /// From the second end to the first, when the tick began.
    spans: [Vec3A; LANES],
    gains: StickGains,
}

pub(super) fn batches(sticks: &[&Stick], inv_mass: &[f32]) -> Vec<StickBatch> {
    let spare = inv_mass.len() as u32;
    let pack = |sticks: &[&Stick]| {
        let lanes = std::array::from_fn(|lane| sticks.get(lane).copied());
        StickBatch {
            ends: [0, 1].map(|end| lanes.map(|it: Option<&Stick>| it.map_or(spare, |it| it.ends[end]))),
            springs: StickLanes::of(lanes, inv_mass),
        }
    };
    let colours = graph_colours(sticks, inv_mass.len(), |stick| (stick.ends, stick.kind));
    colours.iter().flat_map(|colour| colour.chunks(LANES)).map(pack).collect()
}

impl StickBatch {
    #[inline(always)]
    fn spans(&self, positions: &[Vec3]) -> [Vec3A; LANES] {
        let end = |end: usize, lane: usize| positions.get(self.ends[end][lane] as usize);
        let span = |lane| match (end(0, lane), end(1, lane)) {
            (Some(&a), Some(&b)) => Vec3A::from(a) - Vec3A::from(b),
            _ => Vec3A::ZERO,
        };
        [span(0), span(1), span(2), span(3)]
    }

    #[inline]
    pub(super) fn prepare(&self, positions: &[Vec3], seconds: f32) -> PreparedBatch {
        PreparedBatch { ends: self.ends, spans: self.spans(positions), gains: self.springs.gains(seconds) }
    }

    #[inline]
    pub(super) fn energy(&self, positions: &[Vec3], seconds: f32) -> f32 {
        self.springs.energy(Vec3x4::of(self.spans(positions)).length(), seconds)
    }
}

pub(crate) fn solve(batches: &[PreparedBatch], travel: &mut [Vec3A]) {
    for PreparedBatch { ends: [first, second], spans, gains } in batches {
        let a = [first[0] as usize, first[1] as usize, first[2] as usize, first[3] as usize];
        let b = [second[0] as usize, second[1] as usize, second[2] as usize, second[3] as usize];
        let near = [travel[a[0]], travel[a[1]], travel[a[2]], travel[a[3]]];
        let far = [travel[b[0]], travel[b[1]], travel[b[2]], travel[b[3]]];
        let now = [
            near[0] - far[0] + spans[0],
            near[1] - far[1] + spans[1],
            near[2] - far[2] + spans[2],
            near[3] - far[3] + spans[3],
        ];
        let [pull, push] = gains.at(Vec3x4::of(now).length());
        let (pull, push) = (pull.to_array(), push.to_array());
        let mut apply = |lane: usize| {
            travel[a[lane]] = near[lane] - now[lane] * pull[lane];
            travel[b[lane]] = far[lane] + now[lane] * push[lane];
        };
        apply(0);
        apply(1);
        apply(2);
        apply(3);
    }
}
