//! Planning: follow the target while that works, and when it stalls, find a way and commit to it.

use std::ops::Range;

use glam::Vec3A;

use super::path::Path;
use super::search::Search;
use crate::def::chain::{Chain, Random, Stance};
use crate::ik::aim::Hindrance;
use crate::ik::collide::Floor;
use crate::ik::report::{Blocker, LimbStatus};
use crate::ik::solve::{Solver, Spot};
use crate::ik::track::{Task, Tracked, Verdict};
use crate::parts::Planning;

/// Local steps must be stuck for this many ticks in a row before it looks for another way.
const STUCK_TICKS: u32 = 2;
/// A search or a way is dropped once the target has moved this share of the reach from where it was.
const STALE: f32 = 0.15;
/// After giving up, it waits this many seconds before a change makes it look again.
const RESPITE: f32 = 0.25;

#[derive(Clone, Debug, PartialEq)]
enum Course {
    Track {
        stuck_ticks: u32,
    },
    Search(Box<Search>),
    Smooth(Path),
    Follow(Path),
    /// `changed` is whether anything has moved since.
    GiveUp {
        changed: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Planner {
    course: Course,
    /// Seconds on this course.
    age: f32,
    /// The aim that the course was set for.
    aim: Vec3A,
    /// The aim and the obstacles a tick ago.
    situation: (Vec3A, u64),
    /// What local steps were last stuck on.
    blocker: Option<Blocker>,
    /// It has given up on this aim before, so it stays blocked while it tries again.
    failed: bool,
    random: Random,
}

impl Default for Planner {
    fn default() -> Self {
        Self {
            course: Course::Track { stuck_ticks: 0 },
            age: 0.0,
            aim: Vec3A::ZERO,
            situation: (Vec3A::ZERO, 0),
            blocker: None,
            failed: false,
            random: Random::default(),
        }
    }
}

impl Planner {
    /// Links are pushed out to their clearance when under this. A planned way runs nearer than a
    /// resting limb lies, and must not be pushed off its line for that.
    pub(crate) fn floor(&self) -> Floor {
        if matches!(self.course, Course::Track { .. }) { Floor::Resting } else { Floor::Moving }
    }

    pub(crate) fn step(
        &mut self,
        solver: &mut Solver,
        spot: &mut Spot,
        task: &Task,
        settings: &Planning,
    ) -> Verdict {
        let situation = (task.aim.point, solver.space.fingerprint());
        let changed = std::mem::replace(&mut self.situation, situation) != situation;
        self.age += task.preferences.dt;
        if self.aim.distance(task.aim.point) > solver.chain.reach * STALE
            && !matches!(self.course, Course::Track { .. })
        {
            self.set(Course::Track { stuck_ticks: 0 });
        }
        if let Course::Follow(path) = &mut self.course {
            if path.follow(solver, spot, task.turn) {
                return Verdict::MOVING;
            }
            self.set(Course::Track { stuck_ticks: 0 });
        }
        // With nothing changed, a stuck limb would only grind against what holds it.
        if (changed || matches!(self.course, Course::Track { .. }))
            && let Some(verdict) = self.track(solver, spot, task, settings)
        {
            return verdict;
        }
        self.think(solver, &spot.stance, task, settings, changed);
        let is_hopeful = match &self.course {
            Course::Follow(_) => return Verdict::MOVING,
            Course::Search(search) => !self.failed && search.is_promising() && task.aim.hindrance.is_none(),
            Course::Smooth(_) | Course::Track { .. } => true,
            Course::GiveUp { .. } => false,
        };
        if is_hopeful {
            Verdict { status: LimbStatus::Stalled, blocker: self.blocker }
        } else {
            Verdict::at_rest(&task.aim, spot.stance.tip(), self.blocker)
        }
    }

    /// Takes local steps. `None` if they do not serve, and it has to think.
    fn track(
        &mut self,
        solver: &mut Solver,
        spot: &mut Spot,
        task: &Task,
        settings: &Planning,
    ) -> Option<Verdict> {
        let tracked = solver.track(spot, task, task.aim.point);
        if let Tracked::Stuck(blocker) = tracked {
            self.blocker = blocker;
        }
        match (tracked, &mut self.course) {
            (Tracked::There(verdict), _) => {
                self.failed = false;
                self.set(Course::Track { stuck_ticks: 0 });
                Some(verdict)
            }
            (Tracked::Closing, Course::Track { stuck_ticks }) => {
                *stuck_ticks = 0;
                Some(Verdict::MOVING)
            }
            (Tracked::Stuck(_), Course::Track { stuck_ticks }) if *stuck_ticks + 1 < STUCK_TICKS => {
                *stuck_ticks += 1;
                Some(Verdict::MOVING)
            }
            (Tracked::Stuck(_), Course::Track { .. }) => {
                self.failed &= self.aim.distance(task.aim.point) <= solver.chain.reach * STALE;
                self.start_search(solver, &spot.stance, task, settings);
                None
            }
            _ => None,
        }
    }

    fn start_search(&mut self, solver: &Solver, from: &Stance, task: &Task, settings: &Planning) {
        let aim = &task.aim;
        let is_futile = aim.is_served(from.tip()) || matches!(aim.hindrance, Some(Hindrance::Buried(_)));
        self.aim = aim.point;
        self.set(if is_futile || !(settings.restarts || settings.search) {
            Course::GiveUp { changed: false }
        } else {
            Course::Search(Box::new(Search::from(solver.chain, from)))
        });
    }

    /// Spends what is left of the tick's budget.
    fn think(&mut self, solver: &mut Solver, at: &Stance, task: &Task, settings: &Planning, changed: bool) {
        if let Course::GiveUp { changed: since } = &mut self.course {
            *since |= changed;
            if *since && self.age >= RESPITE {
                self.start_search(solver, at, task, settings);
            }
        }
        // One piece of work is always done, so that the least budget still gets somewhere.
        loop {
            match &mut self.course {
                Course::Search(_) if self.age > settings.patience => {
                    self.failed = true;
                    self.set(Course::GiveUp { changed });
                }
                Course::Search(search) => {
                    if let Some(way) = search.work(solver, &task.aim, settings, &mut self.random) {
                        self.set(Course::Smooth(Path::new(&at.posture, way)));
                    }
                }
                Course::Smooth(path) => {
                    if !path.shorten(solver, &mut self.random) {
                        let path = std::mem::take(path);
                        self.set(Course::Follow(path));
                    }
                }
                _ => break,
            }
            if solver.space.work.units() >= settings.budget {
                break;
            }
        }
    }

    fn set(&mut self, course: Course) {
        (self.course, self.age) = (course, 0.0);
    }

    /// Whether it may yet move of its own accord, though it stands still now.
    pub(crate) fn is_busy(&self) -> bool {
        matches!(
            self.course,
            Course::Search(_) | Course::Smooth(_) | Course::Follow(_) | Course::GiveUp { changed: true }
        )
    }

    /// Visits the points that the tip will go through from here.
    pub(crate) fn tip_path(&self, chain: &Chain, from: &Stance, visit: impl FnMut(Vec3A)) {
        if let Course::Follow(path) = &self.course {
            path.tips(chain, from, visit);
        }
    }

    pub(crate) fn forget(&mut self, colliders: &Range<usize>) {
        if self.blocker.take_if(|blocker| blocker.is_among(colliders)).is_some() {
            // The next tick counts as a change, even if a collider of the same shape has taken its place.
            self.situation = Self::default().situation;
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        match &self.course {
            Course::Search(search) => search.footprint(),
            Course::Smooth(path) | Course::Follow(path) => path.footprint(),
            Course::Track { .. } | Course::GiveUp { .. } => 0,
        }
    }

    pub(crate) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        let course = match &self.course {
            Course::Track { stuck_ticks } => [0, *stuck_ticks],
            Course::Search(_) => [1, self.footprint() as u32],
            Course::Smooth(_) => [2, self.footprint() as u32],
            Course::Follow(_) => [3, self.footprint() as u32],
            Course::GiveUp { changed } => [4, u32::from(*changed)],
        };
        words(&course);
        words(&[self.age.to_bits(), self.random.0, u32::from(self.failed)]);
    }
}
