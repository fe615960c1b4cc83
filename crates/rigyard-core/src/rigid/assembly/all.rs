//! Every assembly of a world, and what is done for them around a step.

use std::cmp::Reverse;

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

use super::group::{Assembly, Watched};
use super::link::SPRING;
use super::projection::Projection;
use super::springs::Spring;
use super::substeps::{self, Substeps};
use crate::BodyState;
use crate::geometry::QuickMap;
use crate::parts::WorldSettings;

#[derive(Clone, Default)]
pub(crate) struct Assemblies {
    all: Vec<Assembly>,
    /// The places of those that are awake, from the most substeps down. Only used within a step.
    awake: Vec<usize>,
    substeps: Substeps,
    /// The further passes that firm drives ask for. Rapier groups bodies by these too, so they spread alike.
    passes: Substeps,
    projection: Projection,
}

impl Assemblies {
    /// Finds the assemblies among some bodies that are in none.
    pub(crate) fn add(
        &mut self,
        rapier: &mut PhysicsWorld,
        bodies: impl Iterator<Item = RigidBodyHandle>,
        settings: &WorldSettings,
    ) {
        let first = self.all.len();
        self.add_with(rapier, bodies, |_| true, settings);
        for Assembly { bodies, .. } in &self.all[first..] {
            let passes = bodies.iter().map(|&body| rapier.bodies[body].additional_pgs_iterations()).max();
            self.passes.ask(bodies, passes.unwrap_or(0) as u32);
        }
    }

    fn add_with(
        &mut self,
        rapier: &mut PhysicsWorld,
        bodies: impl Iterator<Item = RigidBodyHandle>,
        is_spring: impl Fn(&Spring) -> bool,
        settings: &WorldSettings,
    ) {
        let mut places = QuickMap::default();
        for body in bodies {
            if let Some(mut assembly) = Assembly::around(rapier, body, &mut places, &is_spring, settings) {
                self.substeps.ask(&assembly.bodies, assembly.effort.substeps);
                assembly
                    .bodies
                    .iter()
                    .for_each(|&body| substeps::set(rapier, body, assembly.effort.substeps));
                assembly.condition(rapier);
                assembly.soften(rapier, settings.dt());
                assembly.tune_springs(rapier, settings.dt());
                self.all.push(assembly);
            }
        }
    }

    /// Finds anew those that some bodies are in, after bodies have changed between kinematic and dynamic.
    pub(crate) fn regroup(
        &mut self,
        rapier: &mut PhysicsWorld,
        mut bodies: Vec<RigidBodyHandle>,
        settings: &WorldSettings,
    ) {
        let gone: Vec<_> =
            self.all.extract_if(.., |it| it.bodies.iter().any(|body| bodies.contains(body))).collect();
        for mut old in gone {
            old.release(rapier);
            self.substeps.ask(&old.bodies, 0);
            bodies.append(&mut old.bodies);
        }
        // Drives that are set anew in each tick look like springs too.
        let springs: Vec<_> = bodies
            .iter()
            .flat_map(|&body| rapier.impulse_joints.attached_joints(body))
            .filter(|it| it.3.data.user_data == SPRING)
            .map(|it| it.2)
            .collect();
        self.add_with(rapier, bodies.into_iter(), |spring| springs.contains(&spring.joint), settings);
    }

    /// Forgets those whose bodies have been removed.
    pub(crate) fn prune(&mut self, rapier: &PhysicsWorld) {
        for gone in self.all.extract_if(.., |assembly| !rapier.bodies.contains(assembly.bodies[0])) {
            self.substeps.ask(&gone.bodies, 0);
            self.passes.ask(&gone.bodies, 0);
        }
    }

    /// `states` are by the bodies' rows.
    pub(crate) fn before_step(
        &mut self,
        rapier: &mut PhysicsWorld,
        states: &[BodyState],
        settings: &WorldSettings,
    ) {
        let is_broken = |it: &Assembly, rapier: &_| it.is_awake(rapier) && it.has_lost_a_joint(rapier);
        while let Some(broken) = self.all.iter().position(|it| is_broken(it, rapier)) {
            let mut broken = self.all.remove(broken);
            broken.release(rapier);
            self.substeps.ask(&broken.bodies, 0);
            // By now, drives that are set anew in each tick look like springs too.
            let was_spring = |spring: &Spring| broken.springs.iter().any(|old| old.joint == spring.joint);
            self.add_with(rapier, broken.bodies.iter().copied(), was_spring, settings);
        }
        self.awake.clear();
        self.awake.extend((0..self.all.len()).filter(|&nth| self.all[nth].is_awake(rapier)));
        self.awake.sort_unstable_by_key(|&nth| (Reverse(self.all[nth].effort.substeps), nth));
        for assembly in self.awake.iter().map(|&nth| &self.all[nth]) {
            if assembly.effort.substeps > settings.substeps {
                self.substeps.raise(rapier, assembly.bodies[0], assembly.effort.substeps);
            }
            self.passes.raise(rapier, assembly.bodies[0], self.passes.asked(assembly.bodies[0]));
        }
        self.substeps.apply(rapier, substeps::set);
        self.passes.apply(rapier, substeps::set_passes);
        for &nth in &self.awake {
            self.all[nth].tune_springs(rapier, settings.dt());
            self.all[nth].note_energy(rapier, states);
        }
    }

    /// `before` has the bodies as they were, by their rows.
    pub(crate) fn after_step(
        &mut self,
        rapier: &mut PhysicsWorld,
        before: &[BodyState],
        settings: &WorldSettings,
    ) {
        for assembly in &mut self.all {
            if assembly.is_awake(rapier)
                && assembly.review(rapier, &mut self.projection, before, settings.dt())
            {
                self.substeps.ask(&assembly.bodies, assembly.effort.substeps);
                assembly.soften(rapier, settings.dt());
            }
        }
    }

    /// Those that are awake.
    pub(crate) fn watched<'a>(&'a mut self, rapier: &'a PhysicsWorld) -> impl Iterator<Item = Watched<'a>> {
        self.all.iter_mut().filter(|it| it.is_awake(rapier)).map(|it| it.watched(rapier))
    }

    /// Roughly what a clone takes, in bytes. Most of it is Rapier's joints.
    pub(crate) fn footprint(&self) -> usize {
        let of_one = |it: &Assembly| size_of::<Assembly>() + it.links.len() * 500 + it.bodies.len() * 24;
        self.all.iter().map(of_one).sum()
    }
}
