//! What dragging a wire from one object to another does.

use super::Edit;
use crate::analysis::wires;
use crate::parts::*;
use crate::sim::{Scene, SceneNode};

#[derive(Clone, Debug, PartialEq)]
pub struct Wiring {
    pub edit: Edit,
    /// Such as "Plate starts Door".
    pub says: String,
}

/// The object that a wire from a picked one starts at: the nearest at or above it with a rule or a trigger, or else itself.
pub fn source(scene: &Scene, picked: ObjectId) -> ObjectId {
    let senses = |node: &&SceneNode| {
        node.object
            .parts
            .iter()
            .any(|part| part.rule().is_some() || part.collider().is_some_and(|it| it.trigger))
    };
    scene.lineage(picked).find(senses).map_or(picked, |node| node.object.id)
}

/// What a wire to a picked object most likely means: the object that it acts on, what it does, and what undoes that.
fn meaning(scene: &Scene, picked: ObjectId, source: ObjectId) -> (ObjectId, Effect, Option<Effect>) {
    let body = scene.node(picked).and_then(|node| node.body).map(|body| scene.def.bodies[body.0].object);
    let kin = [picked]
        .into_iter()
        .chain(body)
        .chain(scene.subtree(body.unwrap_or(picked)).iter().map(|node| node.object.id));
    let kin: Vec<_> = kin.take(256).collect();
    let motor = |speed| Effect::SetMotor(SetMotor { speed, target: None });
    let is_slider = |id: &ObjectId| {
        scene.def.joints.iter().any(|it| it.object == *id && matches!(it.kind, JointKind::Slider(_)))
    };
    let meanings = [
        (Effect::Start, Some(Effect::Return)),
        (Effect::SetRagdoll(SetRagdoll::default()), None),
        (motor(if kin.iter().any(is_slider) { 1.0 } else { 90.0 }), Some(motor(0.0))),
        (Effect::BreakJoints, None),
        (Effect::Aim(Destination { at: Some(source) }), Some(Effect::Release)),
        (Effect::PlayClip(PlayClip::default()), Some(Effect::StopClip(StopClip::default()))),
    ];
    let suited = |(effect, undo): (Effect, _)| {
        Some((*kin.iter().find(|&&it| wires::lack(scene, &effect, it).is_none())?, effect, undo))
    };
    meanings.into_iter().find_map(suited).unwrap_or((
        body.unwrap_or(picked),
        Effect::Disable,
        Some(Effect::Enable),
    ))
}

/// The new wire works as the rule's others do: for as long as it is true, or one way and then the other. What it starts is parked.
pub fn connect(scene: &Scene, from: ObjectId, to: ObjectId) -> Option<Wiring> {
    let node =
        scene.node(source(scene, from)).filter(|node| node.object.id != source(scene, to) || from != to)?;
    let (object, (target, effect, undo)) = (node.object.id, meaning(scene, to, node.object.id));
    let existing = node.object.parts.iter().find_map(Part::rule);
    let mut rule = existing.cloned().unwrap_or_else(|| {
        let has_trigger = node.object.colliders().any(|it| it.trigger);
        Rule {
            when: if has_trigger { Happening::Enters(None) } else { Happening::Touches(None) },
            by: Visitors::Movers,
            ..Rule::default()
        }
    });
    let effect = if effect == Effect::Start && rule.has(&Effect::Reverse) { Effect::Reverse } else { effect };
    let recipient = if target == object { Recipient::Itself } else { Recipient::Object(target) };
    if rule.then.iter().any(|wire| wire.to == recipient && wire.does == effect) {
        return None;
    }
    let says = format!("{} {}", node.object.name, wires::effect(scene, &effect, scene.name(target)));
    let is_held = !rule.afterward.is_empty();
    rule.afterward.extend(undo.filter(|_| is_held).map(|undo| Wire::new(recipient, undo)));
    let parking = effect.route_command().and_then(|_| parked(scene.node(target)?));
    rule.then.push(Wire::new(recipient, effect));
    let (part, which) = (Part::Rule(rule), PartRef { kind: PartKind::Rule, nth: 0 });
    let edit = if existing.is_some() {
        Edit::SetPart { object, which, part }
    } else {
        Edit::AddPart { objects: vec![object], part }
    };
    Some(Wiring { edit: Edit::Many("add wire", std::iter::once(edit).chain(parking).collect()), says })
}

fn parked(node: &SceneNode) -> Option<Edit> {
    node.object.indexed_parts().find_map(|(which, part)| {
        let mut part = part.clone();
        match &mut part {
            Part::Body(Body::Kinematic(Kinematics { parked, .. }))
            | Part::Character(Character { route: Some(Patrol { parked, .. }), .. }) => *parked = true,
            _ => return None,
        }
        Some(Edit::SetPart { object: node.object.id, which, part })
    })
}
