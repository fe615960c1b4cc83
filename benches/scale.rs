//! The editor on a level of 2 million triangles, 10,000 nodes and 2,000 colliders:
//! `cargo bench --bench scale [-- --keep FOLDER]`. The exit status is 1 if a budget is missed.
//!
//! A frame is all that the window's thread does but for its calls to OpenGL: panels, tools, the draw
//! list, its culling and batching, and egui's tessellation. It is timed by that thread's processor time.

#[path = "common/clock.rs"]
mod clock;
#[path = "scale/level.rs"]
mod level;
#[path = "common/verdict.rs"]
mod verdict;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};
use rigyard::editor::{Action, Edit, Editor, Intent, poses};
use rigyard::parts::ObjectId;
use rigyard::render::DrawPlan;
use rigyard::ui::App;

use verdict::{judge, median};

/// The editor's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NODES: usize = 10_000;
const INSTANCES: usize = 1000;
const FRAMES: usize = 120;
const OPEN_SECONDS: f64 = 5.0;
const OPEN_MB: f64 = 1000.0;
const FRAME_MS: f64 = 4.0;
const EDIT_MS: f64 = 16.0;

fn main() -> ExitCode {
    let after = |flag: &str| std::env::args().skip_while(|it| it != flag).nth(1).map(PathBuf::from);
    if let Some(path) = after("--open") {
        let start = Instant::now();
        black_box(Window::of(&path));
        println!("{} {}", start.elapsed().as_secs_f64(), peak_megabytes());
        return ExitCode::SUCCESS;
    }
    let temporary = tempfile::tempdir().expect("there is a folder for temporary files");
    let folder = after("--keep").unwrap_or(temporary.path().to_owned());
    let paths = [NODES / 10, NODES / 2, NODES].map(|nodes| level::write(&folder, nodes));
    let furnished = level::with_prefabs(&paths[2], INSTANCES);
    let mut within: Vec<_> = paths.iter().chain([&furnished]).map(|path| open(path)).collect();
    for path in [&paths[2], &furnished] {
        println!("{}:", path.file_stem().unwrap_or_default().display());
        let window = &mut Window::of(path);
        within.extend([frames(window), edits(window)]);
    }
    ExitCode::from(u8::from(within.contains(&false)))
}

/// The most memory that this process has had. Only Linux tells.
fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
    kilobytes.map_or(f64::NAN, |it: f64| it * 1024.0 / 1e6)
}

/// In a process of its own, so that its memory is its own.
fn open(path: &Path) -> bool {
    let output =
        Command::new(std::env::current_exe().expect("it has a path")).arg("--open").arg(path).output();
    let text = String::from_utf8(output.expect("it starts again").stdout).expect("it prints text");
    let figures: Vec<f64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let name = path.file_stem().unwrap_or_default().display();
    judge(&format!("{name}, until all is ready"), figures[0], OPEN_SECONDS, "s")
        & (figures[1].is_nan() || judge(&format!("{name}, peak memory"), figures[1], OPEN_MB, "MB"))
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = clock::clock();
    work();
    (clock::clock() - start).as_secs_f64() * 1000.0
}

struct Window {
    context: egui::Context,
    app: App,
    draws: usize,
}

impl Window {
    fn of(path: &Path) -> Self {
        let context = egui::Context::default();
        let mut window = Self { app: App::new(&context, None, None), context, draws: 0 };
        window.editor().apply(Intent::Open(path.to_owned()));
        window.settle();
        window
    }

    fn editor(&mut self) -> &mut Editor {
        self.app.editor_mut()
    }

    fn named(&self, name: &str) -> ObjectId {
        let nodes = &self.app.editor().scene().nodes;
        nodes.iter().find(|node| node.object.name == name).expect("the level has it").object.id
    }

    /// With the pointer over the viewport, and its button down for as long as a gesture lasts.
    fn frame(&mut self) {
        let is_down = self.app.editor().document().in_gesture();
        let mut events = vec![egui::Event::PointerMoved(egui::pos2(900.0, 300.0))];
        if is_down != self.context.input(|input| input.pointer.any_down()) {
            let (pos, button) = (egui::pos2(1000.0, 1075.0), egui::PointerButton::Primary);
            events.insert(
                0,
                egui::Event::PointerButton { pos, button, pressed: is_down, modifiers: Default::default() },
            );
        }
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1920.0, 1080.0)));
        let mut output = self
            .context
            .run_ui(egui::RawInput { screen_rect, events, ..Default::default() }, |ui| self.app.show(ui));
        output.textures_delta.clear();
        black_box(self.context.tessellate(output.shapes, 1.0));
        self.draws = self.app.picture().map_or(0, |list| DrawPlan::new(list).draws());
    }

    fn settle(&mut self) {
        self.frame();
        while !self.app.editor().is_settled() {
            std::thread::sleep(Duration::from_millis(10));
            self.editor().poll();
        }
        self.frame();
    }

    /// Times frames at about 60 Hz, each after `act`.
    fn time(&mut self, what: &str, mut act: impl FnMut(&mut Editor, f32)) -> bool {
        let frame = |nth: usize| {
            std::thread::sleep(Duration::from_millis(12));
            milliseconds(|| {
                act(self.editor(), nth as f32);
                self.frame();
            })
        };
        let times: Vec<_> = (0..FRAMES).map(frame).collect();
        let slowest = times.iter().copied().fold(0.0, f64::max);
        judge(
            &format!("a frame while {what} ({} draws, slowest {slowest:.1} ms)", self.draws),
            median(times),
            FRAME_MS,
            "ms",
        )
    }
}

fn frames(window: &mut Window) -> bool {
    let mut within = window.time("orbiting", |editor, _| {
        let mut camera = editor.camera();
        camera.yaw += 0.01;
        editor.apply(Intent::SetCamera(camera));
    });
    for name in ["Collider 1001", "Tile 5000"] {
        let id = window.named(name);
        window.editor().apply(Intent::Select(vec![id]));
        let scene = window.editor().scene().clone();
        within &= window.time(&format!("dragging {name}"), |editor, nth| {
            let moved = poses::shifted(scene.node(id).expect("it is there"), Vec3::X * (nth + 1.0) * 0.01);
            editor.apply(Intent::Preview(Edit::SetTransforms(vec![moved])));
        });
        window.editor().apply(Intent::Commit);
        window.settle();
    }
    let body = window.named("Collider 1000");
    window.editor().apply(Intent::Select(vec![body]));
    window.editor().apply(Action::PlayPause);
    within &= window.time("playing", |_, _| {});
    window.editor().apply(Intent::PauseAt(0));
    within
}

fn edits(window: &mut Window) -> bool {
    window.settle();
    let pick = |nth: usize| {
        let (editor, at) = (window.app.editor(), Vec2::new(nth as f32 / 50.0 * 0.4 + 0.3, 0.5));
        milliseconds(|| {
            _ = black_box(
                editor.pick(editor.lens().ray(editor.lens().size * at)).expect("the level is there"),
            )
        })
    };
    let mut within =
        judge("picking, the slowest of 50", (0..50).map(pick).fold(0.0, f64::max), EDIT_MS, "ms");
    let (id, scene) = (window.named("Collider 1001"), window.editor().scene().clone());
    let moved = Edit::SetTransforms(vec![poses::shifted(scene.node(id).expect("it is there"), Vec3::Y)]);
    for edit in [moved, Edit::Duplicate(vec![id]), Edit::Delete(vec![window.named("Tile 5000")])] {
        let mut timed = |intent: Intent| {
            let time = milliseconds(|| window.editor().apply(intent));
            let frame = milliseconds(|| window.frame());
            window.settle();
            [time, frame]
        };
        let times: Vec<_> =
            (0..5).map(|_| [timed(edit.clone().into()), timed(Action::Undo.into())]).collect();
        for (nth, what) in [edit.label(), format!("undo {}", edit.label())].iter().enumerate() {
            let [time, frame] = [0, 1].map(|part| median(times.iter().map(|pair| pair[nth][part]).collect()));
            within &= judge(&format!("{what} (and {frame:.1} ms for the next frame)"), time, EDIT_MS, "ms");
        }
    }
    within
}
