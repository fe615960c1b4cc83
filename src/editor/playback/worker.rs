//! The thread that owns the timeline. It works in slices of one tick, so it always answers at once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::{Hand, Role, Run, Shared, State, with_take};
use crate::analysis::checks::{Watch, words};
use crate::analysis::problems::{self, Problem};
use crate::editor::Waker;
use crate::parts::{ObjectId, Take, Tick};
use crate::physics::{CookedDef, Frame, ShapeCache, Stage};
use crate::sim::{Scene, Timeline};

/// While paused, the run is recorded this many seconds from its start, so that plots, trails and
/// problems are there before the first play.
const LEAST_SECONDS: u32 = 5;
/// After an edit, the run is recorded again at most this many seconds past the playhead.
const MOST_SECONDS_AHEAD: u32 = 60;
/// Play that falls further behind than this slows down, and does not rush to catch up.
const MOST_LAG: Duration = Duration::from_millis(100);
/// How often a growing recording and its problems are published.
const REPORT_INTERVAL: Duration = Duration::from_millis(200);

/// During a drag the run is recorded this many seconds past the playhead before it is shown, so that
/// the path ahead is drawn whole.
const FORESEEN_SECONDS: u32 = 3;
/// It is shown with less of that path if it has taken this long.
const FORESIGHT_TIME: Duration = Duration::from_millis(150);
/// A drag's newer scenes wait this long for one to be shown. Else a steady drag would show none.
const DRAG_PATIENCE: Duration = Duration::from_millis(700);
/// For the baseline's checkpoints and frames, in bytes.
const BASELINE_BUDGET: usize = 128 << 20;

enum Task {
    Load(Arc<Scene>, Vec<Take>),
    /// Get to the playhead, and publish it with this character's move.
    Show(Tick, Option<ObjectId>),
    /// Get back to the playhead, to play on from it.
    Return(Tick),
    Record(Tick),
    /// Record toward a tick, and publish nothing yet.
    Foresee(Tick),
    Quit,
}

struct Loaded {
    scene: Arc<Scene>,
    timeline: Timeline,
    end_of_takes: Tick,
    /// Those that a longer run does not change.
    setup_problems: Vec<Problem>,
    problems: Arc<[Problem]>,
    /// What was last shown of this scene.
    shown: Option<(Tick, Option<ObjectId>)>,
    since: Instant,
    /// Each with its words.
    breaks: Vec<(Watch, String)>,
}

impl Loaded {
    /// Pauses play if a break's condition became true in the step from `before`.
    fn heed_breaks(&self, before: &Frame, shared: &Shared) {
        let now = self.timeline.frame();
        if let Some((_, words)) = self.breaks.iter().find(|(watch, _)| watch.onsets(before, now) > 0) {
            let mut state = shared.lock();
            if state.transport.playing && state.transport.playhead == now.tick {
                (state.transport.playing, state.broke) = (false, Some(words.clone()));
            }
        }
    }
}

struct Worker {
    role: Role,
    /// The tick that the recording is on its way to.
    goal: Tick,
    loaded: Option<Loaded>,
    revision: u64,
    shapes: ShapeCache,
    start_problems: Vec<Problem>,
    /// The last tick that any run of this project got to.
    horizon: Tick,
    /// When the next tick is to be played.
    due: Instant,
    reported: Instant,
    tick_cost: f32,
    stage_costs: Vec<(Stage, f32)>,
}

pub fn work(shared: &Shared, role: Role, waker: &Waker) {
    let now = Instant::now();
    let mut worker = Worker {
        role,
        goal: 0,
        loaded: None,
        revision: 0,
        shapes: ShapeCache::default(),
        start_problems: Vec::new(),
        horizon: 0,
        due: now,
        reported: now,
        tick_cost: 0.0,
        stage_costs: Stage::ALL.iter().map(|&stage| (stage, 0.0)).collect(),
    };
    loop {
        let task = worker.wait_for_task(shared, waker);
        if matches!(task, Task::Quit) {
            return;
        }
        // A fault in a solver must not take the window, and the unsaved project, with it.
        match catch_unwind(AssertUnwindSafe(|| worker.perform(task, shared))) {
            Ok(None) => continue,
            Ok(Some(run)) => shared.lock().run = Some(Arc::new(run)),
            Err(_) => {
                worker.loaded = None;
                let mut state = shared.lock();
                state.transport.playing = false;
                state.failure =
                    Some("The simulation stopped on an internal error; undo the last edit".into());
            }
        }
        waker();
    }
}

impl Worker {
    fn wait_for_task(&mut self, shared: &Shared, waker: &Waker) -> Task {
        let mut state = shared.lock();
        loop {
            if let Some(task) = self.next_task(&mut state) {
                return task;
            }
            state = if state.transport.playing && self.loaded.is_some() {
                let wait = self.due.saturating_duration_since(Instant::now());
                shared.changed.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0
            } else {
                state.idle = true;
                waker();
                shared.changed.wait(state).unwrap_or_else(PoisonError::into_inner)
            };
        }
    }

    fn next_task(&mut self, state: &mut State) -> Option<Task> {
        if state.quit {
            return Some(Task::Quit);
        }
        let unshown_for = (self.loaded.as_ref())
            .filter(|loaded| loaded.shown.is_none() && state.is_dragged && !state.transport.playing)
            .map(|loaded| loaded.since.elapsed());
        if unshown_for.is_none_or(|time| time > DRAG_PATIENCE)
            && std::mem::replace(&mut self.revision, state.revision) != state.revision
        {
            let saved = &state.scene.project.takes;
            let takes = state.live_take.as_ref().map_or_else(|| saved.clone(), |live| with_take(saved, live));
            return Some(Task::Load(state.scene.clone(), takes));
        }
        let loaded = self.loaded.as_mut()?;
        let (playhead, rate) = (state.transport.playhead, loaded.scene.def.settings.tick_rate);
        let traced = state.traced.filter(|_| !state.transport.playing);
        let foreseen = unshown_for.map_or(0, |_| playhead.saturating_add(FORESEEN_SECONDS * rate));
        let wanted = [loaded.end_of_takes, self.horizon, state.least_ticks, foreseen]
            .into_iter()
            .fold(LEAST_SECONDS * rate, Tick::max);
        let wanted = wanted.min(playhead.saturating_add(MOST_SECONDS_AHEAD * rate));
        self.goal =
            if loaded.scene.def.moves() || !loaded.scene.project.takes.is_empty() { wanted } else { 0 };
        let is_short = loaded.timeline.recording().last_tick() < self.goal;
        if is_short && unshown_for.is_some_and(|time| time < FORESIGHT_TIME) {
            return Some(Task::Foresee(wanted));
        }
        if loaded.shown != Some((playhead, traced)) {
            return Some(Task::Show(playhead, traced));
        }
        let now = Instant::now();
        if !state.transport.playing {
            return is_short.then_some(Task::Record(wanted));
        }
        if loaded.timeline.tick() != playhead {
            return Some(Task::Return(playhead));
        }
        if now < self.due {
            return None;
        }
        let interval = Duration::from_secs_f32(1.0 / (rate as f32 * state.transport.speed));
        self.due = if now > self.due + MOST_LAG { now } else { self.due } + interval;
        state.transport.playhead = playhead.saturating_add(1);
        if let Some(mut hand) = state.hand {
            if let Hand::Drive { steer, .. } = &mut hand {
                steer.jump |= std::mem::take(&mut state.jump_due);
            }
            let take = hand.record(state.live_take.take(), playhead);
            loaded.timeline.extend_takes(|takes| *takes = with_take(&state.scene.project.takes, &take));
            state.live_take = Some(take);
        } else if let Some((start, _)) = state.transport.looping.filter(|&(_, end)| playhead >= end) {
            state.transport.playhead = start;
        }
        Some(Task::Show(state.transport.playhead, None))
    }

    /// Does one slice of a task, and gives the run if there is news.
    fn perform(&mut self, task: Task, shared: &Shared) -> Option<Run> {
        let (Task::Show(tick, _) | Task::Return(tick) | Task::Record(tick) | Task::Foresee(tick)) = task
        else {
            if let Task::Load(scene, takes) = task {
                self.load(scene, takes);
            }
            return None;
        };
        let loaded = self.loaded.as_mut()?;
        let (started, before) = (Instant::now(), loaded.timeline.frame().clone());
        let arrived = loaded.timeline.seek_a_little(tick);
        if loaded.timeline.tick() == before.tick.saturating_add(1) {
            let follow =
                |mean: &mut f32, time: Duration| *mean += (time.as_secs_f32() * 1000.0 - *mean) * 0.05;
            follow(&mut self.tick_cost, started.elapsed());
            self.stage_costs
                .iter_mut()
                .for_each(|(stage, mean)| follow(mean, loaded.timeline.world().stage_time(*stage)));
            if matches!(task, Task::Show(..)) && loaded.shown.is_some() {
                loaded.heed_breaks(&before, shared);
            }
        }
        let recording = loaded.timeline.recording();
        self.horizon = self.horizon.max(recording.last_tick());
        let report_due = self.reported.elapsed() > REPORT_INTERVAL;
        let is_first = loaded.shown.is_none();
        let (moment, trace) = match task {
            Task::Show(_, traced) if arrived => {
                loaded.shown = Some((tick, traced));
                let trace = traced.and_then(|character| loaded.timeline.trace_move(character));
                (Arc::new(loaded.timeline.moment()), trace.map(Arc::new))
            }
            Task::Record(_) if arrived || report_due => {
                shared.lock().run.as_ref().map(|run| (run.moment.clone(), run.trace.clone()))?
            }
            _ => return None,
        };
        if self.role == Role::Baseline {
            self.reported = Instant::now();
        } else if report_due || is_first || !shared.lock().transport.playing {
            self.reported = Instant::now();
            let mut all = loaded.setup_problems.clone();
            all.extend(problems::during_run(&loaded.scene, loaded.timeline.world().cooked(), recording));
            all.sort_by_key(|problem| problem.severity);
            loaded.problems = all.into();
        }
        Some(Run {
            trace,
            scene: loaded.scene.clone(),
            moment,
            recording: recording.clone(),
            goal: self.goal,
            problems: loaded.problems.clone(),
            tick_cost: self.tick_cost,
            stage_costs: self.stage_costs.clone(),
        })
    }

    fn load(&mut self, scene: Arc<Scene>, takes: Vec<Take>) {
        let same_physics = self.loaded.take().filter(|loaded| loaded.scene.def == scene.def);
        let (timeline, looks_at_start) = match same_physics {
            Some(Loaded { mut timeline, .. }) => {
                timeline.set_takes(takes);
                (timeline, !self.start_problems.is_empty())
            }
            None => {
                (Timeline::new(Arc::new(CookedDef::new(scene.def.clone(), &mut self.shapes)), takes), true)
            }
        };
        let breaks = scene.project.breaks.iter().filter(|it| !it.disabled);
        let watch = |it: &crate::parts::Break| {
            Some((Watch::new(&scene, &it.on).ok()?, words::condition(&scene, &it.on)))
        };
        let mut timeline =
            if self.role == Role::Baseline { timeline.with_budget(BASELINE_BUDGET) } else { timeline };
        timeline.time_stages(true);
        let mut loaded = Loaded {
            since: Instant::now(),
            end_of_takes: scene.project.takes.iter().map(Take::end).max().unwrap_or(0),
            breaks: breaks.filter_map(watch).collect(),
            setup_problems: problems::in_scene(&scene),
            problems: Arc::default(),
            shown: None,
            scene,
            timeline,
        };
        if looks_at_start && self.role == Role::Main {
            loaded.timeline.seek(0);
            self.start_problems = problems::at_start(&loaded.scene, loaded.timeline.world().collision());
        }
        loaded.setup_problems.extend(self.start_problems.iter().cloned());
        self.loaded = Some(loaded);
    }
}
