//! How the runtime's cost grows with its work: `cargo bench --bench growth [NAME]`.
//!
//! Each kind of thing is laid out 200 and 2,000 times, spaced apart, and run as a game runs it, with no history.
//! `mesh` opens one mesh of 200,000 triangles and one of 2 million. `memory` plays a million ticks with spawns and events. The exit status is 1 if a budget is missed.

#[path = "common/clock.rs"]
mod clock;
#[path = "common/game.rs"]
mod game;
#[path = "common/grid.rs"]
mod grid;
#[path = "growth/kinds.rs"]
mod kinds;
#[path = "growth/memory.rs"]
mod memory;
#[path = "common/meters.rs"]
mod meters;
#[path = "common/threads.rs"]
mod threads;
#[path = "common/verdict.rs"]
mod verdict;

use std::process::{Command, ExitCode};

use rigyard::{Asset, Handle, History, Simulation};

use game::Saved;
use kinds::Kind;
use meters::Cost;
use verdict::{judge, median};

const COUNTS: [usize; 2] = [200, 2000];
/// For ten times the work.
const GROWTH: f64 = 12.0;
const LOADS: usize = 5;
/// The two sizes take turns by stretches of ticks, so that both see the same machine and each has a warm cache.
const STRETCH: u32 = 30;
const STRETCHES: usize = 9;

fn main() -> ExitCode {
    if let Some(path) = std::env::args().skip_while(|it| it != "--open").nth(1) {
        let mut kept = None;
        let open = || kept = Some(Simulation::new(&Asset::open(&path).expect("it opens"), History::Off));
        println!("{}", threads::on_one_thread(|| milliseconds(open)));
        return ExitCode::SUCCESS;
    }
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    threads::on_one_thread(|| {
        let kinds = Kind::ALL.into_iter().filter(|kind| kind.name().contains(&wanted));
        let missed = kinds.filter(|&kind| !grows_in_step(kind)).count()
            + usize::from("mesh".contains(&wanted) && !mesh_opens_in_step());
        ExitCode::from(u8::from(("memory".contains(&wanted) && !memory::is_flat()) || missed > 0))
    })
}

/// Rolling ground, from its file to the first tick.
fn mesh_opens_in_step() -> bool {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let paths = [317, 1001].map(|side| {
        let ground = |at: u32| {
            let (x, z) = ((at % side) as f32, (at / side) as f32);
            glam::vec3(x, (x * 0.05).sin() * 3.0 + (z * 0.037).cos() * 4.0, z)
        };
        let path = folder.path().join(format!("{side}.glb"));
        grid::write(&path, &Vec::from_iter((0..side * side).map(ground)), &grid::triangles(side, || false));
        path
    });
    // Each in a new process. In an old one, only the small mesh would be spared its page faults.
    let open = |path: &std::path::PathBuf| {
        let program = std::env::current_exe().expect("it has a path");
        let output = Command::new(program).arg("--open").arg(path).output().expect("it starts again");
        String::from_utf8_lossy(&output.stdout).trim().parse().expect("it prints a time")
    };
    report("one mesh, to open", (0..LOADS).map(|_| paths.each_ref().map(open)).collect())
}

fn grows_in_step(kind: Kind) -> bool {
    let files = COUNTS.map(|count| Saved::new(&kind.level(count)));
    let load = |file: &Saved| Simulation::new(&Asset::open(file.path()).expect("it opens"), History::Off);
    let loads = (0..LOADS).map(|_| {
        files.each_ref().map(|file| {
            let mut kept = None;
            milliseconds(|| kept = Some(load(file)))
        })
    });
    let loading = report(&format!("{}, to load", kind.name()), loads.collect());

    let mut games = [0, 1].map(|size| {
        let game = load(&files[size]);
        let actors: Vec<Handle> =
            (0..COUNTS[size]).filter_map(|nth| game.find(&kinds::actor_name(nth))).collect();
        assert_eq!(actors.len(), COUNTS[size]);
        (game, actors)
    });
    let mut stretch = || {
        games.each_mut().map(|(game, actors)| {
            let play = || (0..STRETCH).for_each(|_| kind.play_a_tick(game, actors));
            milliseconds(play) / f64::from(STRETCH)
        })
    };
    stretch();
    report(&format!("{}, a tick", kind.name()), (0..STRETCHES).map(|_| stretch()).collect()) && loading
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let mut cost = Cost::default();
    cost.add(work);
    cost.time.as_secs_f64() * 1000.0
}

fn report(what: &str, pairs: Vec<[f64; 2]>) -> bool {
    let [few, many] = [0, 1].map(|size| median(pairs.iter().map(|pair| pair[size]).collect()));
    let ratio = median(pairs.iter().map(|[few, many]| many / few).collect());
    judge(&format!("{what}, {few:.2} ms and {many:.2} ms"), ratio, GROWTH, "×")
}
