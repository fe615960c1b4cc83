//! Keeps cloth to its length on pins that move fast, or start and stop at once.

use glam::Vec3;

use super::SoftInput;
use super::instance::{SoftInstance, pin_place};
use super::stepper::MAX_SPEED;

/// The hardest jolt that cloth feels from its pins, in m/s within a tick. Higher and it stretches at a start or
/// a stop; lower and it stops swinging at them.
const HARDEST_JOLT: f32 = 5.0;
/// Pins slower than this, in m/s, ask for no more substeps.
const CALM_SPEED: f32 = 5.0;
/// Beyond that speed, pins move by at most this share of an edge in a substep. Higher and the wind stretches it.
const STRIDE: f32 = 0.07;
/// The most substeps in a second that pins ask for.
const MAX_RATE: f32 = 16_000.0;
/// Cloth goes on whipping about after its pins have stopped. That dies away over this many seconds.
const SETTLING: f32 = 0.4;

/// For each kinematic point, its velocity in the last tick and in this one.
fn pin_velocities<'a>(body: &'a SoftInstance, input: &'a SoftInput) -> impl Iterator<Item = [Vec3; 2]> {
    let world = &input.now.cooked().def;
    let def = &world.soft_bodies[body.index];
    body.constraints.kinematic.iter().filter_map(move |&point| {
        let due =
            pin_place(def, def.soft_mesh.cooked().ok()?, point, body.origin, input.now.bodies(), input.rigs);
        Some([body.velocities[point as usize], (due - body.positions[point as usize]) / world.settings.dt()])
    })
}

/// A character or a clip can reach any speed within a tick, which no cloth could follow without stretching. So
/// the part of a jolt that is beyond the hardest, and that all the pins share, is given to every point at once.
pub(super) fn share_jolt(body: &mut SoftInstance, input: &SoftInput) {
    if input.now.cooked().def.soft_bodies[body.index].settings().tearing.is_some() {
        return;
    }
    let jolts = || pin_velocities(body, input).map(|[before, now]| now - before);
    let direction = jolts().sum::<Vec3>().normalize_or_zero();
    let shared = jolts().map(|jolt| jolt.dot(direction)).reduce(f32::min).unwrap_or(0.0);
    if shared > HARDEST_JOLT {
        body.kick(direction * (shared - HARDEST_JOLT));
    }
}

/// The substeps that a body needs in this tick: those that are set, or more on fast pins.
pub(super) fn substeps(body: &mut SoftInstance, input: &SoftInput) -> u32 {
    let world = &input.now.cooked().def;
    let dt = world.settings.dt();
    let speed = pin_velocities(body, input).map(|[_, now]| now.length()).fold(0.0, f32::max);
    body.pin_speed = speed.max(body.pin_speed / (1.0 + dt / SETTLING)).min(MAX_SPEED);
    let rate = ((body.pin_speed - CALM_SPEED) / (body.constraints.spacing * STRIDE)).clamp(0.0, MAX_RATE);
    world.soft_bodies[body.index].settings().substeps.max((rate * dt) as u32)
}
