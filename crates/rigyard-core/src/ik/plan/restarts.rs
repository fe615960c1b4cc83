//! Goal sampling by random restarts: IK from seeded random configurations, for clear poses that reach the
//! target.

use crate::def::chain::{ChainPose, Configuration, CounterRng};
use crate::ik::collide::MarginLevel;
use crate::ik::solve::{CollisionMode, Descent, Solver};
use crate::ik::target::ClampedTarget;

/// The most IK steps with obstacles ignored, and then with obstacles avoided.
const UNCONSTRAINED_STEPS: usize = 16;
const AVOIDING_STEPS: usize = 12;
/// The seeds' spread around the current configuration grows to the joints' whole range over this many
/// restarts, so that the first goals are the least contorted.
const WIDENING_RESTARTS: u32 = 8;

/// Runs one restart around `near`. `tried` is the number of earlier restarts.
pub(super) fn sample_goal(
    solver: &mut Solver,
    near: &Configuration,
    target: &ClampedTarget,
    tried: u32,
    rng: &mut CounterRng,
) -> Option<ChainPose> {
    let chain = solver.chain;
    let spread = ((tried + 2) as f32 / WIDENING_RESTARTS as f32).min(1.0);
    let seed = chain.integrate(near, &chain.difference(near, &chain.sample(near, rng)), spread);

    let collision_mode = std::mem::replace(&mut solver.collision_mode, CollisionMode::Ignore);
    let mut iterate = solver.with_contacts(solver.pose(seed));
    solver.descend(&mut iterate, &mut Descent::toward(target.point), UNCONSTRAINED_STEPS, f32::MAX);
    solver.collision_mode = collision_mode;
    if !target.is_close_enough(iterate.pose.tip()) {
        return None;
    }
    let mut iterate = solver.depenetrate(solver.with_contacts(iterate.pose), MarginLevel::Resting);
    if solver.violates(&iterate, MarginLevel::Planned) {
        return None;
    }
    solver.descend(&mut iterate, &mut Descent::toward(target.point), AVOIDING_STEPS, f32::MAX);
    target.is_close_enough(iterate.pose.tip()).then_some(iterate.pose)
}
