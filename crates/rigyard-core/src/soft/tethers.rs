//! Long-range attachments: each point is tethered to its nearest pin, by geodesic distance along the
//! sticks. That distance is never shorter than the cloth, so a tether cannot pucker it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::particles::Particles;
use super::simd::{Lanes, Packed, WIDTH};

#[derive(Default)]
pub(crate) struct LongRangeAttachments(Vec<TetherBatch>);

/// Tethers to one pin. Most are slack, so they are tested together. Idle lanes tie the pin to itself.
struct TetherBatch {
    pin: u32,
    points: [u32; WIDTH],
    lengths: Lanes,
}

impl LongRangeAttachments {
    /// `slack` is the share by which a tether is longer than the geodesic distance.
    pub(crate) fn new(nearest_pins: &[(f32, u32)], slack: f32) -> Self {
        let tied = nearest_pins.iter().copied().zip(0..);
        let mut tied: Vec<_> = tied.filter(|&((way, pin), point)| way.is_finite() && pin != point).collect();
        tied.sort_by_key(|&((_, pin), _)| pin);
        let batch = |tied: &[((f32, u32), u32)]| {
            let ((_, pin), _) = tied[0];
            let lanes: [_; WIDTH] = std::array::from_fn(|lane| *tied.get(lane).unwrap_or(&((1.0, pin), pin)));
            TetherBatch {
                pin,
                points: lanes.map(|(_, point)| point),
                lengths: Lanes(lanes.map(|((way, _), _)| way * (1.0 + slack))),
            }
        };
        let by_pin = tied.chunk_by(|((_, one), _), ((_, other), _)| one == other);
        Self(by_pin.flat_map(|tied| tied.chunks(WIDTH)).map(batch).collect())
    }

    /// `factor` lengthens every tether.
    pub(crate) fn solve(&self, particles: &mut Particles, factor: f32) {
        let (start, travel) = (&*particles.start, &mut particles.travel[..particles.start.len()]);
        dispatch!(Level::new(), simd => for TetherBatch { pin, points, lengths } in &self.0 {
            let anchor = Packed::gather(simd, start, &[*pin; WIDTH]).plus(Packed::gather(simd, travel, &[*pin; WIDTH]));
            let moved = Packed::gather(simd, travel, points);
            let out = Packed::gather(simd, start, points).plus(moved).minus(anchor);
            let (squared, lengths) = (out.axes().length_squared(), lengths.load(simd) * factor);
            let is_taut = squared.simd_gt(lengths * lengths);
            if is_taut.any_true() {
                let pulls = is_taut.select(lengths / squared.sqrt() - 1.0, f32x8::splat(simd, 0.0));
                moved.plus(out.times(pulls)).scatter(travel, points);
            }
        });
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.0)
    }
}
