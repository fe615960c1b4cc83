//! Rigid bodies and joints, on Rapier.

mod bones;
mod build;
mod characters;
mod contacts;
mod hooks;
mod inputs;
mod joints;
mod motors;
mod rails;
mod rolling;
mod soft;

use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{Collider, PhysicsWorld, RigidBodyHandle};

use super::character::Push;
use super::events::Pairs;
use super::{BodyIndex, BodyState, ColliderIndex, CookedDef, Motion, Status, route};
use crate::parts::Tick;
use hooks::Surfaces;

pub struct Rigid {
    rapier: PhysicsWorld,
    handles: Arc<[RigidBodyHandle]>,
    surfaces: Arc<Surfaces>,
    motors: Vec<motors::Motor>,
    rails: Vec<rails::Rail>,
    marks: Vec<Marks>,
}

/// What inputs and faults have done to a body, beyond what Rapier keeps.
#[derive(Clone, Copy, Default)]
struct Marks {
    frozen: bool,
    layer: Option<u8>,
    /// How far teleports have moved a kinematic body's route.
    shift: Vec3,
}

impl Clone for Rigid {
    fn clone(&self) -> Self {
        let from = &self.rapier;
        // The pipelines and the CCD solver hold only caches, so the copy starts with new ones.
        let rapier = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            multibody_joints: from.multibody_joints.clone(),
            ..PhysicsWorld::default()
        };
        Self {
            rapier,
            handles: self.handles.clone(),
            surfaces: self.surfaces.clone(),
            motors: self.motors.clone(),
            rails: self.rails.clone(),
            marks: self.marks.clone(),
        }
    }
}

fn index_of(collider: &Collider) -> ColliderIndex {
    ColliderIndex(collider.user_data as usize)
}

impl Rigid {
    /// Rapier's own step with our contact hooks, and nothing else: the benchmark's baseline.
    pub fn step_bare(&mut self) {
        self.rapier.step_with_events(&*self.surfaces, &());
    }

    /// Sends each kinematic body to where it is due at `tick`.
    pub(super) fn drive_kinematics(&mut self, cooked: &CookedDef, tick: Tick) {
        let seconds = f64::from(tick) / f64::from(cooked.def.settings.tick_rate);
        for (index, body) in cooked.def.bodies.iter().enumerate().filter(|(_, body)| body.bone.is_none()) {
            let Motion::Kinematic(kinematics) = &body.motion else { continue };
            let due =
                route::pose_at(&body.pose, kinematics, seconds).append_translation(self.marks[index].shift);
            self.rapier.bodies[self.handles[index]].set_next_kinematic_position(due);
        }
    }

    pub(super) fn step(&mut self, cooked: &CookedDef, forces: &[(BodyIndex, Vec3)], pushes: &[Push]) {
        for &(body, force) in forces {
            self.rapier.bodies[self.handles[body.0]].add_force(force, true);
        }
        self.rails.iter_mut().for_each(|rail| rail.lay(&mut self.rapier));
        self.motors.iter_mut().for_each(|motor| motor.steer(&mut self.rapier, &cooked.def.settings));
        pushes.iter().for_each(|push| self.push(push, cooked.def.settings.dt()));
        self.step_bare();
        for body in forces.iter().map(|(body, _)| *body).chain(pushes.iter().map(|push| push.body)) {
            let body = &mut self.rapier.bodies[self.handles[body.0]];
            body.reset_forces(false);
            body.reset_torques(false);
        }
        for &handle in self.rapier.quarantine().bodies() {
            self.marks[self.rapier.bodies[handle].user_data as usize].frozen = true;
        }
        self.settle_balls(cooked);
        self.launch_from_pads(cooked);
        self.rails.iter().for_each(|rail| rail.tighten(&mut self.rapier));
    }

    /// The state of each body, and the pairs of objects that touch.
    pub(super) fn read(&self, cooked: &CookedDef) -> (Arc<[BodyState]>, Pairs) {
        let state = |(&handle, marks): (&RigidBodyHandle, &Marks)| {
            let body = &self.rapier.bodies[handle];
            let status = match (marks.frozen, body.is_enabled(), body.is_sleeping()) {
                (true, ..) => Status::Frozen,
                (_, false, _) => Status::Disabled,
                (_, _, true) => Status::Asleep,
                _ => Status::Awake,
            };
            let (pose, velocity, spin) = (*body.position(), body.linvel(), body.angvel());
            BodyState {
                pose,
                velocity,
                spin,
                contacts: 0,
                impulse: 0.0,
                depth: 0.0,
                status,
                layer: marks.layer,
            }
        };
        let mut bodies: Arc<[BodyState]> = self.handles.iter().zip(&self.marks).map(state).collect();
        let touching = self.tally_contacts(cooked, Arc::make_mut(&mut bodies));
        (bodies, touching)
    }

    /// Roughly what a clone takes, in bytes.
    pub(super) fn footprint(&self) -> usize {
        let pairs = self.rapier.narrow_phase.contact_pairs();
        let manifolds: usize = pairs.map(|pair| 1 + pair.manifolds().len()).sum();
        4096 + self.rapier.bodies.len() * 700 + self.rapier.colliders.len() * 450 + manifolds * 600
    }
}
