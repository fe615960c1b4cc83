//! Wires as a person would say them, and whether each can do anything.

use super::checks::words;
use crate::parts::field::Choice;
use crate::parts::{Branch, Condition, Effect, FlagChange, Happening, JointKind, ObjectId, RagdollMode};
use crate::physics::{BodyDef, Firing, JointDef, Motion};
use crate::sim::Scene;

/// Such as "starts Door".
pub(crate) fn effect(scene: &Scene, effect: &Effect, target: &str) -> String {
    let place = || effect.destination().and_then(|it| it.at).map_or("nowhere", |at| scene.name(at));
    match effect {
        Effect::Start
        | Effect::Stop
        | Effect::Reverse
        | Effect::Return
        | Effect::Disable
        | Effect::Enable
        | Effect::Respawn
        | Effect::Release => {
            format!("{}s {target}", effect.chosen_name().to_lowercase())
        }
        Effect::SetMotor(_) => format!("sets the motor of {target}"),
        Effect::Teleport(_) => format!("teleports {target} to {}", place()),
        Effect::Spawn => format!("spawns from {target}"),
        Effect::Push(_) => format!("pushes {target}"),
        Effect::BreakJoints => format!("breaks the joints of {target}"),
        Effect::PlayClip(_) => format!("plays a clip on {target}"),
        Effect::StopClip(_) => format!("stops the clip of {target}"),
        Effect::Aim(_) => format!("aims {target} at {}", place()),
        Effect::SetWeight(_) => format!("fades {target}"),
        Effect::SetRagdoll(to) if to.mode == RagdollMode::Limp => format!("makes {target} go limp"),
        Effect::SetRagdoll(to) => format!("makes {target} {}", to.mode.chosen_name().to_lowercase()),
        Effect::SetFlag(flag) => {
            let verb = match flag.to {
                FlagChange::On => "sets",
                FlagChange::Off => "clears",
                FlagChange::Toggle => "toggles",
            };
            format!("{verb} the flag {:?}", flag.name.0)
        }
        Effect::Checkpoint => format!("saves the place of {target}"),
        Effect::Finish => format!("has {target} finish the level"),
    }
}

/// Such as "Plate starts Door, as Hero enters Plate". `scene` is that of the run.
pub(crate) fn firing(scene: &Scene, firing: &Firing) -> String {
    let (rule, name) = (&scene.def.rules[firing.rule].rule, scene.name(firing.object));
    let mut when = rule.when.clone();
    // The visitor is the one that moves.
    let object = when.other_mut().map_or(firing.object, |other| {
        *other = Some(firing.object);
        firing.visitor
    });
    let when = match (firing.branch, when) {
        (Branch::Afterward, Happening::Enters(other)) => {
            words::condition(scene, &Condition { object, when: Happening::Exits(other) })
        }
        (Branch::Afterward, when) => {
            format!("it is no longer so that {}", words::condition(scene, &Condition { object, when }))
        }
        (Branch::Then, when) => words::condition(scene, &Condition { object, when }),
    };
    let cause =
        firing.cause.map_or(String::new(), |cause| format!(", which {} brought about", scene.name(cause)));
    let late =
        if firing.tick > firing.since + 1 { format!(" at tick {}", firing.since) } else { String::new() };
    format!(
        "{name} {}, as {when}{late}{cause}",
        effect(scene, &firing.wire(&scene.def).does, scene.name(firing.target))
    )
}

pub(crate) fn has_route(body: &BodyDef) -> bool {
    match &body.motion {
        Motion::Kinematic(it) => it.route.is_some() || it.turn.is_some(),
        Motion::Character(it) => it.settings.route.is_some(),
        Motion::Dynamic(_) => false,
    }
}

pub(crate) fn has_motor(joint: &JointDef) -> bool {
    matches!(&joint.kind, JointKind::Hinge(it) if it.motor.is_some())
        || matches!(&joint.kind, JointKind::Slider(it) if it.motor.is_some())
}

/// What an object lacks for an effect to do anything to it.
pub(crate) fn lack(scene: &Scene, effect: &Effect, target: ObjectId) -> Option<&'static str> {
    let def = &scene.def;
    let body = def.bodies.iter().find(|body| body.object == target);
    let mut joints = def.joints.iter().filter(|joint| joint.object == target);
    let (is_soft, is_limb) = (
        def.soft_of(target).is_some(),
        def.limb_of(target).is_some() || def.look_ats.iter().any(|it| it.object == target),
    );
    let (is_able, lack) = match effect {
        Effect::Start | Effect::Stop | Effect::Reverse | Effect::Return => {
            (body.is_some_and(has_route), "a route or a turn")
        }
        Effect::SetMotor(_) => (joints.any(has_motor), "a hinge or a slider with a motor"),
        Effect::BreakJoints => (joints.next().is_some(), "a joint"),
        Effect::Disable | Effect::Enable | Effect::Teleport(_) => {
            (body.is_some() || is_soft, "a body of its own that is not static")
        }
        Effect::Respawn | Effect::Checkpoint | Effect::Finish => (body.is_some(), "a character or a body"),
        Effect::Spawn => (def.rules.iter().any(|rule| !rule.stock(target).is_empty()), "bodies under it"),
        Effect::Push(_) => (
            is_soft || body.is_some_and(|it| !matches!(it.motion, Motion::Kinematic(_))),
            "a dynamic body or a character",
        ),
        Effect::PlayClip(play) => {
            let skeleton = scene.skeleton_under(target).filter(|it| it.object == target);
            (skeleton.is_some_and(|it| it.clip_named(&play.clip).is_some()), "a model with that clip")
        }
        Effect::StopClip(_) => {
            (scene.skeleton_under(target).is_some_and(|it| it.object == target), "a model with bones")
        }
        Effect::Aim(_) | Effect::Release => (is_limb, "a limb or a look-at"),
        Effect::SetWeight(_) => (
            is_limb
                || is_soft
                || def.spring_of(target).is_some()
                || def.feet.iter().any(|it| it.object == target),
            "a part with a weight",
        ),
        Effect::SetRagdoll(_) => (
            def.ragdolls.iter().any(|it| it.object == target) || body.is_some_and(|it| it.ragdoll.is_some()),
            "a ragdoll",
        ),
        Effect::SetFlag(_) => (true, ""),
    };
    (!is_able).then_some(lack)
}
