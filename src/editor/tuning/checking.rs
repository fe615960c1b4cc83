//! Keeps the verdicts of the project's checks up to date.

use std::sync::Arc;

use super::{Tune, usual_measure};
use crate::analysis::checks::{self, CheckVerdict};
use crate::editor::{Editor, JobKind};
use crate::parts::quantity::to_digits;
use crate::parts::{Bound, Check, Measure, ObjectId, Race};
use crate::sim::Scene;

/// A new check leaves this share of room round what the run does now.
const LEEWAY: f32 = 0.1;

#[derive(Default)]
pub(super) struct Checking {
    /// The scene that the verdicts are of, or are being found for.
    of: Option<Arc<Scene>>,
    is_due: bool,
    verdicts: Vec<(Check, CheckVerdict)>,
    audits: Arc<checks::Audits>,
}

/// Whether they differ in name at most.
fn ask_alike(a: &Check, b: &Check) -> bool {
    (&a.measure, a.during, a.must_be) == (&b.measure, b.during, b.must_be)
}

impl Editor {
    /// The last that is known. See [`Self::is_checking`].
    pub fn verdict(&self, check: &Check) -> Option<&CheckVerdict> {
        self.open
            .tuning
            .checking
            .verdicts
            .iter()
            .find(|(of, _)| ask_alike(of, check))
            .map(|(_, verdict)| verdict)
    }

    /// Whether the verdicts are from before an edit.
    pub(crate) fn is_checking(&self) -> bool {
        self.open.tuning.checking.is_due || self.open.jobs.is_running(JobKind::Check)
    }

    /// Each with its place in the project.
    pub fn failed_checks(&self) -> impl Iterator<Item = (usize, &CheckVerdict)> {
        let verdicts = self.scene().project.checks.iter().enumerate();
        verdicts.filter_map(|(index, check)| Some((index, self.verdict(check).filter(|it| !it.passed)?)))
    }

    pub(super) fn run_checks(&mut self) {
        let scene = self.scene().clone();
        let (checks, before) = (&scene.project.checks, self.open.tuning.checking.of.replace(scene.clone()));
        let is_known = before.is_some_and(|before| {
            let was_asked = |check| before.project.checks.iter().any(|it| ask_alike(it, check));
            // An audit also depends on what is drawn, and keeps its own results.
            let is_of_run =
                |check: &Check| !matches!(check.measure, Measure::Findings(_) | Measure::TimeToFinish(_));
            Arc::ptr_eq(&before, &scene)
                || checks.is_empty()
                || (checks.iter().all(was_asked) && checks.iter().all(is_of_run) && before.runs_like(&scene))
        });
        if !is_known || checks.is_empty() {
            self.open.jobs.cancel(JobKind::Check);
            self.open.tuning.checking.is_due = !checks.is_empty();
        }
        // The run at the playhead comes first, as a person is waiting for it.
        let is_ready = self.open.tuning.checking.is_due && !self.open.document.in_gesture();
        let Some(run) = self.current_run().filter(|_| is_ready).cloned() else { return };
        self.open.tuning.checking.is_due = false;
        let audits = self.open.tuning.checking.audits.clone();
        self.open.jobs.start(JobKind::Check, "Running the checks".to_owned(), move |progress| {
            let verdicts = checks::judge_with(&run.scene, run.moment.world.cooked(), &audits, progress)
                .unwrap_or_default();
            let verdicts = run.scene.project.checks.iter().cloned().zip(verdicts).collect();
            |editor: &mut Editor| editor.take_verdicts(verdicts)
        });
    }

    fn take_verdicts(&mut self, verdicts: Vec<(Check, CheckVerdict)>) {
        let has_passed = |check| self.verdict(check).is_some_and(|old| old.passed);
        if let Some((check, verdict)) = verdicts.iter().find(|(check, new)| !new.passed && has_passed(check))
        {
            self.complain(format!("The check \"{}\" now fails: {}", check.name, verdict.says));
        }
        self.open.tuning.checking.verdicts = verdicts;
    }

    pub(super) fn show_check(&mut self, index: usize) {
        let scene = self.scene().clone();
        let Some(check) = scene.project.checks.get(index) else { return };
        if let Some(tick) = self.verdict(check).and_then(|verdict| verdict.tick) {
            self.pause_at(tick);
        }
        match check.measure {
            Measure::Findings(wanted) => self.start_audit(Race { start: wanted.start, goal: None }, |_| {}),
            Measure::TimeToFinish(course) => self.start_audit(course, Self::show_finish),
            _ => {}
        }
        if let Measure::DropFindings(ragdoll) = check.measure {
            self.start_drop_test(ragdoll);
        }
        self.open.document.select(check.measure.objects().into_iter().take(1).collect());
    }

    /// One that holds the object to what it has done so far.
    pub(super) fn add_usual_check(&mut self, object: ObjectId) {
        let measure = usual_measure(self.scene(), object);
        let values = self.run().zip(measure.trace()).and_then(|(run, trace)| {
            let series = checks::series_of(&run.scene, object, &trace.signal).ok()?;
            Some(run.recording.curve(series, 0..=run.recording.last_tick(), 1))
        });
        let highest = values.iter().flatten().map(|sample| sample.value).fold(0.0, f32::max);
        let measure = measure.trace().cloned().map_or(measure, Measure::Highest);
        self.tune(Tune::AddCheck(measure, self.span_so_far(), with_leeway(Bound::AtMost(highest))));
    }
}

/// A little looser, at a number that a person would type.
pub(crate) fn with_leeway(bound: Bound) -> Bound {
    let room = bound.value().abs() * LEEWAY;
    match bound {
        Bound::AtMost(most) => Bound::AtMost(to_digits(most + room, 2)),
        Bound::AtLeast(least) => Bound::AtLeast(to_digits(least - room, 2)),
    }
}
