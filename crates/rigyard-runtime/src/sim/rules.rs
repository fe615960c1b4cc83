//! The rules of a scene, with the places and the bodies that their wires need.

use rigyard_core::geometry::{QuickMap, QuickSet, rigid_part};
use rigyard_core::parts::{Effect, ObjectId, Part, Rule};
use rigyard_core::{BodyIndex, Mount, RuleDef, WorldDef};

use super::SceneNode;

fn rules(node: &SceneNode) -> impl Iterator<Item = &Rule> {
    node.active().into_iter().flat_map(|object| &object.parts).filter_map(Part::rule)
}

/// The nodes that a wire takes in, out or elsewhere. One that has no body and rides on none is given one.
pub(super) fn displaced(nodes: &[SceneNode], index: &QuickMap<ObjectId, usize>) -> QuickSet<usize> {
    let mut found = QuickSet::default();
    for node in nodes {
        for wire in rules(node).flat_map(Rule::wires).filter(|wire| wire.does.displaces()) {
            let Some(&at) = wire.target(node.object.id).and_then(|id| index.get(&id)) else { continue };
            let is_mover = |it: &SceneNode| it.object.body().is_some() || it.object.character().is_some();
            let is_stock = wire.does == Effect::Spawn && nodes[at..nodes[at].end].iter().any(is_mover);
            found.extend((!is_stock && nodes[at].object.soft_body().is_none()).then_some(at));
        }
    }
    found
}

pub(super) fn define(def: &WorldDef, nodes: &[SceneNode], index: &QuickMap<ObjectId, usize>) -> Vec<RuleDef> {
    let place = |id: ObjectId| {
        let node = &nodes[*index.get(&id)?];
        Some((id, Mount { body: node.body, pose: rigid_part(&node.world_from_object) }))
    };
    let define = |object: ObjectId, nth, rule: &Rule| {
        let destinations = rule.wires().filter_map(|wire| wire.does.destination()?.at);
        let spawned =
            rule.wires().filter(|wire| wire.does == Effect::Spawn).filter_map(|wire| wire.target(object));
        RuleDef {
            object,
            nth,
            rule: rule.clone(),
            places: std::iter::once(object).chain(destinations).filter_map(place).collect(),
            stocks: spawned.filter_map(|id| Some((id, stock(def, nodes, *index.get(&id)?)))).collect(),
        }
    };
    nodes
        .iter()
        .flat_map(|node| rules(node).enumerate().map(|(nth, rule)| define(node.object.id, nth, rule)))
        .collect()
}

/// The topmost bodies at and under a node.
fn stock(def: &WorldDef, nodes: &[SceneNode], top: usize) -> Vec<BodyIndex> {
    let (mut bodies, mut at) = (Vec::new(), top);
    while at < nodes[top].end {
        let own = nodes[at].body.filter(|body| def.bodies[body.0].object == nodes[at].object.id);
        bodies.extend(own);
        at = if own.is_some() { nodes[at].end } else { at + 1 };
    }
    bodies
}
