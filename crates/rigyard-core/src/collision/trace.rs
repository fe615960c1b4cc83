//! Records which nodes of the hierarchy a query visits.

use std::cell::RefCell;
use std::collections::HashSet;

use crate::ColliderIndex;
use crate::geometry::Bounds;

/// A node is known by its box, and by the mesh whose triangles it holds, if any.
type NodeKey = (Option<ColliderIndex>, [u32; 6]);

fn key(mesh: Option<ColliderIndex>, bounds: Bounds) -> NodeKey {
    (mesh, bytemuck::cast([bounds.min, bounds.max]))
}

/// The nodes that a query went into.
#[derive(Default)]
pub struct Trace(RefCell<HashSet<NodeKey>>);

impl Trace {
    pub(super) fn visit(&self, mesh: Option<ColliderIndex>, bounds: Bounds) {
        self.0.borrow_mut().insert(key(mesh, bounds));
    }

    pub(super) fn has_visited(&self, mesh: Option<ColliderIndex>, bounds: Bounds) -> bool {
        self.0.borrow().contains(&key(mesh, bounds))
    }

    pub fn visits(&self) -> usize {
        self.0.borrow().len()
    }
}
