//! Keeps cloth to its length on pins that move fast, or start and stop at once.

use glam::Vec3;

use super::SoftInput;
use super::instance::SoftInstance;
use super::stepper::MAX_SPEED;

/// The hardest jolt that cloth feels from its pins, in m/s within a tick. Higher and it stretches at a start or
/// a stop; lower and it stops swinging at them.
const HARDEST_JOLT: f32 = 5.0;
/// Pins slower than this, in m/s, ask for no more substeps.
const CALM_SPEED: f32 = 5.0;
/// Beyond that speed, pins move by at most this share of an edge in a substep. Higher and the wind stretches it.
const STRIDE: f32 = 0.07;
/// Pins that have lately been faster than this, in m/s, may whip their cloth.
const MOVING_SPEED: f32 = 1.0;
/// Whipping asks for as many substeps as pins that are this many times as fast.
const WHIP_FACTOR: f32 = 2.5;
/// The most substeps in a second that pins ask for.
const MAX_RATE: f32 = 16_000.0;
/// Cloth goes on whipping about after its pins have stopped. That dies away over this many seconds.
const SETTLING: f32 = 0.4;

/// For each kinematic point, its velocity in the last tick and in this one.
fn pin_velocities<'a>(body: &'a SoftInstance, input: &'a SoftInput) -> impl Iterator<Item = [Vec3; 2]> {
    let world = &input.now.cooked().def;
    let def = &world.soft_bodies[body.index];
    body.constraints.kinematic.iter().filter_map(move |&point| {
        let due = body.due(point, def.soft_mesh.cooked().ok()?, input);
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

    let whip = if body.pin_speed > MOVING_SPEED { whip_speed(body, input) } else { 0.0 };
    body.whip_speed = whip.max(body.whip_speed / (1.0 + dt / SETTLING));
    let speed = body.pin_speed.max(body.whip_speed * WHIP_FACTOR);
    let rate = ((speed - CALM_SPEED) / (body.constraints.spacing * STRIDE)).clamp(0.0, MAX_RATE);
    world.soft_bodies[body.index].settings().substeps.max((rate * dt) as u32)
}

/// The top speed of a free point beside the mean of the pins. A start, a turn or a stop sends a wave down the
/// cloth that cracks at the hem, long after the pins have done.
fn whip_speed(body: &SoftInstance, input: &SoftInput) -> f32 {
    let pins = pin_velocities(body, input).map(|[_, now]| now).sum::<Vec3>();
    let pins = pins / body.constraints.kinematic.len() as f32;
    let free =
        body.velocities.iter().zip(&body.constraints.inv_mass).filter(|(_, inv_mass)| **inv_mass > 0.0);
    free.map(|(velocity, _)| velocity.distance_squared(pins)).fold(0.0, f32::max).sqrt()
}
