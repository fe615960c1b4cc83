//! Closes joints that a sudden blow has opened, by position-based projection.
//!
//! A sweep stops only the body that would hit something, and the rest of its assembly flies on. And a blow
//! can come before there has been time to take more substeps for it.

use glam::{Quat, Vec3};
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

use super::link::{Link, violation};
use crate::BodyState;
use crate::geometry::{PortableMath, Pose};

/// How many joints may be visited in a stage, and the least and the most passes that that may come to.
const VISITS: usize = 2000;
const PASSES: [usize; 2] = [16, 48];
const STAGES: usize = 5;
/// A body that something holds back yields as if it were this many times heavier than its whole assembly.
const HELD_WEIGHT: f32 = 100.0;
/// A sweep has stopped a body that is this many metres short of where its speed would have taken it.
const STOPPED_SHORT: f32 = 0.004;

#[derive(Clone, Copy)]
struct Movable {
    /// Of its centre of mass.
    pose: Pose,
    inverse_mass: f32,
    /// The same about every axis.
    inverse_inertia: f32,
}

/// Kept only for its memory.
#[derive(Clone, Default)]
pub(super) struct Projection(Vec<Movable>);

/// How far a sweep has held a body back in the last step, in metres. `before` is by the bodies' rows.
pub(super) fn held_back(rapier: &PhysicsWorld, body: RigidBodyHandle, before: &[BodyState]) -> Option<f32> {
    let body = Some(&rapier.bodies[body]).filter(|body| body.is_ccd_active())?;
    let before = &before[body.user_data as usize];
    let due = (before.velocity + body.linvel()) * (0.5 * rapier.integration_parameters.dt);
    let moved = body.center_of_mass() - before.pose * body.local_center_of_mass();
    Some((due - moved).dot(due.normalize_or_zero())).filter(|&short| short > STOPPED_SHORT)
}

impl Projection {
    /// Leaves velocities as they are.
    pub(super) fn close(
        &mut self,
        rapier: &mut PhysicsWorld,
        bodies: &[RigidBodyHandle],
        links: &[Link],
        before: &[BodyState],
    ) {
        let held_mass = bodies.iter().map(|&body| rapier.bodies[body].mass()).sum::<f32>() * HELD_WEIGHT;
        self.0.extend(bodies.iter().map(|&handle| {
            let body = &rapier.bodies[handle];
            let mass = match held_back(rapier, handle, before) {
                // Of two that were stopped, the one that was stopped sooner has its way.
                Some(short) => held_mass * (short / STOPPED_SHORT).squared(),
                None if is_pressed(rapier, handle) => held_mass,
                None => body.mass(),
            };
            let own = &body.mass_properties().local_mprops;
            let inertia = own.principal_inertia().max_element() * mass / body.mass();
            Movable {
                pose: body.position().prepend_translation(own.local_com),
                inverse_mass: mass.recip(),
                inverse_inertia: if body.is_rotation_locked().contains(&true) {
                    0.0
                } else {
                    inertia.recip()
                },
            }
        }));
        let passes = (VISITS / links.len()).clamp(PASSES[0], PASSES[1]);
        for pass in 0..passes * STAGES {
            // A light body between two heavy ones passes little on, so their masses are drawn together.
            for body in self.0.iter_mut().filter(|_| pass > 0 && pass % passes == 0) {
                let scale = body.inverse_mass.sqrt().recip();
                (body.inverse_mass, body.inverse_inertia) =
                    (body.inverse_mass * scale, body.inverse_inertia * scale);
            }
            // To and fro, so that a correction runs along a chain in either direction.
            let in_turn = |nth| &links[if pass % 2 == 0 { nth } else { links.len() - 1 - nth }];
            if (0..links.len()).filter(|&nth| self.project(rapier, in_turn(nth))).count() == 0 {
                break;
            }
        }
        for (&handle, moved) in bodies.iter().zip(self.0.drain(..)) {
            let body = &mut rapier.bodies[handle];
            let pose = moved.pose.prepend_translation(-body.local_center_of_mass());
            if pose.translation.is_finite() && pose.rotation.is_finite() {
                body.set_position(pose, false);
            }
        }
    }

    /// Whether the joint was open.
    fn project(&mut self, rapier: &PhysicsWorld, link: &Link) -> bool {
        let Some(joint) = rapier.impulse_joints.get(link.joint).filter(|it| it.data.is_enabled()) else {
            return false;
        };
        let bodies = [joint.body1(), joint.body2()].map(|body| &rapier.bodies[body]);
        let mut ends = [0, 1].map(|side| {
            let pose = bodies[side].position().prepend_translation(bodies[side].local_center_of_mass());
            link.ends[side]
                .map_or(Movable { pose, inverse_mass: 0.0, inverse_inertia: 0.0 }, |end| self.0[end])
        });
        let frames = [(0, joint.data.local_frame1), (1, joint.data.local_frame2)].map(|(side, frame)| {
            ends[side].pose.prepend_translation(-bodies[side].local_center_of_mass()) * frame
        });
        let violation = violation(&joint.data, &frames);
        if link.allows(&violation) {
            return false;
        }
        // What carries its load is left open.
        let (direction, gap) = violation.gap.normalize_and_length();
        let gap = (gap - link.tolerance * 0.5).max(0.0);
        let levers =
            [0, 1].map(|side| (frames[side].translation - ends[side].pose.translation).cross(direction));
        let yields = |side: usize| {
            ends[side].inverse_mass + ends[side].inverse_inertia * levers[side].length_squared()
        };
        let push = gap / (yields(0) + yields(1));
        let twist =
            violation.bend / (ends[0].inverse_inertia + ends[1].inverse_inertia).max(f32::MIN_POSITIVE);
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let end = &mut ends[side];
            end.pose.translation += direction * (sign * push * end.inverse_mass);
            if end.inverse_inertia > 0.0 {
                let turn: Vec3 = (levers[side] * push + twist) * (sign * end.inverse_inertia);
                end.pose.rotation = (Quat::from_scaled_axis(turn) * end.pose.rotation).normalize();
            }
            link.ends[side].inspect(|&place| self.0[place] = *end);
        }
        true
    }
}

/// Whether a contact pushed on a body in the last step.
pub(crate) fn is_pressed(rapier: &PhysicsWorld, body: RigidBodyHandle) -> bool {
    let pairs =
        rapier.bodies[body].colliders().iter().flat_map(|&it| rapier.narrow_phase.contact_pairs_with(it));
    pairs.flat_map(|pair| pair.solver_manifolds()).any(|manifold| {
        let impulse = |contact: &rapier3d::prelude::SolverContact| {
            manifold.points[contact.contact_indices()[0] as usize].data.impulse
        };
        manifold.data.solver_contacts.iter().any(|contact| impulse(contact) > 0.0)
    })
}
