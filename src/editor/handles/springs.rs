//! Handles on the tails of spring bones, and on the ends and radii of spring colliders.

use glam::Vec3;

use super::points::vector_field;
use super::{Drag, DragConstraint, Handle, Owner};
use crate::editor::Staging;
use crate::parts::field::Value;
use crate::parts::{SpringBone, SpringCollider, SpringShape, rounded};
use crate::sim::{SceneNode, largest_scale};

pub(crate) fn of_bone(staging: &Staging, node: &SceneNode, owner: Owner, bone: &SpringBone) -> Vec<Handle> {
    let tail = || vector_field(staging.world_from_object(node), bone.tail, owner, "spring_bone.tail", "tail");
    (bone.tail != Vec3::ZERO).then(tail).into_iter().collect()
}

pub(crate) fn of_collider(
    staging: &Staging,
    node: &SceneNode,
    owner: Owner,
    collider: &SpringCollider,
) -> Vec<Handle> {
    let space = staging.world_from_object(node);
    let mut handles = vec![vector_field(space, collider.offset, owner, "spring_collider.offset", "offset")];
    let (radius, tail) = match &collider.shape {
        SpringShape::Sphere(it) => (it.radius, collider.offset),
        SpringShape::Capsule(it) => {
            handles.push(vector_field(space, it.tail, owner, "spring_collider.shape.tail", "tail"));
            (it.radius, it.tail)
        }
        SpringShape::Plane(_) => return handles,
    };
    let ([a, b], scale) =
        ([collider.offset, tail].map(|end| space.transform_point3(end)), largest_scale(&space));
    let (centre, out) = (a.midpoint(b), (b - a).normalize_or(Vec3::Y).any_orthonormal_vector());
    handles.push(Handle::new(
        centre + out * radius * scale,
        DragConstraint::Line(out),
        "radius",
        move |drag: Drag| {
            let metres = drag.metres((drag.to - centre).dot(out)).max(0.0);
            let radius = Value::Number(rounded(Vec3::splat(metres / scale), 1e5).x);
            (owner.set_field("spring_collider.shape.radius", radius), format!("{metres} m"))
        },
    ));
    handles
}
