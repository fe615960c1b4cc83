//! The planner's state machine. It tracks the target with local steps, and when they are stuck it searches
//! for a path, smooths the path and follows it.

use std::ops::Range;

use glam::Vec3A;

use super::path::JointPath;
use super::rrt_connect::RrtConnect;
use crate::def::chain::{Chain, ChainPose, CounterRng};
use crate::ik::collide::MarginLevel;
use crate::ik::report::{Blocker, LimbStatus};
use crate::ik::solve::{Iterate, Solver};
use crate::ik::target::ClampReason;
use crate::ik::track::{Outcome, TrackResult, TrackTask};
use crate::parts::Planning;

/// A search starts when local steps have been stuck for this many ticks in a row.
const STUCK_TICKS: u32 = 2;
/// A search or a path is dropped once the target has moved this fraction of the reach.
const REPLAN_DISTANCE: f32 = 0.15;
/// After giving up, the planner waits this many seconds before a change starts a new search.
const RETRY_DELAY: f32 = 0.25;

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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Planner {
    mode: PlannerMode,
    /// Seconds in the current mode.
    age: f32,
    /// The target that the last search was started for.
    target: Vec3A,
    /// The target and the obstacles' fingerprint a tick ago, to detect a change.
    inputs: (Vec3A, u64),
    /// What local steps were last stuck on.
    blocker: Option<Blocker>,
    /// A search for this target has failed before, so the limb reports `Blocked` while the planner retries.
    failed: bool,
    rng: CounterRng,
}

impl Default for Planner {
    fn default() -> Self {
        Self {
            mode: PlannerMode::Track { stuck_ticks: 0 },
            age: 0.0,
            target: Vec3A::ZERO,
            inputs: (Vec3A::ZERO, 0),
            blocker: None,
            failed: false,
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
        let inputs = (task.target.point, solver.env.fingerprint());
        let changed = std::mem::replace(&mut self.inputs, inputs) != inputs;
        self.age += task.secondary.dt;
        if self.target.distance(task.target.point) > solver.chain.reach * REPLAN_DISTANCE
            && !matches!(self.mode, PlannerMode::Track { .. })
        {
            self.set_mode(PlannerMode::Track { stuck_ticks: 0 });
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
            PlannerMode::Smooth(_) | PlannerMode::Track { .. } => true,
            PlannerMode::GiveUp { .. } => false,
        };
        if is_hopeful {
            Outcome { status: LimbStatus::Stalled, blocker: self.blocker }
        } else {
            Outcome::at_rest(&task.target, iterate.pose.tip(), self.blocker)
        }
    }

    /// Takes local steps. `None` if they do not reach the target and the planner has to plan.
    fn track(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        settings: &Planning,
    ) -> Option<Outcome> {
        let tracked = solver.track(iterate, task, task.target.point);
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
                self.failed &=
                    self.target.distance(task.target.point) <= solver.chain.reach * REPLAN_DISTANCE;
                self.start_search(solver, &iterate.pose, task, settings);
                None
            }
            _ => None,
        }
    }

    fn start_search(&mut self, solver: &Solver, from: &ChainPose, task: &TrackTask, settings: &Planning) {
        let target = &task.target;
        let is_futile =
            target.is_close_enough(from.tip()) || matches!(target.clamp_reason, Some(ClampReason::Buried(_)));
        self.target = target.point;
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
            match &mut self.mode {
                PlannerMode::Search(_) if self.age > settings.patience => {
                    self.failed = true;
                    self.set_mode(PlannerMode::GiveUp { changed });
                }
                PlannerMode::Search(search) => {
                    if let Some(path) = search.advance(solver, &task.target, settings, &mut self.rng) {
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
        (self.mode, self.age) = (mode, 0.0);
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
    pub(crate) fn tip_path(&self, chain: &Chain, from: &ChainPose, visit: impl FnMut(Vec3A)) {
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
            PlannerMode::Search(_) => [1, self.footprint() as u32],
            PlannerMode::Smooth(_) => [2, self.footprint() as u32],
            PlannerMode::Follow(_) => [3, self.footprint() as u32],
            PlannerMode::GiveUp { changed } => [4, u32::from(*changed)],
        };
        words(&mode);
        words(&[self.age.to_bits(), self.rng.0, u32::from(self.failed)]);
    }
}
