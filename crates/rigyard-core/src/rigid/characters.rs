//! Where characters and rigid bodies meet. To Rapier a character is a kinematic body.

use glam::Vec3;

use super::Rigid;
use crate::BodyIndex;
use crate::character::{BodyView, Push};
use crate::geometry::Pose;

impl Rigid {
    /// Each body as characters meet it: a kinematic one has already made this tick's move.
    pub(crate) fn views(&self) -> impl Iterator<Item = BodyView> {
        self.handles.iter().zip(&self.marks).map(|(&handle, marks)| {
            let body = &self.rapier.bodies[handle];
            let before = *body.position();
            BodyView {
                before,
                pose: if body.is_kinematic() { *body.next_position() } else { before },
                velocity: body.velocity_at_point(before.translation),
                spin: body.angvel(),
                in_world: body.is_enabled() && !marks.frozen,
                layer: marks.layer,
            }
        })
    }

    pub(crate) fn send_character(&mut self, body: BodyIndex, to: Pose) {
        self.rapier.bodies[self.handles[body.0]].set_next_kinematic_position(to);
    }

    /// A force and not an impulse, so that friction can hold the body quite still against it.
    pub(super) fn push(&mut self, push: &Push, dt: f32) {
        let body = &mut self.rapier.bodies[self.handles[push.body.0]];
        let (direction, mut strength) = push.force.normalize_and_length();
        if let Some(speed) = push.up_to_speed {
            let mass = body.mass_properties();
            let lever = (push.point - body.center_of_mass()).cross(direction);
            let give = direction.dot(mass.effective_inv_mass * direction)
                + lever.dot(mass.effective_world_inv_inertia.mul_vec(lever));
            let lacking = speed - body.velocity_at_point(push.point).dot(direction);
            strength = if give > 0.0 { strength.min(lacking / (give * dt)) } else { 0.0 };
        }
        let force = direction * strength.max(0.0);
        if force != Vec3::ZERO {
            body.add_force_at_point(force, push.point, true);
        }
    }
}
