//! Lets a ragdoll that has landed come to rest.
//!
//! Joints have no friction, so an arm that hangs clear of the floor would swing for a minute, and keep the
//! whole ragdoll awake. Once it lies all but still, what motion is left is damped.

use glam::Vec3;
use rapier3d::prelude::{GenericJoint, JointAxesMask, PhysicsWorld, RigidBodyHandle};

use super::link::{FRICTION, Link};
use crate::BodyState;
use crate::geometry::PortableMath;

/// It lies still while its centre of mass is slower than the first, and the root mean square of its speed is
/// under the second, in m/s.
const STILL: [f32; 2] = [0.08, 0.3];
/// For how many seconds it must have. Less and one that starts to topple is held back.
const WAIT: f32 = 0.3;
/// In 1/s.
const DAMPING: f32 = 8.0;
/// After this many seconds, its bodies may sleep at this many times the usual speed. A joint that rests on
/// its limit chatters, by more than the usual speed allows in a short tick.
const DROWSY_SECONDS: f32 = 0.8;
const DROWSY_FACTOR: f32 = 8.0;
/// The joints of a ragdoll part have friction, which the solver lets creep. Such a one waits so many times less,
/// is damped so many times as hard, and sleeps within a few ticks of being drowsy.
const FRICTION_HASTE: f32 = 3.0;
const FRICTION_DAMPING: f32 = 3.0;
/// It is left alone for this many seconds after it goes limp, so that one that was standing has begun to fall.
const FIRST_SECONDS: f32 = 1.0;
/// What has this many ball joints with limits is taken for a ragdoll.
const LIMITED_BALLS: usize = 2;

#[derive(Clone, Default)]
pub(super) struct Settling {
    /// For how many seconds it has lain still.
    still: f32,
    is_drowsy: bool,
    /// For how many seconds it has been awake.
    age: f32,
}

impl Settling {
    /// After a step. `before` has the bodies as they were, by their rows.
    pub(crate) fn damp(
        &mut self,
        rapier: &mut PhysicsWorld,
        bodies: &[RigidBodyHandle],
        links: &[Link],
        before: &[BodyState],
    ) {
        let dt = rapier.integration_parameters.dt;
        let is_still = lies_still(rapier, bodies, before) && is_ragdoll(rapier, links);
        let has_friction = is_still && joints(rapier, links).any(|it| it.user_data == FRICTION);
        let (haste, damping) =
            if has_friction { (FRICTION_HASTE, DAMPING * FRICTION_DAMPING) } else { (1.0, DAMPING) };
        self.age += dt;
        self.still = if is_still && (!has_friction || self.age > FIRST_SECONDS) {
            self.still + dt * haste
        } else {
            0.0
        };
        for &body in bodies.iter().filter(|_| self.still > WAIT) {
            let (body, share) = (&mut rapier.bodies[body], (-damping * dt).portable_exp());
            if has_friction && self.is_drowsy {
                body.activation_mut().time_since_can_sleep *= 2.0;
            }
            body.set_linvel(body.linvel() * share, false);
            body.set_angvel(body.angvel() * share, false);
        }
        self.set_drowsy(rapier, bodies, self.still > DROWSY_SECONDS);
    }

    pub(crate) fn set_drowsy(
        &mut self,
        rapier: &mut PhysicsWorld,
        bodies: &[RigidBodyHandle],
        is_drowsy: bool,
    ) {
        if std::mem::replace(&mut self.is_drowsy, is_drowsy) != is_drowsy {
            let factor = if is_drowsy { DROWSY_FACTOR } else { DROWSY_FACTOR.recip() };
            bodies
                .iter()
                .for_each(|&body| rapier.bodies[body].activation_mut().normalized_linear_threshold *= factor);
        }
    }
}

/// False if a body has no damping, as it is then to keep its energy.
fn lies_still(rapier: &PhysicsWorld, bodies: &[RigidBodyHandle], before: &[BodyState]) -> bool {
    let (mut mass, mut momentum, mut squares, mut touches) = (0.0, Vec3::ZERO, 0.0, false);
    for body in bodies.iter().map(|&body| &rapier.bodies[body]) {
        if body.angular_damping() + body.linear_damping() == 0.0 || body.user_force() != Vec3::ZERO {
            return false;
        }
        mass += body.mass();
        momentum += body.linvel() * body.mass();
        squares += body.linvel().length_squared() * body.mass();
        touches |= before[body.user_data as usize].contacts > 0;
    }
    touches && momentum.length() < STILL[0] * mass && squares < STILL[1].squared() * mass
}

fn joints<'a>(rapier: &'a PhysicsWorld, links: &'a [Link]) -> impl Iterator<Item = &'a GenericJoint> {
    links.iter().filter_map(|link| rapier.impulse_joints.get(link.joint)).map(|joint| &joint.data)
}

/// What has a motor or a spring is meant to move.
fn is_ragdoll(rapier: &PhysicsWorld, links: &[Link]) -> bool {
    let joints = || joints(rapier, links);
    let balls = joints().filter(|it| it.locked_axes == JointAxesMask::LIN_AXES);
    let limited = balls.filter(|it| it.limit_axes.intersects(JointAxesMask::ANG_AXES)).count();
    (limited >= LIMITED_BALLS || joints().any(|it| it.user_data == FRICTION))
        && joints().all(|it| it.motor_axes.is_empty() || it.user_data == FRICTION)
}
