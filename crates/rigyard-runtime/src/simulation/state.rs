//! A simulation's state, its steps, and how it finds the object behind a handle.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rigyard_core::geometry::{QuickMap, Trs};
use rigyard_core::parts::quantity::Quantity;
use rigyard_core::parts::{Input, InstanceId, ObjectId, PrefabName, Spawn, Take, Tick};
use rigyard_core::{Action, Command, CookedDef, ObjectRows, Rows, ShapeCache, World};

use super::run::Run;
use super::{Asset, Error, Handle, History, SimulationError};
use crate::project::{Project, spawns};
use crate::sim::{Models, Scene, SceneNode};

/// Tells one simulation's handles from another's.
static NEXT_TAG: AtomicU32 = AtomicU32::new(0);

/// A project being simulated, with the solvers and the results of the editor.
///
/// ```
/// # std::env::set_current_dir("../..").unwrap();
/// let mut run = rigyard_runtime::Simulation::open("projects/playground.ron")?;
/// run.seek(120);
/// let ball = run.object("Rubber ball").expect("the playground has one");
/// println!("after two seconds it is at {:?}", ball.position);
/// # Ok::<(), rigyard_runtime::Error>(())
/// ```
///
/// Input takes effect in the next [`step`](Self::step). Units are metres, seconds and radians, in world axes.
pub struct Simulation {
    pub(super) tag: u32,
    pub(super) history: History,
    pub(super) run: Run,
    pub(super) level: Arc<Scene>,
    /// The level's project, with the prefabs that the game has added, and the models of both.
    pub(super) project: Project,
    pub(super) models: Models,
    /// For each of the project's prefabs.
    pub(super) prefabs: Vec<CookedPrefab>,
    /// Every copy that a handle or an event can still name.
    pub(super) copies: QuickMap<InstanceId, SpawnedCopy>,
    pub(super) last_instance: InstanceId,
    /// What the game has asked for since the last step.
    pub(super) pending: Vec<Command>,
    /// The copies that those commands spawn, or with `false` despawn.
    pub(super) arriving: QuickMap<InstanceId, bool>,
    /// Those that the last step despawned. Its events still name them.
    departed: Vec<InstanceId>,
    /// The first tick that the game has recorded nothing for.
    recorded_until: Tick,
    /// Buffers for handed-in poses that no pending command holds.
    pub(super) spare_poses: Vec<Arc<[Trs]>>,
}

pub(super) struct CookedPrefab {
    pub scene: Arc<Scene>,
    pub cooked: Arc<CookedDef>,
}

pub(super) struct SpawnedCopy {
    pub prefab: usize,
    pub spawn: Spawn,
}

/// An object, as the level or its prefab has it.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub id: ObjectId,
    pub scene: &'a Scene,

    /// In the definition of `scene`.
    pub rows: &'a ObjectRows,
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Simulation {
    /// Opens a `.ron` project, or a `.gltf`, `.glb` or `.vrm` file with the physics that it has, at tick 0 and with
    /// [`History::Full`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::new(&Asset::open(path)?, History::Full))
    }

    /// Starts a level at tick 0. Any takes that it has replay, and the game's input overrules them.
    pub fn new(level: &Asset, history: History) -> Self {
        let (scene, project) = (&level.scene, Project::clone(&level.scene.project));
        let copy = |(instance, spawn): (InstanceId, &Spawn)| {
            let prefab = project.prefabs.iter().position(|it| it.name == spawn.prefab)?;
            Some((instance, SpawnedCopy { prefab, spawn: spawn.clone() }))
        };
        let copies: QuickMap<_, _> = spawns(&project.takes).filter_map(copy).collect();
        let mut simulation = Self {
            tag: NEXT_TAG.fetch_add(1, Ordering::Relaxed),
            history,
            run: Run::new(cook(scene), project.takes.clone(), history),
            level: scene.clone(),
            models: scene.models.clone(),
            project,
            prefabs: Vec::new(),
            last_instance: copies.keys().copied().max().unwrap_or(InstanceId::LEVEL),
            copies,
            pending: Vec::new(),
            arriving: QuickMap::default(),
            departed: Vec::new(),
            recorded_until: 0,
            spare_poses: Vec::new(),
        };
        for (prefab, scene) in scene.project.prefabs.iter().zip(&level.prefabs) {
            simulation.keep_prefab(prefab.name.clone(), scene.clone());
        }
        simulation
    }

    pub(super) fn keep_prefab(&mut self, name: PrefabName, scene: Arc<Scene>) {
        let cooked = cook(&scene);
        self.run.script_mut().add_prefab(name, cooked.clone());
        self.prefabs.push(CookedPrefab { scene, cooked });
    }

    /// How many ticks have been simulated to get here.
    pub fn tick(&self) -> u32 {
        self.world().tick()
    }

    /// How many ticks make a second.
    pub fn tick_rate(&self) -> u32 {
        self.project.settings.tick_rate
    }

    /// A hash of the current state. `rigyard run --json` prints it in hexadecimal.
    pub fn state_hash(&self) -> u64 {
        self.world().frame().state_hash()
    }

    /// Simulates one tick, with the input that has been given since the last.
    ///
    /// After a seek back, steps replay what the game did from there. The first step that has new input drops the
    /// rest of that, and the recording goes on from there.
    pub fn step(&mut self) {
        if self.history != History::Off && !self.pending.is_empty() {
            self.record_pending();
        }
        match &mut self.run {
            Run::Rewindable(timeline) => timeline.seek(timeline.tick().saturating_add(1)),
            Run::Forward { world, script } => {
                script.step_with(world, if self.history == History::Off { &self.pending } else { &[] }, None);
                self.departed.drain(..).for_each(|instance| _ = self.copies.remove(&instance));
                // A recording needs to know the prefab of every copy.
                let gone =
                    self.arriving.iter().filter(|(_, arrives)| !**arrives && self.history == History::Off);
                self.departed.extend(gone.map(|(instance, _)| instance));
            }
        }
        self.drop_pending();
    }

    /// Goes to a tick, forward or back. The state there does not depend on the way to it.
    ///
    /// Only a simulation with [`History::Full`] can go back. Any other stays where it is, which
    /// [`try_seek`](Self::try_seek) reports.
    pub fn seek(&mut self, tick: u32) {
        _ = self.try_seek(tick);
    }

    /// As [`seek`](Self::seek). Going back drops any input that has been given since the last step.
    pub fn try_seek(&mut self, tick: u32) -> Result<(), SimulationError> {
        if tick > self.tick() {
            self.step();
        }
        match &mut self.run {
            Run::Rewindable(timeline) if tick != timeline.tick() => {
                timeline.seek(tick);
                self.drop_pending();
            }
            Run::Forward { world, .. } if tick < world.tick() => {
                return Err(SimulationError::NoHistory { call: "seeking back", needed: "History::Full" });
            }
            _ => (self.tick()..tick).for_each(|_| self.step()),
        }
        Ok(())
    }

    /// Turns the pending commands into takes, which the step then plays as any replay will.
    fn record_pending(&mut self) {
        let tick = self.tick();
        if std::mem::replace(&mut self.recorded_until, tick + 1) > tick {
            self.run.cut(self.project.takes.len(), tick);
        }
        let script = self.run.script_mut();
        for command in &self.pending {
            if let Action::Spawn(_) = command.action {
                let input = Input::Spawn(self.copies[&command.object.instance()].spawn.clone());
                script.push(Take { object: command.object, start: tick, input });
            }
            script.record(command, tick);
        }
        if let Run::Rewindable(timeline) = &mut self.run {
            timeline.forget_after(tick);
        }
    }

    fn drop_pending(&mut self) {
        self.arriving.clear();
        for command in self.pending.drain(..) {
            if let Action::Pose(buffer) = command.action {
                self.spare_poses.push(buffer);
            }
        }
    }

    pub(super) fn world(&self) -> &World {
        self.run.world()
    }

    pub(super) fn handle(&self, object: ObjectId) -> Handle {
        Handle { simulation: self.tag, object }
    }

    /// Any object that the simulation still knows, in the world or not.
    pub(super) fn look_up(&self, id: ObjectId) -> Option<Found<'_>> {
        let (scene, cooked) = match id.instance() {
            InstanceId::LEVEL => (&self.level, self.world().cooked()),
            instance => {
                let prefab = &self.prefabs[self.copies.get(&instance)?.prefab];
                (&prefab.scene, &prefab.cooked)
            }
        };
        Some(Found { id, scene, rows: cooked.rows_of(id.local()) })
    }

    pub(super) fn name_of(&self, id: ObjectId) -> &str {
        self.look_up(id).map_or("(gone)", |found| found.name())
    }

    /// An object that can be given input: one that will be in the world in the next step.
    pub(super) fn to_command(
        &self,
        Handle { simulation, object }: Handle,
    ) -> Result<Found<'_>, SimulationError> {
        let is_there = self
            .arriving
            .get(&object.instance())
            .copied()
            .unwrap_or_else(|| self.world().frame().has(object));
        self.look_up(object)
            .filter(|_| is_there && simulation == self.tag)
            .ok_or(SimulationError::StaleHandle)
    }

    /// An object that is in the world now, and the rows of its instance there.
    pub(super) fn to_read(&self, handle: Handle) -> Result<(Found<'_>, &Rows), SimulationError> {
        let instance =
            self.world().frame().instance(handle.object.instance()).filter(|_| handle.simulation == self.tag);
        match self.look_up(handle.object).zip(instance) {
            Some((found, instance)) => Ok((found, &instance.rows)),
            None => {
                Err(SimulationError::NotYetSpawned { object: self.to_command(handle)?.name().to_owned() })
            }
        }
    }
}

fn cook(scene: &Scene) -> Arc<CookedDef> {
    Arc::new(CookedDef::new(scene.def.clone(), &mut ShapeCache::default()))
}

impl<'a> Found<'a> {
    /// Most input needs only the rows, so this is looked up when it is wanted.
    pub(super) fn node(&self) -> &'a SceneNode {
        self.scene.node(self.id.local()).expect("handles are made only of a scene's own nodes")
    }

    pub(super) fn name(&self) -> &'a str {
        self.scene.name(self.id.local())
    }

    /// Another object of the same level or copy, by its id there.
    pub(super) fn sibling(&self, local: ObjectId) -> ObjectId {
        self.id.instance().object(local)
    }

    pub(super) fn is_not(&self, needed: &'static str) -> SimulationError {
        SimulationError::WrongKind { object: self.name().to_owned(), needed }
    }

    pub(super) fn has_no(&self, kind: &'static str, name: &str) -> SimulationError {
        SimulationError::UnknownName { object: self.name().to_owned(), kind, name: name.to_owned() }
    }

    pub(super) fn check_length(&self, needed: usize, given: usize) -> Result<(), SimulationError> {
        let wrong = || SimulationError::WrongLength { object: self.name().to_owned(), needed, given };
        (needed == given).then_some(()).ok_or_else(wrong)
    }

    /// Holds numbers to the range that a project file allows them, so that a recording always opens.
    pub(super) fn check(
        &self,
        field: &'static str,
        quantity: Quantity,
        numbers: &[f32],
    ) -> Result<(), SimulationError> {
        let checked = numbers.iter().try_for_each(|&number| quantity.check(number));
        checked.map_err(|fault| SimulationError::BadNumber { object: self.name().to_owned(), field, fault })
    }

    /// A quaternion of any length but zero, made a unit one.
    pub(super) fn rotation(&self, rotation: [f32; 4]) -> Result<glam::Quat, SimulationError> {
        let fault = || format!("is {rotation:?}, but must be a finite quaternion that is not zero");
        let unit = glam::Vec4::from(rotation).try_normalize().map(glam::Quat::from_vec4);
        unit.ok_or_else(|| SimulationError::BadNumber {
            object: self.name().to_owned(),
            field: "rotation",
            fault: fault(),
        })
    }

    /// The first model at or under it that has bones.
    pub(super) fn skeleton(&self) -> Result<&'a rigyard_core::SkeletonDef, SimulationError> {
        self.scene
            .skeleton_under(self.id.local())
            .ok_or_else(|| self.is_not("a model with bones, or above one"))
    }
}
