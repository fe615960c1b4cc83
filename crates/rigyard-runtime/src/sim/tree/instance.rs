//! The nodes that a model gives the object which shows it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::order::{Home, Loose, NOWHERE};
use super::unplaced::{Unplaced, blockout_render_mesh};
use crate::model::{Model, RenderMesh};
use crate::project::{Look, Object, Override, Parent, Project, Source};
use crate::sim::authored::{Authored, AuthoredNode};
use crate::sim::precedent::Precedent;
use crate::sim::scene::Gist;
use crate::sim::{Origin, SceneNode};
use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::ObjectId;

/// The override for each node of a model: by path, or else by a name or a fingerprint that only one node has.
pub(super) fn match_overrides<'a>(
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
pub(super) struct Instance<'a> {
    pub id: ObjectId,
    pub source: &'a Source,
    pub model: &'a Model,
    pub authored: &'a Authored,
    pub project: &'a Project,
    pub scale: Vec3,
    /// For each of the model's nodes.
    pub changes: Vec<Option<&'a Override>>,
    pub ids: Vec<ObjectId>,
    /// The scene before the edit had it, with the same nodes.
    pub is_known: bool,
}

impl Instance<'_> {
    /// As its file has it.
    fn parent_of(&self, index: usize) -> Option<ObjectId> {
        Some(self.authored.nodes[index].parent.map_or(self.id, |parent| self.ids[parent]))
    }

    /// `instance` is its place among the instances.
    pub(super) fn loose<'a>(&self, instance: usize) -> impl Iterator<Item = Loose<'a>> {
        (0..self.ids.len()).filter(|&index| !self.authored.nodes[index].is_helper).map(move |index| {
            let moved = self.changes[index].and_then(|change| change.parent);
            let parent = moved.map_or_else(|| self.parent_of(index), Parent::id);
            let is_deleted = self.changes[index].is_some_and(|change| change.deleted);
            Loose { id: self.ids[index], parent, is_deleted, from: Home::Model { instance, node: index } }
        })
    }

    pub(super) fn node<'a>(
        &self,
        index: usize,
        precedent: &Precedent<'a>,
    ) -> (Unplaced, Option<&'a SceneNode>) {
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
        let ruled =
            crate::sim::ruling::RuledNode { model: self.model, authored: self.authored, index, scale };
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
pub(super) fn derived_id(instance: ObjectId, path: &str, taken: &mut QuickMap<ObjectId, usize>) -> ObjectId {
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
