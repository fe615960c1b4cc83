//! Long-range attachments: each point is tethered to its nearest pin, by geodesic distance along the
//! sticks. That distance is never shorter than the cloth, so a tether cannot pucker it.

use wide::f32x4;

use super::particles::Particles;
use crate::collision::lanes::{LANES, Vec3x4};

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
    pub(crate) fn new(nearest_pins: &[(f32, u32)], slack: f32) -> Self {
        let tied = nearest_pins.iter().copied().zip(0..);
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

    /// `factor` lengthens every tether.
    pub(crate) fn solve(&self, particles: &mut Particles, factor: f32) {
        for TetherBatch { pin, points, lengths } in &self.0 {
            let anchor = particles.at(*pin);
            let out = |lane: usize| particles.at(points[lane]) - anchor;
            let out = [out(0), out(1), out(2), out(3)];
            let (abreast, lengths) = (Vec3x4::of(out), f32x4::from_array(*lengths) * factor);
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
