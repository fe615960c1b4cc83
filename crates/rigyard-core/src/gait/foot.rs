//! One foot, which is planted, stepping or hanging, and the foot lock that pins it to the ground.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::arc::StepArc;
use super::hip_contact::HipContact;
use super::math::{horizontal, smoothstep};
use super::report::{FootPhase, FootholdCandidates, Verdict};
use super::spring::DampedSpring;
use crate::collision::CollisionWorld;
use crate::def::{ColliderIndex, LegDef};
use crate::geometry::{PortableMath, Pose};
use crate::parts::Zone;

/// A foot whose limb orients its tip points its toes down by this many radians in a full step, or by as much
/// as the step's lift leaves room for.
const TOE_CURL: f32 = 0.8;
/// During a swing, the leg's extension eases from the first fraction of its reach toward the second. Nearer
/// to 1, the knee snaps straight.
const AIRBORNE_REACH: [f32; 2] = [0.9, 0.97];
/// The smoothing time of a hanging foot's spring, in seconds.
const HANG_SMOOTH_TIME: f32 = 0.12;
/// A hanging foot's target leads the limb's tip by at most this fraction of the leg's reach.
const MAX_HANG_LEAD: f32 = 0.04;
/// While a foot is off the ground, no joint accelerates faster than this, in degrees a second squared. Too
/// low and steps drag; too high and a knee that brushes an obstacle flicks round it.
const MAX_JOINT_ACCELERATION: f32 = 24_000.0;
/// A heel rolls no faster than this, in radians a second.
const MAX_ROLL_RATE: f32 = 8.0;

/// A pose of the tip, stored in the local space of the collider under it so that the foot moves with that
/// collider.
#[derive(Clone, Copy, Debug)]
pub(super) struct FootLock {
    pub collider: Option<ColliderIndex>,
    local: Pose,
    /// The locked pose in world space, at this tick.
    pub pose: Pose,
    /// The fraction of a full heel roll that leaves the shin clear of what is ahead.
    pub roll_room: f32,
}

impl FootLock {
    pub(super) fn new(world: &CollisionWorld, collider: Option<ColliderIndex>, pose: Pose) -> Self {
        Self {
            collider,
            local: collider.map_or(pose, |collider| world.pose(collider).inv_mul(&pose)),
            pose,
            roll_room: 1.0,
        }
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

/// The velocity of a conveyor's surface relative to its collider. Zero for any other collider.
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
    /// The arc as it was planned. Its ends have since moved with `from` and `to`.
    pub(crate) planned_arc: StepArc,
    /// The foot's height above the ground when the step began, in metres.
    pub(crate) start_height: f32,
    /// The step's duration, in seconds of gait time.
    pub duration: f32,
    /// The factor by which gait time must slow for this step.
    pub(crate) slowdown: f32,
    /// For how many seconds the limb has been unable to follow.
    pub(crate) blocked_time: f32,
    /// The fraction of `duration` that has passed. It goes past 1 while the limb is late.
    pub progress: f32,
    /// From the foothold to the ideal point that the step was aimed for.
    pub(crate) aim_offset: Vec3,
}

impl Footstep {
    pub(super) fn arc(&self) -> StepArc {
        self.planned_arc.with_ends(self.from.pose.translation, self.to.pose.translation)
    }

    fn rotation(&self) -> Quat {
        self.from.pose.rotation.slerp(self.to.pose.rotation, smoothstep(self.progress))
    }

    /// The weight of bob and toe curl: 0 on the ground, and 1 in the middle of a step of at least `length`
    /// metres.
    pub(super) fn rise(&self, length: f32) -> f32 {
        let stride = horizontal(self.to.pose.translation - self.from.pose.translation);
        (self.progress.min(1.0) * PI).portable_sin().squared() * (stride.length() / length).min(1.0)
    }
}

#[derive(Clone, Copy, Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate at every step")]
pub(super) enum FootState {
    Planted(FootLock),
    Stepping(Footstep),
    /// The tip's pose and its velocity, both in body space.
    Hanging(Pose, Vec3),
}

/// What a walker asks of one limb in a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LegOrder {
    /// The walker's index, and the leg's among its legs.
    pub walker: usize,
    pub leg: usize,
    pub is_planted: bool,
    pub tip: Pose,
    /// In degrees a second. The limb's own speed limit applies too.
    pub speed_limit: Option<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Foot {
    pub state: FootState,
    /// The resting spot in character space, moved inward between narrow walls.
    pub spot: Vec3,
    /// The hip in body space, where the clips last put it.
    pub hip: Vec3,
    /// The limb's target, in world space.
    pub target: Pose,
    /// `target` with the heel down.
    pub flat: Pose,
    /// In radians.
    pub heel_roll: f32,
    /// From the tip's solved position to `target`.
    pub tip_error: Vec3,
    /// How fast the limb's fastest joint last turned, in degrees a second.
    pub joint_speed: f32,
    /// How far obstacles have turned a planted leg from its own posture, in radians.
    pub deflection: Option<f32>,
    /// In radians a second.
    pub deflection_rate: f32,
    pub(crate) hip_contact: Option<HipContact>,
    /// How far the hip will have moved when the leg is next at its most extended.
    pub(crate) hip_travel: Vec3,
    /// Why the last foothold search found nothing.
    pub(crate) rejection: Option<Verdict>,
    /// Seconds until the foot may search again to retarget a step or to stop hanging.
    pub(crate) search_cooldown: f32,
    pub candidates: FootholdCandidates,
}

impl Foot {
    pub(super) fn new(leg: &LegDef, character_pose: &Pose) -> Self {
        Self {
            state: FootState::Hanging(leg.tip, Vec3::ZERO),
            spot: leg.spot,
            hip: leg.hip,
            target: *character_pose * leg.tip,
            flat: *character_pose * leg.tip,
            heel_roll: 0.0,
            tip_error: Vec3::ZERO,
            joint_speed: 0.0,
            deflection: None,
            deflection_rate: 0.0,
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

    pub(super) fn order(&self, walker: usize, leg: usize, dt: f32) -> LegOrder {
        let is_planted = matches!(self.state, FootState::Planted(_));
        LegOrder {
            walker,
            leg,
            is_planted,
            tip: self.target,
            speed_limit: (!is_planted).then_some(self.joint_speed + MAX_JOINT_ACCELERATION * dt),
        }
    }

    /// The lock that the foot stands on, or is stepping to.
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

    /// Lets the foot hang from where its tip is. `world_from_body` is the body's pose in the tick that set
    /// `target`.
    pub(super) fn release(&mut self, world_from_body: &Pose) {
        self.state = FootState::Hanging(
            world_from_body.inv_mul(&self.flat.append_translation(-self.tip_error)),
            Vec3::ZERO,
        );
        self.tip_error = Vec3::ZERO;
    }

    /// Releases the foot from a despawned collider that it stands on or is stepping to.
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

    /// The foot's point for the support plane: its lock, or during a step a point on the straight line
    /// between its two locks.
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

    pub(super) fn roll_heel(&mut self, world_from_body: &Pose, leg: &LegDef, dt: f32) {
        let hip = world_from_body.transform_point(self.hip);
        let wanted = match &self.state {
            _ if leg.max_heel_roll == 0.0 => return,
            FootState::Planted(lock) => leg.heel_roll(hip, &lock.pose) * lock.roll_room,
            FootState::Stepping(step) => {
                let room = step.from.roll_room
                    + (step.to.roll_room - step.from.roll_room) * smoothstep(step.progress * 2.0 - 1.0);
                leg.heel_roll(hip, &Pose::from_parts(step.arc().at(step.progress), step.rotation())) * room
            }
            FootState::Hanging(..) => 0.0,
        };
        self.heel_roll += (wanted - self.heel_roll).clamp(-MAX_ROLL_RATE * dt, MAX_ROLL_RATE * dt);
    }

    /// Sets the limb's target for this tick. `hang` is the pose of a foot with no foothold, in body space.
    pub(super) fn update_target(
        &mut self,
        world_from_body: &Pose,
        hang: Pose,
        leg: &LegDef,
        step_length: f32,
        dt: f32,
    ) {
        let hip = world_from_body.transform_point(self.hip);
        self.flat = match &mut self.state {
            FootState::Planted(lock) => lock.pose,
            FootState::Stepping(step) => {
                let curl = TOE_CURL.min(step.planned_arc.lift * 0.7 / leg.toe.max(f32::EPSILON));
                let curl = curl * step.rise(step_length) * (1.8 - 1.8 * step.progress.min(1.0));
                let curl = curl * (1.0 - leg.max_heel_roll / TOE_CURL).max(0.0);
                let (point, [soft, hard]) =
                    (step.arc().at(step.progress), AIRBORNE_REACH.map(|it| leg.extension(it)));
                let to_hip =
                    hip - leg.rolled(Pose::from_parts(point, step.rotation()), self.heel_roll).translation;
                let over = (to_hip.length() - soft).max(0.0);
                let excess = over - (hard - soft) * (over / (hard - soft)).portable_tanh();
                // Fade the extension limit in and out, so that the step's ends stay on their locks.
                let mid_swing = smoothstep(step.progress * 4.0) * smoothstep((1.0 - step.progress) * 4.0);
                Pose::from_parts(
                    point + to_hip.normalize_or_zero() * excess * mid_swing,
                    Quat::from_axis_angle(world_from_body.rotation * Vec3::X, curl) * step.rotation(),
                )
            }
            FootState::Hanging(tip, velocity) => {
                // Keep the target near a limb that is caught, or the limb would fly after it once free.
                let ahead = self.tip_error - self.tip_error.clamp_length_max(leg.reach * MAX_HANG_LEAD);
                let mut spring = DampedSpring {
                    position: tip.translation - world_from_body.inverse_transform_vector(ahead),
                    velocity: *velocity,
                };
                spring.follow(hang.translation, HANG_SMOOTH_TIME, dt);
                (tip.translation, *velocity) = (spring.position, spring.velocity);
                tip.rotation =
                    tip.rotation.slerp(hang.rotation, 1.0 - (-dt / HANG_SMOOTH_TIME).portable_exp());
                *world_from_body * *tip
            }
        };
        self.target = leg.rolled(self.flat, self.heel_roll);
    }
}
