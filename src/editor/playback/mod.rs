//! The run, simulated on a thread of its own. The editor says where it wants the playhead, and the
//! worker publishes immutable moments.

mod live;
mod worker;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub use live::{Hand, with_take};

use super::Waker;
use crate::analysis::problems::Problem;
use crate::parts::{ObjectId, Take, Tick};
use crate::physics::MoveTrace;
use crate::sim::{Moment, Recording, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transport {
    pub playhead: Tick,
    pub playing: bool,
    /// Simulated seconds in a real one.
    pub speed: f32,
    /// On reaching the second tick, play goes back to the first.
    pub looping: Option<(Tick, Tick)>,
}

impl Default for Transport {
    fn default() -> Self {
        Self { playhead: 0, playing: false, speed: 1.0, looping: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Main,
    /// It follows the main run's playhead, within less memory, and is not searched for problems.
    Baseline,
}

/// What the worker has found out about one scene.
#[derive(Clone)]
pub struct Run {
    /// Just after an edit this is still the scene from before it.
    pub scene: Arc<Scene>,
    pub moment: Arc<Moment>,
    pub recording: Recording,
    /// The tick that the recording is on its way to.
    pub goal: Tick,
    pub problems: Arc<[Problem]>,
    /// The move that was asked for with [`Playback::trace`], while the run is paused.
    pub trace: Option<Arc<MoveTrace>>,
    /// The recent mean, in milliseconds.
    pub tick_cost: f32,
    /// The same for each stage of the solvers, which leaves out the recording.
    pub stage_costs: Vec<(crate::physics::Stage, f32)>,
}

struct State {
    transport: Transport,
    scene: Arc<Scene>,
    /// Counts the times that the scene was set.
    revision: u64,
    /// The scene is one of many that a drag is making.
    is_dragged: bool,
    /// The run is recorded at least this far, if that is near enough to the playhead.
    least_ticks: Tick,
    /// The condition that has just paused play.
    broke: Option<String>,
    hand: Option<Hand>,
    /// What the hand has done so far.
    live_take: Option<Take>,
    /// A jump is kept until a tick has seen it, however short the press.
    jump_due: bool,
    traced: Option<ObjectId>,
    run: Option<Arc<Run>>,
    /// The worker has done all that was asked of it.
    idle: bool,
    failure: Option<String>,
    quit: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Playback {
    shared: Arc<Shared>,
}

impl Playback {
    pub fn new(scene: Arc<Scene>, role: Role, waker: Waker) -> Self {
        let state = State {
            transport: Transport::default(),
            scene,
            revision: 1,
            is_dragged: false,
            least_ticks: 0,
            broke: None,
            hand: None,
            live_take: None,
            jump_due: false,
            traced: None,
            run: None,
            idle: false,
            failure: None,
            quit: false,
        };
        let shared = Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new() });
        let theirs = shared.clone();
        std::thread::spawn(move || worker::work(&theirs, role, &waker));
        Self { shared }
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.shared.lock();
        state.idle = false;
        self.shared.changed.notify_all();
        change(&mut state)
    }

    /// The transport and the run, as they stand together.
    pub fn read(&self) -> (Transport, Option<Arc<Run>>) {
        let state = self.shared.lock();
        (state.transport, state.run.clone())
    }

    pub fn is_idle(&self) -> bool {
        self.shared.lock().idle
    }

    /// Why the simulation stopped, once.
    pub fn take_failure(&self) -> Option<String> {
        self.shared.lock().failure.take()
    }

    /// Why a break paused play, once.
    pub fn take_break(&self) -> Option<String> {
        self.shared.lock().broke.take()
    }

    /// Keeps up with another run's playhead and its last tick.
    pub fn follow(&self, playhead: Tick, last: Tick) {
        let state = self.shared.lock();
        if (state.transport.playhead, state.least_ticks) != (playhead, last) {
            drop(state);
            self.change(|state| (state.transport.playhead, state.least_ticks) = (playhead, last));
        }
    }

    pub fn steer(&self, change: impl FnOnce(&mut Transport)) {
        self.change(|state| change(&mut state.transport));
    }

    /// The run is simulated again up to the playhead, unless the physics are the same.
    pub fn set_scene(&self, scene: &Arc<Scene>, is_dragged: bool) {
        self.shared.lock().is_dragged = is_dragged;
        if !Arc::ptr_eq(&self.shared.lock().scene, scene) {
            self.change(|state| {
                state.scene = scene.clone();
                state.revision += 1;
            });
        }
    }

    /// Starts or goes on with a live input, and plays.
    pub fn hold(&self, hand: Hand) {
        self.change(|state| {
            state.transport.playing |= state.hand.is_none();
            state.jump_due |= matches!(hand, Hand::Drive { steer, .. } if steer.jump);
            state.hand = Some(hand);
        });
    }

    /// Asks for the story of a character's move at the playhead, or for none.
    pub fn trace(&self, character: Option<ObjectId>) {
        if self.shared.lock().traced != character {
            self.change(|state| state.traced = character);
        }
    }

    /// Ends the live input, and gives what it recorded. It stays in the run until the next scene.
    pub fn release(&self) -> Option<Take> {
        self.change(|state| {
            (state.hand, state.jump_due) = (None, false);
            state.live_take.take()
        })
    }

    /// Ends the live input, and takes it out of the run again.
    pub fn discard_live_input(&self) {
        if self.release().is_some() {
            self.change(|state| state.revision += 1);
        }
    }
}

impl Drop for Playback {
    fn drop(&mut self) {
        self.change(|state| state.quit = true);
    }
}
