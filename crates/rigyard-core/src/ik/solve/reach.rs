//! Damped least squares toward a point.

use glam::Vec3A;

use super::solver::{Solver, Spot};
use crate::def::chain::{Freedom, Step};
use crate::ik::report::Blocker;

/// Iteration ends within this share of the reach. Much lower, and f32 cannot tell.
const CONVERGED: f32 = 4e-6;
/// The damping that is left at the target. Too high and the last of a full stretch takes many steps.
pub(super) const LEAST_DAMPING: f32 = 2e-7;
/// A step that gets no nearer is tried this often, with this much more damping each time.
const MAX_TRIES: usize = 3;
const DAMPING_GROWTH: f32 = 8.0;
/// A step that removes less than this share of the error, or of a stride, has found a local minimum.
const PROGRESS: f32 = 0.02;
/// A chain within this share of its reach from straight has no side to bend to.
const STRAIGHT: f32 = 2e-5;
/// How far each joint of a straight chain is bent to give it a side, in radians.
const FIRST_BEND: f32 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Arrived,
    /// It was still getting nearer when its steps or its turning ran out.
    Unfinished,
    Stuck,
}

/// A run of steps toward one point.
pub(crate) struct Descent {
    pub goal: Vec3A,
    /// Multiplies the damping. It grows where the straight-line model overshoots.
    caution: f32,
    /// What held the last step back.
    pub blocker: Option<Blocker>,
}

impl Descent {
    pub(crate) fn toward(goal: Vec3A) -> Self {
        Self { goal, caution: 1.0, blocker: None }
    }
}

impl Solver<'_> {
    /// Takes up to `steps`, which together turn no joint by more than `turn` radians.
    pub(crate) fn descend(
        &mut self,
        spot: &mut Spot,
        descent: &mut Descent,
        steps: usize,
        turn: f32,
    ) -> Ending {
        let (start, reach) = (spot.stance.posture.clone(), self.chain.reach);
        let mut left = turn;
        for _ in 0..steps {
            let error = spot.stance.tip().distance(descent.goal);
            if error <= reach * CONVERGED {
                return Ending::Arrived;
            }
            let Some(next) = self.step_toward(spot, descent, left) else { return Ending::Stuck };
            let gained = error - next.stance.tip().distance(descent.goal);
            let asked = error.min(reach * self.care.stride()) * (left / self.care.turn()).min(1.0);
            *spot = next;
            if gained < asked * PROGRESS {
                return Ending::Stuck;
            }
            if turn < f32::MAX {
                left = turn - self.chain.widest(&self.chain.between(&start, &spot.stance.posture));
                if left < turn * 0.05 {
                    break;
                }
            }
        }
        Ending::Unfinished
    }

    /// One step that ends nearer to the goal, if there is one.
    pub(crate) fn step_toward(&mut self, from: &Spot, descent: &mut Descent, turn: f32) -> Option<Spot> {
        let error = descent.goal - from.stance.tip();
        let motion = (error / self.chain.reach).clamp_length_max(self.care.stride());
        for _ in 0..MAX_TRIES {
            self.begin_sliding(from);
            // Damping that falls with the error is safe far away and quick close by.
            self.wish_tip(
                &from.stance,
                motion,
                (motion.length_squared() * 0.5 + LEAST_DAMPING) * descent.caution,
            );
            let step = self.solve(None);
            descent.blocker = self.blocker();
            let stance = self.stride(&from.stance, &step, turn / descent.caution.sqrt().min(4.0));
            let is_nearer = |tip: Vec3A| tip.distance_squared(descent.goal) < error.length_squared();
            let landed = if is_nearer(stance.tip()) { self.land(from, stance) } else { None };
            if let Some(spot) = landed.filter(|spot| is_nearer(spot.stance.tip())) {
                descent.caution = (descent.caution / 3.0).max(1.0);
                return Some(spot);
            }
            descent.caution *= DAMPING_GROWTH;
        }
        None
    }

    /// No small step shortens a straight chain. This gives it a side: that of the pole, as far as its
    /// hinges allow.
    pub(crate) fn bend_if_straight(&mut self, spot: &mut Spot, goal: Vec3A, pole: Option<Vec3A>) {
        let (chain, stance) = (self.chain, &spot.stance);
        let (direction, length) = stance.tip().normalize_and_length();
        let straight = chain.reach * (1.0 - STRAIGHT);
        if length < straight || goal.length() >= straight || chain.last_long() == 0 {
            return;
        }
        let axis = pole.and_then(|pole| pole.cross(direction).try_normalize());
        let axis = axis.unwrap_or(direction.any_orthonormal_vector());
        self.begin_sliding(spot);
        let bend = |joint: usize| {
            let along = self.levers[joint] * axis;
            let Freedom::Hinge { span, .. } = chain.links[joint].freedom else { return along };
            let [back, forth] = span.ends().map(|end| (end - stance.posture[joint].0.z).abs());
            let is_one_way = back.max(forth) > back.min(forth) * 2.0;
            Vec3A::Z * (if is_one_way { forth - back } else { along.z }).signum()
        };
        let inner = |joint| {
            if (1..=chain.last_long()).contains(&joint) { bend(joint) * FIRST_BEND } else { Vec3A::ZERO }
        };
        let bends: Step = (0..chain.links.len()).map(inner).collect();
        if let Some(bent) = self.slide(spot, &bends) {
            *spot = bent;
        }
    }
}
