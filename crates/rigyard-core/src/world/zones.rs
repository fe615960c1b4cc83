//! The forces of wind and magnets.

use glam::Vec3;

use super::Frame;
use super::events::Pair;
use crate::def::{AIR_DENSITY, falloff};
use crate::parts::{Magnet, Wind, Zone};
use crate::{BodyIndex, BodyState, CookedDef, ZoneDef};

/// Against the area of a body's box: between a ball's and a flat plate's.
const DRAG_COEFFICIENT: f32 = 0.8;

/// The force on each body that is in a zone. `occupants` are pairs of a trigger's object and what is in it.
pub(super) fn forces(
    cooked: &CookedDef,
    frame: &Frame,
    occupants: &[Pair],
) -> impl Iterator<Item = (BodyIndex, Vec3)> {
    let force = move |&(trigger, occupant): &Pair| {
        let zone = &cooked.def.zones[cooked.rows_of(trigger).zone.filter(|_| frame.has(trigger))?];
        let body = cooked.body_of(occupant).filter(|&body| frame.has(occupant) && cooked.mass(body) > 0.0)?;
        let bodies = &frame.bodies;
        let force = match &zone.zone {
            Zone::Wind(wind) => blow(cooked, bodies, body, zone, wind),
            Zone::Magnet(magnet) => pull(cooked, bodies, body, zone, magnet),
            Zone::Conveyor(_) | Zone::BouncePad(_) => return None,
        };
        Some((body, force))
    };
    occupants.iter().filter_map(force)
}

fn blow(cooked: &CookedDef, bodies: &[BodyState], body: BodyIndex, zone: &ZoneDef, wind: &Wind) -> Vec3 {
    let (state, pose) = (&bodies[body.0], cooked.pose(&zone.mount, bodies));
    let downwind = wind.velocity.normalize_or_zero();
    let travelled = pose.inverse_transform_point(state.pose.translation).dot(downwind) - zone.inlet(wind);
    let relative = pose.rotation * wind.velocity * falloff(travelled, wind.reach) - state.velocity;

    let size = cooked.bodies[body.0].bounds.size();
    let faces = Vec3::new(size.y * size.z, size.x * size.z, size.x * size.y);
    let area = state.pose.inverse_transform_vector(relative.normalize_or_zero()).abs().dot(faces);
    let drag = 0.5 * AIR_DENSITY * DRAG_COEFFICIENT * area * relative.length();
    // A feather is brought up to the air's speed within a tick, never past it.
    relative * drag.min(cooked.mass(body) / cooked.def.settings.dt())
}

fn pull(cooked: &CookedDef, bodies: &[BodyState], body: BodyIndex, zone: &ZoneDef, magnet: &Magnet) -> Vec3 {
    let state = &bodies[body.0];
    let toward = cooked.pose(&zone.mount, bodies).translation
        - state.pose.transform_point(cooked.centre_of_mass(body));
    let pull = toward.normalize_or_zero() * magnet.strength * falloff(toward.length(), magnet.reach);
    (pull - state.velocity * magnet.damping.min(1.0 / cooked.def.settings.dt())) * cooked.mass(body)
}
