//! Runs variants of a project over a range of one or two numbers, and measures each.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::analysis::Progress;
use crate::analysis::checks::{Gauge, RunChecks, Unmeasurable, play};
use crate::analysis::knob::{Knob, KnobError};
use crate::editor::Edit;
use crate::parts::quantity::to_digits;
use crate::parts::{Happening, Measure, Span, Tick};
use crate::physics::{CookedDef, ShapeCache};
use crate::project::Project;
use crate::sim::Scene;
use crate::sim::series::{Envelope, Sample, Series};

const MOST_VARIANTS: usize = 10_000;
/// A variant's curve keeps the highs and lows of this many stretches.
const CURVE_STRETCHES: Tick = 240;
/// The signals that are drawn for a measure that has none of its own: the first that the object has.
const TELLING_SIGNALS: &[&str] = &["tip_error", "probe_distance", "speed"];

/// Evenly spaced values of one number.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepAxis {
    pub knob: Knob,
    pub from: f32,
    pub to: f32,
    pub steps: u32,
}

impl SweepAxis {
    pub(crate) fn values(&self) -> Vec<f32> {
        let (from, to) = (f64::from(self.from), f64::from(self.to));
        let at = |step: u32| (from + (to - from) * f64::from(step) / f64::from(self.steps.max(2) - 1)) as f32;
        // Six digits hide the noise of the division, so that the project gets 0.15 and not 0.15000001.
        let tidy = |value: f32| if self.knob.counts { value.round() } else { to_digits(value, 6) };
        let mut values: Vec<_> = (0..self.steps).map(at).map(tidy).collect();
        values.dedup();
        values
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// One or two.
    pub axes: Vec<SweepAxis>,
    pub measure: Measure,
    pub during: Span,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SweepError {
    #[error("{field} {fault}")]
    Range { field: String, fault: String },
    #[error("a sweep takes one or two different values, and from 1 to {MOST_VARIANTS} variants")]
    Size,
    #[error(transparent)]
    Knob(#[from] KnobError),
    #[error("the measure cannot be taken: {0}")]
    Measure(#[from] Unmeasurable),
    #[error("{0}")]
    Refused(String),
}

/// Whether each variant is also held to the project's checks, which can make its run longer.
#[derive(Clone, Copy, PartialEq)]
pub enum Checks {
    Judged,
    Skipped,
}

pub struct Variant {
    /// One for each axis.
    pub values: Vec<f32>,
    /// Set when it has run. One whose values make the project invalid says why.
    pub outcome: OnceLock<Result<VariantResult, SweepError>>,
}

pub struct VariantResult {
    pub(crate) measure: Option<f32>,
    /// Of the last tick, as `rigyard run` gives it.
    pub state_hash: u64,
    pub(crate) ticks: Tick,
    pub(crate) tick_rate: u32,
    pub(crate) curve: Vec<Sample>,
    /// The names of the checks that it fails. Those that need an audit or a drop test are not judged.
    pub broken: Vec<String>,
}

impl Checks {
    fn of(self, scene: &Scene) -> RunChecks<'_> {
        RunChecks::new(scene, if self == Self::Judged { &scene.project.checks } else { &[] })
    }
}

impl Variant {
    pub fn done(&self) -> Option<&VariantResult> {
        self.outcome.get()?.as_ref().ok()
    }

    pub fn broken_checks(&self) -> &[String] {
        self.done().map_or(&[], |done| &done.broken)
    }

    pub fn measure(&self) -> Option<f32> {
        self.done()?.measure
    }
}

impl Sweep {
    /// All its variants, not yet run. The last axis changes fastest.
    pub fn variants(&self, scene: &Scene) -> Result<Vec<Variant>, SweepError> {
        let count = self.axes.iter().map(|axis| axis.steps as usize).fold(1, usize::saturating_mul);
        let is_twice = matches!(&self.axes[..], [a, b] if a.knob == b.knob);
        if !(1..=2).contains(&self.axes.len()) || !(1..=MOST_VARIANTS).contains(&count) || is_twice {
            return Err(SweepError::Size);
        }
        self.during.check().map_err(|(field, fault)| SweepError::Range { field, fault })?;
        Gauge::new(scene, &self.measure, self.during)?;
        let mut all = vec![Vec::new()];
        for SweepAxis { knob, from, to, .. } in &self.axes {
            let checked = knob.quantity.check(*from).and(knob.quantity.check(*to));
            checked.map_err(|fault| SweepError::Range { field: knob.key(), fault })?;
            knob.turn(scene, &mut (*scene.project).clone(), *from)?;
        }
        for values in self.axes.iter().map(SweepAxis::values) {
            all = all.iter().flat_map(|head| values.iter().map(|it| [&head[..], &[*it]].concat())).collect();
        }
        Ok(all.into_iter().map(|values| Variant { values, outcome: OnceLock::new() }).collect())
    }

    /// The scene's project with its knobs at these values. A rig's other side follows, as it does in the inspector.
    pub fn project_at(&self, scene: &Scene, values: &[f32]) -> Result<Project, SweepError> {
        let mut project = (*scene.project).clone();
        self.axes
            .iter()
            .zip(values)
            .try_for_each(|(axis, &value)| axis.knob.turn(scene, &mut project, value))?;
        project.validate().map_err(KnobError::from)?;
        let objects = self.axes.iter().flat_map(|axis| axis.knob.target.objects()).copied();
        let edit = Edit::Vary(Arc::new(project), objects.filter(|id| !id.is_spawned()).collect());
        Ok(edit.apply(scene).map_err(|error| SweepError::Refused(error.to_string()))?.project)
    }

    /// What the variants' curves show.
    pub(crate) fn series(&self, scene: &Scene) -> Option<Series> {
        let all = Series::all_of(&scene.def, *self.measure.objects().first()?);
        let own = match (self.measure.trace(), self.measure.condition().map(|it| &it.when)) {
            (Some(trace), _) => Some(&*trace.signal),
            (_, Some(Happening::Above(key, _) | Happening::Below(key, _))) => Some(&**key),
            _ => None,
        };
        let find = |key: &str| all.iter().find(|series| series.signal.key == key);
        own.iter().chain(TELLING_SIGNALS).find_map(|key| find(key)).or(all.first()).copied()
    }

    /// Runs the variants on every core. `shapes` saves each from building the level again.
    pub fn run(
        &self,
        scene: &Scene,
        shapes: &ShapeCache,
        variants: &[Variant],
        checks: Checks,
        progress: &Progress,
    ) {
        let ticks = scene.def.settings.tick_at(self.during.to).max(checks.of(scene).last_tick());
        progress.expect(variants.len() * ticks as usize);
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(variant) = variants.get(next.fetch_add(1, Relaxed)) {
                let Some(outcome) =
                    self.run_one(scene, shapes, &variant.values, checks, progress).transpose()
                else {
                    return;
                };
                _ = variant.outcome.set(outcome);
            }
        };
        // Threads of its own: in rayon's pool, whole runs would keep the editor's short tasks waiting.
        std::thread::scope(|scope| {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            (0..cores.min(variants.len())).for_each(|_| _ = scope.spawn(work));
        });
    }

    /// `None` if it was cancelled.
    fn run_one(
        &self,
        scene: &Scene,
        shapes: &ShapeCache,
        values: &[f32],
        checks: Checks,
        progress: &Progress,
    ) -> Result<Option<VariantResult>, SweepError> {
        let scene = Scene::new(Arc::new(self.project_at(scene, values)?), scene.models.clone());
        let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut shapes.clone()));
        let (mut gauge, series) = (Gauge::new(&scene, &self.measure, self.during)?, self.series(&scene));
        let mut curve = Envelope::new(gauge.last_tick() / CURVE_STRETCHES + 1);
        let (end, mut checks, mut last) = (gauge.last_tick(), checks.of(&scene), None);
        let played = play(cooked, &scene.project.takes, end.max(checks.last_tick()), progress, |frame| {
            if frame.tick <= end {
                gauge.see(frame);
                series.inspect(|series| curve.add(series.sample(frame)));
                last = Some(frame.clone()).filter(|_| frame.tick == end);
            }
            checks.see(frame) || frame.tick < end
        });
        Ok(played.and(last).map(|frame| VariantResult {
            measure: gauge.reading().value,
            state_hash: frame.state_hash(),
            ticks: frame.tick,
            tick_rate: scene.def.settings.tick_rate,
            curve: curve.finish(),
            broken: checks.broken(),
        }))
    }
}
