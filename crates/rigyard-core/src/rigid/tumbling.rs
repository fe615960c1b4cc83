//! Keeps the energy of a body that spins in the air.
//!
//! Rapier takes explicit steps of Euler's equations and then restores the length of the angular momentum,
//! which walks the spin over to the axis where it has the least energy. For a body that nothing has turned
//! in a step, we solve those equations again by Runge-Kutta, and replace its spin.

use glam::{DVec3, Vec3};
use rapier3d::prelude::{JointAxesMask, PhysicsWorld, RigidBody, RigidBodyHandle};

use super::Rigid;
use super::assembly::is_pressed;
use crate::geometry::PortableMath;
use crate::{BodyState, Status};

/// A slower spin, in rad/s, loses under 1% of its energy in a minute, and is left alone.
const SLOWEST_SPIN: f32 = 0.2;
/// A body whose moments of inertia are closer than this share spins steadily about any axis.
const ROUND: f32 = 1e-3;
/// In metres.
const OFF_CENTRE: f32 = 1e-5;
/// How far the spin may precess in one step of ours, in radians, and the most steps in a tick.
const RADIANS_IN_STEP: f64 = 0.15;
const MOST_STEPS: f64 = 256.0;

impl Rigid {
    /// Before a step. `states` are by the bodies' rows.
    pub(super) fn predict_tumbles(&mut self, states: &[BodyState]) {
        for index in &self.moved {
            let state = &states[index.0];
            if state.contacts > 0
                || state.status != Status::Awake
                || state.spin.length_squared() < SLOWEST_SPIN.squared()
            {
                continue;
            }
            let handle = self.handles[index.0];
            let is_joined = || is_turned_by_joint(&self.rapier, handle);
            let spin = free_spin(&self.rapier.bodies[handle], self.rapier.integration_parameters.dt);
            self.tumblers.extend(spin.filter(|_| !is_joined()).map(|spin| (handle, spin)));
        }
    }

    /// After it.
    pub(super) fn correct_tumbles(&mut self) {
        for (handle, spin) in self.tumblers.drain(..) {
            let body = &self.rapier.bodies[handle];
            if body.is_enabled() && !body.is_sleeping() && !is_pressed(&self.rapier, handle) {
                let spin = principal_axes(body) * spin;
                self.rapier.bodies[handle].set_angvel(spin, false);
            }
        }
    }
}

/// A joint that only holds its centre of mass does not turn it.
fn is_turned_by_joint(rapier: &PhysicsWorld, body: RigidBodyHandle) -> bool {
    let centre = rapier.bodies[body].local_center_of_mass();
    rapier.impulse_joints.attached_enabled_joints(body).any(|(_, second, _, joint)| {
        let axes = joint.data.locked_axes | joint.data.limit_axes | joint.data.motor_axes;
        second != body
            || axes.intersects(JointAxesMask::ANG_AXES)
            || joint.data.local_frame2.translation.distance(centre) > OFF_CENTRE
    })
}

fn principal_axes(body: &RigidBody) -> glam::Quat {
    (body.rotation() * body.mass_properties().local_mprops.principal_inertia_local_frame).normalize()
}

/// `None` if Rapier's own will do, or the body is not free to tumble.
fn free_spin(body: &RigidBody, dt: f32) -> Option<Vec3> {
    let inverse = body.mass_properties().local_mprops.inv_principal_inertia;
    let is_uneven =
        inverse.min_element() > 0.0 && inverse.min_element() < inverse.max_element() * (1.0 - ROUND);
    if !(is_uneven
        && body.is_dynamic()
        && body.gyroscopic_forces_enabled()
        && body.user_torque() == Vec3::ZERO)
    {
        return None;
    }
    let inertia = inverse.as_dvec3().recip();
    let next = |vector: DVec3| DVec3::new(vector.y, vector.z, vector.x);
    let coupling = (next(inertia) - next(next(inertia))) / inertia;
    let change = |spin: DVec3| coupling * next(spin) * next(next(spin));

    let mut spin = (principal_axes(body).inverse() * body.angvel()).as_dvec3();
    // Turning it into other axes and back must not change its speed, tick after tick.
    spin = spin.normalize_or_zero() * body.angvel().as_dvec3().length();
    let steps = (spin.length() * coupling.abs().max_element() * f64::from(dt) / RADIANS_IN_STEP).ceil();
    let step = f64::from(dt) / steps;
    for _ in 0..Some(steps).filter(|&steps| steps <= MOST_STEPS)? as u32 {
        let first = change(spin);
        let second = change(spin + first * (step * 0.5));
        let third = change(spin + second * (step * 0.5));
        let fourth = change(spin + third * step);
        spin += (first + (second + third) * 2.0 + fourth) * (step / 6.0);
    }
    Some(spin.as_vec3() / (1.0 + dt * body.angular_damping()))
}
