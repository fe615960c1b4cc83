//! Builds a scene's tree from a project's objects, its models' nodes and the overrides on them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::authored::{Authored, AuthoredNode};
use super::precedent::Precedent;
use super::scene::Gist;
use super::{Models, Origin, SceneNode};
use crate::model::{Appearance, Model, RenderMesh};
use crate::project::{Look, Object, Override, Project, Source};
use rigyard_core::geometry::{Mesh, QuickMap, QuickSet, Trs};
use rigyard_core::parts::{Blockout, ObjectId};

/// An object that is not yet placed in the tree.
struct Loose<'a> {
    /// The node that had this very object before the edit.
    was: Option<&'a SceneNode>,
    gist: Gist,
    parent: Option<ObjectId>,
    hidden: bool,
    object: Arc<Object>,
    origin: Option<Origin>,
    render_mesh: Option<Arc<RenderMesh>>,
    triangles: Option<Arc<Mesh>>,
    parent_from_object: Affine3A,
    rest: Trs,
    is_joint: bool,
    /// The unit scale, for a model's root node while it stays under its instance.
    unit: f32,
    deleted: bool,
}

pub(super) struct Tree<'a> {
    pub nodes: Vec<SceneNode>,
    /// For each node, the one that had its very object before the edit.
    pub earlier: Vec<Option<&'a SceneNode>>,
    pub orphans: Vec<Arc<Override>>,
}

pub(super) fn resolve<'a>(project: &Project, models: &Models, precedent: &Precedent<'a>) -> Tree<'a> {
    let mut taken: QuickSet<_> =
        project.objects.iter().map(|o| o.id).chain(project.overrides.iter().map(|o| o.id)).collect();
    let mut overrides: QuickMap<ObjectId, Vec<&Arc<Override>>> = QuickMap::default();
    project.overrides.iter().for_each(|change| overrides.entry(change.of).or_default().push(change));

    // A model's nodes come first, so that they are listed before what was added beside them.
    let mut loose = Vec::with_capacity(precedent.len() + 16);
    let mut orphans = Vec::new();
    let too_many = models.excess(project).map(|(object, _)| object);
    for object in project.objects.iter().take_while(|object| Some(object.id) != too_many) {
        let Some(Look::Model { source }) = object.look else { continue };
        let Some((source, model)) = project.source(source).and_then(|s| Some((s, models.model(&s.path)?)))
        else {
            continue;
        };
        let Some(authored) = models.authored(&source.path) else { continue };
        let changes =
            match_overrides(model, overrides.get(&object.id).map_or(&[], Vec::as_slice), &mut orphans);
        let blank = Precedent::default();
        let is_known = precedent.node(object.id).is_some_and(|was| {
            was.object.look == object.look
                && (was.object.transform.scale == object.transform.scale || !project.has_rules())
        });
        let instance =
            Instance { id: object.id, source, model, authored, project, scale: object.transform.scale };
        instance.add_nodes(&changes, if is_known { precedent } else { &blank }, &mut taken, &mut loose);
    }
    loose
        .extend(project.objects.iter().map(|object| own(object, precedent.node_of(object), project, models)));
    let (nodes, earlier) = arrange(loose, project);
    Tree { nodes, earlier, orphans }
}

/// An object of the project itself.
fn own<'a>(
    object: &Arc<Object>,
    was: Option<&'a SceneNode>,
    project: &Project,
    models: &Models,
) -> Loose<'a> {
    let look = object.look.as_ref();
    let render_mesh =
        was.map_or_else(|| render_mesh_of(look?, project, models), |was| was.render_mesh.clone());
    Loose {
        was,
        gist: was.map_or_else(|| Gist::of(object, render_mesh.as_deref()), |was| was.gist),
        parent: object.parent,
        hidden: object.hidden,
        render_mesh,
        triangles: look.and_then(|look| shown(look, project, models)?.triangles.clone()),
        parent_from_object: was.map_or_else(|| object.transform.affine(), |was| was.parent_from_object),
        rest: was.map_or_else(|| object.transform.trs(), |was| was.rest),
        is_joint: false,
        object: object.clone(),
        origin: None,
        unit: 1.0,
        deleted: false,
    }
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
    scale: glam::Vec3,
}

impl Instance<'_> {
    fn add_nodes<'a>(
        &self,
        changes: &[Option<&Override>],
        precedent: &Precedent<'a>,
        taken: &mut QuickSet<ObjectId>,
        loose: &mut Vec<Loose<'a>>,
    ) {
        let Self { id: instance, source, model, authored, .. } = *self;
        taken.reserve(changes.len());
        let ids = model.nodes.iter().zip(changes);
        let ids = ids
            .map(|(node, change)| change.map_or_else(|| derived_id(instance, &node.path, taken), |it| it.id));
        let ids: Vec<_> = ids.collect();
        for (index, node) in authored.nodes.iter().enumerate().filter(|(_, node)| !node.is_helper) {
            let change = changes[index];
            let parent = Some(node.parent.map_or(instance, |parent| ids[parent]));
            let is_same = |it: &&Origin| {
                (it.instance, it.index, it.base.parent) == (instance, index, parent) && !node.has_references()
            };
            let was = precedent.node(ids[index]);
            let known = was.and_then(|was| was.origin.as_ref()).filter(is_same);
            let origin = known.cloned().unwrap_or_else(|| self.origin(index, parent, &ids));
            let was = was.filter(|_| known.is_some() && precedent.had(ids[index], change));
            let (object, render_mesh) = match was {
                Some(was) => (was.object.clone(), was.render_mesh.clone()),
                None => overridden(&origin.base, node, change),
            };
            let moved = change.and_then(|change| change.transform);
            loose.push(Loose {
                was,
                gist: was.map_or_else(|| Gist::of(&object, render_mesh.as_deref()), |was| was.gist),
                parent: object.parent,
                hidden: object.hidden,
                parent_from_object: moved.map_or(node.parent_from_node, |moved| moved.affine()),
                rest: moved.map_or(node.rest, |moved| moved.trs()),
                is_joint: model.nodes[index].is_joint,
                unit: if object.parent == Some(instance) { source.scale } else { 1.0 },
                origin: Some(origin),
                triangles: node.triangles.clone(),
                deleted: change.is_some_and(|change| change.deleted),
                render_mesh,
                object,
            });
        }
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
fn derived_id(instance: ObjectId, path: &str, taken: &mut QuickSet<ObjectId>) -> ObjectId {
    let mut hash = xxh3_64_with_seed(path.as_bytes(), instance.0) as u32;
    while !taken.insert(ObjectId(u64::from(hash) | ObjectId::FIRST_DERIVED)) {
        hash = hash.wrapping_add(1);
    }
    ObjectId(u64::from(hash) | ObjectId::FIRST_DERIVED)
}

/// Orders the objects depth first, and works out where each one is.
fn arrange<'a>(loose: Vec<Loose<'a>>, project: &Project) -> (Vec<SceneNode>, Vec<Option<&'a SceneNode>>) {
    let index: QuickMap<_, _> =
        loose.iter().enumerate().map(|(index, loose)| (loose.gist.id, index)).collect();
    // What hangs from a node that is missing goes to that node's instance, and so is not lost.
    let instance_of = |id| project.overrides.iter().find(|change| change.id == id).map(|change| change.of);
    let mut children = vec![Vec::new(); loose.len()];
    let mut roots = Vec::new();
    for (at, entry) in loose.iter().enumerate() {
        match entry.parent.and_then(|id| index.get(&id).or_else(|| index.get(&instance_of(id)?))) {
            Some(&parent) => children[parent].push(at),
            None => roots.push(at),
        }
    }

    let mut nodes: Vec<SceneNode> = Vec::with_capacity(loose.len());
    let mut loose: Vec<_> = loose.into_iter().map(Some).collect();
    let (mut pending, mut earlier) = (Vec::new(), Vec::with_capacity(loose.len()));
    // A new export can turn a reparented node into its own ancestor. Such a ring becomes a root.
    for root in roots.into_iter().chain(0..loose.len()) {
        pending.push((root, None, false));
        while let Some((at, parent, under_deleted)) = pending.pop() {
            let Some(unplaced) = loose[at].take() else { continue };
            let deleted = under_deleted || unplaced.deleted;
            pending.extend(children[at].iter().rev().map(|&child| (child, Some(nodes.len()), deleted)));
            if !deleted {
                earlier.push(unplaced.was);
                nodes.push(place(unplaced, parent, &nodes));
            }
        }
    }
    for at in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[at].parent {
            nodes[parent].end = nodes[parent].end.max(nodes[at].end);
        }
    }
    (nodes, earlier)
}

fn place(loose: Loose, parent: Option<usize>, nodes: &[SceneNode]) -> SceneNode {
    let above = parent.map(|parent| &nodes[parent]);
    let world_from_parent = above.map_or(Affine3A::IDENTITY, |above| above.world_from_object)
        * Affine3A::from_scale(Vec3::splat(loose.unit));
    SceneNode {
        visible: !loose.hidden && above.is_none_or(|above| above.visible),
        object: loose.object,
        origin: loose.origin,
        render_mesh: loose.render_mesh,
        triangles: loose.triangles,
        parent,
        depth: above.map_or(0, |above| above.depth + 1),
        end: nodes.len() + 1,
        world_from_parent,
        parent_from_object: loose.parent_from_object,
        world_from_object: world_from_parent * loose.parent_from_object,
        bounds: rigyard_core::geometry::Bounds::EMPTY,
        rest: loose.rest,
        unit: loose.unit,
        body: None,
        colliders: 0..0,
        bone: None,
        is_joint: loose.is_joint,
        skin: Vec::new(),
        gist: loose.gist,
    }
}
