//! Our solvers against their peers, on one thread in the same run.
//!
//! `cargo bench --bench peers [-- [mover | tick | jolt | cloth | limb | pose] --walkers N --problems N]` prints a table for each
//! solver, or for the one named, and then one line of JSON. The real levels are found through
//! `RIGYARD_CORPUS`. It fails if our mover goes inside or through the level, falls short of the peer's
//! distance, or allocates; if our cloth stretches more than the peer's or is not five times as fast; and if
//! a planning limb goes inside anything or misses too many targets.

#[path = "common/clock.rs"]
mod clock;
#[path = "peers/cloth.rs"]
mod cloth;
#[path = "common/game.rs"]
mod game;
#[path = "common/grid.rs"]
mod grid;
#[path = "peers/jolt.rs"]
mod jolt;
#[path = "../tests/suite/limbs/judge.rs"]
mod judge;
#[path = "peers/limb.rs"]
mod limb;
#[path = "common/meters.rs"]
mod meters;
#[path = "peers/mover.rs"]
mod mover;
#[path = "../tests/suite/limbs/panda.rs"]
mod panda;
#[path = "peers/pose.rs"]
mod pose;
#[path = "common/threads.rs"]
mod threads;
#[path = "peers/whole_tick.rs"]
mod whole_tick;

use std::error::Error;
use std::process::ExitCode;

const WALKERS: usize = 200;
const PROBLEMS: usize = 1000;

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

/// Prints the tables and the figures, and tells whether nothing fell short.
fn run() -> Result<bool, Box<dyn Error>> {
    let (walkers, problems) = (count("--walkers", WALKERS)?, count("--problems", PROBLEMS)?);
    let is_named = |half: &str| std::env::args().any(|argument| argument == half);
    let runs = |half: &str| {
        is_named(half) || !["mover", "tick", "jolt", "cloth", "limb", "pose"].into_iter().any(is_named)
    };
    let (mut figures, mut faults) = (serde_json::json!({}), Vec::new());
    if runs("mover") {
        let outcome = mover::compare(walkers)?;
        figures["mover_speedup"] = outcome.speedup.into();
        figures["mover_speedup_without_autostep"] = outcome.without_autostep.into();
        faults.extend(outcome.faults);
    }
    if runs("mover") || is_named("tick") {
        let overhead =
            threads::on_one_thread(|| whole_tick::overhead(walkers).map_err(|error| error.to_string()));
        figures["character_tick_overhead"] = overhead?.into();
    }
    if runs("jolt") {
        match std::env::var_os("RIGYARD_JOLT") {
            Some(prefix) => figures["jolt_speedup"] = jolt::compare(prefix.as_ref(), walkers)?.into(),
            None if is_named("jolt") => {
                return Err("RIGYARD_JOLT must name the folder that Jolt is installed in".into());
            }
            None => eprintln!("RIGYARD_JOLT is not set, so no jolt_speedup"),
        }
    }
    if runs("cloth") {
        let outcome = cloth::compare()?;
        figures["cloth_speedup"] = outcome.speedup.into();
        faults.extend(outcome.faults);
    }
    if runs("limb") {
        let outcome = limb::compare(problems)?;
        figures["limb_reached"] = outcome.reached.into();
        figures["limb_penetrations"] = outcome.penetrations.into();
        faults.extend(outcome.faults);
    }
    if runs("pose") || is_named("limb") {
        match panda::path() {
            None if !is_named("pose") => {
                eprintln!("There is no reach/panda.jsonl beside RIGYARD_CORPUS, so no pose_reached")
            }
            _ => {
                let outcome = pose::compare()?;
                figures["pose_reached"] = outcome.reached.into();
                figures["pose_penetrations"] = outcome.penetrations.into();
                faults.extend(outcome.faults);
            }
        }
    }
    faults.iter().for_each(|fault| eprintln!("FAULT: {fault}"));
    println!("{figures}");
    Ok(faults.is_empty())
}

fn count(flag: &str, default: usize) -> Result<usize, String> {
    let mut after_flag = std::env::args().skip_while(|argument| argument != flag);
    match (after_flag.next(), after_flag.next().and_then(|count| count.parse().ok())) {
        (None, _) => Ok(default),
        (_, Some(count @ 1..)) => Ok(count),
        _ => Err(format!("{flag} needs a whole number above 0")),
    }
}
