use glam::Vec3;

/// The part of a vector that is across the ground.
pub fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}
