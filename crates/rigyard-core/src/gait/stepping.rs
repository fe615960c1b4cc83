//! Which feet lift in a tick, and where they are sent.

use super::foot::{Footing, Hold, Step};
use super::foothold::Search;
use super::ground::Ground;
use super::limit_input::LEASH;
use super::math::level;
use super::rhythm::stance_at;
use super::state::GaitState;
use crate::def::WalkerDef;

/// In step lengths. A standing foot this far from its spot is put right;
const UNTIDY: f32 = 0.22;
/// one this far behind a walking body hurries the rhythm;
const OVERDUE: f32 = 0.68;
/// a step has to gain this much;
const LEAST_GAIN: f32 = 0.1;
/// and a step whose ideal place moves this far is aimed again,
const OFF_AIM: f32 = 0.12;
/// until this share of its time is gone.
const LAST_AIM: f32 = 0.5;
/// A foot lifts out of turn when it is pulled beyond this share of its leg's reach,
const TORN: f32 = 0.995;
/// or pushed off its hold by this share.
const DISLODGED: f32 = 6e-4;
/// A step that its limb has held up for this many seconds is given up for another.
const PATIENCE: f32 = 0.15;
/// Seconds between the searches of a foot that finds nothing.
const RETRY: f32 = 0.1;
/// Resting spots that are slower than this share of the top speed are still.
const STILL: f32 = 0.02;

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

impl GaitState {
    pub(super) fn step_feet(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let (settings, course) = (&def.settings, self.course(self.velocity, self.spin));
        let (speed, room) = (self.spot_speed(course), self.stride_room(def, course));
        let (is_still, is_aloft) = (speed < def.top_speed() * STILL, self.is_aloft());
        let is_held = self.input_limits.check.is_some_and(|check| check.0 < 0.9);
        let overdue = if is_still { UNTIDY } else { OVERDUE * room };
        let hurry = is_held || (0..self.feet.len()).any(|index| self.stray(def, index) > overdue);
        let stance = if is_still { 0.0 } else { stance_at(def, speed, room) };
        let cycle = if hurry || is_still { def.quickest_cycle() } else { stance + settings.step_time };

        // No foot lifts until those that are late, or coming down from a jump, have landed.
        let waits = self.feet.iter().any(|foot| match &foot.footing {
            Footing::Stepping(step) => step.share >= 1.0 || step.seconds < settings.step_time,
            _ => false,
        });
        if is_still && self.feet.iter().all(|foot| matches!(foot.footing, Footing::Planted(_))) {
            self.rhythm.cue(def);
        }
        let gait_dt = dt * self.tempo;
        let beat = self.rhythm.advance(cycle, if waits || (is_still && !hurry) { 0.0 } else { gait_dt });

        for foot in &mut self.feet {
            foot.rest = (foot.rest - dt).max(0.0);
            if let Footing::Stepping(step) = &mut foot.footing {
                step.share += gait_dt / step.seconds;
            }
        }
        for (index, leg) in def.legs.iter().enumerate() {
            let stray = self.stray(def, index);
            let foot = &mut self.feet[index];
            let need = match &foot.footing {
                Footing::Planted(hold) => {
                    let is_forced = foot.lag.length() > leg.reach * DISLODGED
                        || self.pose.transform_point(foot.hip).distance(hold.pose.translation)
                            > leg.reach * TORN
                        || stray > LEASH * 1.5;
                    if is_still && stray <= UNTIDY && !is_held {
                        foot.refusal = None;
                    }
                    let has_turn = beat.has(leg.phase) && (!is_still || stray > UNTIDY * 0.6);
                    if is_forced { Some(Need::Forced) } else { has_turn.then_some(Need::Turn) }
                }
                Footing::Stepping(step) if step.held > PATIENCE => Some(Need::Forced),
                Footing::Stepping(step) => {
                    let is_whole = step.seconds >= settings.step_time;
                    (is_whole && step.share < LAST_AIM && foot.rest == 0.0).then_some(Need::Aim)
                }
                Footing::Hanging(..) => (foot.rest == 0.0 || is_aloft).then_some(Need::Forced),
            };
            // A foot that lifts out of turn stands only until its own comes round.
            let stance = match need {
                Some(Need::Forced) => {
                    stance.min((self.rhythm.until(leg.phase) * cycle - settings.step_time).rem_euclid(cycle))
                }
                _ => stance,
            };
            need.into_iter().for_each(|need| self.send(def, ground, index, need, stance, gait_dt));

            // A foot needs most as it lands. A planted one looks as far ahead as the body's spring lags.
            let seconds = match &self.feet[index].footing {
                Footing::Stepping(step) => step.seconds * (1.0 - step.share).max(0.0),
                _ => (self.rhythm.until(leg.phase) * cycle).min(settings.smoothing),
            };
            self.feet[index].coming = self.hip_in(index, seconds) - self.hip_in(index, 0.0);
        }
    }

    /// How far a planted foot is from its resting spot, in step lengths. Zero for any other foot.
    fn stray(&self, def: &WalkerDef, index: usize) -> f32 {
        let Footing::Planted(hold) = &self.feet[index].footing else { return 0.0 };
        level(hold.pose.translation - self.spot(index)).length() / def.settings.step_length
    }

    /// Puts a foot straight down by its resting spot, if there is a foothold.
    pub(super) fn plant(&mut self, def: &WalkerDef, ground: &Ground, index: usize) {
        let (found, candidates) = Search::new(self, def, index, self.spot(index)).run(ground);
        let foot = &mut self.feet[index];
        if let Some(found) = found {
            foot.footing = Footing::Planted(found.hold(ground, &def.legs[index], self.body.rotation));
        }
        foot.candidates = candidates;
    }

    /// `stance` is how long the foot will stay planted, in seconds.
    fn send(&mut self, def: &WalkerDef, ground: &Ground, index: usize, need: Need, stance: f32, dt: f32) {
        let (leg, foot, settings) = (&def.legs[index], &self.feet[index], &def.settings);
        let under_way = match foot.footing {
            Footing::Stepping(step) if need == Need::Aim => Some(step),
            _ => None,
        };
        let share = under_way.map_or(0.0, |step| step.share);
        // A hanging foot goes straight down, and leaves the stride to its next turn.
        let is_hanging = matches!(foot.footing, Footing::Hanging(..));
        let flight = settings.step_time * if is_hanging { 0.5 } else { 1.0 - share };
        let middle = flight + if is_hanging { 0.0 } else { stance * 0.5 * settings.lead };
        let ideal = self.foresee(self.spot(index), middle);
        let off_aim = |step: Step| level(step.to.pose.translation + step.aimed - ideal).length();
        if under_way.is_some_and(|step| off_aim(step) < settings.step_length * OFF_AIM) {
            return;
        }
        let actual = |on| Hold::new(ground.world, on, foot.goal.append_translation(-foot.lag));
        let from = match (under_way, &foot.footing) {
            (Some(step), _) => step.from,
            (_, Footing::Planted(hold)) => *hold,
            (_, Footing::Hanging(tip, _)) => Hold::new(ground.world, self.floor(), self.pose * *tip),
            (_, Footing::Stepping(step)) => actual(step.to.on),
        };
        let ground_height = foot.support().map_or(ideal.y + leg.ankle, |support| support.y);
        let perch = under_way.map_or(from.pose.translation.y - ground_height, |step| step.perch);
        let within = match need {
            Need::Turn => level(from.pose.translation - ideal).length() - settings.step_length * LEAST_GAIN,
            Need::Forced | Need::Aim => f32::MAX,
        };
        if within <= 0.0 {
            return;
        }
        let is_balked = need == Need::Forced && foot.lag.length() > leg.reach * DISLODGED;
        let search = Search {
            from: Some(from.pose.translation),
            perch,
            under_way: under_way.map(|step| (step.arc(), share)),
            flight,
            stance,
            within,
            shunned: foot.hold().filter(|_| is_balked).map(|hold| hold.pose.translation),
            ..Search::new(self, def, index, ideal)
        };
        let (found, candidates) = search.run(ground);
        let facing = self.turn_in(middle) * self.body.rotation;
        let foot = &mut self.feet[index];
        let Some(found) = found else {
            foot.rest = RETRY;
            if need != Need::Aim {
                foot.refusal = Some(candidates[0].verdict).filter(|why| why.is_refusal());
                foot.candidates = candidates;
            }
            if need == Need::Forced && foot.hold().is_some() {
                foot.let_go(&self.pose);
            }
            return;
        };
        let way = found.arc.from.distance(found.arc.to) / settings.step_length;
        let haste = if is_hanging { way.sqrt().clamp(0.5, 1.0) } else { 1.0 };
        let seconds = settings.step_time * haste;
        let step = Step {
            seconds,
            effort: found.effort,
            from,
            to: found.hold(ground, leg, facing),
            plan: found.arc,
            perch,
            share: under_way.map_or(dt / seconds, |step| step.share),
            held: 0.0,
            aimed: ideal - found.arc.to,
        };
        (foot.footing, foot.refusal, foot.candidates) = (Footing::Stepping(step), None, candidates);
    }
}
