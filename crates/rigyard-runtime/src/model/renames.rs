//! Recognises a node in a new export under another name.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Model, Node};

/// Two exports of one transform differ by less than this share of it.
const SAME_PLACE: f32 = 1e-4;

impl Model {
    /// For each of `paths` that `earlier` has and this model lacks, the path of the one new node
    /// that is plainly the same thing.
    pub fn renames(&self, earlier: &Self, paths: &[&Arc<str>]) -> Vec<(Arc<str>, Arc<str>)> {
        let found: Vec<_> = paths.iter().map(|path| self.find(path)).collect();
        let mut known: HashSet<_> = earlier.nodes.iter().map(|node| &node.path).collect();
        known.extend(found.iter().flatten().map(|&at| &self.nodes[at].path));
        let fresh: Vec<_> = self.nodes.iter().filter(|node| !known.contains(&node.path)).collect();
        let lost = paths.iter().zip(found).filter(|(_, found)| found.is_none());
        let renames = lost.filter_map(|(&path, _)| {
            Some((path.clone(), self.successor(&earlier.nodes[earlier.find(path)?], &fresh)?.path.clone()))
        });
        let all: Vec<_> = renames.collect();
        let is_undisputed = |to| all.iter().filter(|(_, other)| other == to).count() == 1;
        all.iter().filter(|(_, to)| is_undisputed(to)).cloned().collect()
    }

    fn successor<'a>(&self, old: &Node, fresh: &[&'a Node]) -> Option<&'a Node> {
        let mesh = |node: &Node| node.render_mesh.as_ref().map(|render_mesh| render_mesh.whole.key());
        let depth = |node: &Node| node.path.matches('/').count();
        let alike = |node: &Node| match mesh(old) {
            Some(_) => mesh(node) == mesh(old),
            None => mesh(node).is_none() && node.is_joint == old.is_joint && depth(node) == depth(old),
        };
        let slack =
            SAME_PLACE * old.model_from_node.to_cols_array().iter().fold(0.0, |most, x| x.abs().max(most));
        // A mesh that no other node shows says who it is, wherever it has gone.
        let may_move = mesh(old).is_some() && self.nodes.iter().filter(|node| alike(node)).count() == 1;
        let stayed = |node: &Node| node.model_from_node.abs_diff_eq(old.model_from_node, slack);
        let mut candidates = fresh.iter().copied().filter(|node| alike(node) && (may_move || stayed(node)));
        candidates.next().filter(|_| candidates.next().is_none())
    }
}

impl Node {
    /// A hash of its mesh, and of its place to a millimetre of the file's units. `None` if it has no mesh.
    pub fn fingerprint(&self) -> Option<u64> {
        let place = self.model_from_node.to_cols_array().map(|x| ((x * 1e3).round() as i64).to_le_bytes());
        Some(xxhash_rust::xxh3::xxh3_64_with_seed(
            place.as_flattened(),
            self.render_mesh.as_ref()?.whole.key(),
        ))
    }
}
