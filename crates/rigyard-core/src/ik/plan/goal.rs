//! What a search looks for: a pose with the tip on the target, and perhaps turned as the target is.

use glam::Quat;

use crate::def::chain::{ChainPose, rotation_vector};
use crate::geometry::SimdVec3;
use crate::ik::solve::{Descent, ORIENTATION_TOLERANCE};
use crate::ik::target::ClampedTarget;
use crate::ik::track::TrackTask;

/// A target is another one once it has moved this fraction of the reach, or turned this many radians.
const REPLAN_DISTANCE: f32 = 0.15;
const REPLAN_ANGLE: f32 = 0.35;

#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub target: ClampedTarget,
    pub orientation: Option<Quat>,
}

impl Goal {
    /// A target that the tip cannot get to has no orientation worth searching for.
    pub(super) fn of(task: &TrackTask) -> Self {
        let is_sought = task.secondary.plans_orientation && task.target.clamp_reason.is_none();
        Self { target: task.target, orientation: task.secondary.orientation.filter(|_| is_sought) }
    }

    pub(super) fn place(&self) -> GoalPlace {
        GoalPlace { point: self.target.point, orientation: self.orientation }
    }

    pub(super) fn descent(&self) -> Descent {
        Descent::toward_pose(self.target.point, self.orientation)
    }

    pub(super) fn is_met(&self, pose: &ChainPose) -> bool {
        self.target.is_close_enough(pose.tip())
            && self
                .orientation
                .is_none_or(|wanted| angle_between(wanted, pose.tip_rotation()) <= ORIENTATION_TOLERANCE)
    }
}

/// Where a goal was, in limb space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct GoalPlace {
    pub point: SimdVec3,
    pub orientation: Option<Quat>,
}

impl GoalPlace {
    /// Whether what was learned about one place says nothing of the other.
    pub(super) fn is_far_from(&self, other: &Self, reach: f32) -> bool {
        self.point.distance(other.point) > reach * REPLAN_DISTANCE
            || self
                .orientation
                .zip(other.orientation)
                .is_some_and(|(a, b)| angle_between(a, b) > REPLAN_ANGLE)
    }
}

fn angle_between(a: Quat, b: Quat) -> f32 {
    rotation_vector(a * b.inverse()).length()
}
