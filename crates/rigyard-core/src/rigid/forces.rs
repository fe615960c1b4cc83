//! What zones, characters and soft bodies do to dynamic bodies.

use glam::{BVec3, Mat3A, Quat, Vec3};
use rapier3d::prelude::RigidBody;

use super::Rigid;
use crate::geometry::Pose;
use crate::geometry::SimdVec3;
use crate::{BodyIndex, CollisionWorld, Motion};

/// Soft bodies spin a body up to this many rad/s. Toward a half turn a tick, their substeps would
/// mistake which way it went, and spin it up without end.
const FASTEST_SPIN: f32 = 50.0;

/// A force on a dynamic body for one tick.
pub(crate) struct PointForce {
    pub body: BodyIndex,
    pub point: Vec3,
    pub force: Vec3,
    /// The force eases off so as not to drive the point faster than this, in m/s.
    pub(crate) up_to_speed: Option<f32>,
}

/// How a dynamic body yields, in the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct InverseMass {
    /// One over its mass, along each axis.
    pub linear: SimdVec3,
    /// The inverse of its inertia.
    pub angular: Mat3A,
}

/// What soft bodies are expected to do to a dynamic body in the next tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    pub body: BodyIndex,
    pub force: Vec3,
    pub torque: Vec3,
}

/// How far off its path a dynamic body was pushed, at and about its centre of mass.
pub(crate) struct Reaction {
    pub body: BodyIndex,
    pub shift: Vec3,
    pub turn: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

/// One over the mass that a push at a point meets, along a unit direction.
pub(super) fn inverse_mass_along(body: &RigidBody, point: Vec3, direction: Vec3) -> f32 {
    let (mass, lever) = (body.mass_properties(), (point - body.center_of_mass()).cross(direction));
    direction.dot(mass.effective_inv_mass * direction)
        + lever.dot(mass.effective_world_inv_inertia.mul_vec(lever))
}

impl Rigid {
    /// A body whose forces are to be taken off again after the next step.
    fn forced(&mut self, body: BodyIndex) -> &mut RigidBody {
        self.driven.push(body);
        self.forced.push(self.handles[body.0]);
        self.body_mut(body)
    }

    pub(crate) fn add_force(&mut self, body: BodyIndex, force: Vec3) {
        self.forced(body).add_force(force, true);
    }

    /// A force and not an impulse, so that friction can hold the body quite still against it.
    pub(crate) fn add_point_force(&mut self, push: &PointForce, dt: f32) {
        let body = self.body(push.body);
        let (direction, mut strength) = push.force.normalize_and_length();
        if let Some(speed) = push.up_to_speed {
            let inverse_mass = inverse_mass_along(body, push.point, direction);
            let lacking = speed - body.velocity_at_point(push.point).dot(direction);
            strength = if inverse_mass > 0.0 { strength.min(lacking / (inverse_mass * dt)) } else { 0.0 };
        }
        let force = direction * strength.max(0.0);
        if force != Vec3::ZERO {
            self.forced(push.body).add_force_at_point(force, push.point, true);
        }
    }

    pub(crate) fn add_load(&mut self, load: &Load) {
        let body = self.forced(load.body);
        body.add_force(load.force, true);
        body.add_torque(load.torque, true);
    }

    /// `None` unless the body is dynamic and in the world.
    pub(crate) fn inverse_mass(&self, world: &CollisionWorld, index: BodyIndex) -> Option<InverseMass> {
        let Motion::Dynamic(dynamics) = &world.cooked().def.bodies[index.0].motion else { return None };
        (world.bodies()[index.0].in_world() && self.body(index).is_dynamic()).then(|| {
            let mass = self.body(index).mass_properties();
            let [x, y, z] = Vec3::AXES.map(|axis| mass.effective_world_inv_inertia.mul_vec(axis).into());
            let locked = BVec3::from_array(dynamics.lock_position);
            let linear = Vec3::select(locked, Vec3::ZERO, mass.effective_inv_mass).into();
            InverseMass { linear, angular: Mat3A::from_cols(x, y, z) }
        })
    }

    /// Moves a body as soft bodies have pushed it, after the step.
    pub(crate) fn react(&mut self, world: &mut CollisionWorld, reaction: &Reaction) {
        let body = self.body_mut(reaction.body);
        let (centre, pose) = (body.center_of_mass(), *body.position());
        let lever = pose.translation - centre;
        let translation = pose.translation + (reaction.shift + (reaction.turn * lever - lever));
        let pose = Pose::from_parts(translation, (reaction.turn * pose.rotation).normalize());
        let velocity = body.linvel() + reaction.velocity;
        let spin = (body.angvel() + reaction.spin).clamp_length_max(body.angvel().length().max(FASTEST_SPIN));
        body.set_position(pose, true);
        body.set_linvel(velocity, true);
        body.set_angvel(spin, true);
        world
            .change(reaction.body, |state| (state.pose, state.velocity, state.spin) = (pose, velocity, spin));
    }
}
