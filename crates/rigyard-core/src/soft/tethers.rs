//! Long-range attachments: each point is tethered to its nearest pin, by geodesic distance along the
//! sticks. That distance is never shorter than the cloth, so a tether cannot pucker it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use wide::f32x4;

use super::particles::Particles;
use crate::collision::lanes::{LANES, Vec3x4};
use crate::def::soft_mesh::net::{Adjacency, Net, StickKind};

#[derive(Default)]
pub(crate) struct LongRangeAttachments(Vec<TetherBatch>);

/// Tethers to one pin. Most are slack, so they are tested together. Idle lanes tie the pin to itself.
struct TetherBatch {
    pin: u32,
    points: [u32; LANES],
    lengths: [f32; LANES],
}

impl LongRangeAttachments {
    /// `slack` is the share by which a tether is longer than the geodesic distance.
    pub(crate) fn new(net: &Net, pins: &[u32], slack: f32) -> Self {
        let tied = nearest_pins(net, pins).into_iter().zip(0..);
        let mut tied: Vec<_> = tied.filter(|&((way, pin), point)| way.is_finite() && pin != point).collect();
        tied.sort_by_key(|&((_, pin), _)| pin);
        let batch = |tied: &[((f32, u32), u32)]| {
            let ((_, pin), _) = tied[0];
            let lanes: [_; LANES] = std::array::from_fn(|lane| *tied.get(lane).unwrap_or(&((0.0, pin), pin)));
            TetherBatch {
                pin,
                points: lanes.map(|(_, point)| point),
                lengths: lanes.map(|((way, _), _)| way * (1.0 + slack)),
            }
        };
        let by_pin = tied.chunk_by(|((_, one), _), ((_, other), _)| one == other);
        Self(by_pin.flat_map(|tied| tied.chunks(LANES)).map(batch).collect())
    }

    pub(crate) fn solve(&self, particles: &mut Particles) {
        for TetherBatch { pin, points, lengths } in &self.0 {
            let anchor = particles.at(*pin);
            let out = |lane: usize| particles.at(points[lane]) - anchor;
            let out = [out(0), out(1), out(2), out(3)];
            let (abreast, lengths) = (Vec3x4::of(out), f32x4::from_array(*lengths));
            let squared = abreast.dot(abreast);
            let is_taut = squared.simd_gt(lengths * lengths);
            if is_taut.any() {
                let pulls = is_taut.select(lengths / squared.sqrt() - f32x4::ONE, f32x4::ZERO).to_array();
                (0..LANES)
                    .for_each(|lane| particles.travel[points[lane] as usize] += out[lane] * pulls[lane]);
            }
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// Dijkstra's algorithm: for each point, the distance to the nearest pin, and that pin. The distance is
/// infinite where no sticks lead to a pin.
fn nearest_pins(net: &Net, pins: &[u32]) -> Vec<(f32, u32)> {
    if pins.is_empty() {
        return Vec::new();
    }
    let sticks = Adjacency::members(net.points.len(), net.sticks.iter().map(|stick| stick.ends));
    let mut nearest = vec![(f32::INFINITY, 0); net.points.len()];
    pins.iter().for_each(|&pin| nearest[pin as usize] = (0.0, pin));
    // Lengths are not negative, so their bits sort as they do.
    let mut queue: BinaryHeap<_> = pins.iter().map(|&pin| Reverse((0, pin))).collect();
    while let Some(Reverse((bits, point))) = queue.pop() {
        let (so_far, pin) = nearest[point as usize];
        if bits != so_far.to_bits() {
            continue;
        }
        let along = sticks.of(point).iter().map(|&stick| &net.sticks[stick as usize]);
        for stick in along.filter(|stick| stick.kind >= StickKind::Shear) {
            let (next, length) = (stick.ends[0] ^ stick.ends[1] ^ point, so_far + stick.length);
            if length < nearest[next as usize].0 {
                nearest[next as usize] = (length, pin);
                queue.push(Reverse((length.to_bits(), next)));
            }
        }
    }
    nearest
}
