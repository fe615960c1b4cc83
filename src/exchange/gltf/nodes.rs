//! What the stages of an export ask about a scene's nodes.

use glam::Affine3A;

use crate::geometry::affine;
use crate::physics::Frame;
use crate::project::{Look, SourceId};
use crate::sim::{Scene, SceneNode};

/// The source and the model's node that a scene node is, or shows.
pub(crate) fn source_of(scene: &Scene, node: &SceneNode) -> Option<(SourceId, usize)> {
    match (&node.origin, &node.object.look) {
        (Some(origin), _) => {
            Some((scene.node(origin.instance)?.object.look.as_ref()?.source()?, origin.index))
        }
        (None, Some(Look::Node { source, node })) => Some((*source, scene.model(*source)?.find(node)?)),
        _ => None,
    }
}

/// Whether a body's own node moves as the body does. A bone's body has a helper, unless it is a ragdoll's.
pub(crate) fn is_body(scene: &Scene, node: &SceneNode) -> bool {
    node.body
        .map(|body| &scene.def.bodies[body.0])
        .is_some_and(|it| it.object == node.object.id && (it.bone.is_none() || it.ragdoll.is_some()))
}

/// Where a node is in a frame of the run.
pub(crate) fn world_at(scene: &Scene, node: &SceneNode, frame: &Frame) -> Affine3A {
    let carried = || {
        node.body.map(|body| affine(&(frame.bodies[body.0].pose * scene.def.bodies[body.0].pose.inverse())))
    };
    scene
        .world_from_bone(node, frame)
        .unwrap_or_else(|| carried().unwrap_or_default() * node.world_from_object)
}
