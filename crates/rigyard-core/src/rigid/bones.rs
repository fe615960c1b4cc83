//! Where rigs and rigid bodies meet. To Rapier a bone with colliders is a kinematic body.

use rapier3d::prelude::RigidBodyHandle;

use super::Rigid;
use crate::BodyIndex;
use crate::geometry::Pose;

impl Rigid {
    /// Where each body will be after this tick's step: exactly, unless it is dynamic.
    pub(crate) fn expected_poses(&self, dt: f32) -> Vec<Pose> {
        let expected = |&handle: &RigidBodyHandle| {
            let body = &self.rapier.bodies[handle];
            match body.is_enabled() {
                false => *body.position(),
                true if body.is_kinematic() => *body.next_position(),
                true => body.predict_position_using_velocity(dt),
            }
        };
        self.handles.iter().map(expected).collect()
    }

    /// Has a bone's body move to a pose in this tick's step, pushing what is in its way.
    pub(crate) fn send_bone(&mut self, body: BodyIndex, mut to: Pose) {
        let body = &mut self.rapier.bodies[self.handles[body.0]];
        // The solver would take a negated quaternion for a whole turn.
        if to.rotation.dot(*body.rotation()) < 0.0 {
            to.rotation = -to.rotation;
        }
        body.set_next_kinematic_position(to);
    }

    /// Puts a bone's body at a pose, without crossing the space between.
    pub(crate) fn place_bone(&mut self, body: BodyIndex, at: Pose) {
        self.rapier.bodies[self.handles[body.0]].set_position(at, true);
    }
}
