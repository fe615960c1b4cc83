//! What is in a scene, in numbers.

use crate::geometry::Bounds;
use crate::project::Look;
use crate::sim::Scene;

#[derive(Debug)]
pub struct Summary {
    pub triangles: usize,
    /// Of the vertices that are drawn.
    pub bounds: Option<Bounds>,
    pub joints: usize,
    pub animations: usize,
    pub bodies: usize,
    pub colliders: usize,
}

impl Summary {
    pub fn of(scene: &Scene) -> Self {
        let boxes = scene
            .nodes
            .iter()
            .filter_map(|node| Some(node.render_mesh.as_ref()?.exact_bounds(&node.world_from_object)));
        let models = scene.nodes.iter().filter_map(|node| match node.object.look {
            Some(Look::Model { source }) => scene.model(source),
            _ => None,
        });
        Self {
            triangles: scene.triangles(),
            bounds: boxes.collect::<Bounds>().non_empty(),
            joints: models.clone().map(|model| model.joints).sum(),
            animations: models.map(|model| model.animations).sum(),
            bodies: scene.def.bodies.len(),
            colliders: scene.nodes.iter().map(|node| node.object.colliders().count()).sum(),
        }
    }
}
