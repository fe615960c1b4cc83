use glam::Vec3;

/// The horizontal part of a vector.
pub(super) fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}
