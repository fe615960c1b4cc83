//! One link's free motion over a substep, and its velocity once constraints have moved it.

use glam::Quat;

use super::state::{LinkState, LinkWork};
use crate::SpringLink;
use crate::geometry::SimdVec3;
use crate::parts::SpringChain;

/// The least number of substeps in a second.
pub(super) const SUBSTEP_RATE: u32 = 240;
/// The sine of the most that a link swings freely in a substep.
const WIDEST_SWING: f32 = 0.7;
/// A contact may stop a tail at once, but adds at most this many rad/s in a substep. Too low and a skirt clings to
/// the knee that kicks it; too high and what starts inside a collider is flung out.
const GREATEST_KICK: f32 = 3.0;
/// Against what stands still. Without it a tail that lies on the floor never stops sliding.
const FRICTION: f32 = 0.5;

/// What is the same for all links in a substep.
pub(super) struct Substep {
    pub seconds: f32,
    /// The time that forces act for. The first substep of a run has half, since velocities lag by that much.
    pub kick: f32,
    pub gravity: SimdVec3,
    /// How the anchor has turned from its rest pose.
    pub lean: Quat,
}

/// `pivot` is where its parent has now put it, and `work` has its pose for this substep.
pub(super) fn advance(
    (def, chain): (&SpringLink, &SpringChain),
    step: &Substep,
    pivot: SimdVec3,
    link: &mut LinkState,
    work: &mut LinkWork,
) {
    let (length, seconds) = (work.length, step.seconds);
    let posed = (work.posed_now[1] - work.posed_now[0]).normalize_or(link.goal);
    work.carried = work.parent_turn * posed;
    let goal = posed.lerp(work.carried, chain.follow).normalize_or(posed);

    let turned =
        |direction: glam::Vec3| SimdVec3::from(direction).normalize_or_zero() * step.gravity.length();
    let gravity = chain.pull.as_ref().map_or(step.gravity, |pull| turned(pull.direction)) * def.gravity;
    let borne = (step.lean * gravity).reject_from_normalized(link.goal) * (1.0 - chain.sag);
    let pull = link.goal * (def.frequency * def.frequency * length) + gravity - borne;
    // A stronger pull would swing it past rest within a substep. Its direction, and so the rest, is kept.
    let pull = pull.clamp_length_max(length * (SUBSTEP_RATE * SUBSTEP_RATE) as f32);

    work.pivot_velocity = (pivot - link.pivot) / seconds;
    let of_goal = work.pivot_velocity + (goal - link.goal) * (length / seconds);
    let rate = def.damping + def.drag;
    let sought = (of_goal * def.damping + work.wind * def.drag) / rate.max(f32::MIN_POSITIVE);
    let half_loss = (rate * step.kick * 0.5).min(1.0);
    let velocity =
        sought + ((link.velocity - sought) * (1.0 - half_loss) + pull * step.kick) / (1.0 + half_loss);

    let along = link.direction();
    let aside = (link.tail + velocity * seconds - pivot).reject_from_normalized(along);
    let aside = aside.clamp_length_max(length * WIDEST_SWING);
    work.free = pivot + aside + along * (length * length - aside.length_squared()).max(0.0).sqrt();
    link.velocity = (work.free - link.tail) / seconds;
    (link.pivot, link.tail, link.goal) = (pivot, work.free, goal);
}

pub(super) fn finish(step: &Substep, link: &mut LinkState, work: &mut LinkWork) {
    let (normal, pushed) = (link.tail - work.free).normalize_and_length();
    if pushed > 0.0 {
        let closing = (work.pivot_velocity.dot(normal).max(0.0) - link.velocity.dot(normal)).max(0.0);
        link.velocity += normal * (pushed / step.seconds).min(closing + GREATEST_KICK * work.length);
        let grip = FRICTION * std::mem::take(&mut work.pressed).min(pushed) / step.seconds;
        link.velocity -= link.velocity.reject_from_normalized(normal).clamp_length_max(grip);
    }
    work.turn = (arc(work.carried, link.direction()) * work.parent_turn).normalize();
}

/// The shortest turn between two unit vectors. glam's own rounds turns of under 0.04° to none.
pub(super) fn arc(from: SimdVec3, to: SimdVec3) -> Quat {
    let half_turn = || from.any_orthonormal_vector().extend(0.0);
    let turn = from.cross(to).extend(1.0 + from.dot(to));
    Quat::from_vec4(if turn.w > 1e-6 { turn.normalize() } else { half_turn() })
}
