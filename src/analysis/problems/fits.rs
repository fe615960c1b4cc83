//! Collision that no longer goes with its art.

use super::problem::{Fix, Problem};
use crate::analysis::fit::level;
use crate::project::CollisionRule;
use crate::sim::{Scene, SceneNode};
use crate::wording::counted;

/// With more than this many, one problem stands for them all.
const MOST_LISTED: usize = 8;

pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    let is_outgrown = |node: &&SceneNode| {
        let record = node.object.colliders().find_map(|collider| collider.fit.as_ref());
        record.zip(node.art()).is_some_and(|(record, mesh)| node.ruling().is_none() && !record.is_of(mesh))
    };
    let outgrown: Vec<_> = scene.nodes.iter().filter(is_outgrown).map(|node| node.object.id).collect();
    for objects in outgrown.chunks(if outgrown.len() > MOST_LISTED { outgrown.len() } else { 1 }) {
        let name = scene.name(objects[0]);
        let text = match objects.len() - 1 {
            0 => format!("The mesh of {name:?} has changed since its collider was fitted"),
            more => format!(
                "The meshes of {name:?} and {more} more have changed since their colliders were fitted"
            ),
        };
        problems.push(
            Problem::warning(objects.to_vec(), text).fixed_by(Fix::FitAgain { objects: objects.to_vec() }),
        );
    }

    let pending: Vec<_> = level::pending(scene).map(|node| node.object.id).collect();
    if !pending.is_empty() {
        let meshes =
            counted(pending.len(), "mesh collides as it is drawn", "meshes collide as they are drawn");
        let text = format!("{meshes} until the fits that the rules ask for are made");
        problems.push(Problem::warning(pending, text).fixed_by(Fix::CompleteFits));
    }

    let mut is_met = vec![false; scene.project.rules.len()];
    let nodes = if is_met.is_empty() { &[] } else { &scene.nodes[..] };
    let rulings = nodes.iter().filter_map(|node| node.origin.as_ref()?.ruling.as_ref());
    rulings.flat_map(|ruling| &ruling.rules).for_each(|&at| is_met[at] = true);
    let is_read = scene.project.sources.iter().all(|source| scene.model(source.id).is_some());
    let is_named =
        |rule: &CollisionRule| !rule.name.trim().is_empty() || !rule.source_material.trim().is_empty();
    for (at, rule) in
        scene.project.rules.iter().enumerate().filter(|&(at, rule)| is_read && !is_met[at] && is_named(rule))
    {
        let pattern = if rule.name.trim().is_empty() { &rule.source_material } else { &rule.name };
        let text = format!(
            "Rule {}, for {pattern:?}, meets no node that collides; * stands for any letters",
            at + 1
        );
        problems.push(Problem::warning([], text));
    }
}
