//! A ragdoll's joints, from the ranges of its bones.

use glam::{Quat, Vec3};

use super::bodies::in_one_chain;
use crate::analysis::rig::{Anatomy, JointRange, Role};
use crate::geometry::rigid_part;
use crate::parts::*;
use crate::sim::SceneNode;

/// A joint that stands for several of a spine, a neck or a tail is widened up to this many degrees.
const WIDEST_SUM: f32 = 50.0;

/// From a body to the one `above` it.
pub(super) fn of_body(anatomy: &Anatomy, node: &SceneNode, above: ObjectId) -> Joint {
    let bone = node.object.id;
    let own_from_world = rigid_part(&node.world_from_object).rotation.inverse();
    let own = |direction: Vec3| rounded(own_from_world * direction, 1e4);
    let kind = match anatomy.range(bone) {
        None => JointKind::Fixed,
        Some(JointRange::Hinge { axis, min, max }) => {
            let limits = Some(TurnLimits::firm(min.round(), max.round()));
            JointKind::Hinge(Hinge { axis: own(axis), limits, ..Hinge::default() })
        }
        Some(JointRange::Ball { along, centre, wide, swing, twist }) => {
            let joints = stands_for(anatomy, bone, above);
            let widened =
                |angle: f32| (angle.abs() * joints).min(angle.abs().max(WIDEST_SUM)).ceil().copysign(angle);
            let lean = Quat::from_rotation_arc(along, centre);
            let toward = (lean.inverse() * wide).reject_from_normalized(along).normalize_or(wide);
            let tilt = lean.to_scaled_axis().cross(along).map(f32::to_degrees);
            let cone = SwingCone {
                toward: own(toward),
                across: Some(widened(swing[1])).filter(|&across| across != widened(swing[0])),
                lean: tilt.dot(toward).round() + 0.0,
                lean_across: tilt.dot(along.cross(toward)).round() + 0.0,
            };
            JointKind::Ball(BallJoint {
                axis: own(along),
                swing: Some(widened(swing[0])),
                cone: Some(cone),
                twist: Some(TurnLimits::firm(widened(twist[0]), widened(twist[1]))),
                ..BallJoint::default()
            })
        }
    };
    Joint { kind, to: Some(above), ..Joint::default() }
}

/// How many joints of a spine, a neck or a tail bend at this one, since those above it are merged.
fn stands_for(anatomy: &Anatomy, bone: ObjectId, above: ObjectId) -> f32 {
    let Some(role) = anatomy.role(bone).filter(|it| !matches!(it, Role::Limb { .. })) else { return 1.0 };
    let is_alike = |other: Role| {
        in_one_chain(role, other) && matches!(role, Role::Spine(_)) == matches!(other, Role::Spine(_))
    };
    let between =
        std::iter::successors(Some(bone), |&it| anatomy.parent_role(it)).take_while(|&it| it != above);
    between.filter(|&it| anatomy.role(it).is_some_and(is_alike)).count().max(1) as f32
}
