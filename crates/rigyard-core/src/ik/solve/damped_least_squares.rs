//! Damped least squares (Levenberg-Marquardt) iteration of the tip toward a point, or a point and a rotation.

use glam::Quat;

use super::solver::{Iterate, Solver};
use crate::def::chain::{ChainPose, JointModel, JointStep, rotation_vector};
use crate::geometry::SimdVec3;
use crate::ik::report::Blocker;

/// Iteration ends within this fraction of the reach from the goal. Much lower is below f32's precision.
const CONVERGENCE_TOLERANCE: f32 = 4e-6;
/// The damping that remains at zero error. Too high and convergence near full extension takes many steps.
pub(super) const MIN_DAMPING: f32 = 2e-7;
/// A step that does not reduce the error is tried this many times, with the damping multiplied by
/// `DAMPING_GROWTH` each time.
const MAX_TRIES: usize = 3;
const DAMPING_GROWTH: f32 = 8.0;
/// A step that removes less than this fraction of the error that it asked for has found a local minimum.
const MIN_PROGRESS: f32 = 0.02;
/// A chain within this fraction of its reach from full extension is singular: it has no side to bend to.
const STRAIGHT_TOLERANCE: f32 = 2e-5;
/// How far each joint of a straight chain is bent to leave the singularity, in radians.
const INITIAL_BEND: f32 = 0.02;
/// A radian between the tip's rotation and the goal's counts as much as this fraction of the reach.
const TURN_WEIGHT: f32 = 0.2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Termination {
    Converged,
    /// The error was still falling when the steps or the allowed angle ran out.
    Unfinished,
    Stuck,
}

/// The state of one run of iterations toward a point.
pub(crate) struct Descent {
    pub goal: SimdVec3,
    orientation: Option<Quat>,
    /// Multiplies the damping. It grows where the linearisation overshoots.
    damping_scale: f32,
    /// The constraint that held the last step back.
    pub blocker: Option<Blocker>,
}

impl Descent {
    pub(crate) fn toward(goal: SimdVec3) -> Self {
        Self::toward_pose(goal, None)
    }

    pub(crate) fn toward_pose(goal: SimdVec3, orientation: Option<Quat>) -> Self {
        Self { goal, orientation, damping_scale: 1.0, blocker: None }
    }

    /// The turn that the tip has left to make, weighted, in fractions of the reach.
    fn turn_left(&self, pose: &ChainPose) -> SimdVec3 {
        let left = |wanted: Quat| rotation_vector(wanted * pose.tip_rotation().inverse()) * TURN_WEIGHT;
        self.orientation.map_or(SimdVec3::ZERO, |wanted| left(wanted).into())
    }

    fn error_squared(&self, pose: &ChainPose, reach: f32) -> f32 {
        pose.tip().distance_squared(self.goal) + (self.turn_left(pose) * reach).length_squared()
    }

    /// How far a pose is from the goal, in metres.
    pub(crate) fn error(&self, pose: &ChainPose, reach: f32) -> f32 {
        self.error_squared(pose, reach).sqrt()
    }
}

impl Solver<'_> {
    /// Takes up to `steps` steps, which together turn no joint by more than `max_angle` radians.
    pub(crate) fn descend(
        &mut self,
        iterate: &mut Iterate,
        descent: &mut Descent,
        steps: usize,
        max_angle: f32,
    ) -> Termination {
        let (start, reach) = (iterate.pose.config.clone(), self.chain.reach);
        let mut angle_left = max_angle;
        for _ in 0..steps {
            let error = descent.error(&iterate.pose, reach);
            if error <= reach * CONVERGENCE_TOLERANCE {
                return Termination::Converged;
            }
            let Some(next) = self.step_toward(iterate, descent, angle_left) else {
                return Termination::Stuck;
            };
            let gained = error - descent.error(&next.pose, reach);
            let asked = error.min(reach * self.collision_mode.max_tip_step())
                * (angle_left / self.collision_mode.max_joint_step()).min(1.0);
            *iterate = next;
            if gained < asked * MIN_PROGRESS {
                return Termination::Stuck;
            }
            if max_angle < f32::MAX {
                angle_left = max_angle
                    - self.chain.largest_angle(&self.chain.difference(&start, &iterate.pose.config));
                if angle_left < max_angle * 0.05 {
                    break;
                }
            }
        }
        Termination::Unfinished
    }

    /// Takes one step that ends nearer to the goal. `None` if no damping gives one.
    pub(crate) fn step_toward(
        &mut self,
        from: &Iterate,
        descent: &mut Descent,
        max_angle: f32,
    ) -> Option<Iterate> {
        let (reach, max_step) = (self.chain.reach, self.collision_mode.max_tip_step());
        let motion = ((descent.goal - from.pose.tip()) / reach).clamp_length_max(max_step);
        let turn = descent
            .turn_left(&from.pose)
            .clamp_length_max(self.collision_mode.max_joint_step() * TURN_WEIGHT * 2.0);
        let before = descent.error_squared(&from.pose, reach);
        for _ in 0..MAX_TRIES {
            self.begin_sliding_qp(from);
            // Damping in proportion to the squared error is stable far from the goal and converges quickly
            // near it.
            let damping = ((motion.length_squared() + turn.length_squared()) * 0.5 + MIN_DAMPING)
                * descent.damping_scale;
            self.add_tip_objective(&from.pose, motion, damping);
            if descent.orientation.is_some() {
                self.add_turn_objective(turn / TURN_WEIGHT, damping / (TURN_WEIGHT * TURN_WEIGHT));
            }
            let step = self.solve(None);
            descent.blocker = self.blocker();
            let pose =
                self.clamped_step(&from.pose, &step, max_angle / descent.damping_scale.sqrt().min(4.0));
            let is_nearer = |pose: &ChainPose| descent.error_squared(pose, reach) < before;
            let corrected = if is_nearer(&pose) { self.correct_penetration(from, pose) } else { None };
            if let Some(iterate) = corrected.filter(|iterate| is_nearer(&iterate.pose)) {
                descent.damping_scale = (descent.damping_scale / 3.0).max(1.0);
                return Some(iterate);
            }
            descent.damping_scale *= DAMPING_GROWTH;
        }
        None
    }

    /// No small step shortens a straight chain, since its Jacobian is singular. This bends the chain a
    /// little, toward the pole as far as its hinges allow.
    pub(crate) fn bend_if_straight(&mut self, iterate: &mut Iterate, goal: SimdVec3, pole: Option<SimdVec3>) {
        let (chain, pose) = (self.chain, &iterate.pose);
        let (direction, length) = pose.tip().normalize_and_length();
        let straight = chain.reach * (1.0 - STRAIGHT_TOLERANCE);
        if length < straight || goal.length() >= straight || chain.last_nonzero_link() == 0 {
            return;
        }
        let axis = pole.and_then(|pole| pole.cross(direction).try_normalize());
        let axis = axis.unwrap_or(direction.any_orthonormal_vector());
        self.begin_sliding_qp(iterate);
        let bend = |joint: usize| {
            let along = self.jacobians[joint] * axis;
            let JointModel::Hinge { range, .. } = chain.links[joint].joint else { return along };
            let [back, forth] = range.ends().map(|end| (end - pose.config[joint].0.z).abs());
            let is_one_way = back.max(forth) > back.min(forth) * 2.0;
            SimdVec3::Z * (if is_one_way { forth - back } else { along.z }).signum()
        };
        let inner = |joint| {
            if (1..=chain.last_nonzero_link()).contains(&joint) {
                bend(joint) * INITIAL_BEND
            } else {
                SimdVec3::ZERO
            }
        };
        let bends: JointStep = (0..chain.links.len()).map(inner).collect();
        if let Some(bent) = self.slide(iterate, &bends) {
            *iterate = bent;
        }
    }
}
