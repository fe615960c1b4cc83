//! Tracking: following the target by local steps. Every avoidance mode does this when nothing is in the way.

use super::collide::MarginLevel;
use super::report::{Blocker, LimbStatus};
use super::solve::{
    CollisionMode, Descent, Iterate, ORIENTATION_TOLERANCE, SecondaryGoals, Solver, Termination,
};
use super::target::{ClampReason, ClampedTarget};
use crate::def::chain::{Chain, ChainPose};
use crate::geometry::SimdVec3;

/// The most solver steps in one tick. A moving target takes two or three; a jump without a speed limit, more.
const MAX_STEPS: usize = 12;
/// A move that fails its sweep is halved this many times before the limb stays where it is.
const MAX_HALVINGS: usize = 3;
/// A limb that is on target and would turn slower than this, in radians a second, stays exactly still.
const REST_SPEED: f32 = 2e-3;
/// A tip that makes less than this fraction of the turn that a tick allows has turned as far as local steps take it.
const MIN_TURN_PROGRESS: f32 = 0.05;
/// A null-space step that breaks the speed limit is cut to each of these fractions of the limit in turn.
const NULL_SPACE_BACKOFF: [f32; 3] = [0.85, 0.5, 0.1];

/// What is asked of a limb in one tick, in limb space.
#[derive(Clone)]
pub(super) struct TrackTask {
    pub target: ClampedTarget,
    pub(crate) secondary: SecondaryGoals,
    /// The most that a joint may turn, in radians.
    pub(crate) max_angle: f32,
    /// The tip was on its target a tick ago, so the null-space step may run.
    pub(crate) was_on_target: bool,
}

impl TrackTask {
    /// The task for one of several equal substeps of the tick, with that substep's part of the clip's motion.
    pub(super) fn substep(&self, chain: &Chain, substep: usize, substeps: usize) -> Self {
        let (mut task, [before, now]) = (self.clone(), &self.secondary.clip);
        if substeps > 1 && before != now {
            let step = chain.difference(before, now);
            task.secondary.clip = [substep, substep + 1]
                .map(|end| chain.integrate(before, &step, end as f32 / substeps as f32));
        }
        task.secondary.dt /= substeps as f32;
        Self { max_angle: self.max_angle / substeps as f32, ..task }
    }
}

/// The status that a tick ends with, and its cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Outcome {
    pub status: LimbStatus,
    pub blocker: Option<Blocker>,
}

impl Outcome {
    pub(super) const MOVING: Self = Self { status: LimbStatus::Moving, blocker: None };

    /// The outcome for a limb that can get no nearer.
    pub(super) fn at_rest(target: &ClampedTarget, tip: SimdVec3, blocker: Option<Blocker>) -> Self {
        let blocker = match target.clamp_reason {
            Some(ClampReason::Reach) => None,
            Some(ClampReason::Surface(blocker) | ClampReason::Buried(blocker)) => Some(blocker),
            None if target.is_reached(tip) => return Self { status: LimbStatus::Reached, blocker: None },
            None => blocker,
        };
        Self::unreached(blocker)
    }

    fn unreached(blocker: Option<Blocker>) -> Self {
        Self { status: if blocker.is_some() { LimbStatus::Blocked } else { LimbStatus::OutOfReach }, blocker }
    }
}

pub(super) enum TrackResult {
    /// The tip is at the tracked point.
    Reached(Outcome),
    Approaching,
    Stuck(Option<Blocker>),
}

impl Solver<'_> {
    /// Moves the tip toward a point, which is the task's target or a point on the way to it.
    pub(super) fn track(&mut self, iterate: &mut Iterate, task: &TrackTask, point: SimdVec3) -> TrackResult {
        let (chain, secondary, max_angle) = (self.chain, &task.secondary, task.max_angle);
        let (mut to, mut descent, mut blocker) = (iterate.clone(), Descent::toward(point), None);
        self.bend_if_straight(&mut to, point, secondary.pole);
        if task.was_on_target {
            blocker = self.null_space_step(&mut to, point, secondary, max_angle);
        }
        let mut termination = self.descend(&mut to, &mut descent, MAX_STEPS, max_angle);
        // Over the speed limit, cut back the null-space step and not the tip's motion. Otherwise the tip
        // would come off its target every other tick.
        for fraction in NULL_SPACE_BACKOFF.into_iter().filter(|_| task.was_on_target) {
            let step = chain.difference(&iterate.pose.config, &to.pose.config);
            let excess = chain.largest_angle(&step) / max_angle;
            if excess <= 1.0 {
                break;
            }
            to = self
                .slide(iterate, &step.iter().map(|&it| it * (fraction / excess)).collect())
                .unwrap_or_else(|| iterate.clone());
            descent = Descent::toward(point);
            termination = self.descend(&mut to, &mut descent, MAX_STEPS, max_angle);
        }
        let is_at_point = |pose: &ChainPose| pose.tip().distance(point) <= task.target.tolerance;
        let angle_moved = chain.largest_angle(&chain.difference(&iterate.pose.config, &to.pose.config));
        let is_still = angle_moved < REST_SPEED * secondary.dt
            && (termination == Termination::Stuck
                || iterate.pose.tip().distance(point) < task.target.tolerance * 0.1);
        let error_before = secondary.orientation_error(&iterate.pose).length();
        let moved = is_still || self.move_toward(iterate, to, max_angle);
        if !is_at_point(&iterate.pose) {
            return if moved && termination != Termination::Stuck {
                TrackResult::Approaching
            } else {
                TrackResult::Stuck(descent.blocker)
            };
        }
        let outcome = Outcome::at_rest(&task.target, iterate.pose.tip(), None);
        let error_after = secondary.orientation_error(&iterate.pose).length();
        TrackResult::Reached(
            if error_after <= ORIENTATION_TOLERANCE || outcome.status != LimbStatus::Reached {
                outcome
            } else if !task.was_on_target
                || error_before - error_after > error_after.min(max_angle) * MIN_TURN_PROGRESS
            {
                Outcome::MOVING
            } else {
                Outcome { status: LimbStatus::PointOnly, blocker }
            },
        )
    }

    /// Moves as far toward `to` as the speed limit allows and a sweep proves clear. False if the limb could
    /// not move.
    pub(super) fn move_toward(&mut self, iterate: &mut Iterate, to: Iterate, max_angle: f32) -> bool {
        let step = self.chain.difference(&iterate.pose.config, &to.pose.config);
        let fraction = (max_angle / self.chain.largest_angle(&step)).min(1.0);
        let mut full_move = (fraction == 1.0).then_some(to);
        for halvings in 0..=MAX_HALVINGS {
            let partial =
                || self.chain.integrate(&iterate.pose.config, &step, fraction / (1 << halvings) as f32);
            let to = full_move.take().unwrap_or_else(|| self.with_contacts(self.pose(partial())));
            if self.is_move_allowed(iterate, &to) {
                *iterate = to;
                return true;
            }
        }
        false
    }

    pub(super) fn is_move_allowed(&self, from: &Iterate, to: &Iterate) -> bool {
        // A renderer draws depenetration and this move as one motion, which could cut the corner between
        // them.
        let mut starts = std::iter::once(&from.pose).chain(&self.pushed_from);
        self.collision_mode == CollisionMode::Ignore
            || (!self.violates(to, MarginLevel::Moving)
                && starts.all(|start| self.env.is_move_clear(start, &to.pose)))
    }
}
