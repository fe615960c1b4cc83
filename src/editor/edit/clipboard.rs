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
    let mut fragment = Project { objects: Vec::new(), overrides: Vec::new(), ..scene.project.unlinked() };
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
    for placed in &scene.project.placed {
        let instances: Vec<_> =
            placed.instances.iter().filter(|it| inside.contains(&it.root)).cloned().collect();
        let (path, contents) = (placed.path.clone(), placed.contents.clone());
        fragment.placed.extend(
            (!instances.is_empty())
                .then(|| Arc::new(crate::project::PlacedPrefab { path, contents, instances })),
        );
    }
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
    merge(draft, fragment, Outside::Clear, 1, |_, _, root| {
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
    merge(draft, &copy(scene, objects), Outside::Keep, 1, |_, original, root| {
        let Some(node) = scene.node(original) else { return };
        root.parent = node.parent.map(|parent| scene.nodes[parent].object.id);
        root.transform = node.transform_in(space_of(scene, root.parent));
        if by != Affine3A::IDENTITY {
            root.transform = Transform::from_affine(&(by * root.transform.affine()));
        }
    });
}

/// Makes a copy at each of some places, which are moves in the world.
pub(super) fn repeat(draft: &mut Draft, objects: &[ObjectId], places: &[Affine3A]) {
    let scene = draft.scene;
    merge(draft, &copy(scene, objects), Outside::Keep, places.len(), |nth, original, root| {
        let Some(node) = scene.node(original) else { return };
        root.parent = node.parent.map(|parent| scene.nodes[parent].object.id);
        let (space, by) = (space_of(scene, root.parent), places[nth]);
        root.transform = node.transform_in(space);
        root.transform = match by.matrix3 == glam::Mat3A::IDENTITY {
            true => {
                let step = space.inverse().transform_vector3(by.translation.into());
                Transform {
                    position: crate::parts::rounded(root.transform.position + step, 1e5),
                    ..root.transform
                }
            }
            false => Transform::from_affine(&(space.inverse() * by * node.world_from_object)),
        };
    });
}

/// Adds copies of a fragment under new ids. `hang` places each root, given its copy and the id that it had.
fn merge(
    draft: &mut Draft,
    fragment: &Project,
    outside: Outside,
    count: usize,
    hang: impl Fn(usize, ObjectId, &mut Object),
) {
    let project = &mut draft.project;
    project.add_libraries_of(fragment);
    let (first, each) = (project.next_id().0, fragment.own_ids().count() as u64);
    let ids = |nth: u64| fragment.own_ids().zip((first + nth * each..).map(ObjectId)).collect();
    let copies: Vec<HashMap<_, _>> = (0..count as u64).map(ids).collect();
    let mut names = Names {
        taken: draft.scene.nodes.iter().map(|node| node.object.name.as_str().into()).collect(),
        last: HashMap::new(),
    };
    let mut roots = Vec::new();
    for (nth, ids) in copies.iter().enumerate() {
        let renumbered = |id: ObjectId| ids.get(&id).copied();
        let mut fragment = fragment.clone();
        fragment.rewrite(&mut |_, slot| {
            if let Slot::Object(target) = slot {
                *target = target.and_then(renumbered).or(target.filter(|_| outside == Outside::Keep));
            }
        });
        for original in &fragment.objects {
            let (id, parent) = (ids[&original.id], original.parent.and_then(renumbered));
            let mut object = Object { id, parent, ..(**original).clone() };
            if let Some(Look::Model { source } | Look::Node { source, .. }) = &mut object.look
                && let Some(theirs) = fragment.source(*source)
            {
                *source = project.add_source(theirs.path.clone(), theirs.scale);
            }
            if parent.is_none() {
                object.name = names.free(original.id, &object.name);
                hang(nth, original.id, &mut object);
                roots.push(id);
            }
            project.objects.push(Arc::new(object));
        }
        for change in &fragment.overrides {
            let Some(of) = renumbered(change.of) else { continue };
            let parent = change.parent.and_then(Parent::id).and_then(renumbered).map(Parent::Object);
            project.overrides.push(Arc::new(Override {
                id: ids[&change.id],
                of,
                parent,
                ..(**change).clone()
            }));
        }
    }
    super::prefabs::merge_instances(project, fragment, &copies, first + each * count as u64);
    draft.created = Some(roots);
}

/// Gives copies names of their own.
struct Names<'a> {
    taken: QuickSet<std::borrow::Cow<'a, str>>,
    /// The name of each object's last copy. The next is numbered on from there, so a large array is quick.
    last: HashMap<ObjectId, String>,
}

impl Names<'_> {
    fn free(&mut self, original: ObjectId, wanted: &str) -> String {
        let last = self.last.get(&original).and_then(|last| last.rsplit_once(' '));
        let next = last.and_then(|(stem, number)| {
            Some(format!("{stem} {}", number.parse::<u32>().ok()?.checked_add(1)?))
        });
        let name = free_name(next.as_deref().unwrap_or(wanted), |name| self.taken.contains(name));
        self.taken.insert(name.clone().into());
        self.last.insert(original, name.clone());
        name
    }
}
