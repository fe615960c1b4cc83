//! A spring and a damper along one of a joint's coordinates, as a motor row of Rapier's.

use glam::{Quat, Vec3};
use rapier3d::prelude::{GenericJoint, JointAxis, JointMotor, MotorModel};

use super::stance::Stance;
use super::wrench::Wrench;
use crate::freedoms::{Gains, TWIST};
use crate::geometry::Pose;
use crate::parts::DriveMode;

/// A force stands in for a torque while the joint turns less than this in a tick, in radians. Its lever
/// shrinks with the cosine.
const SLOW_TURN: f32 = 0.15;
/// In radians. Rapier takes the short way to a target that is over half a turn off.
const FARTHEST_TARGET: f32 = 2.0;

pub(super) struct Pull {
    /// Either a force or a torque.
    pub gradient: Wrench,
    /// From the coordinate to its target.
    pub error: f32,
    pub speed: f32,
    pub gains: Gains,
    pub strength: Option<f32>,
    /// For how many seconds it acts before it is looked at again.
    pub hold: f32,
}

impl Stance<'_> {
    /// The two bodies' inverse mass along a row, with the joint's locks holding.
    pub(super) fn inverse_mass(&self, row: Wrench) -> f32 {
        let row = self.compliance.with_reaction(row);
        self.compliance.between(row, row)
    }
}

impl Pull {
    /// Its stiffness and damping as forces. `None` if it can move nothing.
    pub(super) fn forces(&self, stance: &Stance) -> Option<[f32; 2]> {
        let inverse_mass = stance.inverse_mass(self.gradient);
        let Gains { stiffness, damping, mode } = self.gains;
        let mass = if mode == DriveMode::Acceleration { inverse_mass.recip() } else { 1.0 };
        (inverse_mass > 1e-18 && stiffness + damping > 0.0).then_some([stiffness * mass, damping * mass])
    }

    /// For a row along which the coordinate changes `gearing` times as fast.
    pub(super) fn motor(&self, stance: &Stance, gearing: f32) -> Option<JointMotor> {
        let [stiffness, damping] = self.forces(stance)?;
        // Rapier's spring is implicit, and so damped by its stiffness times a substep. That is taken out
        // again, but for a spring so stiff that it would not be stable without.
        let phase_squared = stiffness * stance.inverse_mass(self.gradient) * self.hold * self.hold;
        let implicit = stiffness * stance.substep;
        let total = damping.max(implicit * phase_squared.clamp(1e-3, 1.0));
        Some(JointMotor {
            target_pos: self.error / gearing,
            // Only the true damping pulls toward the speed.
            target_vel: self.speed * (damping / total) / gearing,
            stiffness: stiffness * gearing * gearing,
            damping: (total - implicit) * gearing * gearing,
            max_force: self.strength.map_or(f32::MAX, |strength| strength * gearing),
            impulse: 0.0,
            model: MotorModel::ForceBased,
        })
    }

    /// Rapier solves a motor as if its bodies were free, and the locks then undo most of what it did to a
    /// load on a long arm. A force through the centre of percussion has the same effect on the joint, and
    /// leaves the locks nothing to undo.
    pub(super) fn joint(&self, stance: &Stance) -> Option<GenericJoint> {
        let (gradient, compliance) = (self.gradient, &stance.compliance);
        let (whole, turns) = (compliance.with_reaction(gradient), gradient.force == Vec3::ZERO);
        let is_locked = |mut axes: std::ops::Range<usize>| axes.all(|axis| stance.freedoms.is_locked(axis));
        let line = match turns {
            true if is_locked(0..TWIST) && stance.spin.length() * stance.dt < SLOW_TURN => {
                Wrench { force: whole.force.reject_from(gradient.torque), ..gradient }
            }
            false if is_locked(TWIST..6) => {
                Wrench { torque: whole.torque.reject_from(gradient.force), ..gradient }
            }
            _ => gradient,
        };
        let is_better = compliance.between(line, line) < 0.95 * compliance.between(gradient, gradient);
        let row = if is_better { line } else { gradient };
        let (axis, vector, offset) = match row.force == Vec3::ZERO {
            true => (JointAxis::AngX, row.torque, Vec3::ZERO),
            false => (JointAxis::LinX, row.force, row.force.cross(row.torque) / row.force.length_squared()),
        };
        let (direction, gearing) = (vector.try_normalize()?, vector.length());
        let mut motor = self.motor(stance, gearing)?;
        if axis == JointAxis::AngX && motor.target_pos.abs() > FARTHEST_TARGET {
            // The damper pulls for the rest, so there must be some.
            let implicit = motor.stiffness * stance.substep;
            let (had, near) = (motor.damping + implicit, FARTHEST_TARGET.copysign(motor.target_pos));
            let total = had.max(0.1 * implicit);
            motor.target_vel = (motor.target_vel * had + (motor.target_pos - near) * motor.stiffness) / total;
            (motor.damping, motor.target_pos) = (total - implicit, near);
        }
        let frame = Pose::from_parts(stance.near.translation + offset, along(direction));
        let [far, near] = stance.on_bodies([frame; 2]);
        let mut joint = *GenericJoint::default().set_local_frame1(far).set_local_frame2(near);
        (joint.motor_axes, joint.motors[axis as usize]) = (axis.into(), motor);
        Some(joint)
    }
}

/// Axes whose X is a unit direction. The shortest arc loses its precision near -X.
pub(super) fn along(x: Vec3) -> Quat {
    let y = x.any_orthonormal_vector();
    Quat::from_mat3(&glam::Mat3::from_cols(x, y, x.cross(y))).normalize()
}
