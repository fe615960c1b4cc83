//! A scene's nodes, with the definition that holds their colliders. A drag makes a new scene each frame,
//! and copying and freeing ten thousand of each would take all of that frame. So a patched copy reuses
//! the lists of one that has been dropped.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use super::SceneNode;
use crate::project::Project;
use rigyard_core::WorldDef;

/// A list longer than this is freed on another thread.
const LONG: usize = 2000;

#[derive(Default)]
struct Lists {
    nodes: Vec<SceneNode>,
    def: Arc<WorldDef>,
    /// The nodes that may differ from those that its family started with, in order.
    patched: Vec<usize>,
}

impl Lists {
    fn patched_and(&self, more: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut places: Vec<_> = self.patched.iter().copied().chain(more).collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Makes it the same as another of its family, but for its settings and materials.
    fn catch_up(&mut self, other: &Self) {
        if Arc::get_mut(&mut self.def).is_none() {
            self.def = other.def.clone();
        }
        let stale = self.patched_and(other.patched.iter().copied());
        let def = Arc::make_mut(&mut self.def);
        for at in stale {
            let node = &other.nodes[at];
            self.nodes[at].clone_from(node);
            def.colliders[node.colliders.clone()]
                .clone_from_slice(&other.def.colliders[node.colliders.clone()]);
            if let Some(body) = node.body {
                def.bodies[body.0].clone_from(&other.def.bodies[body.0]);
            }
        }
    }
}

impl Drop for Lists {
    fn drop(&mut self) {
        if self.nodes.len() > LONG {
            super::discard((std::mem::take(&mut self.nodes), std::mem::take(&mut self.def)));
        }
    }
}

pub struct Nodes {
    lists: Lists,
    /// Shared by the family: all that were patched from one start.
    spare: Arc<Mutex<Option<Lists>>>,
}

impl Nodes {
    pub(super) fn new(nodes: Vec<SceneNode>, def: WorldDef) -> Self {
        Self { lists: Lists { nodes, def: Arc::new(def), patched: Vec::new() }, spare: Arc::default() }
    }

    pub(super) fn def(&self) -> &Arc<WorldDef> {
        &self.lists.def
    }

    /// A copy in which `patch` has changed each node at `places` in turn, seeing those before it. Of the
    /// definition it may change only that node's own body and colliders.
    pub(super) fn patched(
        &self,
        project: &Project,
        places: impl Iterator<Item = usize> + Clone,
        mut patch: impl FnMut(&[SceneNode], &mut SceneNode, &mut WorldDef) -> Option<()>,
    ) -> Option<Self> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let fresh = || Lists { nodes: self.to_vec(), def: self.def().clone(), patched: Vec::new() };
        let mut copy = Self { lists: spare.unwrap_or_else(fresh), spare: self.spare.clone() };
        copy.lists.catch_up(&self.lists);
        copy.lists.patched = self.lists.patched_and(places.clone());
        let def = Arc::make_mut(&mut copy.lists.def);
        (def.settings, def.materials) = (project.settings.clone(), project.materials.clone());
        for at in places {
            let (before, rest) = copy.lists.nodes.split_at_mut(at);
            patch(before, &mut rest[0], def)?;
        }
        Some(copy)
    }

    /// Whether one was patched from the other, or both from a third. Their trees are then the same.
    pub fn is_kin_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.spare, &other.spare)
    }

    /// The places at which two lists of one family may differ, in order.
    pub fn unshared(&self, other: &Self) -> Option<Vec<usize>> {
        self.is_kin_of(other).then(|| self.lists.patched_and(other.lists.patched.iter().copied()))
    }
}

impl Drop for Nodes {
    fn drop(&mut self) {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        // One whose definition a run still holds is of less use.
        if spare.as_ref().is_none_or(|kept| Arc::strong_count(&kept.def) > 1) {
            *spare = Some(std::mem::take(&mut self.lists));
        }
    }
}

impl Deref for Nodes {
    type Target = [SceneNode];

    fn deref(&self) -> &[SceneNode] {
        &self.lists.nodes
    }
}

impl<'a> IntoIterator for &'a Nodes {
    type Item = &'a SceneNode;
    type IntoIter = std::slice::Iter<'a, SceneNode>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
