//! Long-range attachments: each point is tethered to its nearest pin, by geodesic distance along the
//! sticks. That distance is never shorter than the cloth, so a tether cannot pucker it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::particles::Particles;
use super::simd::{Lanes, Packed, Vec3x8, WIDTH};
use crate::geometry::SimdVec3;

#[derive(Default)]
pub(crate) struct LongRangeAttachments(Vec<TetherBatch>);

/// Tethers to one pin. Most are slack, so they are tested together. Idle lanes tie the pin to itself.
struct TetherBatch {
    pin: u32,
    points: [u32; WIDTH],
    lengths: Lanes,
}

/// The tethers made ready for one tick.
pub(crate) struct PreparedTethers<'a> {
    batches: &'a [TetherBatch],
    /// Where each batch's points began it.
    starts: Vec<[Lanes; 3]>,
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

    pub(crate) fn prepare(&self, particles: &Particles) -> PreparedTethers<'_> {
        let mut starts = Vec::with_capacity(self.0.len());
        dispatch!(Level::new(), simd => for batch in &self.0 {
            starts.push(Packed::gather(simd, &particles.start, &batch.points).axes().stored());
        });
        PreparedTethers { batches: &self.0, starts }
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.0)
    }
}

impl PreparedTethers<'_> {
    /// `factor` lengthens every tether.
    pub(crate) fn solve(&self, particles: &mut Particles, factor: f32) {
        let (start, travel) = (&*particles.start, &mut *particles.travel);
        dispatch!(Level::new(), simd => {
            let (mut last_pin, mut anchor) = (None, Vec3x8::splat(simd, SimdVec3::ZERO));
            for (TetherBatch { pin, points, lengths }, starts) in self.batches.iter().zip(&self.starts) {
                if last_pin.replace(*pin) != Some(*pin) {
                    anchor = Vec3x8::splat(simd, start[*pin as usize] + travel[*pin as usize]);
                }
                let moved = Packed::gather(simd, travel, points).axes();
                let out = Vec3x8::load(simd, starts).plus(moved).minus(anchor);
                let (squared, lengths) = (out.length_squared(), lengths.load(simd) * factor);
                let is_taut = squared.simd_gt(lengths * lengths);
                if is_taut.any_true() {
                    let pulls = is_taut.select(lengths / squared.sqrt() - 1.0, f32x8::splat(simd, 0.0));
                    moved.plus(out.times(pulls)).packed().scatter(travel, points);
                }
            }
        });
    }
}
