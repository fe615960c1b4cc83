//! Stride length: how long a step the legs have room for in a given direction, and the speed that allows.

use glam::{Vec3, Vec3Swizzles};

use super::math::horizontal;
use super::state::GaitState;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::PortableMath;

/// A planted foot stays within this fraction of its leg's reach.
const MAX_STANCE_REACH: f32 = 0.98;
/// The body can be counted on to sink this fraction of a leg's reach.
const BODY_DIP: f32 = 0.1;
/// Two feet stay apart by this many times the sum of their padded radii.
const FOOT_SPACING: f32 = 1.25;
/// To step sideways, a foot that rests under the body moves out by this fraction of its leg's reach at most.
const MAX_WIDENING: f32 = 0.14;
/// On a slope, the stride is divided by one plus this times the slope squared.
const SLOPE_SHORTENING: f32 = 1.6;
/// The same for a biped and the slope ahead of it. It then takes common stairs one at a time.
const BIPED_SLOPE_SHORTENING: f32 = 3.0;
/// Turning may take this fraction of the stride from travel.
const MAX_TURN_FRACTION: f32 = 0.7;
/// The stride is never shorter than this fraction of a full step.
const MIN_STRIDE_FRACTION: f32 = 0.15;

/// The body's linear and angular velocity over the ground, in character space.
#[derive(Clone, Copy)]
pub(super) struct BodyVelocity {
    pub velocity: Vec3,
    /// In radians a second about Y.
    pub(crate) yaw_rate: f32,
}

impl BodyVelocity {
    pub(super) fn at(self, spot: Vec3) -> Vec3 {
        self.velocity + (Vec3::Y * self.yaw_rate).cross(spot)
    }
}

impl LegDef {
    /// How far the tip reaches horizontally from a hip that is `height` metres above it.
    pub(super) fn horizontal_reach(&self, height: f32) -> f32 {
        (self.extension(MAX_STANCE_REACH).squared() - (height - self.reach * BODY_DIP).max(0.0).squared())
            .max(0.0)
            .sqrt()
    }

    /// The leg's resting spot, moved out far enough that the two sides' feet do not cross in a sideways step.
    pub(super) fn widened_spot(&self, def: &WalkerDef, body_velocity: BodyVelocity) -> Vec3 {
        let sideways = (body_velocity.at(self.spot).x.abs() / def.top_speed() * 3.0).min(1.0);
        let (out, wanted) =
            (self.spot.x.abs(), self.max_padded_radius * FOOT_SPACING + def.settings.step_length * 0.5);
        let more = (wanted - out).clamp(0.0, self.reach * MAX_WIDENING) * sideways;
        self.spot + Vec3::X * more.copysign(self.spot.x)
    }
}

impl GaitState {
    /// Converts a velocity from world space.
    pub(super) fn body_velocity(&self, velocity: Vec3, yaw_rate: f32) -> BodyVelocity {
        BodyVelocity { velocity: self.character_pose.inverse_transform_vector(velocity), yaw_rate }
    }

    /// The speed of the fastest resting spot over the ground, in m/s.
    pub(super) fn spot_speed(&self, body_velocity: BodyVelocity) -> f32 {
        self.feet.iter().map(|foot| body_velocity.at(foot.spot).length()).fold(0.0, f32::max)
    }

    /// The fraction of a motion that the steps can keep up with.
    pub(super) fn attainable_fraction(&self, def: &WalkerDef, body_velocity: BodyVelocity) -> f32 {
        (def.top_speed() * self.stride_fraction(def, body_velocity) / self.spot_speed(body_velocity)).min(1.0)
    }

    /// Scales a velocity and a yaw rate down to what the stride allows. Turning has priority, since a walker
    /// goes best in the direction that it faces.
    pub(super) fn fit_to_stride(&self, def: &WalkerDef, velocity: Vec3, yaw_rate: f32) -> (Vec3, f32) {
        let even = self.attainable_fraction(def, self.body_velocity(velocity, yaw_rate));
        let turning = if even < 1.0 && yaw_rate != 0.0 {
            self.attainable_fraction(def, self.body_velocity(Vec3::ZERO, yaw_rate / MAX_TURN_FRACTION))
        } else {
            even
        };
        if turning <= even {
            return (velocity * even, yaw_rate * even);
        }
        let bisect = |(fits, fails): (f32, f32), _| {
            let fraction = fits.midpoint(fails);
            if self.attainable_fraction(def, self.body_velocity(velocity * fraction, yaw_rate * turning))
                < 1.0
            {
                (fits, fraction)
            } else {
                (fraction, fails)
            }
        };
        (velocity * (0..6).fold((0.0, even), bisect).0, yaw_rate * turning)
    }

    /// The fraction of a full step in which no foot runs out of reach or into another foot.
    pub(super) fn stride_fraction(&self, def: &WalkerDef, body_velocity: BodyVelocity) -> f32 {
        let scale = def.settings.step_length / self.spot_speed(body_velocity).max(f32::EPSILON);
        let mut fraction = 1.0_f32;
        for (index, (foot, leg)) in self.feet.iter().zip(&def.legs).enumerate() {
            let full = body_velocity.at(foot.spot) * scale;
            let Some(direction) = full.try_normalize() else { continue };
            let span = horizontal(foot.spot - leg.hip);
            let outer = leg.horizontal_reach(leg.hip.y + def.settings.ride_height - leg.ankle);
            let half = |direction: Vec3| {
                distance_to_leave_circle(span, direction, outer).min(distance_to_enter_circle(
                    span,
                    direction,
                    leg.min_spread,
                ))
            };
            fraction = fraction.min(2.0 * half(direction).min(half(-direction)) / full.length());

            let later = self.feet.iter().zip(&def.legs).skip(index + 1);
            for (other, other_leg) in later.filter(|(_, other)| other.phase != leg.phase) {
                let (line, gap) = (other.spot - foot.spot).normalize_and_length();
                fraction = fraction.min(
                    (gap - (leg.max_padded_radius + other_leg.max_padded_radius) * FOOT_SPACING).max(0.0)
                        / full.dot(line).abs(),
                );
            }
        }
        let direction = (self.character_pose.rotation * body_velocity.velocity).normalize_or_zero();
        let slope = self.body_pose.plane.slope.dot(direction.xz());
        let ahead = self.slope_ahead * body_velocity.velocity.normalize_or_zero().z;
        fraction = fraction.min((1.0 + ahead * ahead * BIPED_SLOPE_SHORTENING).recip());
        fraction.min((1.0 + slope * slope * SLOPE_SHORTENING).recip()).max(MIN_STRIDE_FRACTION)
    }
}

/// How far a point can go along a unit direction before it leaves a circle round the origin. A point outside
/// the circle can go for as long as it gets nearer.
pub(super) fn distance_to_leave_circle(point: Vec3, direction: Vec3, radius: f32) -> f32 {
    let along = point.dot(direction);
    ((along * along + radius * radius - point.length_squared()).max(0.0).sqrt() - along).max(0.0)
}

/// How far a point can go along a unit direction before it enters a circle round the origin.
fn distance_to_enter_circle(point: Vec3, direction: Vec3, radius: f32) -> f32 {
    let along = point.dot(direction);
    let half_chord = along * along + radius * radius - point.length_squared();
    if half_chord > 0.0 && along < 0.0 { (-along - half_chord.sqrt()).max(0.0) } else { f32::MAX }
}
