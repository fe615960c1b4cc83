//! Small functions that the whole gait uses.

use glam::Vec3;

/// The part of a vector that is across the ground.
pub(super) fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// From 0 to 1, with no speed at either end.
pub(super) fn ease(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
