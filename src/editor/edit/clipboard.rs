//! Copies objects out of a scene as a small project of their own, and puts such a project back in.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Affine3A;

use super::draft::Draft;
use super::free_name;
use super::tree::space_of;
use crate::geometry::QuickSet;
use crate::parts::field::Slot;
use crate::parts::{ObjectId, Transform};
use crate::project::{Look, Object, Override, Parent, Project};
use crate::sim::Scene;

/// The objects and all that is under them, with the sources, materials and layers that they use.
/// A glTF node that leaves its model behind becomes an object that shows the node's mesh. Spawned copies
/// are left out.
pub fn copy(scene: &Scene, objects: &[ObjectId]) -> Project {
    let roots: Vec<_> = scene.topmost(objects).into_iter().filter(|id| !id.is_spawned()).collect();
    let nodes: Vec<_> = roots.iter().flat_map(|&id| scene.subtree(id)).collect();
    let inside: HashSet<_> = nodes.iter().map(|node| node.object.id).collect();
    let mut fragment = Project { objects: Vec::new(), overrides: Vec::new(), ..(*scene.project).clone() };
    fragment.takes.clear();
    fragment.prefabs.clear();
    for node in nodes {
        let is_root = roots.contains(&node.object.id);
        if !is_root && node.origin.as_ref().is_some_and(|origin| inside.contains(&origin.instance)) {
            continue;
        }
        let mut object = (*node.object).clone();
        object.parent = node.parent.filter(|_| !is_root).map(|parent| scene.nodes[parent].object.id);
        object.transform = node.transform_in(space_of(scene, object.parent));
        fragment.objects.push(Arc::new(object));
    }
    for change in scene.project.overrides.iter().filter(|change| inside.contains(&change.of)) {
        let left_behind = !inside.contains(&change.id) && scene.node(change.id).is_some();
        let is_root = roots.contains(&change.id);
        if left_behind || is_root {
            // A root is already there as an object, under this id.
            let id = if is_root { fragment.next_id().max(scene.project.next_id()) } else { change.id };
            fragment.overrides.push(Arc::new(Override {
                id,
                deleted: true,
                parent: None,
                ..(**change).clone()
            }));
        } else if inside.contains(&change.id) || change.deleted {
            fragment.overrides.push(change.clone());
        }
    }

    let sources: HashSet<_> = fragment.objects.iter().filter_map(|it| it.look.as_ref()?.source()).collect();
    fragment.sources.retain(|source| sources.contains(&source.id));
    let (mut materials, mut layers) = (HashSet::new(), HashSet::new());
    Project { materials: Vec::new(), layers: Vec::new(), ..fragment.clone() }.rewrite(&mut |_, slot| {
        match slot {
            Slot::Material(name) => _ = materials.insert(name.clone()),
            Slot::Layer(name) => _ = layers.insert(name.clone()),
            Slot::Layers(names) => layers.extend(names.iter().cloned()),
            _ => {}
        }
    });
    fragment.materials.retain(|material| materials.contains(&material.name));
    fragment.layers.retain(|layer| layers.contains(&layer.name));
    fragment
}

/// What becomes of a reference to an object that is not in the fragment.
#[derive(Clone, Copy, PartialEq)]
enum Outside {
    Keep,
    /// The fragment may come from another project, where the id meant something else.
    Clear,
}

pub(crate) fn insert(draft: &mut Draft, fragment: &Project, parent: Option<ObjectId>) {
    let space = space_of(draft.scene, parent);
    merge(draft, fragment, Outside::Clear, |_, root| {
        root.parent = parent;
        if space != Affine3A::IDENTITY {
            root.transform = Transform::from_affine(&(space.inverse() * root.transform.affine()));
        }
    });
}

pub(crate) fn duplicate(draft: &mut Draft, objects: &[ObjectId]) {
    duplicate_by(draft, objects, Affine3A::IDENTITY);
}

/// Each copy is moved within its parent's space.
pub(super) fn duplicate_by(draft: &mut Draft, objects: &[ObjectId], by: Affine3A) {
    let scene = draft.scene;
    merge(draft, &copy(scene, objects), Outside::Keep, |original, root| {
        let Some(node) = scene.node(original) else { return };
        root.parent = node.parent.map(|parent| scene.nodes[parent].object.id);
        root.transform = node.transform_in(space_of(scene, root.parent));
        if by != Affine3A::IDENTITY {
            root.transform = Transform::from_affine(&(by * root.transform.affine()));
        }
    });
}

/// Adds a fragment under new ids. `hang` places each of its roots, given the id that it had.
fn merge(draft: &mut Draft, fragment: &Project, outside: Outside, hang: impl Fn(ObjectId, &mut Object)) {
    let project = &mut draft.project;
    let old = fragment.objects.iter().map(|it| it.id).chain(fragment.overrides.iter().map(|it| it.id));
    let ids: HashMap<_, _> = old.zip((project.next_id().0..).map(ObjectId)).collect();
    let renumbered = |id: ObjectId| ids.get(&id).copied();
    let mut fragment = fragment.clone();
    fragment.rewrite(&mut |_, slot| {
        if let Slot::Object(target) = slot {
            *target = target.and_then(renumbered).or(target.filter(|_| outside == Outside::Keep));
        }
    });
    merge_libraries(project, &fragment);

    let known: QuickSet<&str> = draft.scene.nodes.iter().map(|node| &*node.object.name).collect();
    let mut names = QuickSet::default();
    let mut roots = Vec::new();
    for original in &fragment.objects {
        let (id, parent) = (ids[&original.id], original.parent.and_then(renumbered));
        let mut object = Object { id, parent, ..(**original).clone() };
        if let Some(Look::Model { source } | Look::Node { source, .. }) = &mut object.look
            && let Some(theirs) = fragment.source(*source)
        {
            *source = project.add_source(theirs.path.clone(), theirs.scale);
        }
        if parent.is_none() {
            object.name = free_name(&object.name, |name| known.contains(name) || names.contains(name));
            names.insert(object.name.clone());
            hang(original.id, &mut object);
            roots.push(id);
        }
        project.objects.push(Arc::new(object));
    }
    for change in &fragment.overrides {
        let Some(of) = renumbered(change.of) else { continue };
        let parent = change.parent.and_then(Parent::id).and_then(renumbered).map(Parent::Object);
        project.overrides.push(Arc::new(Override { id: ids[&change.id], of, parent, ..(**change).clone() }));
    }
    draft.created = Some(roots);
}

/// Where both have a material or a layer of one name, the project's own stands.
fn merge_libraries(project: &mut Project, fragment: &Project) {
    for material in &fragment.materials {
        if project.material(&material.name).is_none() {
            project.materials.push(material.clone());
        }
    }
    let known = project.layers.len();
    for layer in &fragment.layers {
        if project.layer(&layer.name).is_none() {
            project.layers.push(layer.clone());
        }
    }
    let names: Vec<_> = project.layers.iter().map(|layer| layer.name.clone()).collect();
    project.layers[known..].iter_mut().for_each(|layer| layer.ignores.retain(|name| names.contains(name)));
}
