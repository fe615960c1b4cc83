//! The air's velocity at each link.

use glam::Vec3;

use super::state::{LinkState, LinkWork};
use crate::def::{eddy, falloff};
use crate::geometry::{Bounds, SimdVec3};
use crate::parts::Zone;
use crate::{ColliderIndex, CollisionWorld, SpringNet};

/// Adds the wind of the zones that have these triggers. `seconds` is the time of the run.
pub(super) fn blow(
    net: &SpringNet,
    world: &CollisionWorld,
    triggers: &[ColliderIndex],
    (origin, seconds): (Vec3, f64),
    links: &[LinkState],
    work: &mut [LinkWork],
) {
    let cooked = world.cooked();
    let zone_of = |trigger: &ColliderIndex| cooked.def.colliders[trigger.0].zone;
    for triggers in triggers.chunk_by(|a, b| zone_of(a) == zone_of(b)) {
        let Some(zone) = zone_of(&triggers[0]).map(|zone| &cooked.def.zones[zone]) else { continue };
        let Zone::Wind(wind) = &zone.zone else { continue };
        let pose = cooked.pose(&zone.mount, world.bodies());
        let (speed, inlet) = (wind.velocity.length(), zone.inlet(wind));
        let downwind = pose.rotation * wind.velocity.normalize_or_zero();
        for ((def, link), work) in net.links.iter().zip(links).zip(&mut *work) {
            let (at, chain) = (origin + Vec3::from(link.tail), &net.chains[def.chain]);
            if triggers.iter().any(|&trigger| holds(world, trigger, at)) {
                let place = at - pose.translation;
                let gust = eddy(place, downwind, seconds * f64::from(speed) * 0.5) * chain.gusts;
                let strength = speed * chain.wind * falloff(place.dot(downwind) - inlet, wind.reach);
                work.wind += SimdVec3::from((downwind + gust) * strength);
            }
        }
    }
}

/// A mesh is hollow, so its box stands for it.
fn holds(world: &CollisionWorld, trigger: ColliderIndex, at: Vec3) -> bool {
    let placed = world.placed(trigger);
    world.bounds(trigger).overlaps(Bounds::of([at]))
        && (placed.shape.as_trimesh().is_some()
            || placed.shape.distance_to_point(&placed.pose, at, true) <= placed.margin)
}
