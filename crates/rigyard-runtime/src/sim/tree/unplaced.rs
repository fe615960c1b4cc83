//! A node before it has its place in the tree, and the node of one of the project's own objects.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::model::{Appearance, RenderMesh};
use crate::project::{Look, Object, Project};
use crate::sim::authored::AuthoredNode;
use crate::sim::scene::Gist;
use crate::sim::{Models, Origin, SceneNode};
use rigyard_core::geometry::{Mesh, Trs};
use rigyard_core::parts::Blockout;

/// What a node has of its own, wherever in the tree it is.
pub(super) struct Unplaced {
    pub gist: Gist,
    pub object: Arc<Object>,
    pub origin: Option<Origin>,
    pub render_mesh: Option<Arc<RenderMesh>>,
    pub triangles: Option<Arc<Mesh>>,
    pub parent_from_object: Affine3A,
    pub rest: Trs,
    pub is_joint: bool,
    /// The unit scale, for a model's root node while it stays under its instance.
    pub unit: f32,
}

impl Unplaced {
    /// As the next after `nodes`.
    pub(super) fn placed(self, parent: Option<usize>, nodes: &[SceneNode]) -> SceneNode {
        let above = parent.map(|parent| &nodes[parent]);
        let world_from_parent = above.map_or(Affine3A::IDENTITY, |above| above.world_from_object)
            * Affine3A::from_scale(Vec3::splat(self.unit));
        SceneNode {
            visible: !self.object.hidden && above.is_none_or(|above| above.visible),
            object: self.object,
            origin: self.origin,
            render_mesh: self.render_mesh,
            triangles: self.triangles,
            parent,
            depth: above.map_or(0, |above| above.depth + 1),
            end: nodes.len() + 1,
            world_from_parent,
            parent_from_object: self.parent_from_object,
            world_from_object: world_from_parent * self.parent_from_object,
            bounds: rigyard_core::geometry::Bounds::EMPTY,
            rest: self.rest,
            unit: self.unit,
            body: None,
            colliders: 0..0,
            bone: None,
            is_joint: self.is_joint,
            skin: Vec::new(),
            gist: self.gist,
        }
    }
}

/// An object of the project itself.
pub(super) fn own<'a>(
    object: &Arc<Object>,
    was: Option<&'a SceneNode>,
    project: &Project,
    models: &Models,
) -> (Unplaced, Option<&'a SceneNode>) {
    let look = object.look.as_ref();
    let render_mesh =
        was.map_or_else(|| render_mesh_of(look?, project, models), |was| was.render_mesh.clone());
    let node = Unplaced {
        gist: was.map_or_else(|| Gist::of(object, render_mesh.as_deref()), |was| was.gist),
        render_mesh,
        triangles: look.and_then(|look| shown(look, project, models)?.triangles.clone()),
        parent_from_object: was.map_or_else(|| object.transform.affine(), |was| was.parent_from_object),
        rest: was.map_or_else(|| object.transform.trs(), |was| was.rest),
        is_joint: false,
        object: object.clone(),
        origin: None,
        unit: 1.0,
    };
    (node, was)
}

/// The glTF node whose mesh a look is.
fn shown<'a>(look: &Look, project: &Project, models: &'a Models) -> Option<&'a AuthoredNode> {
    let Look::Node { source, node } = look else { return None };
    let path = &project.source(*source)?.path;
    Some(&models.authored(path)?.nodes[models.model(path)?.find(node)?])
}

pub(super) fn blockout_render_mesh(blockout: &Blockout) -> Arc<RenderMesh> {
    Arc::new(RenderMesh::plain(blockout.piece.mesh().into(), Appearance::paint(blockout.colour.0)))
}

fn render_mesh_of(look: &Look, project: &Project, models: &Models) -> Option<Arc<RenderMesh>> {
    match look {
        Look::Node { .. } => shown(look, project, models)?.render_mesh.clone(),
        Look::Blockout(blockout) => Some(blockout_render_mesh(blockout)),
        Look::Model { .. } | Look::Painted(_) => None,
    }
}
