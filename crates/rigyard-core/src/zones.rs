//! The forces of wind and magnets.

use glam::Vec3;

use super::events::Pairs;
use super::{BodyIndex, BodyState, CookedDef, ZoneDef};
use crate::geometry::Bounds;
use crate::parts::{Magnet, Wind, Zone};

/// In kg/m³.
pub(super) const AIR_DENSITY: f32 = 1.2;
/// Against the area of a body's box: between a ball's and a flat plate's.
const DRAG_COEFFICIENT: f32 = 0.8;

pub(super) fn forces(cooked: &CookedDef, bodies: &[BodyState], inside: &Pairs) -> Vec<(BodyIndex, Vec3)> {
    let force = |(trigger, occupant)| {
        let zone = cooked.def.zones.iter().find(|zone| zone.object == trigger)?;
        let body = cooked.body_of(occupant).filter(|&body| cooked.mass(body) > 0.0)?;
        let force = match &zone.zone {
            Zone::Wind(wind) => blow(cooked, bodies, body, zone, wind),
            Zone::Magnet(magnet) => pull(cooked, bodies, body, zone, magnet),
            Zone::Conveyor(_) | Zone::BouncePad(_) => return None,
        };
        Some((body, force))
    };
    inside.iter().filter_map(force).collect()
}

pub(super) fn fade(distance: f32, reach: Option<f32>) -> f32 {
    reach.map_or(1.0, |reach| (1.0 - distance / reach).clamp(0.0, 1.0))
}

/// How far downwind of a zone's origin the air enters it.
pub(super) fn inlet(zone: &ZoneDef, wind: &Wind) -> f32 {
    let downwind = wind.velocity.normalize_or_zero();
    Bounds::of(zone.extent).corners().iter().map(|corner| corner.dot(downwind)).fold(f32::MAX, f32::min)
}

fn blow(cooked: &CookedDef, bodies: &[BodyState], body: BodyIndex, zone: &ZoneDef, wind: &Wind) -> Vec3 {
    let (state, pose) = (&bodies[body.0], cooked.pose(&zone.mount, bodies));
    let downwind = wind.velocity.normalize_or_zero();
    let travelled = pose.inverse_transform_point(state.pose.translation).dot(downwind) - inlet(zone, wind);
    let relative = pose.rotation * wind.velocity * fade(travelled, wind.reach) - state.velocity;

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
    let pull = toward.normalize_or_zero() * magnet.strength * fade(toward.length(), magnet.reach);
    (pull - state.velocity * magnet.damping.min(1.0 / cooked.def.settings.dt())) * cooked.mass(body)
}
