//! A character's shape, as a core that distances are measured from.
//!
//! The core of a capsule is its upright axis. The core of an ellipsoid is its centre, in ellipsoid space,
//! which is scaled to make the shape a sphere. Normals and gaps are mapped back, so the skin is even all
//! over.

use glam::{Mat3, Vec3};
use wide::f32x4;

use crate::geometry::Solid;
use crate::geometry::lanes::Vec3x4;
use crate::parts::Character;

#[derive(Clone, Copy)]
pub(crate) struct CoreShape {
    pub(super) half_segment: f32,
    radius: f32,
    pub(super) ellipsoid: Option<EllipsoidSpace>,
    /// The half extents of the shape's box, without the skin.
    pub half: Vec3,
    /// The shape's smallest radius.
    pub(crate) min_radius: f32,
}

#[derive(Clone, Copy)]
pub(super) struct EllipsoidSpace {
    pub(crate) core_from_world: Mat3,
    pub(crate) world_from_core: Mat3,
    /// Takes the unit sphere to the ellipsoid. All three matrices are symmetric.
    axes: Mat3,
}

/// The separation of a character from four obstacles.
#[derive(Clone, Copy, Default)]
pub(super) struct Gaps {
    /// From the character's surface, with no skin. Negative for an overlap.
    pub gap: f32x4,
    pub normal: Vec3x4,
    /// On the obstacle, in the core's space.
    pub point: Vec3x4,
}

impl CoreShape {
    pub(crate) fn new(character: &Character, facing: f32) -> Self {
        let radii = match character.shape.solid() {
            Solid::Capsule { radius, half_segment } => {
                let half = Vec3::new(radius, radius + half_segment, radius);
                return Self { half_segment, radius, ellipsoid: None, half, min_radius: radius };
            }
            solid => solid.bounds().max,
        };
        let turn = if radii.x == radii.z { Mat3::IDENTITY } else { Mat3::from_rotation_y(facing) };
        let along_axes = |scale: Vec3| turn * Mat3::from_diagonal(scale) * turn.transpose();
        // Contacts happen at the skin, so the skin is the surface to make a sphere.
        let outer = radii + character.skin;
        let axes = along_axes(radii);
        Self {
            half_segment: 0.0,
            radius: 0.0,
            ellipsoid: Some(EllipsoidSpace {
                core_from_world: along_axes(outer.recip()),
                world_from_core: along_axes(outer),
                axes,
            }),
            half: Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length()),
            min_radius: radii.min_element(),
        }
    }

    /// The support point for a unit direction, relative to the shape's centre.
    pub(crate) fn surface_point(&self, direction: Vec3) -> Vec3 {
        match &self.ellipsoid {
            Some(EllipsoidSpace { axes, .. }) => *axes * (*axes * direction).normalize_or_zero(),
            None => direction * self.radius + Vec3::Y * self.half_segment.copysign(direction.y),
        }
    }

    #[inline]
    pub(super) fn to_core(self, points: Vec3x4) -> Vec3x4 {
        self.ellipsoid.as_ref().map_or(points, |ellipsoid| points.transformed(&ellipsoid.core_from_world))
    }

    #[inline]
    pub(super) fn to_world(self, point: Vec3) -> Vec3 {
        self.ellipsoid.as_ref().map_or(point, |ellipsoid| ellipsoid.world_from_core * point)
    }

    /// Turns distances and normals from the core, in its space, into gaps and normals in the world.
    #[inline]
    pub(super) fn gaps(&self, distance: f32x4, normal: Vec3x4, point: Vec3x4) -> Gaps {
        let Some(ellipsoid) = &self.ellipsoid else {
            return Gaps { gap: distance - f32x4::splat(self.radius), normal, point };
        };
        let long = normal.transformed(&ellipsoid.core_from_world);
        let shrink = f32x4::ONE / long.dot(long).sqrt();
        let normal = long * shrink;
        let reach = normal.transformed(&ellipsoid.axes);
        Gaps { gap: distance * shrink - reach.dot(reach).sqrt(), normal, point }
    }
}
