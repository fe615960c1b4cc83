//! Where the body and the legs will be, if the walker goes on as it does.

use glam::{Quat, Vec3, Vec3A};

use super::foot::Footing;
use super::ground::Ground;
use super::math::level;
use super::state::GaitState;
use crate::def::{LegDef, WalkerDef};
use crate::geometry::Bounds;
use crate::geometry::distance::closest_between_segments;

/// A knee is guessed to within this share of its leg's reach.
const DOUBT: f32 = 0.025;

/// A leg, guessed as two bones.
#[derive(Clone, Copy)]
pub(super) struct Sketch {
    pub hip: Vec3,
    pub knee: Vec3,
    pub tip: Vec3,
    pub bulk: f32,
}

impl Sketch {
    /// `turn` is the body's.
    pub(super) fn of(leg: &LegDef, hip: Vec3, tip: Vec3, turn: Quat) -> Self {
        Self { hip, knee: leg.knee(hip, tip, turn), tip, bulk: leg.bulk }
    }

    /// Whether something is in its way, but for the tip and the top of the thigh.
    pub(super) fn is_hit(&self, ground: &Ground, leg: &LegDef) -> bool {
        // The guess is the rougher, the farther from the tip.
        let (shin, wide) = (self.tip.midpoint(self.knee), leg.bulk + leg.reach * DOUBT);
        let ankle = self.tip.move_towards(self.knee, leg.girth);
        let bones = [
            (ankle, shin, leg.girth),
            (shin, self.knee, wide),
            (self.knee, self.hip.midpoint(self.knee), wide),
        ];
        bones.into_iter().any(|(from, to, radius)| ground.sweep(from, to, radius).is_some())
    }

    /// Whether the tip is so near the hip that the knee would whirl round, or could not fold.
    pub(super) fn is_pinched(&self, leg: &LegDef) -> bool {
        self.tip.distance(self.hip) < leg.fold || level(self.tip - self.hip).length() < leg.innermost * 0.8
    }

    /// Thighs are left out above their middles, where some rigs have them overlap.
    pub(super) fn meets(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|leg| [leg.hip.midpoint(leg.knee), leg.knee, leg.tip]);
        let apart = (self.bulk + other.bulk) * 1.1;
        let bones =
            |[thigh, knee, tip]: [Vec3; 3]| [[thigh, knee], [knee, tip]].map(|bone| bone.map(Vec3A::from));
        let is_near = |a, b| closest_between_segments(a, b).apart.length() < apart;
        Bounds::of(own).grown(apart).overlaps(Bounds::of(others))
            && bones(own).into_iter().any(|a| bones(others).into_iter().any(|b| is_near(a, b)))
    }
}

impl GaitState {
    /// How far it will have turned. It stops at the facing that it is turning to.
    pub(super) fn turn_in(&self, seconds: f32) -> Quat {
        let left = self.input_limits.turn_left.unwrap_or(f32::MAX);
        Quat::from_rotation_y((self.spin * seconds).clamp(-left, left))
    }

    /// Where something that the body carries will be, going over the plane of the feet.
    pub(super) fn foresee(&self, point: Vec3, seconds: f32) -> Vec3 {
        let offset = point - self.body.translation;
        let later = self.velocity * seconds + self.turn_in(seconds) * offset;
        let plane = &self.body_pose.plane;
        self.body.translation + later + Vec3::Y * (plane.height_at(later) - plane.height_at(offset))
    }

    pub(super) fn hip_in(&self, index: usize, seconds: f32) -> Vec3 {
        self.foresee(self.pose.transform_point(self.feet[index].hip), seconds)
    }

    pub(super) fn leg_in(&self, def: &WalkerDef, index: usize, seconds: f32) -> Sketch {
        let foot = &self.feet[index];
        let tip = match &foot.footing {
            Footing::Planted(hold) => hold.pose.translation,
            Footing::Stepping(step) => step.arc().at(step.share + seconds / step.seconds),
            Footing::Hanging(tip, _) => self.foresee(self.pose.transform_point(tip.translation), seconds),
        };
        Sketch::of(
            &def.legs[index],
            self.hip_in(index, seconds),
            tip,
            self.turn_in(seconds) * self.pose.rotation,
        )
    }

    /// A resting spot, on the plane of the feet.
    pub(super) fn spot(&self, index: usize) -> Vec3 {
        let offset = self.body.rotation * self.feet[index].spot;
        self.body.translation + offset.with_y(self.body_pose.plane.height_at(offset))
    }
}
