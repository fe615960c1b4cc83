//! The limb's three modes on the same problems, with default settings, judged by parry's queries.

#[path = "limb_problems.rs"]
mod problems;

use std::error::Error;
use std::sync::Arc;

use rayon::prelude::*;
use rigyard::parts::{Avoidance, Limb, Planning, Steering};
use rigyard::physics::ik::{self, LimbInput, LimbState, Obstacles};
use rigyard::physics::{CollisionWorld, CookedDef, ShapeCache, World};
use rigyard::sim::{self, Scene};

use crate::judge;
use crate::meters::Cost;
use problems::{Problem, SCENERIES};

const TICK_RATE: usize = 60;
const SECONDS: usize = 3;
/// The tip must end within this many metres of the target.
const REACHED: f32 = 0.001;
const LEAST_REACHED: f64 = 0.99;
/// Local steps alone must fail this share, or the problems are too easy to show anything.
const LEAST_HARD: f64 = 0.3;
/// The ticks of limbs with this many links are timed.
const TIMED_LINKS: usize = 4;

pub struct Outcome {
    /// The share of the problems that planning solved.
    pub reached: f64,
    /// The problems in which a planning limb was ever too far inside something.
    pub penetrations: usize,
    pub faults: Vec<String>,
}

struct Attempt {
    /// The seconds after which the tip was at the target and stayed there.
    arrival: Option<f32>,
    /// The first tick at which a link was too far inside something, and how far in metres.
    penetrated: Option<(usize, f32)>,
    /// Each tick until then, in µs. Those at rest afterwards would flatter the median.
    ticks: Vec<f64>,
}

pub fn compare(count: usize) -> Result<Outcome, Box<dyn Error>> {
    let mut levels: Vec<Arc<CollisionWorld>> = Vec::new();
    for path in crate::mover::level_paths() {
        let (project, models, _) = sim::open(&path)?;
        let cooked = CookedDef::new(Scene::new(Arc::new(project), models).def, &mut ShapeCache::default());
        levels.push(Arc::new(World::new(Arc::new(cooked)).collision().clone()));
    }
    let problems: Vec<_> =
        (0..count).into_par_iter().map(|number| problems::problem(number, &levels)).collect();

    println!(
        "{count} limbs of 3 to 8 links for {SECONDS} s; ticks are of {TIMED_LINKS} links, until they arrive"
    );
    print!("{:<20} {:>8} {:>7}", "mode", "reached", "inside");
    SCENERIES.iter().for_each(|(_, name)| print!(" {name:>12}"));
    println!(" {:>9} {:>9} {:>9} {:>9}", "median s", "median µs", "99% µs", "most µs");
    let plan = |restarts, search| Avoidance::Plan(Planning { restarts, search, ..Planning::default() });
    let (reached, penetrations) = row("Plan", plan(true, true), &problems);
    row("Plan, no search", plan(true, false), &problems);
    let (local, _) = row("Plan, local only", plan(false, false), &problems);
    row("Steer", Avoidance::Steer(Steering::default()), &problems);
    row("Off", Avoidance::Off, &problems);

    let faults = [
        (reached < LEAST_REACHED).then(|| format!("planning reached only {:.1}%", reached * 100.0)),
        (penetrations > 0).then(|| format!("planning went inside something in {penetrations} problems")),
        (1.0 - local < LEAST_HARD).then(|| format!("local steps alone reached {:.1}%", local * 100.0)),
    ];
    Ok(Outcome { reached, penetrations, faults: faults.into_iter().flatten().collect() })
}

/// Prints a mode's row, and returns the share reached and the count of penetrations.
fn row(name: &str, avoidance: Avoidance, problems: &[Problem]) -> (f64, usize) {
    let limb = Limb { avoidance, ..Limb::default() };
    let attempts: Vec<_> = problems.iter().map(|problem| (problem, attempt(problem, &limb))).collect();
    let share = |counts: &dyn Fn(&Problem) -> bool| {
        let among = || attempts.iter().filter(|(problem, _)| counts(problem));
        among().filter(|(_, attempt)| attempt.arrival.is_some()).count() as f64
            / among().count().max(1) as f64
    };
    let (reached, penetrations) =
        (share(&|_| true), attempts.iter().filter(|(_, attempt)| attempt.penetrated.is_some()).count());
    for (number, (_, attempt)) in
        attempts.iter().enumerate().filter(|_| matches!(limb.avoidance, Avoidance::Plan(_)))
    {
        attempt.penetrated.inspect(|(tick, depth)| {
            eprintln!("{name}: problem {number} is {depth} m inside at tick {tick}")
        });
    }
    print!("{name:<20} {:>7.1}% {penetrations:>7}", reached * 100.0);
    for (scenery, _) in SCENERIES {
        print!(" {:>11.1}%", share(&|problem| problem.scenery == scenery) * 100.0);
    }
    let [arrival] =
        quantiles(attempts.iter().filter_map(|(_, attempt)| attempt.arrival.map(f64::from)), [0.5]);
    let timed = attempts.iter().filter(|(problem, _)| problem.arm.links.len() == TIMED_LINKS);
    let [median, high, most] =
        quantiles(timed.flat_map(|(_, attempt)| attempt.ticks.iter().copied()), [0.5, 0.99, 1.0]);
    println!(" {arrival:>9.2} {median:>9.1} {high:>9.1} {most:>9.1}");
    (reached, penetrations)
}

pub fn quantiles<const N: usize>(values: impl Iterator<Item = f64>, shares: [f64; N]) -> [f64; N] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let at = |share: f64| values.get((values.len().saturating_sub(1) as f64 * share).round() as usize);
    shares.map(|share| at(share).copied().unwrap_or(f64::NAN))
}

fn attempt(problem: &Problem, limb: &Limb) -> Attempt {
    let Problem { world, arm, base, start, target, .. } = problem;
    let (chain, obstacles, dt) = (arm.chain(), Obstacles::of(world), 1.0 / TICK_RATE as f32);
    let input = LimbInput { animated: start, ..LimbInput::new(*base, *target, dt) };
    let (mut state, mut pose) = (LimbState::default(), start.clone());
    let (mut ticks, mut away, mut penetrated) = (Vec::new(), 0, None);
    for tick in 1..=SECONDS * TICK_RATE {
        let (mut cost, mut report) = (Cost::default(), ik::LimbReport::default());
        cost.add(|| ik::step(&chain, limb, &mut state, &input, &obstacles, &mut report));
        ticks.push(cost.time.as_secs_f64() * 1e6);
        let next: Vec<_> = report.rotations().collect();
        if penetrated.is_none() && next != pose {
            let depth = -arm.gap_between(world, base, &pose, &next, 0.0);
            penetrated = (depth > judge::MAX_DEPTH).then_some((tick, depth));
        }
        pose = next;
        if arm.points(base, &pose)[pose.len()].distance(*target) > REACHED {
            away = tick;
        }
    }
    let arrival = (away < ticks.len()).then_some((away + 1) as f32 * dt);
    ticks.truncate(away + 1);
    Attempt { arrival, penetrated, ticks }
}
