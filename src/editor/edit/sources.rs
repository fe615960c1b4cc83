//! Edits to what a project says of its glTF files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::project::{Look, NodePath, Project, SourceId};

pub(crate) fn follow_nodes(project: &mut Project, of: SourceId, renames: &[(NodePath, NodePath)]) {
    let renames: HashMap<_, _> = renames.iter().cloned().collect();
    let mut instances = HashSet::new();
    for object in project.objects.iter_mut().filter(|it| it.look.as_ref().and_then(Look::source) == Some(of))
    {
        match &object.look {
            Some(Look::Node { node, .. }) if renames.contains_key(node) => {
                Arc::make_mut(object).look = Some(Look::Node { source: of, node: renames[node].clone() });
            }
            _ => _ = instances.insert(object.id),
        }
    }
    for change in project.overrides.iter_mut().filter(|change| instances.contains(&change.of)) {
        if let Some(node) = renames.get(&change.node) {
            Arc::make_mut(change).node = node.clone();
        }
    }
}

/// Drops the sources that neither the level nor a prefab shows.
pub(crate) fn drop_unused(project: &mut Project) {
    let objects = project.objects.iter().chain(project.prefabs.iter().flat_map(|prefab| &prefab.objects));
    let used: HashSet<_> = objects.filter_map(|it| it.look.as_ref()?.source()).collect();
    project.sources.retain(|source| used.contains(&source.id));
}
