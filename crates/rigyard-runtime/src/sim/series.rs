//! One signal of one subject through time, and how a long one is drawn with few points.

use super::signals::{SIGNALS, Signal, Subject};
use rigyard_core::parts::{ObjectId, Tick};
use rigyard_core::{Frame, WorldDef};

#[derive(Clone, Copy, Debug)]
pub struct Series {
    pub signal: &'static Signal,
    pub subject: Subject,
}

impl PartialEq for Series {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.signal, other.signal) && self.subject == other.subject
    }
}

impl Series {
    /// In the order of the registry.
    pub fn all_of(def: &WorldDef, object: ObjectId) -> Vec<Self> {
        let subjects: Vec<_> = Subject::all_of(def, object).collect();
        let of = |signal: &'static Signal| {
            subjects.iter().find(|&&it| signal.applies_to(it)).map(|&subject| Self { signal, subject })
        };
        SIGNALS.iter().filter_map(of).collect()
    }

    pub fn find(def: &WorldDef, object: ObjectId, key: &str) -> Option<Self> {
        Self::all_of(def, object).into_iter().find(|series| series.signal.key == key)
    }

    pub fn value(&self, frame: &Frame) -> Option<f32> {
        self.signal.sample(frame, self.subject)
    }

    pub fn sample(&self, frame: &Frame) -> Sample {
        Sample { tick: frame.tick, value: self.value(frame).unwrap_or(f32::NAN) }
    }
}

/// The objects that have signals, each once.
pub fn measured_objects(def: &WorldDef) -> Vec<ObjectId> {
    let mut objects: Vec<_> = (def.bodies.iter().map(|it| it.object))
        .chain(def.soft_bodies.iter().map(|it| it.object))
        .chain(def.limbs.iter().map(|it| it.object))
        .chain(def.probes.iter().map(|it| it.object))
        .chain(def.joints.iter().map(|it| it.object))
        .chain(def.feet.iter().map(|it| it.object))
        .chain(def.look_ats.iter().map(|it| it.object))
        .chain(def.ragdolls.iter().map(|it| it.object))
        .chain(def.springs.iter().flat_map(|it| it.roots.iter().copied()))
        .collect();
    let mut seen = std::collections::HashSet::new();
    objects.retain(|&id| seen.insert(id));
    objects
}

/// Its value is NaN where the signal has none, which keeps it to 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub tick: Tick,
    pub value: f32,
}

impl Sample {
    pub fn is_gap(&self) -> bool {
        self.value.is_nan()
    }
}

/// Keeps the lowest and the highest sample of each stretch of ticks, so that no spike is lost.
pub struct Envelope {
    stride: Tick,
    /// The tick after the open stretch, and its lowest and highest.
    open: Option<(Tick, [Sample; 2])>,
    kept: Vec<Sample>,
}

impl Envelope {
    pub fn new(stride: Tick) -> Self {
        Self { stride: stride.max(1), open: None, kept: Vec::new() }
    }

    pub fn of(stride: Tick, samples: impl IntoIterator<Item = Sample>) -> Vec<Sample> {
        let mut envelope = Self::new(stride);
        samples.into_iter().for_each(|sample| envelope.add(sample));
        envelope.finish()
    }

    /// Samples come in the order of their ticks.
    pub fn add(&mut self, sample: Sample) {
        match &mut self.open {
            Some((end, [low, high])) if sample.tick < *end => {
                if low.is_gap() || sample.value < low.value {
                    *low = sample;
                }
                if high.is_gap() || sample.value > high.value {
                    *high = sample;
                }
            }
            _ => {
                self.close();
                let end = (sample.tick / self.stride + 1).saturating_mul(self.stride);
                self.open = Some((end, [sample; 2]));
            }
        }
    }

    fn close(&mut self) {
        if let Some((_, mut ends)) = self.open.take() {
            ends.sort_by_key(|sample| sample.tick);
            self.kept.extend(&ends[usize::from(ends[0].tick == ends[1].tick)..]);
        }
    }

    pub fn finish(mut self) -> Vec<Sample> {
        self.close();
        self.kept
    }
}
