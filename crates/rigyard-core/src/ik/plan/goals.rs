//! Clear poses that reach the target, from seeded restarts.

use crate::def::chain::{Posture, Random, Stance};
use crate::ik::aim::Aim;
use crate::ik::collide::Floor;
use crate::ik::solve::{Care, Descent, Solver};

/// The most steps toward the target, first through everything and then among the obstacles.
const BLIND_STEPS: usize = 16;
const CLEAR_STEPS: usize = 12;
/// Restarts stray from the present pose by a share that grows to all over this many, so that the
/// first goals are the least contorted.
const WIDENING: u32 = 8;

/// One restart. `tried` counts those before it.
pub(super) fn restart(
    solver: &mut Solver,
    near: &Posture,
    aim: &Aim,
    tried: u32,
    random: &mut Random,
) -> Option<Stance> {
    let chain = solver.chain;
    let stray = ((tried + 2) as f32 / WIDENING as f32).min(1.0);
    let seed = chain.advance(near, &chain.between(near, &chain.sample(near, random)), stray);

    let care = std::mem::replace(&mut solver.care, Care::Blind);
    let mut spot = solver.spot(solver.stance(seed));
    solver.descend(&mut spot, &mut Descent::toward(aim.point), BLIND_STEPS, f32::MAX);
    solver.care = care;
    if !aim.is_served(spot.stance.tip()) {
        return None;
    }
    let mut spot = solver.push_out(solver.spot(spot.stance), Floor::Resting);
    if solver.is_under(&spot, Floor::Planned) {
        return None;
    }
    solver.descend(&mut spot, &mut Descent::toward(aim.point), CLEAR_STEPS, f32::MAX);
    aim.is_served(spot.stance.tip()).then_some(spot.stance)
}
