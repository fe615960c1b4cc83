//! The physics that a glTF file comes with, as the objects that its nodes start out as.
//!
//! It is read with the file and never copied into the project, so a new export of the file comes
//! through, and an edit is an override like any other.

mod bodies;
mod extensions;
pub mod extras;
mod joints;
mod libraries;
mod names;
mod shapes;
mod vrm;
mod vrm_joint;
mod vrm_springs;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Affine3A;
use serde_json::Value;

pub use bodies::WORLD_ANCHOR;
pub use extensions::Dialect;
pub(super) use libraries::adopt;
pub use names::without_hint;
pub use vrm_joint::VrmJoint;
pub use vrm_springs::{EXTENDED_COLLIDER, SPRING_BONE};

use super::Notes;
use crate::model::{Model, RenderMesh};
use crate::project::{Look, Object, Override, Project, SourcePath};
use rigyard_core::geometry::{Mesh, Trs};
use rigyard_core::parts::field::{Section, Slot};
use rigyard_core::parts::{Collider, ObjectId, Part, Rig, Transform};

#[derive(Debug)]
pub struct Authored {
    /// One for each of the model's nodes.
    pub nodes: Vec<AuthoredNode>,
    /// Its settings, materials, layers and takes, with no objects.
    pub project: Project,
    pub notes: Notes,
    /// Only the meshes whose names ask for it collide.
    pub collides_by_name: bool,
    /// Those that a VRM file gives its bones. An id in them is the place of a node in the model.
    roles: Option<Rig>,
}

#[derive(Debug)]
pub struct AuthoredNode {
    /// An export made it for engines, and it is no object.
    pub(crate) is_helper: bool,
    pub name: String,
    /// Never a helper.
    pub parent: Option<usize>,
    pub transform: Transform,
    pub(crate) parent_from_node: Affine3A,
    pub rest: Trs,
    pub hidden: bool,
    /// A blockout or paint, in place of a render mesh.
    pub look: Option<Look>,
    pub render_mesh: Option<Arc<RenderMesh>>,
    /// The model's node that the render mesh is from: this one, or a helper under it.
    pub shown: usize,
    /// What a mesh collider takes in place of the render mesh's triangles.
    pub triangles: Option<Arc<Mesh>>,
    /// An id in these is the place of a node in the model.
    parts: Vec<Part>,
    has_references: bool,
    /// The id that it had in the project which was exported.
    saved_id: Option<ObjectId>,
}

/// An [`Authored`] in the making.
struct Reader<'a> {
    model: &'a Model,
    nodes: Vec<AuthoredNode>,
    project: Project,
    notes: Notes,
    /// For each node: its extras have said all there is to say.
    restored: Vec<bool>,
    meshes: HashMap<usize, Arc<Mesh>>,
}

impl Authored {
    pub fn of(model: &Model) -> Self {
        let plain = |(shown, node): (usize, &crate::model::Node)| AuthoredNode {
            is_helper: false,
            name: node.name.clone(),
            parent: node.parent,
            transform: Transform::from_affine(&node.parent_from_node),
            parent_from_node: node.parent_from_node,
            rest: node.rest,
            hidden: false,
            look: None,
            render_mesh: node.render_mesh.clone(),
            shown,
            triangles: None,
            parts: Vec::new(),
            has_references: false,
            saved_id: None,
        };
        let mut reader = Reader {
            model,
            nodes: model.nodes.iter().enumerate().map(plain).collect(),
            project: Project::default(),
            notes: Notes::default(),
            restored: vec![false; model.nodes.len()],
            meshes: HashMap::new(),
        };
        let is_restored = extras::restore(&mut reader);
        let has_extensions = extensions::read(&mut reader, is_restored);
        // An export spells its physics out, so a name that it has kept asks for nothing more.
        let generator = model.file.root.asset.generator.as_deref().and_then(|it| it.strip_prefix("Rigyard "));
        let is_ours = generator.is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()));
        let is_spelt_out = is_restored || (is_ours && has_extensions);
        let has_names = !is_spelt_out && names::read(&mut reader);
        if !is_restored {
            let turn = vrm::face_forward(&mut reader);
            vrm_springs::read(&mut reader, turn);
        }
        let roles = vrm::roles(&reader);
        let Reader { mut nodes, project, notes, .. } = reader;
        for node in &mut nodes {
            if !(is_restored || has_extensions || has_names) && node.can_collide() && !node.hidden {
                node.parts.push(Part::Collider(Collider::default()));
            }
            node.has_references = node.parts.iter().any(|part| !part.references().is_empty());
        }
        // What a hidden node holds is left out too.
        for at in 0..nodes.len() {
            if !is_restored && nodes[at].parent.is_some_and(|parent| nodes[parent].hidden) {
                nodes[at].hidden = true;
                nodes[at].parts.clear();
            }
        }
        Self { nodes, project, notes, collides_by_name: has_names && !has_extensions, roles }
    }

    /// The roles that the file gives its bones. `id_of` gives the object of a node, by its place in the model.
    pub fn roles(&self, mut id_of: impl FnMut(usize) -> Option<ObjectId>) -> Option<Rig> {
        let mut parts = [Part::Rig(self.roles.clone()?)];
        references(&mut parts, |bone| *bone = bone.and_then(|at| id_of(at.0 as usize)));
        parts[0].rig().cloned()
    }

    /// The project that the file stands for.
    pub fn project_of(&self, model: &Model, path: SourcePath) -> Project {
        let mut project = self.project.clone();
        // Any whole number may be an id. An override too many does no harm.
        let mut mentioned = HashSet::new();
        if self.nodes.iter().any(|node| node.saved_id.is_some()) {
            let mut listed = serde_json::to_value(&project).unwrap_or_default();
            (listed["version"], listed["settings"]) = Default::default();
            whole_numbers(&listed, &mut mentioned);
        }
        let anchored = self.nodes.iter().zip(&model.nodes).filter_map(|(node, in_model)| {
            Some((node.saved_id.filter(|id| mentioned.contains(&id.0))?, in_model.path.clone()))
        });
        let mut anchored: Vec<_> = anchored.collect();
        let instance = (1..).find(|id| !mentioned.contains(id)).map(ObjectId);
        let mut top = Object::new(instance.expect("there are fewer nodes than ids"), path.stem());
        top.look = Some(Look::Model { source: project.add_source(path, 1.0) });
        let mut free = (top.id.0 + 1..).filter(|id| !mentioned.contains(id)).map(ObjectId);
        let roles = self.roles(|at| {
            let path = &model.nodes[at].path;
            if anchored.iter().all(|(_, other)| other != path) {
                anchored.push((free.next()?, path.clone()));
            }
            anchored.iter().find(|(_, other)| other == path).map(|&(id, _)| id)
        });
        top.parts.extend(roles.map(Part::Rig));
        project
            .overrides
            .extend(anchored.into_iter().map(|(id, node)| Override::none(id, top.id, node).into()));
        project.objects.push(top.into());
        project
    }
}

fn whole_numbers(value: &Value, found: &mut HashSet<u64>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| whole_numbers(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| whole_numbers(field, found)),
        other => found.extend(other.as_u64()),
    }
}

fn references(parts: &mut [Part], mut visit: impl FnMut(&mut Option<ObjectId>)) {
    for part in parts {
        part.fields(&mut |_, slot| match slot {
            Slot::Object(target) if target.is_some() => visit(target),
            _ => {}
        });
    }
}

impl AuthoredNode {
    /// Its parts in one instance, where the model's nodes have these ids.
    pub fn parts(&self, ids: &[ObjectId]) -> Vec<Part> {
        let mut parts = self.parts.clone();
        if self.has_references {
            references(&mut parts, |target| *target = target.map(|at| ids[at.0 as usize]));
        }
        parts
    }

    pub(crate) fn body(&self) -> Option<&rigyard_core::parts::Body> {
        self.parts.iter().find_map(Part::body)
    }

    /// Whether its parts depend on the ids of other nodes.
    pub(crate) fn has_references(&self) -> bool {
        self.has_references
    }

    fn can_collide(&self) -> bool {
        self.render_mesh
            .as_ref()
            .is_some_and(|render_mesh| !render_mesh.skinned && !render_mesh.whole.triangles.is_empty())
    }
}

impl<'a> Reader<'a> {
    /// The JSON of a node. An instance has none of its own.
    fn json(&self, at: usize) -> &'a Value {
        let in_file = self.model.nodes[at].in_file;
        if self.model.placed[in_file] == Some(at) {
            &self.model.file.json["nodes"][in_file]
        } else {
            &Value::Null
        }
    }

    /// The node that an index in the file refers to, if it is in the scene.
    fn placed(&self, index: &Value) -> Option<usize> {
        let at = (*self.model.placed.get(crate::model::index_in(index)?)?)?;
        (!self.nodes[at].is_helper).then_some(at)
    }

    /// A node, then its parent, and so on up.
    fn lineage(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.nodes[at].parent)
    }

    fn model_from(&self, at: usize) -> Affine3A {
        self.model.nodes[at].model_from_node
    }

    fn note(&mut self, at: usize, text: impl Into<String>) {
        self.notes.add(text, &self.nodes[at].name);
    }

    /// Adds a part, unless its numbers are ones that no project may hold.
    fn add(&mut self, at: usize, mut part: Part) {
        let mut fault = part.check_whole().err();
        part.fields(&mut |field, slot| {
            fault = fault.take().or_else(|| Some((field.path(), slot.check(field.quantity).err()?)));
        });
        match fault {
            Some((field, why)) => {
                self.note(at, format!("a {} is left out, as {field} {why}", part.kind().name()))
            }
            None => self.nodes[at].parts.push(part),
        }
    }

    fn mesh(&mut self, index: &Value) -> Result<Arc<Mesh>, String> {
        let index = crate::model::index_in(index).ok_or("it names no mesh")?;
        if let Some(known) = self.meshes.get(&index) {
            return Ok(known.clone());
        }
        let mesh = self.model.mesh(index).map_err(|error| error.to_string())?;
        self.meshes.insert(index, mesh.clone());
        Ok(mesh)
    }
}
