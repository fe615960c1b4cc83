//! A ragdoll's joints, whose seat and drive are given anew in every tick.
//!
//! A ragdoll has many elliptical cones, so a ball joint here takes two of Rapier's joints and not nine. One has
//! the largest round cone that fits inside the ellipse where the joint points. The other has the stop on the twist,
//! and the three motors.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, JointMotor, MotorModel, PhysicsWorld,
    RigidBodyHandle,
};

use super::rows::limit_cone;
use super::stance::WIDEST_RANGE;
use crate::Cone;
use crate::def::swing_to;
use crate::freedoms::{Freedom, Freedoms, Limit, TWIST};
use crate::geometry::{PortableMath, Pose, rotation_vector, wrapped_angle};
use crate::parts::{Hinge, JointKind};
use crate::rigid::assembly::{DRIVEN, FRICTION};
use crate::rigid::portable::portable_range;

/// A drive pulls no harder than it does at this many radians from its target.
const FARTHEST_TARGET: f32 = 1.0;
/// How hard friction stops a joint, in 1/s. High, so that its torque is what limits it.
const FRICTION_GAIN: f32 = 1e5;
/// Toward a swing of half a turn the twist changes without bound. This caps its gradient.
const STEEPEST: f32 = 8.0;
/// The round cone leaves this many radians of room behind a joint that is inside the ellipse.
const LEAST_ROOM: f32 = 0.05;

/// What a ragdoll asks of one joint for the coming tick.
#[derive(Clone, Copy)]
pub(crate) struct Muscle {
    /// The joint's frame on the far body.
    pub seat: Pose,
    pub tone: Tone,
}

#[derive(Clone, Copy)]
pub(crate) enum Tone {
    /// A spring and a damper, toward a rotation and a spin of the near body in the far one's axes.
    Drive { target: Quat, spin: Vec3, stiffness: f32, damping: f32 },
    /// Coulomb friction in N·m, and viscous friction in N·m·s/rad.
    Friction { torque: f32, viscosity: f32 },
}

/// Which of Rapier's joints has the motors, and which limits are laid with them.
#[derive(Clone, Copy)]
pub(super) enum MuscleForm {
    /// Its one motor is on the main joint.
    Hinge,
    /// The limits are those that [`take_limits`] took. Any others are laid as for any joint.
    Ball { motors: ImpulseJointHandle, limits: BallLimits },
}

#[derive(Clone, Copy, Default)]
pub(super) struct BallLimits {
    cone: Option<Cone>,
    twist: Option<Limit>,
}

pub(super) fn is_bare_hinge(kind: &JointKind) -> bool {
    matches!(kind, JointKind::Hinge(Hinge { motor: None, .. }))
}

/// Takes a ball joint's firm limits out of its freedoms.
pub(super) fn take_limits(kind: &JointKind, freedoms: &mut Freedoms) -> BallLimits {
    if !matches!(kind, JointKind::Ball(_)) {
        return BallLimits::default();
    }
    let twist = freedoms.limit(TWIST).filter(|it| it.soft.is_none() && it.max - it.min <= WIDEST_RANGE);
    twist.inspect(|_| freedoms.axes[TWIST] = Freedom::Free);
    let cone = freedoms.swing.map(|it| it.cone).filter(|_| freedoms.limit(TWIST).is_none());
    let cone = cone.and_then(|_| freedoms.swing.take_if(|it| it.soft.is_none())).map(|it| it.cone);
    BallLimits { cone, twist }
}

/// How a joint's two bodies stand, in the far one's axes.
struct Bodies {
    turn: Quat,
    spin: Vec3,
}

impl MuscleForm {
    /// The joint of Rapier's that it has added.
    pub(super) fn motors(self) -> Option<ImpulseJointHandle> {
        if let Self::Ball { motors, .. } = self { Some(motors) } else { None }
    }

    /// `frames` are on the far body and on the near one.
    pub(super) fn lay(
        self,
        rapier: &mut PhysicsWorld,
        main: ImpulseJointHandle,
        bodies: [RigidBodyHandle; 2],
        [far, near]: [Pose; 2],
        tone: Tone,
    ) {
        // A clip that runs along a limit would be stopped by the round cone, which curves away from it.
        let play = if let Tone::Drive { spin, .. } = tone {
            spin.length() * rapier.integration_parameters.dt
        } else {
            0.0
        };
        let [first, second] = bodies.map(|body| &rapier.bodies[body]);
        let back = first.rotation().inverse();
        let now = Bodies { turn: back * *second.rotation(), spin: back * (second.angvel() - first.angvel()) };
        let turn = far.rotation.inverse() * now.turn * near.rotation;
        let (pointing, twist) = (turn * Vec3::X, wrapped_angle(2.0 * turn.x.portable_atan2(turn.w)));
        let Some(joint) = rapier.impulse_joints.get_mut(main, false).map(|it| &mut it.data) else { return };
        joint.local_frame1 = far;
        let Self::Ball { motors, limits } = self else {
            return tone.lay(joint, &now, &[twist]);
        };
        if let Some(cone) = limits.cone {
            let (axis, half_angle) = inscribed(cone, pointing);
            joint.local_frame1.rotation *= swing_to(axis);
            limit_cone(joint, [0.0, half_angle + play]);
        }

        let Some(joint) = rapier.impulse_joints.get_mut(motors, false).map(|it| &mut it.data) else { return };
        // The two frames start the tick in line, with X along the gradient of the twist.
        let halfway = (pointing + Vec3::X) / (1.0 + pointing.x).max(1e-6);
        let (gradient, steepness) = (halfway.normalize_or(Vec3::Y), halfway.length().clamp(1.0, STEEPEST));
        let on_near = near.rotation * swing_to(turn.inverse() * gradient);
        joint.local_frame1 = Pose::from_parts(far.translation, (now.turn * on_near).normalize());
        joint.local_frame2 = Pose::from_parts(near.translation, on_near);
        if let Some(Limit { min, max, .. }) = limits.twist {
            let middle = (min + max) * 0.5;
            let [back, on] = [min, max].map(|end| (end - middle - wrapped_angle(twist - middle)) / steepness);
            // Rapier solves a limit with the inertia about the pivot only if the two share a joint.
            joint.locked_axes = JointAxesMask::LIN_AXES;
            joint.set_limits(
                JointAxis::AngX,
                portable_range([back.min(FRAC_PI_4) - play, on.max(-FRAC_PI_4) + play]),
            );
        }
        tone.lay(joint, &now, &[0.0; 3]);
    }
}

impl Tone {
    /// Sets a motor about each of the first axes of a joint's far frame. `angles` are where those stand.
    fn lay(self, joint: &mut GenericJoint, now: &Bodies, angles: &[f32]) {
        let in_frame = joint.local_frame1.rotation.inverse();
        let (offsets, speeds) = match self {
            Self::Drive { target, spin, .. } => {
                let error = rotation_vector(target * now.turn.inverse()).clamp_length_max(FARTHEST_TARGET);
                (in_frame * error, in_frame * spin)
            }
            Self::Friction { .. } => (Vec3::ZERO, in_frame * now.spin),
        };
        for (axis, angle) in angles.iter().enumerate() {
            let motor = &mut joint.motors[TWIST + axis];
            let idle = JointMotor { impulse: motor.impulse, ..JointMotor::default() };
            *motor = match self {
                Self::Drive { stiffness, damping, .. } => JointMotor {
                    target_pos: angle + offsets[axis],
                    target_vel: speeds[axis],
                    stiffness,
                    damping,
                    model: MotorModel::ForceBased,
                    ..idle
                },
                Self::Friction { torque, viscosity } => JointMotor {
                    damping: FRICTION_GAIN,
                    max_force: torque + viscosity * speeds[axis].abs(),
                    model: MotorModel::AccelerationBased,
                    ..idle
                },
            };
            joint.motor_axes |= JointAxesMask::from_bits_retain(1 << (TWIST + axis));
        }
        joint.user_data = if matches!(self, Self::Friction { .. }) { FRICTION } else { DRIVEN };
    }
}

/// The axis and the half angle of the largest round cone inside an elliptical one that touches its rim nearest to
/// a direction. A joint cannot leave the ellipse within a tick, however fast it is.
fn inscribed(cone: Cone, pointing: Vec3) -> (Vec3, f32) {
    if cone.is_round() {
        return (cone.frame * Vec3::X, cone.half_angles.x);
    }
    let tilt = cone.tilt(pointing);
    let rim = cone.nearest_rim(tilt);
    let radii = cone.half_angles.max(glam::Vec2::splat(1e-3));
    // Along the normal, to the ellipse's long axis.
    let half_angle = (cone.tilt(rim.direction) / (radii * radii)).length() * radii.min_element().squared();
    let depth = if cone.contains(tilt) { pointing.angle_between(rim.direction) } else { 0.0 };
    let half_angle = half_angle.max((depth + LEAST_ROOM) * 0.5);
    (Quat::from_axis_angle(rim.outward_axis, -half_angle) * rim.direction, half_angle)
}
