//! The sweep that is being set up, and the results of the last one.

use std::sync::Arc;

use super::{Checks, Sweep, Variant, suggest, usual_measure};
use crate::analysis::compare::differences;
use crate::analysis::knob::Knob;

use crate::editor::{Edit, Editor, JobKind};
use crate::parts::Span;
use crate::parts::quantity::with_unit;
use crate::physics::ShapeCache;
use crate::sim::Scene;
use crate::sim::series::measured_objects;

/// A new sweep runs for as long as the run so far, within these seconds.
const SECONDS: [f32; 2] = [10.0, 60.0];

/// Filled in as the variants finish.
pub struct SweepResults {
    pub(crate) sweep: Sweep,
    pub(crate) scene: Arc<Scene>,
    pub variants: Vec<Variant>,
}

#[derive(Default)]
pub(super) struct Sweeping {
    pub setup: Option<Sweep>,
    results: Option<Arc<SweepResults>>,
    /// A scene, and whether it differs from the swept one in more than the swept values.
    outdated: Option<(Arc<Scene>, bool)>,
}

impl Editor {
    pub(crate) fn sweep(&self) -> Option<&Sweep> {
        self.open.tuning.sweeping.setup.as_ref()
    }

    pub fn sweep_results(&self) -> Option<&SweepResults> {
        self.open.tuning.sweeping.results.as_deref()
    }

    /// Whether running the sweep again would answer another question.
    pub fn is_sweep_outdated(&self) -> bool {
        self.open.tuning.sweeping.outdated.as_ref().is_some_and(|(_, outdated)| *outdated)
            || self.sweep_results().is_some_and(|results| Some(&results.sweep) != self.sweep())
    }

    /// Keeps the first `kept` values of the sweep that there is.
    pub(super) fn set_up_sweep(&mut self, knob: Knob, kept: usize) {
        let scene = self.scene().clone();
        let watched = self.watched();
        let is_wanted = |old: &Sweep| {
            kept > 0 || watched.is_empty() || old.measure.objects().iter().any(|id| watched.contains(id))
        };
        let fresh = || {
            let object = watched.first().copied().or(measured_objects(&scene.def).first().copied())?;
            let during = Span::first(self.span_so_far().to.clamp(SECONDS[0], SECONDS[1]));
            Some(Sweep { axes: Vec::new(), measure: usual_measure(&scene, object), during })
        };
        let Some(mut sweep) = self.sweep().cloned().filter(is_wanted).or_else(fresh) else {
            return self
                .tell("Nothing moves yet, so there is nothing to measure; add a body first".to_owned());
        };
        sweep.axes.truncate(kept);
        sweep.axes.push(suggest::axis(&scene, knob));
        self.open.jobs.cancel(JobKind::Sweep);
        self.open.tuning.sweeping = Sweeping { setup: Some(sweep), ..Sweeping::default() };
    }

    pub(super) fn run_sweep(&mut self) {
        let (Some(sweep), scene) = (self.sweep().cloned(), self.scene().clone()) else { return };
        let variants = match sweep.variants(&scene) {
            Ok(variants) => variants,
            Err(why) => return self.complain(format!("Cannot sweep: {why}")),
        };
        let shapes = self.run().map(|run| ShapeCache::of(run.moment.world.cooked())).unwrap_or_default();
        let results = Arc::new(SweepResults { sweep, scene, variants });
        (self.open.tuning.sweeping.results, self.open.tuning.sweeping.outdated) =
            (Some(results.clone()), None);
        self.open.jobs.start(
            JobKind::Sweep,
            format!("Running {} variants", results.variants.len()),
            move |progress| {
                results.sweep.run(&results.scene, &shapes, &results.variants, Checks::Judged, progress);
                |_: &mut Editor| {}
            },
        );
    }

    pub(super) fn apply_variant(&mut self, index: usize) {
        let Some(results) = self.open.tuning.sweeping.results.clone() else { return };
        let Some(variant) = results.variants.get(index) else { return };
        match results.sweep.project_at(self.scene(), &variant.values) {
            Ok(project) => {
                self.edit(&Edit::Many("apply variant", vec![Edit::Become(Arc::new(project))]));
                let said = (results.sweep.axes.iter().zip(&variant.values)).map(|(axis, &value)| {
                    format!("{} to {}", axis.knob.name(), with_unit(value, axis.knob.quantity.unit))
                });
                self.tell(format!("Set {}", said.collect::<Vec<_>>().join(" and ")));
            }
            Err(why) => self.complain(format!("Cannot apply it: {why}")),
        }
    }

    pub(super) fn date_sweep(&mut self) {
        let (scene, sweeping) = (self.open.document.scene(), &mut self.open.tuning.sweeping);
        let is_known = sweeping.outdated.as_ref().is_some_and(|(of, _)| Arc::ptr_eq(of, scene));
        let Some(results) = sweeping.results.as_ref().filter(|_| !is_known) else { return };
        let is_swept = |(target, path, _): &(crate::project::Target, String, _)| {
            results.sweep.axes.iter().any(|axis| {
                let knob = &axis.knob;
                let shares = |id| knob.target.objects().contains(id);
                knob.path == *path && (knob.target == *target || target.objects().iter().any(shares))
            })
        };
        let outdated = {
            // Applying a variant changes the rig's other side too.
            let present: Option<Vec<_>> =
                results.sweep.axes.iter().map(|axis| axis.knob.value(scene)).collect();
            let is_variant = || {
                present
                    .and_then(|values| results.sweep.project_at(&results.scene, &values).ok())
                    .is_some_and(|it| it == *scene.project)
            };
            differences(&results.scene, scene).iter().any(|it| !it.undo.as_ref().is_some_and(is_swept))
                && !is_variant()
        };
        sweeping.outdated = Some((scene.clone(), outdated));
    }
}
