//! Finds the bones that each spring chain swings.

use glam::Vec3;

use crate::sim::SceneNode;
use crate::sim::rigs::moves_itself;
use rigyard_core::geometry::{MAX_REACH, QuickMap};
use rigyard_core::parts::{ObjectId, Part, SpringBone, SpringChain, SpringFactors};

/// A bone shorter than this many metres has no direction to swing from, and rides on the one before.
const SHORTEST: f32 = 1e-4;

/// A chain with at least one bone that swings.
pub(in crate::sim) struct Chain {
    pub root: usize,
    pub settings: SpringChain,
    /// In the order of the tree.
    pub links: Vec<Link>,
}

pub(in crate::sim) struct Link {
    pub node: usize,
    /// In the node's own axes.
    pub tail: Vec3,
    pub factors: SpringFactors,
    /// How many links of its chain are above it.
    pub depth: usize,
}

fn chain_of(node: &SceneNode) -> Option<&SpringChain> {
    node.active()?.parts.iter().find_map(Part::spring_chain)
}

fn bone_of(node: &SceneNode) -> Option<&SpringBone> {
    node.active()?.parts.iter().find_map(Part::spring_bone)
}

pub(in crate::sim) fn find(nodes: &[SceneNode], index: &QuickMap<ObjectId, usize>) -> Vec<Chain> {
    let chain = |(root, node): (usize, &SceneNode)| {
        let settings = chain_of(node)?.clone();
        let end = match settings.end {
            Some(end) => Some(*index.get(&end)?),
            None => None,
        };
        let mut links = links(nodes, root, end);
        let deepest = links.iter().map(|link| link.depth).max()?.max(1);
        for link in &mut links {
            let along = settings.tip.unwrap_or_default().toward(link.depth as f32 / deepest as f32);
            link.factors = link.factors.times(along);
        }
        Some(Chain { root, settings, links })
    };
    nodes.iter().enumerate().filter_map(chain).collect()
}

fn links(nodes: &[SceneNode], root: usize, end: Option<usize>) -> Vec<Link> {
    let leads_to_end = |at: usize| end.is_none_or(|end| (at..nodes[at].end).contains(&end));
    // For each node that is in the chain, the depth of the links under it.
    let mut depths = vec![None; nodes[root].end - root];
    let mut links = Vec::new();
    for (at, node) in nodes.iter().enumerate().take(nodes[root].end).skip(root) {
        let above = || depths[node.parent? - root].filter(|_| chain_of(node).is_none());
        let Some(depth) = (if at == root { Some(0) } else { above() }) else { continue };
        // What is only attached to a skeleton's bone rides on it.
        let is_bone =
            at == root || node.is_joint || !nodes[root].is_joint || end.is_some() || bone_of(node).is_some();
        if !is_bone || !leads_to_end(at) || Some(at) == end || node.active().is_some_and(moves_itself) {
            continue;
        }
        let own = bone_of(node).cloned().unwrap_or_default();
        let children = || {
            let all = std::iter::successors(Some(at + 1), |&child| Some(nodes.get(child)?.end));
            all.take_while(|&child| child < node.end)
                .filter(|&child| leads_to_end(child))
                .map(|child| &nodes[child])
        };
        let object_from_world = node.world_from_object.inverse();
        let children = children().filter(|it| it.is_joint).chain(children());
        let tails =
            children.map(|it| object_from_world.transform_point3(it.world_from_object.translation.into()));
        let has_length = |&tail: &Vec3| {
            (SHORTEST..MAX_REACH).contains(&node.world_from_object.transform_vector3(tail).length())
        };
        let tail = std::iter::once(own.tail).chain(tails).find(has_length);
        links.extend(tail.map(|tail| Link {
            node: at,
            tail,
            factors: own.factors.unwrap_or_default(),
            depth,
        }));
        depths[at - root] = Some(depth + usize::from(tail.is_some()));
    }
    links
}
