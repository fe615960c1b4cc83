//! Keeps the energy of an assembly that swings freely, by projecting its velocities onto it.
//!
//! Each substep takes from a body the part of its velocity that has left the tangent of its swing, so a
//! pendulum let go from level would lose half of its energy in 20 s. While nothing else can take or give
//! any, we measure that loss and give it back. No more is given than the curve of the bodies' paths accounts
//! for, so a rope that snaps taut or a limit that is hit still takes its share.

use glam::Vec3;
use rapier3d::prelude::{JointAxesMask, PhysicsWorld, RigidBody, RigidBodyHandle};

use super::link::{Link, RAIL, frames};
use super::projection::is_pressed;
use super::springs::Spring;
use super::substeps::substeps_of_body;
use crate::BodyState;
use crate::geometry::PortableMath;

/// How many times the expected loss may be given back. Too low and swings die down; too high and blows bounce.
const ALLOWANCE: f32 = 4.0;
/// The same where nothing at all may take energy. There, what a whip's crack loses is made up over later ticks.
const LOSSLESS_ALLOWANCE: f32 = 256.0;
/// The most that the energy of its travel is changed by in a tick, as a share.
const MOST_SHARE: f32 = 0.2;

#[derive(Clone, Default)]
pub(super) struct Energy {
    /// In joules, before the step. `None` if something may take or give some in it.
    start: Option<f64>,
    /// What the last step was expected to lose.
    expected_loss: f32,
    /// What has been lost and not yet given back.
    owed: f32,
}

/// The parts of an assembly.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub bodies: &'a [RigidBodyHandle],
    pub links: &'a [Link],
    pub(crate) springs: &'a [Spring],
}

impl Energy {
    /// Before a step. `states` are by the bodies' rows.
    pub(super) fn note(&mut self, rapier: &PhysicsWorld, parts: Parts, states: &[BodyState]) {
        let is_left_alone = |&body: &RigidBodyHandle| {
            let body = &rapier.bodies[body];
            let is_forced = body.user_force() != Vec3::ZERO || body.user_torque() != Vec3::ZERO;
            !is_forced && states[body.user_data as usize].impulse == 0.0
        };
        let is_closed = parts.bodies.iter().all(is_left_alone) && parts.has_passive_joints(rapier);
        self.start = is_closed.then(|| parts.energy(rapier, 0.0));
    }

    /// After it.
    pub(super) fn restore(&mut self, rapier: &mut PhysicsWorld, parts: Parts, before: &[BodyState]) {
        let (last_loss, owed) = (std::mem::take(&mut self.expected_loss), std::mem::take(&mut self.owed));
        let Some(start) = self.start.take() else { return };
        if parts.bodies.iter().any(|&body| is_pressed(rapier, body)) {
            return;
        }
        let dt = rapier.integration_parameters.dt;
        let bodies = || parts.bodies.iter().map(|&body| &rapier.bodies[body]);
        // What is tied to nothing keeps its momentum too.
        let mean = |velocity: &dyn Fn(&RigidBody) -> Vec3| {
            if parts.is_tethered(rapier) {
                return Vec3::ZERO;
            }
            bodies().map(|body| velocity(body) * body.mass()).sum::<Vec3>()
                / bodies().map(RigidBody::mass).sum::<f32>()
        };
        let was = |body: &RigidBody| before[body.user_data as usize].velocity;
        let (drift, old_drift) = (mean(&RigidBody::linvel), mean(&was));
        let (mut moving, mut swerving) = (0.0, 0.0);
        for body in bodies() {
            let (velocity, old) = (body.linvel() - drift, was(body) - old_drift);
            let swerve = (velocity - old).reject_from_normalized(velocity.normalize_or_zero());
            moving += 0.5 * body.mass() * velocity.length_squared();
            swerving += 0.5 * body.mass() * swerve.length_squared();
        }
        self.expected_loss = swerving / substeps_of_body(rapier, parts.bodies[0]) as f32;
        let is_lossless = parts.is_lossless(rapier);
        let allowance = if is_lossless { LOSSLESS_ALLOWANCE } else { ALLOWANCE };
        // A blow lasts one tick, and a curve goes on.
        let most = (self.expected_loss.min(last_loss) * allowance).min(moving * MOST_SHARE);
        let lost = (start - parts.energy(rapier, dt)) as f32 + owed;
        let loss = lost.min(most).max(-most);
        self.owed = if is_lossless { lost - loss } else { 0.0 };
        let scale = (1.0 + loss / moving).sqrt();
        // Spins are left for the joints to match, so that a wheel does not take up what a swing has lost.
        for &body in parts.bodies.iter().filter(|_| loss != 0.0 && scale.is_finite()) {
            let body = &mut rapier.bodies[body];
            body.set_linvel(drift + (body.linvel() - drift) * scale, false);
        }
    }
}

impl Parts<'_> {
    /// Whether no joint has a motor or a damper, or hangs from something that moves.
    fn has_passive_joints(&self, rapier: &PhysicsWorld) -> bool {
        let (mut motors, joints) =
            (0, self.links.iter().filter_map(|link| Some((link, rapier.impulse_joints.get(link.joint)?))));
        for (link, joint) in joints {
            motors += (joint.data.motor_axes & !joint.data.locked_axes).bits().count_ones() as usize;
            let anchors =
                [joint.body1(), joint.body2()].into_iter().zip(link.ends).filter(|(_, end)| end.is_none());
            if anchors
                .map(|(body, _)| &rapier.bodies[body])
                .any(|body| body.next_position() != body.position())
            {
                return false;
            }
        }
        motors == self.springs.len()
            && self.springs.iter().all(|spring| spring.damping == 0.0 && spring.axis < 3)
    }

    /// Whether it has no damping, and no limit to hit.
    fn is_lossless(&self, rapier: &PhysicsWorld) -> bool {
        let mut bodies = self.bodies.iter().map(|&body| &rapier.bodies[body]);
        let mut joints = self.links.iter().filter_map(|link| rapier.impulse_joints.get(link.joint));
        bodies.all(|body| body.linear_damping() + body.angular_damping() == 0.0)
            && joints.all(|joint| (joint.data.limit_axes & !joint.data.locked_axes).is_empty())
    }

    /// Whether a joint keeps it within reach of a point that stays.
    fn is_tethered(&self, rapier: &PhysicsWorld) -> bool {
        let anchors = self.links.iter().filter(|link| link.ends.contains(&None));
        anchors.filter_map(|link| rapier.impulse_joints.get(link.joint)).any(|joint| {
            let held = joint.data.locked_axes | joint.data.coupled_axes;
            held.contains(JointAxesMask::LIN_AXES) || joint.data.user_data != RAIL && self.bodies.len() == 1
        })
    }

    /// In joules, with the bodies' own damping over `damped` seconds undone. Velocities are half a substep
    /// older than positions, so those are taken back by as much.
    fn energy(&self, rapier: &PhysicsWorld, damped: f32) -> f64 {
        let lag = 0.5 * rapier.integration_parameters.dt / substeps_of_body(rapier, self.bodies[0]) as f32;
        let of_body = |body: &RigidBody| {
            let mass = &body.mass_properties().local_mprops;
            let velocity = (body.linvel() * (1.0 + damped * body.linear_damping())).as_dvec3();
            let axes = body.rotation() * mass.principal_inertia_local_frame;
            let spin = axes.inverse() * body.angvel() * (1.0 + damped * body.angular_damping());
            let place = body.center_of_mass().as_dvec3() - velocity * f64::from(lag);
            let gravity = (rapier.gravity * body.gravity_scale()).as_dvec3();
            f64::from(mass.mass()) * (0.5 * velocity.length_squared() - gravity.dot(place))
                + f64::from(0.5 * (mass.principal_inertia() * spin).dot(spin))
        };
        let of_spring = |spring: &Spring| {
            let joint = rapier.impulse_joints.get(spring.joint)?;
            let (frames, motor) = (frames(rapier, joint), &joint.data.motors[spring.axis]);
            let [first, second] =
                [(joint.body1(), &frames[0]), (joint.body2(), &frames[1])].map(|(body, frame)| {
                    frame.translation - rapier.bodies[body].velocity_at_point(frame.translation) * lag
                });
            let length = match joint.data.coupled_axes.contains(JointAxesMask::LIN_AXES) {
                true => first.distance(second),
                false => (frames[0].rotation * Vec3::AXES[spring.axis]).dot(second - first),
            };
            Some(f64::from(0.5 * motor.stiffness * (length - motor.target_pos).squared()))
        };
        self.bodies
            .iter()
            .map(|&body| of_body(&rapier.bodies[body]))
            .chain(self.springs.iter().filter_map(of_spring))
            .sum()
    }
}
