//! Builds a scene's tree from a project's objects, its models' nodes and the overrides on them.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::authored::{Authored, AuthoredNode};
use super::precedent::Precedent;
use super::scene::Gist;
use super::{Models, Origin, SceneNode};
use crate::model::{Appearance, Model, RenderMesh};
use crate::project::{Look, Object, Override, Parent, Project, Source};
use rigyard_core::geometry::{Mesh, QuickMap, Trs};
use rigyard_core::parts::{Blockout, ObjectId};

/// An object that is not yet placed in the tree. It is small, since most of an edit's time is in moving memory.
struct Loose<'a> {
    id: ObjectId,
    parent: Option<ObjectId>,
    from: Home<'a>,
}

enum Home<'a> {
    Project(&'a Arc<Object>),
    /// By its place among the model's nodes.
    Model(&'a Instance<'a>, usize),
}

pub(super) struct Tree<'a> {
    pub nodes: Vec<SceneNode>,
    /// Each node's place.
    pub index: QuickMap<ObjectId, usize>,
    /// For each node, the one that had its very object before the edit.
    pub earlier: Vec<Option<&'a SceneNode>>,
    pub orphans: Vec<Arc<Override>>,
}

/// The place of an id that is taken, but by nothing in the tree.
const NOWHERE: usize = usize::MAX;

pub(super) fn resolve<'a>(project: &Project, models: &Models, precedent: &Precedent<'a>) -> Tree<'a> {
    let mut loose = Vec::with_capacity(project.objects.len().max(precedent.len()) + 16);
    let mut index = QuickMap::with_capacity_and_hasher(loose.capacity(), Default::default());
    let mut shown = Vec::new();
    index.extend(project.overrides.iter().map(|change| (change.id, NOWHERE)));
    for object in &project.objects {
        index.insert(object.id, loose.len());
        loose.push(Loose { id: object.id, parent: object.parent, from: Home::Project(object) });
        if let Some(Look::Model { source }) = object.look {
            shown.push((object, source));
        }
    }

    let mut overrides: QuickMap<ObjectId, Vec<&Arc<Override>>> = QuickMap::default();
    project.overrides.iter().for_each(|change| overrides.entry(change.of).or_default().push(change));
    let (mut orphans, too_many) = (Vec::new(), models.excess(project).map(|(object, _)| object));
    let instance = |(object, source): (&Arc<Object>, _)| {
        let source = project.source(source)?;
        let (model, authored) = (models.model(&source.path)?, models.authored(&source.path)?);
        let changes =
            match_overrides(model, overrides.get(&object.id).map_or(&[], Vec::as_slice), &mut orphans);
        let id_of = |(node, change): (&crate::model::Node, &Option<&Override>)| {
            change.map_or_else(|| derived_id(object.id, &node.path, &mut index), |it| it.id)
        };
        let ids = model.nodes.iter().zip(&changes).map(id_of).collect();
        let scale = object.transform.scale;
        let is_known = precedent.node(object.id).is_some_and(|was| {
            was.object.look == object.look && (was.object.transform.scale == scale || !project.has_rules())
        });
        Some(Instance { id: object.id, source, model, authored, project, scale, changes, ids, is_known })
    };
    let instances: Vec<_> = shown
        .into_iter()
        .take_while(|(object, _)| Some(object.id) != too_many)
        .filter_map(instance)
        .collect();
    for node in instances.iter().flat_map(Instance::loose) {
        index.insert(node.id, loose.len());
        loose.push(node);
    }

    let (mut nodes, mut earlier) = (Vec::with_capacity(loose.len()), Vec::with_capacity(loose.len()));
    let mut places = vec![NOWHERE; loose.len()];
    for (at, parent) in depth_first(&loose, &index, project) {
        let (node, was) = match loose[at].from {
            Home::Project(object) => own(object, precedent.node_of(object), project, models),
            Home::Model(instance, index) => instance.node(index, precedent),
        };
        places[at] = nodes.len();
        earlier.push(was);
        nodes.push(node.placed(parent, &nodes));
    }
    for at in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[at].parent {
            nodes[parent].end = nodes[parent].end.max(nodes[at].end);
        }
    }
    index.retain(|_, at| {
        *at = places.get(*at).copied().unwrap_or(NOWHERE);
        *at != NOWHERE
    });
    Tree { nodes, index, earlier, orphans }
}

/// What a node has of its own, wherever in the tree it is.
struct Unplaced {
    gist: Gist,
    object: Arc<Object>,
    origin: Option<Origin>,
    render_mesh: Option<Arc<RenderMesh>>,
    triangles: Option<Arc<Mesh>>,
    parent_from_object: Affine3A,
    rest: Trs,
    is_joint: bool,
    /// The unit scale, for a model's root node while it stays under its instance.
    unit: f32,
}

/// An object of the project itself.
fn own<'a>(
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

fn blockout_render_mesh(blockout: &Blockout) -> Arc<RenderMesh> {
    Arc::new(RenderMesh::plain(blockout.piece.mesh().into(), Appearance::paint(blockout.colour.0)))
}

fn render_mesh_of(look: &Look, project: &Project, models: &Models) -> Option<Arc<RenderMesh>> {
    match look {
        Look::Node { .. } => shown(look, project, models)?.render_mesh.clone(),
        Look::Blockout(blockout) => Some(blockout_render_mesh(blockout)),
        Look::Model { .. } | Look::Painted(_) => None,
    }
}

/// The override for each node of a model: by path, or else by a name or a fingerprint that only one node has.
fn match_overrides<'a>(
    model: &Model,
    changes: &[&'a Arc<Override>],
    orphans: &mut Vec<Arc<Override>>,
) -> Vec<Option<&'a Override>> {
    let mut matched = vec![None; model.nodes.len()];
    if changes.is_empty() {
        return matched;
    }
    let by_path: QuickMap<_, _> =
        model.nodes.iter().enumerate().map(|(index, node)| (&node.path, index)).collect();
    let (exact, moved): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| by_path.contains_key(&change.node));
    let mut by_fingerprint = QuickMap::default();
    for (index, node) in model.nodes.iter().enumerate().filter(|_| !moved.is_empty()) {
        by_fingerprint.entry(node.fingerprint()).and_modify(|shared| *shared = None).or_insert(Some(index));
    }
    for change in exact.into_iter().chain(moved) {
        let change: &Arc<Override> = change;
        let index = by_path.get(&change.node).copied().or_else(|| model.find(&change.node));
        let index = index.or_else(|| *by_fingerprint.get(&Some(change.fingerprint?))?);
        match index.filter(|&index| matched[index].is_none()) {
            Some(index) => matched[index] = Some(&**change),
            None => orphans.push(change.clone()),
        }
    }
    matched
}

/// An object that shows a model.
struct Instance<'a> {
    id: ObjectId,
    source: &'a Source,
    model: &'a Model,
    authored: &'a Authored,
    project: &'a Project,
    scale: Vec3,
    /// For each of the model's nodes.
    changes: Vec<Option<&'a Override>>,
    ids: Vec<ObjectId>,
    /// The scene before the edit had it, with the same nodes.
    is_known: bool,
}

impl Instance<'_> {
    /// As its file has it.
    fn parent_of(&self, index: usize) -> Option<ObjectId> {
        Some(self.authored.nodes[index].parent.map_or(self.id, |parent| self.ids[parent]))
    }

    fn loose(&self) -> impl Iterator<Item = Loose<'_>> {
        (0..self.ids.len()).filter(|&index| !self.authored.nodes[index].is_helper).map(|index| {
            let moved = self.changes[index].and_then(|change| change.parent);
            let parent = moved.map_or_else(|| self.parent_of(index), Parent::id);
            Loose { id: self.ids[index], parent, from: Home::Model(self, index) }
        })
    }

    fn node<'a>(&self, index: usize, precedent: &Precedent<'a>) -> (Unplaced, Option<&'a SceneNode>) {
        let (node, id, change) = (&self.authored.nodes[index], self.ids[index], self.changes[index]);
        let parent = self.parent_of(index);
        let is_same = |it: &&Origin| {
            (it.instance, it.index, it.base.parent) == (self.id, index, parent) && !node.has_references()
        };
        let was = precedent.node(id).filter(|_| self.is_known);
        let known = was.and_then(|was| was.origin.as_ref()).filter(is_same);
        let origin = known.cloned().unwrap_or_else(|| self.origin(index, parent, &self.ids));
        let was = was.filter(|_| known.is_some() && precedent.had(id, change));
        let (object, render_mesh) = match was {
            Some(was) => (was.object.clone(), was.render_mesh.clone()),
            None => overridden(&origin.base, node, change),
        };
        let moved = change.and_then(|change| change.transform);
        let node = Unplaced {
            gist: was.map_or_else(|| Gist::of(&object, render_mesh.as_deref()), |was| was.gist),
            parent_from_object: moved.map_or(node.parent_from_node, |moved| moved.affine()),
            rest: moved.map_or(node.rest, |moved| moved.trs()),
            is_joint: self.model.nodes[index].is_joint,
            unit: if object.parent == Some(self.id) { self.source.scale } else { 1.0 },
            origin: Some(origin),
            triangles: node.triangles.clone(),
            render_mesh,
            object,
        };
        (node, was)
    }

    fn origin(&self, index: usize, parent: Option<ObjectId>, ids: &[ObjectId]) -> Origin {
        let (node, path) = (&self.authored.nodes[index], &self.model.nodes[index].path);
        let has_mesh = node.render_mesh.is_some() || node.triangles.is_some();
        let own_mesh = || has_mesh.then(|| Look::Node { source: self.source.id, node: path.clone() });
        let (mut parts, scale) = (node.parts(ids), self.scale * self.source.scale);
        let ruled = super::ruling::RuledNode { model: self.model, authored: self.authored, index, scale };
        let ruling = ruled.apply(self.project, &mut parts).map(Arc::new);
        let base = Arc::new(Object {
            id: ids[index],
            name: node.name.clone(),
            parent,
            transform: node.transform,
            hidden: node.hidden,
            look: node.look.clone().or_else(own_mesh),
            parts,
        });
        Origin {
            instance: self.id,
            path: path.clone(),
            index,
            base,
            ruling,
            fingerprint: self.model.nodes[index].fingerprint(),
        }
    }
}

fn overridden(
    base: &Arc<Object>,
    node: &AuthoredNode,
    change: Option<&Override>,
) -> (Arc<Object>, Option<Arc<RenderMesh>>) {
    let object = change.map_or_else(|| base.clone(), |change| Arc::new(change.applied_to(base)));
    let render_mesh = match &object.look {
        Some(Look::Blockout(blockout)) => Some(blockout_render_mesh(blockout)),
        Some(Look::Painted(_)) => None,
        _ => node.render_mesh.clone(),
    };
    (object, render_mesh)
}

/// An id that stays the same for as long as the node's path does.
fn derived_id(instance: ObjectId, path: &str, taken: &mut QuickMap<ObjectId, usize>) -> ObjectId {
    let mut hash = xxh3_64_with_seed(path.as_bytes(), instance.0) as u32;
    loop {
        let id = ObjectId(u64::from(hash) | ObjectId::FIRST_DERIVED);
        if let Entry::Vacant(free) = taken.entry(id) {
            free.insert(NOWHERE);
            return id;
        }
        hash = hash.wrapping_add(1);
    }
}

/// The objects that are not deleted, in the order of the tree, each with its parent's place in that order.
/// `loose` starts with the project's own, and `index` has the places in it.
fn depth_first(
    loose: &[Loose],
    index: &QuickMap<ObjectId, usize>,
    project: &Project,
) -> Vec<(usize, Option<usize>)> {
    // A model's nodes come first, so that they are listed before what was added beside them.
    let listed = (project.objects.len()..loose.len()).chain(0..project.objects.len());
    let place = |id| index.get(&id).copied().filter(|&at| at != NOWHERE);
    // What hangs from a node that is missing goes to that node's instance, and so is not lost.
    let instance_of = |id| project.overrides.iter().find(|change| change.id == id).map(|change| change.of);
    let (mut last_child, mut elder, mut roots) =
        (vec![None; loose.len()], vec![None; loose.len()], Vec::new());
    for at in listed.clone() {
        match loose[at].parent.and_then(|id| place(id).or_else(|| place(instance_of(id)?))) {
            Some(parent) => elder[at] = last_child[parent].replace(at),
            None => roots.push(at),
        }
    }

    let (mut order, mut pending) = (Vec::with_capacity(loose.len()), Vec::new());
    let mut is_met = vec![false; loose.len()];
    // A new export can turn a reparented node into its own ancestor. Such a ring becomes a root.
    for root in roots.into_iter().chain(listed) {
        pending.push((root, None, false));
        while let Some((at, parent, under_deleted)) = pending.pop() {
            if std::mem::replace(&mut is_met[at], true) {
                continue;
            }
            let deleted = under_deleted
                || matches!(loose[at].from, Home::Model(it, index) if it.changes[index].is_some_and(|it| it.deleted));
            let children = std::iter::successors(last_child[at], |&child| elder[child]);
            pending.extend(children.map(|child| (child, Some(order.len()), deleted)));
            order.extend((!deleted).then_some((at, parent)));
        }
    }
    order
}

impl Unplaced {
    /// As the next after `nodes`.
    fn placed(self, parent: Option<usize>, nodes: &[SceneNode]) -> SceneNode {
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
