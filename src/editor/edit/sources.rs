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
