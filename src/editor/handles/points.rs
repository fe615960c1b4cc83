//! Handles on waypoints and on the ends of probes.

use glam::{Affine3A, Vec3};

use super::{Drag, DragConstraint, Handle, Owner};
use crate::geometry::affine;
use crate::parts::field::Value;
use crate::parts::*;
use crate::sim::SceneNode;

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

pub(super) fn vector_field(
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
