//! The order of a walker's tick, from the mover's result to the limbs' targets.

use glam::Vec3;

use super::body_pose::CharacterMotion;
use super::foot::{FootLock, FootState, conveyor_velocity};
use super::ground::Ground;
use super::math::horizontal;
use super::report::Hindrance;
use super::state::{GaitState, InputLimits, MAX_HOP_TIME, STOPPED_FRACTION};
use crate::character::{CharacterState, Footing};
use crate::collision::CollisionWorld;
use crate::def::WalkerDef;
use crate::geometry::{PortableMath, Pose};

/// A hanging foot is pulled this fraction of the way from its resting spot to its hip.
const HANG_TUCK: f32 = 0.2;
/// The rate of the low-pass filter on the predicted velocity and yaw rate, in 1/s.
const VELOCITY_FILTER_RATE: f32 = 40.0;
/// A time step, in seconds, that is long enough for any spring to come to rest.
const SETTLING_TIME: f32 = 1e3;

impl GaitState {
    /// Plants the feet where the character starts, so that the first tick already shows its stance.
    pub(crate) fn stand(&mut self, def: &WalkerDef, world: &CollisionWorld, state: &CharacterState) {
        let (ground, grounded) = (Ground::of(def, world), state.footing == Footing::Grounded);
        let still = CharacterMotion { grounded, ..CharacterMotion::default() };
        self.character_pose = world.bodies()[def.body.0].pose;
        self.floor =
            state.floor.filter(|_| grounded).map(|floor| (floor.collider, world.pose(floor.collider)));
        self.body_pose.offset.position.y = def.settings.ride_height;
        self.air_time = if grounded { 0.0 } else { MAX_HOP_TIME * 2.0 };
        // The first footholds set the body's pose, from which the legs may reach other footholds.
        for _ in 0..3 {
            self.world_from_body = self.carry(def, &self.character_pose);
            self.probe_corridor(def, &ground, SETTLING_TIME);
            self.feet
                .iter_mut()
                .zip(&def.legs)
                .for_each(|(foot, leg)| foot.state = FootState::Hanging(leg.tip, Vec3::ZERO));
            (0..def.legs.len()).filter(|_| grounded).for_each(|index| self.plant(def, &ground, index));
            self.probe_profile(def, &ground, SETTLING_TIME);
            self.pose_body(def, &still, SETTLING_TIME);
        }
    }

    /// Places the feet and the body, once the character has moved.
    pub(crate) fn advance(&mut self, def: &WalkerDef, world: &CollisionWorld, state: &CharacterState) {
        let (body, dt) = (world.bodies()[def.body.0], world.cooked().def.settings.dt());
        if !body.in_world() {
            return;
        }
        let (ground, before) = (Ground::of(def, world), self.world_from_body);
        let (motion, teleported) = self.measure_motion(def, world, state, body.pose, dt);
        self.world_from_body = self.carry(def, &self.character_pose);

        // The feet let go while the character rises. On the way down, they reach for the ground as soon as it
        // is near.
        let is_rising = teleported || (self.is_airborne() && motion.moved.y >= 0.0);
        let fallen_past =
            if self.is_airborne() { body.pose.translation.y + def.character.step } else { f32::MAX };
        for foot in &mut self.feet {
            foot.follow_ground(world, dt);
            let is_lost = |lock: &FootLock| {
                is_rising
                    || lock.pose.translation.y > fallen_past
                    || lock.collider.is_some_and(|collider| !world.is_present(collider))
            };
            if foot.lock().is_some_and(is_lost) {
                foot.release(&before);
            }
        }
        self.probe_corridor(def, &ground, dt);
        if !is_rising {
            self.step_feet(def, &ground, dt);
        }
        self.probe_profile(def, &ground, dt);
        self.pose_body(def, &motion, dt);
        self.find_hip_contacts(def, &ground);
        self.blocking_collider =
            self.is_blocked().then(|| ground.collider_ahead(def, self.input_limits.allowed)).flatten();
        self.remedy = self.find_remedy(def, &ground);
    }

    fn probe_corridor(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let heading = if self.input_limits.requested == Vec3::ZERO {
            self.input_limits.allowed
        } else {
            self.input_limits.requested
        };
        self.corridor.probe(def, ground, &self.character_pose, &self.world_from_body, heading);
        let body_velocity =
            self.body_velocity(self.input_limits.desired, self.input_limits.desired_turn_rate);
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs) {
            self.corridor.narrow_stance(def, leg, leg.widened_spot(def, body_velocity), &mut foot.spot, dt);
        }
    }

    /// Poses the body over the feet, and then sets each limb's target.
    fn pose_body(&mut self, def: &WalkerDef, motion: &CharacterMotion, dt: f32) {
        self.feet
            .iter_mut()
            .zip(&def.legs)
            .for_each(|(foot, leg)| foot.roll_heel(&self.world_from_body, leg, dt));
        self.body_pose.follow(def, &self.feet, &self.character_pose, motion, dt);
        self.world_from_body = self.carry(def, &self.character_pose);
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs) {
            let standing = foot.spot + Vec3::Y * (leg.ankle - def.settings.ride_height);
            let hang = Pose::from_parts(standing.lerp(leg.hip, HANG_TUCK), leg.tip.rotation);
            foot.update_target(&self.world_from_body, hang, leg, def.settings.step_length, dt);
        }
    }

    /// Measures the character's motion relative to its floor, and updates the predicted velocity. Also
    /// returns whether the character was teleported.
    fn measure_motion(
        &mut self,
        def: &WalkerDef,
        world: &CollisionWorld,
        state: &CharacterState,
        body: Pose,
        dt: f32,
    ) -> (CharacterMotion, bool) {
        let carried = match self.floor {
            Some((floor, was)) if world.pose(floor) != was => {
                world.pose(floor) * was.inv_mul(&self.character_pose)
            }
            _ => self.character_pose,
        };
        let conveyed = self.floor.map_or(Vec3::ZERO, |(floor, _)| conveyor_velocity(world, floor) * dt);
        let mut moved = body.translation - carried.translation - conveyed;
        let teleported =
            (body.translation - self.character_pose.translation - state.velocity * dt).length() > def.size();
        if teleported {
            moved = Vec3::ZERO;
        }
        let front = (body.rotation * carried.rotation.inverse()) * Vec3::Z;
        let (velocity, grounded) = (horizontal(moved) / dt, state.footing == Footing::Grounded);
        let change = velocity - horizontal(self.last_velocity);
        let landed = (grounded && self.air_time > 0.0).then_some(self.last_velocity.y.max(-def.size() * 6.0));
        let fraction = 1.0 - (-VELOCITY_FILTER_RATE * dt).portable_exp();
        // Steps are aimed for the velocity that the character is about to have, unless an obstacle is holding
        // it back.
        let InputLimits {
            desired, allowed, desired_turn_rate, allowed_turn_rate: turn, tightest_limit, ..
        } = self.input_limits;
        let (gait_velocity, turning) =
            (velocity / self.time_scale, front.x.portable_atan2(front.z) / dt / self.time_scale);
        let granted = match tightest_limit {
            Some((fraction, Hindrance::Stretched { .. })) => fraction.max(0.5),
            Some((fraction, _)) => fraction,
            None => 1.0,
        };
        let is_free = gait_velocity.distance(allowed)
            <= allowed.length() * 0.5 + def.top_speed() * STOPPED_FRACTION * 0.1;
        let gain = if is_free { def.settings.acceleration * def.settings.step_time } else { 0.0 };
        let expected = gait_velocity.move_towards(desired * granted, gain).clamp_length_max(def.top_speed());
        self.velocity = self.velocity.lerp(expected, fraction);
        let is_turning = (turning - turn).abs() <= turn.abs() * 0.5;
        self.yaw_rate += (if is_turning { turning.midpoint(desired_turn_rate * granted) } else { turning }
            - self.yaw_rate)
            * fraction;

        let jumped = !grounded && moved.y / dt > def.character.jump.max(0.5) * 0.6;
        self.air_time = match (grounded, jumped) {
            (true, _) => 0.0,
            (false, true) => self.air_time.max(MAX_HOP_TIME) + dt,
            (false, false) => self.air_time + dt,
        };
        self.floor =
            state.floor.filter(|_| grounded).map(|floor| (floor.collider, world.pose(floor.collider)));
        (self.character_pose, self.last_velocity) = (body, moved / dt);
        (
            CharacterMotion { moved, velocity, change, landed, grounded, airborne: self.is_airborne() },
            teleported,
        )
    }
}
