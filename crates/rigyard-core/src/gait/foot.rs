//! One foot: planted, stepping or hanging.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::hip_contact::HipContact;
use super::math::{horizontal, smoothstep};
use super::report::{FootPhase, FootholdCandidates, Verdict};
use super::spring::DampedSpring;
use crate::collision::CollisionWorld;
use crate::def::{ColliderIndex, LegDef};
use crate::geometry::Pose;
use crate::parts::Zone;

/// A foot that turns with its target points its toes down by this many radians in a full step, or by
/// as much as its lift leaves room for.
const TOE_CURL: f32 = 0.8;
/// In the air, a leg eases from the first share of its reach toward the second. Nearer to 1, the knee
/// snaps straight.
const AIRBORNE_REACH: [f32; 2] = [0.9, 0.97];
/// A hanging foot follows its place by this many seconds, and leads its limb by this share of its reach at most.
const HANG_SMOOTH_TIME: f32 = 0.12;
const MAX_HANG_LEAD: f32 = 0.04;
/// In the air, no joint gathers speed faster than this, in degrees a second squared. Too low and steps
/// drag; too high and a knee that brushes something flicks round it.
const MAX_JOINT_ACCELERATION: f32 = 24_000.0;

/// A pose of the tip, kept in the axes of what it stands on so that it rides along.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootLock {
    pub collider: Option<ColliderIndex>,
    local: Pose,
    /// Where that is at this tick.
    pub pose: Pose,
}

impl FootLock {
    pub(super) fn new(world: &CollisionWorld, collider: Option<ColliderIndex>, pose: Pose) -> Self {
        Self { collider, local: collider.map_or(pose, |collider| world.pose(collider).inv_mul(&pose)), pose }
    }

    fn follow_ground(&mut self, world: &CollisionWorld, dt: f32) {
        let Some(collider) = self.collider else { return };
        let (ground, surface) = (world.pose(collider), conveyor_velocity(world, collider));
        if surface != Vec3::ZERO || world.cooked().def.colliders[collider.0].mount.body.is_some() {
            self.local.translation += ground.inverse_transform_vector(surface * dt);
            self.pose = ground * self.local;
        }
    }
}

/// How fast a conveyor's surface moves over its collider.
pub(super) fn conveyor_velocity(world: &CollisionWorld, collider: ColliderIndex) -> Vec3 {
    let (cooked, def) = (world.cooked(), &world.cooked().def);
    let Some(zone) = def.colliders[collider.0].zone.map(|zone| &def.zones[zone]) else { return Vec3::ZERO };
    let Zone::Conveyor(conveyor) = &zone.zone else { return Vec3::ZERO };
    cooked.pose(&zone.mount, world.bodies()).rotation * conveyor.velocity
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Footstep {
    pub from: FootLock,
    pub to: FootLock,
    /// As it was planned. Its ends have since ridden on with the holds.
    pub planned_arc: StepArc,
    /// How high off the ground it set out, if it began in the air.
    pub start_height: f32,
    /// How long it takes in the gait's time, and how many times that it needs in real time.
    pub duration: f32,
    pub slowdown: f32,
    /// For how many seconds the limb has been unable to follow.
    pub blocked_time: f32,
    /// Of its time. It goes on past 1 while the limb is late.
    pub progress: f32,
    /// The ideal place that it was aimed for, from the landing.
    pub aim_offset: Vec3,
}

impl Footstep {
    pub(super) fn arc(&self) -> StepArc {
        self.planned_arc.with_ends(self.from.pose.translation, self.to.pose.translation)
    }

    /// From 0 on the ground to 1 in the middle of a step of at least `length`.
    pub(super) fn rise(&self, length: f32) -> f32 {
        let stride = horizontal(self.to.pose.translation - self.from.pose.translation);
        (self.progress.min(1.0) * PI).sin().powi(2) * (stride.length() / length).min(1.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum FootState {
    Planted(FootLock),
    Stepping(Footstep),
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
    pub state: FootState,
    /// In the character's axes, drawn in if the way is narrow.
    pub spot: Vec3,
    /// In the carriage's axes, where the clips last had it.
    pub hip: Vec3,
    /// Where the limb is sent.
    pub target: Pose,
    /// From where the tip really got to, to that.
    pub tip_error: Vec3,
    /// How fast the limb's fastest joint last turned, in degrees a second.
    pub joint_speed: f32,
    pub hip_contact: Option<HipContact>,
    /// How far the hip will have gone when the foot next needs the most of its leg.
    pub hip_travel: Vec3,
    /// Why its last search found nothing.
    pub rejection: Option<Verdict>,
    /// Seconds before it may search out of turn again.
    pub search_cooldown: f32,
    pub candidates: FootholdCandidates,
}

impl Foot {
    pub(super) fn new(leg: &LegDef, character_pose: &Pose) -> Self {
        Self {
            state: FootState::Hanging(leg.tip, Vec3::ZERO),
            spot: leg.spot,
            hip: leg.hip,
            target: *character_pose * leg.tip,
            tip_error: Vec3::ZERO,
            joint_speed: 0.0,
            hip_contact: None,
            hip_travel: Vec3::ZERO,
            rejection: None,
            search_cooldown: 0.0,
            candidates: FootholdCandidates::new(),
        }
    }

    pub(super) fn phase(&self) -> FootPhase {
        match self.state {
            FootState::Planted(_) => FootPhase::Planted,
            FootState::Stepping(_) => FootPhase::Stepping,
            FootState::Hanging(..) => FootPhase::Hanging,
        }
    }

    pub(super) fn order(&self, dt: f32) -> LegOrder {
        let is_planted = matches!(self.state, FootState::Planted(_));
        LegOrder {
            tip: self.target,
            speed_limit: (!is_planted).then_some(self.joint_speed + MAX_JOINT_ACCELERATION * dt),
        }
    }

    /// Where it stands, or is about to.
    pub(super) fn lock(&self) -> Option<&FootLock> {
        match &self.state {
            FootState::Planted(lock) | FootState::Stepping(Footstep { to: lock, .. }) => Some(lock),
            FootState::Hanging(..) => None,
        }
    }

    pub(super) fn follow_ground(&mut self, world: &CollisionWorld, dt: f32) {
        match &mut self.state {
            FootState::Planted(lock) => lock.follow_ground(world, dt),
            FootState::Stepping(step) => {
                [&mut step.from, &mut step.to].into_iter().for_each(|it| it.follow_ground(world, dt))
            }
            FootState::Hanging(..) => {}
        }
    }

    /// `body_pose` is that of the tick in which the goal was set.
    pub(super) fn release(&mut self, world_from_body: &Pose) {
        self.state = FootState::Hanging(
            world_from_body.inv_mul(&self.target.append_translation(-self.tip_error)),
            Vec3::ZERO,
        );
        self.tip_error = Vec3::ZERO;
    }

    /// Lets go of a despawned collider that the foot stands on or is stepping to.
    pub(super) fn forget(&mut self, is_gone: impl Fn(ColliderIndex) -> bool, world_from_body: &Pose) {
        self.hip_contact.take_if(|hip_contact| is_gone(hip_contact.collider));
        if self.lock().and_then(|lock| lock.collider).is_some_and(&is_gone) {
            self.release(world_from_body);
        } else if let FootState::Stepping(Footstep { from, .. }) = &mut self.state
            && from.collider.is_some_and(&is_gone)
        {
            (from.collider, from.local) = (None, from.pose);
        }
    }

    /// The tip's height if it went straight from hold to hold, and where it is across the ground.
    pub(super) fn support(&self) -> Option<Vec3> {
        match &self.state {
            FootState::Planted(lock) => Some(lock.pose.translation),
            FootState::Stepping(step) => {
                let (from, to) =
                    (step.from.pose.translation - Vec3::Y * step.start_height, step.to.pose.translation);
                Some(from.lerp(to, smoothstep(step.progress)))
            }
            FootState::Hanging(..) => None,
        }
    }

    /// Sets the goal for this tick. `hang` is where a foot with no foothold goes, in the body's axes.
    pub(super) fn update_target(
        &mut self,
        world_from_body: &Pose,
        hang: Pose,
        leg: &LegDef,
        step_length: f32,
        dt: f32,
    ) {
        let hip = world_from_body.transform_point(self.hip);
        self.target = match &mut self.state {
            FootState::Planted(lock) => lock.pose,
            FootState::Stepping(step) => {
                let rotation =
                    step.from.pose.rotation.slerp(step.to.pose.rotation, smoothstep(step.progress));
                let curl = TOE_CURL.min(step.planned_arc.lift * 0.7 / leg.toe.max(f32::EPSILON));
                let curl = curl * step.rise(step_length) * (1.8 - 1.8 * step.progress.min(1.0));
                let (point, [soft, hard]) =
                    (step.arc().at(step.progress), AIRBORNE_REACH.map(|fraction| fraction * leg.reach));
                let over = (point.distance(hip) - soft).max(0.0);
                let excess = over - (hard - soft) * (over / (hard - soft)).tanh();
                // It sets off as stretched as it stood, and lands as stretched as it must.
                let mid_swing = smoothstep(step.progress * 4.0) * smoothstep((1.0 - step.progress) * 4.0);
                Pose::from_parts(
                    point.move_towards(hip, excess * mid_swing),
                    Quat::from_axis_angle(world_from_body.rotation * Vec3::X, curl) * rotation,
                )
            }
            FootState::Hanging(tip, velocity) => {
                // It does not run ahead of a limb that is caught, which would then fly after it.
                let ahead = self.tip_error - self.tip_error.clamp_length_max(leg.reach * MAX_HANG_LEAD);
                let mut spring = DampedSpring {
                    position: tip.translation - world_from_body.inverse_transform_vector(ahead),
                    velocity: *velocity,
                };
                spring.follow(hang.translation, HANG_SMOOTH_TIME, dt);
                (tip.translation, *velocity) = (spring.position, spring.velocity);
                tip.rotation = tip.rotation.slerp(hang.rotation, 1.0 - (-dt / HANG_SMOOTH_TIME).exp());
                *world_from_body * *tip
            }
        };
    }
}
