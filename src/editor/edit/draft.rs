//! A project while an edit changes it. Edits treat glTF nodes as objects, and the draft turns what
//! they did into overrides. What they did to a spawned copy goes into its prefab.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{EditError, Edited, copies};
use crate::analysis::copies::{Copies, Holder};
use crate::geometry::{QuickMap, QuickSet};
use crate::parts::field::{Section, Slot};
use crate::parts::{InstanceId, LayerName, MaterialName, ObjectId, Part};
use crate::project::{Object, Override, Project, Source, SourceId};
use crate::sim::{Scene, SceneNode};

/// By place in the scene, so that new overrides are written in the order of the tree.
type Changes = BTreeMap<usize, Object>;

pub(crate) struct Draft<'a> {
    /// As it was before the edit.
    pub scene: &'a Scene,
    /// Those of the scene.
    pub copies: Copies,
    pub project: Project,
    pub created: Option<Vec<ObjectId>>,
    changed: Changes,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let (copies, project) = (Copies::of(&scene.project), (*scene.project).clone());
        Self { scene, copies, project, created: None, changed: BTreeMap::new() }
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

    /// Each object that the edit has touched, as it was and as it is so far.
    pub(crate) fn all_edited(&self) -> impl Iterator<Item = (&'a SceneNode, &Object)> {
        self.changed.iter().map(|(&at, edited)| (&self.scene.nodes[at], edited))
    }

    pub(crate) fn change_all(&mut self, ids: &[ObjectId], mut change: impl FnMut(&mut Object)) {
        ids.iter().for_each(|&id| self.change(id, &mut change));
    }

    /// Gives the project the parts that glTF nodes came with, where a field of them is `wanted`, so
    /// that [`Project::rewrite`] reaches them.
    pub(crate) fn claim(&mut self, wanted: impl Fn(&Slot) -> bool) -> &mut Project {
        for node in
            self.scene.nodes.iter().filter(|node| node.origin.is_some() && !node.object.parts.is_empty())
        {
            let id = node.object.id;
            let Some(holder) = self.copies.holder(id).filter(|_| self.copies.original(id) == id) else {
                continue;
            };
            let mut object = copies::as_held((*node.object).clone());
            let Some(change) = override_of(node, &object).filter(|it| it.parts.is_none()) else { continue };
            let mut is_wanted = false;
            // What a rule gave a node changes with the rule.
            let is_ruled = |slot: &Slot| {
                node.ruling().is_some_and(|ruling| match slot {
                    Slot::Material(_) => ruling.sets_material,
                    Slot::Layer(_) => ruling.sets_layer,
                    _ => false,
                })
            };
            object
                .parts
                .iter_mut()
                .for_each(|part| part.fields(&mut |_, slot| is_wanted |= wanted(&slot) && !is_ruled(&slot)));
            if is_wanted {
                let claimed = Arc::new(Override { parts: Some(object.parts), ..change });
                holder.change(&mut self.project, |project| {
                    match project.overrides.iter_mut().find(|other| other.id == claimed.id) {
                        Some(other) => *other = claimed,
                        None => project.overrides.push(claimed),
                    }
                });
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

    pub(crate) fn finish(mut self) -> Result<Edited, EditError> {
        let scene = self.scene;
        for ((holder, instance), changed) in self.changes_by_holder()? {
            holder.change(&mut self.project, |project| write_back(scene, project, instance, changed));
        }
        self.anchor_references();
        Ok(Edited { project: self.project, created: self.created })
    }

    /// The changed objects as their holders keep them. Those of a prefab go by the places of its first copy.
    fn changes_by_holder(&mut self) -> Result<BTreeMap<(Holder, InstanceId), Changes>, EditError> {
        let (scene, mut grouped) = (self.scene, BTreeMap::<_, Changes>::new());
        for (at, edited) in std::mem::take(&mut self.changed) {
            let (was, id) = (&scene.nodes[at].object, edited.id);
            if **was == edited {
                continue;
            }
            if id.is_spawn_root() {
                copies::change_root(&mut self.project, was, &edited)?;
                continue;
            }
            copies::check_references(scene, &edited)?;
            let original = self.copies.original(id);
            let Some((holder, place)) = self.copies.holder(id).zip(scene.index_of(original)) else {
                continue;
            };
            let (changes, edited) =
                (grouped.entry((holder, original.instance())).or_default(), copies::as_held(edited));
            if changes.get(&place).is_some_and(|other| *other != edited) {
                return Err(copies::at_odds(scene, id));
            }
            changes.insert(place, edited);
        }
        Ok(grouped)
    }

    fn anchor_references(&mut self) {
        let (scene, project) = (self.scene, &mut self.project);
        // The edit may have changed which prefabs and copies there are.
        let (copies, mut named) = (Copies::of(project), BTreeMap::<_, QuickSet<_>>::new());
        let takes = project.takes.iter().map(|take| take.object);
        for id in
            takes.chain(project.audit.character).chain(project.audit.goal).chain(project.watched_objects())
        {
            copies.holder(id).inspect(|&holder| _ = named.entry(holder).or_default().insert(id.local()));
        }
        for holder in Holder::all_in(project) {
            let Some(instance) = copies.first(holder) else { continue };
            let named = named.remove(&holder).unwrap_or_default();
            holder.change(project, |project| anchor(scene, project, instance, named));
        }
    }
}

/// `project` is the holder of `instance`.
fn write_back(scene: &Scene, project: &mut Project, instance: InstanceId, mut changed: Changes) {
    let places: QuickMap<_, _> = changed.keys().map(|&at| (scene.nodes[at].object.id, at)).collect();
    let mut take = |id| changed.remove_entry(places.get(&instance.object(id))?);
    for object in &mut project.objects {
        if let Some((_, edited)) = take(object.id) {
            *object = Arc::new(edited);
        }
    }
    for change in &mut project.overrides {
        if let Some(new) = take(change.id).and_then(|(at, edited)| override_of(&scene.nodes[at], &edited)) {
            *change = Arc::new(new);
        }
    }
    let new = changed.iter().filter_map(|(&at, edited)| override_of(&scene.nodes[at], edited));
    project.overrides.extend(new.map(Arc::new));
}

/// Gives an override to each node that something refers to, and drops those that serve nothing. `project`
/// is the holder of `instance`, and `referenced` starts as what is named from outside its objects.
fn anchor(scene: &Scene, project: &mut Project, instance: InstanceId, mut referenced: QuickSet<ObjectId>) {
    let overridden = project.overrides.iter().flat_map(|change| change.parts.iter().flatten());
    referenced.extend(overridden.flat_map(Part::references));
    // Only a model's nodes need anchors, and those with counted ids had one already.
    let had: QuickSet<_> = scene.project.overrides.iter().map(|change| change.id).collect();
    let may_be_node =
        |id: &ObjectId| instance != InstanceId::LEVEL || id.0 >= ObjectId::FIRST_DERIVED || had.contains(id);
    for object in &project.objects {
        object
            .parts
            .iter()
            .filter(|part| !part.stands_alone())
            .for_each(|part| referenced.extend(part.references()));
        object.parent.filter(may_be_node).inspect(|&parent| _ = referenced.insert(parent));
    }
    referenced.extend(project.overrides.iter().filter_map(|change| change.parent?.id()));
    // Without its override, a node with a counted id would go back to a derived one.
    project.overrides.retain(|change| {
        !change.changes_nothing() || referenced.contains(&change.id) || change.id.0 < ObjectId::FIRST_DERIVED
    });
    let anchored: QuickSet<_> = project.overrides.iter().map(|change| change.id).collect();
    let loose = referenced.difference(&anchored).filter(|id| !id.is_spawned());
    let mut loose: Vec<_> = loose.filter_map(|&id| scene.index_of(instance.object(id))).collect();
    loose.sort_unstable();
    project.overrides.extend(loose.into_iter().filter_map(|at| scene.nodes[at].anchor()));
}

/// `edited` is as its holder keeps it.
fn override_of(node: &SceneNode, edited: &Object) -> Option<Override> {
    let origin = node.origin.as_ref()?;
    let change = Override::between(&origin.base, edited, origin.instance.local(), origin.path.clone());
    Some(Override { fingerprint: origin.fingerprint.filter(|_| change.parts.is_some()), ..change })
}

/// The override that changes nothing about a glTF node.
pub(crate) fn untouched(node: &SceneNode) -> Option<Override> {
    override_of(node, &node.origin.as_ref()?.base)
}
