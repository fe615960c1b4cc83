//! Gives a rig foot placement or a look-at, each on an object of its own under the model.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use super::Edit;
use crate::analysis::feet;
use crate::analysis::rig::Anatomy;
use crate::parts::*;
use crate::project::Object;
use crate::sim::Scene;

/// A new look-at's target is this many of the rig's heights ahead of its face.
const TARGET_AHEAD: f32 = 1.2;

/// The scene after some edits, with the rig's roles saved.
fn tried(scene: &Scene, anatomy: &Anatomy, edits: &[Edit]) -> Result<Scene, String> {
    let roles = Edit::AddPart { objects: vec![anatomy.object], part: Part::Rig(anatomy.roles.clone()) };
    let edited =
        Edit::Many("", [&[roles], edits].concat()).apply(scene).map_err(|error| error.to_string())?;
    Ok(scene.revised(Arc::new(edited.project)))
}

/// Puts a part on the object under the model that has one like it, or else on a new one at `position`.
fn own_object(scene: &Scene, model: ObjectId, name: &str, position: Vec3, part: Part) -> (ObjectId, Edit) {
    let has_one = |object: &&Arc<Object>| object.parts.iter().any(|it| it.kind() == part.kind());
    if let Some(old) = scene.subtree(model).iter().map(|node| &node.object).find(has_one) {
        return (old.id, Edit::AddPart { objects: vec![old.id], part });
    }
    let (id, transform) = (scene.project.next_id(), Transform::at(rounded(position, 1e3)));
    (
        id,
        Edit::Add(vec![Object {
            parent: Some(model),
            transform,
            parts: vec![part],
            ..Object::new(id, name)
        }]),
    )
}

/// A model that plays no clip gets one that walks, and then a character if nothing carries it.
pub(super) fn add_feet(scene: &Scene, anatomy: &Anatomy) -> Result<Edit, String> {
    let (model, name) = (anatomy.object, scene.name(anatomy.object));
    let node = scene.node(model).ok_or("The model is no longer in the scene")?;
    let set = |part: Part| Edit::AddPart { objects: vec![model], part };
    let (id, placed) = own_object(scene, model, "Feet", Vec3::ZERO, Part::Feet(Feet::default()));
    let old = node.object.parts.iter().find_map(Part::animator);
    let in_place = Animator { root_motion: RootMotion::InPlace, ..old.cloned().unwrap_or_default() };
    let trial = tried(scene, anatomy, &[set(Part::Animator(in_place.clone())), placed.clone()])?;
    if let Some(fault) = trial.feet_fault(id) {
        return Err(format!(
            "{name:?} cannot have its feet placed: {}",
            feet::describe_fault(&trial, Some(&anatomy.roles), fault)
        ));
    }
    let def = trial.def.feet.iter().find(|it| it.object == id).ok_or("The model has no feet to place")?;
    let playing = trial.def.rigs.animators.iter().find(|it| it.object == model).map(|it| &it.clip.clip);
    let carrier = node.body.map_or(node.stance(), |body| scene.def.bodies[body.0].pose);
    let animator = match old {
        None => feet::animator(&trial, def, (carrier.rotation.inverse() * anatomy.front).xz()),
        Some(old)
            if old.root_motion == RootMotion::Shown && playing.is_some_and(|it| it.travel().is_some()) =>
        {
            Some(in_place)
        }
        Some(_) => None,
    };
    let pace =
        animator.as_ref().filter(|_| old.is_none() && node.body.is_none()).and_then(|it| it.pace.as_ref());
    let character =
        pace.map(|pace| Part::Character(feet::character(anatomy, def.leg_length(), pace.ground_speed)));
    let parts = character.into_iter().chain(animator.map(Part::Animator));
    Ok(Edit::Many("place feet", parts.map(set).chain([placed]).collect()))
}

pub(super) fn add_look_at(scene: &Scene, anatomy: &Anatomy) -> Result<Edit, String> {
    let (model, name) = (anatomy.object, scene.name(anatomy.object));
    let model_from_world =
        scene.node(model).ok_or("The model is no longer in the scene")?.world_from_object.inverse();
    let head = anatomy.roles.head.map_or(anatomy.bounds.centre(), |head| anatomy.joint(head));
    let target = head + anatomy.front * anatomy.bounds.size().y * TARGET_AHEAD;
    let front = rounded(model_from_world.transform_vector3(anatomy.front).normalize_or(Vec3::Z), 1e3);
    let plain = LookAt { front, ..LookAt::default() };
    // A creature on all fours turns with its neck, however its back is built.
    let settings = if anatomy.is_upright() { plain } else { LookAt { spine: 0.0, neck: 0.65, ..plain } };
    let (id, edit) = own_object(
        scene,
        model,
        "Look at",
        model_from_world.transform_point3(target),
        Part::LookAt(settings),
    );
    let trial = tried(scene, anatomy, std::slice::from_ref(&edit))?;
    match trial.look_at_fault(id) {
        Some(fault) => Err(format!(
            "{name:?} cannot look at things: {}",
            feet::describe_fault(&trial, Some(&anatomy.roles), fault)
        )),
        None => Ok(edit),
    }
}
