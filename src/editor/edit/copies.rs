//! What edits do to spawned copies. An object of a copy is changed in its prefab, and its root through its
//! spawn. The tree of a prefab belongs to the project that it was made from, and is not changed here.

use std::collections::HashSet;

use super::{Edit, EditError};
use crate::analysis::copies::move_spawn;
use crate::parts::field::{Section, Slot};
use crate::parts::{Input, ObjectId, Part, Take};
use crate::project::{Object, Project, spawns};
use crate::sim::Scene;

/// Refuses an edit that would change the tree of a copy.
pub(super) fn check(edit: &Edit, scene: &Scene) -> Result<(), EditError> {
    let (objects, parent, what): (&[ObjectId], _, _) = match edit {
        Edit::Reparent { objects, parent } => (objects, *parent, "cannot be given another parent"),
        Edit::Group(objects) => (objects, None, "cannot be grouped"),
        Edit::Duplicate(objects) | Edit::Repeat { objects, .. } => (objects, None, "cannot be duplicated"),
        Edit::MakeWalker(it) => (std::slice::from_ref(&it.object), None, "cannot be made a walker"),
        Edit::Insert { parent, .. } => (&[], *parent, ""),
        Edit::Add(objects) => return objects.iter().try_for_each(|object| check_references(scene, object)),
        _ => return Ok(()),
    };
    match (objects.iter().find(|id| id.is_spawned()), parent.filter(|id| id.is_spawned())) {
        (Some(&object), _) => Err(fixed_tree(scene, object, what)),
        (_, Some(parent)) => Err(fixed_tree(scene, parent, "cannot have objects put under it")),
        _ => Ok(()),
    }
}

fn fixed_tree(scene: &Scene, object: ObjectId, what: &str) -> EditError {
    let name = scene.name(object);
    EditError::Refused(format!("{name:?} is spawned, and {what}; do that in its prefab's own project"))
}

/// A part can name only objects that come and go with its own.
pub(super) fn check_references(scene: &Scene, object: &Object) -> Result<(), EditError> {
    let is_foreign = |other: &ObjectId| other.instance() != object.id.instance() || other.is_spawn_root();
    let Some(other) = object.parts.iter().flat_map(Part::references).find(is_foreign) else { return Ok(()) };
    let why = match object.id.is_spawned() {
        true => "an object of a prefab can refer only to others of that prefab",
        false => "the level cannot refer to what is spawned",
    };
    Err(EditError::Refused(format!("{:?} cannot refer to {:?}: {why}", object.name, scene.name(other))))
}

/// An object of a scene as its prefab or the level keeps it.
pub(super) fn as_held(mut object: Object) -> Object {
    if !object.id.is_spawned() {
        return object;
    }
    if let Some(name) = object.name.strip_suffix(&object.id.instance().name_suffix()) {
        object.name = name.to_owned();
    }
    object.id = object.id.local();
    object.parent = object.parent.filter(|parent| !parent.is_spawn_root()).map(ObjectId::local);
    for part in &mut object.parts {
        part.fields(&mut |_, slot| {
            if let Slot::Object(Some(other)) = slot {
                *other = other.local();
            }
        });
    }
    object
}

pub(super) fn change_root(project: &mut Project, was: &Object, edited: &Object) -> Result<(), EditError> {
    let only_moved = *was == Object { transform: was.transform, ..edited.clone() };
    if only_moved && move_spawn(project, was.id, &edited.transform) {
        return Ok(());
    }
    Err(EditError::Refused(format!(
        "{:?} is only a spawn, which can be moved, turned or deleted; change an object under it",
        was.name
    )))
}

pub(super) fn at_odds(scene: &Scene, object: ObjectId) -> EditError {
    EditError::Refused(format!(
        "{:?} and its like in another copy are one object of a prefab, and cannot differ; select just one",
        scene.name(object)
    ))
}

/// Removes the spawn of each copy whose root, or whose every object, is among `objects`.
pub(super) fn delete(scene: &Scene, project: &mut Project, objects: &[ObjectId]) -> Result<(), EditError> {
    let spawned: HashSet<_> = objects.iter().copied().filter(|id| id.is_spawned()).collect();
    let mut gone = HashSet::new();
    for &object in objects.iter().filter(|id| id.is_spawned()) {
        let root = object.instance().root();
        let mut tops = scene.subtree(root).iter().filter(|node| node.depth == 1);
        if gone.insert(root) && !spawned.contains(&root) && !tops.all(|it| spawned.contains(&it.object.id)) {
            let [name, root] = [object, root].map(|id| scene.name(id));
            return Err(EditError::Refused(format!(
                "{name:?} is part of a spawned copy; delete {root:?} to remove the whole copy"
            )));
        }
    }
    if !gone.is_empty() {
        let is_gone = |take: &&Take| matches!(take.input, Input::Spawn(_)) && gone.contains(&take.object);
        let takes = project.takes.iter().filter(|take| !is_gone(take)).cloned().collect();
        set_takes(project, takes);
    }
    Ok(())
}

/// A spawn that goes takes along all the inputs to its copy, and a prefab that it was the last of.
pub(super) fn set_takes(project: &mut Project, takes: Vec<Take>) {
    let old = std::mem::replace(&mut project.takes, takes);
    let (kept, used): (HashSet<_>, HashSet<_>) =
        spawns(&project.takes).map(|(instance, spawn)| (instance, spawn.prefab.clone())).unzip();
    let (gone, left): (HashSet<_>, HashSet<_>) = spawns(&old)
        .filter(|(instance, _)| !kept.contains(instance))
        .map(|(it, spawn)| (it, &spawn.prefab))
        .unzip();
    if !gone.is_empty() {
        project.takes.retain(|take| !gone.contains(&take.object.instance()));
        project.prefabs.retain(|prefab| used.contains(&prefab.name) || !left.contains(&prefab.name));
        super::sources::drop_unused(project);
    }
}
