//! Chooses the clips that a rig walks and stands with, by what they do with its feet.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use super::rig::Anatomy;
use crate::geometry::Clip;
use crate::parts::quantity::{PACE, STATURE, STEP_HEIGHT, to_digits};
use crate::parts::*;
use crate::physics::{FeetDef, FeetFault};
use crate::sim::{RoleFault, Scene};

/// Names only break ties between clips that move alike. The first word that a name has counts.
const WALKS: [&str; 4] = ["walk", "trot", "jog", "run"];
const STANDS: [&str; 2] = ["idle", "stand"];
/// A clip goes forward if its ground velocity is within this cosine of the rig's front.
const FORWARD: f32 = 0.9;

/// An animator that walks at its carrier's pace and stands when that stops, or just stands if no clip walks.
/// `scene` has `feet`, and clips with their root motion taken out.
pub fn animator(scene: &Scene, feet: &FeetDef, front: Vec2) -> Option<Animator> {
    let clips = &scene.skeleton_under(feet.model)?.clips;
    let ranked = |words: &[&str]| {
        let mut ranked: Vec<&Arc<Clip>> = clips.iter().collect();
        ranked.sort_by_cached_key(|clip| {
            let name = clip.name.to_lowercase();
            (words.iter().position(|word| name.contains(word)).unwrap_or(words.len()), name.len())
        });
        ranked.into_iter().filter_map(|clip| Some((ClipName(clip.name.clone()), clip, feet.contacts(clip)?)))
    };
    let walk = ranked(&WALKS).find(|(_, _, contacts)| {
        contacts.ground_velocity.normalize_or_zero().dot(front) > FORWARD
            && contacts.spans().all(|mut leg| leg.next().is_some())
    });
    let stand = ranked(&STANDS).find(|(_, clip, contacts)| {
        let is_whole = |[from, to]: [f32; 2]| to - from > clip.duration * 0.99;
        contacts.ground_velocity == Vec2::ZERO && contacts.spans().all(|mut leg| leg.any(is_whole))
    });
    let root_motion =
        if clips.iter().any(|it| it.travel().is_some()) { RootMotion::Moves } else { RootMotion::Shown };
    let plain = Animator { root_motion, ..Animator::default() };
    let Some((clip, _, contacts)) = walk else { return Some(Animator { clip: stand?.0, ..plain }) };
    let ground_speed = to_digits(contacts.ground_velocity.length(), 3).clamp(PACE.min, PACE.max);
    let standing = stand.map(|(clip, ..)| Standing { clip, ..Standing::default() });
    Some(Animator { clip, pace: Some(Pace { ground_speed, standing }), ..plain })
}

/// A character of the rig's size.
pub fn character(anatomy: &Anatomy, leg_length: f32, speed: f32) -> Character {
    let fit = |length: f32| to_digits(length, 2).clamp(STATURE.min, STATURE.max);
    let size = anatomy.bounds.size();
    let [width, length] = [anatomy.left, anatomy.front].map(|axis| (size.xz() * axis.xz()).length());
    let shape = match anatomy.is_upright() {
        true => CharacterShape::capsule(fit(size.y / 6.0), fit(size.y)),
        false => {
            let width = (width * 0.5).min(leg_length * 0.5);
            CharacterShape::ellipsoid(
                [width, size.y * 0.5, (length * 0.25).clamp(width, width * 2.0)].map(fit).into(),
            )
        }
    };
    let step = to_digits(leg_length * 0.45, 2).min(STEP_HEIGHT.max);
    let turn_speed = if anatomy.is_upright() { 360.0 } else { 120.0 };
    Character { shape, step, snap: step, speed, facing: Facing::Travel, turn_speed, ..Character::fresh() }
}

/// The end of a sentence that says why feet or a look-at do nothing. `roles` are those of its rig.
pub fn describe_fault(scene: &Scene, roles: Option<&Rig>, fault: RoleFault) -> String {
    let leg = |nth: usize| {
        let name = roles.and_then(|it| Some(it.limb_name(it.limbs_of(LimbKind::Leg).nth(nth)?.0)));
        name.map_or("leg".to_owned(), |name| name.to_lowercase())
    };
    let pick = "on the diagram of its rig part";
    match fault {
        RoleFault::NoRig => "it is not under a model with a rig part; use Find roles on the model".to_owned(),
        RoleFault::Second(first) => format!("{:?} already does so for the same rig", scene.name(first)),
        RoleFault::Walker => "the model is a walker, whose gait places its feet".to_owned(),
        RoleFault::NoHead => format!("the model has no bone marked as its head; pick one {pick}"),
        RoleFault::NoFront => "the model's scale leaves its front no direction".to_owned(),
        RoleFault::Gone(id) if scene.node(id).is_none() => "an object that it names is gone".to_owned(),
        RoleFault::Gone(id) => format!("{:?} has a role, but is not a bone of the model", scene.name(id)),
        RoleFault::MovesItself(id) => {
            format!("the bone {:?} has a body that decides where it is", scene.name(id))
        }
        RoleFault::Legs(FeetFault::TooFewLegs) => {
            format!("the model has fewer than two legs; pick them {pick}")
        }
        RoleFault::Legs(FeetFault::NoKnee(nth)) => {
            format!("the model's {} has no knee; it needs two long bones or more", leg(nth))
        }
        RoleFault::Legs(FeetFault::TooManySegments(nth)) => {
            format!("the model's {} has more than six long bones", leg(nth))
        }
        RoleFault::Legs(FeetFault::NoLength(nth)) => {
            format!("the model's {} has no length, or no skin at its end", leg(nth))
        }
    }
}
