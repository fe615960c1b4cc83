//! Builds a scene's tree from a project's objects, its models' nodes and the overrides on them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::authored::{Authored, AuthoredNode};
use super::{Models, Origin, SceneNode};
use crate::geometry::{Mesh, QuickMap, QuickSet, Trs};
use crate::model::{Appearance, Figure, Model};
use crate::parts::{Blockout, ObjectId};
use crate::project::{Look, Object, Override, Project, Source};

/// An object that is not yet placed in the tree.
struct Loose {
    object: Arc<Object>,
    origin: Option<Origin>,
    figure: Option<Arc<Figure>>,
    triangles: Option<Arc<Mesh>>,
    parent_from_object: Affine3A,
    rest: Trs,
    is_joint: bool,
    /// The unit scale, for a model's root node while it stays under its instance.
    unit: f32,
    deleted: bool,
}

pub fn resolve(project: &Project, models: &Models) -> (Vec<SceneNode>, Vec<Arc<Override>>) {
    let mut taken: QuickSet<_> =
        project.objects.iter().map(|o| o.id).chain(project.overrides.iter().map(|o| o.id)).collect();
    let mut overrides: QuickMap<ObjectId, Vec<&Arc<Override>>> = QuickMap::default();
    project.overrides.iter().for_each(|change| overrides.entry(change.of).or_default().push(change));

    // A model's nodes come first, so that they are listed before what was added beside them.
    let mut loose = Vec::new();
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
        instantiate(object.id, source, (model, authored), &changes, &mut taken, &mut loose);
    }
    loose.extend(project.objects.iter().map(|object| Loose {
        figure: object.look.as_ref().and_then(|look| figure_of(look, project, models)),
        triangles: object.look.as_ref().and_then(|look| shown(look, project, models)?.triangles.clone()),
        parent_from_object: object.transform.affine(),
        rest: object.transform.trs(),
        is_joint: false,
        object: object.clone(),
        origin: None,
        unit: 1.0,
        deleted: false,
    }));
    (arrange(&loose, project), orphans)
}

/// The glTF node whose mesh a look is.
fn shown<'a>(look: &Look, project: &Project, models: &'a Models) -> Option<&'a AuthoredNode> {
    let Look::Node { source, node } = look else { return None };
    let path = &project.source(*source)?.path;
    Some(&models.authored(path)?.nodes[models.model(path)?.find(node)?])
}

fn blockout_figure(blockout: &Blockout) -> Arc<Figure> {
    Arc::new(Figure::plain(blockout.piece.mesh().into(), Appearance::paint(blockout.colour.0)))
}

fn figure_of(look: &Look, project: &Project, models: &Models) -> Option<Arc<Figure>> {
    match look {
        Look::Node { .. } => shown(look, project, models)?.figure.clone(),
        Look::Blockout(blockout) => Some(blockout_figure(blockout)),
        Look::Model { .. } | Look::Painted(_) => None,
    }
}

/// The override for each node of a model: by path, or else by a name that only one node has.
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
    for change in exact.into_iter().chain(moved) {
        let change: &Arc<Override> = change;
        let index = by_path.get(&change.node).copied().or_else(|| model.find(&change.node));
        match index.filter(|&index| matched[index].is_none()) {
            Some(index) => matched[index] = Some(&**change),
            None => orphans.push(change.clone()),
        }
    }
    matched
}

fn instantiate(
    instance: ObjectId,
    source: &Source,
    (model, authored): (&Model, &Authored),
    changes: &[Option<&Override>],
    taken: &mut QuickSet<ObjectId>,
    loose: &mut Vec<Loose>,
) {
    let ids = model.nodes.iter().zip(changes);
    let ids =
        ids.map(|(node, change)| change.map_or_else(|| derived_id(instance, &node.path, taken), |it| it.id));
    let ids: Vec<_> = ids.collect();
    for (index, node) in authored.nodes.iter().enumerate().filter(|(_, node)| !node.is_helper) {
        let (path, change) = (&model.nodes[index].path, changes[index]);
        let has_mesh = node.figure.is_some() || node.triangles.is_some();
        let base = Arc::new(Object {
            id: ids[index],
            name: node.name.clone(),
            parent: Some(node.parent.map_or(instance, |parent| ids[parent])),
            transform: node.transform,
            hidden: node.hidden,
            look: node
                .look
                .clone()
                .or_else(|| has_mesh.then(|| Look::Node { source: source.id, node: path.clone() })),
            parts: node.parts(&ids),
        });
        let object = change.map_or_else(|| base.clone(), |change| Arc::new(change.applied_to(&base)));
        loose.push(Loose {
            parent_from_object: change
                .and_then(|c| c.transform)
                .map_or(node.parent_from_node, |moved| moved.affine()),
            rest: change.and_then(|c| c.transform).map_or(node.rest, |moved| moved.trs()),
            is_joint: model.nodes[index].is_joint,
            unit: if object.parent == Some(instance) { source.scale } else { 1.0 },
            origin: Some(Origin { instance, path: path.clone(), index, base }),
            figure: match &object.look {
                Some(Look::Blockout(blockout)) => Some(blockout_figure(blockout)),
                Some(Look::Painted(_)) => None,
                _ => node.figure.clone(),
            },
            triangles: node.triangles.clone(),
            deleted: change.is_some_and(|change| change.deleted),
            object,
        });
    }
}

/// An id that stays the same for as long as the node's path does.
fn derived_id(instance: ObjectId, path: &str, taken: &mut QuickSet<ObjectId>) -> ObjectId {
    let mut hash = xxh3_64_with_seed(path.as_bytes(), instance.0.into()) as u32;
    while !taken.insert(ObjectId(hash | ObjectId::FIRST_DERIVED)) {
        hash = hash.wrapping_add(1);
    }
    ObjectId(hash | ObjectId::FIRST_DERIVED)
}

/// Orders the objects depth first, and works out where each one is.
fn arrange(loose: &[Loose], project: &Project) -> Vec<SceneNode> {
    let index: QuickMap<_, _> =
        loose.iter().enumerate().map(|(index, loose)| (loose.object.id, index)).collect();
    // What hangs from a node that is missing goes to that node's instance, and so is not lost.
    let instance_of = |id| project.overrides.iter().find(|change| change.id == id).map(|change| change.of);
    let mut children = vec![Vec::new(); loose.len()];
    let mut roots = Vec::new();
    for (at, entry) in loose.iter().enumerate() {
        match entry.object.parent.and_then(|id| index.get(&id).or_else(|| index.get(&instance_of(id)?))) {
            Some(&parent) => children[parent].push(at),
            None => roots.push(at),
        }
    }

    let mut nodes: Vec<SceneNode> = Vec::with_capacity(loose.len());
    let mut seen = vec![false; loose.len()];
    // A new export can turn a reparented node into its own ancestor. Such a ring becomes a root.
    for root in roots.into_iter().chain(0..loose.len()) {
        let mut pending = vec![(root, None, false)];
        while let Some((at, parent, under_deleted)) = pending.pop() {
            if std::mem::replace(&mut seen[at], true) {
                continue;
            }
            let deleted = under_deleted || loose[at].deleted;
            pending.extend(children[at].iter().rev().map(|&child| (child, Some(nodes.len()), deleted)));
            if !deleted {
                nodes.push(place(&loose[at], parent, &nodes));
            }
        }
    }
    for at in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[at].parent {
            nodes[parent].end = nodes[parent].end.max(nodes[at].end);
        }
    }
    nodes
}

fn place(loose: &Loose, parent: Option<usize>, nodes: &[SceneNode]) -> SceneNode {
    let above = parent.map(|parent| &nodes[parent]);
    let world_from_parent = above.map_or(Affine3A::IDENTITY, |above| above.world_from_object)
        * Affine3A::from_scale(Vec3::splat(loose.unit));
    SceneNode {
        object: loose.object.clone(),
        origin: loose.origin.clone(),
        figure: loose.figure.clone(),
        triangles: loose.triangles.clone(),
        parent,
        depth: above.map_or(0, |above| above.depth + 1),
        end: nodes.len() + 1,
        world_from_parent,
        parent_from_object: loose.parent_from_object,
        world_from_object: world_from_parent * loose.parent_from_object,
        bounds: crate::geometry::Bounds::EMPTY,
        rest: loose.rest,
        unit: loose.unit,
        visible: !loose.object.hidden && above.is_none_or(|above| above.visible),
        body: None,
        colliders: 0..0,
        bone: None,
        is_joint: loose.is_joint,
        skin: Vec::new(),
    }
}
