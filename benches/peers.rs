//! Our solvers against their peers, on one thread in the same run.
//!
//! `cargo bench --bench peers [-- --walkers N]` prints a table, and then one line of JSON. The real
//! levels are found through `RIGYARD_CORPUS`. It fails if our solver goes inside or through the
//! level, falls short of the peer's distance, or allocates.

#[path = "peers/meters.rs"]
mod meters;
#[path = "peers/mover.rs"]
mod mover;

use std::process::ExitCode;

const WALKERS: usize = 200;

fn main() -> ExitCode {
    let mut after_flag = std::env::args().skip_while(|argument| argument != "--walkers");
    let walkers = match (after_flag.next(), after_flag.next().and_then(|count| count.parse().ok())) {
        (None, _) => WALKERS,
        (_, Some(count @ 1..)) => count,
        _ => {
            eprintln!("--walkers needs a whole number above 0");
            return ExitCode::from(2);
        }
    };
    match mover::compare(walkers) {
        Ok(outcome) => {
            outcome.faults.iter().for_each(|fault| eprintln!("FAULT: {fault}"));
            println!("{}", serde_json::json!({ "mover_speedup": outcome.speedup }));
            if outcome.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
