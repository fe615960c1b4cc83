//! When a limb that has come to rest should stay calm.
//!
//! A clip that sways the root changes the problem a little in every tick. Taken at face value, each change sends
//! the solver off at its speed limit, and sets the planner searching again.

use glam::{Quat, Vec3};

use super::report::LimbStatus;
use crate::geometry::{Pose, SimdVec3};

/// A target that moves slower than this, in reaches or radians a second, is still.
const STILL_SPEED: f32 = 2e-3;
/// The fraction of a position's magnitude that rounding may change it by.
const ROUNDING: f32 = 1e-6;
/// A limb counts as at rest once it has been stalled for this many seconds.
const STALL_SECONDS: f32 = 0.25;
/// With a target that has been still for this many seconds it is calm, whatever its status.
const STILL_SECONDS: f32 = 1.5;
/// After this many seconds at rest, whatever it does next is done gently.
const GENTLE_SECONDS: f32 = 0.6;
/// The problem is a new one when the target has moved this fraction of the reach against the root.
const NEW_PROBLEM_DISTANCE: f32 = 0.15;
/// A limb that has arrived does not search for another pose while it is within this fraction of its reach.
const CONTENT_DISTANCE: f32 = 0.1;
/// It follows at most this many paths for one problem.
const MAX_PATHS: u32 = 3;

/// What is asked of a limb, to tell when that changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Request {
    /// The target in the world, and against the body that carries the limb. It is still if either is.
    pub targets: [Pose; 2],
    pub weight: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Calm {
    request: Request,
    /// The seconds since the request changed, and of those, the seconds stalled and the seconds at rest.
    still_for: f32,
    stalled_for: f32,
    rested_for: Option<f32>,
    /// The root or the clip has moved since the request changed.
    has_swayed: bool,
    problem: Problem,
}

/// What the planner has made of the target and the obstacles as they are, give or take a sway.
#[derive(Clone, Debug, Default, PartialEq)]
struct Problem {
    /// In limb space.
    target: SimdVec3,
    obstacles: u64,
    paths: u32,
    has_arrived: bool,
}

impl Calm {
    /// Starts a tick. `sways` is whether the root or the clip has moved in it.
    pub(super) fn watch_request(&mut self, request: Request, sways: bool, reach: f32, dt: f32) {
        let size = request.targets[0].translation.length();
        let is_same = |(before, now): (&Pose, &Pose)| {
            let turn: Quat = now.rotation * before.rotation.inverse();
            before.translation.distance(now.translation) <= STILL_SPEED * reach * dt + size * ROUNDING
                && turn.xyz().abs().cmple(Vec3::splat(STILL_SPEED * dt + ROUNDING)).all()
        };
        if request.weight != self.request.weight
            || !self.request.targets.iter().zip(&request.targets).any(is_same)
        {
            *self = Self::default();
        }
        self.request = request;
        self.still_for += dt;
        self.has_swayed |= sways;
    }

    pub(super) fn is_calm(&self) -> bool {
        self.has_swayed && (self.rested_for.is_some() || self.still_for > STILL_SECONDS)
    }

    /// Whether the target has been still for long enough to have been reached.
    pub(super) fn has_had_time(&self) -> bool {
        self.still_for > STILL_SECONDS * 2.0
    }

    pub(super) fn is_gentle(&self) -> bool {
        self.has_swayed && self.rested_for.is_some_and(|seconds| seconds > GENTLE_SECONDS)
    }

    /// Whether the planner may start a search. `obstacles` is a hash of where those are in the world.
    pub(super) fn allows_search(
        &mut self,
        target: SimdVec3,
        tip: SimdVec3,
        obstacles: u64,
        reach: f32,
    ) -> bool {
        let problem = &mut self.problem;
        if obstacles != problem.obstacles || target.distance(problem.target) > reach * NEW_PROBLEM_DISTANCE {
            *problem = Problem { target, obstacles, paths: 0, has_arrived: false };
        }
        let is_content = problem.has_arrived && tip.distance(target) < reach * CONTENT_DISTANCE;
        !self.has_swayed || (problem.paths < MAX_PATHS && !is_content)
    }

    /// Ends a tick with the solver's status, and whether a search ended in it.
    pub(super) fn watch_status(&mut self, status: LimbStatus, has_searched: bool, dt: f32) {
        self.stalled_for += if status == LimbStatus::Stalled { dt } else { 0.0 };
        if status != LimbStatus::Moving && (status != LimbStatus::Stalled || self.stalled_for > STALL_SECONDS)
        {
            *self.rested_for.get_or_insert(0.0) += dt;
        }
        match status {
            LimbStatus::Reached => (self.problem.has_arrived, self.problem.paths) = (true, 0),
            LimbStatus::Moving if has_searched => self.problem.paths += 1,
            _ if has_searched => self.problem.paths = MAX_PATHS,
            _ => {}
        }
    }

    pub(super) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        words(&[self.still_for, self.stalled_for, self.rested_for.unwrap_or(-1.0)].map(f32::to_bits));
        words(&[self.has_swayed.into(), self.problem.paths, self.problem.has_arrived.into()]);
    }
}
