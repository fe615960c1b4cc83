//! Recorded inputs, applied to bodies.

use glam::Vec3;
use rapier3d::prelude::RigidBody;

use super::{Rigid, build};
use crate::parts::{ChangeLayer, Grab, Input, Teleport};
use crate::{BodyIndex, CookedDef};

/// A held point closes its gap to the pointer at this rate, in 1/s. Higher is snappier but jerkier.
const GRAB_RATE: f32 = 12.0;
/// In m/s². Higher and the hand can push a body through a wall.
const GRAB_ACCELERATION: f32 = 150.0;
/// A held body's spin dies away at this rate, in 1/s, so that it hangs and does not whirl.
const GRAB_SPIN_DAMPING: f32 = 6.0;

impl Rigid {
    /// Applies an input for the tick that is `age` ticks after its start.
    pub(crate) fn apply(&mut self, cooked: &CookedDef, index: BodyIndex, input: &Input, age: usize) {
        let marks = &mut self.marks[index.0];
        let body = &mut self.rapier.bodies[self.handles[index.0]];
        match input {
            _ if marks.frozen => {}
            Input::Grab(Grab { point, targets }) => {
                pull(body, *point, targets[age], cooked.def.settings.dt())
            }
            Input::Teleport(Teleport { to }) => {
                marks.shift += *to - body.translation();
                body.set_translation(*to, true);
            }
            Input::Drive(_) => {}
            Input::Disable => body.set_enabled(false),
            Input::Enable => {
                body.set_enabled(true);
                body.wake_up(true);
            }
            Input::ChangeLayer(ChangeLayer { layer }) => {
                let Some(layer) = cooked.def.layer_named(layer) else { return };
                marks.layer = Some(layer);
                body.wake_up(true);
                for &collider in body.colliders() {
                    self.rapier.colliders[collider].set_collision_groups(build::groups(&cooked.def, layer));
                }
            }
        }
    }
}

fn pull(body: &mut RigidBody, local_point: Vec3, target: Vec3, dt: f32) {
    if !body.is_dynamic() {
        return;
    }
    body.set_angvel(body.angvel() / (1.0 + GRAB_SPIN_DAMPING * dt), true);
    let point = body.position().transform_point(local_point);
    let wanted = (target - point) * GRAB_RATE.min(0.5 / dt);
    let (direction, change) = (wanted - body.velocity_at_point(point)).normalize_and_length();
    let mass = body.mass_properties();
    let lever = (point - body.center_of_mass()).cross(direction);
    let give = direction.dot(mass.effective_inv_mass * direction)
        + lever.dot(mass.effective_world_inv_inertia.mul_vec(lever));
    if give > 0.0 {
        let impulse = (change / give).min(body.mass() * GRAB_ACCELERATION * dt);
        body.apply_impulse_at_point(direction * impulse, point, true);
    }
}
