//! Keeps balls from sinking as they roll over the level, and rollers from driving themselves.
//!
//! Within a tick, Rapier follows a contact by a point that is fixed to each body. On a rolling ball that
//! point climbs away from the floor, so the solver sees a gap that is not there and lets the ball fall:
//! at 5 m/s a 0.1 m ball ends every tick 7 mm deep, falling at 0.12 m/s, and catches on mesh seams.
//!
//! So the hook deepens such a contact by the whole climb, which keeps it closed all tick. The solver
//! answers that overlap by lifting the ball, without giving it speed, and [`Rigid::settle_balls`] puts
//! it back down. Capsules and cylinders go without: with several points each, the same cure makes them hop.

use glam::Vec3;
use rapier3d::prelude::{ContactManifoldData, ContactPair, SolverContact, SpringCoefficients};

use super::{Rigid, index_of};
use crate::CookedDef;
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

impl Rigid {
    /// For a contact that the hook held closed, the true points on its first and second colliders.
    #[inline]
    pub(super) fn rolling_points(
        &self,
        pair: &ContactPair,
        data: &ContactManifoldData,
        contact: &SolverContact,
    ) -> Option<(Vec3, Vec3)> {
        let lift = (data.user_data != 0).then(|| data.normal * f32::from_bits(data.user_data) * 0.5)?;
        let (first, second) = data.solver_contact_world_points(contact, &self.rapier.bodies);
        let touching = |handle, outward: Vec3| {
            let collider = &self.rapier.colliders[handle];
            let radius = self.surfaces.ball_radius(index_of(collider))?;
            // A collider's own pose lags its body's once that has been settled.
            let pose = self.rapier.bodies[collider.parent()?].position() * collider.position_wrt_parent()?;
            Some(pose.translation + outward * radius)
        };
        let beside = |point: Vec3, plane: Vec3| point + data.normal * data.normal.dot(plane - point);
        match touching(pair.collider1, data.normal) {
            Some(point) => Some((point, beside(point, second + lift))),
            None => touching(pair.collider2, -data.normal).map(|point| (beside(point, first - lift), point)),
        }
    }

    /// Closes the gap that the solver opened under each rolling body, unless it is really leaving.
    pub(super) fn settle_balls(&mut self, cooked: &CookedDef) {
        if !self.surfaces.has_balls() {
            return;
        }
        let dt = cooked.def.settings.dt();
        let mut drops = Vec::new();
        for pair in self.rapier.narrow_phase.contact_pairs() {
            for data in pair
                .solver_manifolds()
                .iter()
                .map(|manifold| &manifold.data)
                .filter(|data| data.user_data != 0)
            {
                let bodies = [data.rigid_body1, data.rigid_body2];
                let velocity = |side: usize, point| {
                    bodies[side].map_or(Vec3::ZERO, |body| self.rapier.bodies[body].velocity_at_point(point))
                };
                let lifted = data.solver_contacts.iter().filter_map(|contact| {
                    let (first, second) = self.rolling_points(pair, data, contact)?;
                    let leaving = (velocity(1, second) - velocity(0, first)).dot(data.normal).max(0.0);
                    Some((second - first).dot(data.normal) - leaving * dt)
                });
                let lifted = lifted.reduce(f32::min).unwrap_or(0.0);
                for (body, toward) in bodies.into_iter().zip([data.normal, -data.normal]) {
                    let roller = body.filter(|&body| lifted > 0.0 && self.rapier.bodies[body].is_dynamic());
                    drops.extend(roller.map(|body| (body, toward, lifted)));
                }
            }
        }
        drops.sort_by_key(|drop| drop.0.into_raw_parts());
        for drops in drops.chunk_by(|a, b| a.0 == b.0) {
            // Two floors that meet under a ball share one drop.
            let shift = drops.iter().fold(Vec3::ZERO, |shift, &(_, toward, lifted)| {
                shift + toward * (lifted - shift.dot(toward)).max(0.0)
            });
            let body = &mut self.rapier.bodies[drops[0].0];
            body.set_translation(body.translation() + shift, false);
        }
    }
}
