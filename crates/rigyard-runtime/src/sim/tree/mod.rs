//! Builds a scene's tree from a project's objects, its models' nodes and the overrides on them.

mod instance;
mod order;
mod unplaced;

use std::sync::Arc;

use super::precedent::Precedent;
use super::{Models, SceneNode};
use crate::project::{Look, Object, Override, Project};
use instance::{Instance, derived_id, match_overrides};
use order::{Home, Loose, NOWHERE, depth_first};
use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::ObjectId;
use unplaced::own;

pub(super) struct Tree<'a> {
    pub nodes: Vec<SceneNode>,
    /// Each node's place.
    pub index: QuickMap<ObjectId, usize>,
    /// For each node, the one that had its very object before the edit.
    pub earlier: Vec<Option<&'a SceneNode>>,
    pub orphans: Vec<Arc<Override>>,
}

pub(super) fn resolve<'a>(project: &Project, models: &Models, precedent: &Precedent<'a>) -> Tree<'a> {
    let mut loose = Vec::with_capacity(project.objects.len().max(precedent.len()) + 16);
    let mut index = QuickMap::with_capacity_and_hasher(loose.capacity(), Default::default());
    let mut shown = Vec::new();
    index.extend(project.overrides.iter().map(|change| (change.id, NOWHERE)));
    for object in &project.objects {
        index.insert(object.id, loose.len());
        loose.push(Loose {
            id: object.id,
            parent: object.parent,
            is_deleted: false,
            from: Home::Project(object),
        });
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
    for node in instances.iter().enumerate().flat_map(|(at, it)| it.loose(at)) {
        index.insert(node.id, loose.len());
        loose.push(node);
    }

    let (mut nodes, mut earlier) = (Vec::with_capacity(loose.len()), Vec::with_capacity(loose.len()));
    let mut places = vec![NOWHERE; loose.len()];
    for (at, parent) in depth_first(&loose, &index, project) {
        let (node, was) = match loose[at].from {
            Home::Project(object) => own(object, precedent.node_of(object), project, models),
            Home::Model { instance, node } => instances[instance].node(node, precedent),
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
