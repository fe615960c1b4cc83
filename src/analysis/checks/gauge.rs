//! Takes a measure from the frames of a run as they come.

use std::sync::Arc;

use super::watch::{Unmeasurable, Watch, series_of};
use crate::analysis::copies::Copies;
use crate::parts::{Bound, Measure, Span, Tick, Trace, WorldSettings};
use crate::physics::Frame;
use crate::sim::Scene;
use crate::sim::series::{Sample, Series};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Measurement {
    /// `None` if the signal never had a value, or what was waited for never came.
    pub value: Option<f32>,
    /// The tick that decided it, or the last.
    pub tick: Tick,
    /// The first tick from which the value could no longer be within its bound.
    pub breach: Option<Tick>,
}

enum Tally {
    Lowest(Series, Option<Sample>),
    Highest(Series, Option<Sample>),
    Mean(Series, f64, u32),
    Final(Series, Option<Sample>),
    Until(Watch, Option<Tick>),
    /// `None` until there was something to judge.
    Spent(Watch, Option<Tick>),
    Count(Watch, Option<u32>),
    /// Each with its count of open enters, and when it was first true.
    Before(Box<[(Watch, u32, Option<Tick>); 2]>),
}

pub(crate) struct Gauge {
    tally: Tally,
    settings: WorldSettings,
    /// It takes in the ticks after the first, up to and with the second.
    ticks: [Tick; 2],
    before: Option<Arc<Frame>>,
    open: u32,
    bound: Option<Bound>,
    breach: Option<Tick>,
}

impl Gauge {
    pub(crate) fn new(scene: &Scene, measure: &Measure, during: Span) -> Result<Self, Unmeasurable> {
        let series = |trace: &Trace| series_of(scene, trace.object, &trace.signal);
        let tally = match measure {
            Measure::Lowest(trace) => Tally::Lowest(series(trace)?, None),
            Measure::Highest(trace) => Tally::Highest(series(trace)?, None),
            Measure::Mean(trace) => Tally::Mean(series(trace)?, 0.0, 0),
            Measure::Final(trace) => Tally::Final(series(trace)?, None),
            Measure::TimeUntil(condition) => Tally::Until(Watch::new(scene, condition)?, None),
            Measure::TimeSpent(condition) => Tally::Spent(Watch::new(scene, condition)?, None),
            Measure::Count(condition) => Tally::Count(Watch::new(scene, condition)?, None),
            Measure::Before(first, second) => Tally::Before(Box::new([
                (Watch::new(scene, first)?, 0, None),
                (Watch::new(scene, second)?, 0, None),
            ])),
            Measure::Findings(_)
            | Measure::DropFindings(_)
            | Measure::TimeToFinish(_)
            | Measure::CollisionTriangles => {
                return Err(Unmeasurable::NotOfARun);
            }
        };
        let settings = scene.def.settings.clone();
        let ticks = [during.from, during.to].map(|seconds| settings.tick_at(seconds));
        if ticks[1] <= ticks[0] {
            return Err(Unmeasurable::NoTicks);
        }
        for object in measure.objects().into_iter().filter(|id| id.is_spawned()) {
            // The exits of a despawn are in the first frame without the copy.
            if let Some(copy) = Copies::of(&scene.project).get(object)
                && (copy.spawned >= ticks[1] || *copy.ticks().end() < ticks[0])
            {
                let object = scene.name(object).to_owned();
                return Err(Unmeasurable::Absent { object, lifetime: copy.lifetime() });
            }
        }
        Ok(Self { tally, settings, ticks, before: None, open: 0, bound: None, breach: None })
    }

    /// Makes it note where the bound is first broken.
    pub(crate) fn bounded(self, bound: Bound) -> Self {
        Self { bound: Some(bound), ..self }
    }

    pub(crate) fn last_tick(&self) -> Tick {
        self.ticks[1]
    }

    /// Whether later frames change nothing.
    pub(crate) fn is_decided(&self) -> bool {
        matches!(self.tally, Tally::Until(_, Some(_)))
            || matches!(&self.tally, Tally::Before(both) if both.iter().all(|it| it.2.is_some()))
            || self.before.as_ref().is_some_and(|frame| frame.tick >= self.last_tick())
    }

    /// It must be shown every frame from tick 0 on.
    pub(crate) fn see(&mut self, frame: &Arc<Frame>) {
        let before = self.before.replace(frame.clone()).unwrap_or_else(|| frame.clone());
        let holds = match &self.tally {
            Tally::Until(watch, _) | Tally::Spent(watch, _) => watch.holds(&before, frame, &mut self.open),
            _ => false,
        };
        let is_within = frame.tick > self.ticks[0] && frame.tick <= self.ticks[1];
        if let Tally::Before(both) = &mut self.tally {
            for (watch, open, first) in both.iter_mut() {
                *first = first.or((watch.holds(&before, frame, open) && is_within).then_some(frame.tick));
            }
        }
        if !is_within {
            return;
        }
        let sample = |series: &Series| Some(series.sample(frame)).filter(|sample| !sample.is_gap());
        match &mut self.tally {
            Tally::Lowest(series, low) => {
                *low = sample(series).filter(|new| low.is_none_or(|old| new.value < old.value)).or(*low);
            }
            Tally::Highest(series, high) => {
                *high = sample(series).filter(|new| high.is_none_or(|old| new.value > old.value)).or(*high);
            }
            Tally::Mean(series, sum, count) => {
                if let Some(sample) = sample(series) {
                    (*sum, *count) = (*sum + f64::from(sample.value), *count + 1);
                }
            }
            Tally::Final(series, last) => *last = sample(series),
            Tally::Until(_, first) => *first = first.or(holds.then_some(frame.tick)),
            Tally::Spent(watch, ticks) if watch.can_tell(frame) => {
                *ticks.get_or_insert(0) += Tick::from(holds)
            }
            Tally::Count(watch, count) if watch.can_tell(frame) => {
                *count.get_or_insert(0) += watch.onsets(&before, frame);
            }
            Tally::Spent(..) | Tally::Count(..) | Tally::Before(_) => {}
        }
        if self.breach.is_none() && self.is_past_saving() {
            self.breach = Some(frame.tick);
        }
    }

    fn is_past_saving(&self) -> bool {
        let Some((bound, value)) = self.bound.zip(self.reading().value) else { return false };
        let only_worsens = matches!(
            (&self.tally, bound),
            (Tally::Lowest(..), Bound::AtLeast(_))
                | (Tally::Highest(..) | Tally::Spent(..) | Tally::Count(..), Bound::AtMost(_))
        );
        only_worsens && !bound.admits(value)
    }

    pub(crate) fn reading(&self) -> Measurement {
        let (value, tick) = match self.tally {
            Tally::Lowest(_, sample) | Tally::Highest(_, sample) | Tally::Final(_, sample) => {
                (sample.map(|it| it.value), sample.map(|it| it.tick))
            }
            Tally::Mean(_, sum, count) => ((count > 0).then(|| (sum / f64::from(count)) as f32), None),
            Tally::Until(_, first) => (first.map(|tick| self.settings.seconds(tick - self.ticks[0])), first),
            Tally::Spent(_, ticks) => (ticks.map(|ticks| self.settings.seconds(ticks)), None),
            Tally::Count(_, count) => (count.map(|count| count as f32), None),
            Tally::Before(ref both) => {
                let (second, seconds) =
                    (both[1].2.unwrap_or(self.last_tick()), |tick| self.settings.seconds(tick));
                (both[0].2.map(|first| seconds(second) - seconds(first)), Some(second))
            }
        };
        Measurement { value, tick: tick.unwrap_or(self.last_tick()), breach: self.breach }
    }
}
