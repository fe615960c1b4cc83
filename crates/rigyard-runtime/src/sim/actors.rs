//! Finds the dynamic bodies that hang on each character, and so are parts of its actor.

use std::collections::VecDeque;

use super::SceneNode;
use rigyard_core::geometry::QuickMap;
use rigyard_core::{BodyIndex, WorldDef};

/// Fills in each body's `wearer`, once the bones and the joints are defined.
pub(super) fn hang_on_characters(def: &mut WorldDef, nodes: &[SceneNode]) {
    if !(0..def.bodies.len()).any(|body| def.character(BodyIndex(body)).is_some()) {
        return;
    }
    for node in nodes.iter().filter(|node| node.bone.is_some() && node.object.body().is_some()) {
        let lineage = std::iter::successors(Some(node), |node| node.parent.map(|parent| &nodes[parent]));
        let character = lineage.filter_map(|it| it.body).find(|&body| def.character(body).is_some());
        if let Some(body) = node.body.filter(|_| def.is_dynamic(node.body)) {
            def.bodies[body.0].wearer = character;
        }
    }
    follow_joints(def);
}

/// Breadth first, so that what is joined to two actors goes to the nearer. A joint that asks for its ends to
/// collide does not count if one of them is the character itself.
fn follow_joints(def: &mut WorldDef) {
    let mut joined = QuickMap::<_, Vec<_>>::default();
    for joint in &def.joints {
        let Some((a, b)) = joint.near.body.zip(joint.far.body) else { continue };
        for (from, to) in [(a, b), (b, a)] {
            if def.is_dynamic(Some(to)) && !(joint.collide && def.character(from).is_some()) {
                joined.entry(def.carrier(from).unwrap_or(from)).or_default().push(to);
            }
        }
    }
    let is_of_character = |&body: &BodyIndex| def.character(def.actor(body)).is_some();
    let mut open: VecDeque<_> = (0..def.bodies.len()).map(BodyIndex).filter(is_of_character).collect();
    while let Some(body) = open.pop_front() {
        let wearer = def.actor(body);
        for other in joined.remove(&body).into_iter().flatten() {
            if def.bodies[other.0].wearer.is_none() {
                def.bodies[other.0].wearer = Some(wearer);
                open.push_back(other);
            }
        }
    }
}
