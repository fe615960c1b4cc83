//! What Rapier's last substep says of a joint's and a body's impulses.

use glam::Vec3;
use rapier3d::prelude::{GenericJoint, ImpulseJoint, JointAxesMask, PhysicsWorld, RigidBody};

use super::wrench::{Compliance, Wrench};

/// Keeps a joint on Rapier's scalar path, whose order of rows `of_joint` follows. A locked axis that is also
/// limited and coupled does that, and adds no row.
pub(super) fn make_readable(joint: &mut GenericJoint) {
    let locked = joint.locked_axes & JointAxesMask::LIN_AXES;
    if !locked.is_empty() && joint.locked_axes.intersects(JointAxesMask::ANG_AXES) {
        joint.limit_axes |= locked;
        joint.coupled_axes |= locked;
    }
}

/// On the near body, about a point of the world. Rapier keeps the impulses of rows that it has made
/// orthogonal, so those rows are made again here.
pub(super) fn of_joint(rapier: &PhysicsWorld, joint: &ImpulseJoint, about: Vec3) -> Wrench {
    let (data, bodies) = (&joint.data, [joint.body1(), joint.body2()].map(|body| &rapier.bodies[body]));
    let (far, near) = (bodies[0].position() * data.local_frame1, bodies[1].position() * data.local_frame2);
    let (turn, offset) = (far.rotation.inverse() * near.rotation, near.translation - far.translation);
    let has = |axes: JointAxesMask, axis: usize| axes.bits() & 1 << axis != 0;
    let unit = |axis: usize| far.rotation * Vec3::AXES[axis % 3];
    let row = |axis: usize| match (axis < 3, has(data.coupled_axes, axis)) {
        (true, false) => Wrench::force(unit(axis)),
        (false, false) => Wrench::torque(unit(axis)),
        (true, true) => {
            let coupled = (0..3).filter(|&axis| has(data.coupled_axes, axis));
            Wrench::force(
                coupled.map(|axis| unit(axis) * unit(axis).dot(offset)).sum::<Vec3>().normalize_or_zero(),
            )
        }
        (false, true) => Wrench::torque(unit(0).cross(near.rotation * Vec3::X).normalize_or_zero()),
    };
    let (mut compliance, mut on_far) = (Compliance::new(bodies, near.translation), Wrench::default());
    for axis in [3, 4, 5, 0, 1, 2].into_iter().filter(|&axis| has(data.locked_axes, axis)) {
        let own = Vec3::AXES[axis % 3];
        let lock = match axis < 3 {
            true => Wrench::force(unit(axis)),
            false => {
                Wrench::torque(far.rotation * (own * turn.w + turn.xyz().cross(own)) * 0.5 * turn.w.signum())
            }
        };
        on_far += compliance.lock(lock) * joint.impulses[axis];
    }
    for axis in (0..6).filter(|&axis| !has(data.locked_axes, axis)) {
        if has(data.limit_axes, axis) {
            on_far += compliance.with_reaction(row(axis)) * data.limits[axis].impulse;
        }
        if has(data.motor_axes, axis) {
            on_far += row(axis) * data.motors[axis].impulse;
        }
    }
    on_far.with_lever(near.translation - about) * -1.0
}

/// Over the whole of the last step, about the body's centre of mass.
pub(super) fn of_contacts(rapier: &PhysicsWorld, body: &RigidBody) -> Wrench {
    let mut total = Wrench::default();
    for &collider in body.colliders() {
        for pair in rapier.narrow_phase.contact_pairs_with(collider) {
            let is_first = pair.collider1 == collider;
            for manifold in pair.solver_manifolds() {
                let (push, contacts) = (-manifold.data.normal, &manifold.data.solver_contacts);
                let (mut on_first, mut friction) = (Wrench::default(), Wrench::default());
                let (mut whole, mut last, mut middle) = (0.0, 0.0, Vec3::ZERO);
                for contact in contacts {
                    let point = &manifold.points[contact.contact_indices()[0] as usize].data;
                    let lever = if is_first { point.solver_dp1 } else { point.solver_dp2 };
                    on_first += Wrench::force(push * point.impulse).with_lever(lever);
                    (whole, last) = (whole + point.impulse, last + point.warmstart_impulse);
                    middle += lever / contacts.len() as f32;
                    friction = Wrench {
                        force: point.warmstart_tangent_world,
                        torque: push * point.warmstart_twist_impulse,
                    };
                }
                // Only the last substep's friction is kept. It is taken to have followed the pressure.
                if last > 0.0 {
                    on_first += friction.with_lever(middle) * (whole / last);
                }
                total += on_first * if is_first { 1.0 } else { -1.0 };
            }
        }
    }
    total
}
