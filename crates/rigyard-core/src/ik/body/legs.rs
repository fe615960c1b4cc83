//! Two-bone IK that keeps a foot in place under hips that have moved.

use glam::{Quat, Vec3};

use crate::geometry::Pose;

/// A leg is not drawn straighter than this fraction of its length, unless its clip has it so.
const MAX_STRETCH: f32 = 0.98;
/// Nor is it folded to less than this.
const MIN_STRETCH: f32 = 0.2;
/// A knee that is behind the leg's line by this fraction of the leg's length bends backward, as a bird's.
const BACKWARD_BEND: f32 = 0.04;

/// A leg's joints before the hips move.
#[derive(Clone, Copy)]
pub(crate) struct StandingLeg {
    pub hip: Vec3,
    pub knee: Vec3,
    pub ankle: Vec3,
}

impl StandingLeg {
    pub(crate) fn length(&self) -> f32 {
        self.hip.distance(self.knee) + self.knee.distance(self.ankle)
    }

    /// How far a hip joint has to sink from a place for the leg to reach its ankle.
    pub(super) fn sinking(&self, hip: Vec3) -> f32 {
        let longest = self.hip.distance(self.ankle).max(self.length() * MAX_STRETCH);
        let span = hip - self.ankle;
        (span.y - (longest * longest - span.with_y(0.0).length_squared()).max(0.0).sqrt()).max(0.0)
    }

    /// Where the knee goes. It keeps its side, and turns toward the front the more that the leg is folded.
    pub(super) fn knee_under(&self, hip: Vec3, front: Vec3) -> Vec3 {
        let (thigh, shin, length) =
            (self.hip.distance(self.knee), self.knee.distance(self.ankle), self.length());
        let (line_before, span_before) = (self.ankle - self.hip).normalize_and_length();
        let (line, span) = (self.ankle - hip).normalize_and_length();
        let span = span.clamp((length * MIN_STRETCH).min(span_before), length);
        let bend = (self.knee - self.hip).reject_from_normalized(line_before);
        let forward = if bend.dot(front) < -length * BACKWARD_BEND { -front } else { front };
        let side = (bend + forward * (span_before - span).max(0.0) * 2.0).reject_from_normalized(line);
        let along = (span + (thigh * thigh - shin * shin) / span) * 0.5;
        let knee =
            hip + line * along + side.normalize_or_zero() * (thigh * thigh - along * along).max(0.0).sqrt();
        if knee.is_finite() { knee } else { self.knee + hip - self.hip }
    }

    /// The rigid motions of the thigh and the shin.
    pub(super) fn bent(&self, hip: Vec3, front: Vec3) -> [Pose; 2] {
        let knee = self.knee_under(hip, front);
        [[self.hip, self.knee, hip, knee], [self.knee, self.ankle, knee, self.ankle]].map(
            |[a, b, from, to]| {
                let directions = (b - a).try_normalize().zip((to - from).try_normalize());
                let turn = directions.map_or(Quat::IDENTITY, |(before, now)| shortest_arc(before, now));
                Pose::from_parts(from - turn * a, turn)
            },
        )
    }
}

/// Unlike glam's, it does not round small turns to none, which would show as steps.
fn shortest_arc(from: Vec3, to: Vec3) -> Quat {
    crate::geometry::unit_rotation(Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to))))
}
