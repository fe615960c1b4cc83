//! The bounding volume hierarchy, laid open for the overlay.

use parry3d::partitioning::{Bvh, TraversalAction};

use super::{CollisionWorld, Trace};
use crate::ColliderIndex;
use crate::geometry::{Bounds, Pose};

#[derive(Clone, Copy, Debug)]
pub struct TreeNode {
    pub pose: Pose,
    pub bounds: Bounds,
    pub depth: u32,
    /// Nothing is below it.
    pub is_leaf: bool,
    pub visited: bool,
}

impl CollisionWorld {
    /// The nodes down to `depth`. A mesh's own tree goes on below the leaf that holds the mesh.
    pub fn hierarchy(&self, depth: u32, trace: Option<&Trace>) -> Vec<TreeNode> {
        let mut nodes = Vec::new();
        let mut add = |mesh: Option<ColliderIndex>, bounds, depth, is_leaf| {
            let visited = trace.is_some_and(|trace| trace.has_visited(mesh, bounds));
            let pose = mesh.map_or(Pose::IDENTITY, |mesh| self.pose(mesh));
            nodes.push(TreeNode { pose, bounds, depth, is_leaf, visited });
        };
        for tree in self.trees(crate::LayerMask::ALL) {
            walk(tree, depth, &mut |bounds, at, leaf| {
                let collider = leaf.map(|leaf| ColliderIndex(leaf as usize));
                let mesh = collider.and_then(|collider| self.cooked().shape(collider).as_trimesh());
                add(None, bounds, at, leaf.is_some() && mesh.is_none());
                if let Some(mesh) = mesh.filter(|_| at < depth) {
                    walk(mesh.bvh(), depth - at, &mut |bounds, below, leaf| {
                        add(collider, bounds, at + below, leaf.is_some())
                    });
                }
            });
        }
        nodes
    }
}

/// Calls `visit` with each node's box, depth and leaf data. The root's children have depth 1.
fn walk(tree: &Bvh, deepest: u32, visit: &mut dyn FnMut(Bounds, u32, Option<u32>)) {
    let mut level = vec![None];
    for depth in 1..=deepest {
        let mut below = Vec::new();
        for parent in level {
            tree.traverse_indexed(parent, |node, index| {
                if Some(index) == parent {
                    return TraversalAction::Continue;
                }
                visit(node.aabb().into(), depth, node.leaf_data());
                below.extend((!node.is_leaf()).then_some(Some(index)));
                TraversalAction::Prune
            });
        }
        level = below;
    }
}
