//! Holds a character's input to what its legs can follow.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec3Swizzles};

use super::foot::{Foot, Footing};
use super::{Hindrance, Stride, WalkerDef, level};
use crate::physics::character::Intent;
use crate::physics::{CharacterState, Footing as Support};

/// A planted foot gets no farther from its resting spot than this many step lengths,
pub(super) const LEASH: f32 = 0.9;
/// nor farther from its hip than this share of the leg's reach, with the body stooped by this share.
const STRETCH: f32 = 0.98;
const STOOP: f32 = 0.08;
/// It keeps this many seconds from the end of a leash. Too low and it jerks; too high and it dawdles.
const BRAKING: f32 = 0.07;
/// It sheds speed this many times as fast as it gathers it.
const BRAKES: f32 = 2.0;
/// It keeps this many seconds from a wall.
const APPROACH: f32 = 0.2;
/// It eases into a facing over this many seconds, and takes as long to get up to its rate of turn.
const TURN_EASE: f32 = 0.15;
/// A tip that lags by the first share of its leg's reach slows the body, and by the second stops it.
const SNAG: [f32; 2] = [0.01, 0.1];
/// Under this share of the speed that it wants, it stands still and does not creep.
const CREEP: f32 = 0.04;
/// It faces a way when it is within this many radians of it.
const FACED: f32 = 2e-3;

/// What the input asked for in the last tick, and what came of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reins {
    /// In m/s.
    pub wanted: Vec3,
    pub allowed: Vec3,
    /// In radians a second.
    pub turn: f32,
    /// With the share of its speed that was left.
    pub check: Option<(f32, Hindrance)>,
}

impl Stride {
    /// `face` is the point to face, in the world.
    pub fn rein(
        &mut self,
        def: &WalkerDef,
        state: &CharacterState,
        face: Option<Vec3>,
        intent: &mut Intent,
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
            self.reins = Reins { wanted, allowed: level(state.velocity), ..Reins::default() };
            intent.direction = wanted.xz() / character.speed.max(f32::EPSILON);
            return;
        }
        let off = intent.facing.map_or(0.0, |facing| (facing - state.facing + PI).rem_euclid(TAU) - PI);
        let most = character.turn_speed.to_radians();
        let turn = if off.abs() < FACED { 0.0 } else { (off / TURN_EASE.max(dt)).clamp(-most, most) };

        // Turning uses up stride too, on the outside most.
        let at = |velocity: Vec3, turn: f32, foot: &Foot| {
            velocity + (Vec3::Y * turn).cross(body.rotation * foot.spot)
        };
        let fastest = |velocity, turn| {
            self.feet.iter().map(|foot| at(velocity, turn, foot).length()).fold(0.0, f32::max)
        };
        let asked = fastest(wanted, turn);
        let pace = (def.top_speed() * self.stride_room(def) / asked).min(1.0);
        let (wanted, turn) = (wanted * pace, turn * pace);
        let is_gathering = (wanted - self.reins.allowed).dot(self.reins.allowed) >= 0.0;
        let change = def.settings.acceleration * dt * if is_gathering { 1.0 } else { BRAKES };
        let going = self.reins.allowed.move_towards(wanted, change);
        let wound = (self.reins.turn * turn.signum()).max(0.0) + most * dt / TURN_EASE;
        let turning = turn.clamp(-wound, wound);

        // Each check is a speed, which is weighed against the one that it has and the one that it wants.
        let (mut shares, mut check) = ([1.0_f32; 2], None::<(f32, Hindrance)>);
        let mut limit = |most: f32, [has, wants]: [f32; 2], why, holds_turn: bool| {
            let most = if most < wants * CREEP { 0.0 } else { most };
            shares[..=usize::from(holds_turn)].iter_mut().for_each(|share| *share = share.min(most / has));
            if most < wants && check.is_none_or(|check| most / wants < check.0) {
                check = Some((most / wants, why));
            }
        };
        for (index, foot) in self.feet.iter().enumerate() {
            let (has, wants) = (at(going, turning, foot), at(wanted, turn, foot));
            if let Some((most, why)) = has.try_normalize().map(|way| self.allowance(def, index, way)) {
                let why = foot.refusal.map_or(why, |why| Hindrance::NoFoothold { leg: index, why });
                limit(most, [has.length(), wants.length()], why, true);
            }
        }
        let is_ahead = going.normalize_or_zero().dot(body.rotation * self.passage.heading) > 0.5;
        if let Some((room, why)) = self.passage.end.filter(|_| is_ahead) {
            limit(room / APPROACH, [going.length(), wanted.length()], why, false);
        }
        let narrow = (pace / (def.top_speed() / asked).min(1.0), Hindrance::Narrow);
        let check = check.or(Some(narrow).filter(|narrow| narrow.0 < 1.0));
        let (allowed, turn) = (going * shares[0], turning * shares[1]);
        self.reins = Reins { wanted, allowed, turn, check };
        intent.direction = allowed.xz() / character.speed.max(f32::EPSILON);
        intent.facing = (turn != 0.0).then_some(state.facing + turn * dt);
    }

    /// The speed at which one leg lets its resting spot go along a unit direction, in m/s.
    fn allowance(&self, def: &WalkerDef, index: usize, way: Vec3) -> (f32, Hindrance) {
        let (leg, foot) = (&def.legs[index], &self.feet[index]);
        let [slows, stops] = SNAG.map(|share| share * leg.reach);
        let snag = (foot.lag.length() > slows && foot.lag.normalize().dot(way) > -0.3).then(|| {
            (
                def.top_speed() * (stops - foot.lag.length()) / (stops - slows),
                Hindrance::NoClearPose { leg: index },
            )
        });
        let room = match &foot.footing {
            Footing::Planted(hold) => {
                let tip = hold.pose.translation;
                let (spot, span) =
                    (self.body.transform_point(foot.spot), self.pose.transform_point(foot.hip) - tip);
                let drop = (span.y - leg.reach * STOOP).max(0.0);
                let across = ((leg.reach * STRETCH).powi(2) - drop * drop).max(0.0).sqrt();
                let leash = room_in_circle(level(spot - tip), way, def.settings.step_length * LEASH);
                leash.min(room_in_circle(level(span), way, across))
            }
            // It may back away from where a foot finds nothing, but not go on.
            Footing::Hanging(_) if (self.body.rotation * foot.spot).normalize_or_zero().dot(way) > 0.3 => 0.0,
            Footing::Hanging(_) | Footing::Stepping(_) => f32::MAX,
        };
        let stretched = (room / BRAKING, Hindrance::Stretched { leg: index });
        snag.filter(|snag| snag.0 < stretched.0).unwrap_or(stretched)
    }
}

/// How far a point can go along a unit direction before it leaves a circle round the origin. From
/// outside, it can go for as long as it gets nearer.
fn room_in_circle(point: Vec3, way: Vec3, radius: f32) -> f32 {
    let along = point.dot(way);
    ((along * along + radius * radius - point.length_squared()).max(0.0).sqrt() - along).max(0.0)
}
