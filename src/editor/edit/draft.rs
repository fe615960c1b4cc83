//! A project while an edit changes it. Edits treat glTF nodes as objects, and the draft turns what
//! they did into overrides.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Edited;
use crate::geometry::QuickSet;
use crate::parts::field::{Section, Slot};
use crate::parts::{LayerName, MaterialName, ObjectId, Part};
use crate::project::{Object, Override, Project, Source, SourceId};
use crate::sim::{Scene, SceneNode};

pub(crate) struct Draft<'a> {
    /// As it was before the edit.
    pub scene: &'a Scene,
    pub project: Project,
    pub created: Option<Vec<ObjectId>>,
    /// By place in the scene, so that new overrides are written in the order of the tree.
    changed: BTreeMap<usize, Object>,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        Self { scene, project: (*scene.project).clone(), created: None, changed: BTreeMap::new() }
    }

    /// An object that is gone is passed over: a job may finish after its subject was deleted.
    pub(crate) fn change(&mut self, id: ObjectId, change: impl FnOnce(&mut Object)) {
        if let Some(index) = self.scene.index_of(id) {
            change(self.changed.entry(index).or_insert_with(|| (*self.scene.nodes[index].object).clone()));
        }
    }

    /// An object as the edit has left it so far, if the edit has touched it.
    pub(crate) fn edited(&self, id: ObjectId) -> Option<&Object> {
        self.changed.get(&self.scene.index_of(id)?)
    }

    pub(crate) fn change_all(&mut self, ids: &[ObjectId], mut change: impl FnMut(&mut Object)) {
        ids.iter().for_each(|&id| self.change(id, &mut change));
    }

    /// Gives the project the parts that glTF nodes came with, where a field of them is `wanted`, so
    /// that [`Project::rewrite`] reaches them.
    pub(crate) fn claim(&mut self, wanted: impl Fn(&Slot) -> bool) -> &mut Project {
        for node in self.scene.nodes.iter().filter(|node| !node.object.parts.is_empty()) {
            let Some(change) = override_of(node, &node.object).filter(|it| it.parts.is_none()) else {
                continue;
            };
            let (mut parts, mut is_wanted) = (node.object.parts.clone(), false);
            parts.iter_mut().for_each(|part| part.fields(&mut |_, slot| is_wanted |= wanted(&slot)));
            if is_wanted {
                let claimed = Arc::new(Override { parts: Some(parts), ..change });
                match self.project.overrides.iter_mut().find(|other| other.id == claimed.id) {
                    Some(other) => *other = claimed,
                    None => self.project.overrides.push(claimed),
                }
            }
        }
        &mut self.project
    }

    pub(crate) fn claim_material(&mut self, name: &MaterialName) -> &mut Project {
        self.claim(|slot| matches!(slot, Slot::Material(used) if *used == name))
    }

    pub(crate) fn claim_layer(&mut self, name: &LayerName) -> &mut Project {
        self.claim(|slot| match slot {
            Slot::Layer(used) => *used == name,
            Slot::Layers(used) => used.contains(name),
            _ => false,
        })
    }

    pub(crate) fn change_source(&mut self, id: SourceId, change: impl FnMut(&mut Source)) {
        self.project.sources.iter_mut().filter(|source| source.id == id).for_each(change);
    }

    pub(crate) fn finish(mut self) -> Edited {
        self.write_back();
        self.anchor_references();
        Edited { project: self.project, created: self.created }
    }

    fn write_back(&mut self) {
        let (scene, changed) = (self.scene, &mut self.changed);
        changed.retain(|&index, object| *scene.nodes[index].object != *object);
        let mut take = |id| scene.index_of(id).and_then(|index| changed.remove_entry(&index));
        for object in &mut self.project.objects {
            if let Some((_, edited)) = take(object.id) {
                *object = Arc::new(edited);
            }
        }
        for change in &mut self.project.overrides {
            if let Some(new) = take(change.id).and_then(|(at, edited)| override_of(&scene.nodes[at], &edited))
            {
                *change = Arc::new(new);
            }
        }
        let new = changed.iter().filter_map(|(&at, edited)| override_of(&scene.nodes[at], edited));
        self.project.overrides.extend(new.map(Arc::new));
    }

    /// Gives an override to each node that something refers to, and drops those that serve nothing.
    fn anchor_references(&mut self) {
        let project = &mut self.project;
        let in_fields = project.parts().flat_map(Part::references);
        let referenced: QuickSet<ObjectId> = (project.objects.iter().filter_map(|object| object.parent))
            .chain(project.overrides.iter().filter_map(|change| change.parent?.id()))
            .chain(in_fields)
            .chain(project.audit.character)
            .chain(project.takes.iter().map(|take| take.object))
            .chain(project.watched_objects())
            .collect();
        // Without its override, a node with a counted id would go back to a derived one.
        project.overrides.retain(|change| {
            !change.changes_nothing()
                || referenced.contains(&change.id)
                || change.id.0 < ObjectId::FIRST_DERIVED
        });
        let anchored: QuickSet<_> = project.overrides.iter().map(|change| change.id).collect();
        let mut loose: Vec<_> =
            referenced.difference(&anchored).filter_map(|&id| self.scene.index_of(id)).collect();
        loose.sort_unstable();
        let anchors = loose.into_iter().map(|at| &self.scene.nodes[at]).filter_map(untouched);
        project.overrides.extend(anchors.map(Arc::new));
    }
}

fn override_of(node: &SceneNode, edited: &Object) -> Option<Override> {
    let origin = node.origin.as_ref()?;
    Some(Override::between(&origin.base, edited, origin.instance, origin.path.clone()))
}

/// The override that changes nothing about a glTF node.
pub(crate) fn untouched(node: &SceneNode) -> Option<Override> {
    override_of(node, &node.origin.as_ref()?.base)
}
