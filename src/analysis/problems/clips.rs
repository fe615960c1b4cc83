//! Animators that cannot play what they were asked to.

use std::collections::BTreeSet;

use super::Problem;
use crate::analysis::copies::Copies;
use crate::parts::Part;
use crate::project::Look;
use crate::sim::{Scene, moves_itself};

pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    let copies = Copies::of(&scene.project);
    // Each search below goes over the whole scene, so the first copy of a prefab speaks for the rest.
    for node in scene.notable().filter(|node| copies.original(node.object.id) == node.object.id) {
        let Some(animator) = node.object.parts.iter().find_map(Part::animator) else { continue };
        let (id, name) = (node.object.id, &node.object.name);
        let Some(model) = scene.model_of(id) else {
            // A model that cannot be opened is a problem of its own.
            if !matches!(node.object.look, Some(Look::Model { .. })) {
                let text = format!("{name:?} has an animator, which belongs on the top object of a model");
                problems.push(Problem::error([id], text));
            }
            continue;
        };
        let standing = animator.pace.as_ref().and_then(|pace| pace.standing.as_ref());
        let mut moved = BTreeSet::new();
        for wanted in [&animator.clip].into_iter().chain(standing.map(|standing| &standing.clip)) {
            let text = match model.clip(&wanted.0) {
                Some(clip) => {
                    moved.extend(
                        clip.tracks().iter().filter(|it| it.channel().moves_node()).map(|it| it.node),
                    );
                    continue;
                }
                None if wanted.0.is_empty() => format!("{name:?} has an animator, but its file has no clips"),
                None => format!("{name:?} plays the clip {:?}, which is no longer in its file", wanted.0),
            };
            problems.push(Problem::error([id], text));
        }
        let is_playing = scene.def.rigs.animators.iter().find(|animator| animator.object == id);
        if animator.pace.is_some() && is_playing.is_some_and(|animator| animator.carrier.is_none()) {
            let text = format!("{name:?} keeps pace with the ground, but no character or body carries it");
            problems.push(Problem::warning([id], text));
        }
        // A dynamic bone is a ragdoll's, and is meant to leave its clip.
        let instance = node.player();
        let overruled = scene.nodes.iter().filter(|node| {
            node.origin
                .as_ref()
                .is_some_and(|origin| origin.instance == instance && moved.contains(&origin.index))
                && moves_itself(&node.object)
                && !scene.def.is_dynamic(node.body)
        });
        for node in overruled {
            let text = format!(
                "The clip of {name:?} does not move {:?}, whose own body decides where it is",
                node.object.name
            );
            problems.push(Problem::warning([node.object.id, id], text));
        }
    }
}
