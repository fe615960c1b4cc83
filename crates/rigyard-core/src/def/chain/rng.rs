//! A counter-based random number generator, for the planner's restarts and samples.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use xxhash_rust::xxh3::xxh3_64;

/// Hashes a counter, so that its whole state is the count of numbers drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CounterRng(pub u32);

impl CounterRng {
    /// A uniform number from 0 up to, but not including, 1.
    pub(crate) fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(1);
        (xxh3_64(&self.0.to_le_bytes()) >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        ((self.unit() * count as f32) as usize).min(count.saturating_sub(1))
    }

    pub(crate) fn direction(&mut self) -> Vec3 {
        let height = self.unit() * 2.0 - 1.0;
        (Vec2::from_angle(self.unit() * TAU) * (1.0 - height * height).sqrt()).extend(height)
    }
}
