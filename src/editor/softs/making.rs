//! New soft bodies: from a mesh in the level, or from a generator.

use std::sync::Arc;

use glam::Vec3;

use super::hanging;
use crate::editor::Edit;
use crate::geometry::rigid_part;
use crate::parts::*;
use crate::physics::soft::SoftMesh;
use crate::project::{Look, Object, Project};
use crate::sim::{Models, Scene, SceneNode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoftForm {
    Sheet,
    Rope,
    Ball,
    Block,
}

impl SoftForm {
    pub const ALL: [Self; 4] = [Self::Sheet, Self::Rope, Self::Ball, Self::Block];

    /// Its name and tooltip.
    pub(crate) fn text(self) -> (&'static str, &'static str) {
        match self {
            Self::Sheet => ("Sheet", "Cloth that hangs from its top corners"),
            Self::Rope => ("Rope", "A cord that is pinned at one end"),
            Self::Ball => ("Soft ball", "A rubber ball that squashes"),
            Self::Block => ("Soft block", "A jelly that wobbles"),
        }
    }

    /// How far above a surface it is put, in metres.
    pub(crate) fn lift(self) -> f32 {
        if self == Self::Rope { 2.3 } else { 0.5 }
    }

    pub(crate) fn object(self) -> Object {
        let (piece, preset, rgb) = match self {
            Self::Sheet => (Piece::Sheet(SheetNet::default()), SoftPreset::Canvas, 0xd9485f),
            Self::Rope => (Piece::Rope(RopeNet::default()), SoftPreset::Rope, 0xc8a26a),
            Self::Ball => (Piece::Ball(BallNet::default()), SoftPreset::Rubber, 0xe08a3c),
            Self::Block => (Piece::Block(BlockNet::default()), SoftPreset::Jelly, 0x7cc95a),
        };
        let half = piece.net_size().unwrap_or_default() * 0.499;
        let is_pinned = |at: Vec3| match self {
            Self::Sheet => at.x.abs() > half.x && at.y > half.y,
            Self::Rope => at.x < -half.x,
            Self::Ball | Self::Block => false,
        };
        let look = Some(Look::Blockout(Blockout { piece, colour: Colour::hex(rgb) }));
        let object = Object { look, ..Object::new(ObjectId(1), self.text().0) };
        let node = alone(object.clone());
        let mut settings = preset_for(&node, preset, &SoftBody::default());
        if let Ok(cooked_mesh) = SoftMesh::of(node.recipe(settings.clone())).cooked() {
            let mut marks = cooked_mesh.marks.clone();
            let points = cooked_mesh.net.points.iter().filter(|point| is_pinned(point.rest));
            marks.pins.extend(points.map(|point| (point.source, None)));
            settings.edits = cooked_mesh.edits_for(&marks);
        }
        Object { parts: vec![Part::SoftBody(settings)], ..object }
    }
}

fn alone(object: Object) -> SceneNode {
    let project = Project { objects: vec![Arc::new(object)], ..Project::default() };
    Scene::new(Arc::new(project), Models::default()).nodes[0].clone()
}

fn preset_for(node: &SceneNode, preset: SoftPreset, old: &SoftBody) -> SoftBody {
    let preset = preset.applied(old, node.recipe(SoftBody::default()).extent());
    // The size of a worn cloth's mesh says nothing of how much of it is cloth.
    if old.worn.is_some() { SoftBody { mass: old.mass, ..preset } } else { preset }
}

/// The mesh that stands in for a painted ball or box, which has none.
fn stand_in(node: &SceneNode) -> Option<Look> {
    let Some(Look::Painted(painted)) = &node.object.look else { return None };
    let piece = match &node.object.colliders().find(|collider| !collider.trigger)?.shape {
        Shape::Sphere(sphere) => Piece::Ball(BallNet { radius: sphere.radius, ..BallNet::default() }),
        Shape::Box(cuboid) => Piece::Block(BlockNet { size: cuboid.size, ..BlockNet::default() }),
        _ => return None,
    };
    Some(Look::Blockout(Blockout { piece, colour: painted.colour }))
}

/// The selected objects that have a mesh. One that has none stands for the meshes under it.
pub(crate) fn candidates<'a>(scene: &'a Scene, objects: &[ObjectId]) -> impl Iterator<Item = &'a SceneNode> {
    let has_mesh = |node: &&SceneNode| {
        node.render_mesh.as_ref().is_some_and(|render_mesh| !render_mesh.surfaces.is_empty())
            || stand_in(node).is_some()
    };
    scene.topmost(objects).into_iter().flat_map(move |id| {
        let nodes = scene.subtree(id);
        nodes[..if has_mesh(&&nodes[0]) { 1 } else { nodes.len() }].iter().filter(has_mesh)
    })
}

/// The nearest bone above a mesh that has no skin of its own.
pub(super) fn bone_above(scene: &Scene, node: &SceneNode) -> Option<ObjectId> {
    let bone = scene.lineage(node.object.id).skip(1).find(|it| it.is_joint || it.object.bone().is_some());
    bone.filter(|_| node.skin.is_empty()).map(|bone| bone.object.id)
}

/// A mesh under a bone hangs from that bone by its top edge. Any other is left as it is.
fn pinned_to_bone(scene: &Scene, node: &SceneNode, mut settings: SoftBody) -> SoftBody {
    let Some(bone) = bone_above(scene, node) else { return settings };
    if let Ok(cooked_mesh) = SoftMesh::of(node.recipe(settings.clone())).cooked() {
        let (mut marks, all) = (cooked_mesh.marks.clone(), (0..cooked_mesh.start.len() as u32).collect());
        let up = rigid_part(&node.world_from_object).rotation.inverse() * Vec3::Y;
        marks
            .pins
            .extend(hanging::seam(&cooked_mesh.net, &all, up).into_iter().map(|point| (point, Some(bone))));
        settings.edits = cooked_mesh.edits_for(&marks);
    }
    settings
}

/// Makes objects soft, or gives soft ones another preset.
pub(crate) fn make_soft(scene: &Scene, objects: &[ObjectId], preset: SoftPreset) -> Edit {
    let mut edits = Vec::new();
    for node in candidates(scene, objects) {
        let objects = vec![node.object.id];
        let solid = node.object.colliders().find(|collider| !collider.trigger).cloned().unwrap_or_default();
        let fresh = SoftBody { layer: solid.layer, material: solid.material, ..SoftBody::default() };
        let old = node.object.soft_body().unwrap_or(&fresh);
        let settings = match stand_in(node) {
            Some(look) => {
                edits.push(Edit::SetLook { objects: objects.clone(), look: Some(look.clone()) });
                let mut meshed = alone(Object { look: Some(look), ..Object::new(ObjectId(1), "") });
                meshed.world_from_object = node.world_from_object;
                preset_for(&meshed, preset, old)
            }
            None if node.object.soft_body().is_none() => {
                pinned_to_bone(scene, node, preset_for(node, preset, old))
            }
            None => preset_for(node, preset, old),
        };
        edits.push(Edit::AddPart { objects, part: Part::SoftBody(settings) });
    }
    Edit::Many("make soft", edits)
}
