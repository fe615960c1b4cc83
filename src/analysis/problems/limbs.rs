//! Limbs that cannot work, or not as meant.

use super::Problem;
use crate::parts::{Limb, LimbTarget, ObjectId, Part};
use crate::physics::Anchor;
use crate::physics::ik::ChainError;
use crate::sim::{LimbFault, Scene, SceneNode};

pub(crate) fn of_limbs(scene: &Scene, problems: &mut Vec<Problem>) {
    for node in &scene.nodes {
        if let Some(limb) = node.object.limb() {
            chain(scene, node, limb, problems);
            target(scene, node, limb, problems);
        }
    }
    let limbs = &scene.def.limbs;
    for (index, limb) in limbs.iter().enumerate() {
        // The limbs of each copy lie together, and no other turns their bones.
        let instance = limb.object.instance();
        let earlier = limbs[..index].iter().rev().take_while(|other| other.object.instance() == instance);
        for other in &limbs[index - earlier.count()..index] {
            let Some(&shared) = limb.bone_objects.iter().find(|bone| other.bone_objects.contains(bone))
            else {
                continue;
            };
            let [a, b, bone] = [other.object, limb.object, shared].map(|id| scene.name(id));
            let text = format!("The limbs {a:?} and {b:?} both turn {bone:?}, so one undoes the other");
            problems.push(Problem::warning([limb.object, other.object], text));
        }
    }
}

pub(crate) fn of_bones(scene: &Scene, problems: &mut Vec<Problem>) {
    for (at, node) in scene.nodes.iter().enumerate() {
        if let Some(leader) = node.object.bone().and_then(|bone| bone.follows) {
            follower(scene, at, leader, problems);
        }
    }
}

pub(crate) fn of_body_reaches(scene: &Scene, problems: &mut Vec<Problem>) {
    for object in scene.nodes.iter().map(|node| &node.object) {
        let has = |is: fn(&Part) -> bool| object.parts.iter().any(is);
        if !has(|part| part.body_reach().is_some())
            || scene.def.body_reaches.iter().any(|it| it.object == object.id)
        {
            continue;
        }
        let why = match has(|part| part.rig().is_some()) {
            true => "it needs hips, a limb that starts at an upper arm, and no limb that starts in the trunk",
            false => "it needs a rig part, which Find roles adds",
        };
        problems.push(Problem::warning(
            [object.id],
            format!("The body of {:?} helps no arm: {why}", object.name),
        ));
    }
}

/// What is wrong, as a clause.
pub(crate) fn describe_fault(scene: &Scene, fault: &LimbFault) -> String {
    match *fault {
        LimbFault::Unset => "it needs a root bone and a tip bone".to_owned(),
        LimbFault::Gone(bone) => format!(
            "the bone {:?} is no longer in its file; if a new export renamed it, choose it again",
            former_name(scene, bone)
        ),
        LimbFault::TipNotUnderRoot { root, tip } => {
            format!("the tip {:?} is not under the root {:?}", scene.name(tip), scene.name(root))
        }
        LimbFault::MovesItself(bone) => {
            format!(
                "the bone {:?} has a body that moves by itself, so a limb cannot turn it",
                scene.name(bone)
            )
        }
        LimbFault::Chain(ChainError::NoLength { .. }, Some(bone)) => format!(
            "the bone {:?} has no length; move the next joint away from it, make it a hinge, or give the limb a tip offset",
            scene.name(bone)
        ),
        LimbFault::Chain(error, Some(bone)) => format!("at {:?}, {error}", scene.name(bone)),
        LimbFault::Chain(error, None) => error.to_string(),
    }
}

fn former_name(scene: &Scene, id: ObjectId) -> &str {
    let change = scene.project.overrides.iter().chain(&scene.orphans).find(|change| change.id == id);
    change.and_then(|change| change.node.rsplit('/').next()).unwrap_or(scene.name(id))
}

fn chain(scene: &Scene, node: &SceneNode, limb: &Limb, problems: &mut Vec<Problem>) {
    let Err(fault) = scene.rest_chain(limb) else { return };
    let bone = match fault {
        LimbFault::MovesItself(bone) | LimbFault::Chain(_, Some(bone)) => Some(bone),
        _ => None,
    };
    let text = format!("The limb {:?} does not move: {}", node.object.name, describe_fault(scene, &fault));
    problems.push(Problem::error(bone.into_iter().chain([node.object.id]), text));
}

fn target(scene: &Scene, node: &SceneNode, limb: &Limb, problems: &mut Vec<Problem>) {
    let (id, name) = (node.object.id, &node.object.name);
    if let LimbTarget::Object(target) = &limb.target
        && target.object.and_then(|object| scene.node(object)).is_none()
    {
        let text = format!("The limb {name:?} has no object to follow, so it reaches for its own origin");
        problems.push(Problem::warning([id], text));
    }
    let Some(limb) = scene.def.limb_of(id).map(|index| &scene.def.limbs[index]) else { return };
    if matches!(limb.aim, Anchor::Bone(bone) if limb.moves(&scene.def.rigs, bone)) {
        let text =
            format!("The target of {name:?} is carried by the limb itself, which will chase it for ever");
        problems.push(Problem::warning([id], text));
    }
}

fn follower(scene: &Scene, at: usize, leader: ObjectId, problems: &mut Vec<Problem>) {
    let (object, leader_name) = (&scene.nodes[at].object, scene.name(leader));
    let why = match scene.node(leader).and_then(|node| node.object.limb()).map(|limb| scene.rest_chain(limb))
    {
        None => "that has no limb",
        Some(Ok(rest)) if !rest.can_lead(&scene.nodes, at) => {
            "it is in that chain or above it, or has a body of its own"
        }
        Some(_) => return,
    };
    let text = format!("{:?} cannot follow {leader_name:?}: {why}", object.name);
    problems.push(Problem::warning([object.id, leader], text));
}
