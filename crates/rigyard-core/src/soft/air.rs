//! Aerodynamic drag in still air and wind, integrated implicitly, and the pull of magnets.

use glam::Vec3;

use super::SoftInput;
use super::instance::SoftInstance;
use crate::ColliderIndex;
use crate::def::{AIR_DENSITY, eddy, falloff};
use crate::geometry::{Bounds, SimdVec3};
use crate::parts::Zone;

/// The drag coefficient of a flat plate that is square to the flow.
const FACE_DRAG: f32 = 1.2;
/// The drag coefficient along a face. It is far above that of a smooth plate, since it stands for ripples
/// too small to simulate. Without it a flag droops in any wind.
const SKIN_DRAG: f32 = 0.08;

/// The drag on one point, for one tick.
#[derive(Clone, Copy)]
pub(crate) struct AeroDrag {
    /// How far the air goes in a substep.
    wind: SimdVec3,
    normal: SimdVec3,
    /// The shares of its motion through the air that a point loses in a substep: `across` along its face's
    /// normal, and `along` in any direction. They sum to less than 1, so no cloth is too light to be
    /// stable.
    across: f32,
    along: f32,
}

impl AeroDrag {
    #[inline]
    pub(super) fn apply(&self, step: SimdVec3) -> SimdVec3 {
        let relative = self.wind - step;
        step + relative * self.along + self.normal * (self.normal.dot(relative) * self.across)
    }
}

/// The zones that reach a body, each with a test for whether a position is inside the zone.
fn zones<'a>(
    body: &'a SoftInstance,
    input: &'a SoftInput,
) -> impl Iterator<Item = (&'a crate::ZoneDef, impl Fn(Vec3) -> bool + 'a)> {
    let (world, def) = (input.now, &input.now.cooked().def);
    let zone_of = |trigger: ColliderIndex| {
        def.colliders[trigger.0].zone.filter(|&zone| def.zones[zone].zone.fills_triggers())
    };
    let reaches = |&it: &ColliderIndex| {
        def.colliders[it.0].trigger && zone_of(it).is_some() && def.layers_meet(body.layer, world.layer(it))
    };
    let mut triggers: Vec<_> = world.near(body.bounds()).filter(reaches).collect();
    triggers.sort_unstable_by_key(|&trigger| def.collider_rank(trigger));
    let zone = |triggers: &[ColliderIndex]| {
        let volumes: Vec<_> = triggers.iter().map(|&it| (world.placed(it), world.bounds(it))).collect();
        Some((&def.zones[zone_of(triggers[0])?], move |place: Vec3| {
            volumes.iter().any(|(placed, bounds)| {
                // A mesh is hollow, so its box stands for it.
                bounds.overlaps(Bounds::of([place]))
                    && (placed.shape.as_trimesh().is_some()
                        || placed.shape.distance_to_point(&placed.pose, place, true) <= placed.margin)
            })
        }))
    };
    triggers.chunk_by(|&a, &b| zone_of(a) == zone_of(b)).filter_map(zone).collect::<Vec<_>>().into_iter()
}

/// Lets magnets pull on a body for one tick.
pub(crate) fn attract(body: &mut SoftInstance, input: &SoftInput) {
    let (cooked, mut velocities) = (input.now.cooked(), std::mem::take(&mut body.velocities));
    let dt = cooked.def.settings.dt();
    for (zone, holds) in zones(body, input) {
        let Zone::Magnet(magnet) = &zone.zone else { continue };
        let centre = cooked.pose(&zone.mount, input.now.bodies()).translation;
        for (&position, velocity) in body.positions.iter().zip(&mut velocities) {
            if holds(body.origin + position) {
                let (toward, distance) = (centre - body.origin - position).normalize_and_length();
                let pull = if distance > 0.0 { toward * magnet.strength } else { Vec3::ZERO };
                *velocity +=
                    pull * falloff(distance, magnet.reach) * dt - *velocity * (magnet.damping * dt).min(1.0);
            }
        }
    }
    body.velocities = velocities;
}

/// The drag on each point. Empty for a body that air does not act on. `seconds` is a substep's length.
pub(crate) fn aero_drags(
    body: &SoftInstance,
    input: &SoftInput,
    radius: f32,
    closed: bool,
    seconds: f32,
) -> Vec<AeroDrag> {
    let (cooked, net) = (input.now.cooked(), &body.constraints.net);
    let settings = cooked.def.soft_bodies[body.index].settings();
    if settings.air == 0.0 {
        return Vec::new();
    }
    let time = f64::from(input.tick) / f64::from(cooked.def.settings.tick_rate);
    let mut winds = vec![Vec3::ZERO; net.points.len()];
    for (zone, holds) in zones(body, input) {
        let Zone::Wind(wind) = &zone.zone else { continue };
        let pose = cooked.pose(&zone.mount, input.now.bodies());
        let (speed, inlet) = (wind.velocity.length(), zone.inlet(wind));
        let downwind = pose.rotation * wind.velocity.normalize_or_zero();
        for (&position, sum) in body.positions.iter().zip(&mut winds) {
            if holds(body.origin + position) {
                let place = body.origin - pose.translation + position;
                let gust = eddy(place, downwind, time * f64::from(speed) * 0.5) * settings.gusts;
                *sum += (downwind + gust) * speed * falloff(place.dot(downwind) - inlet, wind.reach);
            }
        }
    }

    // Each point's share of the faces, as a vector, and of the cords, which face every way.
    let mut areas = vec![(SimdVec3::ZERO, 0.0); net.points.len()];
    let at = |point: u32| SimdVec3::from(body.positions[point as usize]);
    // Only the outside of a closed body meets the air.
    let share = if closed { 1.0 / 12.0 } else { 1.0 / 6.0 };
    for &[a, b, c] in &net.triangles {
        let area = (at(b) - at(a)).cross(at(c) - at(a)) * share;
        [a, b, c].into_iter().for_each(|corner| areas[corner as usize].0 += area);
    }
    for &[a, b] in &net.cords {
        [a, b].into_iter().for_each(|end| areas[end as usize].1 += at(a).distance(at(b)) * radius);
    }
    let drag = |(point, (face, cord)): (usize, (SimdVec3, f32))| {
        let flow = winds[point].distance(body.velocities[point]);
        let rate = 0.5 * AIR_DENSITY * settings.air * flow * body.constraints.inv_mass[point] * seconds;
        let area = face.length();
        let (across, along) = (rate * FACE_DRAG * area, rate * (SKIN_DRAG * area + FACE_DRAG * cord));
        let whole = 1.0 + across + along;
        let normal = face.normalize_or_zero();
        AeroDrag {
            wind: (winds[point] * seconds).into(),
            normal,
            across: across / whole,
            along: along / whole,
        }
    };
    areas.into_iter().enumerate().map(drag).collect()
}
