//! Tells Rapier how many substeps each body takes.
//!
//! Rapier gives all dynamic bodies that touch the most substeps that any of them asks for. We do the same
//! ahead of it, so as to know the number, and go on through moving kinematic bodies: Rapier moves one with
//! the first group that it solves, and any other would meet it at the end of its move.

use rapier3d::prelude::{ImpulseJoint, PhysicsWorld, RigidBody, RigidBodyHandle};

#[derive(Clone, Default)]
pub(super) struct Substeps {
    /// By Rapier's index of each body: what its assembly asks for, and what it is being given.
    asked: Vec<u32>,
    given: Vec<u32>,
    /// The bodies that are being given more than the world's own, and those that were in the last tick.
    raised: Vec<RigidBodyHandle>,
    were_raised: Vec<RigidBodyHandle>,
}

fn index(body: RigidBodyHandle) -> usize {
    body.into_raw_parts().0 as usize
}

/// How many substeps a joint is solved in. Its impulses are those of one.
pub(crate) fn substeps_of(rapier: &PhysicsWorld, joint: &ImpulseJoint) -> u32 {
    substeps_of_body(rapier, joint.body1()).max(substeps_of_body(rapier, joint.body2()))
}

pub(super) fn substeps_of_body(rapier: &PhysicsWorld, body: RigidBodyHandle) -> u32 {
    (rapier.integration_parameters.num_solver_iterations + rapier.bodies[body].additional_solver_iterations())
        as u32
}

impl Substeps {
    /// Notes what some bodies need for themselves, and keep while they sleep.
    pub(super) fn ask(&mut self, bodies: &[RigidBodyHandle], substeps: u32) {
        for &body in bodies {
            self.asked.resize(self.asked.len().max(index(body) + 1), 0);
            self.asked[index(body)] = substeps;
        }
    }

    pub(super) fn asked(&self, body: RigidBodyHandle) -> u32 {
        self.asked.get(index(body)).copied().unwrap_or(0)
    }

    /// Gives at least this many to a body, and to all that it is in touch with. It is quickest from the most down.
    pub(super) fn raise(&mut self, rapier: &PhysicsWorld, body: RigidBodyHandle, substeps: u32) {
        let mut next = self.raised.len();
        self.reach(rapier, body, substeps);
        while let Some(&body) = self.raised.get(next) {
            for (first, second, ..) in rapier.impulse_joints.attached_enabled_joints(body) {
                self.reach(rapier, if first == body { second } else { first }, substeps);
            }
            for &collider in rapier.bodies[body].colliders() {
                let pairs = rapier.narrow_phase.contact_pairs_with(collider);
                for pair in pairs.filter(|pair| pair.has_any_active_contact()) {
                    let other = if pair.collider1 == collider { pair.collider2 } else { pair.collider1 };
                    let other = rapier.colliders.get(other).and_then(|other| other.parent());
                    other.inspect(|&other| self.reach(rapier, other, substeps));
                }
            }
            next += 1;
        }
    }

    fn reach(&mut self, rapier: &PhysicsWorld, handle: RigidBodyHandle, substeps: u32) {
        self.given.resize(self.given.len().max(index(handle) + 1), 0);
        let moves = |body: &RigidBody| body.is_dynamic() || body.next_position() != body.position();
        if self.given[index(handle)] < substeps && rapier.bodies.get(handle).is_some_and(moves) {
            self.given[index(handle)] = substeps;
            self.raised.push(handle);
        }
    }

    /// Once all have been raised for this tick.
    pub(super) fn apply(
        &mut self,
        rapier: &mut PhysicsWorld,
        set: fn(&mut PhysicsWorld, RigidBodyHandle, u32),
    ) {
        for &body in self.raised.iter().chain(&self.were_raised) {
            let wanted = [&self.asked, &self.given].map(|list| list.get(index(body)).copied().unwrap_or(0));
            set(rapier, body, wanted[0].max(wanted[1]));
        }
        self.raised.iter().for_each(|&body| self.given[index(body)] = 0);
        std::mem::swap(&mut self.raised, &mut self.were_raised);
        self.raised.clear();
    }
}

/// Gives a dynamic body this many substeps, or the world's own if that is more.
pub(super) fn set(rapier: &mut PhysicsWorld, handle: RigidBodyHandle, substeps: u32) {
    let usual = rapier.integration_parameters.num_solver_iterations;
    let substeps = usual.max(substeps as usize);
    let Some(body) = rapier.bodies.get(handle).filter(|body| body.is_dynamic()) else { return };
    let had = usual + body.additional_solver_iterations();
    if had == substeps {
        return;
    }
    let PhysicsWorld { bodies, impulse_joints, .. } = rapier;
    bodies[handle].set_additional_solver_iterations(substeps - usual);
    // A joint starts from the impulses of its last substep. Each is scaled by one of its bodies only.
    let scale = had as f32 / substeps as f32;
    impulse_joints.map_attached_joints_mut(handle, |_, second, _, joint| {
        if second == handle || !bodies[second].is_dynamic() {
            for axis in 0..6 {
                joint.impulses[axis] *= scale;
                joint.data.limits[axis].impulse *= scale;
                joint.data.motors[axis].impulse *= scale;
            }
        }
    });
}

/// Gives a dynamic body this many more Gauss-Seidel passes in each substep.
pub(super) fn set_passes(rapier: &mut PhysicsWorld, handle: RigidBodyHandle, passes: u32) {
    if rapier
        .bodies
        .get(handle)
        .is_some_and(|it| it.is_dynamic() && it.additional_pgs_iterations() != passes as usize)
    {
        rapier.bodies[handle].set_additional_pgs_iterations(passes as usize);
    }
}
