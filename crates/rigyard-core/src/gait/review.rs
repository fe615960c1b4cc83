//! The end of a walker's tick: feedback from the solved limbs, and the report.

use glam::Vec3;
use xxhash_rust::xxh3::Xxh3;

use super::body_pose::{BodyPose, hip_height};
use super::foot::Footing;
use super::report::{FootReport, Hindrance, WalkerReport, WalkerStatus};
use super::state::{GaitState, InputLimits, STOPPED};
use crate::def::WalkerDef;
use crate::geometry::Pose;
use crate::ik::LimbReport;

/// A step has landed when the tip is within this share of the leg's reach from its hold.
const LANDED: f32 = 5e-4;
/// Under this share of the speed that it wants, a walker reports that it is slowed.
const SLOWED: f32 = 0.7;

impl GaitState {
    /// Learns where the limbs really got to. `limb_report` takes a [`crate::LegDef::limb`]. Every field
    /// of `report` is overwritten, and its buffer is reused.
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
            foot.hip = self.pose.inverse_transform_point(limb.links[0].capsule.ends[0]);
            foot.lag = foot.goal.translation - limb.tip.translation;
            foot.joint_speed = limb.links.iter().map(|link| link.speed).fold(0.0, f32::max);
            if let Footing::Stepping(step) = foot.footing
                && step.share >= 1.0
                && limb.tip.translation.distance(step.to.pose.translation) <= leg.reach * LANDED
            {
                foot.footing = Footing::Planted(step.to);
            }
            let sole = |pose: Pose| {
                pose.translation - pose.rotation * leg.tip.rotation.inverse() * Vec3::Y * leg.ankle
            };
            feet.push(FootReport {
                phase: foot.phase(),
                spot,
                ground: foot.hold().and_then(|hold| Some((hold.on?, sole(hold.pose)))),
                arc: if let Footing::Stepping(step) = &foot.footing { Some(step.arc()) } else { None },
                slip: if let Footing::Planted(_) = foot.footing { foot.lag.length() } else { 0.0 },
                candidates: foot.candidates.clone(),
            });
        }
        let status = self.status(def);
        self.set_tempo(def, dt);
        let least = |gap: fn(&LimbReport) -> f32| {
            def.legs.iter().map(|leg| gap(limb_report(leg.limb))).fold(f32::MAX, f32::min)
        };
        *report = WalkerReport {
            status,
            body_pose: self.pose,
            body_height: hip_height(def) + self.body_pose.shift.at.y - self.body_pose.plane.height,
            slip: feet.iter().map(|foot| foot.slip).fold(0.0, f32::max),
            least_clearance: least(|limb| limb.least_clearance),
            wall_clearance: least(|limb| limb.wall_clearance),
            feet,
            state_hash: self.state_hash(),
        };
    }

    fn status(&self, def: &WalkerDef) -> WalkerStatus {
        let InputLimits { allowed, check, turn, crowding, .. } = self.input_limits;
        let narrow = (self.passage.is_narrow() && allowed != Vec3::ZERO)
            .then_some((1.0 - crowding, Hindrance::Narrow));
        let checks = [check, self.input_limits.slide, self.snag.map(|why| (self.tempo, why)), narrow]
            .into_iter()
            .flatten();
        let check = checks.min_by(|a, b| a.0.total_cmp(&b.0));
        let is_still = self.spot_speed(self.course(self.velocity, self.spin)) < def.top_speed() * STOPPED;
        match check {
            _ if self.is_aloft() => WalkerStatus::Airborne,
            Some((share, why)) if share < STOPPED => WalkerStatus::Stopped(why),
            _ if self.is_barred() => WalkerStatus::Stopped(Hindrance::Wall(self.barrier)),
            Some((share, why)) if share < SLOWED => WalkerStatus::Slowed(why),
            _ if allowed == Vec3::ZERO && turn == 0.0 && is_still => WalkerStatus::Standing,
            _ => WalkerStatus::Walking,
        }
    }

    fn state_hash(&self) -> u64 {
        let BodyPose { shift, lean, .. } = self.body_pose;
        let own = [shift.at, shift.speed, lean.at, lean.speed, self.velocity, self.input_limits.allowed];
        let feet = self.feet.iter().flat_map(|foot| [foot.spot, foot.goal.translation]);
        let mut hash = Xxh3::new();
        for vector in own.into_iter().chain(feet).chain([Vec3::new(self.rhythm.clock, self.spin, self.tempo)])
        {
            vector.to_array().iter().for_each(|x| hash.update(&x.to_le_bytes()));
        }
        hash.digest()
    }
}
