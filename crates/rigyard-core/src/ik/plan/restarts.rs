//! Goal sampling by random restarts: IK from seeded random configurations, for clear poses that meet the goal.

use super::goal::Goal;
use crate::def::chain::{ChainPose, Configuration, CounterRng};
use crate::ik::collide::MarginLevel;
use crate::ik::solve::{CollisionMode, Solver};

/// The most IK steps with obstacles ignored, and then with obstacles avoided.
const UNCONSTRAINED_STEPS: usize = 16;
const AVOIDING_STEPS: usize = 12;
/// A goal with an orientation gets this many times as many steps.
const POSE_STEPS: usize = 2;
/// The seeds' spread around the current configuration grows to the joints' whole range over this many
/// restarts, so that the first goals are the least contorted.
const WIDENING_RESTARTS: u32 = 8;

/// Why a restart found no pose.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RestartFailure {
    /// It did not meet the goal even with the obstacles ignored.
    Missed,
    Obstructed,
}

/// Runs one restart around `near`. `tried` is the number of earlier restarts.
pub(super) fn sample_goal(
    solver: &mut Solver,
    near: &Configuration,
    goal: &Goal,
    tried: u32,
    rng: &mut CounterRng,
) -> Result<ChainPose, RestartFailure> {
    let chain = solver.chain;
    // Local steps have tried `near` itself for the point, but never for the point and the orientation together.
    let (head_start, steps) = if goal.orientation.is_some() { (0, POSE_STEPS) } else { (2, 1) };
    let spread = ((tried + head_start) as f32 / WIDENING_RESTARTS as f32).min(1.0);
    let seed = chain.integrate(near, &chain.difference(near, &chain.sample(near, rng)), spread);

    let collision_mode = std::mem::replace(&mut solver.collision_mode, CollisionMode::Ignore);
    let mut iterate = solver.with_contacts(solver.pose(seed));
    solver.descend(&mut iterate, &mut goal.descent(), UNCONSTRAINED_STEPS * steps, f32::MAX);
    solver.collision_mode = collision_mode;
    if !goal.is_met(&iterate.pose) {
        return Err(RestartFailure::Missed);
    }
    let mut iterate = solver.depenetrate(solver.with_contacts(iterate.pose), MarginLevel::Resting);
    if solver.violates(&iterate, MarginLevel::Planned) {
        return Err(RestartFailure::Obstructed);
    }
    solver.descend(&mut iterate, &mut goal.descent(), AVOIDING_STEPS * steps, f32::MAX);
    if goal.is_met(&iterate.pose) { Ok(iterate.pose) } else { Err(RestartFailure::Obstructed) }
}
