//! The planner's state machine. It tracks the target with local steps, and when they are stuck it searches
//! for a path, smooths the path and follows it.
//!
//! With an orientation, the search is for a pose that meets both. If that fails, the orientation is waived, and
//! the limb settles for the point. Local steps put the point first, and often lead to the wrong side of a joint's
//! limit, so when such a target jumps the search comes before them.

use std::ops::Range;

use super::goal::{Goal, GoalPlace};
use super::path::JointPath;
use super::rrt_connect::RrtConnect;
use crate::def::chain::{Chain, ChainPose, CounterRng};
use crate::geometry::SimdVec3;
use crate::ik::collide::MarginLevel;
use crate::ik::report::{Blocker, LimbStatus};
use crate::ik::solve::{CollisionMode, Iterate, Solver};
use crate::ik::target::ClampReason;
use crate::ik::track::{Outcome, TrackResult, TrackTask};
use crate::parts::Planning;

/// A search starts when local steps have been stuck for this many ticks in a row.
const STUCK_TICKS: u32 = 2;
/// After giving up, the planner waits this many seconds before a change starts a new search.
const RETRY_DELAY: f32 = 0.25;
/// The same for an orientation. It is longer, since a limb that has its point may be kept there for good.
const WAIVER_SECONDS: f32 = 2.0;
/// A search that comes before local steps may keep the limb waiting this many seconds.
const FIRST_SEARCH_SECONDS: f32 = 0.25;

#[derive(Clone, Debug, PartialEq)]
enum PlannerMode {
    Track {
        stuck_ticks: u32,
    },
    Search(Box<RrtConnect>),
    Smooth(JointPath),
    Follow(JointPath),
    /// `changed` is whether the target or an obstacle has moved since the planner gave up.
    GiveUp {
        changed: bool,
    },
}

/// A search for a point and an orientation together that has failed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Waiver {
    place: GoalPlace,
    /// In seconds.
    age: f32,
    /// Whether the target or an obstacle has moved since.
    changed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Planner {
    mode: PlannerMode,
    /// Seconds in the current mode.
    age: f32,
    /// The target that the last search was started for.
    target: GoalPlace,
    waiver: Option<Waiver>,
    /// The target and the obstacles' fingerprint a tick ago, to detect a change.
    inputs: (GoalPlace, u64),
    /// What local steps were last stuck on.
    blocker: Option<Blocker>,
    /// A search for this target has failed before, so the limb reports `Blocked` while the planner retries.
    failed: bool,
    /// The target is far from where it was a tick ago.
    has_jumped: bool,
    /// The limb holds still for a search that did not wait for local steps to get stuck.
    is_planning_first: bool,
    rng: CounterRng,
}

impl Default for Planner {
    fn default() -> Self {
        Self {
            mode: PlannerMode::Track { stuck_ticks: 0 },
            age: 0.0,
            target: GoalPlace::default(),
            waiver: None,
            inputs: (GoalPlace::default(), 0),
            blocker: None,
            failed: false,
            has_jumped: false,
            is_planning_first: false,
            rng: CounterRng::default(),
        }
    }
}

impl Planner {
    /// The level below which links are depenetrated. A planned path runs nearer to obstacles than a resting
    /// limb lies, and depenetration must not push the limb off the path.
    pub(crate) fn margin_level(&self) -> MarginLevel {
        if matches!(self.mode, PlannerMode::Track { .. }) {
            MarginLevel::Resting
        } else {
            MarginLevel::Moving
        }
    }

    pub(crate) fn step(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        settings: &Planning,
    ) -> Outcome {
        let (place, reach) = (Goal::of(task).place(), solver.chain.reach);
        let inputs = (place, solver.env.fingerprint());
        let before = std::mem::replace(&mut self.inputs, inputs);
        let changed = before != inputs;
        self.age += task.secondary.dt;
        self.waiver.take_if(|waiver| {
            (waiver.age, waiver.changed) = (waiver.age + task.secondary.dt, waiver.changed || changed);
            let is_due = waiver.changed
                && waiver.age >= WAIVER_SECONDS
                && matches!(self.mode, PlannerMode::Track { .. } | PlannerMode::GiveUp { .. });
            is_due || waiver.place.is_far_from(&place, reach)
        });
        if self.target.is_far_from(&place, reach) && !matches!(self.mode, PlannerMode::Track { .. }) {
            self.set_mode(PlannerMode::Track { stuck_ticks: 0 });
        }
        // A target that goes on jumping is only moving fast, and is tracked.
        let had_jumped = std::mem::replace(&mut self.has_jumped, before.0.is_far_from(&place, reach));
        if self.has_jumped
            && !had_jumped
            && self.is_worth_planning_first(solver, &iterate.pose, task, settings)
        {
            self.start_search(solver, &iterate.pose, task, settings);
            self.is_planning_first = true;
        }
        if self.is_planning_first {
            self.plan(solver, &iterate.pose, task, settings, changed);
            match self.mode {
                PlannerMode::Search(_) if self.age > FIRST_SEARCH_SECONDS => {
                    self.set_mode(PlannerMode::Track { stuck_ticks: 0 });
                }
                PlannerMode::Search(_) | PlannerMode::Smooth(_) => return Outcome::MOVING,
                _ => self.is_planning_first = false,
            }
        }
        if let PlannerMode::Follow(path) = &mut self.mode {
            if path.follow(solver, iterate, task.max_angle) {
                return Outcome::MOVING;
            }
            self.set_mode(PlannerMode::Track { stuck_ticks: 0 });
        }
        // With nothing changed, more local steps would only grind a stuck limb against its blocker.
        if (changed || matches!(self.mode, PlannerMode::Track { .. }))
            && let Some(outcome) = self.track(solver, iterate, task, settings)
        {
            return outcome;
        }
        self.plan(solver, &iterate.pose, task, settings, changed);
        let is_hopeful = match &self.mode {
            PlannerMode::Follow(_) => return Outcome::MOVING,
            PlannerMode::Search(search) => {
                !self.failed && search.is_promising() && task.target.clamp_reason.is_none()
            }
            PlannerMode::Smooth(_) => true,
            // The orientation has just been waived.
            PlannerMode::Track { .. } => !task.target.is_reached(iterate.pose.tip()),
            PlannerMode::GiveUp { .. } => false,
        };
        if is_hopeful {
            Outcome { status: LimbStatus::Stalled, blocker: self.blocker }
        } else {
            match Outcome::at_rest(&task.target, iterate.pose.tip(), self.blocker) {
                Outcome { status: LimbStatus::Reached, .. } if !Goal::of(task).is_met(&iterate.pose) => {
                    Outcome { status: LimbStatus::PointOnly, blocker: self.blocker }
                }
                outcome => outcome,
            }
        }
    }

    fn is_worth_planning_first(
        &self,
        solver: &Solver,
        at: &ChainPose,
        task: &TrackTask,
        settings: &Planning,
    ) -> bool {
        let (goal, tip) = (self.goal(task), GoalPlace { point: at.tip(), orientation: None });
        goal.orientation.is_some()
            && settings.restarts
            && solver.collision_mode == CollisionMode::Avoid
            && matches!(self.mode, PlannerMode::Track { .. })
            && tip.is_far_from(&goal.place(), solver.chain.reach)
    }

    /// What a search is to find: the task's goal, without an orientation that has been waived.
    fn goal(&self, task: &TrackTask) -> Goal {
        let goal = Goal::of(task);
        Goal { orientation: goal.orientation.filter(|_| self.waiver.is_none()), ..goal }
    }

    /// Takes local steps. `None` if they do not reach the target and the planner has to plan.
    fn track(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        settings: &Planning,
    ) -> Option<Outcome> {
        let is_seeking_pose = self.goal(task).orientation.is_some() && (settings.restarts || settings.search);
        let tracked = match solver.track(iterate, task, task.target.point) {
            TrackResult::Reached(Outcome { status: LimbStatus::PointOnly, blocker }) if is_seeking_pose => {
                TrackResult::Stuck(blocker)
            }
            // Local steps that only turn the tip further do not end a search.
            TrackResult::Reached(Outcome::MOVING) if is_seeking_pose => TrackResult::Approaching,
            tracked => tracked,
        };
        if let TrackResult::Stuck(blocker) = tracked {
            self.blocker = blocker;
        }
        match (tracked, &mut self.mode) {
            (TrackResult::Reached(outcome), _) => {
                self.failed = false;
                self.set_mode(PlannerMode::Track { stuck_ticks: 0 });
                Some(outcome)
            }
            (TrackResult::Approaching, PlannerMode::Track { stuck_ticks }) => {
                *stuck_ticks = 0;
                Some(Outcome::MOVING)
            }
            (TrackResult::Stuck(_), PlannerMode::Track { stuck_ticks }) if *stuck_ticks + 1 < STUCK_TICKS => {
                *stuck_ticks += 1;
                Some(Outcome::MOVING)
            }
            (TrackResult::Stuck(_), PlannerMode::Track { .. }) => {
                self.failed &= !self.target.is_far_from(&Goal::of(task).place(), solver.chain.reach);
                self.start_search(solver, &iterate.pose, task, settings);
                None
            }
            _ => None,
        }
    }

    fn start_search(&mut self, solver: &Solver, from: &ChainPose, task: &TrackTask, settings: &Planning) {
        let goal = self.goal(task);
        let is_futile = goal.is_met(from) || matches!(goal.target.clamp_reason, Some(ClampReason::Buried(_)));
        self.target = goal.place();
        self.set_mode(if is_futile || !(settings.restarts || settings.search) {
            PlannerMode::GiveUp { changed: false }
        } else {
            PlannerMode::Search(Box::new(RrtConnect::new(solver.chain, from)))
        });
    }

    /// Spends the rest of the tick's budget on searching and smoothing.
    fn plan(
        &mut self,
        solver: &mut Solver,
        at: &ChainPose,
        task: &TrackTask,
        settings: &Planning,
        changed: bool,
    ) {
        if let PlannerMode::GiveUp { changed: since } = &mut self.mode {
            *since |= changed;
            if *since && self.age >= RETRY_DELAY {
                self.start_search(solver, at, task, settings);
            }
        }
        // One iteration always runs, so that even the smallest budget makes progress.
        loop {
            let goal = self.goal(task);
            match &mut self.mode {
                PlannerMode::Search(search)
                    if goal.orientation.is_some()
                        && (search.is_hopeless() || self.age > settings.patience) =>
                {
                    self.waiver = Some(Waiver { place: goal.place(), age: 0.0, changed: false });
                    self.set_mode(PlannerMode::Track { stuck_ticks: 0 });
                }
                PlannerMode::Search(_) if self.age > settings.patience => {
                    self.failed = true;
                    self.set_mode(PlannerMode::GiveUp { changed });
                }
                PlannerMode::Search(search) => {
                    if let Some(path) = search.advance(solver, &goal, settings, &mut self.rng) {
                        self.set_mode(PlannerMode::Smooth(JointPath::new(&at.config, path)));
                    }
                }
                PlannerMode::Smooth(path) => {
                    if !path.try_shortcut(solver, &mut self.rng) {
                        let path = std::mem::take(path);
                        self.set_mode(PlannerMode::Follow(path));
                    }
                }
                _ => break,
            }
            if solver.env.work.units() >= settings.budget {
                break;
            }
        }
    }

    fn set_mode(&mut self, mode: PlannerMode) {
        self.is_planning_first &= !matches!(mode, PlannerMode::Track { .. });
        (self.mode, self.age) = (mode, 0.0);
    }

    pub(crate) fn is_searching(&self) -> bool {
        matches!(self.mode, PlannerMode::Search(_) | PlannerMode::Smooth(_))
    }

    pub(crate) fn is_following(&self) -> bool {
        matches!(self.mode, PlannerMode::Follow(_))
    }

    /// Whether a limb that stands still now may yet move with no new input.
    pub(crate) fn is_busy(&self) -> bool {
        matches!(
            self.mode,
            PlannerMode::Search(_)
                | PlannerMode::Smooth(_)
                | PlannerMode::Follow(_)
                | PlannerMode::GiveUp { changed: true }
        )
    }

    /// Visits the tip's positions along the rest of the path that the limb is following.
    pub(crate) fn tip_path(&self, chain: &Chain, from: &ChainPose, visit: impl FnMut(SimdVec3)) {
        if let PlannerMode::Follow(path) = &self.mode {
            path.visit_tip_positions(chain, from, visit);
        }
    }

    pub(crate) fn forget(&mut self, colliders: &Range<usize>) {
        if self.blocker.take_if(|blocker| blocker.is_among(colliders)).is_some() {
            // The next tick counts as a change, even if a collider of the same shape has taken its place.
            self.inputs = Self::default().inputs;
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        match &self.mode {
            PlannerMode::Search(search) => search.footprint(),
            PlannerMode::Smooth(path) | PlannerMode::Follow(path) => path.footprint(),
            PlannerMode::Track { .. } | PlannerMode::GiveUp { .. } => 0,
        }
    }

    pub(crate) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        let mode = match &self.mode {
            PlannerMode::Track { stuck_ticks } => [0, *stuck_ticks],
            PlannerMode::Search(search) => [1, search.node_count() as u32],
            PlannerMode::Smooth(path) => [2, path.waypoint_count() as u32],
            PlannerMode::Follow(path) => [3, path.waypoint_count() as u32],
            PlannerMode::GiveUp { changed } => [4, u32::from(*changed)],
        };
        words(&mode);
        words(&[self.age.to_bits(), self.rng.0, u32::from(self.failed)]);
        words(&[u32::from(self.has_jumped), u32::from(self.is_planning_first)]);
        self.waiver.inspect(|waiver| words(&[waiver.age.to_bits(), u32::from(waiver.changed)]));
    }
}
