//! The end of a walker's tick: feedback from the solved limbs, and the report.

use glam::Vec3;
use xxhash_rust::xxh3::Xxh3;

use super::body_pose::{BodyPose, hip_height};
use super::foot::FootState;
use super::report::{FootPhase, FootReport, Hindrance, WalkerReport, WalkerStatus};
use super::state::{GaitState, InputLimits, STOPPED_FRACTION};
use crate::def::{LegDef, WalkerDef};
use crate::geometry::Pose;
use crate::ik::LimbReport;

/// A step has landed when the tip is within this fraction of the leg's reach from its foothold.
const LANDING_TOLERANCE: f32 = 5e-4;
/// Below this fraction of its desired speed, a walker reports that it is slowed.
const SLOWED_FRACTION: f32 = 0.7;

/// How far obstacles have turned a leg's hip from its own posture, in radians.
fn deflection(leg: &LegDef, limb: &LimbReport) -> Option<f32> {
    let hip = &limb.links[0];
    let base = Pose::from_parts(hip.capsule.ends[0], hip.pose.rotation * hip.rotation.inverse());
    let miss = leg.posture.as_ref()?.rotations(base.inv_mul(&limb.tip))?[0].inverse() * hip.rotation;
    Some(2.0 * miss.xyz().length())
}

impl GaitState {
    /// Reads back where the solved limbs got to, lands the steps that have arrived, and writes the report.
    /// `limb_report` takes a [`crate::LegDef::limb`]. Every field of `report` is overwritten, and its buffer
    /// is reused.
    pub(crate) fn review<'a>(
        &mut self,
        def: &WalkerDef,
        limb_report: impl Fn(usize) -> &'a LimbReport,
        dt: f32,
        report: &mut WalkerReport,
    ) {
        let mut feet = std::mem::take(&mut report.feet);
        feet.clear();
        for (index, leg) in def.legs.iter().enumerate() {
            let (spot, foot, limb) = (self.spot(index), &mut self.feet[index], limb_report(leg.limb));
            foot.hip = self.world_from_body.inverse_transform_point(limb.links[0].capsule.ends[0]);
            foot.tip_error = foot.target.translation - limb.tip.translation;
            foot.joint_speed = limb.links.iter().map(|link| link.speed).fold(0.0, f32::max);
            let deflection = (foot.phase() == FootPhase::Planted).then(|| deflection(leg, limb)).flatten();
            foot.deflection_rate =
                deflection.zip(foot.deflection).map_or(0.0, |(now, before)| (now - before) / dt);
            foot.deflection = deflection;
            if let FootState::Stepping(step) = foot.state
                && step.progress >= 1.0
                && foot.tip_error.length() <= leg.reach * LANDING_TOLERANCE
            {
                foot.state = FootState::Planted(step.to);
            }
            let sole = |pose: Pose| {
                pose.translation - pose.rotation * leg.tip.rotation.inverse() * Vec3::Y * leg.ankle
            };
            feet.push(FootReport {
                phase: foot.phase(),
                spot,
                ground: foot.lock().and_then(|lock| Some((lock.collider?, sole(lock.pose)))),
                arc: if let FootState::Stepping(step) = &foot.state { Some(step.arc()) } else { None },
                slip: if let FootState::Planted(_) = foot.state { foot.tip_error.length() } else { 0.0 },
                candidates: foot.candidates.clone(),
            });
        }
        let status = self.status(def);
        self.update_time_scale(def, dt);
        let least = |gap: fn(&LimbReport) -> f32| {
            def.legs.iter().map(|leg| gap(limb_report(leg.limb))).fold(f32::MAX, f32::min)
        };
        *report = WalkerReport {
            status,
            remedy: self.remedy.filter(|_| matches!(status, WalkerStatus::Stopped(_))),
            body_pose: self.world_from_body,
            body_height: hip_height(def) + self.body_pose.offset.position.y - self.body_pose.plane.height,
            slip: feet.iter().map(|foot| foot.slip).fold(0.0, f32::max),
            least_clearance: least(|limb| limb.least_clearance),
            wall_clearance: least(|limb| limb.wall_clearance),
            feet,
            state_hash: self.state_hash(),
        };
    }

    fn status(&self, def: &WalkerDef) -> WalkerStatus {
        let InputLimits { allowed, tightest_limit, allowed_turn_rate: turn, stride_loss, .. } =
            self.input_limits;
        let narrow = (self.corridor.is_narrow() && allowed != Vec3::ZERO)
            .then_some((1.0 - stride_loss, Hindrance::Narrow));
        let limits = [
            tightest_limit,
            self.input_limits.wall_limit,
            self.lagging_leg.map(|why| (self.time_scale, why)),
            narrow,
        ]
        .into_iter()
        .flatten();
        let tightest_limit = limits.min_by(|a, b| a.0.total_cmp(&b.0));
        let is_still = self.spot_speed(self.body_velocity(self.velocity, self.yaw_rate))
            < def.top_speed() * STOPPED_FRACTION;
        match tightest_limit {
            _ if self.is_airborne() => WalkerStatus::Airborne,
            Some((fraction, why)) if fraction < STOPPED_FRACTION => WalkerStatus::Stopped(why),
            _ if self.is_blocked() => WalkerStatus::Stopped(Hindrance::Wall(self.blocking_collider)),
            Some((fraction, why)) if fraction < SLOWED_FRACTION => WalkerStatus::Slowed(why),
            _ if allowed == Vec3::ZERO && turn == 0.0 && is_still => WalkerStatus::Standing,
            _ => WalkerStatus::Walking,
        }
    }

    fn state_hash(&self) -> u64 {
        let BodyPose { offset, tilt, bend, clip_drop, .. } = self.body_pose;
        let own = [
            offset.position,
            offset.velocity,
            tilt.position,
            tilt.velocity,
            Vec3::new(bend.position.x, clip_drop, self.clip_phase),
            Vec3::new(bend.velocity.x, self.slope_ahead, 0.0),
            self.velocity,
            self.input_limits.allowed,
        ];
        let feet = self.feet.iter().flat_map(|foot| [foot.spot, foot.target.translation]);
        let mut hash = Xxh3::new();
        for vector in own.into_iter().chain(feet).chain([Vec3::new(
            self.gait_phase.value,
            self.yaw_rate,
            self.time_scale,
        )]) {
            vector.to_array().iter().for_each(|x| hash.update(&x.to_le_bytes()));
        }
        hash.digest()
    }
}
