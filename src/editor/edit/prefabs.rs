//! Edits to placed prefabs and their instances.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::draft::Draft;
use super::{EditError, clipboard, free_name, tree};
use crate::geometry::QuickSet;
use crate::parts::{ObjectId, Transform, rounded};
use crate::project::{
    FieldPath, Object, Override, PlacedPrefab, PrefabInstance, Project, SourcePath, Translation, with_field,
};
use crate::sim::Scene;

#[derive(Clone, Debug, PartialEq)]
pub enum PrefabEdit {
    /// Turns objects into the first instance of a new prefab, whose origin is at `pivot`.
    Make {
        objects: Vec<ObjectId>,
        path: SourcePath,
        pivot: Vec3,
    },
    /// Adds a prefab, or gives the one at `old` another file or new contents.
    Link {
        old: Option<usize>,
        path: SourcePath,
        contents: Arc<Project>,
    },
    Place {
        prefab: usize,
        transform: Transform,
    },
    /// Makes the prefab as this instance is, in one field of one object or in all.
    Apply {
        root: ObjectId,
        field: Option<(ObjectId, FieldPath)>,
    },
    /// The other way round. What was added to the instance stays.
    Revert {
        root: ObjectId,
        field: Option<(ObjectId, FieldPath)>,
    },
    /// Leaves their objects as plain ones.
    Unpack(Vec<ObjectId>),
}

fn refused<T>(why: impl Into<String>) -> Result<T, EditError> {
    Err(EditError::Refused(why.into()))
}

/// The places of the prefab and of the instance that have this root.
fn find(project: &Project, root: ObjectId) -> Result<(usize, usize), EditError> {
    let mut all = project.placed.iter().enumerate();
    let found =
        all.find_map(|(prefab, it)| Some((prefab, it.instances.iter().position(|it| it.root == root)?)));
    found.map_or_else(|| refused("It is no longer an instance of a prefab"), Ok)
}

impl PrefabEdit {
    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Make { .. } => "make prefab",
            Self::Link { .. } => "link prefab",
            Self::Place { .. } => "place prefab",
            Self::Apply { .. } => "apply to prefab",
            Self::Revert { .. } => "revert to prefab",
            Self::Unpack(_) => "unpack prefab",
        }
    }

    pub(super) fn apply(&self, draft: &mut Draft) -> Result<(), EditError> {
        let (scene, project) = (draft.scene, &mut draft.project);
        match self {
            Self::Make { objects, path, pivot } => make(draft, objects, path, *pivot)?,
            Self::Link { old, path, contents } => {
                let at = old.filter(|&at| at < project.placed.len()).unwrap_or(project.placed.len());
                if project.placed.iter().enumerate().any(|(other, it)| other != at && it.path == *path) {
                    return refused(format!(
                        "The project has {} as another prefab already",
                        path.file_name()
                    ));
                }
                match project.placed.get_mut(at) {
                    Some(placed) => Arc::make_mut(placed).path = path.clone(),
                    None => project.placed.push(Arc::new(PlacedPrefab {
                        path: path.clone(),
                        contents: contents.clone(),
                        instances: Vec::new(),
                    })),
                }
                project.follow_prefab(at, contents.clone());
            }
            Self::Place { prefab, transform } => {
                let Some(placed) = project.placed.get(*prefab) else {
                    return refused("The prefab is no longer in the project");
                };
                let name = free_name_in(scene, &placed.path.stem());
                draft.created = Some(vec![place(project, *prefab, name, *transform)]);
            }
            Self::Apply { root, field } => apply(scene, project, *root, field.as_ref())?,
            Self::Revert { root, field } => revert(project, *root, field.as_ref())?,
            Self::Unpack(roots) => {
                let emptied = |it: &PlacedPrefab| {
                    !it.instances.is_empty() && it.instances.iter().all(|it| roots.contains(&it.root))
                };
                project.placed.retain(|it| !emptied(it));
                unlink(project, |root| roots.contains(&root));
            }
        }
        Ok(())
    }
}

fn free_name_in(scene: &Scene, wanted: &str) -> String {
    let names: QuickSet<&str> = scene.nodes.iter().map(|node| &*node.object.name).collect();
    free_name(wanted, |name| names.contains(name))
}

/// Forgets that some objects are instances.
pub(super) fn unlink(project: &mut Project, is_gone: impl Fn(ObjectId) -> bool) {
    for placed in project.placed.iter_mut().filter(|it| it.instances.iter().any(|it| is_gone(it.root))) {
        Arc::make_mut(placed).instances.retain(|it| !is_gone(it.root));
    }
}

/// Adds an instance at the top of the tree, and gives its root.
pub fn place(project: &mut Project, prefab: usize, name: String, transform: Transform) -> ObjectId {
    let root = project.next_id();
    project.objects.push(Arc::new(Object { transform, ..Object::new(root, name) }));
    Arc::make_mut(&mut project.placed[prefab]).instances.push(PrefabInstance { root, ids: BTreeMap::new() });
    project.follow_prefab(prefab, project.placed[prefab].contents.clone());
    root
}

/// Objects as a project that stands by itself: with what the level's rules gave them, and no reference to the rest.
fn standing_alone(scene: &Scene, objects: &[ObjectId]) -> Project {
    let baked = scene.project.has_rules().then(|| scene.revised(Arc::new(scene.without_rules())));
    let mut fragment = clipboard::copy(baked.as_ref().unwrap_or(scene), objects).as_contents();
    let mut whole = Project::default();
    whole.add_libraries_of(&fragment);
    (fragment.materials, fragment.layers) = (whole.materials, whole.layers);
    let ids: QuickSet<_> = fragment.own_ids().collect();
    fragment.rewrite(&mut |_, slot| {
        if let crate::parts::field::Slot::Object(target) = slot {
            target.take_if(|id| !ids.contains(id));
        }
    });
    fragment
}

fn make(draft: &mut Draft, objects: &[ObjectId], path: &SourcePath, pivot: Vec3) -> Result<(), EditError> {
    let scene = draft.scene;
    let tops = scene.topmost(objects);
    let members: QuickSet<_> =
        scene.project.placed.iter().flat_map(|it| &it.instances).flat_map(|it| it.ids.values()).collect();
    if let Some(&inner) = tops
        .iter()
        .find(|&&id| id.is_spawned() || scene.lineage(id).any(|it| members.contains(&it.object.id)))
    {
        return refused(format!(
            "{:?} is part of an instance; select the whole instance, or unpack it",
            scene.name(inner)
        ));
    }
    let Some(first) = tops.first().and_then(|&id| scene.node(id)) else {
        return refused("Select something first");
    };
    let mut contents = standing_alone(scene, &tops);
    for top in contents.objects.iter_mut().filter(|it| it.parent.is_none()) {
        let top = Arc::make_mut(top);
        top.transform.position = rounded(top.transform.position - pivot, 1e5);
    }
    let (contents, name) = (Arc::new(contents), free_name_in(scene, &path.stem()));
    let mut placed = PlacedPrefab { path: path.clone(), contents: contents.clone(), instances: Vec::new() };

    // A node that leaves its model becomes another object. Any other stays itself, so that what refers to it holds.
    let is_own: QuickSet<_> = scene.project.objects.iter().map(|it| it.id).collect();
    if !contents.objects.iter().all(|it| is_own.contains(&it.id)) {
        tree::delete(draft, &tops);
        draft.project.placed.push(Arc::new(placed));
        let prefab = draft.project.placed.len() - 1;
        draft.created = Some(vec![place(&mut draft.project, prefab, name, Transform::at(pivot))]);
        return Ok(());
    }
    let (project, parent) = (&mut draft.project, first.object.parent);
    let transform = Transform::from_affine(
        &(tree::space_of(scene, parent).inverse() * Affine3A::from_translation(pivot)),
    );
    let root = Object { parent, transform, ..Object::new(project.next_id(), name) };
    for object in project.objects.iter_mut().filter(|it| tops.contains(&it.id)) {
        let transform =
            contents.objects.iter().find(|it| it.id == object.id).map_or(object.transform, |it| it.transform);
        *object = Arc::new(Object { parent: Some(root.id), transform, ..(**object).clone() });
    }
    take_overrides(project, contents.overrides.iter().map(|it| (**it).clone()));
    let ids: BTreeMap<_, _> = contents.own_ids().map(|id| (id, id)).collect();
    unlink(project, |root| ids.contains_key(&root));
    placed.instances.push(PrefabInstance { root: root.id, ids });
    project.placed.push(Arc::new(placed));
    draft.created = Some(vec![root.id]);
    project.objects.push(Arc::new(root));
    Ok(())
}

/// Each replaces the project's own for the same node.
fn take_overrides(project: &mut Project, changes: impl Iterator<Item = Override>) {
    for change in changes {
        match project.overrides.iter_mut().find(|it| (it.of, &it.node) == (change.of, &change.node)) {
            Some(old) => *old = Arc::new(Override { id: old.id, ..change }),
            None => project.overrides.push(Arc::new(change)),
        }
    }
}

fn apply(
    scene: &Scene,
    project: &mut Project,
    root: ObjectId,
    field: Option<&(ObjectId, FieldPath)>,
) -> Result<(), EditError> {
    let (prefab, nth) = find(project, root)?;
    let (placed, actual) = (project.placed[prefab].clone(), standing_alone(scene, &[root]));
    let mut contents = (*placed.contents).clone();
    contents.add_libraries_of(&actual);
    actual.sources.iter().for_each(|it| _ = contents.add_source(it.path.clone(), it.scale));
    let mut back: BTreeMap<_, _> =
        placed.instances[nth].ids.iter().map(|(&local, &id)| (id, local)).collect();
    if field.is_none() {
        let present: QuickSet<_> = actual.own_ids().filter(|&id| id != root).collect();
        // An object that was dragged out of the instance leaves the prefab, and stays in the level.
        back.retain(|id, _| present.contains(id));
        let added: Vec<_> =
            actual.own_ids().filter(|id| present.contains(id) && !back.contains_key(id)).collect();
        back.extend(added.into_iter().zip((contents.next_id().0..).map(ObjectId)));
    }
    let sources = contents.sources.clone();
    let translation = Translation { ids: &back, root: None, from: &actual, sources: &sources };
    if let Some((id, path)) = field {
        let theirs = actual.objects.iter().find(|it| it.id == *id).and_then(|it| translation.object(it));
        let Some((theirs, ours)) = theirs
            .and_then(|it| Some((it.clone(), contents.objects.iter_mut().find(|ours| ours.id == it.id)?)))
        else {
            return refused(format!("{:?} is no longer under its instance", scene.name(*id)));
        };
        *ours = Arc::new(with_field(&**ours, &theirs, path));
    } else {
        contents.objects =
            actual.objects.iter().filter_map(|it| translation.object(it)).map(Arc::new).collect();
        contents.overrides =
            actual.overrides.iter().filter_map(|it| translation.change(it)).map(Arc::new).collect();
        nest(&mut contents, &actual, &placed.path, &back)?;
        let ids: QuickSet<_> = contents.own_ids().collect();
        unlink(&mut contents, |root| !ids.contains(&root));
        super::sources::drop_unused(&mut contents);
        Arc::make_mut(&mut project.placed[prefab]).instances[nth].ids =
            back.iter().map(|(&id, &local)| (local, id)).collect();
        unlink(project, |root| back.contains_key(&root));
    }
    project.follow_prefab(prefab, Arc::new(contents));
    Ok(())
}

/// Gives a prefab the instances of others that were put under one of its own.
fn nest(
    contents: &mut Project,
    actual: &Project,
    own: &SourcePath,
    back: &BTreeMap<ObjectId, ObjectId>,
) -> Result<(), EditError> {
    for placed in &actual.placed {
        for instance in placed.instances.iter().filter(|it| back.contains_key(&it.root)) {
            if placed.path == *own {
                return refused(format!("{} cannot hold an instance of itself", own.file_name()));
            }
            let ids = instance.ids.iter().filter_map(|(&local, id)| Some((local, *back.get(id)?))).collect();
            let nested = PrefabInstance { root: back[&instance.root], ids };
            match contents.placed.iter_mut().find(|it| it.path == placed.path) {
                Some(known) => Arc::make_mut(known).instances.push(nested),
                None => contents
                    .placed
                    .push(Arc::new(PlacedPrefab { instances: vec![nested], ..(**placed).clone() })),
            }
        }
    }
    Ok(())
}

fn revert(
    project: &mut Project,
    root: ObjectId,
    field: Option<&(ObjectId, FieldPath)>,
) -> Result<(), EditError> {
    let (prefab, nth) = find(project, root)?;
    let placed = project.placed[prefab].clone();
    let (contents, instance) = (&placed.contents, &placed.instances[nth]);
    project.add_libraries_of(contents);
    contents.sources.iter().for_each(|it| _ = project.add_source(it.path.clone(), it.scale));
    let translation = instance.translation(contents, project);
    let objects: Vec<_> = contents.objects.iter().filter_map(|it| translation.object(it)).collect();
    let overrides: Vec<_> = contents.overrides.iter().filter_map(|it| translation.change(it)).collect();
    for expected in objects {
        match (project.objects.iter_mut().find(|it| it.id == expected.id), field) {
            (Some(actual), Some((id, path))) if *id == expected.id => {
                *actual = Arc::new(with_field(&**actual, &expected, path))
            }
            (_, Some(_)) => {}
            (Some(actual), None) => *actual = Arc::new(expected),
            (None, None) => project.objects.push(Arc::new(expected)),
        }
    }
    if field.is_none() {
        for change in project.overrides.iter_mut().filter(|it| instance.ids.values().any(|&id| id == it.of)) {
            *change = Arc::new(Override::none(change.id, change.of, change.node.clone()));
        }
        take_overrides(project, overrides.into_iter());
    }
    Ok(())
}

/// Links the instances of a fragment that has been added. `copies` has the new ids of each copy of it.
pub(super) fn merge_instances(
    project: &mut Project,
    fragment: &Project,
    copies: &[std::collections::HashMap<ObjectId, ObjectId>],
    mut next_id: u64,
) {
    let mut fresh = || {
        next_id += 1;
        ObjectId(next_id - 1)
    };
    let mut added = Vec::new();
    for placed in &fragment.placed {
        let mut instances = Vec::new();
        for (ids, instance) in copies.iter().flat_map(|ids| placed.instances.iter().map(move |it| (ids, it)))
        {
            let Some(&root) = ids.get(&instance.root) else { continue };
            // An object that was deleted from the original is so from the copy too.
            let members = instance
                .ids
                .iter()
                .map(|(&local, id)| (local, ids.get(id).copied().unwrap_or_else(&mut fresh)));
            instances.push(PrefabInstance { root, ids: members.collect() });
        }
        added.push(PlacedPrefab { path: placed.path.clone(), contents: placed.contents.clone(), instances });
    }
    let known = project.placed.len();
    project.placed.extend(added.into_iter().map(Arc::new));
    for at in (known..project.placed.len()).rev() {
        let Some(own) = project.placed[..known].iter().position(|it| it.path == project.placed[at].path)
        else {
            continue;
        };
        if project.placed[own].contents != project.placed[at].contents {
            project.follow_prefab(at, project.placed[own].contents.clone());
        }
        let instances = project.placed.remove(at).instances.clone();
        Arc::make_mut(&mut project.placed[own]).instances.extend(instances);
    }
}
