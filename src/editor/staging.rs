//! Where a scene's objects are at the playhead.

use glam::{Affine3A, Vec3};

use super::Run;
use crate::geometry::{Bounds, Pose, affine};
use crate::parts::ObjectId;
use crate::physics::{BodyIndex, BodyState, ColliderDef, Mount};
use crate::sim::{Scene, SceneNode};

/// The newest scene, posed by the newest run. Just after an edit the run is still of the scene
/// before, so bodies are matched by their objects, and stay where they were until it catches up.
#[derive(Clone, Copy)]
pub struct Staging<'a> {
    pub scene: &'a Scene,
    pub run: Option<&'a Run>,
}

impl<'a> Staging<'a> {
    pub fn state(&self, body: BodyIndex) -> Option<&'a BodyState> {
        let world = &self.run?.moment.world;
        world.stage().body_of(self.scene.def.bodies[body.0].object).map(|body| &world.bodies()[body.0])
    }

    /// How a body has moved since the start. `None` for the world, and at the start.
    pub fn travel(&self, body: Option<BodyIndex>) -> Option<Pose> {
        let body = body.filter(|_| self.run.is_some_and(|run| run.moment.frame.tick > 0))?;
        Some(self.state(body)?.pose * self.scene.def.bodies[body.0].pose.inverse())
    }

    pub fn pose(&self, mount: &Mount) -> Pose {
        self.travel(mount.body).map_or(mount.pose, |travel| travel * mount.pose)
    }

    pub fn world_from_object(&self, node: &SceneNode) -> Affine3A {
        self.travel(node.body)
            .map_or(node.world_from_object, |travel| affine(&travel) * node.world_from_object)
    }

    pub fn origin(&self, node: &SceneNode) -> Vec3 {
        self.world_from_object(node).translation.into()
    }

    pub fn colliders(&self, node: &SceneNode) -> &'a [ColliderDef] {
        &self.scene.def.colliders[node.colliders.clone()]
    }

    /// The box of a node's own look and colliders.
    pub fn bounds(&self, node: &SceneNode) -> Bounds {
        let start = self.scene.bounds_of(node);
        self.travel(node.body).map_or(start, |travel| start.transformed(&affine(&travel)))
    }

    /// The box of some objects and all that is under them. One with no extent counts as a point.
    pub fn bounds_under(&self, objects: &[ObjectId]) -> Bounds {
        let of = |id: ObjectId| {
            let nodes = self.scene.subtree(id);
            let bounds: Bounds = nodes.iter().map(|node| self.bounds(node)).collect();
            bounds.non_empty().unwrap_or_else(|| Bounds::of(nodes.iter().map(|node| self.origin(node))))
        };
        self.scene.topmost(objects).into_iter().map(of).collect()
    }
}
