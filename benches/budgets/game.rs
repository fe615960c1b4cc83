//! A game-sized scene on a deathmatch level, through the runtime: each stage's share, on one core and on two.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, Vec3, vec3};
use rigyard::editor::rigging::{Addition, revised};
use rigyard::editor::softs::make_worn;
use rigyard::project::{Project, ProjectFile, SourcePath};
use rigyard::sim::{Models, Scene, Timeline};
use rigyard::{Asset, Handle, History, RagdollControl, Simulation, Stage, Steering, WorldPose};

use super::walkers::{spread, starts};
use super::{level, milliseconds, on_one_thread, open};

const CHARACTERS: usize = 50;
/// So many of the characters wear one.
const CAPES: usize = 10;
const RAGDOLLS: usize = 10;
const WALKERS: usize = 5;
const BODIES: usize = 300;
/// The bodies are dropped in piles of this many, and one pile is kicked in each half second.
const PILE: usize = 30;
const TICKS: usize = 300;
const TRIES: usize = 2;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Our humanoid, set up by the editor's own actions at their defaults.
fn humanoid(folder: &Path, name: &str, additions: &[Addition], caped: bool) -> Asset {
    let mut project = Project::of_model(SourcePath::file(&in_repository("assets/humanoid.glb")));
    Arc::make_mut(&mut project.objects[0]).name = "Actor".into();
    let (model, models) = (project.objects[0].id, Models::of(&project));
    let mut scene = Scene::new(Arc::new(project), models);
    for addition in additions {
        scene = revised(&scene, &addition.edit(&scene, model).expect("it has roles")).expect("it is valid");
    }
    if caped {
        let cape = scene.nodes.iter().find(|node| node.object.name == "Cape").expect("it has one").object.id;
        scene = revised(&scene, &make_worn(&scene, &[cape]).expect("it is skinned")).expect("it is valid");
    }
    let saved = ProjectFile::save(&scene.project, &folder.join(name)).expect("the folder can be written");
    Asset::open(saved.path).expect("it opens")
}

/// Each kind of thing, with the object that takes input and how many there are.
type Cast = [(Asset, &'static str, usize); 5];

#[derive(Clone)]
struct TickTimes {
    whole: f64,
    stages: Vec<Duration>,
}

fn play(level: &Asset, cast: &Cast, places: &[Vec3]) -> (Vec<TickTimes>, u64) {
    let (mut game, mut places) = (Simulation::new(level, History::Off), places.iter());
    let [plain, caped, ragdolls, walkers, bodies] = cast.each_ref().map(|(asset, name, count)| {
        let (prefab, mut place) = (game.add_prefab(asset).expect("it is a prefab"), Vec3::ZERO);
        let copy = |nth: usize| {
            let in_pile = if *count == BODIES { nth % PILE } else { 0 };
            if in_pile == 0 {
                place = *places.next().expect("the level has room");
            }
            let offset =
                vec3((in_pile % 3) as f32 - 1.0, (in_pile / 9) as f32 + 0.6, (in_pile / 3 % 3) as f32 - 1.0);
            let at = if *count == BODIES { place + offset * 0.65 } else { place };
            let copy = game.spawn(prefab, WorldPose::at(at.into())).expect("it is in range");
            game.find_under(copy, name).expect("the prefab has it")
        };
        (0..*count).map(copy).collect::<Vec<Handle>>()
    });
    game.step();
    game.time_stages(true);
    let tick = |tick: usize| {
        let whole = milliseconds(|| {
            for (nth, &actor) in plain.iter().chain(&caped).chain(&walkers).enumerate() {
                let way = Vec2::from_angle(spread(nth * 97 + (tick + nth * 7) / 120).x * TAU);
                game.drive(actor, Steering::toward(way.into())).expect("it is a character");
            }
            for (nth, &ragdoll) in ragdolls.iter().enumerate() {
                // Each is powered for three seconds and limp for two, out of step with the others.
                match (tick + nth * 30) % 300 {
                    180 => game.set_ragdoll(ragdoll, RagdollControl::limp()),
                    phase if phase == 0 || tick == 0 => {
                        game.set_ragdoll(ragdoll, RagdollControl::powered(1.0))
                    }
                    _ => Ok(()),
                }
                .expect("it is a ragdoll");
            }
            for &body in
                bodies.chunks(PILE).nth(tick / 30).filter(|_| tick.is_multiple_of(30)).unwrap_or_default()
            {
                game.push(body, [20.0, 60.0, 0.0]).expect("it is dynamic");
            }
            game.step();
        });
        TickTimes { whole, stages: Stage::ALL.iter().map(|&stage| game.stage_time(stage)).collect() }
    };
    let times = (0..TICKS).map(tick).collect();
    (times, game.state_hash())
}

/// Each tick counts at its best of several runs.
fn best(play: impl Fn() -> (Vec<TickTimes>, u64)) -> (Vec<TickTimes>, u64) {
    let quicker = |(a, b): (TickTimes, TickTimes)| if a.whole < b.whole { a } else { b };
    let runs = (0..TRIES).map(|_| play());
    runs.reduce(|(a, hash), (b, _)| (a.into_iter().zip(b).map(quicker).collect(), hash))
        .expect("there are tries")
}

/// It has no budget. It fails if the level has no room for it, or if threads change the run.
pub fn report() -> bool {
    let (folder, path) =
        (tempfile::tempdir().expect("there is a temporary folder"), level("levels/sauerbraten_zdm2.glb"));
    let (rigged, example) = ([Addition::Feet, Addition::Look, Addition::Springs], |name| {
        Asset::open(in_repository(name)).expect("it opens")
    });
    let cast: Cast = [
        (humanoid(folder.path(), "plain.ron", &rigged, false), "Actor", CHARACTERS - CAPES),
        (humanoid(folder.path(), "caped.ron", &rigged, true), "Actor", CAPES),
        (humanoid(folder.path(), "ragdoll.ron", &[Addition::Ragdoll], false), "Actor", RAGDOLLS),
        (example("examples/game/scarab.ron"), "Scarab", WALKERS),
        (example("examples/game/crate.ron"), "Crate", BODIES),
    ];
    let count = CHARACTERS + RAGDOLLS + WALKERS + BODIES / PILE;
    let places = starts(Timeline::of(&open(&path)).world().collision(), count);
    if places.len() < count {
        println!("the level has room for only {} of the game's {count} places", places.len());
        return false;
    }
    let level = Asset::open(&path).expect("it opens");
    let (one, hash) = on_one_thread(|| best(|| play(&level, &cast, &places)));
    let (all, same_hash) = best(|| play(&level, &cast, &places));
    assert_eq!(hash, same_hash, "threads change the run");

    let mean = |ticks: &[TickTimes], of: &dyn Fn(&TickTimes) -> f64| {
        ticks.iter().map(of).sum::<f64>() / TICKS as f64
    };
    println!(
        "{:<20} {:>10} {:>6} {:>10} {:>6}",
        "ms a tick",
        "1 thread",
        "share",
        format!("{} threads", rayon::current_num_threads()),
        "share"
    );
    for (nth, stage) in Stage::ALL.iter().enumerate() {
        let cells = [&one, &all].map(|ticks| {
            let time = mean(ticks, &|tick| tick.stages[nth].as_secs_f64() * 1e3);
            format!("{time:>10.2} {:>5.0}%", time / mean(ticks, &|tick| tick.whole) * 100.0)
        });
        println!("{:<20} {}", stage.label(), cells.join(" "));
    }
    for (name, ticks) in [("one thread", &one), ("all threads", &all)] {
        let slowest = ticks.iter().map(|tick| tick.whole).fold(0.0, f64::max);
        println!(
            "a game's tick on {name}: {:.2} ms, and the slowest {slowest:.1} ms",
            mean(ticks, &|tick| tick.whole)
        );
    }
    true
}
