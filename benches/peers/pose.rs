//! A seven-joint arm that must reach a place and a rotation among obstacles, on public problems, judged by parry.

use std::collections::BTreeSet;
use std::error::Error;

use rigyard::parts::{Avoidance, Limb, Planning};

use crate::limb::{Outcome, quantiles};
use crate::meters::Cost;
use crate::panda::{self, Attempt, Problem, SECONDS};

const LEAST_REACHED: f64 = 0.99;

struct TimedAttempt<'a> {
    problem: &'a Problem,
    attempt: Attempt,
    /// Each tick, in µs.
    ticks: Vec<f64>,
}

pub fn compare() -> Result<Outcome, Box<dyn Error>> {
    let problems = panda::problems(1)?;
    println!(
        "{} poses of a Panda arm, for {SECONDS} s each; work is the processor's time until it arrives",
        problems.len()
    );
    let (reached, penetrations) = table("Plan", Planning::default(), &problems);
    table("Plan, no search", Planning { search: false, ..Planning::default() }, &problems);
    table("Plan, local only", Planning { restarts: false, search: false, ..Planning::default() }, &problems);
    let faults = [
        (reached < LEAST_REACHED).then(|| format!("only {:.1}% of the poses were reached", reached * 100.0)),
        (penetrations > 0).then(|| format!("the Panda went inside something in {penetrations} problems")),
    ];
    Ok(Outcome { reached, penetrations, faults: faults.into_iter().flatten().collect() })
}

/// Prints a row for each scene and one for all, and returns the share solved and the count of penetrations.
fn table(name: &str, planning: Planning, problems: &[Problem]) -> (f64, usize) {
    let limb = Limb { orient_tip: true, avoidance: Avoidance::Plan(planning), ..Limb::default() };
    let attempts: Vec<_> = problems.iter().map(|problem| timed(problem, &limb)).collect();
    print!("{name:<20} {:>8} {:>7}", "reached", "inside");
    for title in ["median s", "99% s", "work ms", "median µs", "99% µs", "most µs"] {
        print!(" {title:>9}");
    }
    println!();
    for scene in problems.iter().map(Problem::scene).collect::<BTreeSet<_>>() {
        row(scene, &Vec::from_iter(attempts.iter().filter(|it| it.problem.scene() == scene)));
    }
    for inside in attempts.iter().filter(|it| it.attempt.went_inside()) {
        eprintln!("{name}: {} was {} m inside", inside.problem.name, inside.attempt.depth);
    }
    row("all", &Vec::from_iter(&attempts))
}

fn timed<'a>(problem: &'a Problem, limb: &Limb) -> TimedAttempt<'a> {
    let mut ticks = Vec::new();
    let attempt = problem.attempt(limb, |tick| {
        let mut cost = Cost::default();
        cost.add(tick);
        ticks.push(cost.time.as_secs_f64() * 1e6);
    });
    TimedAttempt { problem, attempt, ticks }
}

fn row(name: &str, attempts: &[&TimedAttempt]) -> (f64, usize) {
    let solved = || attempts.iter().filter(|it| it.attempt.is_solved());
    let reached = solved().count() as f64 / attempts.len() as f64;
    let penetrations = attempts.iter().filter(|it| it.attempt.went_inside()).count();
    let arrival = |it: &TimedAttempt| f64::from(it.attempt.arrival.unwrap_or_default());
    let [seconds, late] = quantiles(solved().map(|it| arrival(it)), [0.5, 0.99]);
    let work = |it: &&TimedAttempt| {
        let ticks = (arrival(it) / SECONDS as f64 * it.ticks.len() as f64).round() as usize;
        it.ticks[..ticks].iter().sum::<f64>() / 1e3
    };
    let [work] = quantiles(solved().map(work), [0.5]);
    let [median, high, most] =
        quantiles(attempts.iter().flat_map(|it| it.ticks.iter().copied()), [0.5, 0.99, 1.0]);
    print!("  {name:<18} {:>7.1}% {penetrations:>7} {seconds:>9.2} {late:>9.2} {work:>9.2}", reached * 100.0);
    println!(" {median:>9.1} {high:>9.1} {most:>9.1}");
    (reached, penetrations)
}
