use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::Bounds;

/// A bounding volume hierarchy over boxes, each with an index of the caller's choosing.
pub fn tree_of(leaves: impl IntoIterator<Item = (usize, Bounds)>) -> Bvh {
    let leaves: Vec<_> = leaves.into_iter().map(|(index, bounds)| (index, bounds.into())).collect();
    if leaves.len() > 2 {
        return Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
    }
    // parry's builder panics on one or two leaves unless they are numbered from zero.
    let mut tree = Bvh::new();
    leaves.into_iter().for_each(|(index, bounds)| tree.insert(bounds, index as u32));
    tree
}
