//! Where a scene's objects are at the playhead.

use glam::{Affine3A, Vec3};

use super::Run;
use crate::geometry::{Bounds, Pose, affine};
use crate::model::Surface;
use crate::parts::ObjectId;
use crate::physics::{BodyIndex, BodyState, ColliderDef, Frame, Mount, Status};
use crate::sim::{Scene, SceneNode};

/// The newest scene, posed by the newest run. Just after an edit the run is still of the scene
/// before, so bodies are matched by their objects, and stay where they were until it catches up.
#[derive(Clone, Copy)]
pub struct Staging<'a> {
    pub scene: &'a Scene,
    pub(crate) run: Option<&'a Run>,
    /// The run's own, or one made from it with a limb settled.
    pub frame: Option<&'a Frame>,
    /// What isolating has put out of sight.
    pub(crate) set_aside: Option<&'a crate::geometry::QuickSet<ObjectId>>,
}

impl<'a> Staging<'a> {
    /// The scene before anything has moved it.
    pub(crate) fn at_rest(scene: &'a Scene) -> Self {
        Self { scene, run: None, frame: None, set_aside: None }
    }

    /// Whether an object is in the world. One of a spawned copy is so only from its spawn to its despawn.
    pub fn has(&self, object: ObjectId) -> bool {
        !object.is_spawned() || self.frame.is_some_and(|frame| frame.has(object))
    }

    /// Whether a node is drawn and can be picked.
    pub fn shows(&self, node: &SceneNode) -> bool {
        node.visible
            && self.has(node.object.id)
            && !self.set_aside.is_some_and(|it| it.contains(&node.object.id))
    }

    pub(crate) fn state(&self, body: BodyIndex) -> Option<&'a BodyState> {
        let body = self.run?.moment.world.cooked().body_of(self.scene.def.bodies[body.0].object)?;
        self.frame?.bodies.get(body.0).filter(|state| state.status != Status::Absent)
    }

    /// How a body has moved since the start. `None` for the world, and at the start, when only a
    /// clip can have moved it.
    pub(crate) fn travel(&self, body: Option<BodyIndex>) -> Option<Pose> {
        let body = body.filter(|body| {
            self.frame.is_some_and(|it| it.tick > 0) || self.scene.def.bodies[body.0].bone.is_some()
        })?;
        Some(self.state(body)?.pose * self.scene.def.bodies[body.0].pose.inverse())
    }

    pub(crate) fn pose(&self, mount: &Mount) -> Pose {
        self.travel(mount.body).map_or(mount.pose, |travel| travel * mount.pose)
    }

    /// What is not in the world is where it is spawned.
    pub fn world_from_object(&self, node: &SceneNode) -> Affine3A {
        let carried = || Some(affine(&self.travel(node.body)?) * node.world_from_object);
        self.frame_of(node)
            .and_then(|frame| self.scene.world_from_bone(node, frame))
            .or_else(carried)
            .unwrap_or(node.world_from_object)
    }

    /// The frame, if a node's rows in it mean anything.
    fn frame_of(&self, node: &SceneNode) -> Option<&'a Frame> {
        self.frame.filter(|_| self.has(node.object.id))
    }

    /// A soft, skinned or morphed node's surfaces, in world space.
    pub(crate) fn posed_surfaces(&self, node: &SceneNode) -> Option<Vec<Surface>> {
        self.soft_surfaces(node).or_else(|| self.scene.posed_surfaces(node, self.frame_of(node)))
    }

    pub fn origin(&self, node: &SceneNode) -> Vec3 {
        self.world_from_object(node).translation.into()
    }

    pub(crate) fn colliders(&self, node: &SceneNode) -> &'a [ColliderDef] {
        &self.scene.def.colliders[node.colliders.clone()]
    }

    /// The box of a node's own look and colliders.
    pub(crate) fn bounds(&self, node: &SceneNode) -> Bounds {
        if let Some(shape) = node.object.soft_body().and_then(|_| self.soft(node.object.id)) {
            return shape.meshes().iter().map(|mesh| mesh.bounds()).collect();
        }
        let start = node.bounds;
        if !node.skin.is_empty() && self.frame.is_some() {
            // Skin goes with its joints, and reaches as far beyond them as it does at rest.
            let joints = || node.skin.iter().map(|joint| &self.scene.nodes[joint.node]);
            let rest = Bounds::of(joints().map(|joint| joint.world_from_object.translation.into()));
            let beyond = (rest.min - start.min).max(start.max - rest.max).max_element().max(0.0);
            return Bounds::of(joints().map(|joint| self.origin(joint))).grown(beyond);
        }
        let now = self.world_from_object(node);
        if now == node.world_from_object {
            start
        } else {
            start.transformed(&(now * node.world_from_object.inverse()))
        }
    }

    /// The box of some objects and all that is under them. One with no extent counts as a point.
    pub(crate) fn bounds_under(&self, objects: &[ObjectId]) -> Bounds {
        let of = |id: ObjectId| {
            let nodes = self.scene.subtree(id);
            let bounds: Bounds = nodes.iter().map(|node| self.bounds(node)).collect();
            bounds.non_empty().unwrap_or_else(|| Bounds::of(nodes.iter().map(|node| self.origin(node))))
        };
        self.scene.topmost(objects).into_iter().map(of).collect()
    }
}
