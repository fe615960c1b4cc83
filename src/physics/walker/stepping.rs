//! Which feet lift in a tick, and where they are sent.

use glam::{Quat, Vec3};

use super::foot::{Footing, Hold, Step};
use super::foothold::{Ground, Search};
use super::rein::LEASH;
use super::rhythm::stride_at;
use super::{Stride, Verdict, WalkerDef, level};

/// In step lengths. A standing foot this far from its spot is put right;
const UNTIDY: f32 = 0.22;
/// one this far behind a walking body hurries the rhythm;
const OVERDUE: f32 = 0.68;
/// a step has to gain this much;
const LEAST_GAIN: f32 = 0.1;
/// and a step whose ideal place moves this far is aimed again,
const OFF_AIM: f32 = 0.15;
/// until this share of its time is gone.
const LAST_AIM: f32 = 0.6;
/// A foot lifts out of turn when it is pulled beyond this share of its leg's reach,
const TORN: f32 = 0.995;
/// or pushed off its hold by this share.
const DISLODGED: f32 = 6e-4;

/// Seconds between the searches of a foot that finds nothing.
const RETRY: f32 = 0.1;
/// Resting spots that are slower than this share of the top speed are still.
const STILL: f32 = 0.02;

/// Steps shorten by this much for each reach that a leg is drawn in, down to this share.
const CROWDING: f32 = 1.6;
const LEAST_ROOM: f32 = 0.45;

/// Why a foot looks for a foothold.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// It moves only if that gains something.
    Turn,
    /// It cannot stay where it is, or be where it was going.
    Forced,
    /// The body has changed course under it.
    Aim,
}

impl Stride {
    /// How fast the fastest resting spot goes over the ground, in m/s.
    pub(super) fn spot_speed(&self) -> f32 {
        let speed =
            |spot: Vec3| (self.velocity + (Vec3::Y * self.spin).cross(self.body.rotation * spot)).length();
        self.feet.iter().map(|foot| speed(foot.spot)).fold(0.0, f32::max)
    }

    /// The share of a full step that the legs have room for. Drawn in, they stand in each other's way.
    pub(super) fn stride_room(&self, def: &WalkerDef) -> f32 {
        let drawn =
            self.feet.iter().zip(&def.legs).map(|(foot, leg)| foot.spot.distance(leg.spot) / leg.reach);
        (1.0 - drawn.fold(0.0, f32::max) * CROWDING).max(LEAST_ROOM)
    }

    /// Where something that the body carries will be, if it goes on as it does over the feet's plane.
    fn foresee(&self, point: Vec3, seconds: f32) -> Vec3 {
        let offset = point - self.body.translation;
        let later = self.velocity * seconds + Quat::from_rotation_y(self.spin * seconds) * offset;
        let plane = &self.carriage.plane;
        self.body.translation + later + Vec3::Y * (plane.height_at(later) - plane.height_at(offset))
    }

    /// A resting spot, on the plane of the feet.
    pub(super) fn spot(&self, index: usize) -> Vec3 {
        let offset = self.body.rotation * self.feet[index].spot;
        self.body.translation + offset.with_y(self.carriage.plane.height_at(offset))
    }

    pub(super) fn step_feet(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let (length, speed) = (def.settings.step_length, self.spot_speed());
        let room = self.stride_room(def);
        let is_still = speed < def.top_speed() * STILL;
        let stray = |index: usize| match &self.feet[index].footing {
            Footing::Planted(hold) => level(hold.pose.translation - self.spot(index)).length() / length,
            _ => 0.0,
        };
        let farthest = (0..self.feet.len()).map(stray).fold(0.0, f32::max);
        let is_held = self.reins.check.is_some_and(|check| check.0 < 0.5);
        let hurry = is_held || farthest > if is_still { UNTIDY } else { OVERDUE * room };
        let is_late = |footing: &Footing| matches!(footing, Footing::Stepping(step) if step.share >= 1.0);
        let is_alighting = |footing: &Footing| match footing {
            Footing::Stepping(step) => step.seconds < def.settings.step_time,
            _ => false,
        };
        let waits = self
            .feet
            .iter()
            .any(|foot| is_late(&foot.footing) || is_alighting(&foot.footing) || foot.candidates.is_empty());
        let are_down = self.feet.iter().all(|foot| matches!(foot.footing, Footing::Planted(_)));
        if is_still && are_down {
            self.rhythm.cue(def);
        }
        let beat = self.rhythm.advance(
            def,
            if is_still { 0.0 } else { speed },
            room,
            hurry,
            if waits { 0.0 } else { dt },
        );
        let stance = if is_still { 0.0 } else { stride_at(def, speed, room) / speed };

        for (index, leg) in def.legs.iter().enumerate() {
            let (spot, foot) = (self.spot(index), &mut self.feet[index]);
            foot.rest = (foot.rest - dt).max(0.0);
            let need = match &mut foot.footing {
                Footing::Planted(hold) => {
                    let tip = hold.pose.translation;
                    let stray = level(tip - spot).length() / length;
                    let is_forced = foot.lag.length() > leg.reach * DISLODGED
                        || self.pose.transform_point(foot.hip).distance(tip) > leg.reach * TORN
                        || stray > LEASH * 1.5;
                    if is_still && stray <= UNTIDY && !is_held {
                        foot.refusal = None;
                    }
                    let has_turn = beat.has(leg.phase) && (!is_still || stray > UNTIDY * 0.6);
                    if is_forced { Some(Need::Forced) } else { has_turn.then_some(Need::Turn) }
                }
                Footing::Stepping(step) => {
                    step.share += dt / step.seconds;
                    match step.share {
                        share if (share - 1.0) * step.seconds > def.settings.step_time => Some(Need::Forced),
                        share => {
                            (share < LAST_AIM && foot.rest == 0.0 && step.seconds >= def.settings.step_time)
                                .then_some(Need::Aim)
                        }
                    }
                }
                Footing::Hanging(_) => (foot.rest == 0.0).then_some(Need::Forced),
            };
            if let Some(need) = need {
                self.send(def, ground, index, need, stance, dt);
            }
        }
    }

    /// Where the other feet are, or are going.
    fn taken(&self, index: usize) -> Vec<Vec3> {
        let others = self.feet.iter().enumerate().filter(|&(other, _)| other != index);
        others.filter_map(|(_, foot)| Some(foot.hold()?.pose.translation)).collect()
    }

    /// Puts a foot straight down by its resting spot, if there is a foothold.
    pub(super) fn plant(&mut self, def: &WalkerDef, ground: &Ground, index: usize) {
        let leg = &def.legs[index];
        let search = Search {
            walker: def,
            leg,
            ideal: self.spot(index),
            hips: [self.pose.transform_point(leg.hip); 2],
            turn: self.pose.rotation,
            from: None,
            share: 0.0,
            within: f32::MAX,
            taken: &self.taken(index),
            shunned: None,
        };
        let ((found, candidates), foot) = (search.run(ground), &mut self.feet[index]);
        if let Some(found) = found {
            foot.footing = Footing::Planted(found.hold(ground, leg, self.body.rotation));
        }
        foot.candidates = candidates.into();
    }

    /// `stance` is how long the foot will stay planted, in seconds.
    fn send(&mut self, def: &WalkerDef, ground: &Ground, index: usize, need: Need, stance: f32, dt: f32) {
        let (leg, foot, settings) = (&def.legs[index], &self.feet[index], &def.settings);
        let under_way = match foot.footing {
            Footing::Stepping(step) if need == Need::Aim => Some(step),
            _ => None,
        };
        let share = under_way.map_or(0.0, |step| step.share);
        let seconds = under_way.map_or(settings.step_time, |step| step.seconds);
        // A hanging foot goes straight down, and leaves the stride to its next turn.
        let is_hanging = matches!(foot.footing, Footing::Hanging(_));
        let flight = if is_hanging { 0.0 } else { seconds * (1.0 - share) };
        let middle = if is_hanging { 0.0 } else { flight + stance * 0.5 * settings.lead };
        let ideal = self.foresee(self.spot(index), middle);
        let off_aim = |step: Step| level(step.to.pose.translation + step.aimed - ideal).length();
        if under_way.is_some_and(|step| off_aim(step) < settings.step_length * OFF_AIM) {
            return;
        }
        let from = match (under_way, &foot.footing) {
            (Some(step), _) => step.from,
            (_, Footing::Planted(hold)) => *hold,
            (_, Footing::Hanging(tip)) => Hold::new(ground.world, self.floor(), self.pose * *tip),
            (_, Footing::Stepping(step)) => {
                Hold::new(ground.world, step.to.on, foot.goal.append_translation(-foot.lag))
            }
        };
        let within = match need {
            Need::Turn => level(from.pose.translation - ideal).length() - settings.step_length * LEAST_GAIN,
            Need::Forced | Need::Aim => f32::MAX,
        };
        if within <= 0.0 {
            return;
        }
        let hip = self.pose.transform_point(foot.hip);
        let is_balked = need == Need::Forced && foot.lag.length() > leg.reach * DISLODGED;
        let search = Search {
            walker: def,
            leg,
            ideal,
            hips: [flight, flight + stance].map(|seconds| self.foresee(hip, seconds)),
            turn: Quat::from_rotation_y(self.spin * flight) * self.pose.rotation,
            from: Some(from.pose.translation),
            share,
            within,
            taken: &self.taken(index),
            shunned: foot.hold().filter(|_| is_balked).map(|hold| hold.pose.translation),
        };
        let (found, candidates) = search.run(ground);
        let facing = Quat::from_rotation_y(self.spin * middle) * self.body.rotation;
        let foot = &mut self.feet[index];
        let Some(found) = found else {
            foot.rest = RETRY;
            if need != Need::Aim {
                foot.refusal = Some(candidates[0].verdict).filter(|why| *why != Verdict::NoGain);
                foot.candidates = candidates.into();
            }
            if need == Need::Forced && foot.hold().is_some() {
                foot.let_go(&self.pose);
            }
            return;
        };
        let way = found.arc.from.distance(found.arc.to) / settings.step_length;
        let haste = if is_hanging { (way * 1.5).min(1.0) } else { 1.0 };
        let seconds = (seconds * haste).max(dt);
        let mut step = Step {
            seconds,
            from,
            to: found.hold(ground, leg, facing),
            lift: found.arc.lift * haste,
            share: under_way.map_or(dt / seconds, |step| step.share),
            aimed: ideal - found.arc.to,
            swerve: (Vec3::ZERO, 0.0),
        };
        if let Some(before) = under_way {
            step.swerve = (before.point() - step.point(), share);
        }
        (foot.footing, foot.refusal, foot.candidates) = (Footing::Stepping(step), None, candidates.into());
    }
}
