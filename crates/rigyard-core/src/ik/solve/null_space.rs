//! The null-space step: the freedom that the tip's position leaves goes to its orientation first, then to the
//! pole, then to the clip's pose.
//!
//! The priorities are soft. All goals share one QP, in which less damping means a higher priority.

use glam::Quat;

use super::damped_least_squares::MIN_DAMPING;
use super::solver::{Iterate, Solver};
use crate::def::chain::{ChainPose, Configuration, JointStep, rotation_vector};
use crate::geometry::wrapped_angle;
use crate::geometry::{PortableMath, SimdVec3};
use crate::ik::report::Blocker;

/// The tip counts as oriented within this many radians.
pub(crate) const ORIENTATION_TOLERANCE: f32 = 2e-3;
/// The rate at which a fully stiff limb returns to the clip's pose, in 1/s.
const RETURN_RATE: f32 = 20.0;
/// The rate at which the elbow swivels toward the pole, in 1/s.
const POLE_RATE: f32 = 20.0;
/// Neither the clip's pull nor the pole turns the limb faster than this, in radians a second. Too high and
/// the elbow flips as the target crosses the pole; too low and the elbow trails.
const MAX_SPEED: f32 = 2.0;
/// The same for the pull of a pose that meets the target.
const MAX_GUIDED_SPEED: f32 = 6.0;
/// The pole fades out as the sine of its angle from the root-to-tip line falls below this.
const POLE_FADE: f32 = 0.2;
/// The pole also fades as the elbow comes within this fraction of the reach from the root-to-tip line.
const ELBOW_FADE: f32 = 0.01;
/// The damping of a pole at full strength. It must exceed `ORIENTATION_DAMPING`, for the orientation to come
/// first.
const POLE_DAMPING: f32 = 1e-3;
const ORIENTATION_DAMPING: f32 = 1e-5;

#[derive(Clone)]
pub(crate) struct SecondaryGoals {
    pub orientation: Option<Quat>,
    /// The planner may take the tip off its point, to come back in a pose that meets the orientation too.
    pub plans_orientation: bool,
    pub pole: Option<SimdVec3>,
    /// The clip's configuration a tick ago, and now.
    pub clip: [Configuration; 2],
    pub stiffness: f32,
    /// The clip is a pose that meets the target, so there is no reason to return to it slowly.
    pub is_guided: bool,
    pub dt: f32,
}

impl SecondaryGoals {
    /// The rotation from the tip's orientation to the wanted one, as an axis times an angle.
    pub(crate) fn orientation_error(&self, pose: &ChainPose) -> SimdVec3 {
        let orientation_error = |wanted: Quat| rotation_vector(wanted * pose.tip_rotation().inverse()).into();
        self.orientation.map_or(SimdVec3::ZERO, orientation_error)
    }
}

impl Solver<'_> {
    /// Applies the clip's motion, then takes one step that keeps the tip on `goal` and moves toward the
    /// secondary goals. Returns the constraint that held the step back.
    pub(crate) fn null_space_step(
        &mut self,
        iterate: &mut Iterate,
        goal: SimdVec3,
        secondary: &SecondaryGoals,
        max_angle: f32,
    ) -> Option<Blocker> {
        let (chain, [before, now]) = (self.chain, &secondary.clip);
        // A clip that passes a half turn on a hinge of more than one turn has not spun all the way back.
        let short_way = |step: SimdVec3| SimdVec3::new(step.x, step.y, wrapped_angle(step.z));
        // Applying the clip's motion first reproduces the clip exactly wherever the target agrees with it.
        if before != now
            && let Some(played) =
                self.slide(iterate, &chain.difference(before, now).into_iter().map(short_way).collect())
        {
            *iterate = played;
        }
        let pose = &iterate.pose;
        let angle_cap = if secondary.is_guided { MAX_GUIDED_SPEED } else { MAX_SPEED } * secondary.dt;
        let motion = ((goal - pose.tip()) / chain.reach).clamp_length_max(self.collision_mode.max_tip_step());
        self.begin_sliding_qp(iterate);
        self.add_tip_objective(pose, motion, motion.length_squared() * 0.5 + MIN_DAMPING);
        if secondary.orientation.is_some() {
            let orientation_error = secondary.orientation_error(pose);
            let wanted =
                orientation_error.clamp_length_max(max_angle.min(self.collision_mode.max_joint_step()));
            self.add_turn_objective(wanted, orientation_error.length() + ORIENTATION_DAMPING);
        }
        if let Some(pole) = secondary.pole {
            self.add_swivel_objective(pose, pole, (POLE_RATE * secondary.dt).min(0.5), angle_cap);
        }
        let to_clip = chain.difference(&pose.config, now);
        let fraction = (secondary.stiffness * RETURN_RATE * secondary.dt)
            .min(0.5)
            .min(angle_cap / chain.largest_angle(&to_clip));
        let preferred: JointStep = to_clip.iter().map(|&to_clip| to_clip * fraction).collect();
        let step = self.solve(Some(&preferred));
        let blocker = self.blocker();
        if let Some(moved) = self.correct_penetration(iterate, self.clamped_step(pose, &step, max_angle)) {
            *iterate = moved;
        }
        blocker
    }

    /// Adds an objective that swivels the middle of the chain about the root-to-tip line, toward the pole.
    fn add_swivel_objective(&mut self, pose: &ChainPose, pole: SimdVec3, fraction: f32, angle_cap: f32) {
        let (inner, Some(root_to_tip)) = (self.chain.last_nonzero_link(), pose.tip().try_normalize()) else {
            return;
        };
        let middle = pose.points[1..=inner].iter().sum::<SimdVec3>() / inner.max(1) as f32;
        let (outward, bend) = middle.reject_from_normalized(root_to_tip).normalize_and_length();
        let (poleward, sine) =
            pole.normalize_or_zero().reject_from_normalized(root_to_tip).normalize_and_length();
        let strength = (sine / POLE_FADE).min(1.0) * (bend / (self.chain.reach * ELBOW_FADE)).min(1.0);
        if strength < 1e-2 {
            return;
        }
        let tangent = root_to_tip.cross(outward);
        let angle = tangent.dot(poleward).portable_atan2(outward.dot(poleward));
        // The line moves with the tip, and carries the middle by this fraction of the tip's motion.
        let carried = middle.dot(root_to_tip) / pose.tip().length();
        let gradient = |joint: usize| {
            let origin = pose.points[joint];
            let beyond =
                pose.points[1..=inner].iter().skip(joint).map(|&point| point - origin).sum::<SimdVec3>();
            self.jacobians[joint]
                * (beyond / inner as f32 - (pose.tip() - origin) * carried).cross(tangent / bend)
        };
        self.qp.add_objective(
            gradient,
            (angle * fraction).clamp(-angle_cap, angle_cap) * strength,
            POLE_DAMPING / strength.cubed(),
        );
    }
}
