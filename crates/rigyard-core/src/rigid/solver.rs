//! All that the rigid solver keeps between ticks.

use super::sides::{Sides, Touch};
use std::sync::Arc;

use rapier3d::prelude::{ColliderHandle, ImpulseJointHandle, PhysicsWorld, RigidBody, RigidBodyHandle};

use super::assembly::Assemblies;
use super::hooks::Surfaces;
use super::joints::Joints;
use super::leeway::Leeway;
use super::motors::Motor;
use super::rails::Rail;
use super::rolling::Rollers;
use super::statics::Statics;
use super::watch::Watch;
use crate::geometry::Pose;
use crate::parts::ObjectId;
use crate::route::RouteClock;
use crate::{BodyIndex, ColliderIndex, Contact, Slots};

/// Every list here is in the order of spawning, and so is the same in a game and in its replay.
#[derive(Clone)]
pub struct Rigid {
    pub(super) rapier: Rapier,
    pub(super) handles: Slots<RigidBodyHandle>,
    /// The bodies that Rapier moves: all but characters.
    pub(super) moved: Vec<BodyIndex>,
    pub(super) routes: Slots<RoutedBody>,
    /// The colliders of spawned instances that are on no body.
    pub(super) fixed: Vec<(ColliderIndex, ColliderHandle)>,
    /// That list has changed since `statics` was last told.
    pub(super) has_new_fixed: bool,
    pub(super) statics: Statics,
    pub(super) rollers: Rollers,
    /// What joints to the world hold on to.
    pub(super) ground: Option<RigidBodyHandle>,
    pub(super) surfaces: Arc<Surfaces>,
    pub(super) joints: Joints,
    pub(super) motors: Vec<(usize, Motor)>,
    pub(super) rails: Vec<(BodyIndex, Rail)>,
    pub(super) assemblies: Assemblies,
    /// By body: what holds up the root of a powered ragdoll, and how far a ragdoll's bodies may overlap things.
    pub(super) holds: Slots<ImpulseJointHandle>,
    pub(super) leeways: Slots<Leeway>,
    /// The bodies that spin in the air, each with the spin in its principal axes that it will have after the
    /// step if nothing touches it. Only used within a step.
    pub(super) tumblers: Vec<(RigidBodyHandle, glam::Vec3)>,
    /// The bodies that have forces on them for this tick.
    pub(super) forced: Vec<RigidBodyHandle>,
    /// Those that have been given a force or an impulse in this tick.
    pub(super) driven: Vec<BodyIndex>,
    pub(super) watch: Watch,
    /// Of the last step, pair by pair.
    pub(super) contacts: Vec<Contact>,
    pub(super) touches: Vec<Touch>,
    /// Each body's centre of mass, by Rapier's index. Only used while contacts are read.
    pub(super) centres: Vec<Pose>,
    pub(super) sides: Sides,
    /// Something has been added, removed, enabled or disabled since the last step.
    pub(super) has_changes: bool,
}

/// A kinematic body that no bone carries.
#[derive(Clone)]
pub(super) struct RoutedBody {
    /// The pose that its route starts from. Teleports move it.
    pub origin: Pose,
    pub clock: RouteClock,
    /// Where a command last sent it, in place of its route.
    pub held: Option<Pose>,
}

/// Rapier's world, made clonable.
pub(super) struct Rapier(pub PhysicsWorld);

impl Clone for Rapier {
    fn clone(&self) -> Self {
        // The pipelines and the CCD solver hold only caches, so the copy starts with new ones.
        Self(PhysicsWorld {
            gravity: self.gravity,
            integration_parameters: self.integration_parameters,
            islands: self.islands.clone(),
            broad_phase: self.broad_phase.clone(),
            narrow_phase: self.narrow_phase.clone(),
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            impulse_joints: self.impulse_joints.clone(),
            multibody_joints: self.multibody_joints.clone(),
            ..PhysicsWorld::default()
        })
    }
}

impl std::ops::Deref for Rapier {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.0
    }
}

impl std::ops::DerefMut for Rapier {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.0
    }
}

impl Rigid {
    pub(super) fn body(&self, body: BodyIndex) -> &RigidBody {
        &self.rapier.bodies[self.handles[body.0]]
    }

    pub(super) fn body_mut(&mut self, body: BodyIndex) -> &mut RigidBody {
        &mut self.rapier.bodies[self.handles[body.0]]
    }

    /// The points at which the last step found colliders touching. Those of one pair are together.
    pub(crate) fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// The pairs of objects that those are between.
    pub(crate) fn touching(&self) -> impl Iterator<Item = (ObjectId, ObjectId)> {
        self.touches.iter().map(|touch| touch.owners)
    }

    /// How many substeps a body takes in a tick: the world's, or more if it or what it touches has joints.
    pub fn substeps(&self, body: BodyIndex) -> usize {
        self.rapier.integration_parameters.num_solver_iterations
            + self.body(body).additional_solver_iterations()
    }

    pub(crate) fn joints(&self) -> &Joints {
        &self.joints
    }

    /// Roughly what a clone takes, in bytes.
    pub(crate) fn footprint(&self) -> usize {
        let pairs = self.rapier.narrow_phase.contact_pairs();
        let manifolds: usize = pairs.map(|pair| 1 + pair.manifolds().len()).sum();
        let rapier =
            4096 + self.rapier.bodies.len() * 700 + self.rapier.colliders.len() * 450 + manifolds * 600;
        rapier + self.joints.footprint() + self.assemblies.footprint() + size_of_val(&*self.contacts)
    }
}
