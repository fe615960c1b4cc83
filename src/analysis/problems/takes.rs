//! Takes that do nothing, or not all that they were meant to.

use std::collections::HashSet;

use super::Problem;
use crate::analysis::copies::{Copies, SpawnedCopy};
use crate::parts::{Input, ObjectId, PlayClip, Take};
use crate::physics::SkeletonDef;
use crate::project::Look;
use crate::sim::Scene;
use crate::wording::counted;

/// A game repeats itself, so of the takes that share a fault only the first is reported.
pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    let (copies, mut judged, mut missed) = (Copies::of(&scene.project), HashSet::new(), HashSet::new());
    for take in &scene.project.takes {
        if let Some(copy) = copies.get(take.object).filter(|copy| misses(take, copy))
            && missed.insert(take.object.instance())
        {
            let (name, tick, lifetime) = (scene.name(take.object), take.start, copy.lifetime());
            let text =
                format!("The input to {name:?} at tick {tick} does nothing: it is in the world {lifetime}");
            problems.push(Problem::warning([take.object], text));
        }
        let (clip, bones) = match &take.input {
            Input::PlayClip(play) => (Some(&play.clip), None),
            Input::Pose(poses) => (None, Some(poses.bones())),
            _ => continue,
        };
        if judged.insert((copies.original(take.object), clip, bones)) {
            problems.extend(of_skeleton(scene, take));
        }
    }
}

/// Whether a take is over before its copy is spawned, or starts after it has gone.
fn misses(take: &Take, copy: &SpawnedCopy) -> bool {
    take.end() <= copy.spawned || copy.despawned.is_some_and(|tick| take.start > tick)
}

fn of_skeleton(scene: &Scene, take: &Take) -> Option<Problem> {
    let (id, tick, object) = (take.object, take.start, &scene.node(take.object)?.object);
    let name = &object.name;
    let Some(skeleton) = scene.skeleton_under(id).filter(|it| it.object == id) else {
        // A model that cannot be opened is a problem of its own.
        let is_unread = matches!(object.look, Some(Look::Model { source }) if scene.model(source).is_none());
        let text = format!("The input to {name:?} at tick {tick} does nothing: it is not a model with bones");
        return (!is_unread).then(|| Problem::error([id], text));
    };
    match &take.input {
        Input::PlayClip(play) => of_clip(scene, id, tick, skeleton, play),
        Input::Pose(poses) if poses.ticks() > 0 && poses.bones() != skeleton.bones().count() => {
            let [given, own] =
                [poses.bones(), skeleton.bones().count()].map(|it| counted(it, "bone", "bones"));
            let text = format!(
                "The pose of {name:?} at tick {tick} is passed over: it has {given}, and the model now has {own}"
            );
            Some(Problem::error([id], text))
        }
        _ => None,
    }
}

fn of_clip(
    scene: &Scene,
    model: ObjectId,
    tick: crate::parts::Tick,
    skeleton: &SkeletonDef,
    PlayClip { clip, .. }: &PlayClip,
) -> Option<Problem> {
    let name = scene.name(model);
    let Some(index) = skeleton.clip_named(clip) else {
        let text = format!(
            "{name:?} is to play the clip {:?} at tick {tick}, but its file has no such clip",
            clip.0
        );
        return Some(Problem::error([model], text));
    };
    let pinned = skeleton.pinned_in(index)?;
    let text = format!(
        "The clip {:?} of {name:?}, at tick {tick}, does not move {:?}, whose colliders would stay behind; \
         switch on Any pose in its animator",
        skeleton.clips[index].name,
        scene.name(pinned)
    );
    Some(Problem::warning([model, pinned], text))
}
