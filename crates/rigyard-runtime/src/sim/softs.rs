//! Defines the soft bodies of a scene.

use super::wearers::wearer;
use super::{Scene, SceneNode};
use crate::project::{Look, Project};
use rigyard_core::geometry::{QuickMap, affine, rigid_part, split_affine};
use rigyard_core::parts::{Blockout, ObjectId, Piece, SoftBody};
use rigyard_core::soft::{Attachment, Recipe, SoftDef, SoftMesh, SoftSource};
use rigyard_core::{BodyState, Frame, WorldDef};

/// Needs each node's `body` and `bone`.
pub(super) fn define(
    project: &Project,
    def: &WorldDef,
    nodes: &[SceneNode],
    index: &QuickMap<ObjectId, usize>,
) -> Vec<SoftDef> {
    let attachment = |node: &SceneNode| match (node.bone, node.body) {
        // A dynamic body that is a rig's top is held as a body, so that it feels the pull.
        (Some(bone), _) if !(node.object.body().is_some() && def.is_dynamic(node.body)) => {
            Attachment::Bone { bone, from_world: node.world_from_object.inverse() }
        }
        (_, Some(body)) => Attachment::Body { body, from_world: affine(&def.bodies[body.0].pose.inverse()) },
        _ => Attachment::World,
    };
    let soft = |node: &SceneNode| {
        let settings = node.active()?.soft_body().filter(|_| super::define::is_in_reach(node))?;
        let held_by = |to: Option<ObjectId>| Some(attachment(&nodes[*index.get(&to?)?]));
        let (meshes, wearer) =
            settings.worn.as_ref().map(|_| wearer(def, nodes, index, node)).unwrap_or_default();
        Some(SoftDef {
            wearer,
            object: node.object.id,
            pose: rigid_part(&node.world_from_object),
            soft_mesh: SoftMesh::of(Recipe { wearer: meshes, ..node.recipe(settings.clone()) }),
            velocity: settings.velocity,
            parent: attachment(node),
            start: Default::default(),
            attachments: settings
                .edits
                .pins
                .iter()
                .map(|pins| held_by(pins.to).unwrap_or(Attachment::World))
                .collect(),
            layer: project.layer_index(&settings.layer),
            material: project.material_index(&settings.material),
        })
    };
    nodes.iter().filter_map(soft).collect()
}

impl SceneNode {
    /// What its look would be woven from, with these settings.
    pub fn recipe(&self, settings: SoftBody) -> Recipe {
        let stretch = split_affine(&self.world_from_object).1;
        let piece = match &self.object.look {
            Some(Look::Blockout(Blockout { piece, .. })) => Some(piece),
            _ => None,
        };
        let surfaces = self.render_mesh.iter().flat_map(|render_mesh| &render_mesh.surfaces);
        let source = match piece {
            Some(Piece::Rope(rope)) => {
                let radius = rope.radius * stretch.y_axis.length().max(stretch.z_axis.length());
                SoftSource::Rope { length: rope.length, radius, segments: rope.segments }
            }
            _ => SoftSource::Surfaces(surfaces.map(|surface| surface.mesh.clone()).collect()),
        };
        Recipe { source, stretch, generated: piece.and_then(Piece::net_size), settings, wearer: Vec::new() }
    }
}

impl Scene {
    /// The object and the state of every body in a frame, and then of every soft body.
    pub fn movers<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = (ObjectId, BodyState)> + 'a {
        let rigid = self.def.bodies.iter().zip(frame.bodies.iter()).map(|(def, &state)| (def.object, state));
        let rigid = rigid.filter(|(_, state)| state.status != rigyard_core::Status::Absent);
        let soft = frame.soft_bodies.beside(&self.def.soft_bodies);
        rigid.chain(soft.map(|(def, state)| (def.object, state.as_body())))
    }
    pub fn soft(&self, object: ObjectId) -> Option<&SoftDef> {
        self.def.soft_of(object).map(|index| &self.def.soft_bodies[index])
    }
}
