//! Ragdolls that have fallen apart, or do not have all that was meant for them.

use super::Problem;
use crate::parts::{Input, RagdollBody};
use crate::sim::Scene;

pub(crate) fn of_ragdolls(scene: &Scene, problems: &mut Vec<Problem>) {
    let def = &scene.def;
    for node in scene.notable().filter(|node| node.object.ragdoll().is_some()) {
        let (id, name) = (node.object.id, &node.object.name);
        let Some(ragdoll) = def.ragdolls.iter().find(|it| it.object == id) else {
            let text = format!(
                "The ragdoll of {name:?} has no bodies; use Make a ragdoll, or give its bones ragdoll body parts"
            );
            problems.push(Problem::warning([id], text));
            continue;
        };
        for member in ragdoll.members.iter().skip(1).filter(|it| it.parent.is_none()) {
            let bone = def.bodies[member.body.0].object;
            let text = format!(
                "{:?} has no joint to another body of its ragdoll, so it falls off",
                scene.name(bone)
            );
            problems.push(Problem::warning([bone], text));
        }
    }
    let is_ragdoll = |id| {
        let is_body = scene
            .node(id)
            .and_then(|it| it.body)
            .is_some_and(|it| def.bodies[it.0].object == id && def.bodies[it.0].ragdoll.is_some());
        is_body || def.ragdolls.iter().any(|it| it.object == id)
    };
    let mut strays = scene.project.takes.iter().filter(|it| matches!(it.input, Input::SetRagdoll(_)));
    if let Some(take) = strays.find(|it| !is_ragdoll(it.object)) {
        let (name, tick) = (scene.name(take.object), take.start);
        let text = format!(
            "The input to {name:?} at tick {tick} does nothing: it is not a ragdoll, or a body of one"
        );
        problems.push(Problem::error([take.object], text));
    }
}

pub(crate) fn of_bodies(scene: &Scene, problems: &mut Vec<Problem>) {
    for node in scene.notable().filter(|node| node.object.ragdoll_body().is_some()) {
        let (id, name) = (node.object.id, &node.object.name);
        if node
            .body
            .is_some_and(|it| scene.def.bodies[it.0].object == id && scene.def.bodies[it.0].ragdoll.is_some())
        {
            continue;
        }
        let why = match () {
            _ if node.object.body().is_some() || node.object.character().is_some() => {
                "it has a body of its own".to_owned()
            }
            _ if scene.lineage(id).skip(1).all(|it| it.object.ragdoll().is_none()) => {
                "no object above it has a ragdoll part".to_owned()
            }
            _ => format!("a ragdoll has at most {} bodies", RagdollBody::MAX),
        };
        problems.push(Problem::warning([id], format!("{name:?} is left out of its ragdoll: {why}")));
    }
}
