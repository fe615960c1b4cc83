//! The joints of a world: what is done for them before and after each step, and their breaking.

use glam::Vec3;
use rapier3d::prelude::{ImpulseJointHandle, PhysicsWorld, RigidBodyHandle};

use super::held::HeldJoint;
use super::loads::{self, Balance, Link};
use super::muscle::Muscle;
use crate::freedoms::{Freedom, TWIST};
use crate::geometry::{QuickMap, QuickSet};
use crate::parts::JointKind;
use crate::{BodyIndex, BodyState, JointDef, Motion, Rows, Slots, WorldDef};

/// What a joint bore in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointState {
    /// In newtons.
    pub force: f32,
    /// About its anchor, in N·m.
    pub torque: f32,
    pub is_broken: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Joints {
    /// Of the instances that have any, in the order of spawning.
    instances: Vec<InstanceJoints>,
    /// The rows of those that broke in the last step.
    just_broken: Vec<usize>,
    /// The rows of those that a command breaks in the coming step.
    condemned: Vec<usize>,
    /// By row, for the joints of ragdolls.
    muscles: Slots<Muscle>,
}

#[derive(Clone)]
struct InstanceJoints {
    first_row: usize,
    links: Vec<Link>,
    /// For each link: whether it can bear a torque, and how it is.
    states: Vec<(bool, JointState)>,
    balances: Vec<Balance>,
}

/// What the sums show on a joint that turns freely is their error.
fn bears_torque(def: &JointDef) -> bool {
    let it = def.freedoms();
    matches!(def.kind, JointKind::Hinge(_))
        || (TWIST..6).any(|axis| it.axes[axis] != Freedom::Free || it.drives[axis].is_some())
        || it.swing.is_some()
        || it.pose_drive.is_some()
}

impl Joints {
    /// `held` has the rows of an instance's joints that act, each with its far and near body. Gives their main joints.
    pub(crate) fn spawn(
        &mut self,
        rapier: &mut PhysicsWorld,
        def: &WorldDef,
        held: &[(usize, [RigidBodyHandle; 2])],
    ) -> Vec<ImpulseJointHandle> {
        let Some(&(first_row, _)) = held.first() else { return Vec::new() };
        let (mut balances, mut places) = (Vec::new(), QuickMap::<BodyIndex, usize>::default());
        let mut balance_of = |body: Option<BodyIndex>, handle| {
            let Motion::Dynamic(dynamics) = &def.bodies[body?.0].motion else { return None };
            (dynamics.lock_position == [false; 3] && dynamics.lock_rotation == [false; 3]).then_some(())?;
            Some(*places.entry(body?).or_insert_with(|| {
                balances.push(Balance::new(handle));
                balances.len() - 1
            }))
        };
        let ends = held.iter().map(|&(row, [far, near])| {
            [balance_of(def.joints[row].far.body, far), balance_of(def.joints[row].near.body, near)]
        });
        let ends: Vec<_> = ends.collect();
        let order = loads::leaves_first(&ends, balances.len());
        let mut is_read = vec![false; held.len()];
        order.iter().for_each(|&(at, leaf)| is_read[at] = leaf.is_none());
        let insert = |(&(row, bodies), is_read)| HeldJoint::insert(rapier, def, row, bodies, is_read);
        let joints: Vec<_> = held.iter().zip(is_read).map(insert).collect();
        for joint in &joints {
            let has_others = |&body: &RigidBodyHandle| {
                let others = rapier.impulse_joints.attached_joints(body).nth(joint.handles().count());
                rapier.bodies[body].is_dynamic() && others.is_some()
            };
            let Some(body) = joint.bodies.into_iter().find(has_others) else { continue };
            let passes = joint.passes(rapier).max(rapier.bodies[body].additional_pgs_iterations());
            rapier.bodies[body].set_additional_pgs_iterations(passes);
        }
        let link = |(at, leaf): (usize, _)| Link {
            joint: joints[at].clone(),
            ends: ends[at],
            leaf,
            anchor: Vec3::ZERO,
            load: Default::default(),
        };
        let links: Vec<_> = order.into_iter().map(link).collect();
        let states =
            links.iter().map(|it| (bears_torque(&def.joints[it.joint.row]), JointState::default())).collect();
        self.instances.push(InstanceJoints { first_row, links, states, balances });
        joints.iter().map(|joint| joint.main).collect()
    }

    /// Rapier's joints go with their bodies.
    pub(crate) fn despawn(&mut self, rows: &Rows) {
        self.instances.retain(|it| !rows.joints.contains(&it.first_row));
        self.muscles.remove(&rows.joints);
        self.just_broken.clear();
    }

    pub(crate) fn condemn(&mut self, rows: impl Iterator<Item = usize>) {
        self.condemned.extend(rows);
    }

    pub(crate) fn set_muscle(&mut self, row: usize, muscle: Muscle) {
        self.muscles.insert(row, muscle);
    }

    /// Switches the joints on some bodies on or off, after those have changed between kinematic and dynamic.
    pub(crate) fn switch(&self, rapier: &mut PhysicsWorld, bodies: &[RigidBodyHandle]) {
        let links = self.instances.iter().flat_map(|it| &it.links);
        links
            .filter(|it| it.joint.bodies.iter().any(|body| bodies.contains(body)))
            .for_each(|it| it.joint.switch(rapier));
    }

    /// The last thing before a step.
    pub(crate) fn prepare(&mut self, rapier: &mut PhysicsWorld) {
        self.just_broken.clear();
        for instance in &mut self.instances {
            for (link, _) in instance.links.iter_mut().zip(&instance.states).filter(|(_, it)| !it.1.is_broken)
            {
                self.muscles.get(link.joint.row).inspect(|muscle| link.joint.flex(rapier, muscle));
                link.joint.steer(rapier);
                link.anchor = link.joint.anchor(rapier);
            }
            instance.balances.iter_mut().for_each(|balance| balance.open(rapier));
        }
    }

    /// The first thing after it: measures each joint, and breaks those that bore too much. `before` has the
    /// bodies as the step found them.
    pub(crate) fn measure(&mut self, rapier: &mut PhysicsWorld, def: &WorldDef, before: &[BodyState]) {
        let mut overloads = Vec::new();
        for InstanceJoints { links, states, balances, .. } in &mut self.instances {
            loads::measure(rapier, links, balances);
            for (link, (bears_torque, state)) in links.iter().zip(states) {
                let load = if link.joint.is_enabled(rapier) { link.load } else { Default::default() };
                state.force = load.force.length();
                state.torque = if *bears_torque { load.torque.length() } else { 0.0 };
                let JointDef { break_force, break_torque, .. } = def.joints[link.joint.row];
                let bearable = |load: f32, most: Option<f32>| {
                    most.filter(|&most| load > most).map_or(1.0, |most| most / load)
                };
                let share = bearable(state.force, break_force).min(bearable(state.torque, break_torque));
                if share < 1.0 || (!state.is_broken && self.condemned.contains(&link.joint.row)) {
                    state.is_broken = true;
                    overloads.push((share, link.joint.clone()));
                }
            }
        }
        self.condemned.clear();
        if !overloads.is_empty() {
            self.break_joints(rapier, overloads, before);
        }
    }

    /// The step stopped a blow in full, though each of these joints could bear only a share of it. So the bodies
    /// that had a part in it keep only that share of what the step's constraints did to their velocities.
    fn break_joints(
        &mut self,
        rapier: &mut PhysicsWorld,
        mut overloads: Vec<(f32, HeldJoint)>,
        before: &[BodyState],
    ) {
        overloads.sort_by(|a, b| a.0.total_cmp(&b.0));
        let balances = self.instances.iter().flat_map(|it| &it.balances);
        let starts: QuickMap<_, _> = balances.map(|it| (it.body, (it.velocity, it.spin))).collect();
        let (fall, mut done) = (rapier.gravity * rapier.integration_parameters.dt, QuickSet::default());
        for (share, joint) in &overloads {
            for handle in involved(rapier, joint.bodies, &mut done) {
                let body = &mut rapier.bodies[handle];
                let state = &before[body.user_data as usize];
                let (velocity, spin) = starts.get(&handle).copied().unwrap_or((state.velocity, state.spin));
                body.set_linvel((velocity + fall * body.gravity_scale()).lerp(body.linvel(), *share), true);
                body.set_angvel(spin.lerp(body.angvel(), *share), true);
            }
        }
        for (_, joint) in overloads {
            joint.remove(rapier);
            self.just_broken.push(joint.row);
        }
    }

    pub(crate) fn just_broken(&self) -> &[usize] {
        &self.just_broken
    }

    pub(crate) fn write_states(&self, states: &mut Slots<JointState>) {
        for instance in &self.instances {
            instance
                .links
                .iter()
                .zip(&instance.states)
                .for_each(|(link, it)| states.insert(link.joint.row, it.1));
        }
    }

    /// Roughly what a clone takes, in bytes. Assemblies count Rapier's share.
    pub(crate) fn footprint(&self) -> usize {
        self.instances.iter().map(|it| size_of_val(&*it.links) + size_of_val(&*it.balances)).sum()
    }
}

/// The dynamic bodies that are joined to these, those that touch them, and what those are joined to. Each is
/// added to `seen`, and none that is already there is given.
fn involved(
    rapier: &PhysicsWorld,
    ends: [RigidBodyHandle; 2],
    seen: &mut QuickSet<RigidBodyHandle>,
) -> Vec<RigidBodyHandle> {
    let mut found = Vec::new();
    let mut add_joined = |mut open: Vec<RigidBodyHandle>, found: &mut Vec<_>| {
        while let Some(body) = open.pop() {
            if rapier.bodies[body].is_dynamic() && seen.insert(body) {
                found.push(body);
                open.extend(
                    rapier.impulse_joints.attached_enabled_joints(body).flat_map(|(a, b, ..)| [a, b]),
                );
            }
        }
    };
    add_joined(ends.into(), &mut found);
    let colliders = found.iter().flat_map(|&body| rapier.bodies[body].colliders());
    let pairs = colliders.flat_map(|&collider| rapier.narrow_phase.contact_pairs_with(collider));
    let touching =
        pairs.filter(|pair| pair.has_any_active_contact()).flat_map(|pair| [pair.collider1, pair.collider2]);
    add_joined(touching.filter_map(|collider| rapier.colliders[collider].parent()).collect(), &mut found);
    found
}
