//! Puts every copy that a project's takes spawn into its scene, so that the editor can list, select and plot
//! each one. A copy is in the world only between its spawn and its despawn.

use std::sync::Arc;

use rigyard_core::geometry::affine;
use rigyard_core::parts::field::Section;
use rigyard_core::parts::{InstanceId, Spawn, Transform};
use rigyard_core::{Placement, WorldDef};

use super::SceneNode;
use crate::model::{ModelError, limits};
use crate::project::{Object, Override, Parent, Prefab, Project, spawns};

/// A prefab as a project of its own, with all its objects under one root.
pub(super) fn rooted(host: &Project, prefab: &Prefab) -> Project {
    let (mut project, root) = (host.of_prefab(prefab), InstanceId::LEVEL.root());
    for object in project.objects.iter_mut().filter(|object| object.parent.is_none()) {
        Arc::make_mut(object).parent = Some(root);
    }
    for change in project.overrides.iter_mut().filter(|change| change.parent == Some(Parent::Root)) {
        Arc::make_mut(change).parent = Some(Parent::Object(root));
    }
    project.objects.insert(0, Arc::new(Object::new(root, &*prefab.name.0)));
    project
}

/// `prefabs` has the nodes and the definition of each of the project's prefabs.
pub(super) fn expand(
    project: &Project,
    prefabs: &[(&[SceneNode], &WorldDef)],
    nodes: &mut Vec<SceneNode>,
    def: &mut WorldDef,
) -> Result<(), ModelError> {
    for (instance, spawn) in spawns(&project.takes) {
        let Some(at) = project.prefabs.iter().position(|prefab| prefab.name == spawn.prefab) else {
            continue;
        };
        let ((own_nodes, own_def), first) = (prefabs[at], nodes.len());
        limits::NODES.check((first + own_nodes.len()) as u64)?;
        let placement = def.place(own_def, instance, spawn.pose(), None);
        nodes.extend(own_nodes.iter().map(|node| copy(node, &placement, first)));
        place_root(&mut nodes[first], spawn);
    }
    Ok(())
}

/// The orphans of each prefab, as those of its first copy.
pub(super) fn orphans<'a>(
    project: &Project,
    prefabs: impl Iterator<Item = &'a [Arc<Override>]>,
) -> Vec<Arc<Override>> {
    let mut found = Vec::new();
    for (prefab, orphans) in project.prefabs.iter().zip(prefabs).filter(|(_, it)| !it.is_empty()) {
        let Some((copy, _)) = spawns(&project.takes).find(|(_, it)| it.prefab == prefab.name) else {
            continue;
        };
        let of_copy =
            |it: &Override| Override { id: copy.object(it.id), of: copy.object(it.of), ..it.clone() };
        found.extend(orphans.iter().map(|it| Arc::new(of_copy(it))));
    }
    found
}

/// `first` is the place in the scene of the copy's root.
fn copy(node: &SceneNode, placement: &Placement, first: usize) -> SceneNode {
    let (mut copy, mut object) = (node.clone(), Object::clone(&node.object));
    (object.id, object.parent) = (placement.object(object.id), object.parent.map(|it| placement.object(it)));
    object.parts.iter_mut().for_each(|part| part.fields(&mut |_, slot| placement.redirect(slot)));
    object.name += &placement.instance.name_suffix();
    (copy.gist.id, copy.object) = (object.id, Arc::new(object));
    copy.origin.iter_mut().for_each(|origin| origin.instance = placement.object(origin.instance));
    (copy.parent, copy.end) = (node.parent.map(|parent| parent + first), node.end + first);
    copy.skin.iter_mut().for_each(|joint| joint.node += first);
    let moved = affine(&placement.world_from_prefab(node.body));
    (copy.world_from_parent, copy.world_from_object) =
        (moved * node.world_from_parent, moved * node.world_from_object);
    copy.body = node.body.map(|body| placement.body(body));
    copy.bone = node.bone.map(|bone| placement.bone(bone));
    copy.colliders = placement.colliders(&node.colliders);
    copy
}

fn place_root(root: &mut SceneNode, spawn: &Spawn) {
    let object = Arc::make_mut(&mut root.object);
    object.transform =
        Transform { position: spawn.position, rotation: spawn.rotation, ..Transform::default() };
    (root.rest, root.parent_from_object) = (object.transform.trs(), root.world_from_object);
    root.world_from_parent = glam::Affine3A::IDENTITY;
}
