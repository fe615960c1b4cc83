//! Handles on waypoints, on the anchors and limits of joints, and on the ends of probes.

use glam::{Affine3A, Quat, Vec3};

use super::{Drag, DragConstraint, Handle, Owner};
use crate::geometry::affine;
use crate::parts::field::Value;
use crate::parts::*;
use crate::sim::{Scene, SceneNode};

impl Handle {
    /// How far from a joint its limits are drawn and dragged, in metres.
    pub(crate) const LIMIT_RADIUS: f32 = 0.5;
}

/// A handle on a point that is kept in some object's axes.
pub(super) fn point(
    space: Affine3A,
    local: Vec3,
    track: DragConstraint,
    label: &'static str,
    set: impl Fn(Vec3) -> crate::editor::Edit + Send + Sync + 'static,
) -> Handle {
    Handle::new(space.transform_point3(local), track, label, move |drag: Drag| {
        let local = space.inverse().transform_point3(drag.to).map(|length| drag.metres(length));
        (set(local), format!("{}, {}, {}", local.x, local.y, local.z))
    })
}

fn vector_field(
    space: Affine3A,
    local: Vec3,
    owner: Owner,
    path: &'static str,
    label: &'static str,
) -> Handle {
    point(space, local, DragConstraint::Free, label, move |to| owner.set_field(path, Value::Vector(to)))
}

/// A handle on each point of a list.
pub(super) fn waypoints(
    node: &SceneNode,
    points: &[Vec3],
    track: DragConstraint,
    owner: Owner,
    path: &'static str,
) -> Vec<Handle> {
    let handle = |(index, &local): (usize, &Vec3)| {
        let points = points.to_vec();
        point(unscaled(node), local, track, "waypoint", move |to| {
            let mut points = points.clone();
            points[index] = to;
            owner.set_field(path, Value::Points(points))
        })
    };
    points.iter().enumerate().map(handle).collect()
}

pub(super) fn unscaled(node: &SceneNode) -> Affine3A {
    affine(&node.stance())
}

pub(crate) fn of_body(node: &SceneNode, owner: Owner, body: &Body) -> Vec<Handle> {
    let Body::Kinematic(Kinematics { route: Some(route), .. }) = body else { return Vec::new() };
    waypoints(node, &route.waypoints, DragConstraint::Free, owner, "body.route.waypoints")
}

pub(crate) fn of_probe(node: &SceneNode, owner: Owner, probe: &Probe) -> Vec<Handle> {
    let end = |reach| vector_field(unscaled(node), reach, owner, "probe.query.reach", "reach");
    probe.query.reach().map(end).into_iter().collect()
}

pub(crate) fn of_joint(scene: &Scene, node: &SceneNode, owner: Owner, joint: &Joint) -> Vec<Handle> {
    let mut handles =
        vec![vector_field(node.world_from_object, joint.anchor, owner, "joint.anchor", "anchor")];
    if let Some(far) = joint.kind.far_anchor() {
        let space = joint.to.and_then(|id| scene.node(id)).unwrap_or(node).world_from_object;
        handles.push(vector_field(space, far, owner, "joint.kind.far_anchor", "far anchor"));
    }
    let def = scene.def.joints.iter().find(|def| def.object == owner.object && def.nth == owner.which.nth);
    let Some(def) = def else { return handles };
    let (centre, axis, zero) =
        (def.near.pose.translation, def.near.pose.rotation * Vec3::X, limit_zero(scene, def));
    if let Some((field, [min, max])) = joint.kind.limits() {
        for (end, label, value, allowed) in
            [("min", "lower limit", min, (f32::MIN, max)), ("max", "upper limit", max, (min, f32::MAX))]
        {
            let path = format!("joint.kind.{field}.{end}");
            let set = move |value: f32, unit: &str| {
                let value = value.clamp(allowed.0, allowed.1);
                (owner.set_field(&path, Value::Number(value)), format!("{value}{unit}"))
            };
            handles.push(if matches!(joint.kind, JointKind::Slider(_)) {
                Handle::new(centre + axis * value, DragConstraint::Line(axis), label, move |drag| {
                    set(drag.metres((drag.to - centre).dot(axis)), " m")
                })
            } else {
                let at =
                    centre + Quat::from_axis_angle(axis, value.to_radians()) * zero * Handle::LIMIT_RADIUS;
                Handle::new(at, DragConstraint::Plane(axis), label, move |drag| {
                    let out = drag.to - centre;
                    set(drag.degrees(out.dot(axis.cross(zero)).atan2(out.dot(zero)).to_degrees()), "°")
                })
            });
        }
    }
    if let JointKind::Ball(BallJoint { swing: Some(swing), .. }) = joint.kind {
        let (sin, cos) = swing.to_radians().sin_cos();
        let at = centre + (axis * cos + zero * sin) * Handle::LIMIT_RADIUS;
        handles.push(Handle::new(at, DragConstraint::Plane(axis.cross(zero)), "swing", move |drag| {
            let swing = drag.degrees((drag.to - centre).angle_between(axis).to_degrees()).min(180.0);
            (owner.set_field("joint.kind.swing", Value::MaybeNumber(Some(swing))), format!("{swing}°"))
        }));
    }
    handles
}

/// The direction, at the start, from which a joint's angles are drawn: toward its body, so that a
/// door's limits show where the door can go.
pub(crate) fn limit_zero(scene: &Scene, joint: &crate::physics::JointDef) -> Vec3 {
    let pose = joint.near.pose;
    let centre = scene.subtree_bounds(joint.object).non_empty().map_or(pose.translation, |it| it.centre());
    let toward = (centre - pose.translation).reject_from_normalized(pose.rotation * Vec3::X);
    if toward.length() > 0.01 { toward.normalize() } else { pose.rotation * Vec3::Y }
}
