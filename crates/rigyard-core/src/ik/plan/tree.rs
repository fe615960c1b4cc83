//! Postures joined by ways that are proved clear.

use glam::Vec3A;

use crate::def::chain::{Coordinates, Posture, Stance};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Node(usize);

/// It may have several roots.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tree {
    links: usize,
    parents: Vec<Option<Node>>,
    /// For each node, each joint's coordinates.
    postures: Vec<Coordinates>,
    /// For each node, the far end of each link.
    points: Vec<Vec3A>,
}

impl Tree {
    pub(super) const FIRST: Node = Node(0);

    pub(super) fn new(links: usize) -> Self {
        Self { links, parents: Vec::new(), postures: Vec::new(), points: Vec::new() }
    }

    pub(super) fn size(&self) -> usize {
        self.parents.len()
    }

    pub(super) fn add(&mut self, parent: Option<Node>, stance: &Stance) -> Node {
        self.parents.push(parent);
        self.postures.extend(&stance.posture);
        self.points.extend(&stance.points[1..]);
        Node(self.size() - 1)
    }

    pub(super) fn posture(&self, node: Node) -> Posture {
        self.postures[node.0 * self.links..][..self.links].iter().copied().collect()
    }

    /// By where the links are, which is what obstacles care about, and not by the joints' angles.
    pub(super) fn nearest(&self, stance: &Stance) -> Option<Node> {
        let mut best = (None, f32::MAX);
        for (index, points) in self.points.chunks_exact(self.links).enumerate() {
            let apart = points.iter().zip(&stance.points[1..]).map(|(a, b)| (a - b) * (a - b));
            let distance = apart.sum::<Vec3A>().element_sum();
            if distance < best.1 {
                best = (Some(Node(index)), distance);
            }
        }
        best.0
    }

    /// From a node to its root.
    pub(super) fn way_back(&self, node: Node) -> Vec<Posture> {
        std::iter::successors(Some(node), |node| self.parents[node.0])
            .map(|node| self.posture(node))
            .collect()
    }

    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.parents[..]) + size_of_val(&self.postures[..]) + size_of_val(&self.points[..])
    }
}
