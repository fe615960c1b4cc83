//! A dynamic AABB tree with fat leaves, so that most moves leave the tree alone.

use glam::Vec3;
use parry3d::partitioning::{Bvh, TraversalAction};
use wide::f32x4;

use crate::geometry::Bounds;

/// A leaf is this many metres larger than what it holds. Too low and leaves are reinserted every tick; too
/// high and queries turn up things that are nowhere near.
const SLACK: f32 = 0.1;
/// A leaf also reaches this many ticks ahead.
const TICKS_AHEAD: f32 = 8.0;

/// The order of a query's results depends on the boxes and their history, never on the leaves' numbers.
#[derive(Clone, Default)]
pub(crate) struct DynamicTree(Bvh);

impl DynamicTree {
    /// Adds a leaf, or makes sure that it still covers `bounds`. `travel` is its expected move in a tick.
    /// Gives the room that the leaf has to spare on every side.
    pub(crate) fn fit(&mut self, leaf: usize, bounds: Bounds, travel: Vec3) -> f32 {
        let fat = bounds.swept(travel * TICKS_AHEAD).grown(SLACK);
        if let Some(old) = self.0.leaf_node(leaf as u32).map(|node| Bounds::from(node.aabb())) {
            // Something that has slowed down gives up the room that it no longer needs.
            if old.contains(bounds) && old.size().cmple(fat.size() * 2.0).all() {
                return (bounds.min - old.min).min(old.max - bounds.max).min_element();
            }
            self.remove(leaf);
        }
        self.0.insert(fat.into(), leaf as u32);
        SLACK
    }

    pub(crate) fn remove(&mut self, leaf: usize) {
        self.0.remove(leaf as u32);
    }

    /// Every leaf that overlaps `bounds`, and some that are only near.
    pub(crate) fn candidates(&self, bounds: Bounds) -> impl Iterator<Item = usize> {
        leaves_in(&self.0, bounds)
    }

    pub(super) fn bvh(&self) -> &Bvh {
        &self.0
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        self.0.heap_memory_size()
    }
}

pub(super) fn leaves_in(tree: &Bvh, bounds: Bounds) -> impl Iterator<Item = usize> {
    tree.leaves(move |node| bounds.overlaps(node.aabb().into())).map(|leaf| leaf as usize)
}

/// Visits the leaves that overlap `bounds`. It takes half the time of an iterator, which has to keep its place.
#[inline]
pub(crate) fn visit_leaves(tree: &Bvh, bounds: Bounds, mut visit: impl FnMut(u32)) {
    let lanes = |it: Vec3| f32x4::from_array([it.x, it.y, it.z, 0.0]);
    let (min, max) = (lanes(bounds.min), lanes(bounds.max));
    tree.traverse(|node| {
        if !(lanes(node.mins()).simd_le(max) & min.simd_le(lanes(node.maxs()))).all() {
            return TraversalAction::Prune;
        }
        node.leaf_data().into_iter().for_each(&mut visit);
        TraversalAction::Continue
    });
}
