//! Where soft bodies and rigid bodies meet.

use glam::{BVec3A, Mat3A, Vec3, Vec3A};

use super::Rigid;
use crate::geometry::Pose;
use crate::soft::{InverseMass, Load, Reaction};
use crate::{BodyState, CookedDef, Motion};

/// Soft bodies spin a body up to this many rad/s. Toward a half turn a tick, their substeps would
/// mistake which way it went, and spin it up without end.
const FASTEST_SPIN: f32 = 50.0;

impl Rigid {
    /// For each body, how it gives way. `None` unless it is dynamic and in the world.
    pub(crate) fn inverse_masses(&self, cooked: &CookedDef) -> Vec<Option<InverseMass>> {
        let inverse_masses = |(index, def): (usize, &crate::BodyDef)| {
            let (body, Motion::Dynamic(dynamics)) = (&self.rapier.bodies[self.handles[index]], &def.motion)
            else {
                return None;
            };
            let mass = body.mass_properties();
            let [x, y, z] = Vec3::AXES.map(|axis| mass.effective_world_inv_inertia.mul_vec(axis).into());
            let locked = BVec3A::from_array(dynamics.lock_position);
            let linear = Vec3A::select(locked, Vec3A::ZERO, mass.effective_inv_mass.into());
            let angular = Mat3A::from_cols(x, y, z);
            (body.is_enabled() && !self.marks[index].frozen).then_some(InverseMass { linear, angular })
        };
        cooked.def.bodies.iter().enumerate().map(inverse_masses).collect()
    }

    /// Applies the loads until they are taken off again.
    pub(crate) fn load(&mut self, loads: &[Load]) {
        for load in loads {
            let body = &mut self.rapier.bodies[self.handles[load.body.0]];
            body.add_force(load.force, true);
            body.add_torque(load.torque, true);
        }
    }

    pub(crate) fn unload(&mut self, loads: &[Load]) {
        for load in loads {
            let body = &mut self.rapier.bodies[self.handles[load.body.0]];
            body.reset_forces(false);
            body.reset_torques(false);
        }
    }

    /// Changes a body, and its state for this tick's frame.
    pub(crate) fn react(&mut self, reaction: &Reaction, state: &mut BodyState) {
        let body = &mut self.rapier.bodies[self.handles[reaction.body.0]];
        let (centre, pose) = (body.center_of_mass(), *body.position());
        let lever = pose.translation - centre;
        let translation = pose.translation + (reaction.shift + (reaction.turn * lever - lever));
        state.pose = Pose::from_parts(translation, (reaction.turn * pose.rotation).normalize());
        state.velocity = body.linvel() + reaction.velocity;
        state.spin =
            (body.angvel() + reaction.spin).clamp_length_max(body.angvel().length().max(FASTEST_SPIN));
        body.set_position(state.pose, true);
        body.set_linvel(state.velocity, true);
        body.set_angvel(state.spin, true);
    }
}
