//! All the mutable state of a run, and the order of a tick.

use std::sync::Arc;

use super::character::{Crowd, Influences, MoveTrace};
use super::events::Pairs;
use super::rigid::Rigid;
use super::{BodyIndex, CollisionWorld, Contact, EventKind, Frame, Stage, probes, triggers, zones};
use crate::parts::{Input, Take, Tick};

/// A clone is a checkpoint: it shares the stage, and steps to the same bits.
#[derive(Clone)]
pub struct World {
    stage: Arc<Stage>,
    rigid: Rigid,
    crowd: Crowd,
    touching: Pairs,
    /// Pairs of a trigger's object and what is in it.
    inside: Pairs,
    frame: Arc<Frame>,
}

impl World {
    pub fn new(stage: Arc<Stage>) -> Self {
        let rigid = Rigid::new(&stage);
        let crowd = Crowd::new(&stage, &rigid);
        let frame = Frame {
            tick: 0,
            bodies: Arc::default(),
            characters: Vec::new(),
            probes: Vec::new(),
            events: Vec::new(),
        };
        let mut world = Self {
            stage,
            rigid,
            crowd,
            touching: Pairs::default(),
            inside: Pairs::default(),
            frame: Arc::new(frame),
        };
        world.observe(0, &[]);
        world
    }

    pub fn stage(&self) -> &Arc<Stage> {
        &self.stage
    }

    pub fn frame(&self) -> &Arc<Frame> {
        &self.frame
    }

    pub fn tick(&self) -> Tick {
        self.frame.tick
    }

    pub fn collision_world(&self) -> CollisionWorld {
        CollisionWorld::new(self.stage.clone(), self.frame.bodies.clone())
    }

    /// The points at which the last step found colliders touching.
    pub fn contacts(&self) -> Vec<Contact> {
        let mut contacts = self.rigid.contacts(&self.stage);
        contacts.extend(self.crowd.contacts());
        contacts
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        self.rigid.footprint() + self.crowd.footprint()
    }

    pub fn step(&mut self, takes: &[Take]) {
        self.step_tracing(takes, None);
    }

    /// Steps, and tells how the character with this body moved. `None` if it is no character, or is
    /// out of the world.
    pub fn step_tracing(&mut self, takes: &[Take], traced: Option<BodyIndex>) -> Option<MoveTrace> {
        let tick = self.tick();
        let mut teleported = Vec::new();
        for take in takes.iter().filter(|take| take.acts_at(tick)) {
            let Some(body) = self.stage.body_of(take.object) else { continue };
            self.rigid.apply(&self.stage, body, &take.input, (tick - take.start) as usize);
            if let Input::Teleport(teleport) = &take.input {
                self.crowd.teleport(body, teleport.to);
                teleported.push(body);
            }
        }
        self.rigid.drive_kinematics(&self.stage, tick + 1);
        let forces = zones::forces(&self.stage, &self.frame.bodies, &self.inside);
        let influences = Influences { before: &self.frame, takes, forces: &forces, teleported: &teleported };
        let (pushes, trace) = self.crowd.step(&self.stage, &mut self.rigid, &influences, traced);
        self.rigid.step(&self.stage, &forces, &pushes);
        self.observe(tick + 1, &teleported);
        trace
    }

    /// Reads the solvers' state into a new frame: bodies, then events, then probes.
    fn observe(&mut self, tick: Tick, teleported: &[BodyIndex]) {
        let (mut bodies, touching) = self.rigid.read(&self.stage);
        let touching = touching.with(self.crowd.pairs(&self.stage.def));
        let characters = self.crowd.read(Arc::make_mut(&mut bodies));
        let now = CollisionWorld::new(self.stage.clone(), bodies.clone());
        let before = if tick == 0 { &bodies } else { &self.frame.bodies };
        let inside = triggers::occupants(&now, before, teleported, &self.inside);
        let mut events = Vec::new();
        self.touching.advance(
            touching,
            tick,
            [EventKind::CollisionEnter, EventKind::CollisionExit],
            &mut events,
        );
        self.inside.advance(inside, tick, [EventKind::TriggerEnter, EventKind::TriggerExit], &mut events);
        let probes = self.stage.def.probes.iter().map(|probe| probes::read(&now, probe, None)).collect();
        self.frame = Arc::new(Frame { tick, bodies, characters, probes, events });
    }
}
