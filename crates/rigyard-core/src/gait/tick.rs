//! The order of a walker's tick, from the mover's result to the limbs' targets.

use glam::Vec3;

use super::body_pose::Travel;
use super::foot::{Footing, Hold, belt};
use super::ground::Ground;
use super::math::level;
use super::report::Hindrance;
use super::state::{GaitState, HOP, InputLimits, STOPPED};
use crate::character::{CharacterState, Footing as Support};
use crate::collision::CollisionWorld;
use crate::def::WalkerDef;
use crate::geometry::Pose;

/// A hanging foot is drawn this share of the way from its spot to its hip.
const TUCK: f32 = 0.2;
/// The velocity that steps are aimed by follows the real one at this rate, in 1/s.
const SENSE_RATE: f32 = 40.0;
/// Seconds enough for any spring to come to rest.
const FOR_GOOD: f32 = 1e3;

impl GaitState {
    /// Puts the feet down where the character starts, so that the first tick already shows its stance.
    pub(crate) fn stand(&mut self, def: &WalkerDef, world: &CollisionWorld, state: &CharacterState) {
        let (ground, grounded) = (Ground::of(def, world), state.footing == Support::Grounded);
        let still = Travel { grounded, ..Travel::default() };
        self.body = world.bodies()[def.body.0].pose;
        self.floor =
            state.floor.filter(|_| grounded).map(|floor| (floor.collider, world.pose(floor.collider)));
        self.body_pose.shift.at.y = def.settings.ride_height;
        self.airborne = if grounded { 0.0 } else { HOP * 2.0 };
        // The first footholds tell how the body lies, and from there it may reach others.
        for _ in 0..3 {
            self.pose = self.carry(def, &self.body);
            self.survey(def, &ground, FOR_GOOD);
            self.feet
                .iter_mut()
                .zip(&def.legs)
                .for_each(|(foot, leg)| foot.footing = Footing::Hanging(leg.tip, Vec3::ZERO));
            (0..def.legs.len()).filter(|_| grounded).for_each(|index| self.plant(def, &ground, index));
            self.pose_body(def, &still, FOR_GOOD);
        }
    }

    /// Places the feet and the body, once the character has moved.
    pub(crate) fn advance(&mut self, def: &WalkerDef, world: &CollisionWorld, state: &CharacterState) {
        let (body, dt) = (world.bodies()[def.body.0], world.cooked().def.settings.dt());
        if !body.in_world() {
            return;
        }
        let (ground, before) = (Ground::of(def, world), self.pose);
        let (travel, is_flung) = self.sense(def, world, state, body.pose, dt);
        self.pose = self.carry(def, &self.body);

        // On the way down, the feet reach for the ground as soon as it is near.
        let is_rising = is_flung || (self.is_aloft() && travel.moved.y >= 0.0);
        let fallen_past =
            if self.is_aloft() { body.pose.translation.y + def.character.step } else { f32::MAX };
        for foot in &mut self.feet {
            foot.ride(world, dt);
            let is_lost = |hold: &Hold| {
                is_rising
                    || hold.pose.translation.y > fallen_past
                    || hold.on.is_some_and(|on| !world.is_present(on))
            };
            if foot.hold().is_some_and(is_lost) {
                foot.let_go(&before);
            }
        }
        self.survey(def, &ground, dt);
        if !is_rising {
            self.step_feet(def, &ground, dt);
        }
        self.pose_body(def, &travel, dt);
        self.feel_hips(def, &ground);
        self.barrier = self.is_barred().then(|| ground.ahead_of(def, self.input_limits.allowed)).flatten();
    }

    fn survey(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let way = if self.input_limits.aim == Vec3::ZERO {
            self.input_limits.allowed
        } else {
            self.input_limits.aim
        };
        self.passage.survey(def, ground, &self.body, &self.pose, way);
        let course = self.course(self.input_limits.wanted, self.input_limits.wanted_turn);
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs) {
            self.passage.draw_in(def, leg, leg.straddled(def, course), &mut foot.spot, dt);
        }
    }

    /// Carries the body over the feet, and then sets each limb's goal.
    fn pose_body(&mut self, def: &WalkerDef, travel: &Travel, dt: f32) {
        self.body_pose.follow(def, &self.feet, &self.body, travel, dt);
        self.pose = self.carry(def, &self.body);
        for (foot, leg) in self.feet.iter_mut().zip(&def.legs) {
            let standing = foot.spot + Vec3::Y * (leg.ankle - def.settings.ride_height);
            let hang = Pose::from_parts(standing.lerp(leg.hip, TUCK), leg.tip.rotation);
            foot.aim(&self.pose, hang, leg, def.settings.step_length, dt);
        }
    }

    /// Works out how the character moved over its floor, and whether it jumped or was put elsewhere.
    fn sense(
        &mut self,
        def: &WalkerDef,
        world: &CollisionWorld,
        state: &CharacterState,
        body: Pose,
        dt: f32,
    ) -> (Travel, bool) {
        let carried = match self.floor {
            Some((floor, was)) if world.pose(floor) != was => world.pose(floor) * was.inv_mul(&self.body),
            _ => self.body,
        };
        let conveyed = self.floor.map_or(Vec3::ZERO, |(floor, _)| belt(world, floor) * dt);
        let mut moved = body.translation - carried.translation - conveyed;
        let teleported =
            (body.translation - self.body.translation - state.velocity * dt).length() > def.size();
        if teleported {
            moved = Vec3::ZERO;
        }
        let front = (body.rotation * carried.rotation.inverse()) * Vec3::Z;
        let (velocity, grounded) = (level(moved) / dt, state.footing == Support::Grounded);
        let change = velocity - level(self.last_velocity);
        let landed = (grounded && self.airborne > 0.0).then_some(self.last_velocity.y.max(-def.size() * 6.0));
        let share = 1.0 - (-SENSE_RATE * dt).exp();
        // Steps are aimed for the speed that it is about to have, unless something is holding it back.
        let InputLimits { wanted, allowed, wanted_turn, turn, check, .. } = self.input_limits;
        let (going, turning) = (velocity / self.tempo, front.x.atan2(front.z) / dt / self.tempo);
        let granted = match check {
            Some((share, Hindrance::Stretched { .. })) => share.max(0.5),
            Some((share, _)) => share,
            None => 1.0,
        };
        let is_free = going.distance(allowed) <= allowed.length() * 0.5 + def.top_speed() * STOPPED * 0.1;
        let gain = if is_free { def.settings.acceleration * def.settings.step_time } else { 0.0 };
        let expected = going.move_towards(wanted * granted, gain).clamp_length_max(def.top_speed());
        self.velocity = self.velocity.lerp(expected, share);
        let is_turning = (turning - turn).abs() <= turn.abs() * 0.5;
        self.spin +=
            (if is_turning { turning.midpoint(wanted_turn * granted) } else { turning } - self.spin) * share;

        let jumped = !grounded && moved.y / dt > def.character.jump.max(0.5) * 0.6;
        self.airborne = match (grounded, jumped) {
            (true, _) => 0.0,
            (false, true) => self.airborne.max(HOP) + dt,
            (false, false) => self.airborne + dt,
        };
        self.floor =
            state.floor.filter(|_| grounded).map(|floor| (floor.collider, world.pose(floor.collider)));
        (self.body, self.last_velocity) = (body, moved / dt);
        (Travel { moved, velocity, change, landed, grounded, aloft: self.is_aloft() }, teleported)
    }
}
