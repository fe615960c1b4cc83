//! Where the key light's shadow map lies.

use glam::{Mat3, Mat4, Vec3};

use super::Sight;
use crate::geometry::Bounds;

pub(crate) const MAP_SIDE: u32 = 2048;

/// Toward the key light.
pub(crate) fn light() -> Vec3 {
    Vec3::new(-0.42, 0.8, 0.43).normalize()
}

pub(crate) struct ShadowFrame {
    /// From positions relative to the eye.
    pub clip_from_world: Mat4,
    /// The width of one texel, in metres.
    pub texel: f32,
}

impl ShadowFrame {
    /// `None` if the list has no shadows.
    pub(crate) fn of(list: &super::DrawList) -> Option<Self> {
        Some(Self::new(&list.sight, list.shadows?.non_empty()?))
    }

    /// Covers the casters, or the part of them near the focus if they are too large for that.
    fn new(sight: &Sight, casters: Bounds) -> Self {
        let whole = (casters.size().length() * 0.5).max(0.01);
        // Sizes go in steps and the map moves by whole texels, so that shadow edges do not crawl.
        let near = 1.5_f32.powf((sight.focus_distance * 1.6).log(1.5).ceil());
        let (centre, radius) =
            if near < whole { (sight.focus(), near) } else { (casters.centre(), whole * 1.1) };
        let texel = radius * 2.0 / MAP_SIDE as f32;
        let across = Vec3::Y.cross(light()).normalize();
        let light_from_world = Mat3::from_cols(across, light().cross(across), light()).transpose();
        let middle = (light_from_world * centre / texel).round() * texel;
        let origin = middle.with_z(casters.centre().dot(light())) - light_from_world * sight.eye;
        let scale = Vec3::new(radius, radius, -whole * 1.5).recip();
        let clip_from_world =
            Mat4::from_scale(scale) * Mat4::from_translation(-origin) * Mat4::from_mat3(light_from_world);
        Self { clip_from_world, texel }
    }
}
