//! Small functions that the whole gait uses.

use glam::Vec3;

/// A vector without its vertical part.
pub(super) fn horizontal(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// Eases from 0 to 1, with zero slope at both ends.
pub(super) fn smoothstep(fraction: f32) -> f32 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}
