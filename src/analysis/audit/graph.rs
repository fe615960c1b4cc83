//! The directed graph of the places that the character gets to, each in each situation.

use super::cluster::flood;
use super::places::PlaceId;
use super::situations::SituationId;
use crate::parts::Tick;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub u32);

impl NodeId {
    pub(crate) const START: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Node {
    pub place: PlaceId,
    pub situation: SituationId,
    /// The fewest ticks that have gone by, of a situation that does not last.
    pub elapsed: Tick,
    pub edges: Vec<Edge>,
    /// It leads to something that was not explored.
    pub is_frontier: bool,
    is_queued: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub to: NodeId,
    /// Its place among the moves of the node's place. `None` for waiting until the situation is over.
    pub by: Option<u16>,
    /// The goal that it finishes the level at, by its place among the subject's.
    pub finishes: Option<u16>,
    pub is_teleport: bool,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    by_place: Vec<Vec<NodeId>>,
    /// Those whose edges have to be found, or found again.
    queue: Vec<NodeId>,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl std::ops::IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Graph {
    pub(crate) fn at(&self, place: PlaceId) -> &[NodeId] {
        self.by_place.get(place.0).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn find(&self, place: PlaceId, situation: SituationId) -> Option<NodeId> {
        self.at(place).iter().copied().find(|&node| self[node].situation == situation)
    }

    /// Adds a node, or has one that is reached sooner than before looked at again.
    pub(crate) fn reach(&mut self, place: PlaceId, situation: SituationId, elapsed: Tick) -> NodeId {
        let id = self.find(place, situation).unwrap_or_else(|| {
            let id = NodeId(self.nodes.len() as u32);
            self.nodes.push(Node {
                place,
                situation,
                elapsed: Tick::MAX,
                edges: Vec::new(),
                is_frontier: false,
                is_queued: false,
            });
            self.by_place.resize_with(self.by_place.len().max(place.0 + 1), Vec::new);
            self.by_place[place.0].push(id);
            id
        });
        if elapsed < self[id].elapsed {
            self[id].elapsed = elapsed;
            self.enqueue(id);
        }
        id
    }

    fn enqueue(&mut self, id: NodeId) {
        if !std::mem::replace(&mut self[id].is_queued, true) {
            self.queue.push(id);
        }
    }

    pub(crate) fn revisit(&mut self, place: PlaceId) {
        (0..self.at(place).len()).for_each(|nth| self.enqueue(self.by_place[place.0][nth]));
    }

    pub(crate) fn next_wave(&mut self) -> Vec<NodeId> {
        let wave = std::mem::take(&mut self.queue);
        wave.iter().for_each(|&id| self[id].is_queued = false);
        wave
    }

    /// For each node, whether it leads to one that `is_end`.
    pub(crate) fn leading_to(&self, is_end: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut entries = vec![Vec::new(); self.nodes.len()];
        for (from, node) in self.nodes.iter().enumerate() {
            node.edges.iter().for_each(|edge| entries[edge.to.index()].push(from));
        }
        let mut leads = vec![false; self.nodes.len()];
        for end in (0..self.nodes.len()).filter(|&at| is_end(&self.nodes[at])) {
            flood(end, &mut leads, |node| entries[node].iter().copied());
        }
        leads
    }
}
