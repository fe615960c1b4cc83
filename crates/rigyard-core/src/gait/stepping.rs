//! Step scheduling: which feet lift in a tick, and when a step is retargeted.

use super::foot::{FootLock, FootState, Footstep};
use super::foothold::FootholdSearch;
use super::ground::Ground;
use super::limit_input::MAX_SPOT_OFFSET;
use super::math::horizontal;
use super::phase::stance_duration;
use super::state::GaitState;
use crate::def::WalkerDef;

/// A standing walker replants a foot that is this many step lengths from its resting spot.
const IDLE_STEP_OFFSET: f32 = 0.22;
/// A walking foot this many step lengths from its resting spot speeds up the gait cycle.
const OVERDUE_OFFSET: f32 = 0.68;
/// A scheduled step must bring the foot this many step lengths nearer to its ideal point.
const MIN_GAIN: f32 = 0.1;
/// A step is retargeted when its ideal point has moved this many step lengths.
const RETARGET_DISTANCE: f32 = 0.12;
/// A step is not retargeted after this fraction of its duration.
const LAST_RETARGET: f32 = 0.5;
/// A foot lifts out of phase when it is pulled beyond this fraction of its leg's reach.
const OVERSTRETCH: f32 = 0.995;
/// A foot lifts out of phase when its tip is pushed off its lock by this fraction of its leg's reach.
const MAX_TIP_ERROR: f32 = 6e-4;
/// A foot lifts out of phase when an obstacle turns its leg aside faster than this, in radians a second.
const MAX_DEFLECTION_RATE: f32 = 2.0;
/// A step whose limb has been blocked for this many seconds is replaced by another.
const MAX_BLOCKED_TIME: f32 = 0.15;
/// Seconds between the searches of a foot that finds no foothold.
const SEARCH_COOLDOWN: f32 = 0.1;
/// A biped's lead grows by this times the slope that it climbs.
const UPHILL_LEAD: f32 = 0.7;
/// The walker counts as standing when its resting spots move slower than this fraction of its top speed.
const REST_SPEED: f32 = 0.02;

/// Why a foot searches for a foothold.
#[derive(Clone, Copy, PartialEq)]
enum StepReason {
    /// The gait phase has reached the leg's phase. The foot steps only if that gains `MIN_GAIN`.
    Scheduled,
    /// The foot cannot stay where it is, or cannot reach its foothold.
    Forced,
    /// An obstacle is wringing the leg, and would soon push the foot off. It steps if it has somewhere to go.
    Pressed,
    /// The body may have changed course during the swing.
    Retarget,
}

impl GaitState {
    pub(super) fn step_feet(&mut self, def: &WalkerDef, ground: &Ground, dt: f32) {
        let (settings, body_velocity) = (&def.settings, self.body_velocity(self.velocity, self.yaw_rate));
        let (speed, stride_fraction) =
            (self.spot_speed(body_velocity), self.stride_fraction(def, body_velocity));
        let (is_still, is_airborne) = (speed < def.top_speed() * REST_SPEED, self.is_airborne());
        let is_limited =
            self.input_limits.tightest_limit.is_some_and(|tightest_limit| tightest_limit.0 < 0.9);
        let overdue = if is_still { IDLE_STEP_OFFSET } else { OVERDUE_OFFSET * stride_fraction };
        let hurry = is_limited || (0..self.feet.len()).any(|index| self.spot_offset(def, index) > overdue);
        let stance_time = if is_still { 0.0 } else { stance_duration(def, speed, stride_fraction) };
        let cycle = if hurry || is_still { def.min_cycle_time() } else { stance_time + settings.step_time };

        // No foot lifts until every foot that is late, or coming down from a jump, has landed.
        let waits = self.feet.iter().any(|foot| match &foot.state {
            FootState::Stepping(step) => step.progress >= 1.0 || step.duration < settings.step_time,
            _ => false,
        });
        if is_still && self.feet.iter().all(|foot| matches!(foot.state, FootState::Planted(_))) {
            self.gait_phase.skip_to_next_lift(def);
        }
        let gait_dt = dt * self.time_scale;
        let interval =
            self.gait_phase.advance(cycle, if waits || (is_still && !hurry) { 0.0 } else { gait_dt });
        self.follow_gait_phase(def, cycle, dt);

        for foot in &mut self.feet {
            foot.search_cooldown = (foot.search_cooldown - dt).max(0.0);
            if let FootState::Stepping(step) = &mut foot.state {
                step.progress += gait_dt / step.duration;
            }
        }
        for (index, leg) in def.legs.iter().enumerate() {
            let spot_offset = self.spot_offset(def, index);
            let foot = &mut self.feet[index];
            let reason = match &foot.state {
                FootState::Planted(lock) => {
                    let is_forced = foot.tip_error.length() > leg.reach * MAX_TIP_ERROR
                        || self
                            .world_from_body
                            .transform_point(foot.hip)
                            .distance(leg.rolled(lock.pose, foot.heel_roll).translation)
                            > leg.extension(OVERSTRETCH)
                        || spot_offset > MAX_SPOT_OFFSET * 1.5;
                    if is_still && spot_offset <= IDLE_STEP_OFFSET && !is_limited {
                        foot.rejection = None;
                    }
                    let is_scheduled =
                        interval.contains(leg.phase) && (!is_still || spot_offset > IDLE_STEP_OFFSET * 0.6);
                    if is_forced {
                        Some(StepReason::Forced)
                    } else if !is_scheduled
                        && foot.deflection_rate > MAX_DEFLECTION_RATE
                        && foot.search_cooldown == 0.0
                    {
                        Some(StepReason::Pressed)
                    } else {
                        is_scheduled.then_some(StepReason::Scheduled)
                    }
                }
                FootState::Stepping(step) if step.blocked_time > MAX_BLOCKED_TIME => Some(StepReason::Forced),
                FootState::Stepping(step) => {
                    let is_full_step = step.duration >= settings.step_time;
                    (is_full_step && step.progress < LAST_RETARGET && foot.search_cooldown == 0.0)
                        .then_some(StepReason::Retarget)
                }
                FootState::Hanging(..) => {
                    (foot.search_cooldown == 0.0 || is_airborne).then_some(StepReason::Forced)
                }
            };
            // A foot that lifts out of phase stays planted only until its phase comes round.
            let stance_time = match reason {
                Some(StepReason::Forced | StepReason::Pressed) => stance_time
                    .min((self.gait_phase.until(leg.phase) * cycle - settings.step_time).rem_euclid(cycle)),
                _ => stance_time,
            };
            reason
                .into_iter()
                .for_each(|reason| self.start_step(def, ground, index, reason, stance_time, gait_dt));

            // A stepping leg is most extended as it lands. For any other leg, look ahead by the lag of the
            // body's spring.
            let seconds = match &self.feet[index].state {
                FootState::Stepping(step) => step.duration * (1.0 - step.progress).max(0.0),
                _ => (self.gait_phase.until(leg.phase) * cycle).min(settings.smoothing),
            };
            self.feet[index].hip_travel = self.predict_hip(index, seconds) - self.predict_hip(index, 0.0);
        }
    }

    /// How far a planted foot is from its resting spot, in step lengths. Zero for any other foot.
    fn spot_offset(&self, def: &WalkerDef, index: usize) -> f32 {
        let FootState::Planted(lock) = &self.feet[index].state else { return 0.0 };
        horizontal(lock.pose.translation - self.spot(index)).length() / def.settings.step_length
    }

    /// Plants a foot by its resting spot with no swing, if there is a foothold.
    pub(super) fn plant(&mut self, def: &WalkerDef, ground: &Ground, index: usize) {
        let (found, candidates) = FootholdSearch::new(self, def, index, self.spot(index)).run(ground);
        let foot = &mut self.feet[index];
        if let Some(found) = found {
            foot.state =
                FootState::Planted(found.lock(ground, &def.legs[index], self.character_pose.rotation));
        }
        foot.candidates = candidates;
    }

    /// Searches for a foothold, and starts or retargets a step to it. `stance_time` is how long the foot will
    /// then stay planted, in seconds.
    fn start_step(
        &mut self,
        def: &WalkerDef,
        ground: &Ground,
        index: usize,
        reason: StepReason,
        stance_time: f32,
        dt: f32,
    ) {
        let (leg, foot, settings) = (&def.legs[index], &self.feet[index], &def.settings);
        let current = match foot.state {
            FootState::Stepping(step) if reason == StepReason::Retarget => Some(step),
            _ => None,
        };
        let fraction = current.map_or(0.0, |step| step.progress);
        // A hanging foot goes straight down, and takes a full stride at its next phase.
        let is_hanging = matches!(foot.state, FootState::Hanging(..));
        let swing_time = settings.step_time * if is_hanging { 0.5 } else { 1.0 - fraction };
        // Uphill, a biped's leg is longest behind it.
        let lead = settings.lead + self.slope_ahead.max(0.0) * UPHILL_LEAD;
        let mid_stance = swing_time + if is_hanging { 0.0 } else { stance_time * 0.5 * lead };
        let ideal = self.predict_point(self.spot(index), mid_stance);
        let aim_error =
            |step: Footstep| horizontal(step.to.pose.translation + step.aim_offset - ideal).length();
        if current.is_some_and(|step| aim_error(step) < settings.step_length * RETARGET_DISTANCE) {
            return;
        }
        let actual =
            |collider| FootLock::new(ground.world, collider, foot.flat.append_translation(-foot.tip_error));
        let from = match (current, &foot.state) {
            (Some(step), _) => step.from,
            (_, FootState::Planted(lock)) => *lock,
            (_, FootState::Hanging(tip, _)) => {
                FootLock::new(ground.world, self.floor(), self.world_from_body * *tip)
            }
            (_, FootState::Stepping(step)) => actual(step.to.collider),
        };
        let ground_height = foot.support().map_or(ideal.y + leg.ankle, |support| support.y);
        let start_height = current.map_or(from.pose.translation.y - ground_height, |step| step.start_height);
        let max_offset = match reason {
            StepReason::Scheduled => {
                horizontal(from.pose.translation - ideal).length() - settings.step_length * MIN_GAIN
            }
            StepReason::Forced | StepReason::Pressed | StepReason::Retarget => f32::MAX,
        };
        if max_offset <= 0.0 {
            return;
        }
        let is_blocked = reason == StepReason::Forced && foot.tip_error.length() > leg.reach * MAX_TIP_ERROR;
        let search = FootholdSearch {
            from: Some(from.pose.translation),
            start_height,
            current: current.map(|step| (step.arc(), fraction)),
            swing_time,
            stance_time,
            max_offset,
            excluded: foot.lock().filter(|_| is_blocked).map(|lock| lock.pose.translation),
            ..FootholdSearch::new(self, def, index, ideal)
        };
        let (found, candidates) = search.run(ground);
        let facing = self.predict_turn(mid_stance) * self.character_pose.rotation;
        let foot = &mut self.feet[index];
        let Some(found) = found else {
            foot.search_cooldown = SEARCH_COOLDOWN;
            if matches!(reason, StepReason::Scheduled | StepReason::Forced) {
                foot.rejection = Some(candidates[0].verdict).filter(|why| why.is_refusal());
                foot.candidates = candidates;
            }
            if reason == StepReason::Forced && foot.lock().is_some() {
                foot.release(&self.world_from_body);
            }
            return;
        };
        let relative_length = found.arc.from.distance(found.arc.to) / settings.step_length;
        let duration_scale = if is_hanging { relative_length.sqrt().clamp(0.5, 1.0) } else { 1.0 };
        let seconds = settings.step_time * duration_scale;
        let step = Footstep {
            duration: seconds,
            slowdown: found.slowdown,
            from,
            to: found.lock(ground, leg, facing),
            planned_arc: found.arc,
            start_height,
            progress: current.map_or(dt / seconds, |step| step.progress),
            blocked_time: 0.0,
            aim_offset: ideal - found.arc.to,
        };
        (foot.state, foot.rejection, foot.candidates) = (FootState::Stepping(step), None, candidates);
    }
}
