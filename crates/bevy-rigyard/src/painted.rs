//! The surfaces of an object that is drawn as its colliders, such as a ball or a bare character.

use std::sync::Arc;

use rigyard_core::geometry::{Pose, Solid, affine, split_affine};
use rigyard_runtime::model::{Appearance, Surface};
use rigyard_runtime::project::Look;
use rigyard_runtime::sim::SceneNode;

/// In the object's own space. Any other look has none.
pub(crate) fn surfaces(node: &SceneNode) -> Vec<Surface> {
    let Some(Look::Painted(paint)) = &node.object.look else { return Vec::new() };
    let colliders = node.object.colliders().filter(|it| !it.trigger).flat_map(|collider| {
        let (pose, stretch) = split_affine(&(node.world_from_object * collider.object_from_shape()));
        collider.shape.solids(stretch).into_iter().map(move |solid| (solid, pose))
    });
    let character = node.object.character().map(|character| {
        let pose = split_affine(&node.world_from_object).0 * Pose::from_translation(character.centre());
        (character.shape.solid(), pose)
    });
    let appearance = Arc::new(Appearance::paint(paint.colour.0));
    let surface = |(solid, pose): (Solid, Pose)| {
        let (mut data, object_from_shape) =
            (solid.surface(), node.world_from_object.inverse() * affine(&pose));
        let for_normals = object_from_shape.matrix3.inverse().transpose();
        data.positions.iter_mut().for_each(|it| *it = object_from_shape.transform_point3(*it));
        data.normals.iter_mut().for_each(|it| *it = (for_normals * *it).normalize_or_zero());
        Surface { mesh: Arc::new(data.into()), appearance: appearance.clone() }
    };
    colliders.chain(character).map(surface).filter(|it| !it.mesh.triangles.is_empty()).collect()
}
