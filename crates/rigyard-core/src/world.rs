//! All the mutable state of a run, and the order of a tick.

use std::sync::Arc;

use super::character::{Crowd, Influences, MoveTrace};
use super::events::Pairs;
use super::ik::LimbReport;
use super::rigid::Rigid;
use super::soft::{self, SoftShape, Softs};
use super::{
    BodyIndex, BodyState, CollisionWorld, Contact, CookedDef, EventKind, Frame, RigPose, Rigs, probes,
    triggers, zones,
};
use crate::parts::{Input, Take, Tick};

/// A clone is a checkpoint: it shares the stage, and steps to the same bits.
#[derive(Clone)]
pub struct World {
    cooked: Arc<CookedDef>,
    rigid: Rigid,
    crowd: Crowd,
    rigs: Rigs,
    softs: Softs,
    touching: Pairs,
    /// Pairs of a trigger's object and what is in it.
    inside: Pairs,
    frame: Arc<Frame>,
}

impl World {
    pub fn new(cooked: Arc<CookedDef>) -> Self {
        let rigs = Rigs::new(&cooked);
        let mut poses: Vec<_> = cooked.def.bodies.iter().map(|body| body.pose).collect();
        rigs.body_poses(&cooked.def, poses.clone()).into_iter().for_each(|(body, pose)| poses[body.0] = pose);
        let rigid = Rigid::posed(&cooked, &poses);
        let crowd = Crowd::new(&cooked, &rigid);
        let frame = Frame {
            tick: 0,
            bodies: Arc::default(),
            characters: Vec::new(),
            walkers: Vec::new(),
            probes: Vec::new(),
            events: Vec::new(),
            rigs: RigPose::default(),
            limbs: Vec::new(),
            soft_bodies: Vec::new(),
        };
        let mut world = Self {
            cooked,
            rigid,
            crowd,
            rigs,
            softs: Softs::default(),
            touching: Pairs::default(),
            inside: Pairs::default(),
            frame: Arc::new(frame),
        };
        world.observe(0, &[]);
        world
    }

    pub fn cooked(&self) -> &Arc<CookedDef> {
        &self.cooked
    }

    pub fn frame(&self) -> &Arc<Frame> {
        &self.frame
    }

    pub fn rigs(&self) -> &Rigs {
        &self.rigs
    }

    /// The points of each soft body that can be simulated.
    pub fn soft_shapes(&self) -> Vec<SoftShape> {
        self.softs.shapes(&self.cooked.def)
    }

    pub fn tick(&self) -> Tick {
        self.frame.tick
    }

    pub fn collision_world(&self) -> CollisionWorld {
        CollisionWorld::new(self.cooked.clone(), self.frame.bodies.clone())
    }

    /// The points at which the last step found colliders touching.
    pub fn contacts(&self) -> Vec<Contact> {
        let mut contacts = self.rigid.contacts(&self.cooked);
        contacts.extend(self.crowd.contacts());
        contacts
    }

    /// Roughly what a clone takes, in bytes.
    pub fn footprint(&self) -> usize {
        self.rigid.footprint()
            + self.crowd.footprint()
            + self.rigs.footprint()
            + self.softs.footprint(&self.cooked.def)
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
            let age = (tick - take.start) as usize;
            if let Input::Grab(grab) = &take.input {
                self.rigs.grab(&self.cooked.def, take.object, grab.targets[age]);
            }
            self.softs.apply(&self.cooked.def, take.object, &take.input, age);
            let Some(body) = self.cooked.body_of(take.object) else { continue };
            self.apply(body, &take.input, age, &mut teleported);
        }
        self.rigs.play(&self.cooked.def, &self.frame);
        self.rigid.drive_kinematics(&self.cooked, tick + 1);
        self.drive_bones(&teleported);
        let forces = zones::forces(&self.cooked, &self.frame.bodies, &self.inside);
        let influences = Influences { before: &self.frame, takes, forces: &forces, teleported: &teleported };
        let limit_input = |body, state: &_, intent: &mut _| {
            self.rigs.limit_input(&self.cooked, &self.frame, body, state, intent)
        };
        let (pushes, trace) =
            self.crowd.step(&self.cooked, &mut self.rigid, &influences, limit_input, traced);
        if !self.frame.characters.is_empty() {
            self.drive_bones(&teleported);
        }
        self.rigid.load(self.softs.loads());
        self.rigid.step(&self.cooked, &forces, &pushes);
        self.rigid.unload(self.softs.loads());
        self.observe(tick + 1, &teleported);
        trace
    }

    /// An input to a body reaches the bones that ride on it too.
    fn apply(&mut self, body: BodyIndex, input: &Input, age: usize, teleported: &mut Vec<BodyIndex>) {
        let def = &self.cooked.def;
        let riders = (0..def.bodies.len()).map(BodyIndex).filter(|&other| def.carrier(other) == Some(body));
        match input {
            // Only its bone places such a body.
            Input::Teleport(_) if def.bodies[body.0].bone.is_some() => return,
            Input::Teleport(teleport) => {
                self.crowd.teleport(body, teleport.to);
                teleported.extend(riders.chain([body]));
            }
            Input::Grab(_) | Input::Drive(_) => {}
            Input::Disable | Input::Enable | Input::ChangeLayer(_) => {
                riders.clone().for_each(|rider| self.rigid.apply(&self.cooked, rider, input, age));
                // Bones have moved on while their bodies were out of the world.
                if *input == Input::Enable {
                    teleported.extend(riders.chain(def.bodies[body.0].bone.map(|_| body)));
                }
            }
        }
        self.rigid.apply(&self.cooked, body, input, age);
    }

    /// Sends the bodies that bones carry after their carriers, as far as those have been moved yet.
    fn drive_bones(&mut self, teleported: &[BodyIndex]) {
        if !self.rigs.carries_bodies() {
            return;
        }
        let def = &self.cooked.def;
        for (body, pose) in self.rigs.body_poses(def, self.rigid.expected_poses(def.settings.dt())) {
            if teleported.contains(&body) {
                self.rigid.place_bone(body, pose);
            } else {
                self.rigid.send_bone(body, pose);
            }
        }
    }

    /// Steps the soft bodies among all that has moved, and lets them push the dynamic bodies back.
    fn step_softs(
        &mut self,
        bodies: &mut Arc<[BodyState]>,
        rigs: &RigPose,
        limbs: &[LimbReport],
        teleported: &[BodyIndex],
    ) {
        let now = CollisionWorld::new(self.cooked.clone(), bodies.clone());
        let (before, inverse_masses) = (&self.frame, &self.rigid.inverse_masses(&self.cooked));
        let contacts = &self.rigid.contacts(&self.cooked);
        let around = soft::SoftInput { before, now: &now, rigs, limbs, teleported, inverse_masses, contacts };
        for reaction in self.softs.step(&around) {
            self.rigid.react(&reaction, &mut Arc::make_mut(bodies)[reaction.body.0]);
        }
    }

    /// Reads the solvers' state into a new frame: bodies, bones and limbs, soft bodies, events, probes.
    fn observe(&mut self, tick: Tick, teleported: &[BodyIndex]) {
        let (mut bodies, touching) = self.rigid.read(&self.cooked);
        let touching = touching.with(self.crowd.pairs(&self.cooked.def));
        let characters = self.crowd.read(Arc::make_mut(&mut bodies));
        let (rigs, limbs) = self.rigs.finish(&self.cooked, tick, &mut bodies, &characters);
        let walkers = self.rigs.review_walkers(&self.cooked.def, &limbs);
        if tick == 0 {
            self.softs = Softs::new(&self.cooked.def, &bodies, &rigs);
        } else if !self.softs.is_empty() {
            self.step_softs(&mut bodies, &rigs, &limbs, teleported);
        }
        let soft_bodies = self.softs.states(&self.cooked.def);
        let now = CollisionWorld::new(self.cooked.clone(), bodies.clone());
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
        let probes = self.cooked.def.probes.iter().map(|probe| probes::read(&now, probe, None)).collect();
        self.frame =
            Arc::new(Frame { tick, bodies, characters, walkers, probes, events, rigs, limbs, soft_bodies });
    }
}
