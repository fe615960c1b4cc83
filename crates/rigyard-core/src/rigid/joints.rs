//! Our joints as Rapier's generic one. A joint's axis is the X of its frames.

use rapier3d::prelude::{
    GenericJoint, JointAxesMask, JointAxis, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle, RopeJoint,
    SpringJoint,
};

use super::motors::Motor;
use crate::parts::{AngleLimits, BallJoint, Hinge, JointKind, Rope, Slider, Spring};
use crate::{JointDef, Mount, WorldDef};

/// Gives the motors of those that have one.
pub(super) fn insert_all(
    rapier: &mut PhysicsWorld,
    def: &WorldDef,
    handles: &[RigidBodyHandle],
) -> Vec<Motor> {
    if def.joints.is_empty() {
        return Vec::new();
    }
    let ground = rapier.insert_body(RigidBodyBuilder::fixed());
    let handle = |mount: &Mount| mount.body.map_or(ground, |body| handles[body.0]);
    let mut motors = Vec::new();
    for joint in def.joints.iter().filter(|joint| joint.acts(def)) {
        let mut generic = generic(joint);
        // The far body comes first, so that angles and travel are those of the object itself.
        generic.set_local_frame1(def.local(&joint.far)).set_local_frame2(def.local(&joint.near));
        generic.set_contacts_enabled(joint.collide);
        let inserted = rapier.insert_impulse_joint(handle(&joint.far), handle(&joint.near), generic);
        motors.extend(Motor::attach(rapier, inserted, &joint.kind));
    }
    motors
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
        JointKind::Hinge(Hinge { limits, .. }) => {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES);
            if let Some(limits) = limits {
                joint.set_limits(JointAxis::AngX, radians(limits));
            }
            joint
        }
        JointKind::Slider(Slider { limits, .. }) => {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES);
            if let Some(limits) = limits {
                joint.set_limits(JointAxis::LinX, [limits.min, limits.max]);
            }
            joint
        }
        JointKind::Ball(BallJoint { swing, twist, .. }) => {
            let mut joint = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
            if let Some(swing) = swing {
                joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
                // With a lower limit of zero, one that starts in line is held there about some axis.
                joint.set_limits(JointAxis::AngY, [-1.0, swing.to_radians()]);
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
