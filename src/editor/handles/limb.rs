//! Handles on a limb's pole and path, and on the limits of its joints. They sit on the limb as it
//! stands at the playhead, where the limits can be judged.

use glam::{Vec2, Vec3};

use super::points::{point, waypoints};
use super::{DragConstraint, Handle, Owner};
use crate::editor::Staging;
use crate::geometry::affine;
use crate::parts::field::Value;
use crate::parts::{AngleLimits, Bone, BoneBall, BoneHinge, BoneJoint, Limb, LimbTarget, SwingCone};
use crate::physics::Cone;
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
    let (frame, size) = (limb.joint(link), limb.limit_size());
    let dials = Dials { owner, centre: frame.world_from_rest.translation };
    let mut handles = Vec::new();
    for outline in limb.def.chain.limit_outlines(link, &frame, size) {
        let ends = [outline.points[0], outline.points[outline.points.len() - 1]];
        match (outline.limit, &bone.joint) {
            (Limit::Hinge, BoneJoint::Hinge(BoneHinge { limits: Some(limits), .. })) => {
                handles.extend(dials.of_limits("limits", limits, 360.0, ends, frame.axis));
            }
            (Limit::Twist, BoneJoint::Ball(BoneBall { twist: Some(limits), .. })) => {
                let axis =
                    frame.world_from_bone.rotation * (frame.world_from_rest.rotation.inverse() * frame.axis);
                handles.extend(dials.of_limits("twist", limits, 180.0, ends, axis));
            }
            (Limit::Swing, BoneJoint::Ball(BoneBall { swing: Some(swing), cone: shape, .. })) => {
                if let Some((shape, cone)) = shape.as_ref().zip(limb.def.chain.shaped_cone(link, &frame)) {
                    // The solver's axes for a mirrored bone are of the other hand.
                    let is_mirrored = staging
                        .scene
                        .node(owner.object)
                        .is_some_and(|it| it.world_from_object.matrix3.determinant() < 0.0);
                    handles.extend(dials.of_cone(
                        *swing,
                        shape,
                        &cone,
                        size,
                        if is_mirrored { -1.0 } else { 1.0 },
                    ));
                } else {
                    let axis = frame
                        .axis
                        .cross(ends[0] - dials.centre)
                        .normalize_or(frame.axis.any_orthonormal_vector());
                    handles.push(dials.dial(
                        ends[0],
                        axis,
                        "swing",
                        "swing",
                        Value::MaybeNumber(Some(*swing)),
                        [0.0, 180.0],
                    ));
                }
            }
            _ => {}
        }
    }
    handles
}

/// Makes the handles that turn about one joint. None can be dragged so far that the limits leave out the rest
/// pose, which would stop the limb from working.
#[derive(Clone, Copy)]
struct Dials {
    owner: Owner,
    centre: Vec3,
}

impl Dials {
    /// A handle that adds the angle that it is turned through to a field of the joint, as far as the range allows.
    fn dial(
        self,
        at: Vec3,
        axis: Vec3,
        label: &'static str,
        field: &str,
        start: Value,
        [min, max]: [f32; 2],
    ) -> Handle {
        let path = format!("bone.joint.{field}");
        Handle::new(at, DragConstraint::Plane(axis), label, move |drag| {
            let [from, to] = [at, drag.to].map(|point| (point - self.centre).reject_from_normalized(axis));
            let turned = from.cross(to).dot(axis).atan2(from.dot(to)).to_degrees();
            let (mut value, mut degrees) = (start.clone(), 0.0);
            if let Value::Number(angle) | Value::MaybeNumber(Some(angle)) = &mut value {
                *angle = drag.degrees(*angle + turned).max(min).min(max);
                degrees = *angle;
            }
            (self.owner.set_field(&path, value), format!("{degrees}°"))
        })
    }

    fn of_limits(
        self,
        field: &str,
        limits: &AngleLimits,
        most: f32,
        ends: [Vec3; 2],
        axis: Vec3,
    ) -> [Handle; 2] {
        [
            self.dial(
                ends[0],
                axis,
                "lower limit",
                &format!("{field}.min"),
                Value::Number(limits.min),
                [-most, 0.0],
            ),
            self.dial(
                ends[1],
                axis,
                "upper limit",
                &format!("{field}.max"),
                Value::Number(limits.max),
                [0.0, most],
            ),
        ]
    }

    /// Two handles on the rim, and two on the centre line.
    fn of_cone(self, swing: f32, shape: &SwingCone, cone: &Cone, size: f32, handed: f32) -> [Handle; 4] {
        let SwingCone { lean, lean_across, .. } = *shape;
        let across = shape.across.unwrap_or(swing);
        // The share of each half angle that the other lean leaves for this one.
        let room = [(lean_across, across), (lean, swing)]
            .map(|(lean, half_angle)| (1.0 - (lean / half_angle.max(1e-3)).powi(2)).max(1e-6).sqrt());
        let least_swing = if shape.across.is_some() { lean.abs() / room[0] } else { lean.hypot(lean_across) };
        let widths = |least: f32, now: f32| [least.ceil().min(now), 180.0];
        let leans = |most: f32, now: f32| [-1.0, 1.0].map(|side| side * most.floor().max(now.abs()));
        let at = |tilt: Vec2, out: f32| self.centre + cone.direction(tilt * cone.half_angles) * size * out;
        let (toward, sideways) = (cone.frame * Vec3::Z, cone.frame * Vec3::NEG_Y);
        let maybe = |angle| Value::MaybeNumber(Some(angle));
        let (least_across, most) = (lean_across.abs() / room[1], [swing * room[0], across * room[1]]);
        [
            self.dial(at(Vec2::X, 1.0), toward, "swing", "swing", maybe(swing), widths(least_swing, swing)),
            self.dial(
                at(Vec2::Y, 1.0),
                sideways,
                "swing across",
                "cone.across",
                maybe(across),
                widths(least_across, across),
            ),
            self.dial(
                at(Vec2::ZERO, 1.0),
                toward,
                "lean",
                "cone.lean",
                Value::Number(lean),
                leans(most[0], lean),
            ),
            self.dial(
                at(Vec2::ZERO, 0.6),
                sideways * handed,
                "lean across",
                "cone.lean_across",
                Value::Number(lean_across),
                leans(most[1], lean_across),
            ),
        ]
    }
}
