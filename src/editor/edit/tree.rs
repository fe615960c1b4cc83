//! Edits to the tree of objects.

use std::sync::Arc;

use glam::Affine3A;

use super::draft::{Draft, untouched};
use super::{EditError, free_name};
use crate::analysis::copies::Holder;
use crate::geometry::{Bounds, QuickSet};
use crate::parts::field::Slot;
use crate::parts::{ObjectId, Transform, rounded};
use crate::project::{Look, Object, Override, Parent, Project};
use crate::sim::{Scene, SceneNode};

pub(crate) fn rename(draft: &mut Draft, object: ObjectId, name: &str) -> Result<(), EditError> {
    if name.trim().is_empty() {
        return Err(EditError::Refused(format!("{:?} needs a name", draft.scene.name(object))));
    }
    draft.change(object, |object| name.trim().clone_into(&mut object.name));
    Ok(())
}

pub(crate) fn delete(draft: &mut Draft, objects: &[ObjectId]) {
    let scene = draft.scene;
    let gone = taken_along(scene, objects);
    if gone.iter().any(|&id| scene.is_referred_to(id)) {
        draft.claim(|slot| matches!(slot, Slot::Object(Some(id)) if gone.contains(id)));
    }
    let project = &mut draft.project;
    let dropped = |change: &Override| gone.contains(&change.of) || gone.contains(&change.id);
    let mut missing = gone.clone();
    missing.extend(project.overrides.iter().filter(|change| dropped(change)).map(|change| change.id));
    project.objects.retain(|object| !gone.contains(&object.id));
    project.overrides.retain(|change| !dropped(change));
    // A node goes with its parent in the file, so only the top of each branch needs a mark.
    let needs_mark = |node: &&SceneNode| {
        let stays = |id| !gone.contains(&id);
        node.origin
            .as_ref()
            .is_some_and(|origin| stays(origin.instance) && origin.base.parent.is_none_or(stays))
    };
    let mut places: Vec<_> = gone.iter().filter_map(|&id| scene.index_of(id)).collect();
    places.sort_unstable();
    let marks = places.into_iter().map(|at| &scene.nodes[at]).filter(needs_mark).filter_map(untouched);
    project.overrides.extend(marks.map(|change| Arc::new(Override { deleted: true, ..change })));

    for change in &mut project.overrides {
        if change.parent.and_then(Parent::id).is_some_and(|parent| missing.contains(&parent)) {
            Arc::make_mut(change).parent = None;
        }
    }
    project.takes.retain(|take| !missing.contains(&take.object));
    super::prefabs::unlink(project, |root| gone.contains(&root));
    project.rewrite(&mut |_, slot| {
        if let Slot::Object(target) = slot {
            target.take_if(|id| missing.contains(id));
        }
    });
    super::sources::drop_unused(project);
}

/// The objects, all that is under them, and the nodes of their models wherever those were moved to.
fn taken_along(scene: &Scene, objects: &[ObjectId]) -> QuickSet<ObjectId> {
    let mut gone = QuickSet::default();
    let mut pending = objects.to_vec();
    while !pending.is_empty() {
        gone.extend(pending.iter().flat_map(|&id| scene.subtree(id)).map(|node| node.object.id));
        let stranded = |node: &&SceneNode| {
            node.origin.as_ref().is_some_and(|it| gone.contains(&it.instance))
                && !gone.contains(&node.object.id)
        };
        pending = scene.nodes.iter().filter(stranded).map(|node| node.object.id).collect();
    }
    gone
}

pub(crate) fn reparent(
    draft: &mut Draft,
    objects: &[ObjectId],
    parent: Option<ObjectId>,
) -> Result<(), EditError> {
    let scene = draft.scene;
    let mut above = parent.into_iter().flat_map(|parent| scene.lineage(parent));
    if let Some(node) = above.find(|node| objects.contains(&node.object.id)) {
        return Err(EditError::Refused(format!("{:?} cannot go under itself", node.object.name)));
    }
    let space = space_of(scene, parent);
    for node in scene.topmost(objects).into_iter().filter_map(|id| scene.node(id)) {
        if node.object.parent != parent {
            hang(draft, node, parent, space);
        }
    }
    Ok(())
}

pub(super) fn space_of(scene: &Scene, parent: Option<ObjectId>) -> Affine3A {
    parent.and_then(|id| scene.node(id)).map_or(Affine3A::IDENTITY, |node| node.world_from_object)
}

/// Gives a node a new parent and leaves it where it is in the world.
fn hang(draft: &mut Draft, node: &SceneNode, parent: Option<ObjectId>, world_from_parent: Affine3A) {
    let scene = draft.scene;
    // Straight under its own model, a node is measured in the file's units.
    let instance = node.origin.as_ref().map(|origin| origin.instance).filter(|&id| Some(id) == parent);
    let source = instance.and_then(|id| scene.node(id)?.object.look.as_ref().and_then(Look::source));
    let unit = source.and_then(|id| scene.project.source(id)).map_or(1.0, |source| source.scale);
    let space = world_from_parent * Affine3A::from_scale(glam::Vec3::splat(unit));
    draft.change(node.object.id, |object| {
        object.parent = parent;
        object.transform = node.transform_in(space);
    });
}

pub(crate) fn group(draft: &mut Draft, objects: &[ObjectId]) {
    let scene = draft.scene;
    let members: Vec<_> = scene.topmost(objects).into_iter().filter_map(|id| scene.node(id)).collect();
    let Some(first) = members.first() else { return };
    let parent = first.parent.map(|parent| scene.nodes[parent].object.id);
    let bounds: Bounds = members.iter().map(|node| scene.subtree_bounds(node.object.id)).collect();
    let centre = bounds.non_empty().map_or(first.world_from_object.translation.into(), Bounds::centre);
    let space = space_of(scene, parent);
    let name = free_name("Group", |name| scene.nodes.iter().any(|node| node.object.name == name));
    let group = Object {
        parent,
        transform: Transform::at(rounded(space.inverse().transform_point3(centre), 1e3)),
        ..Object::new(draft.project.next_id(), name)
    };
    members.iter().for_each(|node| hang(draft, node, Some(group.id), space * group.transform.affine()));
    draft.created = Some(vec![group.id]);
    draft.project.objects.push(Arc::new(group));
}

pub(crate) fn revert(draft: &mut Draft, nodes: &[ObjectId]) {
    let Draft { scene, copies, project, .. } = draft;
    let nodes: QuickSet<_> = nodes.iter().map(|&id| copies.original(id)).collect();
    for holder in Holder::all_in(project) {
        let Some(instance) = copies.first(holder) else { continue };
        holder.change(project, |project| {
            for change in project.overrides.iter_mut().filter(|it| nodes.contains(&instance.object(it.id))) {
                *change = Arc::new(Override::none(change.id, change.of, change.node.clone()));
            }
        });
    }
    // An override whose node has left the file goes altogether, with what refers to it.
    for orphan in scene.orphans.iter().filter(|it| nodes.contains(&it.id)) {
        let Some(holder) = copies.holder(orphan.id) else { continue };
        project.takes.retain(|take| copies.original(take.object) != orphan.id);
        holder.change(project, |project| drop_override(project, orphan.id.local(), orphan.of.local()));
    }
}

/// What hung from the node goes to `model`, the object that showed it.
fn drop_override(project: &mut Project, id: ObjectId, model: ObjectId) {
    project.overrides.retain(|change| change.id != id);
    for object in project.objects.iter_mut().filter(|object| object.parent == Some(id)) {
        Arc::make_mut(object).parent = Some(model);
    }
    for change in project.overrides.iter_mut().filter(|it| it.parent == Some(Parent::Object(id))) {
        Arc::make_mut(change).parent = Some(Parent::Object(model));
    }
    project.rewrite(&mut |_, slot| {
        if let Slot::Object(target) = slot {
            target.take_if(|target| *target == id);
        }
    });
}
