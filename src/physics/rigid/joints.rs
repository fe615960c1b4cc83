//! Our joints as Rapier's generic one. A joint's axis is the X of its frames.

use rapier3d::prelude::{
    GenericJoint, JointAxesMask, JointAxis, MotorModel, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
    RopeJoint, SpringJoint,
};

use crate::parts::{AngleLimits, BallJoint, Hinge, JointKind, Rope, Slider, Spring};
use crate::physics::{JointDef, Mount, WorldDef};

/// How hard a motor chases its speed, in 1/s. High, so that its torque is what limits it.
const MOTOR_GAIN: f32 = 1e4;
/// A motor with a target closes the gap at this rate, in 1/s, when its speed would allow more.
const SERVO_RATE: f32 = 10.0;

pub fn insert_all(rapier: &mut PhysicsWorld, def: &WorldDef, handles: &[RigidBodyHandle]) {
    if def.joints.is_empty() {
        return;
    }
    let ground = rapier.insert_body(RigidBodyBuilder::fixed());
    let handle = |mount: &Mount| mount.body.map_or(ground, |body| handles[body.0]);
    for joint in def.joints.iter().filter(|joint| joint.acts(def)) {
        let mut generic = generic(joint);
        // The far body comes first, so that angles and travel are those of the object itself.
        generic.set_local_frame1(def.local(&joint.far)).set_local_frame2(def.local(&joint.near));
        generic.set_contacts_enabled(joint.collide);
        rapier.insert_impulse_joint(handle(&joint.far), handle(&joint.near), generic);
    }
}

impl JointDef {
    /// A joint does something only between two bodies of which one is dynamic.
    pub fn acts(&self, def: &WorldDef) -> bool {
        self.near.body != self.far.body && (def.is_dynamic(self.near.body) || def.is_dynamic(self.far.body))
    }
}

fn generic(def: &JointDef) -> GenericJoint {
    let span = def.near.pose.translation.distance(def.far.pose.translation);
    let radians = |limits: &AngleLimits| [limits.min.to_radians(), limits.max.to_radians()];
    match &def.kind {
        JointKind::Fixed => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
        JointKind::Hinge(Hinge { limits, motor, .. }) => {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
            if let Some(limits) = limits {
                joint.set_limits(JointAxis::AngX, radians(limits));
            }
            if let Some(motor) = motor {
                drive(
                    &mut joint,
                    JointAxis::AngX,
                    motor.speed.to_radians(),
                    motor.torque,
                    motor.target.map(f32::to_radians),
                );
            }
            joint
        }
        JointKind::Slider(Slider { limits, motor, .. }) => {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES);
            if let Some(limits) = limits {
                joint.set_limits(JointAxis::LinX, [limits.min, limits.max]);
            }
            if let Some(motor) = motor {
                drive(&mut joint, JointAxis::LinX, motor.speed, motor.force, motor.target);
            }
            joint
        }
        JointKind::Ball(BallJoint { swing, twist, .. }) => {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            if let Some(swing) = swing {
                joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
                joint.set_limits(JointAxis::AngY, [0.0, swing.to_radians()]);
            }
            if let Some(twist) = twist {
                joint.set_limits(JointAxis::AngX, radians(twist));
            }
            joint
        }
        JointKind::Spring(Spring { length, stiffness, damping, .. }) => {
            SpringJoint::new(length.unwrap_or(span), *stiffness, *damping).into()
        }
        JointKind::Rope(Rope { length, .. }) => RopeJoint::new(length.unwrap_or(span)).into(),
    }
}

fn drive(joint: &mut GenericJoint, axis: JointAxis, speed: f32, strength: f32, target: Option<f32>) {
    joint.set_motor_model(axis, MotorModel::AccelerationBased).set_motor_max_force(axis, strength);
    match target {
        None => joint.set_motor_velocity(axis, speed, MOTOR_GAIN),
        Some(target) => {
            // It sets off at `speed`, and slows as it nears the target.
            let rate = (speed.abs() / target.abs().max(f32::EPSILON)).min(SERVO_RATE);
            joint.set_motor_position(axis, target, MOTOR_GAIN * rate, MOTOR_GAIN)
        }
    };
}
