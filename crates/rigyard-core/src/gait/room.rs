//! How long a stride the legs have room for, going a given way.

use glam::{Vec3, Vec3Swizzles};

use super::math::level;
use super::state::GaitState;
use crate::def::{LegDef, WalkerDef};

/// A planted foot stays within this share of its leg's reach, with the body stooped by this share.
const STRETCH: f32 = 0.98;
const STOOP: f32 = 0.1;
/// Two feet keep this many times their girths apart.
const APART: f32 = 1.25;
/// To step sideways, a foot that rests under the body moves out by this share of its leg's reach at most.
const STRADDLE: f32 = 0.14;
/// Steps shorten up and down a slope, to a half where its square is one over this.
const STEEPNESS: f32 = 1.6;
/// A turn may take this share of the stride from travel.
const TURN_FIRST: f32 = 0.7;
/// There is always room for this share of a step.
const LEAST_ROOM: f32 = 0.15;

/// How the body moves over the ground, in its own axes.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub velocity: Vec3,
    /// In radians a second about Y.
    pub spin: f32,
}

impl Course {
    pub(super) fn at(self, spot: Vec3) -> Vec3 {
        self.velocity + (Vec3::Y * self.spin).cross(spot)
    }
}

impl LegDef {
    /// How far across the ground the tip reaches, from a hip that is this high over it.
    pub(super) fn reach_across(&self, height: f32) -> f32 {
        ((self.reach * STRETCH).powi(2) - (height - self.reach * STOOP).max(0.0).powi(2)).max(0.0).sqrt()
    }

    /// Its resting spot, moved out far enough that the feet of the two sides do not cross.
    pub(super) fn straddled(&self, def: &WalkerDef, course: Course) -> Vec3 {
        let sideways = (course.at(self.spot).x.abs() / def.top_speed() * 3.0).min(1.0);
        let (out, wanted) = (self.spot.x.abs(), self.bulk * APART + def.settings.step_length * 0.5);
        let more = (wanted - out).clamp(0.0, self.reach * STRADDLE) * sideways;
        self.spot + Vec3::X * more.copysign(self.spot.x)
    }
}

impl GaitState {
    /// For a velocity in the world.
    pub(super) fn course(&self, velocity: Vec3, spin: f32) -> Course {
        Course { velocity: self.body.inverse_transform_vector(velocity), spin }
    }

    /// How fast the fastest resting spot goes over the ground, in m/s.
    pub(super) fn spot_speed(&self, course: Course) -> f32 {
        self.feet.iter().map(|foot| course.at(foot.spot).length()).fold(0.0, f32::max)
    }

    /// The share of a motion that its steps can keep up with.
    pub(super) fn pace(&self, def: &WalkerDef, course: Course) -> f32 {
        (def.top_speed() * self.stride_room(def, course) / self.spot_speed(course)).min(1.0)
    }

    /// Turning uses up stride too. It is served first, since a walker goes best the way that it faces.
    pub(super) fn share_stride(&self, def: &WalkerDef, velocity: Vec3, spin: f32) -> (Vec3, f32) {
        let even = self.pace(def, self.course(velocity, spin));
        let turning = if even < 1.0 && spin != 0.0 {
            self.pace(def, self.course(Vec3::ZERO, spin / TURN_FIRST))
        } else {
            even
        };
        if turning <= even {
            return (velocity * even, spin * even);
        }
        let halve = |(fits, fails): (f32, f32), _| {
            let share = fits.midpoint(fails);
            if self.pace(def, self.course(velocity * share, spin * turning)) < 1.0 {
                (fits, share)
            } else {
                (share, fails)
            }
        };
        (velocity * (0..6).fold((0.0, even), halve).0, spin * turning)
    }

    /// The share of a full step in which no foot runs out of reach, or into the next.
    pub(super) fn stride_room(&self, def: &WalkerDef, course: Course) -> f32 {
        let scale = def.settings.step_length / self.spot_speed(course).max(f32::EPSILON);
        let mut room = 1.0_f32;
        for (index, (foot, leg)) in self.feet.iter().zip(&def.legs).enumerate() {
            let full = course.at(foot.spot) * scale;
            let Some(way) = full.try_normalize() else { continue };
            let span = level(foot.spot - leg.hip);
            let outer = leg.reach_across(leg.hip.y + def.settings.ride_height - leg.ankle);
            let half = |way: Vec3| {
                room_in_circle(span, way, outer).min(room_before_circle(span, way, leg.innermost))
            };
            room = room.min(2.0 * half(way).min(half(-way)) / full.length());

            let later = self.feet.iter().zip(&def.legs).skip(index + 1);
            for (other, other_leg) in later.filter(|(_, other)| other.phase != leg.phase) {
                let (line, gap) = (other.spot - foot.spot).normalize_and_length();
                room = room.min((gap - (leg.bulk + other_leg.bulk) * APART).max(0.0) / full.dot(line).abs());
            }
        }
        let way = (self.body.rotation * course.velocity).normalize_or_zero();
        let slope = self.body_pose.plane.slope.dot(way.xz());
        room.min((1.0 + slope * slope * STEEPNESS).recip()).max(LEAST_ROOM)
    }
}

/// How far a point can go along a unit direction before it leaves a circle round the origin. From
/// outside, it can go for as long as it gets nearer.
pub(super) fn room_in_circle(point: Vec3, way: Vec3, radius: f32) -> f32 {
    let along = point.dot(way);
    ((along * along + radius * radius - point.length_squared()).max(0.0).sqrt() - along).max(0.0)
}

/// The same, before it enters one.
fn room_before_circle(point: Vec3, way: Vec3, radius: f32) -> f32 {
    let along = point.dot(way);
    let half_chord = along * along + radius * radius - point.length_squared();
    if half_chord > 0.0 && along < 0.0 { (-along - half_chord.sqrt()).max(0.0) } else { f32::MAX }
}
