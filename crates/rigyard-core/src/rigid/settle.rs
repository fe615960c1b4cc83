//! Puts rolling balls back on the floor after a step. `rolling` tells why they left it.

use glam::Vec3;
use rapier3d::prelude::{ContactManifoldData, ContactPair, SolverContact};

use super::Rigid;
use super::hooks::index_of;
use crate::CookedDef;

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
        if !self.surfaces.has_balls {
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
