//! The frames and events of a run so far.

use std::sync::Arc;

use crate::parts::Tick;
use crate::physics::{Event, Frame};

const CHUNK_TICKS: Tick = 256;
/// A thinned chunk keeps one frame in this many, and then one in this many of those.
const THINNING: usize = 4;

/// A clone shares all but the newest frames, so the worker can publish one every tick.
#[derive(Clone, Default)]
pub struct Recording {
    chunks: Vec<Arc<Chunk>>,
    /// The first tick that is not recorded.
    end: Tick,
}

#[derive(Clone, Default)]
struct Chunk {
    /// Every tick's, unless the chunk has been thinned.
    frames: Vec<Arc<Frame>>,
    /// Never thinned.
    events: Arc<Vec<Event>>,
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

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.chunks.iter().flat_map(|chunk| chunk.events.iter())
    }

    /// Adds the frame if it is the next one. An earlier one is there already.
    pub(super) fn offer(&mut self, frame: &Arc<Frame>, budget: usize) {
        if frame.tick != self.end {
            return;
        }
        if frame.tick.is_multiple_of(CHUNK_TICKS) {
            self.thin(budget / frame.footprint());
            self.chunks.push(Arc::default());
        }
        let last = self.chunks.len() - 1;
        let chunk = Arc::make_mut(&mut self.chunks[last]);
        chunk.frames.push(frame.clone());
        if !frame.events.is_empty() {
            Arc::make_mut(&mut chunk.events).extend(&frame.events);
        }
        self.end += 1;
    }

    /// Forgets every tick after `tick`.
    pub(super) fn truncate(&mut self, tick: Tick) {
        if tick >= self.last_tick() {
            return;
        }
        self.end = tick + 1;
        self.chunks.truncate((tick / CHUNK_TICKS) as usize + 1);
        if let Some(chunk) = self.chunks.last_mut().map(Arc::make_mut) {
            chunk.frames.retain(|frame| frame.tick <= tick);
            Arc::make_mut(&mut chunk.events).retain(|event| event.tick <= tick);
        }
    }

    /// Thins the oldest of the densest chunks until at most `most` frames are left.
    fn thin(&mut self, most: usize) {
        while self.chunks.iter().map(|chunk| chunk.frames.len()).sum::<usize>() > most {
            let densest = self.chunks.iter_mut().rev().max_by_key(|chunk| chunk.frames.len());
            let Some(chunk) = densest.filter(|chunk| chunk.frames.len() > 1).map(Arc::make_mut) else {
                return;
            };
            chunk.frames = chunk.frames.iter().step_by(THINNING).cloned().collect();
        }
    }
}
