//! Position locks.
//!
//! Rapier's own take away a body's inverse mass along an axis, which its friction does not allow for:
//! it comes out too weak, and is gone altogether for the bodies of a side-scroller. So the body keeps
//! its mass, and a joint to the world holds it.

use glam::{BVec3, Vec3};
use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, JointAxesMask, PhysicsWorld, RigidBodyHandle};

use super::assembly::RAIL;

#[derive(Clone)]
pub(super) struct Rail {
    body: RigidBodyHandle,
    joint: ImpulseJointHandle,
    locked: BVec3,
    /// The centre of mass, in the body's axes.
    centre: Vec3,
    /// Where that was before the step.
    start: Vec3,
}

impl Rail {
    /// `centre` is the body's centre of mass, in its own axes.
    pub(super) fn insert(
        rapier: &mut PhysicsWorld,
        [ground, body]: [RigidBodyHandle; 2],
        locked: BVec3,
        centre: Vec3,
    ) -> Self {
        let start = rapier.bodies[body].position() * centre;
        let mut joint = GenericJoint::new(JointAxesMask::from_bits_retain(locked.bitmask() as u8));
        joint.set_local_anchor1(start).set_local_anchor2(centre).user_data = RAIL;
        Self { body, joint: rapier.insert_impulse_joint(ground, body, joint), locked, centre, start }
    }

    /// Before a step: brings the rail to where the body is, since a teleport may have moved it.
    pub(super) fn lay(&mut self, rapier: &mut PhysicsWorld) {
        self.start = rapier.bodies[self.body].position() * self.centre;
        if let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false) {
            joint.data.set_local_anchor1(self.start);
        }
    }

    /// After a step: takes out what the joint let slip, so that the lock is exact.
    pub(crate) fn tighten(&self, rapier: &mut PhysicsWorld) {
        let body = &rapier.bodies[self.body];
        let along_locks = |vector: Vec3| Vec3::select(self.locked, vector, Vec3::ZERO);
        let (slip, drift) =
            (along_locks(body.position() * self.centre - self.start), along_locks(body.linvel()));
        if slip != Vec3::ZERO || drift != Vec3::ZERO {
            let body = &mut rapier.bodies[self.body];
            body.set_translation(body.translation() - slip, false);
            body.set_linvel(body.linvel() - drift, false);
        }
    }
}
