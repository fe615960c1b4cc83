//! What an export keeps in `extras`, and the objects that it stands for.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine3A;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Reader, references};
use crate::project::{FORMAT_VERSION, Look, Object, Project};
use rigyard_core::geometry::Trs;
use rigyard_core::parts::field::Slot;
use rigyard_core::parts::{ObjectId, Part, Transform};

pub use crate::model::own_extras::KEY;

/// Each costs a validation of the whole project.
const MOST_DAMAGED: usize = 256;

/// A transform is as it was exported if it differs by less than this share of its size.
const UNMOVED: f32 = 1e-4;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeExtras {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub helper: Option<Helper>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<ObjectId>,
    /// The object that it is under, if its node had to stand beside that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<ObjectId>,
    /// If the node could not have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The numbers that a person gave, which a quaternion would round.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// Its mesh is only to collide with.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub undrawn: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<Look>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    /// The mesh that its mesh colliders take in place of the one that is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triangles: Option<usize>,
    /// Another tool has dropped a mesh that it refers to.
    #[serde(skip_serializing)]
    pub lost_mesh: bool,
}

/// Why an export added a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Helper {
    /// It holds the scale, the mesh and the children of the body above it.
    Space,
    /// It holds the mesh of the body above it.
    Mesh,
    /// A shape, a joint's frame, or part of a transform.
    Other,
}

/// Says whether the file is an export whose extras could be used.
pub(super) fn restore(reader: &mut Reader) -> bool {
    let file = &reader.model.file;
    let saved = &file.json["scenes"][file.root.scene.map_or(0, |scene| scene.value())]["extras"][KEY];
    if saved.is_null() {
        return false;
    }
    match parse(reader, saved) {
        Ok((project, extras)) => {
            reader.project = project;
            apply(reader, extras);
            true
        }
        Err(why) => {
            reader.notes.say(format!("Rigyard's own extras are passed over, as {why}"));
            false
        }
    }
}

/// Checks all of it before any is used. Damage to a node costs only that node. Each object comes back with an id of its own.
fn parse(reader: &mut Reader, saved: &Value) -> Result<(Project, Vec<Option<NodeExtras>>), String> {
    let model = reader.model;
    if saved["version"].as_u64().is_some_and(|version| version > FORMAT_VERSION.into()) {
        return Err("a newer Rigyard wrote them".to_owned());
    }
    let unreadable = |error: serde_json::Error| format!("they are damaged ({error})");
    let mut project = Project::deserialize(saved).map_err(unreadable)?;
    let damaged = |why: String| format!("an object's physics is left out, as its extras are damaged ({why})");
    let of_node = |at| {
        let saved = &reader.json(at)["extras"][KEY];
        Option::<NodeExtras>::deserialize(saved).unwrap_or_else(|error| {
            let why = if saved.is_object() { error.to_string() } else { "they are not JSON".to_owned() };
            reader.note(at, damaged(why));
            None
        })
    };
    let mut extras: Vec<_> = (0..model.nodes.len()).map(of_node).collect();
    (project.sources, project.objects, project.overrides, project.exports) = Default::default();

    // Another tool may have copied a node, id and all, or deleted one that others refer to.
    let mut places = HashMap::new();
    for (at, node) in extras.iter().enumerate() {
        if let Some(id) = node.as_ref().filter(|node| node.helper.is_none()).and_then(|node| node.id) {
            places.entry(id).or_insert(at);
        }
    }
    let mut free = (1..).map(ObjectId).filter(|id| !places.contains_key(id));
    let mut owners = Vec::new();
    for (at, node) in extras.iter_mut().enumerate() {
        let Some(node) = node.as_mut().filter(|node| node.helper.is_none()) else { continue };
        node.id = node.id.filter(|id| places[id] == at).or_else(|| free.next());
        node.look.take_if(|look| look.source().is_some());
        project.objects.push(Arc::new(Object {
            transform: node.transform.unwrap_or_default(),
            look: node.look.clone(),
            parts: std::mem::take(&mut node.parts),
            ..Object::new(node.id.ok_or("they have too many ids")?, &reader.nodes[at].name)
        }));
        node.parent = node.parent.and_then(|id| Some(ObjectId(*places.get(&id)? as u64)));
        owners.push((at, node));
    }
    project.takes.retain(|take| places.contains_key(&take.object));
    project.rewrite(&mut |_, slot| {
        if let Slot::Object(target) = slot {
            target.take_if(|id| !places.contains_key(id));
        }
    });
    for round in 0.. {
        let Err(invalid) = project.validate() else { break };
        let blamed =
            project.objects.iter().position(|it| Some(it.id) == invalid.object && round < MOST_DAMAGED);
        let blamed = blamed.ok_or_else(|| format!("they are damaged ({invalid})"))?;
        let (object, (at, node)) = (&mut project.objects[blamed], &mut owners[blamed]);
        reader.note(*at, damaged(format!("{} {}", invalid.field, invalid.fault)));
        project.takes.retain(|take| take.object != object.id);
        (node.look, node.transform) = (None, None);
        *object = Arc::new(Object::new(object.id, &object.name));
    }
    for ((_, node), object) in owners.into_iter().zip(std::mem::take(&mut project.objects)) {
        node.parts = Arc::unwrap_or_clone(object).parts;
        references(&mut node.parts, |target| *target = target.map(|id| ObjectId(places[&id] as u64)));
    }
    Ok((project, extras))
}

fn apply(reader: &mut Reader, extras: Vec<Option<NodeExtras>>) {
    let model = reader.model;
    // For each object, the node whose space its own is.
    let mut spaces: Vec<_> = (0..extras.len()).collect();
    for (at, saved) in extras.iter().enumerate() {
        let above = model.nodes[at].parent;
        let parent =
            above.and_then(|it| if reader.nodes[it].is_helper { reader.nodes[it].parent } else { above });
        let helper = saved.as_ref().and_then(|saved| saved.helper);
        (reader.nodes[at].parent, reader.nodes[at].is_helper) = (parent, helper.is_some());
        reader.restored[at] = saved.is_some();
        let Some(owner) = parent.filter(|_| matches!(helper, Some(Helper::Space | Helper::Mesh))) else {
            continue;
        };
        if helper == Some(Helper::Space) {
            spaces[owner] = at;
        }
        if let Some(render_mesh) = model.nodes[at].render_mesh.clone() {
            (reader.nodes[owner].render_mesh, reader.nodes[owner].shown) = (Some(render_mesh), at);
        }
    }
    for (at, saved) in extras.iter().enumerate() {
        // `parse` has made it a place.
        let parent =
            saved.as_ref().filter(|it| it.helper.is_none()).and_then(|it| Some(it.parent?.0 as usize));
        if parent.is_some_and(|parent| {
            reader.nodes[at].parent.is_none() && reader.lineage(parent).all(|it| it != at)
        }) {
            reader.nodes[at].parent = parent;
        }
    }
    for (at, saved) in extras.into_iter().enumerate() {
        let saved = saved.unwrap_or_default();
        if saved.lost_mesh {
            reader.note(at, "a mesh that is not drawn was dropped by the tool that wrote the file");
        }
        let triangles = saved.triangles.and_then(|mesh| reader.mesh(&mesh.into()).ok());
        let node = &mut reader.nodes[at];
        let space_above = node.parent.map(|parent| spaces[parent]);
        if !node.is_helper && (spaces[at] != at || space_above != model.nodes[at].parent) {
            let above = space_above.map_or(Affine3A::IDENTITY, |space| model.nodes[space].model_from_node);
            let local = above.inverse() * model.nodes[spaces[at]].model_from_node;
            if local.is_finite() {
                (node.parent_from_node, node.rest) = (local, Trs::from_affine(&local));
                node.transform = Transform::from_affine(&local);
            }
        }
        // Another tool may have moved the node since.
        if let Some(exact) = saved.transform.filter(|it| is_near(&it.affine(), &node.parent_from_node)) {
            (node.transform, node.parent_from_node, node.rest) = (exact, exact.affine(), exact.trs());
        }
        if let Some(name) = saved.name {
            node.name = name;
        }
        node.render_mesh = node.render_mesh.take().filter(|_| saved.look.is_none());
        if saved.undrawn {
            node.undraw();
        }
        (node.saved_id, node.hidden, node.look) = (saved.id, saved.hidden, saved.look);
        (node.parts, node.triangles) = (saved.parts, triangles);
        if node.is_helper {
            (node.saved_id, node.parts) = Default::default();
        }
    }
}

fn is_near(a: &Affine3A, b: &Affine3A) -> bool {
    let near = |a: glam::Vec3A, b, least: f32| a.distance(b) <= UNMOVED * a.length().max(least);
    (0..3).all(|axis| near(a.matrix3.col(axis), b.matrix3.col(axis), 0.0))
        && near(a.translation, b.translation, 1.0)
}

impl super::AuthoredNode {
    pub(super) fn undraw(&mut self) {
        self.render_mesh = self.render_mesh.as_ref().map(|render_mesh| Arc::new(render_mesh.undrawn()));
    }
}
