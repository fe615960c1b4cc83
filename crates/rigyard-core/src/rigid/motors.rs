//! The motors of hinges and sliders.
//!
//! Each is a velocity motor that is steered every tick. Rapier's own position motor is a spring, with no
//! top speed.

use rapier3d::prelude::{ImpulseJointHandle, JointAxis, MotorModel, PhysicsWorld};

use super::assembly::substeps_of;
use crate::geometry::PortableMath;
use crate::geometry::wrapped_angle;
use crate::parts::{Hinge, JointKind, Slider, WorldSettings};

/// How hard a motor chases its speed, in 1/s. High, so that its torque is what limits it.
const GAIN: f32 = 1e4;
/// A motor with a target closes the gap at this rate, in 1/s, when its speed would allow more.
const SERVO_RATE: f32 = 10.0;
/// A motor that wants less speed than this, in m/s or rad/s, has arrived, and lets its bodies sleep.
const IDLE_SPEED: f32 = 1e-3;
/// The share of a hinge motor's shortfall that is added to its trim each tick. Higher and it hunts.
const TRIM_RATE: f32 = 0.2;
/// In rad/s. Higher and a motor that was jammed sets off with a lurch.
const MOST_TRIM: f32 = 1.0;

/// In radians or metres.
#[derive(Clone)]
pub(super) struct Motor {
    joint: ImpulseJointHandle,
    axis: JointAxis,
    speed: f32,
    target: Option<f32>,
    limited: bool,
    /// Where it was at the last tick, and the speed that was wanted of it from there.
    last: Option<(f32, f32)>,
    /// Rapier solves a motor before the pivot has taken up its load, so a loaded arm lags and a brake
    /// creeps. This much more speed makes that up.
    trim: f32,
}

impl Motor {
    /// Switches on the joint's motor, if its kind has one.
    pub(super) fn attach(
        rapier: &mut PhysicsWorld,
        joint: ImpulseJointHandle,
        kind: &JointKind,
    ) -> Option<Self> {
        let (axis, speed, strength, target) = match kind {
            JointKind::Hinge(Hinge { motor: Some(motor), .. }) => {
                (JointAxis::AngX, motor.speed.to_radians(), motor.torque, motor.target.map(f32::to_radians))
            }
            JointKind::Slider(Slider { motor: Some(motor), .. }) => {
                (JointAxis::LinX, motor.speed, motor.force, motor.target)
            }
            _ => return None,
        };
        let data = &mut rapier.impulse_joints.get_mut(joint, false)?.data;
        data.set_motor_model(axis, MotorModel::AccelerationBased).set_motor_max_force(axis, strength);
        Some(Self { joint, axis, speed, target, limited: !kind.limits().is_empty(), last: None, trim: 0.0 })
    }

    pub(super) fn set(&mut self, to: &crate::parts::SetMotor) {
        let unit = if self.axis == JointAxis::AngX { 1.0_f32.to_radians() } else { 1.0 };
        (self.speed, self.target) = (to.speed * unit, to.target.map(|target| target * unit));
    }

    /// Sets its speed for the coming tick.
    pub(super) fn steer(&mut self, rapier: &mut PhysicsWorld, settings: &WorldSettings) {
        let Some(joint) = rapier.impulse_joints.get(self.joint) else { return };
        let far = rapier.bodies[joint.body1()].position() * joint.data.local_frame1;
        let offset = far.inv_mul(&(rapier.bodies[joint.body2()].position() * joint.data.local_frame2));
        let (turns, dt) = (self.axis == JointAxis::AngX, settings.dt());
        let shortest = |change: f32| if turns { wrapped_angle(change) } else { change };
        let now = if turns {
            wrapped_angle(2.0 * offset.rotation.x.portable_atan2(offset.rotation.w))
        } else {
            offset.translation.x
        };
        // Limits may be more than a turn apart, so between them whole turns count.
        let now =
            self.last.filter(|_| self.limited && turns).map_or(now, |(was, _)| was + shortest(now - was));

        let wanted = self.target.map_or(self.speed, |target| {
            // The short way round may lead through a limit.
            let left = if self.limited { target - now } else { shortest(target - now) };
            (left * SERVO_RATE.min(0.5 / dt)).clamp(-self.speed.abs(), self.speed.abs())
        });
        let state = &joint.data.motors[self.axis as usize];
        let has_reserve =
            state.impulse.abs() < 0.99 * state.max_force * dt / substeps_of(rapier, joint) as f32;
        if let Some((was, wanted)) = self.last.filter(|_| turns && has_reserve) {
            let shortfall = shortest(was + wanted * dt - now) / dt;
            self.trim = (self.trim + shortfall * TRIM_RATE).clamp(-MOST_TRIM, MOST_TRIM);
        }
        self.last = Some((now, wanted));
        let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false) else { return };
        joint.data.set_motor_velocity(self.axis, wanted + self.trim, GAIN);
        // Rapier would wake them in the order of a hash set, which need not be the same in every run.
        for body in [joint.body1(), joint.body2()] {
            if wanted.abs() > IDLE_SPEED && rapier.bodies[body].is_dynamic() {
                rapier.bodies[body].wake_up(true);
            }
        }
    }
}
