//! All the mutable state of a run, and what can be read from it.

use std::sync::Arc;

use glam::Vec3;

use super::sensors::Sensors;
use super::stopwatch::{Stage, Stopwatch};
use super::{Frame, Rigs};
use crate::character::Crowd;
use crate::parts::Tick;
use crate::rigid::Rigid;
use crate::soft::{Net, SoftShape, Softs};
use crate::{BodyIndex, CollisionWorld, Contact, CookedDef};

/// A clone is a checkpoint: it shares the definition, and steps to the same bits.
#[derive(Clone)]
pub struct World {
    pub(super) collision: CollisionWorld,
    pub(super) rigid: Rigid,
    pub(super) crowd: Crowd,
    pub(super) rigs: Rigs,
    pub(super) softs: Softs,
    pub(super) sensors: Sensors,
    pub(super) logic: super::logic::Logic,
    pub(super) navigation: crate::navigation::Navigation,
    pub(super) stopwatch: Stopwatch,
    /// The bodies that are marked as teleported.
    pub(super) teleported: Vec<BodyIndex>,
    /// The rows that despawned copies have left, as their prefab and their place among the definition's spawns.
    pub(super) vacancies: Vec<(Arc<CookedDef>, usize)>,
    pub(super) frame: Arc<Frame>,
    /// The next tick is written over it, unless someone else has kept it.
    pub(super) previous: Arc<Frame>,
}

impl World {
    pub fn cooked(&self) -> &Arc<CookedDef> {
        self.collision.cooked()
    }

    pub fn frame(&self) -> &Arc<Frame> {
        &self.frame
    }

    /// The frame that the last step began from, with that step's spawns and despawns already made.
    pub fn previous_frame(&self) -> &Frame {
        &self.previous
    }

    pub fn tick(&self) -> Tick {
        self.frame.tick
    }

    pub fn time_stages(&mut self, on: bool) {
        self.stopwatch.switch(on);
    }

    /// In the last step. Zero unless stages are timed.
    pub fn stage_time(&self, stage: Stage) -> std::time::Duration {
        self.stopwatch.time(stage)
    }

    pub fn rigs(&self) -> &Rigs {
        &self.rigs
    }

    pub fn collision(&self) -> &CollisionWorld {
        &self.collision
    }

    /// `None` for any but a kinematic body that no bone carries.
    pub fn route_clock(&self, body: BodyIndex) -> Option<crate::route::RouteClock> {
        self.rigid.route_clock(body)
    }

    pub fn logic_state(&self) -> super::LogicState {
        self.logic.state(&self.cooked().def)
    }

    /// A copy of the rigid solver, for the benchmark's baseline.
    pub fn rigid(&self) -> Rigid {
        self.rigid.clone()
    }

    /// The points of each soft body that can be simulated.
    pub fn soft_shapes(&self) -> Vec<SoftShape> {
        self.softs.shapes(&self.cooked().def)
    }

    /// A soft body's net, and its points in the world a share of the way through the last step. `None` if it
    /// cannot be simulated.
    pub fn soft_points(&self, soft_body: usize, share: f32) -> Option<(&Net, impl Iterator<Item = Vec3>)> {
        let (body, def) = (self.softs.get(soft_body)?, &self.cooked().def.soft_bodies[soft_body]);
        Some((&**body.whole_net(def), body.points_at(def, share)))
    }

    /// The points at which the last step found colliders touching.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        self.rigid.contacts().iter().copied().chain(self.crowd.contacts())
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        let solvers =
            self.rigid.footprint() + self.crowd.footprint() + self.softs.footprint(&self.cooked().def);
        solvers + self.rigs.footprint() + self.collision.footprint() + self.previous.footprint()
    }
}
