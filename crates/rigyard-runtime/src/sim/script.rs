//! A run's takes, turned into each tick's commands, and a game's commands, turned into takes.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use rigyard_core::geometry::QuickMap;
use rigyard_core::parts::{Input, ObjectId, PrefabName, Take, Tick};
use rigyard_core::{Action, BodyIndex, Command, CookedDef, MoveTrace, World};

/// A step costs only as much as the takes that act in it, however long the run is.
#[derive(Clone, Default)]
pub struct Script {
    takes: Vec<Take>,
    /// The takes' places, in the order of their starts.
    by_start: Vec<usize>,
    /// The tick that `begun` and `active` are for. `None` after the takes have been replaced.
    cursor: Option<Tick>,
    /// How many of `by_start` have begun.
    begun: usize,
    /// In order, those that have begun and had not ended before the cursor. One that ends at it may yet be extended.
    active: Vec<usize>,
    /// For a world that places copies itself.
    prefabs: Vec<(PrefabName, Arc<CookedDef>)>,
    /// The stream that each object's samples of each kind were last recorded to.
    streams: QuickMap<(ObjectId, Discriminant<Action>), usize>,
    commands: Vec<Command>,
}

impl Script {
    pub fn new(takes: Vec<Take>) -> Self {
        let mut script = Self { takes, ..Self::default() };
        script.index();
        script
    }

    pub fn takes(&self) -> &[Take] {
        &self.takes
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Vec<Take>)) {
        change(&mut self.takes);
        self.index();
    }

    fn index(&mut self) {
        self.by_start = (0..self.takes.len()).collect();
        self.by_start.sort_by_key(|&at| self.takes[at].start);
        self.streams.clear();
        self.cursor = None;
    }

    pub(crate) fn add_prefab(&mut self, name: PrefabName, cooked: Arc<CookedDef>) {
        self.prefabs.push((name, cooked));
    }

    pub fn step(&mut self, world: &mut World) {
        self.step_with(world, &[], None);
    }

    /// Steps a world with the takes' commands and then `more`. Tells how the character with the body `traced` moved.
    pub fn step_with(
        &mut self,
        world: &mut World,
        more: &[Command],
        traced: Option<BodyIndex>,
    ) -> Option<MoveTrace> {
        let tick = world.tick();
        self.move_cursor(tick);
        for take in self.active.iter().map(|&at| &self.takes[at]) {
            let Some(mut command) = Command::of(take, tick) else { continue };
            if let Input::Spawn(spawn) = &take.input {
                let prefab = self.prefabs.iter().find(|(name, _)| *name == spawn.prefab);
                command.action = Action::Spawn(prefab.map(|(_, cooked)| (cooked.clone(), spawn.pose())));
            }
            self.commands.push(command);
        }
        if self.commands.is_empty() {
            return world.step_tracing(more, traced);
        }
        self.commands.extend_from_slice(more);
        let trace = world.step_tracing(&self.commands, traced);
        self.commands.clear();
        trace
    }

    fn move_cursor(&mut self, tick: Tick) {
        if self.cursor.replace(tick).is_none_or(|last| last > tick) {
            self.begun = 0;
            self.active.clear();
        }
        let begun =
            self.begun + self.by_start[self.begun..].partition_point(|&at| self.takes[at].start <= tick);
        self.active.extend(&self.by_start[self.begun..begun]);
        self.active.retain(|&at| self.takes[at].end() >= tick);
        if std::mem::replace(&mut self.begun, begun) != begun {
            self.active.sort_unstable();
        }
    }

    /// Adds a take that starts at or after every tick that has been stepped from since the last seek back.
    pub(crate) fn push(&mut self, take: Take) {
        let at = self.by_start.partition_point(|&other| self.takes[other].start <= take.start);
        if at < self.begun {
            self.cursor = None;
        }
        self.by_start.insert(at, self.takes.len());
        self.takes.push(take);
    }

    /// Keeps a command that is given at `tick`. A sample goes on the end of its object's stream, if that ran up
    /// to this tick. Spawns and grabs are not kept: a command does not say all that their takes do.
    pub(crate) fn record(&mut self, Command { object, action }: &Command, tick: Tick) {
        let input = match action {
            Action::Spawn(_) | Action::Grab { .. } => return,
            // Only rules give these, and a replay has the same rules.
            Action::Route(_) | Action::SetMotor(_) | Action::BreakJoints | Action::Appear(_) => return,
            Action::SetFlag(flag) => Input::SetFlag(flag.clone()),
            Action::Despawn => Input::Despawn,
            Action::Teleport(teleport) => Input::Teleport(teleport.clone()),
            Action::Disable => Input::Disable,
            Action::Enable => Input::Enable,
            Action::ChangeLayer(layer) => {
                Input::ChangeLayer(rigyard_core::parts::ChangeLayer { layer: layer.clone() })
            }
            Action::Push(push) => Input::Push(push.clone()),
            Action::Release => Input::Release,
            Action::SetWeight(weight) => Input::SetWeight(weight.clone()),
            Action::PlayClip(clip) => Input::PlayClip(clip.clone()),
            Action::StopClip(stop) => Input::StopClip(stop.clone()),
            Action::SetRagdoll(to) => Input::SetRagdoll(to.clone()),
            Action::Drive(_) => Input::Drive(Default::default()),
            Action::Move(_) => Input::Move(Default::default()),
            Action::Aim(_) => Input::Aim(Default::default()),
            Action::Pose(_) => Input::Pose(Default::default()),
        };
        let mut take = Take { object: *object, start: tick, input };
        if action.is_streamed() {
            let key = (*object, discriminant(action));
            let open =
                self.streams.get(&key).map(|&at| &mut self.takes[at]).filter(|open| open.end() == tick);
            if open.is_some_and(|open| append(&mut open.input, action)) {
                return;
            }
            append(&mut take.input, action);
            self.streams.insert(key, self.takes.len());
        }
        self.push(take);
    }
}

/// Adds one tick to a stream. False if the sample is of another shape than the stream's.
fn append(stream: &mut Input, sample: &Action) -> bool {
    match (stream, sample) {
        (Input::Drive(drive), &Action::Drive(steer)) => drive.append(steer, 1),
        (Input::Move(places), &Action::Move(place)) | (Input::Aim(places), &Action::Aim(place))
            if places.ticks() == 0 || places.has_rotations() == place.1.is_some() =>
        {
            places.push(place)
        }
        (Input::Pose(poses), Action::Pose(bones)) => poses.push(bones),
        _ => return false,
    }
    true
}

/// The first tick at which two lists of takes may give different commands. Takes that act in one tick do so in
/// their order, so any that is not in the same place in both counts.
pub(super) fn first_difference(old: &[Take], new: &[Take]) -> Option<Tick> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    old[..old.len() - tail].iter().chain(&new[..new.len() - tail]).map(|take| take.start).min()
}
