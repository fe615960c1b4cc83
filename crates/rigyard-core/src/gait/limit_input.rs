//! Holds a character's input to what its legs can follow.

use glam::{Vec3, Vec3Swizzles};

use super::foot::Footing;
use super::math::{ease, level};
use super::report::Hindrance;
use super::room::room_in_circle;
use super::state::{GaitState, InputLimits};
use crate::character::{CharacterState, Footing as Support, MoveInput};
use crate::def::WalkerDef;
use crate::geometry::wrapped_angle;
use crate::parts::Facing;

/// A planted foot gets no farther from its resting spot than this many step lengths.
pub(super) const LEASH: f32 = 0.9;
/// It keeps this many seconds from the end of a leash. Too low and it jerks; too high and it dawdles.
const BRAKING: f32 = 0.05;
/// It sheds speed this many times as fast as it gathers it.
const BRAKES: f32 = 2.0;
/// It keeps this many seconds from a wall, and from where a foot finds nothing.
const APPROACH: f32 = 0.25;
/// It eases into a facing over this many seconds, and takes as long to get up to its rate of turn.
const TURN_EASE: f32 = 0.15;
/// One that faces its travel goes at this share of its speed while it has far to turn.
const PIVOT: f32 = 0.08;
/// Under this share of the speed that it wants, it stands still and does not creep.
const CREEP: f32 = 0.06;
/// It faces a way when it is within this many radians of it.
const FACED: f32 = 2e-3;

impl GaitState {
    /// `face` is the point to face, in the world.
    pub(crate) fn limit_input(
        &mut self,
        def: &WalkerDef,
        state: &CharacterState,
        face: Option<Vec3>,
        intent: &mut MoveInput,
        dt: f32,
    ) {
        let (body, character) = (state.pose(), &def.character);
        if let Some(way) = face.and_then(|face| level(face - body.translation).try_normalize()) {
            intent.facing = Some(way.x.atan2(way.z));
        }
        let direction = intent.direction.clamp_length_max(1.0);
        let wanted =
            (Vec3::new(direction.x, 0.0, direction.y) * character.speed).clamp_length_max(def.top_speed());
        if state.footing != Support::Grounded {
            self.input_limits =
                InputLimits { aim: wanted, wanted, allowed: level(state.velocity), ..InputLimits::default() };
            intent.direction = wanted.xz() / character.speed.max(f32::EPSILON);
            return;
        }
        let off = intent.facing.map_or(0.0, |facing| wrapped_angle(facing - state.facing));
        let most = character.turn_speed.to_radians();
        let turn = if off.abs() < FACED { 0.0 } else { (off / TURN_EASE.max(dt)).clamp(-most, most) };
        let turns_first = character.facing == Facing::Travel && face.is_none() && most > 0.0;
        let wanted = wanted * if turns_first { ease(off.cos()).max(PIVOT) } else { 1.0 };

        let asked = self.course(wanted, turn);
        let crowding = 1.0 - self.pace(def, asked) / (def.top_speed() / self.spot_speed(asked)).min(1.0);
        let (wanted, turn) = self.share_stride(def, wanted, turn);
        let is_gathering = (wanted - self.input_limits.allowed).dot(self.input_limits.allowed) >= 0.0;
        let change = def.settings.acceleration * dt * if is_gathering { 1.0 } else { BRAKES };
        let going = self.input_limits.allowed.move_towards(wanted, change);
        let wound = (self.input_limits.turn * turn.signum()).max(0.0) + most * dt / TURN_EASE;
        let turning = turn.clamp(-wound, wound);

        let (going, hemmed) = self.fend_off(going, turning);
        let (aim, slid) = (wanted, self.fend_off(wanted, turn).0);
        let (wanted, left) = (slid, slid.dot(aim) / aim.length_squared());
        let slide = (left < 1.0).then(|| (left.max(0.0), Hindrance::Wall(self.grazed())));

        // Each check is a speed, which is weighed against the one that it has and the one that it wants.
        let (mut shares, mut check) = ([hemmed.map_or(1.0, |hemmed| hemmed.0); 2], hemmed);
        let mut limit = |most: f32, [has, wants]: [f32; 2], why, holds_turn: bool| {
            let most = if most < wants * CREEP { 0.0 } else { most };
            shares[..=usize::from(holds_turn)].iter_mut().for_each(|share| *share = share.min(most / has));
            if most < wants && check.is_none_or(|check| most / wants < check.0) {
                check = Some((most / wants, why));
            }
        };
        for (index, foot) in self.feet.iter().enumerate() {
            let [has, wants] =
                [(going, turning), (wanted, turn)].map(|it| self.course(it.0, it.1).at(foot.spot));
            if let Some(way) = has.try_normalize() {
                let (most, why) = self.allowance(def, index, self.body.rotation * way);
                limit(most, [has.length(), wants.length()], why, true);
            }
        }
        let is_ahead = going.normalize_or_zero().dot(body.rotation * self.passage.heading) > 0.5;
        if let Some((room, why)) = self.passage.end.filter(|_| is_ahead) {
            limit(room / APPROACH, [going.length(), wanted.length()], why, false);
        }
        self.input_limits = InputLimits {
            aim,
            slide,
            wanted,
            allowed: going * shares[0],
            wanted_turn: turn,
            turn: turning * shares[1],
            turn_left: intent.facing.map(|_| off.abs()),
            crowding,
            check,
        };
        let InputLimits { allowed, turn, .. } = self.input_limits;
        intent.direction = allowed.xz() * self.tempo / character.speed.max(f32::EPSILON);
        intent.facing = (turn != 0.0).then_some(state.facing + turn * self.tempo * dt);
    }

    /// The speed at which one leg lets its resting spot go along a unit direction, in m/s. A planted
    /// foot spreads the room that it has left over the time until its turn, which keeps the pace even.
    fn allowance(&self, def: &WalkerDef, index: usize, way: Vec3) -> (f32, Hindrance) {
        let (leg, foot) = (&def.legs[index], &self.feet[index]);
        let room = match &foot.footing {
            Footing::Planted(hold) => {
                let tip = hold.pose.translation;
                let (spot, span) =
                    (self.body.transform_point(foot.spot), self.pose.transform_point(foot.hip) - tip);
                let leash = room_in_circle(level(spot - tip), way, def.settings.step_length * LEASH);
                leash.min(room_in_circle(level(span), way, leg.reach_across(span.y)))
            }
            // It may back away from where a foot finds nothing, but not go on.
            Footing::Hanging(..) if (self.body.rotation * foot.spot).normalize_or_zero().dot(way) > 0.3 => {
                0.0
            }
            Footing::Hanging(..) | Footing::Stepping(_) => f32::MAX,
        };
        match foot.refusal {
            Some(why) => (room / APPROACH, Hindrance::NoFoothold { leg: index, why }),
            None => {
                let wait = self.rhythm.until(leg.phase) * def.quickest_cycle();
                (room / wait.max(BRAKING), Hindrance::Stretched { leg: index })
            }
        }
    }
}
