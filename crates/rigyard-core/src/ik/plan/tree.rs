//! An RRT's tree: configurations joined by collision-free edges.

use crate::def::chain::{ChainPose, Configuration, JointCoords};
use crate::geometry::SimdVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct NodeId(usize);

/// The goal tree has a root for each goal.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SearchTree {
    links: usize,
    parents: Vec<Option<NodeId>>,
    /// For each node, each joint's coordinates.
    configs: Vec<JointCoords>,
    /// For each node, the far end of each link.
    points: Vec<SimdVec3>,
}

impl SearchTree {
    pub(super) const FIRST: NodeId = NodeId(0);

    pub(super) fn new(links: usize) -> Self {
        Self { links, parents: Vec::new(), configs: Vec::new(), points: Vec::new() }
    }

    pub(super) fn node_count(&self) -> usize {
        self.parents.len()
    }

    pub(super) fn add(&mut self, parent: Option<NodeId>, pose: &ChainPose) -> NodeId {
        self.parents.push(parent);
        self.configs.extend(&pose.config);
        self.points.extend(&pose.points[1..]);
        NodeId(self.node_count() - 1)
    }

    pub(super) fn config(&self, node: NodeId) -> Configuration {
        self.configs[node.0 * self.links..][..self.links].iter().copied().collect()
    }

    /// The nearest node by the links' positions, which matter to obstacles, and not by the joints' angles.
    pub(super) fn nearest(&self, pose: &ChainPose) -> Option<NodeId> {
        let mut best = (None, f32::MAX);
        for (index, points) in self.points.chunks_exact(self.links).enumerate() {
            let apart = points.iter().zip(&pose.points[1..]).map(|(&a, &b)| (a - b) * (a - b));
            let distance = apart.sum::<SimdVec3>().element_sum();
            if distance < best.1 {
                best = (Some(NodeId(index)), distance);
            }
        }
        best.0
    }

    /// The configurations from a node to its root.
    pub(super) fn path_to_root(&self, node: NodeId) -> Vec<Configuration> {
        std::iter::successors(Some(node), |node| self.parents[node.0]).map(|node| self.config(node)).collect()
    }

    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.parents[..]) + size_of_val(&self.configs[..]) + size_of_val(&self.points[..])
    }
}
