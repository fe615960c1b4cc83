//! Walkers that cannot walk, or not as meant.

use glam::Vec3;

use super::{Fix, Problem};
use crate::analysis::walkers::{describe, needed};
use crate::physics::gait::{Remedy, WalkerDef};
use crate::physics::{Frame, WorldDef};
use crate::sim::Scene;

/// A resting spot beyond this share of its leg's reach leaves nothing for a stride.
const STRAINED: f32 = 0.995;
/// A ledge of more than this share of the legs' reach was probably meant to stop them.
const CLIMBABLE: f32 = 0.55;

pub(crate) fn of_walkers(scene: &Scene, problems: &mut Vec<Problem>) {
    let walkers = &scene.def.walkers;
    for object in scene.nodes.iter().map(|node| &node.object) {
        let (id, name) = (object.id, &object.name);
        if object.walker().is_some() && walkers.iter().all(|walker| walker.object != id) {
            let why = match object.character() {
                None => "it needs a character part to move it",
                Some(_) => "it needs two or more objects under it, each with a leg part and a working limb",
            };
            problems.push(Problem::error([id], format!("The walker {name:?} does not walk: {why}")));
        }
    }
    walkers.iter().for_each(|walker| proportions(scene, walker, problems));
}

pub(crate) fn of_legs(scene: &Scene, problems: &mut Vec<Problem>) {
    for object in scene.nodes.iter().map(|node| &node.object).filter(|object| object.leg().is_some()) {
        let (id, name) = (object.id, &object.name);
        let is_under_walker = scene.lineage(id).skip(1).any(|node| node.object.walker().is_some());
        let is_left_out =
            scene.walker_of(id).is_some_and(|(_, it)| it.legs.iter().all(|leg| leg.object != id));
        let why = match object.limb() {
            None => "it needs a limb part",
            Some(_) if !is_under_walker => "it is not under a walker",
            Some(_) if is_left_out && scene.def.limb_of(id).is_some() => {
                "its bones are not under that walker"
            }
            Some(_) => continue,
        };
        problems.push(Problem::error([id], format!("The leg {name:?} does not step: {why}")));
    }
}

/// The walkers that a ledge or a slope within their legs' means has stopped. One at a drop may wait for a platform.
pub(super) fn stopped(scene: &Scene, def: &WorldDef, frame: &Frame) -> Vec<Problem> {
    let problem = |(index, walker): (usize, &WalkerDef)| {
        let (object, report) = (walker.object, frame.walkers.get(index)?);
        let fix = match report.remedy? {
            Remedy::Step(rise) if rise < walker.size() * CLIMBABLE => {
                Some(Fix::SetStep { object, step: needed(rise) })
            }
            Remedy::SlopeLimit(_) => None,
            Remedy::Step(_) | Remedy::Snap(_) | Remedy::Shape => return None,
        };
        let text = format!("{:?} does not get on. {}", scene.name(object), describe(scene, walker, report));
        Some(Problem { fix, ..Problem::warning([object], text) })
    };
    def.walkers.iter().enumerate().filter_map(problem).collect()
}

fn proportions(scene: &Scene, walker: &WalkerDef, problems: &mut Vec<Problem>) {
    if walker.settings.spine.is_some() && walker.spine.is_empty() {
        let name = scene.name(walker.object);
        let text = format!(
            "The spine of {name:?} does not bend: its tip must be a bone under its root, and ahead of or behind it"
        );
        problems.push(Problem::warning([walker.object], text));
    }
    for leg in &walker.legs {
        let span = (leg.hip + Vec3::Y * walker.settings.ride_height).distance(leg.spot + Vec3::Y * leg.ankle);
        if span > leg.reach * STRAINED {
            let (name, reach) = (scene.name(leg.object), leg.reach);
            let text = format!(
                "The resting spot of {name:?} is {span:.2} m from its hip, and the leg is {reach:.2} m long; \
                 move the spot in, or lower the walker's ride height"
            );
            problems.push(Problem::warning([leg.object, walker.object], text));
        }
    }
    let (name, speed, top) = (scene.name(walker.object), walker.character.speed, walker.top_speed());
    if speed > top * 1.05 {
        let text = format!(
            "{name:?} has a speed of {speed} m/s, but its gait carries it at {top:.2} m/s at most; lengthen \
             its steps, shorten their time, or lower the speed"
        );
        problems.push(Problem::warning([walker.object], text));
    }
}
