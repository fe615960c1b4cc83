//! The time budgets of loading, seeking and stepping: `cargo bench --bench budgets [NAME]`.
//!
//! Every figure is the best of several tries, so other work on the machine adds little to it. The exit
//! status is 1 if a budget is missed.

#[path = "budgets/audit.rs"]
mod audit;
#[path = "budgets/chains.rs"]
mod chains;
#[path = "common/clock.rs"]
mod clock;
#[path = "budgets/feet.rs"]
mod feet;
#[path = "budgets/game.rs"]
mod game;
#[path = "budgets/ragdolls.rs"]
mod ragdolls;
#[path = "common/threads.rs"]
mod threads;
#[expect(dead_code, reason = "these figures are the best of several, not medians")]
#[path = "common/verdict.rs"]
mod verdict;
#[path = "budgets/walkers.rs"]
mod walkers;
#[path = "budgets/ways.rs"]
mod ways;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use glam::{Vec3, vec3};
use rigyard::analysis::Progress;
use rigyard::analysis::fit::{self, FitCache};
use rigyard::examples::EXAMPLES;
use rigyard::parts::*;
use rigyard::physics::Status;

use rigyard::project::{Object, Project};
use rigyard::sim::{Models, Scene, Timeline};

use threads::on_one_thread;
use verdict::judge;

const TRIES: usize = 5;
const READY_MS: f64 = 1000.0;
const SEEK_MS: f64 = 50.0;
const OVER_BARE: f64 = 1.3;
const BODIES: usize = 2000;

fn main() -> ExitCode {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let benches = [
        ("ready", ready as fn() -> bool),
        ("seek", seek),
        ("tick", tick),
        ("chains", chains::budget),
        ("ragdolls", || on_one_thread(ragdolls::budget)),
        ("fit", fitting),
        ("walkers", walkers::budget),
        ("feet", || on_one_thread(feet::budget)),
        ("ways", || on_one_thread(ways::budget)),
        ("game", game::report),
        ("audit", audit::budgets),
    ];
    let missed = benches.iter().filter(|(name, bench)| name.contains(&wanted) && !bench()).count();
    ExitCode::from(u8::from(missed > 0))
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1000.0
}

fn best(mut measure: impl FnMut() -> f64) -> f64 {
    (0..TRIES).map(|_| measure()).fold(f64::MAX, f64::min)
}

fn level(name: &str) -> PathBuf {
    std::env::var_os("RIGYARD_CORPUS").map(|corpus| Path::new(&corpus).join(name)).unwrap_or_else(|| {
        println!("RIGYARD_CORPUS is not set, so the much smaller assets/yard.glb stands in for {name}");
        Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/yard.glb")
    })
}

fn open(path: &Path) -> Scene {
    let (project, models, _) = rigyard::sim::open(path).expect("the level opens");
    Scene::new(Arc::new(project), models)
}

/// From the file to the first tick, with textures decoded and picking prepared.
fn ready() -> bool {
    let path = level("levels/ld57_submarine.glb");
    let load = || {
        let scene = open(&path);
        scene.models.prepare_for_picking();
        let mut timeline = Timeline::of(&scene);
        timeline.step();
        (scene, timeline)
    };
    let what = format!("ready to play, {} triangles", load().0.triangles());
    judge(&what, best(|| milliseconds(load)), READY_MS, "ms")
}

/// Every tick of a recorded minute, each sought from the minute's end.
fn seek() -> bool {
    let within = |example: &rigyard::examples::Example| {
        let project = example.project();
        let (end, models) = (60 * project.settings.tick_rate, Models::of(&project));
        let mut timeline = Timeline::of(&Scene::new(Arc::new(project), models));
        let mut to = |tick| {
            timeline.seek(end);
            milliseconds(|| {
                timeline.seek(tick);
                timeline.moment()
            })
        };
        let mut slowest = 0.0_f64;
        for tick in 0..end {
            if to(tick) > slowest {
                slowest = slowest.max(best(|| to(tick)));
            }
        }
        judge(&format!("slowest seek in a minute of the {}", example.title), slowest, SEEK_MS, "ms")
    };
    EXAMPLES.iter().filter(|example| !within(example)).count() == 0
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Crowd {
    /// Boxes of the default material at rest. They need no hooks, so this is Rapier at its fastest.
    Stacks,
    /// Boxes, balls and capsules of the preset materials, poured into a bin with a trigger across it.
    Pile,
    /// The stacks, on a floor of 2,500 flush tiles.
    Tiles,
}

fn crowd(kind: Crowd) -> Scene {
    let mut project = Project::default();
    let presets = Material::presets();
    project.materials.extend(presets.clone());
    let mut add = |position, parts| {
        let id = ObjectId(project.objects.len() as u64 + 1);
        project.objects.push(Arc::new(Object {
            transform: Transform::at(position),
            parts,
            ..Object::new(id, "")
        }));
    };
    let slab =
        |size, trigger| vec![Part::Collider(Collider { trigger, ..Collider::of(Shape::cuboid(size)) })];
    let across = if kind == Crowd::Tiles { 50 } else { 1 };
    let side = 32.0 / across as f32;
    for tile in 0..across * across {
        let at = |nth: u32| (nth as f32 + 0.5) * side - 16.0;
        add(vec3(at(tile % across), -0.5, at(tile / across)), slab(vec3(side, 1.0, side), false));
    }
    if kind == Crowd::Pile {
        for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
            add(side * 15.5, slab(Vec3::splat(32.0) - side.abs() * 31.0, false));
        }
        add(Vec3::Y * 2.0, slab(vec3(30.0, 0.5, 30.0), true));
    }
    let shapes = [Shape::cuboid(Vec3::ONE), Shape::sphere(0.5), Shape::capsule(0.35, 1.2)];
    for index in 0..BODIES {
        let cell =
            vec3((index % 20) as f32 - 9.5, (index / 400) as f32 + 0.5, (index / 20 % 20) as f32 - 9.5);
        let (position, collider) = match kind {
            Crowd::Stacks | Crowd::Tiles => (cell * vec3(1.4, 1.0, 1.4), Collider::of(shapes[0].clone())),
            Crowd::Pile => (
                cell * 1.4 + (vec3(0.82, 0.0, 0.55) * index as f32).fract() * 0.3,
                Collider {
                    material: presets[index % 5].name.clone(),
                    ..Collider::of(shapes[index % 3].clone())
                },
            ),
        };
        let body = Body::Dynamic(Dynamics { can_sleep: false, ..Dynamics::default() });
        add(position, vec![Part::Body(body), Part::Collider(collider)]);
    }
    project.validate().expect("the crowd is valid");
    Scene::new(Arc::new(project), Models::default())
}

/// Five seconds with recording, events and checkpoints, against Rapier alone with the same hooks, and with
/// parry's own contacts against the floor.
fn tick() -> bool {
    // A stretch holds one checkpoint. The two sides take turns by stretches, so each has a warm cache.
    const STRETCH: usize = 30;
    const STRETCHES: usize = 10;
    let within = |kind: Crowd| {
        let scene = crowd(kind);
        let (mut ours, mut theirs) = ([f64::MAX; STRETCHES], [f64::MAX; STRETCHES]);
        for _ in 0..TRIES {
            let mut timeline = Timeline::of(&scene);
            let (mut bare, cooked) =
                (timeline.world().rigid().without_static_surfaces(), timeline.world().cooked().clone());
            for (ours, theirs) in ours.iter_mut().zip(&mut theirs) {
                *ours = ours.min(milliseconds(|| (0..STRETCH).for_each(|_| timeline.step())));
                *theirs = theirs.min(milliseconds(|| (0..STRETCH).for_each(|_| bare.step_bare(&cooked))));
            }
            assert!(timeline.frame().bodies.iter().all(|body| body.status == Status::Awake));
        }
        let [ours, theirs] =
            [ours, theirs].map(|times| times.iter().sum::<f64>() / (STRETCH * STRETCHES) as f64);
        let what =
            format!("{BODIES} awake bodies, {kind:?}: {ours:.2} ms a tick against {theirs:.2} ms bare");
        judge(&what, ours / theirs, OVER_BARE, "×")
    };
    [Crowd::Stacks, Crowd::Pile, Crowd::Tiles].into_iter().filter(|&kind| !within(kind)).count() == 0
}

/// Select all and fit, with an empty cache. It has no budget.
fn fitting() -> bool {
    let kit = "conformance/godot-suffixes/tilemap_basic.glb";
    let cases = [
        ("levels/godot_occlusion_room.glb", FitKind::Best),
        ("levels/ld57_submarine.glb", FitKind::Best),
        (kit, FitKind::Best),
        (kit, FitKind::Decomposition),
    ];
    for (name, kind) in cases {
        let scene = open(&level(name));
        let all: Vec<_> = scene.nodes.iter().map(|node| node.object.id).collect();
        let fit = || {
            fit::colliders(
                &scene,
                &all,
                kind,
                &FitSettings::default(),
                &FitCache::default(),
                &Progress::default(),
            )
        };
        println!("{kind:?} fit of {} objects in {name}: {:.0} ms", fit().len(), best(|| milliseconds(fit)));
    }
    true
}
