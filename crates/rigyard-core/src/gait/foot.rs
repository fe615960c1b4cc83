//! One foot: planted, stepping or hanging.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::graze::Graze;
use super::math::{ease, level};
use super::report::{Candidates, FootPhase, Verdict};
use super::spring::Spring;
use crate::collision::CollisionWorld;
use crate::def::{ColliderIndex, LegDef};
use crate::geometry::Pose;
use crate::parts::Zone;

/// A foot that turns with its target points its toes down by this many radians in a full step, or by
/// as much as its lift leaves room for.
const CURL: f32 = 0.8;
/// In the air, a leg eases from the first share of its reach toward the second. Nearer to 1, the knee
/// snaps straight.
const AIRBORNE_REACH: [f32; 2] = [0.9, 0.97];
/// A hanging foot follows its place by this many seconds, and leads its limb by this share of its reach at most.
const HANG_LAG: f32 = 0.12;
const HANG_LEAD: f32 = 0.04;
/// In the air, no joint gathers speed faster than this, in degrees a second squared. Too low and steps
/// drag; too high and a knee that brushes something flicks round it.
const JOINT_PICK_UP: f32 = 24_000.0;

/// A pose of the tip, kept in the axes of what it stands on so that it rides along.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hold {
    pub on: Option<ColliderIndex>,
    local: Pose,
    /// Where that is at this tick.
    pub pose: Pose,
}

impl Hold {
    pub(super) fn new(world: &CollisionWorld, on: Option<ColliderIndex>, pose: Pose) -> Self {
        Self { on, local: on.map_or(pose, |on| world.pose(on).inv_mul(&pose)), pose }
    }

    fn ride(&mut self, world: &CollisionWorld, dt: f32) {
        let Some(on) = self.on else { return };
        let (ground, belt) = (world.pose(on), belt(world, on));
        if belt != Vec3::ZERO || world.cooked().def.colliders[on.0].mount.body.is_some() {
            self.local.translation += ground.inverse_transform_vector(belt * dt);
            self.pose = ground * self.local;
        }
    }
}

/// How fast a conveyor's surface moves over its collider.
pub(super) fn belt(world: &CollisionWorld, collider: ColliderIndex) -> Vec3 {
    let (cooked, def) = (world.cooked(), &world.cooked().def);
    let Some(zone) = def.colliders[collider.0].zone.map(|zone| &def.zones[zone]) else { return Vec3::ZERO };
    let Zone::Conveyor(belt) = &zone.zone else { return Vec3::ZERO };
    cooked.pose(&zone.mount, world.bodies()).rotation * belt.velocity
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub from: Hold,
    pub to: Hold,
    /// As it was planned. Its ends have since ridden on with the holds.
    pub plan: StepArc,
    /// How high off the ground it set out, if it began in the air.
    pub perch: f32,
    /// How long it takes in the gait's time, and how many times that it needs in real time.
    pub seconds: f32,
    pub effort: f32,
    /// For how many seconds the limb has been unable to follow.
    pub held: f32,
    /// Of its time. It goes on past 1 while the limb is late.
    pub share: f32,
    /// The ideal place that it was aimed for, from the landing.
    pub aimed: Vec3,
}

impl Step {
    pub(super) fn arc(&self) -> StepArc {
        self.plan.between(self.from.pose.translation, self.to.pose.translation)
    }

    /// From 0 on the ground to 1 in the middle of a step of at least `length`.
    pub(super) fn rise(&self, length: f32) -> f32 {
        let way = level(self.to.pose.translation - self.from.pose.translation);
        (self.share.min(1.0) * PI).sin().powi(2) * (way.length() / length).min(1.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Footing {
    Planted(Hold),
    Stepping(Step),
    /// With the tip in the body's axes, and its speed there.
    Hanging(Pose, Vec3),
}

/// What a walker asks of one limb in a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LegOrder {
    pub tip: Pose,
    /// In degrees a second. The limb's own holds too.
    pub speed_limit: Option<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Foot {
    pub footing: Footing,
    /// In the character's axes, drawn in if the way is narrow.
    pub spot: Vec3,
    /// In the carriage's axes, where the clips last had it.
    pub hip: Vec3,
    /// Where the limb is sent.
    pub goal: Pose,
    /// From where the tip really got to, to that.
    pub lag: Vec3,
    /// How fast the limb's fastest joint last turned, in degrees a second.
    pub joint_speed: f32,
    pub graze: Option<Graze>,
    /// How far the hip will have gone when the foot next needs the most of its leg.
    pub coming: Vec3,
    /// Why its last search found nothing.
    pub refusal: Option<Verdict>,
    /// Seconds before it may search out of turn again.
    pub rest: f32,
    pub candidates: Candidates,
}

impl Foot {
    pub(super) fn new(leg: &LegDef, body: &Pose) -> Self {
        Self {
            footing: Footing::Hanging(leg.tip, Vec3::ZERO),
            spot: leg.spot,
            hip: leg.hip,
            goal: *body * leg.tip,
            lag: Vec3::ZERO,
            joint_speed: 0.0,
            graze: None,
            coming: Vec3::ZERO,
            refusal: None,
            rest: 0.0,
            candidates: Candidates::new(),
        }
    }

    pub(super) fn phase(&self) -> FootPhase {
        match self.footing {
            Footing::Planted(_) => FootPhase::Planted,
            Footing::Stepping(_) => FootPhase::Stepping,
            Footing::Hanging(..) => FootPhase::Hanging,
        }
    }

    pub(super) fn order(&self, dt: f32) -> LegOrder {
        let is_planted = matches!(self.footing, Footing::Planted(_));
        LegOrder {
            tip: self.goal,
            speed_limit: (!is_planted).then_some(self.joint_speed + JOINT_PICK_UP * dt),
        }
    }

    /// Where it stands, or is about to.
    pub(super) fn hold(&self) -> Option<&Hold> {
        match &self.footing {
            Footing::Planted(hold) | Footing::Stepping(Step { to: hold, .. }) => Some(hold),
            Footing::Hanging(..) => None,
        }
    }

    pub(super) fn ride(&mut self, world: &CollisionWorld, dt: f32) {
        match &mut self.footing {
            Footing::Planted(hold) => hold.ride(world, dt),
            Footing::Stepping(step) => {
                [&mut step.from, &mut step.to].into_iter().for_each(|it| it.ride(world, dt))
            }
            Footing::Hanging(..) => {}
        }
    }

    /// `body_pose` is that of the tick in which the goal was set.
    pub(super) fn let_go(&mut self, body_pose: &Pose) {
        self.footing =
            Footing::Hanging(body_pose.inv_mul(&self.goal.append_translation(-self.lag)), Vec3::ZERO);
        self.lag = Vec3::ZERO;
    }

    /// Lets go of a despawned collider that the foot stands on or is stepping to.
    pub(super) fn forget(&mut self, is_gone: impl Fn(ColliderIndex) -> bool, body_pose: &Pose) {
        self.graze.take_if(|graze| is_gone(graze.collider));
        if self.hold().and_then(|hold| hold.on).is_some_and(&is_gone) {
            self.let_go(body_pose);
        } else if let Footing::Stepping(Step { from, .. }) = &mut self.footing
            && from.on.is_some_and(&is_gone)
        {
            (from.on, from.local) = (None, from.pose);
        }
    }

    /// The tip's height if it went straight from hold to hold, and where it is across the ground.
    pub(super) fn support(&self) -> Option<Vec3> {
        match &self.footing {
            Footing::Planted(hold) => Some(hold.pose.translation),
            Footing::Stepping(step) => {
                let (from, to) =
                    (step.from.pose.translation - Vec3::Y * step.perch, step.to.pose.translation);
                Some(from.lerp(to, ease(step.share)))
            }
            Footing::Hanging(..) => None,
        }
    }

    /// Sets the goal for this tick. `hang` is where a foot with no foothold goes, in the body's axes.
    pub(super) fn aim(&mut self, body_pose: &Pose, hang: Pose, leg: &LegDef, step_length: f32, dt: f32) {
        let hip = body_pose.transform_point(self.hip);
        self.goal = match &mut self.footing {
            Footing::Planted(hold) => hold.pose,
            Footing::Stepping(step) => {
                let turn = step.from.pose.rotation.slerp(step.to.pose.rotation, ease(step.share));
                let curl = CURL.min(step.plan.lift * 0.7 / leg.toe.max(f32::EPSILON));
                let curl = curl * step.rise(step_length) * (1.8 - 1.8 * step.share.min(1.0));
                let (point, [easy, most]) =
                    (step.arc().at(step.share), AIRBORNE_REACH.map(|share| share * leg.reach));
                let over = (point.distance(hip) - easy).max(0.0);
                let excess = over - (most - easy) * (over / (most - easy)).tanh();
                // It sets off as stretched as it stood, and lands as stretched as it must.
                let aloft = ease(step.share * 4.0) * ease((1.0 - step.share) * 4.0);
                Pose::from_parts(
                    point.move_towards(hip, excess * aloft),
                    Quat::from_axis_angle(body_pose.rotation * Vec3::X, curl) * turn,
                )
            }
            Footing::Hanging(tip, speed) => {
                // It does not run ahead of a limb that is caught, which would then fly after it.
                let ahead = self.lag - self.lag.clamp_length_max(leg.reach * HANG_LEAD);
                let mut spring =
                    Spring { at: tip.translation - body_pose.inverse_transform_vector(ahead), speed: *speed };
                spring.follow(hang.translation, HANG_LAG, dt);
                (tip.translation, *speed) = (spring.at, spring.speed);
                tip.rotation = tip.rotation.slerp(hang.rotation, 1.0 - (-dt / HANG_LAG).exp());
                *body_pose * *tip
            }
        };
    }
}
