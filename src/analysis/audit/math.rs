//! Small pieces of geometry that the whole audit uses.

use glam::{Vec2, Vec3};

use crate::geometry::{Mesh, Ray, RayHit};

pub(crate) fn lifted(at: Vec2, height: f32) -> Vec3 {
    Vec3::new(at.x, height, at.y)
}

pub(crate) fn normal_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// The first triangle that a ray hits. `length` is in multiples of `direction`.
pub(crate) fn ray(mesh: &Mesh, origin: Vec3, direction: Vec3, length: f32) -> Option<RayHit> {
    mesh.cast_ray_within(Ray { origin, direction }, length, |_, _| true)
}
