//! The elliptical cone that limits a joint's swing.
//!
//! A direction's tilt is its angle from the cone's axis, as a vector toward Y and Z. The rim is an ellipse of tilts.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::geometry::PortableMath;
use crate::parts::SwingCone;

/// In radians. An ellipse with no width has no normals.
const THINNEST: f32 = 2e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// In the joint's far frame. Its X is the cone's axis.
    pub frame: Quat,
    /// Toward that frame's Y and Z, in radians.
    pub half_angles: Vec2,
}

/// A point of a cone's rim, in the joint's far frame.
pub(crate) struct RimPoint {
    pub direction: Vec3,
    /// Turning about this leads straight out of the cone.
    pub outward_axis: Vec3,
}

impl Cone {
    /// In the axes of [`SwingCone::frame`]. `swing` is in degrees.
    pub(crate) fn new(swing: f32, shape: &SwingCone) -> Self {
        let lean = Vec3::new(0.0, -shape.lean_across, shape.lean).map(f32::to_radians);
        let half_angles = Vec2::new(swing, shape.across.unwrap_or(swing)).map(f32::to_radians);
        Self { frame: Quat::from_scaled_axis(lean), half_angles }
    }

    pub fn is_round(&self) -> bool {
        self.half_angles.x == self.half_angles.y
    }

    /// The direction of the rim at an angle round it, from the side of Y.
    pub fn rim(&self, angle: f32) -> Vec3 {
        self.direction(Vec2::from_angle(angle) * self.half_angles)
    }

    pub fn tilt(&self, direction: Vec3) -> Vec2 {
        let local = self.frame.inverse() * direction;
        let (side, sine) = local.yz().normalize_and_length();
        side * sine.portable_atan2(local.x)
    }

    pub fn direction(&self, tilt: Vec2) -> Vec3 {
        let (side, angle) = tilt.normalize_and_length();
        let out = side * angle.portable_sin();
        self.frame * Vec3::new(angle.portable_cos(), out.x, out.y)
    }

    pub(crate) fn contains(&self, tilt: Vec2) -> bool {
        (tilt / self.half_angles.max(Vec2::splat(THINNEST))).length_squared() < 1.0
    }

    /// By repeated circles of curvature, which needs no trigonometry and converges from inside too.
    pub(crate) fn nearest_rim(&self, tilt: Vec2) -> RimPoint {
        let radii = self.half_angles.max(Vec2::splat(THINNEST));
        let focal = radii.x * radii.x - radii.y * radii.y;
        let mut unit = Vec2::splat(std::f32::consts::FRAC_1_SQRT_2);
        for _ in 0..4 {
            let centre = Vec2::new(focal, -focal) * unit * unit * unit / radii;
            let reach = (unit * radii - centre).length();
            let point = centre + (tilt.abs() - centre).normalize_or(unit) * reach;
            unit = (point / radii).clamp(Vec2::ZERO, Vec2::ONE).normalize_or(Vec2::X);
        }
        let unit = unit.copysign(tilt);
        let ((side, angle), along) = ((unit * radii).normalize_and_length(), unit.perp() * radii);
        // Round the axis, a step of tilt is shorter on the sphere than it is in the plane.
        let (sin, cos) = angle.portable_sin_cos();
        let (outward, round) = (Vec3::new(-sin, side.x * cos, side.y * cos), Vec3::new(0.0, -side.y, side.x));
        let tangent = outward * along.dot(side) + round * along.dot(side.perp()) * sin / angle;
        RimPoint {
            direction: self.direction(side * angle),
            outward_axis: self.frame * tangent.normalize_or(round),
        }
    }
}
