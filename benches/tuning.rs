//! The budgets of the tuning loop: `cargo bench --bench tuning`. The exit status is 1 if one is missed.

#[path = "common/verdict.rs"]
mod verdict;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rigyard::editor::{Document, Edit, Editor, Intent, Target};
use rigyard::examples::EXAMPLES;
use rigyard::parts::Tick;
use rigyard::parts::field::Value;
use rigyard::project::Project;
use rigyard::sim::series::{Series, measured_objects};
use rigyard::sim::{Models, Scene, Timeline};

use verdict::{judge, median};

const TRIES: usize = 7;
const EDIT_MS: f64 = 250.0;
const HOUR_MB: f64 = 512.0;
/// For the three plots of a frame, out of the 16 ms that it has.
const PLOTS_MS: f64 = 2.0;

fn main() -> ExitCode {
    let within = [edit("Limbs"), edit("Character"), hour()];
    ExitCode::from(u8::from(within.contains(&false)))
}

fn project(title: &str) -> Project {
    EXAMPLES.iter().find(|example| example.title == title).expect("there is such an example").project()
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1000.0
}

/// From the edit until the editor shows the new run at the playhead, with its checks running as usual.
fn edit(title: &str) -> bool {
    let wait = |editor: &mut Editor, done: fn(&Editor) -> bool| {
        while !done(editor) {
            std::thread::sleep(Duration::from_micros(500));
            editor.poll();
        }
    };
    let (project, mut editor) = (project(title), Editor::new(Arc::new(|| {}), Vec::new()));
    let (models, tick) = (Models::of(&project), 10 * project.settings.tick_rate);
    editor.show(Document::new(project, models, None, title));
    editor.apply(Intent::PauseAt(tick));
    let time = |nth: usize| {
        wait(&mut editor, Editor::is_settled);
        let value = Value::Component(1, -9.8 + nth as f32 * 0.01);
        milliseconds(|| {
            editor.apply(Edit::SetField { target: Target::Settings, path: "settings.gravity".into(), value });
            wait(&mut editor, Editor::is_caught_up);
        })
    };
    judge(
        &format!("{title}: back at 10 s after an edit"),
        median((0..TRIES).map(time).collect()),
        EDIT_MS,
        "ms",
    )
}

fn hour() -> bool {
    let project = project("Playground");
    let (end, models) = (3600 * project.settings.tick_rate, Models::of(&project));
    let scene = Scene::new(Arc::new(project), models);
    let mut timeline = Timeline::of(&scene);
    let all: Vec<_> =
        measured_objects(&scene.def).into_iter().flat_map(|id| Series::all_of(&scene.def, id)).collect();
    let (mut highest, mut hashes) = (vec![f32::MIN; all.len()], Vec::new());

    let before = HELD.load(Relaxed);
    MOST_HELD.store(before, Relaxed);
    while timeline.tick() < end {
        timeline.step();
        let frame = timeline.frame();
        highest.iter_mut().zip(&all).for_each(|(high, series)| *high = high.max(series.sample(frame).value));
        if frame.tick % 9973 == 9972 {
            hashes.push((frame.tick, frame.state_hash()));
        }
    }
    let megabytes = (MOST_HELD.load(Relaxed) - before) as f64 / 1e6;
    let fits = judge("an hour of the playground, at its peak", megabytes, HOUR_MB, "MB");

    let curve = |series: &Series| timeline.recording().curve(*series, 0..=end, 600);
    let three = || milliseconds(|| all.iter().take(3).map(curve).collect::<Vec<_>>());
    println!("three plots of it, the first time: {:.2} ms", three());
    let is_fluid = judge("each frame after", median((0..TRIES).map(|_| three()).collect()), PLOTS_MS, "ms");
    let is_lost = |(series, high): &(&Series, &f32)| {
        curve(series).iter().map(|it| it.value).fold(f32::MIN, f32::max) < **high
    };
    let lost = all.iter().zip(&highest).filter(is_lost).count();
    println!("{lost} of {} signals lost their highest spike", all.len());

    let mut seek = |&(tick, hash): &(Tick, u64)| {
        (milliseconds(|| timeline.seek(tick)), timeline.frame().state_hash() == hash)
    };
    let seeks: Vec<_> = hashes.iter().rev().map(&mut seek).collect();
    let (slowest, wrong) =
        (seeks.iter().map(|it| it.0).fold(0.0, f64::max), seeks.iter().filter(|it| !it.1).count());
    println!(
        "{} seeks across it: the slowest took {slowest:.1} ms, and {wrong} gave another state",
        seeks.len()
    );
    fits && is_fluid && lost == 0 && wrong == 0
}

/// The bytes that are allocated, and the most that have been.
static HELD: AtomicUsize = AtomicUsize::new(0);
static MOST_HELD: AtomicUsize = AtomicUsize::new(0);

struct Weighing;

#[global_allocator]
static ALLOCATOR: Weighing = Weighing;

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Weighing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        MOST_HELD.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}
