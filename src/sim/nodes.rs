//! A scene's nodes. A drag makes a new scene each frame, and copying and freeing ten thousand nodes
//! would take most of that frame. So a patched copy reuses the list of one that has been dropped.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use super::SceneNode;

/// A list longer than this is freed on another thread.
const LONG: usize = 2000;

#[derive(Default)]
struct List {
    nodes: Vec<SceneNode>,
    /// Where it may differ from the list that its family started with, in order.
    patched: Vec<usize>,
}

impl List {
    fn patched_and(&self, more: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut places: Vec<_> = self.patched.iter().copied().chain(more).collect();
        places.sort_unstable();
        places.dedup();
        places
    }
}

impl Drop for List {
    fn drop(&mut self) {
        if self.nodes.len() > LONG {
            super::discard(std::mem::take(&mut self.nodes));
        }
    }
}

pub struct Nodes {
    list: List,
    /// Shared by the family: all that were patched from one start.
    spare: Arc<Mutex<Option<List>>>,
}

impl Nodes {
    pub(super) fn new(nodes: Vec<SceneNode>) -> Self {
        Self { list: List { nodes, patched: Vec::new() }, spare: Arc::default() }
    }

    /// A copy in which `patch` may change the nodes at `places`, and no others.
    pub(super) fn patched(
        &self,
        places: impl Iterator<Item = usize>,
        patch: impl FnOnce(&mut [SceneNode]) -> Option<()>,
    ) -> Option<Self> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut list = spare.unwrap_or_else(|| List { nodes: self.to_vec(), patched: Vec::new() });
        for &at in list.patched.iter().chain(&self.list.patched) {
            list.nodes[at].clone_from(&self[at]);
        }
        list.patched = self.list.patched_and(places);
        let mut copy = Self { list, spare: self.spare.clone() };
        patch(&mut copy.list.nodes).map(|()| copy)
    }

    /// The places at which two lists of one length may differ, in order.
    pub fn unshared(&self, other: &Self) -> Vec<usize> {
        if !Arc::ptr_eq(&self.spare, &other.spare) {
            return (0..self.len()).collect();
        }
        self.list.patched_and(other.list.patched.iter().copied())
    }
}

impl Drop for Nodes {
    fn drop(&mut self) {
        let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
        spare.get_or_insert_with(|| std::mem::take(&mut self.list));
    }
}

impl Deref for Nodes {
    type Target = [SceneNode];

    fn deref(&self) -> &[SceneNode] {
        &self.list.nodes
    }
}

impl<'a> IntoIterator for &'a Nodes {
    type Item = &'a SceneNode;
    type IntoIter = std::slice::Iter<'a, SceneNode>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
