//! What is in a scene, in numbers.

use crate::geometry::Bounds;
use crate::project::{Look, spawns};
use crate::sim::Scene;

/// Of the level, without the copies that its takes spawn.
#[derive(Debug)]
pub struct Summary {
    pub triangles: usize,
    pub collision_triangles: usize,
    /// Of the vertices that are drawn.
    pub bounds: Option<Bounds>,
    pub joints: usize,
    pub animations: usize,
    pub bodies: usize,
    pub colliders: usize,
    pub spawns: usize,
}

impl Summary {
    pub fn of(scene: &Scene) -> Self {
        let nodes = || scene.nodes.iter().take_while(|node| !node.object.id.is_spawned());
        let boxes =
            nodes().filter_map(|node| Some(node.render_mesh.as_ref()?.exact_bounds(&node.world_from_object)));
        let models = nodes().filter_map(|node| match node.object.look {
            Some(Look::Model { source }) => scene.model(source),
            _ => None,
        });
        Self {
            triangles: nodes()
                .filter_map(|node| node.render_mesh.as_ref())
                .map(|it| it.whole.triangles.len())
                .sum(),
            collision_triangles: super::fit::listing::collision_triangles(scene),
            bounds: boxes.collect::<Bounds>().non_empty(),
            joints: models.clone().map(|model| model.joints).sum(),
            animations: models.map(|model| model.animations).sum(),
            bodies: scene.def.level_rows().bodies.len(),
            colliders: nodes().map(|node| node.object.colliders().count()).sum(),
            spawns: spawns(&scene.project.takes).count(),
        }
    }
}
