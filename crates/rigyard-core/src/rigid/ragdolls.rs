//! What a ragdoll does to its bodies: switches them between kinematic and dynamic, and drives them.

use glam::Vec3;
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointEnabled, JointMotor, MotorModel, RigidBodyType};

use super::Rigid;
use super::assembly::RAIL;
use super::joints::Muscle;
use super::leeway::Leeway;
use crate::geometry::{Pose, rotation_vector};
use crate::{BodyIndex, RagdollDef, WorldDef};

/// A hold turns its body no harder than it does at this many radians from its goal.
const FARTHEST_TURN: f32 = 1.0;

/// A spring and a damper that tie a ragdoll's root to where its clip has it.
pub(crate) struct Hold {
    pub goal: Pose,
    /// Of the centre of mass, and about it.
    pub velocity: Vec3,
    pub spin: Vec3,
    /// The stiffness and the damping along the axes, and then about them.
    pub gains: [[f32; 2]; 2],
}

impl Rigid {
    /// Makes each member dynamic or kinematic as `is_simulated` says. Those that `is_held` get a [`Hold`] in each tick.
    pub(crate) fn switch_ragdoll(
        &mut self,
        def: &WorldDef,
        ragdoll: &RagdollDef,
        is_simulated: impl Fn(usize) -> bool,
        is_held: impl Fn(usize) -> bool,
    ) {
        let own: Vec<_> = ragdoll.members.iter().map(|member| self.handles[member.body.0]).collect();
        let mut regrouped = own.clone();
        for (at, member) in ragdoll.members.iter().enumerate() {
            let (handle, body) = (self.handles[member.body.0], self.body_mut(member.body));
            if is_simulated(at) {
                body.set_body_type(RigidBodyType::Dynamic, true);
            } else {
                body.set_body_type(RigidBodyType::KinematicPositionBased, true);
                body.set_additional_solver_iterations(0);
            }
            body.set_gravity_scale(1.0, true);
            body.wake_up(true);
            self.leeways.remove(&(member.body.0..member.body.0 + 1));
            self.switch_hold(member.body, is_held(at));
            regrouped.extend(self.rapier.impulse_joints.attached_joints(handle).flat_map(|it| [it.0, it.1]));
        }
        self.joints.switch(&mut self.rapier, &own);
        self.assemblies.regroup(&mut self.rapier, regrouped, &def.settings);
        self.has_changes = true;
    }

    fn switch_hold(&mut self, body: BodyIndex, is_held: bool) {
        match self.holds.get(body.0).copied() {
            Some(hold) if !is_held => {
                self.rapier.impulse_joints.remove(hold, false);
                self.holds.remove(&(body.0..body.0 + 1));
            }
            None if is_held => {
                // Like a rail, it is no anchor, and cannot tear.
                let joint =
                    GenericJoint { user_data: RAIL, enabled: JointEnabled::Enabled, ..Default::default() };
                let ends = [None, Some(body)].map(|body| self.handle_or_ground(body));
                self.holds.insert(body.0, self.rapier.impulse_joints.insert(ends[0], ends[1], joint, false));
            }
            _ => {}
        }
    }

    /// For the coming tick.
    pub(crate) fn hold_up(&mut self, index: BodyIndex, hold: &Hold) {
        let body = self.body(index);
        let (centre, rotation) = (Pose::from_translation(body.local_center_of_mass()), *body.rotation());
        let back = rotation.inverse();
        let turn = rotation_vector(back * hold.goal.rotation).clamp_length_max(FARTHEST_TURN);
        let joint = self.holds.get(index.0).and_then(|&it| self.rapier.impulse_joints.get_mut(it, false));
        let Some(joint) = joint.map(|it| &mut it.data) else { return };
        joint.local_frame1 = Pose::from_parts(hold.goal * centre.translation, rotation);
        (joint.local_frame2, joint.motor_axes) = (centre, JointAxesMask::all());
        let targets = [(Vec3::ZERO, back * hold.velocity), (turn, back * hold.spin)];
        for (axis, motor) in joint.motors.iter_mut().enumerate() {
            let ((offsets, speeds), [stiffness, damping]) = (targets[axis / 3], hold.gains[axis / 3]);
            let (target_pos, target_vel, model) =
                (offsets[axis % 3], speeds[axis % 3], MotorModel::ForceBased);
            *motor = JointMotor { target_pos, target_vel, stiffness, damping, model, ..*motor };
        }
    }

    /// Feeds a goal's change of velocity and of spin forward to a body, and bears a share of its weight.
    pub(crate) fn assist(&mut self, index: BodyIndex, [velocity, spin]: [Vec3; 2], borne: f32, wakes: bool) {
        let body = self.body_mut(index);
        body.set_gravity_scale(1.0 - borne, true);
        body.set_linvel(body.linvel() + velocity, true);
        body.set_angvel(body.angvel() + spin, true);
        if wakes {
            body.wake_up(true);
        }
    }

    pub(crate) fn set_muscle(&mut self, joint: usize, muscle: Muscle) {
        self.joints.set_muscle(joint, muscle);
    }

    pub(crate) fn set_leeway(&mut self, body: BodyIndex, leeway: Option<Leeway>) {
        match leeway {
            Some(leeway) => self.leeways.insert(body.0, leeway),
            None => self.leeways.remove(&(body.0..body.0 + 1)),
        }
    }
}
