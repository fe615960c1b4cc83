//! Heel roll: a flat foot that trails behind its hip rises about its ball, which lengthens the leg.

use glam::{Quat, Vec3};

use super::ground::Ground;
use super::math::smoothstep;
use crate::def::LegDef;
use crate::geometry::Pose;

/// The heel starts to rise when the hip is the first fraction of the leg's reach ahead of the ankle, and is
/// fully up at the second.
const ROLL_RANGE: [f32; 2] = [0.02, 0.62];
/// A rolled ankle keeps this fraction of the leg's reach from a riser, for the shin to lean in.
const SHIN_ROOM: f32 = 0.15;

impl LegDef {
    /// The roll, in radians, of a foot whose tip is at `flat` with its heel down.
    pub(super) fn heel_roll(&self, hip: Vec3, flat: &Pose) -> f32 {
        let ahead = (hip - flat.translation).with_y(0.0).dot(self.sole_rotation(flat) * Vec3::Z) / self.reach;
        self.max_heel_roll * smoothstep((ahead - ROLL_RANGE[0]) / (ROLL_RANGE[1] - ROLL_RANGE[0]))
    }

    /// Where the tip of a planted foot is once its hip has come to a place.
    pub(super) fn planted_tip(&self, hip: Vec3, flat: &Pose, roll_room: f32) -> Vec3 {
        self.rolled(*flat, self.heel_roll(hip, flat) * roll_room).translation
    }

    /// The fraction of a full roll that brings the shin no nearer to a riser than it can lean. A foot whose ball
    /// overhangs an edge has nothing to roll on.
    pub(super) fn roll_room(&self, ground: &Ground, flat: &Pose) -> f32 {
        if self.max_heel_roll == 0.0 || !self.avoids {
            return 1.0;
        }
        let (sole, depth) = (self.sole_rotation(flat), self.ankle * 1.5);
        if ground.ray(flat.translation + sole * self.ball.with_y(0.0), sole * Vec3::NEG_Y, depth).is_none() {
            return 0.0;
        }
        let (ahead, shift) = (
            self.sole_rotation(flat) * Vec3::Z,
            self.rolled(*flat, self.max_heel_roll).translation - flat.translation,
        );
        let (from, travel) = (flat.translation + shift.reject_from_normalized(ahead) * 0.5, shift.dot(ahead));
        let margin = self.padded_radius + self.reach * SHIN_ROOM;
        let hit = ground.ray(from, ahead, travel + margin);
        hit.map_or(1.0, |hit| ((hit.distance - margin) / travel).clamp(0.0, 1.0))
    }

    /// The tip's pose with the heel rolled up.
    pub(super) fn rolled(&self, flat: Pose, roll: f32) -> Pose {
        if roll == 0.0 {
            return flat;
        }
        let sole = self.sole_rotation(&flat);
        let (turn, to_ball) = (Quat::from_axis_angle(sole * Vec3::X, roll), sole * self.ball);
        Pose::from_parts(flat.translation + to_ball - turn * to_ball, turn * flat.rotation)
    }

    /// The foot's rotation from the rest pose.
    fn sole_rotation(&self, tip: &Pose) -> Quat {
        tip.rotation * self.tip.rotation.inverse()
    }
}
