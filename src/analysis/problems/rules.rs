//! Rules that wait for what cannot happen, and wires that lead nowhere.

use super::Problem;
use crate::analysis::checks::Watch;
use crate::analysis::wires;
use crate::parts::{Condition, Effect, FlagChange, Happening, Input, ObjectId, RouteCommand, SetFlag};
use crate::physics::{Motion, RuleDef};
use crate::sim::Scene;

pub(crate) fn find(scene: &Scene, problems: &mut Vec<Problem>) {
    for rule in &scene.def.rules {
        conditions(scene, rule, problems);
        commands(scene, rule, problems);
    }
    for body in scene.def.bodies.iter().filter(|body| wires::has_route(body)) {
        let is_parked = match &body.motion {
            Motion::Kinematic(it) => it.parked,
            Motion::Character(it) => it.settings.route.as_ref().is_some_and(|route| route.parked),
            Motion::Dynamic(_) => false,
        };
        let starts = |rule: &RuleDef| {
            let mut wires =
                rule.rule.wires().filter(|wire| wire.target(rule.object).is_none_or(|it| it == body.object));
            wires.any(|wire| {
                matches!(wire.does.route_command(), Some(RouteCommand::Start | RouteCommand::Reverse))
            })
        };
        if is_parked && !scene.def.rules.iter().any(starts) {
            let text = format!(
                "Nothing starts {:?}; drag a wire to it from a trigger, or switch off Parked",
                scene.name(body.object)
            );
            problems.push(Problem::warning([body.object], text));
        }
    }
}

fn conditions(scene: &Scene, RuleDef { object, rule, .. }: &RuleDef, problems: &mut Vec<Problem>) {
    let name = scene.name(*object);
    for condition in
        std::iter::once(&Condition { object: *object, when: rule.when.clone() }).chain(&rule.only_if)
    {
        if let Err(why) = Watch::new(scene, condition) {
            problems.push(Problem::error(
                [*object],
                format!("A rule of {name:?} never fires, for one of its conditions: {why}"),
            ));
        }
        let Happening::Flag(flag) = &condition.when else { continue };
        let raises = |set: &SetFlag| set.name == *flag && set.to != FlagChange::Off;
        let mut wires = scene.def.rules.iter().flat_map(|it| it.rule.wires());
        if !wires.any(|wire| matches!(&wire.does, Effect::SetFlag(set) if raises(set)))
            && !scene
                .project
                .takes
                .iter()
                .any(|take| matches!(&take.input, Input::SetFlag(set) if raises(set)))
        {
            problems.push(Problem::warning(
                [*object],
                format!("{name:?} waits for the flag {:?}, which no rule sets", flag.0),
            ));
        }
    }
}

fn commands(scene: &Scene, RuleDef { object, rule, .. }: &RuleDef, problems: &mut Vec<Problem>) {
    let name = scene.name(*object);
    if rule.wires().next().is_none() {
        problems.push(Problem::warning(
            [*object],
            format!("A rule of {name:?} has no wires; drag one to what it should work"),
        ));
    }
    let is_gone = |id: ObjectId| scene.node(id).is_none();
    for wire in rule.wires() {
        let (objects, fault) = match (wire.target(*object), wire.does.destination()) {
            (Some(target), _) if is_gone(target) => {
                (None, "leads to an object that was deleted; remove it, or choose another".to_owned())
            }
            (_, Some(place)) if place.at.is_none_or(is_gone) => {
                (None, "has no place to send to; choose an object for it".to_owned())
            }
            (Some(target), _) => match wires::lack(scene, &wire.does, target) {
                Some(lack) => {
                    (Some(target), format!("does nothing to {:?}, which needs {lack}", scene.name(target)))
                }
                None => continue,
            },
            (None, _) => continue,
        };
        let problem =
            Problem::error(std::iter::once(*object).chain(objects), format!("A wire of {name:?} {fault}"));
        if problems.last() != Some(&problem) {
            problems.push(problem);
        }
    }
}
