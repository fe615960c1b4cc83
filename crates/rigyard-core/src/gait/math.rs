//! Small functions that the whole gait uses.

use glam::Vec3;

/// The part of a vector that is across the ground.
pub(super) fn horizontal(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// From 0 to 1, with no speed at either end.
pub(super) fn smoothstep(fraction: f32) -> f32 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}
