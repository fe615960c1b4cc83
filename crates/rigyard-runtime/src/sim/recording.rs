//! The frames and events of a run so far.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use super::series::{Envelope, Sample, Series, measured_objects};
use rigyard_core::parts::Tick;
use rigyard_core::{Event, Firing, Frame, Incident, WorldDef};

const CHUNK_TICKS: Tick = 256;
/// A thinned chunk keeps one frame in this many, and then one in this many of those.
const THINNING: usize = 4;
/// A curve that is drawn coarser than this many ticks to a stretch is read from the chunks' outlines.
const OUTLINE_TICKS: Tick = 16;

/// A clone shares all but the newest frames, so the worker can publish one every tick.
#[derive(Clone, Default)]
pub struct Recording {
    chunks: Vec<Arc<Chunk>>,
    /// The first tick that is not recorded.
    end: Tick,
    /// All that can be plotted, from the first thinning on. Spikes refer to it.
    series: Arc<[Series]>,
    /// Never thinned. There are few, as each is reported once.
    incidents: Arc<Vec<Incident>>,
}

#[derive(Clone, Default)]
struct Chunk {
    /// Every tick's, unless the chunk has been thinned.
    frames: Vec<Arc<Frame>>,
    /// Never thinned.
    events: Arc<Vec<Event>>,
    firings: Arc<Vec<Firing>>,
    /// The lowest and highest of each series that varies, noted before frames were dropped. By series.
    spikes: Arc<Vec<(u32, Sample)>>,
    /// Whether the spikes cover all its frames.
    is_noted: bool,
    outlines: Outlines,
    /// Roughly what its frames and spikes take.
    bytes: usize,
}

/// The envelopes that plots have asked for. A changed chunk starts without any.
#[derive(Default)]
struct Outlines(Mutex<Vec<(Series, Arc<[Sample]>)>>);

impl Clone for Outlines {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Recording {
    pub fn last_tick(&self) -> Tick {
        self.end.saturating_sub(1)
    }

    pub fn last_frame(&self) -> Option<&Arc<Frame>> {
        self.chunks.last()?.frames.last()
    }

    /// The frames from tick `from` on, in order.
    pub fn frames(&self, from: Tick) -> impl Iterator<Item = &Frame> {
        let chunks = self.chunks.iter().skip((from / CHUNK_TICKS) as usize);
        chunks
            .flat_map(|chunk| &chunk.frames)
            .map(|frame| &**frame)
            .skip_while(move |frame| frame.tick < from)
    }

    /// The frame of a tick, or the last that is kept from before it. `None` past the end.
    pub fn frame_near(&self, tick: Tick) -> Option<&Frame> {
        let frames = &self.chunks.get((tick / CHUNK_TICKS) as usize).filter(|_| tick < self.end)?.frames;
        Some(&frames[frames.partition_point(|frame| frame.tick <= tick).checked_sub(1)?])
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.chunks.iter().flat_map(|chunk| chunk.events.iter())
    }

    /// The commands that rules have sent, from a tick on.
    pub fn firings(&self, from: Tick) -> impl Iterator<Item = &Firing> {
        let chunks = self.chunks.iter().skip((from / CHUNK_TICKS) as usize);
        chunks.flat_map(|chunk| chunk.firings.iter()).skip_while(move |firing| firing.tick < from)
    }

    /// What has gone wrong in the solvers, in order.
    pub fn incidents(&self) -> &[Incident] {
        &self.incidents
    }

    /// A series over at least these ticks, as the highs and lows of about this many stretches.
    pub fn curve(&self, series: Series, ticks: RangeInclusive<Tick>, stretches: Tick) -> Vec<Sample> {
        let (from, to) = (*ticks.start(), self.last_tick().min(*ticks.end()));
        let stride = to.saturating_sub(from) / stretches.max(1) + 1;
        let number = self.series.iter().position(|it| *it == series);
        let mut envelope = Envelope::new(stride);
        for index in (from / CHUNK_TICKS) as usize..self.chunks.len().min((to / CHUNK_TICKS) as usize + 1) {
            let (chunk, is_whole) = (&self.chunks[index], index + 1 < self.chunks.len());
            if stride >= OUTLINE_TICKS && is_whole {
                chunk.outline(series, number).iter().for_each(|&sample| envelope.add(sample));
            } else {
                chunk.samples(series, number).into_iter().for_each(|sample| envelope.add(sample));
            }
        }
        envelope.finish()
    }

    /// Adds the frame if it is the next one. An earlier one is there already.
    pub(super) fn offer(&mut self, frame: &Arc<Frame>, def: &WorldDef, budget: usize) {
        if frame.tick != self.end {
            return;
        }
        if frame.tick.is_multiple_of(CHUNK_TICKS) {
            self.thin(def, budget);
            self.chunks.push(Arc::default());
        }
        let last = self.chunks.len() - 1;
        let chunk = Arc::make_mut(&mut self.chunks[last]);
        chunk.frames.push(frame.clone());
        chunk.bytes += frame.footprint();
        if !frame.events.is_empty() {
            Arc::make_mut(&mut chunk.events).extend(&frame.events);
        }
        if !frame.firings.is_empty() {
            Arc::make_mut(&mut chunk.firings).extend(&frame.firings);
        }
        if !frame.incidents.is_empty() {
            Arc::make_mut(&mut self.incidents).extend(&frame.incidents);
        }
        self.end += 1;
    }

    /// Forgets every tick after `tick`.
    pub(super) fn truncate(&mut self, tick: Tick) {
        if tick >= self.last_tick() {
            return;
        }
        self.end = tick + 1;
        Arc::make_mut(&mut self.incidents).retain(|incident| incident.tick <= tick);
        self.chunks.truncate((tick / CHUNK_TICKS) as usize + 1);
        if let Some(chunk) = self.chunks.last_mut().map(Arc::make_mut) {
            chunk.frames.retain(|frame| frame.tick <= tick);
            Arc::make_mut(&mut chunk.events).retain(|event| event.tick <= tick);
            Arc::make_mut(&mut chunk.firings).retain(|firing| firing.tick <= tick);
            Arc::make_mut(&mut chunk.spikes).retain(|(_, spike)| spike.tick <= tick);
            (chunk.is_noted, chunk.outlines) = Default::default();
            chunk.weigh();
        }
    }

    /// Thins the oldest of the densest chunks until they fit in `budget` bytes.
    fn thin(&mut self, def: &WorldDef, budget: usize) {
        while self.chunks.iter().map(|chunk| chunk.bytes).sum::<usize>() > budget {
            let densest = self.chunks.iter_mut().rev().max_by_key(|chunk| chunk.frames.len());
            let Some(chunk) = densest.filter(|chunk| chunk.frames.len() > 1).map(Arc::make_mut) else {
                return;
            };
            if self.series.is_empty() {
                self.series =
                    measured_objects(def).into_iter().flat_map(|id| Series::all_of(def, id)).collect();
            }
            chunk.note_spikes(&self.series);
            chunk.frames = chunk.frames.iter().step_by(THINNING).cloned().collect();
            chunk.weigh();
        }
    }
}

impl Chunk {
    /// `number` is the series' place in the recording's list.
    fn samples(&self, series: Series, number: Option<usize>) -> Vec<Sample> {
        let mut samples: Vec<_> = self.frames.iter().map(|frame| series.sample(frame)).collect();
        if let Some(number) = number.filter(|_| !self.spikes.is_empty()) {
            let own = &self.spikes[self.spikes.partition_point(|(of, _)| (*of as usize) < number)..];
            samples.extend(own.iter().take_while(|(of, _)| *of as usize == number).map(|(_, spike)| *spike));
            samples.sort_by_key(|sample| sample.tick);
        }
        samples
    }

    fn outline(&self, series: Series, number: Option<usize>) -> Arc<[Sample]> {
        let mut known = self.outlines.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, outline)) = known.iter().find(|(of, _)| *of == series) {
            return outline.clone();
        }
        let outline: Arc<[_]> = Envelope::of(OUTLINE_TICKS, self.samples(series, number)).into();
        known.push((series, outline.clone()));
        outline
    }

    fn note_spikes(&mut self, all: &[Series]) {
        if std::mem::replace(&mut self.is_noted, true) {
            return;
        }
        let mut spikes = Vec::new();
        for (number, &series) in all.iter().enumerate() {
            let samples = self.samples(series, Some(number));
            // The first frame is always kept, and says all there is to say of a level line.
            if samples.iter().any(|sample| sample.value.to_bits() != samples[0].value.to_bits()) {
                spikes.extend(Envelope::of(CHUNK_TICKS, samples).into_iter().map(|it| (number as u32, it)));
            }
        }
        spikes.shrink_to_fit();
        self.spikes = Arc::new(spikes);
    }

    fn weigh(&mut self) {
        self.bytes = self.frames.iter().map(|it| it.footprint()).sum::<usize>() + size_of_val(&**self.spikes);
    }
}
