//! How far each link and each shape has gone in a tick. Two that were some way apart need not be measured again until
//! they have gone that far between them.

use super::contact::Segment;
use crate::{SpringForm, SpringShapeDef};

/// Taken off each distance for its rounding, in metres.
const ROUNDING: f32 = 1e-5;

#[derive(Default)]
pub(super) struct Odometers {
    links: Vec<LinkOdometer>,
    /// How far each shape goes in the whole tick, and the share of that which it has gone.
    shapes: Vec<f32>,
    done: f32,
    /// For each pair, in the order that a substep goes through them.
    pairs: Vec<Respite>,
    next: usize,
}

#[derive(Clone, Copy)]
struct LinkOdometer {
    seen: Segment,
    pivot: f32,
    /// No point of the link has gone farther.
    whole: f32,
}

/// The readings up to which a pair is known to be apart.
#[derive(Clone, Copy, Default)]
pub(super) struct Respite {
    /// However the links swing about their pivots.
    pub out_of_reach: f32,
    pub clear: f32,
}

/// A pair's place among the respites.
#[derive(Clone, Copy)]
pub(super) struct PairIndex(usize);

impl Odometers {
    /// `ends` are those of the shapes at the start and at the end of the tick.
    pub(super) fn start(
        &mut self,
        links: impl Iterator<Item = Segment>,
        shapes: &[SpringShapeDef],
        ends: [&[Segment]; 2],
    ) {
        self.links.clear();
        self.links.extend(links.map(|seen| LinkOdometer { seen, pivot: 0.0, whole: 0.0 }));
        self.shapes.clear();
        self.shapes.extend(shapes.iter().zip(ends[0]).zip(ends[1]).map(
            |((shape, from), to)| match shape.form {
                // As it tilts, its far parts go any distance.
                SpringForm::Plane => f32::INFINITY,
                SpringForm::Capsule | SpringForm::InsideCapsule => {
                    from[0].distance(to[0]).max(from[1].distance(to[1]))
                }
            },
        ));
        self.pairs.clear();
    }

    /// `done` is the share of the tick that the substep completes.
    pub(super) fn start_substep(&mut self, done: f32) {
        (self.done, self.next) = (done, 0);
    }

    pub(super) fn next_pair(&mut self) -> PairIndex {
        if self.next == self.pairs.len() {
            self.pairs.push(Respite::default());
        }
        self.next += 1;
        PairIndex(self.next - 1)
    }

    pub(super) fn respite(&mut self, pair: PairIndex) -> &mut Respite {
        &mut self.pairs[pair.0]
    }

    /// After a link has moved.
    #[inline]
    pub(super) fn read(&mut self, link: usize, now: Segment) {
        let odometer = &mut self.links[link];
        let [pivot, tail] = [0, 1].map(|end| now[end].distance(odometer.seen[end]));
        *odometer = LinkOdometer {
            seen: now,
            pivot: odometer.pivot + pivot,
            whole: odometer.whole + pivot.max(tail),
        };
    }

    pub(super) fn pivot(&self, link: usize) -> f32 {
        self.links[link].pivot
    }

    pub(super) fn link(&self, link: usize) -> f32 {
        self.links[link].whole
    }

    pub(super) fn shape(&self, shape: usize) -> f32 {
        self.shapes[shape] * self.done
    }
}

/// Whether a pair is apart at this reading. `gap` measures it, unless `until` says that there is no need.
#[inline]
pub(super) fn is_apart(until: &mut f32, reading: f32, gap: impl FnOnce() -> f32) -> bool {
    if reading >= *until {
        *until = reading + gap() - ROUNDING;
    }
    reading < *until
}
