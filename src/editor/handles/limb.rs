//! Handles on a limb's pole and path, and on the limits of its joints. They sit on the limb as it
//! stands at the playhead, where the limits can be judged.

use glam::Vec3;

use super::points::{point, waypoints};
use super::{DragConstraint, Handle, Owner};
use crate::editor::Staging;
use crate::geometry::affine;
use crate::parts::field::Value;
use crate::parts::{Bone, BoneBall, BoneHinge, BoneJoint, Limb, LimbTarget};
use crate::physics::ik::Limit;
use crate::sim::SceneNode;

pub(crate) fn of_limb(staging: &Staging, node: &SceneNode, owner: Owner, limb: &Limb) -> Vec<Handle> {
    let mut handles = match &limb.target {
        LimbTarget::Path(path) => {
            waypoints(node, &path.waypoints, DragConstraint::Free, owner, "limb.target.waypoints")
        }
        _ => Vec::new(),
    };
    if let (Some(pole), Some(posed)) = (&limb.pole, staging.limb(owner.object)) {
        let space = affine(&posed.base().prepend_translation(posed.def.chain.root()));
        handles.push(point(space, pole.at, DragConstraint::Free, "pole", move |to| {
            owner.set_field("limb.pole.at", Value::Vector(to))
        }));
    }
    handles
}

pub(crate) fn of_bone(staging: &Staging, owner: Owner, bone: &Bone) -> Vec<Handle> {
    let Some((limb, link)) = staging.limb_through(owner.object) else { return Vec::new() };
    let frame = limb.joint(link);
    let centre = frame.world_from_rest.translation;
    // A handle that adds the angle that it is turned through to `value`, as far as `range` allows.
    let dial =
        |at: Vec3, axis: Vec3, label, value: f32, range: (f32, f32), set: fn(f32) -> Value, path: String| {
            Handle::new(at, DragConstraint::Plane(axis), label, move |drag| {
                let [from, to] = [at, drag.to].map(|point| (point - centre).reject_from_normalized(axis));
                let turned = from.cross(to).dot(axis).atan2(from.dot(to)).to_degrees();
                let value = drag.degrees(value + turned).clamp(range.0, range.1);
                (owner.set_field(&path, set(value)), format!("{value}°"))
            })
        };
    let mut handles = Vec::new();
    for outline in limb.def.chain.limit_outlines(link, &frame, limb.limit_size()) {
        let (first, last) = (outline.points[0], outline.points[outline.points.len() - 1]);
        let (field, limits, axis) = match (outline.limit, &bone.joint) {
            (Limit::Hinge, BoneJoint::Hinge(BoneHinge { limits: Some(limits), .. })) => {
                ("limits", limits, frame.axis)
            }
            (Limit::Twist, BoneJoint::Ball(BoneBall { twist: Some(limits), .. })) => (
                "twist",
                limits,
                frame.world_from_bone.rotation * (frame.world_from_rest.rotation.inverse() * frame.axis),
            ),
            (Limit::Swing, &BoneJoint::Ball(BoneBall { swing: Some(swing), .. })) => {
                let axis = frame.axis.cross(first - centre).normalize_or(frame.axis.any_orthonormal_vector());
                handles.push(dial(
                    first,
                    axis,
                    "swing",
                    swing,
                    (0.0, 180.0),
                    |it| Value::MaybeNumber(Some(it)),
                    "bone.joint.swing".to_owned(),
                ));
                continue;
            }
            _ => continue,
        };
        // Limits that left out the rest pose would stop the limb from working.
        handles.push(dial(
            first,
            axis,
            "lower limit",
            limits.min,
            (-180.0, 0.0),
            Value::Number,
            format!("bone.joint.{field}.min"),
        ));
        handles.push(dial(
            last,
            axis,
            "upper limit",
            limits.max,
            (0.0, 180.0),
            Value::Number,
            format!("bone.joint.{field}.max"),
        ));
    }
    handles
}
