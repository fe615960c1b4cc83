//! How the runtime's cost grows with its work: `cargo bench --bench growth [NAME]`.
//!
//! Each kind of thing is laid out 200 and 2,000 times, spaced apart, and run as a game runs it, with no history.
//! `memory` plays a million ticks with spawns and events. The exit status is 1 if a budget is missed.

#[path = "common/clock.rs"]
mod clock;
#[path = "common/game.rs"]
mod game;
#[path = "growth/kinds.rs"]
mod kinds;
#[path = "growth/memory.rs"]
mod memory;
#[path = "common/meters.rs"]
mod meters;
#[path = "common/verdict.rs"]
mod verdict;

use std::process::ExitCode;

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
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let kinds = Kind::ALL.into_iter().filter(|kind| kind.name().contains(&wanted));
    let missed = kinds.filter(|&kind| !grows_in_step(kind)).count();
    ExitCode::from(u8::from(("memory".contains(&wanted) && !memory::is_flat()) || missed > 0))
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
