//! The forces between characters and dynamic bodies.

use glam::Vec3;

use super::{CharacterContact, CharacterState, Mover, Surroundings, level};
use crate::{BodyIndex, Contact, CookedDef};

/// A character weighs on a body no more than this many times the body's own weight. More would
/// squeeze a light one through the floor.
const MAX_LOAD: f32 = 10.0;

/// A force on a dynamic body for one tick.
pub(crate) struct Push {
    pub body: BodyIndex,
    pub point: Vec3,
    pub force: Vec3,
    /// The force eases off so as not to drive the point faster than this, in m/s.
    pub up_to_speed: Option<f32>,
}

/// What a character that wants to go at `wanted` does to the bodies that it has met.
pub(super) fn by_character(
    mover: &Mover,
    state: &CharacterState,
    wanted: Vec3,
    contacts: &[CharacterContact],
    surroundings: &Surroundings,
    pushes: &mut Vec<Push>,
) {
    let (cooked, settings) = (surroundings.cooked, &mover.settings);
    let dynamic = |collider| surroundings.body_of(collider).filter(|&body| cooked.def.is_dynamic(Some(body)));
    let ground = state.ground().and_then(|floor| Some((dynamic(floor.collider)?, floor.point)));
    let pushed = contacts.iter().filter_map(|contact| {
        let body =
            dynamic(contact.collider).filter(|&body| ground.is_none_or(|(ground, _)| ground != body))?;
        let direction = -level(contact.normal).try_normalize()?;
        (contact.normal.y < mover.least_up && wanted.dot(direction) > 0.0).then_some((
            body,
            contact.point,
            direction,
        ))
    });
    let share = settings.push_strength / pushed.clone().count() as f32;
    pushes.extend(pushed.map(|(body, point, direction)| {
        // Level with its centre of mass, so that a crate slides and does not trip over its edge.
        let centre = surroundings.bodies[body.0].pose.transform_point(cooked.centre_of_mass(body));
        let up_to_speed = Some((wanted + state.floor_velocity).dot(direction));
        Push { body, point: point.with_y(centre.y), force: direction * share, up_to_speed }
    }));
    pushes.extend(ground.map(|(body, point)| {
        let load = settings.mass.min(cooked.mass(body) * MAX_LOAD);
        Push { body, point, force: cooked.def.settings.gravity * load, up_to_speed: None }
    }));
}

/// The change in a character's velocity from the bodies that struck it, in m/s. Rapier took it for
/// immovable, so each impulse is shared out over both masses.
pub(super) fn knock(cooked: &CookedDef, character: BodyIndex, contacts: &[Contact]) -> Vec3 {
    let change = |contact: &Contact| {
        let [striker, struck] = contact.colliders.map(|collider| cooked.def.colliders[collider.0].mount.body);
        let masses = cooked.mass(striker?) + cooked.mass(character);
        (struck == Some(character)).then(|| contact.normal * (-contact.impulse / masses))
    };
    contacts.iter().filter_map(change).filter(|change| change.is_finite()).sum()
}
