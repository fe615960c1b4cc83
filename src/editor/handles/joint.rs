//! Handles on the anchors, limits and cones of joints.

use glam::{Quat, Vec2, Vec3};

use super::points::vector_field;
use super::{DragConstraint, Handle, Owner};
use crate::parts::field::Value;
use crate::parts::{AxisLimits, BallJoint, Joint, JointKind};
use crate::physics::freedoms::TWIST;
use crate::physics::{Cone, JointDef};
use crate::sim::{Scene, SceneNode};

pub(super) fn of_joint(scene: &Scene, node: &SceneNode, owner: Owner, joint: &Joint) -> Vec<Handle> {
    let mut handles =
        vec![vector_field(node.world_from_object, joint.anchor, owner, "joint.anchor", "anchor")];
    if let Some(far) = joint.kind.far_anchor() {
        let space = joint.to.and_then(|id| scene.node(id)).unwrap_or(node).world_from_object;
        handles.push(vector_field(space, far, owner, "joint.kind.far_anchor", "far anchor"));
    }
    let def = scene.def.joints.iter().find(|def| def.object == owner.object && def.nth == owner.which.nth);
    let Some(def) = def else { return handles };
    handles.extend(joint.kind.limits().into_iter().flat_map(|limits| of_limits(scene, def, owner, limits)));
    if let (JointKind::Ball(ball), Some(swing)) = (&joint.kind, def.freedoms().swing) {
        handles.extend(of_cone(scene, def, owner, ball, swing.cone));
    }
    handles
}

fn of_limits(scene: &Scene, def: &JointDef, owner: Owner, limits: AxisLimits) -> [Handle; 2] {
    let (frame, [min, max]) = (def.far.pose, limits.ends);
    let (centre, axis) = (frame.translation, frame.rotation * Vec3::AXES[limits.axis % 3]);
    [("min", "lower limit", min, (f32::MIN, max)), ("max", "upper limit", max, (min, f32::MAX))].map(
        |(end, label, value, allowed)| {
            let path = format!("joint.kind.{}.{end}", limits.field);
            let set = move |value: f32, unit: &str| {
                let value = value.clamp(allowed.0, allowed.1);
                (owner.set_field(&path, Value::Number(value)), format!("{value}{unit}"))
            };
            if limits.axis < TWIST {
                return Handle::new(centre + axis * value, DragConstraint::Line(axis), label, move |drag| {
                    set(drag.metres((drag.to - centre).dot(axis)), " m")
                });
            }
            let zero = frame.rotation * limit_zero(scene, def, limits.axis);
            let out = Quat::from_axis_angle(axis, value.to_radians()) * zero;
            // Counted from where it is, so that it can be dragged on past half a turn.
            Handle::new(centre + out * limit_radius(value), DragConstraint::Plane(axis), label, move |drag| {
                let to = drag.to - centre;
                let turned = to.dot(axis.cross(out)).atan2(to.dot(out)).to_degrees();
                set(drag.degrees(value + turned).clamp(-360.0, 360.0), "°")
            })
        },
    )
}

fn of_cone(scene: &Scene, def: &JointDef, owner: Owner, ball: &BallJoint, cone: Cone) -> Vec<Handle> {
    let (frame, zero) = (def.far.pose, limit_zero(scene, def, TWIST));
    let (centre, axis) = (frame.translation, frame.rotation * cone.direction(Vec2::ZERO));
    let rim = |side: Vec2, half_angle: f32, path: &'static str, label| {
        let at = frame * (cone.direction(side * half_angle) * Handle::LIMIT_RADIUS);
        let normal = frame.rotation * cone.frame * Vec3::new(0.0, -side.y, side.x);
        Handle::new(at, DragConstraint::Plane(normal), label, move |drag| {
            let swing = drag.degrees((drag.to - centre).angle_between(axis).to_degrees()).min(180.0);
            (owner.set_field(path, Value::MaybeNumber(Some(swing))), format!("{swing}°"))
        })
    };
    let side = if ball.cone.is_some() { Vec2::X } else { Vec2::new(zero.y, zero.z) };
    let mut handles = vec![rim(side, cone.half_angles.x, "joint.kind.swing", "swing")];
    if let Some(shape) = &ball.cone {
        handles.push(rim(Vec2::Y, cone.half_angles.y, "joint.kind.cone.across", "swing across"));
        let (upright, across) = (Cone { frame: Quat::IDENTITY, ..cone }, shape.lean_across.to_radians());
        let at = centre + axis * Handle::LIMIT_RADIUS;
        let normal = (frame.rotation
            * upright.direction(Vec2::new(0.0, across + std::f32::consts::FRAC_PI_2)))
        .normalize();
        handles.push(Handle::new(at, DragConstraint::Plane(normal), "lean", move |drag| {
            let lean =
                drag.degrees(upright.tilt(frame.rotation.inverse() * (drag.to - centre)).x.to_degrees());
            (owner.set_field("joint.kind.cone.lean", Value::Number(lean)), format!("{lean}°"))
        }));
    }
    handles
}

/// How far from a joint an angle is drawn, in metres. Past half a turn each way it spirals, so that no two coincide.
pub(crate) fn limit_radius(degrees: f32) -> f32 {
    Handle::LIMIT_RADIUS * (1.0 + (degrees - degrees.clamp(-170.0, 170.0)) / 900.0)
}

/// The direction, in a joint's frames, from which the angles about one of its axes are drawn. A swing's is the X
/// axis. A twist's is toward the body, so that a door's limits show where the door can go.
pub(crate) fn limit_zero(scene: &Scene, joint: &JointDef, axis: usize) -> Vec3 {
    if axis > TWIST {
        return Vec3::X;
    }
    let pose = joint.near.pose;
    let centre = scene.subtree_bounds(joint.object).non_empty().map_or(pose.translation, |it| it.centre());
    let toward = (pose.inverse() * centre).with_x(0.0);
    if toward.length() > 0.01 { toward.normalize() } else { Vec3::Y }
}
