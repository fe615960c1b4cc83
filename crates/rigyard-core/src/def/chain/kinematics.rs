//! A chain's configuration space and forward kinematics.
//!
//! Positions are in limb space: the base's axes, with the root joint at the origin. So f32 is precise enough
//! however far from the world's origin the limb is.

use arrayvec::ArrayVec;
use glam::Quat;

use super::joint::{JointCoords, JointModel};
use super::links::{Chain, Link, MAX_LINKS};
use super::rng::CounterRng;
use crate::geometry::{PortableMath, SimdVec3};

pub(crate) type PerLink<T> = ArrayVec<T, MAX_LINKS>;
/// Each joint's coordinates.
pub(crate) type Configuration = PerLink<JointCoords>;
/// A change to each joint's coordinates.
pub(crate) type JointStep = PerLink<SimdVec3>;
/// Each joint's position, and then the tip's.
pub(crate) type JointPositions = ArrayVec<SimdVec3, { MAX_LINKS + 1 }>;

/// A configuration with its forward kinematics.
#[derive(Clone, Debug)]
pub(crate) struct ChainPose {
    pub config: Configuration,
    /// Each joint's rotation from its rest pose.
    pub(crate) joint_rotations: PerLink<Quat>,
    /// Each link's rotation in limb space.
    pub rotations: PerLink<Quat>,
    pub points: JointPositions,
}

impl ChainPose {
    pub(crate) fn tip(&self) -> SimdVec3 {
        self.points[self.points.len() - 1]
    }

    /// The farthest that any joint or the tip is from its position in another pose.
    pub(crate) fn max_displacement(&self, other: &Self) -> f32 {
        self.points.iter().zip(&other.points).map(|(a, b)| a.distance_squared(*b)).fold(0.0, f32::max).sqrt()
    }

    pub(crate) fn tip_rotation(&self) -> Quat {
        self.rotations[self.rotations.len() - 1]
    }
}

impl Chain {
    fn joints(&self) -> impl Iterator<Item = &JointModel> {
        self.links.iter().map(|link| &link.joint)
    }

    pub(crate) fn rest_config(&self) -> Configuration {
        self.joints().map(JointModel::rest).collect()
    }

    /// The configuration within the limits that is nearest to some rotations from the rest pose.
    pub(crate) fn nearest_config(&self, joint_rotations: &[Quat]) -> Configuration {
        self.joints()
            .zip(joint_rotations)
            .map(|(joint, &joint_rotation)| joint.nearest(joint_rotation))
            .collect()
    }

    pub(crate) fn joint_rotations(&self, config: &[JointCoords]) -> impl Iterator<Item = Quat> {
        self.joints().zip(config).map(|(joint, &coords)| joint.rotation(coords))
    }

    /// Computes the joints' positions. `visit` receives each link's rotation in limb space.
    #[inline]
    pub(crate) fn forward_kinematics(
        &self,
        joint_rotations: impl Iterator<Item = Quat>,
        mut visit: impl FnMut(Quat),
    ) -> JointPositions {
        let (mut rotation, mut point) = (Quat::IDENTITY, SimdVec3::ZERO);
        let mut points = JointPositions::new();
        points.push(point);
        for (link, joint_rotation) in self.links.iter().zip(joint_rotations) {
            rotation *= link.rest * joint_rotation;
            point += rotation * SimdVec3::from(link.to_next);
            visit(rotation);
            points.push(point);
        }
        points
    }

    pub(crate) fn pose(&self, config: Configuration) -> ChainPose {
        let (joint_rotations, mut rotations): (PerLink<_>, _) =
            (self.joint_rotations(&config).collect(), PerLink::new());
        let points =
            self.forward_kinematics(joint_rotations.iter().copied(), |rotation| rotations.push(rotation));
        ChainPose { config, joint_rotations, rotations, points }
    }

    /// Applies a fraction of a step, and clamps the result to the limits.
    pub(crate) fn integrate(&self, from: &[JointCoords], step: &[SimdVec3], fraction: f32) -> Configuration {
        let joints = self.joints().zip(from).zip(step);
        joints.map(|((joint, &coords), &step)| joint.integrate(coords, step * fraction)).collect()
    }

    /// The step that takes `from` to `to`.
    pub(crate) fn difference(&self, from: &[JointCoords], to: &[JointCoords]) -> JointStep {
        self.joints().zip(from).zip(to).map(|((joint, &from), &to)| joint.difference(from, to)).collect()
    }

    /// An upper bound on the angle that a step turns each joint by, in radians.
    pub(crate) fn angle_bounds(&self, step: &[SimdVec3]) -> impl Iterator<Item = f32> {
        self.joints().zip(step).map(|(joint, &step)| joint.angle_bound(step))
    }

    /// The largest of the angle bounds, which sets the step's duration under the speed limit.
    pub(crate) fn largest_angle(&self, step: &[SimdVec3]) -> f32 {
        self.angle_bounds(step).fold(0.0, f32::max)
    }

    /// Roughly how far a step moves the links, in metres. It assumes that the joints' contributions are
    /// perpendicular and that the chain is half folded.
    pub(crate) fn estimate_travel(&self, step: &[SimdVec3]) -> f32 {
        let mut beyond = self.reach;
        let mut squared = 0.0;
        for (link, step) in self.links.iter().zip(step) {
            squared += step.length_squared() * ((beyond + link.length) * 0.5).squared();
            beyond -= link.length;
        }
        squared.sqrt()
    }

    /// A random configuration within the limits. Joints with no mobility keep their coordinates from `fixed`.
    pub(crate) fn sample(&self, fixed: &[JointCoords], rng: &mut CounterRng) -> Configuration {
        let joint = |index: usize| {
            let link = &self.links[index];
            // A link is a capsule, so its twist matters only if it aims the next joint's hinge.
            let aims = |next: &Link| matches!(next.joint, JointModel::Hinge { .. });
            let twisted = self.links.get(index + 1).is_some_and(aims);
            if link.mobility > 0.0 { link.joint.sample(twisted, rng) } else { fixed[index] }
        };
        (0..self.links.len()).map(joint).collect()
    }
}
