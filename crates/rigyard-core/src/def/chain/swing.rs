//! The limit on a ball joint's swing: a round cone about the rest pose, or an elliptical one that may lean.
//!
//! A swing is a rotation vector across the bone, in axes whose Z is the bone at rest.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::rng::CounterRng;
use crate::def::cone::Cone;
use crate::geometry::PortableMath;

/// Twist is singular for a bone that points straight back, so a limited ball swings at most this many radians
/// from its rest direction. Nearer to a half turn, the bone would spin as it passed.
const MAX_SWING: f32 = 170.0 * PI / 180.0;
/// Below this many radians a swing has no usable direction.
pub(super) const SMALL_SWING: f32 = 1e-2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SwingRange {
    /// The farthest from the rest direction, in radians.
    max: f32,
    pub shape: Option<Cone>,
}

impl SwingRange {
    pub(super) fn round(half_angle: f32) -> Self {
        Self { max: half_angle.min(MAX_SWING), shape: None }
    }

    pub(super) fn shaped(cone: Cone) -> Self {
        Self { max: MAX_SWING, shape: Some(cone) }
    }

    /// The allowed swing that is nearest.
    pub(super) fn constrain(&self, swing: Vec2) -> Vec2 {
        let swing = swing.clamp_length_max(self.max);
        let Some(cone) = &self.shape else { return swing };
        let tilt = cone.tilt(direction_of(swing));
        if cone.contains(tilt) { swing } else { self.toward(cone.nearest_rim(tilt).direction) }
    }

    /// The swing to a point of the unit disc, whose edge stands for the rim.
    pub(crate) fn at(&self, point: Vec2) -> Vec2 {
        self.shape.map_or(point * self.max, |cone| self.toward(cone.direction(point * cone.half_angles)))
    }

    pub(super) fn sample(&self, rng: &mut CounterRng) -> Vec2 {
        self.at(Vec2::from_angle(rng.unit() * TAU) * rng.unit().sqrt())
    }

    /// Visits each side of the limit that may be near: the change of swing that leads inward by one radian, and
    /// the side's distance in radians.
    pub(super) fn sides(&self, swing: Vec2, mut visit: impl FnMut(Vec2, f32)) {
        let (outward, angle) = swing.normalize_and_length();
        if self.max < SMALL_SWING {
            // A cone this narrow has no meaningful outward direction, so constrain both swing axes.
            [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().for_each(|inward| visit(inward, 0.0));
        } else if angle > 0.0 {
            visit(-outward, self.max - angle);
        }
        let Some(cone) = &self.shape else { return };
        let direction = direction_of(swing);
        // A change of swing along itself turns the bone about `radial`, and one across it about `lateral`.
        let radial = outward.extend(0.0);
        let lateral =
            direction.cross(radial) * if angle > SMALL_SWING { angle.portable_sin() / angle } else { 1.0 };
        // Both long sides of a thin ellipse are near at once.
        let flip =
            if cone.half_angles.x < cone.half_angles.y { Vec2::new(-1.0, 1.0) } else { Vec2::new(1.0, -1.0) };
        let tilt = cone.tilt(direction);
        for rim in [tilt, tilt * flip].map(|tilt| cone.nearest_rim(tilt)) {
            let gradient =
                outward * radial.dot(rim.outward_axis) + outward.perp() * lateral.dot(rim.outward_axis);
            visit(
                -gradient,
                direction.cross(rim.direction).length().portable_atan2(direction.dot(rim.direction)),
            );
        }
    }

    fn toward(&self, direction: Vec3) -> Vec2 {
        let (side, sine) = direction.xy().normalize_and_length();
        side.perp() * sine.portable_atan2(direction.z).min(self.max)
    }
}

fn direction_of(swing: Vec2) -> Vec3 {
    Quat::from_scaled_axis(swing.extend(0.0)) * Vec3::Z
}
