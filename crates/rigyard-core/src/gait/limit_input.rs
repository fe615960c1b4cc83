//! Limits a character's input to the speed and the turn rate that its legs can follow.

use glam::{Vec3, Vec3Swizzles};

use super::foot::FootState;
use super::math::{horizontal, smoothstep};
use super::report::Hindrance;
use super::state::{GaitState, InputLimits};
use super::stride::distance_to_leave_circle;
use crate::character::{CharacterState, Footing, MoveInput};
use crate::def::WalkerDef;
use crate::geometry::PortableMath;
use crate::geometry::wrapped_angle;
use crate::parts::Facing;

/// A planted foot gets no farther from its resting spot than this many step lengths.
pub(super) const MAX_SPOT_OFFSET: f32 = 0.9;
/// A foot uses up its remaining range in no less than this many seconds. Too low and the walker jerks; too
/// high and it dawdles.
const MIN_BRAKING_TIME: f32 = 0.05;
/// The walker brakes this many times as hard as it accelerates.
const BRAKING_FACTOR: f32 = 2.0;
/// The walker covers the remaining distance to a wall, a drop or a missing foothold in no less than this many
/// seconds.
const APPROACH_TIME: f32 = 0.25;
/// The walker eases into a facing over this many seconds, and takes as long to reach its full turn rate.
const TURN_SMOOTH_TIME: f32 = 0.15;
/// A walker that faces its travel goes at this fraction of its speed while it has far to turn.
const PIVOT_SPEED: f32 = 0.08;
/// A limit below this fraction of the desired speed stops the walker, so that it does not creep.
const MIN_SPEED: f32 = 0.06;
/// The walker stops turning within this many radians of the wanted facing.
const FACING_TOLERANCE: f32 = 2e-3;

impl GaitState {
    /// Rewrites `input` to what the legs allow. `face` is a point to face, in world space.
    pub(crate) fn limit_input(
        &mut self,
        def: &WalkerDef,
        state: &CharacterState,
        face: Option<Vec3>,
        input: &mut MoveInput,
        dt: f32,
    ) {
        let (character_pose, character) = (state.pose(), &def.character);
        if let Some(heading) =
            face.and_then(|face| horizontal(face - character_pose.translation).try_normalize())
        {
            input.facing = Some(heading.x.portable_atan2(heading.z));
        }
        let direction = input.direction.clamp_length_max(1.0);
        let desired =
            (Vec3::new(direction.x, 0.0, direction.y) * character.speed).clamp_length_max(def.top_speed());
        if state.footing != Footing::Grounded {
            self.input_limits = InputLimits {
                requested: desired,
                desired,
                allowed: horizontal(state.velocity),
                ..InputLimits::default()
            };
            input.direction = desired.xz() / character.speed.max(f32::EPSILON);
            return;
        }
        let facing_error = input.facing.map_or(0.0, |facing| wrapped_angle(facing - state.facing));
        let max_turn_rate = character.turn_speed.to_radians();
        let turn_rate = if facing_error.abs() < FACING_TOLERANCE {
            0.0
        } else {
            (facing_error / TURN_SMOOTH_TIME.max(dt)).clamp(-max_turn_rate, max_turn_rate)
        };
        let turns_first = character.facing == Facing::Travel && face.is_none() && max_turn_rate > 0.0;
        let desired = desired
            * if turns_first { smoothstep(facing_error.portable_cos()).max(PIVOT_SPEED) } else { 1.0 };

        let asked = self.body_velocity(desired, turn_rate);
        let stride_loss =
            1.0 - self.attainable_fraction(def, asked) / (def.top_speed() / self.spot_speed(asked)).min(1.0);
        let (desired, turn_rate) = self.fit_to_stride(def, desired, turn_rate);
        let is_accelerating = (desired - self.input_limits.allowed).dot(self.input_limits.allowed) >= 0.0;
        let change = def.settings.acceleration * dt * if is_accelerating { 1.0 } else { BRAKING_FACTOR };
        let velocity = self.input_limits.allowed.move_towards(desired, change);
        let max_ramped = (self.input_limits.allowed_turn_rate * turn_rate.signum()).max(0.0)
            + max_turn_rate * dt / TURN_SMOOTH_TIME;
        let turning = turn_rate.clamp(-max_ramped, max_ramped);

        let (velocity, hip_limit) = self.slide_along_walls(velocity, turning);
        let (requested, slid) = (desired, self.slide_along_walls(desired, turn_rate).0);
        let (desired, left) = (slid, slid.dot(requested) / requested.length_squared());
        let wall_limit = (left < 1.0).then(|| (left.max(0.0), Hindrance::Wall(self.hip_wall())));

        // Each limit is a speed. Its ratio to the current speed scales the motion, and its ratio to the
        // desired speed is reported. `fractions` holds the scales of the velocity and of the turn rate.
        let (mut fractions, mut tightest_limit) =
            ([hip_limit.map_or(1.0, |hip_limit| hip_limit.0); 2], hip_limit);
        let mut limit = |max_speed: f32, [current, wished]: [f32; 2], why, limits_turn: bool| {
            let max_speed = if max_speed < wished * MIN_SPEED { 0.0 } else { max_speed };
            fractions[..=usize::from(limits_turn)]
                .iter_mut()
                .for_each(|fraction| *fraction = fraction.min(max_speed / current));
            if max_speed < wished
                && tightest_limit.is_none_or(|tightest_limit| max_speed / wished < tightest_limit.0)
            {
                tightest_limit = Some((max_speed / wished, why));
            }
        };
        for (index, foot) in self.feet.iter().enumerate() {
            let [current, wished] = [(velocity, turning), (desired, turn_rate)]
                .map(|it| self.body_velocity(it.0, it.1).at(foot.spot));
            if let Some(heading) = current.try_normalize() {
                let (max_speed, why) =
                    self.max_spot_speed(def, index, self.character_pose.rotation * heading);
                limit(max_speed, [current.length(), wished.length()], why, true);
            }
        }
        let is_ahead =
            velocity.normalize_or_zero().dot(character_pose.rotation * self.corridor.heading) > 0.5;
        if let Some((distance, why)) = self.corridor.end.filter(|_| is_ahead) {
            limit(distance / APPROACH_TIME, [velocity.length(), desired.length()], why, false);
        }
        self.input_limits = InputLimits {
            requested,
            wall_limit,
            desired,
            allowed: velocity * fractions[0],
            desired_turn_rate: turn_rate,
            allowed_turn_rate: turning * fractions[1],
            turn_left: input.facing.map(|_| facing_error.abs()),
            stride_loss,
            tightest_limit,
        };
        let InputLimits { allowed, allowed_turn_rate: turn_rate, .. } = self.input_limits;
        input.direction = allowed.xz() * self.time_scale / character.speed.max(f32::EPSILON);
        input.facing = (turn_rate != 0.0).then_some(state.facing + turn_rate * self.time_scale * dt);
    }

    /// The greatest speed, in m/s, at which one leg lets its resting spot move along a unit direction. A
    /// planted foot spreads its remaining range over the time until it lifts, which keeps the pace even.
    fn max_spot_speed(&self, def: &WalkerDef, index: usize, heading: Vec3) -> (f32, Hindrance) {
        let (leg, foot) = (&def.legs[index], &self.feet[index]);
        let distance = match &foot.state {
            FootState::Planted(lock) => {
                let tip = lock.pose.translation;
                // By the time that the leg runs out, the heel will be up.
                let last_hip = tip + heading * leg.reach * 0.45;
                let ankle = leg.planted_tip(last_hip, &lock.pose, lock.roll_room);
                let (spot, span) = (
                    self.character_pose.transform_point(foot.spot),
                    self.world_from_body.transform_point(foot.hip) - ankle,
                );
                let to_max_offset = distance_to_leave_circle(
                    horizontal(spot - tip),
                    heading,
                    def.settings.step_length * MAX_SPOT_OFFSET,
                );
                to_max_offset.min(distance_to_leave_circle(
                    horizontal(span),
                    heading,
                    leg.horizontal_reach(span.y),
                ))
            }
            // The walker may back away from a missing foothold, but not go on toward it.
            FootState::Hanging(..)
                if (self.character_pose.rotation * foot.spot).normalize_or_zero().dot(heading) > 0.3 =>
            {
                0.0
            }
            FootState::Hanging(..) | FootState::Stepping(_) => f32::MAX,
        };
        match foot.rejection {
            Some(why) => (distance / APPROACH_TIME, Hindrance::NoFoothold { leg: index, why }),
            None => {
                let wait = self.gait_phase.until(leg.phase) * def.min_cycle_time();
                (distance / wait.max(MIN_BRAKING_TIME), Hindrance::Stretched { leg: index })
            }
        }
    }
}
