//! Our joints as Rapier's generic one. A joint's axis is the X of its frames.

use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, RopeJoint, SpringJoint};

use crate::parts::{AngleLimits, BallJoint, Hinge, JointKind, Rope, Slider, Spring};
use crate::{JointDef, WorldDef};

/// From the far body to the near one.
pub(super) fn generic(world: &WorldDef, def: &JointDef) -> GenericJoint {
    let mut joint = of_kind(def);
    joint.set_local_frame1(world.local(&def.far)).set_local_frame2(world.local(&def.near));
    joint.set_contacts_enabled(def.collide);
    joint
}

fn of_kind(def: &JointDef) -> GenericJoint {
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
