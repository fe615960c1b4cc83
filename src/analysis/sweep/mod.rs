//! Runs variants of a project over a range of one or two numbers, and measures each.

mod knob;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub use knob::Knob;
pub(crate) use knob::{FieldElement, KnobError, owner_name};

use super::Progress;
use super::checks::{Gauge, Unmeasurable, play};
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
}

impl Variant {
    pub fn done(&self) -> Option<&VariantResult> {
        self.outcome.get()?.as_ref().ok()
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

    /// The scene's project with its knobs at these values.
    pub fn project_at(&self, scene: &Scene, values: &[f32]) -> Result<Project, KnobError> {
        let mut project = (*scene.project).clone();
        self.axes
            .iter()
            .zip(values)
            .try_for_each(|(axis, &value)| axis.knob.turn(scene, &mut project, value))?;
        project.validate()?;
        Ok(project)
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
    pub fn run(&self, scene: &Scene, shapes: &ShapeCache, variants: &[Variant], progress: &Progress) {
        progress.expect(variants.len() * scene.def.settings.tick_at(self.during.to) as usize);
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(variant) = variants.get(next.fetch_add(1, Relaxed)) {
                let Some(outcome) = self.run_one(scene, shapes, &variant.values, progress).transpose() else {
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
        progress: &Progress,
    ) -> Result<Option<VariantResult>, SweepError> {
        let scene = Scene::new(Arc::new(self.project_at(scene, values)?), scene.models.clone());
        let cooked = Arc::new(CookedDef::new(scene.def.clone(), &mut shapes.clone()));
        let (mut gauge, series) = (Gauge::new(&scene, &self.measure, self.during)?, self.series(&scene));
        let mut curve = Envelope::new(gauge.last_tick() / CURVE_STRETCHES + 1);
        let last = play(cooked, &scene.project.takes, gauge.last_tick(), progress, |frame| {
            gauge.see(frame);
            series.inspect(|series| curve.add(series.sample(frame)));
            true
        });
        Ok(last.map(|frame| VariantResult {
            measure: gauge.reading().value,
            state_hash: frame.state_hash(),
            ticks: frame.tick,
            tick_rate: scene.def.settings.tick_rate,
            curve: curve.finish(),
        }))
    }
}
