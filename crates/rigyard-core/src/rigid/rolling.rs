//! Keeps balls from sinking as they roll over the level, and rollers from driving themselves.
//!
//! Within a tick, Rapier follows a contact by a point that is fixed to each body. On a rolling ball that
//! point climbs away from the floor, so the solver sees a gap that is not there and lets the ball fall:
//! at 5 m/s a 0.1 m ball ends every tick 7 mm deep, falling at 0.12 m/s, and catches on mesh seams.
//!
//! So the hook deepens such a contact by the whole climb, which keeps it closed all tick. The solver
//! answers that overlap by lifting the ball, without giving it speed, and `settle` puts
//! it back down. Capsules and cylinders go without: with several points each, the same cure makes them hop.

use glam::Vec3;
use rapier3d::prelude::{SolverContact, SpringCoefficients};

use crate::geometry::Pose;

/// A smaller climb in a tick, in metres, is left alone.
const LEAST_CLIMB: f32 = 2e-5;
/// A ball this many metres off a surface is rolling on it.
const ROLLING_GAP: f32 = 0.001;
/// A roller lies on its side where the normal is within this sine of square to its axis.
const ON_SIDE: f32 = 0.1;

/// Moves the contacts of a capsule or a cylinder on its side to straight under its axis.
///
/// parry keeps last tick's points while a shape has turned by less than a degree. They are then behind
/// the axis, where the floor's push drives it on, so that a slow roller would never come to rest.
pub(super) fn centre_under(roller: &Pose, normal: Vec3, contacts: &mut [SolverContact]) {
    let axis = roller.rotation * Vec3::Y;
    if axis.dot(normal).abs() > ON_SIDE {
        return;
    }
    let ahead = axis.cross(normal).normalize();
    for contact in contacts {
        let lag = ahead * ahead.dot(roller.translation - contact.anchor1);
        contact.anchor1 += lag;
        contact.anchor2 += lag;
    }
}

/// How far a ball's point of contact can climb in a tick, if that is enough to matter.
pub(super) fn climb(radius: f32, spin: Vec3, normal: Vec3, dt: f32) -> Option<f32> {
    let (axis, rate) = spin.normalize_and_length();
    let turn = (rate * dt).min(std::f32::consts::PI);
    let climb = 2.0 * radius * axis.cross(normal).length_squared() * (turn * 0.5).sin().powi(2);
    (climb > LEAST_CLIMB).then_some(climb)
}

/// Deepens the contacts that touch, and gives the mark for their manifold's user data.
pub(super) fn hold_closed(contacts: &mut [SolverContact], normal: Vec3, climb: f32, dt: f32) -> u32 {
    if contacts.iter().all(|contact| contact.dist > ROLLING_GAP) {
        return 0;
    }
    // The solver takes back part of any overlap within the tick, and the rest must cover the climb.
    let depth = climb * (SpringCoefficients::<f32>::contact_static_defaults().erp_inv_dt(0.0) * dt).exp();
    for contact in contacts {
        contact.dist -= depth;
        // Rapier takes the change from the first side alone. This keeps the middle, the lever, in place.
        contact.anchor2 -= normal * depth * 0.5;
    }
    depth.to_bits()
}
