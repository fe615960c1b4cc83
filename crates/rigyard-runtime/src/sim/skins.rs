//! Ties skinned render meshes to the scene nodes that are their joints, and deforms them.

use glam::Affine3A;

use super::instances::{PlacedModel, PlacedModels};
use super::{Scene, SceneNode};
use crate::model::{Model, Posture, SkinJoint, Surface};

use rigyard_core::Frame;
use rigyard_core::geometry::QuickSet;
use rigyard_core::parts::ObjectId;

/// The scene node that moves one joint of a skin.
#[derive(Clone, Copy, Debug)]
pub struct BoundJoint {
    pub node: usize,
    pub node_from_bind: Affine3A,
}

/// Fills in each node's `skin`.
pub(super) fn bind(placed: &PlacedModels, nodes: &mut [SceneNode]) {
    if placed.all.is_empty() {
        return;
    }
    for (at, node) in nodes.iter_mut().enumerate() {
        let Some((origin, render_mesh)) = node.origin.as_ref().zip(node.render_mesh.as_ref()) else {
            continue;
        };
        let Some((deformer, PlacedModel { model, nodes: placed, .. })) =
            render_mesh.deformer.as_ref().zip(placed.get(origin.instance))
        else {
            continue;
        };
        node.skin =
            deformer.joints.iter().map(|it| bind_joint(it, model, placed, at, origin.index)).collect();
    }
}

/// The vertices of a joint that was deleted go with the nearest one above it, or else with their own node.
fn bind_joint(
    joint: &SkinJoint,
    model: &Model,
    placed: &[Option<usize>],
    own: usize,
    of: usize,
) -> BoundJoint {
    let Some(mut index) = joint.node else {
        return BoundJoint { node: own, node_from_bind: Affine3A::IDENTITY };
    };
    let mut node_from_bind = joint.joint_from_bind;
    loop {
        if let Some(node) = placed[index].filter(|_| model.nodes[index].is_joint) {
            return BoundJoint { node, node_from_bind };
        }
        node_from_bind = model.nodes[index].parent_from_node * node_from_bind;
        let Some(parent) = model.nodes[index].parent else { break };
        index = parent;
    }
    let own_from_model = Some(model.nodes[of].model_from_node.inverse()).filter(Affine3A::is_finite);
    BoundJoint { node: own, node_from_bind: own_from_model.unwrap_or_default() * node_from_bind }
}

impl Scene {
    /// The joints under an object that only steered the animator's rig, such as IK targets and poles: neither they nor
    /// the joints above them move any skin, and nothing that is under them is drawn or does anything.
    pub fn control_bones(&self, id: ObjectId) -> QuickSet<ObjectId> {
        let nodes = self.subtree(id);
        let skins =
            nodes.iter().filter_map(|node| Some((&node.skin, node.render_mesh.as_ref()?.deformer.as_ref()?)));
        let weighted = skins.flat_map(|(skin, deformer)| {
            deformer.weighted_joints().iter().filter_map(|&joint| skin.get(joint as usize))
        });
        let weighted: QuickSet<_> = weighted.map(|joint| self.nodes[joint.node].object.id).collect();
        let moves_skin = |node: &SceneNode| weighted.contains(&node.object.id);
        let is_idle = |node: &SceneNode| {
            !moves_skin(node) && node.render_mesh.is_none() && node.object.parts.is_empty()
        };
        let is_control =
            |&id: &ObjectId| !self.lineage(id).any(moves_skin) && self.subtree(id).iter().all(is_idle);
        let joints = nodes.iter().filter(|node| node.is_joint && !weighted.is_empty());
        joints.map(|node| node.object.id).filter(is_control).collect()
    }

    /// Where a bone is in a frame, which may be of the scene before an edit. `None` for any other node.
    pub fn world_from_bone(&self, node: &SceneNode, frame: &Frame) -> Option<Affine3A> {
        Some(frame.rigs.find(node.object.id, node.bone?)?.0)
    }

    /// The surfaces of a skinned or morphed render mesh, deformed and in world space. `None` for any other.
    /// Without a frame they are in the start pose, which no clip has touched.
    pub fn posed_surfaces(&self, node: &SceneNode, frame: Option<&Frame>) -> Option<Vec<Surface>> {
        let render_mesh = node.render_mesh.as_ref()?;
        // A skinned mesh that is shown apart from its model has no joints, and so is rigid.
        let deformer = render_mesh.deformer.as_ref().filter(|it| it.joints.len() == node.skin.len())?;
        let place = |node: &SceneNode| {
            frame.and_then(|frame| self.world_from_bone(node, frame)).unwrap_or(node.world_from_object)
        };
        let from_bind: Vec<_> =
            node.skin.iter().map(|joint| place(&self.nodes[joint.node]) * joint.node_from_bind).collect();
        let weights = frame.and_then(|frame| frame.rigs.find(node.object.id, node.bone?));
        let weights = weights.map_or(&deformer.weights[..], |(_, weights)| weights);
        render_mesh.posed(&Posture { from_bind: &from_bind, from_node: place(node), weights })
    }
}
