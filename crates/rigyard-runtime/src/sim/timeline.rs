//! A run that can be stepped and sought, on the calling thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec3;

use super::checkpoints::Checkpoints;
use super::script::first_difference;
use super::{Recording, Scene, Script};
use rigyard_core::parts::{ObjectId, Take, Tick};
use rigyard_core::soft::SoftShape;
use rigyard_core::{CollisionWorld, Contact, CookedDef, Frame, MoveTrace, Rigs, ShapeCache, World};

/// For checkpoints and recorded frames, half each, in bytes.
const MEMORY_BUDGET: usize = 384 << 20;
const STRAIGHT_BUDGET: usize = 1 << 20;

/// One tick, in full.
pub struct Moment {
    pub frame: Arc<Frame>,
    pub contacts: Vec<Contact>,
    pub world: CollisionWorld,
    pub rigs: Rigs,
    pub soft_shapes: Vec<SoftShape>,
}

impl Moment {
    /// Its frame, with each of some limbs settled on a target at once. `None` if an object has no
    /// working limb, or a target is not finite.
    pub fn preview_limbs(&self, targets: &[(ObjectId, Vec3)]) -> Option<Arc<Frame>> {
        self.rigs.preview(&self.world, &self.frame, targets).map(Arc::new)
    }
}

pub struct Timeline {
    world: World,
    script: Script,
    checkpoints: Checkpoints,
    recording: Recording,
    budget: usize,
}

impl Timeline {
    pub fn new(cooked: Arc<CookedDef>, takes: Vec<Take>) -> Self {
        let world = World::new(cooked);
        let mut recording = Recording::default();
        recording.offer(world.frame(), &world.cooked().def, MEMORY_BUDGET);
        let checkpoints = Checkpoints::new(world.clone());
        Self { world, script: Script::new(takes), checkpoints, recording, budget: MEMORY_BUDGET }
    }

    pub fn of(scene: &Scene) -> Self {
        Self::new(
            Arc::new(CookedDef::new(scene.def.clone(), &mut ShapeCache::default())),
            scene.project.takes.clone(),
        )
    }

    pub fn with_budget(self, bytes: usize) -> Self {
        Self { budget: bytes, ..self }
    }

    pub fn time_stages(&mut self, on: bool) {
        self.checkpoints.worlds_mut().chain([&mut self.world]).for_each(|world| world.time_stages(on));
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn tick(&self) -> Tick {
        self.world.tick()
    }

    pub fn frame(&self) -> &Arc<Frame> {
        self.world.frame()
    }

    pub fn moment(&self) -> Moment {
        let mut contacts: Vec<_> = self.world.contacts().collect();
        contacts.sort_by_key(|contact| contact.colliders);
        Moment {
            frame: self.frame().clone(),
            contacts,
            world: self.world.collision().clone(),
            rigs: self.world.rigs().clone(),
            soft_shapes: self.world.soft_shapes(),
        }
    }

    /// For a run that never seeks back. It keeps little more than its events.
    pub fn straight(scene: &Scene) -> Self {
        Self::of(scene).with_budget(STRAIGHT_BUDGET)
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    pub fn checkpoint_count(&self) -> usize {
        self.checkpoints.len()
    }

    pub fn takes(&self) -> &[Take] {
        self.script.takes()
    }

    /// For adding to the takes from the current tick on. What was recorded beyond it must then be forgotten.
    pub(crate) fn script_mut(&mut self) -> &mut Script {
        &mut self.script
    }

    pub fn step(&mut self) {
        // The web has no clock.
        let start = (!cfg!(target_os = "unknown")).then(Instant::now);
        self.script.step(&mut self.world);
        let work = start.map_or(Duration::ZERO, |start| start.elapsed());
        self.recording.offer(self.world.frame(), &self.world.cooked().def, self.budget / 2);
        self.checkpoints.offer(&self.world, work, self.budget / 2);
    }

    pub fn seek(&mut self, tick: Tick) {
        while !self.seek_a_little(tick) {}
    }

    /// Takes one step of a seek, so that a caller can give up on a long one. True once it is there.
    pub fn seek_a_little(&mut self, tick: Tick) -> bool {
        let (now, checkpoint) = (self.tick(), self.checkpoints.up_to(tick));
        if now > tick || checkpoint.tick() > now + 1 {
            self.world = checkpoint.clone();
        } else if now < tick {
            self.step();
        }
        self.tick() == tick
    }

    /// How a character came to where it is at the current tick. The move is made again in a copy of
    /// the world, so a run pays nothing for it. `None` at tick 0, and for what is not a character.
    pub fn trace_move(&self, object: ObjectId) -> Option<MoveTrace> {
        let cooked = self.world.cooked();
        let body = cooked.body_of(object).filter(|&body| cooked.def.character(body).is_some())?;
        let mut world = self.checkpoints.up_to(self.tick().checked_sub(1)?).clone();
        let mut script = self.script.clone();
        while world.tick() + 1 < self.tick() {
            script.step(&mut world);
        }
        script.step_with(&mut world, &[], Some(body))
    }

    /// Replaces the inputs, and forgets the run from the first tick at which they differ. If the
    /// timeline was past that tick, it goes back to before it.
    pub fn set_takes(&mut self, takes: Vec<Take>) {
        let first = first_difference(self.takes(), &takes);
        self.script.edit(|old| *old = takes);
        if let Some(tick) = first {
            self.forget_after(tick);
        }
    }

    /// Lets `change` add to the inputs from the current tick on, as a hand that is still moving does.
    pub fn extend_takes(&mut self, change: impl FnOnce(&mut Vec<Take>)) {
        self.script.edit(change);
        self.forget_after(self.tick());
    }

    pub(crate) fn forget_after(&mut self, tick: Tick) {
        self.checkpoints.forget_after(tick);
        self.recording.truncate(tick);
        if self.tick() > tick {
            self.seek_a_little(tick);
        }
    }
}
