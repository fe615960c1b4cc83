//! The force and torque in each joint, by inverse dynamics.
//!
//! Rapier keeps only a last substep's impulses, which miss most blows. But a body's change of momentum over the
//! tick, less its weight, forces and contacts, is what its joints did to it. From the leaves of a tree inward,
//! that gives each joint in turn. The joints of loops start from Rapier's impulses, and share what is left over.

use glam::Vec3;
use rapier3d::prelude::{PhysicsWorld, RigidBody, RigidBodyHandle};

use super::held::HeldJoint;
use super::impulses;
use super::wrench::Wrench;

/// A jointed dynamic body whose forces are all known: one with no locked axes.
#[derive(Clone)]
pub(super) struct Balance {
    pub body: RigidBodyHandle,
    /// Its centre of mass at the start of the step, and then at the middle.
    centre: Vec3,
    /// At the start of the step.
    pub velocity: Vec3,
    pub spin: Vec3,
    angular_momentum: Vec3,
    /// What joints did to it that has not yet been put down to one of them, about its centre.
    unexplained: Wrench,
    /// How many joints of loops it has.
    loops: u32,
}

#[derive(Clone)]
pub(super) struct Link {
    pub joint: HeldJoint,
    /// The far body and the near one, among the balances.
    pub ends: [Option<usize>; 2],
    /// The end that has no other joint, but for those of earlier links. `None` in a loop.
    pub leaf: Option<usize>,
    /// At the start of the step, and then at the middle.
    pub anchor: Vec3,
    /// On the near body, about the anchor.
    pub load: Wrench,
}

/// The order in which to work out joints between these ends, each with its leaf end. Those of loops come last.
pub(super) fn leaves_first(ends: &[[Option<usize>; 2]], bodies: usize) -> Vec<(usize, Option<usize>)> {
    let mut joints_of = vec![Vec::new(); bodies];
    for (joint, ends) in ends.iter().enumerate() {
        ends.iter().flatten().for_each(|&body| joints_of[body].push(joint));
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; ends.len()]);
    let mut queue: std::collections::VecDeque<_> =
        (0..bodies).filter(|&it| joints_of[it].len() == 1).collect();
    while let Some(body) = queue.pop_front() {
        let [joint] = joints_of[body][..] else { continue };
        order.push((joint, Some(usize::from(ends[joint][1] == Some(body)))));
        is_placed[joint] = true;
        for &end in ends[joint].iter().flatten() {
            joints_of[end].retain(|&other| other != joint);
            queue.extend((joints_of[end].len() == 1).then_some(end));
        }
    }
    order.extend((0..ends.len()).filter(|&joint| !is_placed[joint]).map(|joint| (joint, None)));
    order
}

fn angular_momentum(body: &RigidBody, spin: Vec3) -> Vec3 {
    let mass = &body.mass_properties().local_mprops;
    let axes = body.rotation() * mass.principal_inertia_local_frame;
    axes * (mass.principal_inertia() * (axes.inverse() * spin))
}

impl Balance {
    pub(super) fn new(body: RigidBodyHandle) -> Self {
        let [centre, velocity, spin, angular_momentum] = [Vec3::ZERO; 4];
        Self { body, centre, velocity, spin, angular_momentum, unexplained: Wrench::default(), loops: 0 }
    }

    /// Before a step.
    pub(super) fn open(&mut self, rapier: &PhysicsWorld) {
        let body = &rapier.bodies[self.body];
        self.centre = body.position() * body.local_center_of_mass();
        (self.velocity, self.spin) = (body.linvel(), body.angvel());
        self.angular_momentum =
            if body.is_sleeping() { Vec3::ZERO } else { angular_momentum(body, self.spin) };
    }

    /// After it, while the body still has its forces.
    fn close(&mut self, rapier: &PhysicsWorld) {
        let (body, dt) = (&rapier.bodies[self.body], rapier.integration_parameters.dt);
        self.loops = 0;
        if body.is_sleeping() || !body.is_enabled() {
            return;
        }
        self.centre = self.centre.midpoint(body.position() * body.local_center_of_mass());
        let velocity = body.linvel() * (1.0 + body.linear_damping() * dt);
        let spin = body.angvel() * (1.0 + body.angular_damping() * dt);
        let change = Wrench {
            force: (velocity - self.velocity) * body.mass(),
            torque: angular_momentum(body, spin) - self.angular_momentum,
        };
        let weight = rapier.gravity * body.gravity_scale() * body.mass();
        let applied = Wrench { force: weight + body.user_force(), torque: body.user_torque() };
        self.unexplained = (change - impulses::of_contacts(rapier, body)) * dt.recip() - applied;
    }
}

/// A joint's load acts on its near body, and back on its far one.
const SIGNS: [f32; 2] = [-1.0, 1.0];

impl Link {
    /// The load that would explain all that is left at one end.
    fn implied(&self, balance: &Balance, end: usize) -> Wrench {
        balance.unexplained.with_lever(balance.centre - self.anchor) * SIGNS[end]
    }
}

/// After a step. A sleeping joint keeps the load that it had.
pub(super) fn measure(rapier: &PhysicsWorld, links: &mut [Link], balances: &mut [Balance]) {
    balances.iter_mut().for_each(|balance| balance.close(rapier));
    for link in links.iter_mut().filter(|link| link.joint.is_awake(rapier)) {
        link.anchor = link.anchor.midpoint(link.joint.anchor(rapier));
        link.load = match link.leaf.and_then(|end| Some((&balances[link.ends[end]?], end))) {
            _ if !link.joint.is_enabled(rapier) => Wrench::default(),
            Some((balance, end)) => link.implied(balance, end),
            None => link.joint.load_of(rapier, link.joint.handles()),
        };
        for (balance, sign) in link.ends.into_iter().zip(SIGNS) {
            let Some(balance) = balance.map(|at| &mut balances[at]) else { continue };
            balance.unexplained += link.load.with_lever(link.anchor - balance.centre) * -sign;
            balance.loops += u32::from(link.leaf.is_none() && link.joint.is_enabled(rapier));
        }
    }
    let is_in_loop = |link: &&mut Link| {
        link.leaf.is_none() && link.joint.is_awake(rapier) && link.joint.is_enabled(rapier)
    };
    for link in links.iter_mut().filter(is_in_loop) {
        let known = link.ends.iter().flatten().count() as f32;
        for (end, balance) in link.ends.into_iter().enumerate() {
            let Some(balance) = balance.map(|at| &balances[at]) else { continue };

            link.load += balance.unexplained * (SIGNS[end] / (balance.loops as f32 * known));
        }
    }
}
