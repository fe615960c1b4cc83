//! Joints and their limits for gizmos, drawn from the same coordinates that the solver clamps.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec4};

use crate::def::Cone;
use crate::def::chain::{AngleRange, Chain, JointCoords, JointModel, Limit, Link};
use crate::geometry::Pose;
use crate::parts::Pole;

/// The line segments in an arc or a ring.
const SEGMENTS: usize = 48;
/// Past this many radians each way an arc spirals outward, by `SPIRAL` of its size for each radian, so that no
/// two angles coincide.
const SPIRAL_START: f32 = 3.0;
const SPIRAL: f32 = 0.06;

/// A joint's frames in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointFrame {
    /// The bone's rest pose under its parent's current pose. Limits are fixed in this frame.
    pub world_from_rest: Pose,
    /// The bone's current pose.
    pub world_from_bone: Pose,
    /// A hinge's axis, or the direction of a ball's bone at rest.
    pub axis: Vec3,
}

/// The boundary of the rotations that one limit allows.
#[derive(Clone, Debug, PartialEq)]
pub struct LimitOutline {
    pub limit: Limit,
    /// For a hinge or a twist, an arc from the lower limit to the upper. For a swing, a closed ring.
    pub points: Vec<Vec3>,
    /// The joint's current angle, as a point at the same distance from the joint as `points`.
    pub needle: Vec3,
}

impl Chain {
    /// A pole setting's point in world space.
    pub fn pole_point(&self, base: &Pose, pole: &Pole) -> Vec3 {
        base.transform_point(self.root + pole.at)
    }

    /// Each joint's frames, given each bone's rotation relative to its parent. Missing bones are at rest.
    pub fn joint_frames(&self, base: &Pose, rotations: &[Quat]) -> Vec<JointFrame> {
        let mut parent = Pose::from_parts(base.transform_point(self.root), base.rotation);
        let frame = |(index, link): (usize, &Link)| {
            let turned = |rotation: Quat| Pose::from_parts(parent.translation, parent.rotation * rotation);
            let world_from_rest = turned(link.rest);
            let world_from_bone = turned(rotations.get(index).copied().unwrap_or(link.rest));
            parent =
                Pose::from_parts(world_from_bone.transform_point(link.to_next), world_from_bone.rotation);
            let axis = match link.joint {
                JointModel::Hinge { axis, .. } | JointModel::Free { direction: axis } => axis,
                JointModel::Cone { basis, .. } => basis.z_axis.into(),
            };
            JointFrame { world_from_rest, world_from_bone, axis: world_from_rest.rotation * axis }
        };
        self.links.iter().enumerate().map(frame).collect()
    }

    /// A joint's elliptical or leaning cone, in world space.
    pub fn shaped_cone(&self, link: usize, frame: &JointFrame) -> Option<Cone> {
        let JointModel::Cone { basis, swing, .. } = self.links.get(link)?.joint else { return None };
        let world_from_basis = frame.world_from_rest.rotation * Quat::from_mat3a(&basis);
        swing.shape.map(|cone| Cone { frame: world_from_basis * cone.frame, ..cone })
    }

    /// Outlines a joint's limits, `size` metres out from it. A hinge without limits gives a whole circle, and
    /// a ball without limits gives nothing.
    pub fn limit_outlines(&self, link: usize, frame: &JointFrame, size: f32) -> Vec<LimitOutline> {
        let Some(link) = self.links.get(link) else { return Vec::new() };
        let joint = &link.joint;
        let now = joint.nearest(frame.world_from_rest.rotation.inverse() * frame.world_from_bone.rotation).0;
        let outline = |limit, pointer: Vec3, at: &dyn Fn(f32) -> Vec4| {
            let point = |at: Vec4| {
                let past = (at.z.abs() - SPIRAL_START).max(0.0).copysign(at.z);
                let size = if limit == Limit::Swing { size } else { size * (1.0 + past * SPIRAL) };
                frame.world_from_rest.transform_point(joint.rotation(JointCoords(at)) * pointer * size)
            };
            let points = (0..=SEGMENTS).map(|index| point(at(index as f32 / SEGMENTS as f32))).collect();
            LimitOutline { limit, points, needle: point(now) }
        };
        let arc = |range: AngleRange| {
            let [min, max] = range.ends();
            move |fraction: f32| now.with_z(min + (max - min) * fraction)
        };
        match *joint {
            JointModel::Hinge { axis, range } => {
                // A bone that lies along its hinge sweeps no arc of its own.
                let sweeps = link.direction.cross(axis).length() > 0.1;
                let pointer = if sweeps { link.direction } else { axis.any_orthonormal_vector() };
                vec![outline(Limit::Hinge, pointer, &arc(range))]
            }
            JointModel::Cone { basis, swing, twist } => {
                let ring = |fraction: f32| swing.at(Vec2::from_angle(fraction * TAU)).extend(0.0).extend(0.0);
                let twist = twist.0.map(|_| outline(Limit::Twist, basis.x_axis.into(), &arc(twist)));
                [outline(Limit::Swing, basis.z_axis.into(), &ring)].into_iter().chain(twist).collect()
            }
            JointModel::Free { .. } => Vec::new(),
        }
    }
}
