//! Takes the damping that nobody asked for out of springs.
//!
//! Rapier integrates a spring by implicit Euler, which adds its stiffness times a substep to its damping.
//! Taking that off again leaves symplectic Euler, which keeps energy as long as a substep is short beside
//! the spring's period. A spring that is too stiff for that stays implicit, and acts as a rod.

use rapier3d::prelude::{
    ImpulseJoint, ImpulseJointHandle, JointAxesMask, JointMotor, MotorModel, PhysicsWorld, RigidBodyHandle,
};

use super::effort::HIGHEST_RATE;

/// How far a spring's vibration may get in a substep, in radians. At 2 it would be unstable.
const RADIANS_IN_SUBSTEP: f32 = 0.35;
/// Up to this many it is still integrated without loss.
const MOST_RADIANS: f32 = 1.0;
/// The share of the added damping that is left, as Rapier divides by it. Less is lost in rounding.
const RESIDUE: f32 = 2e-4;

/// One sprung axis of a joint.
#[derive(Clone)]
pub(super) struct Spring {
    pub joint: ImpulseJointHandle,
    pub axis: usize,
    /// What was asked for.
    pub damping: f32,
    /// The damping over the stiffness, in seconds.
    lag: f32,
    /// The most that it can vibrate at, in rad/s.
    frequency: f32,
}

impl Spring {
    pub(super) fn all_of<'a>(
        rapier: &'a PhysicsWorld,
        handle: ImpulseJointHandle,
        joint: &'a ImpulseJoint,
    ) -> impl Iterator<Item = Self> + 'a {
        sprung_axes(joint).map(move |(axis, motor)| {
            let ends = [joint.body1(), joint.body2()].map(|body| frequency_squared(rapier, body));
            let (damping, frequency) = (motor.damping, (ends[0] + ends[1]).sqrt());
            Self { joint: handle, axis, damping, lag: damping / motor.stiffness, frequency }
        })
    }

    /// The substeps in a second that it needs, given the length of the world's own.
    pub(super) fn rate(&self, substep: f32) -> f32 {
        let can_be_followed = self.frequency <= HIGHEST_RATE * MOST_RADIANS;
        if self.lag < substep && can_be_followed { self.frequency / RADIANS_IN_SUBSTEP } else { 0.0 }
    }

    /// Sets it for substeps of this length.
    pub(super) fn tune(&self, rapier: &mut PhysicsWorld, substep: f32) {
        let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false) else { return };
        let motor = &mut joint.data.motors[self.axis];
        let added = motor.stiffness * substep;
        let left = if self.frequency * substep <= MOST_RADIANS { added * RESIDUE } else { added };
        motor.damping = self.damping.max(left) - added;
    }

    /// Gives the joint back its own damping.
    pub(super) fn release(&self, rapier: &mut PhysicsWorld) {
        if let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false) {
            joint.data.motors[self.axis].damping = self.damping;
        }
    }
}

fn sprung_axes(joint: &ImpulseJoint) -> impl Iterator<Item = (usize, &JointMotor)> {
    let driven: JointAxesMask = joint.data.motor_axes & !joint.data.locked_axes;
    joint.data.motors.iter().enumerate().filter(move |(axis, motor)| {
        driven.bits() & (1 << axis) != 0 && motor.stiffness > 0.0 && motor.model == MotorModel::ForceBased
    })
}

/// A bound on how fast all the springs on a body can shake it, in (rad/s)².
fn frequency_squared(rapier: &PhysicsWorld, handle: RigidBodyHandle) -> f32 {
    let body = &rapier.bodies[handle];
    if !body.is_dynamic() {
        return 0.0;
    }
    let mass = &body.mass_properties().local_mprops;
    let inverse_inertia = mass.inv_principal_inertia.max_element();
    let of_joint = |(first, _, _, joint): (RigidBodyHandle, _, _, &ImpulseJoint)| {
        let frame = if first == handle { joint.data.local_frame1 } else { joint.data.local_frame2 };
        let lever = mass.principal_inertia_local_frame.inverse() * (frame.translation - mass.local_com);
        let turning = (lever.length_squared() - lever * lever) * mass.inv_principal_inertia;
        let inverse_mass = mass.inv_mass + turning.max_element();
        let of_axis = |(axis, motor): (usize, &JointMotor)| {
            motor.stiffness * if axis < 3 { inverse_mass } else { inverse_inertia }
        };
        sprung_axes(joint).map(of_axis).sum::<f32>()
    };
    rapier.impulse_joints.attached_joints(handle).map(of_joint).sum()
}
