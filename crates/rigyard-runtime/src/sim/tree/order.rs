//! Puts a scene's objects in the order of its tree.

use std::sync::Arc;

use crate::project::{Object, Project};
use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::ObjectId;

/// The place of an id that is taken, but by nothing in the tree.
pub(super) const NOWHERE: usize = usize::MAX;

/// An object that is not yet placed in the tree. It is small, since most of an edit's time is in moving memory.
pub(super) struct Loose<'a> {
    pub id: ObjectId,
    pub parent: Option<ObjectId>,
    pub is_deleted: bool,
    pub from: Home<'a>,
}

pub(super) enum Home<'a> {
    Project(&'a Arc<Object>),
    /// By its place among the instances, and among that one's nodes.
    Model {
        instance: usize,
        node: usize,
    },
}

/// The objects that are not deleted, in the order of the tree, each with its parent's place in that order.
/// `loose` starts with the project's own, and `index` has the places in it.
pub(super) fn depth_first(
    loose: &[Loose],
    index: &QuickMap<ObjectId, usize>,
    project: &Project,
) -> Vec<(usize, Option<usize>)> {
    // A model's nodes come first, so that they are listed before what was added beside them.
    let listed = (project.objects.len()..loose.len()).chain(0..project.objects.len());
    let place = |id| index.get(&id).copied().filter(|&at| at != NOWHERE);
    // What hangs from a node that is missing goes to that node's instance, and so is not lost.
    let instance_of = |id| project.overrides.iter().find(|change| change.id == id).map(|change| change.of);
    let (mut last_child, mut elder, mut roots) =
        (vec![None; loose.len()], vec![None; loose.len()], Vec::new());
    for at in listed.clone() {
        match loose[at].parent.and_then(|id| place(id).or_else(|| place(instance_of(id)?))) {
            Some(parent) => elder[at] = last_child[parent].replace(at),
            None => roots.push(at),
        }
    }

    let (mut order, mut pending) = (Vec::with_capacity(loose.len()), Vec::new());
    let mut is_met = vec![false; loose.len()];
    // A new export can turn a reparented node into its own ancestor. Such a ring becomes a root.
    for root in roots.into_iter().chain(listed) {
        pending.push((root, None, false));
        while let Some((at, parent, under_deleted)) = pending.pop() {
            if std::mem::replace(&mut is_met[at], true) {
                continue;
            }
            let deleted = under_deleted || loose[at].is_deleted;
            let children = std::iter::successors(last_child[at], |&child| elder[child]);
            pending.extend(children.map(|child| (child, Some(order.len()), deleted)));
            order.extend((!deleted).then_some((at, parent)));
        }
    }
    order
}
