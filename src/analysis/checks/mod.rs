//! Measures of a run, and the verdicts of a project's checks.

mod audits;
mod drops;
mod gauge;
mod verdict;
mod watch;
pub(crate) mod words;

use std::sync::Arc;

pub(crate) use audits::Audits;
pub(crate) use gauge::{Gauge, Measurement};
pub use verdict::CheckVerdict;
pub(crate) use watch::{Unmeasurable, Watch, series_of};

use super::Progress;
use crate::parts::{Bound, Check, Measure, Take, Tick};
use crate::physics::{CookedDef, Frame, World};
use crate::sim::Scene;

/// Steps a new run from tick 0 to `last`, and shows each frame to `see` until that says to stop.
/// Gives the last frame, or `None` if it was cancelled.
pub(crate) fn play(
    cooked: Arc<CookedDef>,
    takes: &[Take],
    last: Tick,
    progress: &Progress,
    mut see: impl FnMut(&Arc<Frame>) -> bool,
) -> Option<Arc<Frame>> {
    let (mut world, mut script) = (World::new(cooked), crate::sim::Script::new(takes.to_vec()));
    while see(world.frame()) && world.tick() < last {
        if progress.is_cancelled() {
            return None;
        }
        script.step(&mut world);
        progress.advance();
    }
    Some(world.frame().clone())
}

/// Checks, each with the gauge that watches a run for it.
pub(crate) struct RunChecks<'a>(Vec<(&'a Check, Result<Gauge, Unmeasurable>)>);

impl<'a> RunChecks<'a> {
    pub(crate) fn new(scene: &Scene, checks: &'a [Check]) -> Self {
        let gauge =
            |check: &Check| Ok(Gauge::new(scene, &check.measure, check.during)?.bounded(check.must_be));
        Self(checks.iter().map(|check| (check, gauge(check))).collect())
    }

    pub(crate) fn last_tick(&self) -> Tick {
        self.0.iter().flat_map(|it| &it.1).map(Gauge::last_tick).max().unwrap_or(0)
    }

    /// Says whether any is still undecided.
    pub(crate) fn see(&mut self, frame: &Arc<Frame>) -> bool {
        self.0.iter_mut().flat_map(|it| &mut it.1).for_each(|gauge| gauge.see(frame));
        !self.0.iter().flat_map(|it| &it.1).all(Gauge::is_decided)
    }

    /// The names of those that the run has failed.
    pub(crate) fn broken(&self) -> Vec<String> {
        let failed = self
            .0
            .iter()
            .filter(|(check, gauge)| gauge.as_ref().is_ok_and(|it| !verdict(check, it.reading()).passed));
        failed.map(|(check, _)| check.name.clone()).collect()
    }
}

/// Judges all of a scene's checks on one run. `cooked` is the scene's own. `None` if it was cancelled.
pub fn judge(scene: &Scene, cooked: &Arc<CookedDef>, progress: &Progress) -> Option<Vec<CheckVerdict>> {
    judge_with(scene, cooked, &Audits::default(), progress)
}

/// As [`judge`], without repeating an audit that `audits` has kept.
pub(crate) fn judge_with(
    scene: &Scene,
    cooked: &Arc<CookedDef>,
    audits: &Audits,
    progress: &Progress,
) -> Option<Vec<CheckVerdict>> {
    let mut run = RunChecks::new(scene, &scene.project.checks);
    progress.expect(run.last_tick() as usize);
    play(cooked.clone(), &scene.project.takes, run.last_tick(), progress, |frame| run.see(frame))?;
    let verdicts = run.0.into_iter().map(|(check, gauge)| match (&check.measure, gauge) {
        (&Measure::Findings(wanted), _) => audits.verdict(scene, wanted, check.must_be, progress),
        (&Measure::TimeToFinish(course), _) => audits.time_to_finish(scene, course, check.must_be, progress),
        (&Measure::DropFindings(ragdoll), _) => drops::verdict(scene, ragdoll, check.must_be, progress),
        (Measure::CollisionTriangles, _) => {
            let value = Some(super::fit::listing::collision_triangles(scene) as f32);
            CheckVerdict { tick: None, ..verdict(check, Measurement { value, tick: 0, breach: None }) }
        }
        (_, Ok(gauge)) => verdict(check, gauge.reading()),
        (_, Err(why)) => CheckVerdict { passed: false, value: None, tick: None, says: why.to_string() },
    });
    Some(verdicts.collect()).filter(|_| !progress.is_cancelled())
}

fn verdict(check: &Check, reading: Measurement) -> CheckVerdict {
    let passed = match (reading.value, &check.measure, check.must_be) {
        (Some(value), ..) => check.must_be.admits(value),
        // What never came took longer than the stretch, and no more is known.
        (None, Measure::TimeUntil(_), Bound::AtLeast(least)) => least <= check.during.to - check.during.from,
        (None, ..) => false,
    };
    let tick = reading.breach.filter(|_| !passed).unwrap_or(reading.tick);
    let says = words::reading(&check.measure, check.during, reading.value);
    CheckVerdict { passed, value: reading.value, tick: Some(tick), says }
}
