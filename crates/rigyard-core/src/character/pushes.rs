//! The forces between characters and dynamic bodies.

use glam::Vec3;

use super::{CharacterContact, CharacterState, Mover, Surroundings, level};
use crate::rigid::{PointForce, Rigid};
use crate::{BodyIndex, Contact, CookedDef};

/// A character weighs on a body no more than this many times the body's own weight. More would
/// squeeze a light one through the floor.
const MAX_LOAD: f32 = 10.0;

/// What a character that wants to go at `wanted` does to the bodies that it has met.
pub(super) fn by_character(
    mover: &Mover,
    state: &CharacterState,
    wanted: Vec3,
    contacts: &[CharacterContact],
    surroundings: &Surroundings,
    rigid: &mut Rigid,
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
    let shoves = pushed.map(|(body, point, direction)| {
        // Level with its centre of mass, so that a crate slides and does not trip over its edge.
        let centre = surroundings.pose(body).transform_point(cooked.centre_of_mass(body));
        let up_to_speed = Some((wanted + state.floor_velocity).dot(direction));
        PointForce { body, point: point.with_y(centre.y), force: direction * share, up_to_speed }
    });
    let weight = ground.map(|(body, point)| {
        let load = settings.mass.min(cooked.mass(body) * MAX_LOAD);
        PointForce { body, point, force: cooked.def.settings.gravity * load, up_to_speed: None }
    });
    shoves.chain(weight).for_each(|force| rigid.add_point_force(&force, cooked.def.settings.dt()));
}

/// The character that a dynamic body struck at a contact, and the change in its velocity, in m/s. Rapier took
/// the character for immovable, so the impulse is shared out over both masses.
pub(super) fn knock(cooked: &CookedDef, contact: &Contact) -> Option<(BodyIndex, Vec3)> {
    let [striker, struck] = contact.colliders.map(|collider| cooked.def.colliders[collider.0].mount.body);
    let character = struck.filter(|&body| cooked.def.character(body).is_some())?;
    let change = contact.normal * (-contact.impulse / (cooked.mass(striker?) + cooked.mass(character)));
    change.is_finite().then_some((character, change))
}
