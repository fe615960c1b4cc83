//! Prediction of the body and the legs, by extrapolating the walker's velocity and yaw rate.

use glam::{Quat, Vec3};

use super::foot::FootState;
use super::ground::Ground;
use super::math::horizontal;
use super::state::GaitState;
use crate::def::{LegDef, SHARED_THIGH, WalkerDef};
use crate::geometry::distance::closest_between_segments;
use crate::geometry::{Bounds, SimdVec3};

/// A predicted knee may be off by this fraction of its leg's reach.
const KNEE_UNCERTAINTY: f32 = 0.025;

/// A leg approximated by two-bone IK, in world space.
#[derive(Clone, Copy)]
pub(super) struct PredictedLeg {
    pub hip: Vec3,
    pub knee: Vec3,
    pub tip: Vec3,
    pub(crate) max_padded_radius: f32,
}

impl PredictedLeg {
    /// `body_rotation` is the body's rotation in world space.
    pub(super) fn of(leg: &LegDef, hip: Vec3, tip: Vec3, body_rotation: Quat) -> Self {
        Self { hip, knee: leg.knee(hip, tip, body_rotation), tip, max_padded_radius: leg.max_padded_radius }
    }

    /// Whether the leg hits an obstacle, leaving out the tip and the top of the thigh.
    pub(super) fn hits_obstacle(&self, ground: &Ground, leg: &LegDef) -> bool {
        // The prediction is exact at the tip and rougher toward the knee, so the radius grows.
        let (shin, wide) =
            (self.tip.midpoint(self.knee), leg.max_padded_radius + leg.reach * KNEE_UNCERTAINTY);
        let ankle = self.tip.move_towards(self.knee, leg.padded_radius);
        let bones = [
            (ankle, shin, leg.padded_radius),
            (shin, self.knee, wide),
            (self.knee, self.hip.midpoint(self.knee), wide),
        ];
        bones.into_iter().any(|(from, to, radius)| ground.sweep(from, to, radius).is_some())
    }

    /// Whether the tip is so near the hip that the knee could not fold, or would whirl round.
    pub(super) fn is_overfolded(&self, leg: &LegDef) -> bool {
        self.tip.distance(self.hip) < leg.min_extension
            || horizontal(self.tip - self.hip).length() < leg.min_spread * 0.8
    }

    /// Whether two legs overlap. Most of each thigh is left out.
    pub(super) fn hits_leg(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|leg| [leg.hip.lerp(leg.knee, SHARED_THIGH), leg.knee, leg.tip]);
        let apart = self.max_padded_radius + other.max_padded_radius;
        let bones =
            |[thigh, knee, tip]: [Vec3; 3]| [[thigh, knee], [knee, tip]].map(|bone| bone.map(SimdVec3::from));
        let is_near = |a, b| closest_between_segments(a, b).apart.length() < apart;
        Bounds::of(own).grown(apart).overlaps(Bounds::of(others))
            && bones(own).into_iter().any(|a| bones(others).into_iter().any(|b| is_near(a, b)))
    }
}

impl GaitState {
    /// The body's turn over the next `seconds`. The turn ends at the wanted facing.
    pub(super) fn predict_turn(&self, seconds: f32) -> Quat {
        let left = self.input_limits.turn_left.unwrap_or(f32::MAX);
        Quat::from_rotation_y((self.yaw_rate * seconds).clamp(-left, left))
    }

    /// Where a point that moves with the body will be after `seconds`, following the support plane.
    pub(super) fn predict_point(&self, point: Vec3, seconds: f32) -> Vec3 {
        let offset = point - self.character_pose.translation;
        let later = self.velocity * seconds + self.predict_turn(seconds) * offset;
        let plane = &self.body_pose.plane;
        self.character_pose.translation + later + Vec3::Y * (plane.height_at(later) - plane.height_at(offset))
    }

    pub(super) fn predict_hip(&self, index: usize, seconds: f32) -> Vec3 {
        self.predict_point(self.world_from_body.transform_point(self.feet[index].hip), seconds)
    }

    pub(super) fn predict_leg(&self, def: &WalkerDef, index: usize, seconds: f32) -> PredictedLeg {
        let foot = &self.feet[index];
        let tip = match &foot.state {
            FootState::Planted(lock) => lock.pose.translation,
            FootState::Stepping(step) => step.arc().at(step.progress + seconds / step.duration),
            FootState::Hanging(tip, _) => {
                self.predict_point(self.world_from_body.transform_point(tip.translation), seconds)
            }
        };
        PredictedLeg::of(
            &def.legs[index],
            self.predict_hip(index, seconds),
            tip,
            self.predict_turn(seconds) * self.world_from_body.rotation,
        )
    }

    /// A foot's resting spot in world space, on the support plane.
    pub(super) fn spot(&self, index: usize) -> Vec3 {
        let offset = self.character_pose.rotation * self.feet[index].spot;
        self.character_pose.translation + offset.with_y(self.body_pose.plane.height_at(offset))
    }
}
