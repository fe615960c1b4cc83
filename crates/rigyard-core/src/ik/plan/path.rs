//! A way through postures: smoothing it, and following it under the speed limit.

use std::collections::VecDeque;

use glam::Vec3A;

use crate::def::chain::{Chain, Posture, Random, Stance};
use crate::ik::collide::Floor;
use crate::ik::solve::{Solver, Spot};

/// The short cuts that are tried. Too few and the limb wanders; too many and it is slow to set off.
const SHORT_CUTS: u32 = 48;
/// The tip's path is drawn with a point for each turn of this many radians.
const DRAWN_EVERY: f32 = 0.15;
const MAX_DRAWN: f32 = 48.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Path {
    /// Those still ahead. Until it is followed, the first is where the limb stands.
    stops: VecDeque<Posture>,
    cuts_tried: u32,
}

impl Path {
    /// The limb may have been moved since the search set out, so the way starts from where it is now.
    pub(super) fn new(at: &Posture, way: Vec<Posture>) -> Self {
        let mut stops = VecDeque::from(way);
        if stops.front() != Some(at) {
            stops.push_front(at.clone());
        }
        Self { stops, cuts_tried: 0 }
    }

    pub(super) fn footprint(&self) -> usize {
        self.stops.len() * size_of::<Posture>()
    }

    /// Tries one short cut, between two points anywhere along the way. False once it has tried enough.
    pub(super) fn shorten(&mut self, solver: &Solver, random: &mut Random) -> bool {
        let (chain, edges) = (solver.chain, self.stops.len() - 1);
        if edges < 2 || self.cuts_tried >= SHORT_CUTS {
            return false;
        }
        self.cuts_tried += 1;
        let first = random.below(edges - 1);
        let last = first + 1 + random.below(edges - 1 - first);
        // The early cuts are between stops, to be rid of most of them. The later ones round the corners.
        let shares =
            if self.cuts_tried <= SHORT_CUTS * 2 / 3 { [0.0, 1.0] } else { [random.unit(), random.unit()] };
        let [from, to] = [(first, shares[0]), (last, shares[1])].map(|(edge, share)| {
            let (from, to) = (&self.stops[edge], &self.stops[edge + 1]);
            solver.stance(if share < 1.0 {
                chain.advance(from, &chain.between(from, to), share)
            } else {
                to.clone()
            })
        });
        let space = &solver.space;
        if [&from, &to].iter().all(|end| space.is_clear(&end.points, Floor::Planned))
            && space.is_way_clear(&from, &to)
        {
            let mut stops = Vec::from(std::mem::take(&mut self.stops));
            stops.splice(first + 1..=last, [from.posture, to.posture]);
            stops.dedup();
            self.stops = stops.into();
        }
        true
    }

    /// Moves along by one tick. False if the way has ended, or is no longer clear.
    pub(super) fn follow(&mut self, solver: &mut Solver, spot: &mut Spot, turn: f32) -> bool {
        let chain = solver.chain;
        if self.stops.front() == Some(&spot.stance.posture) {
            self.stops.pop_front();
        }
        let Some(next) = self.stops.front().cloned() else { return false };
        let (mut at, mut left, mut passed) = (spot.stance.posture.clone(), turn, 0);
        for stop in &self.stops {
            let step = chain.between(&at, stop);
            let length = chain.widest(&step);
            if length > left {
                at = chain.advance(&at, &step, left / length);
                break;
            }
            (at, left, passed) = (stop.clone(), left - length, passed + 1);
        }
        // A tick that passes a stop cuts its corner. If that is not clear, it goes only to the stop.
        let to = solver.spot(solver.stance(at));
        if solver.can_move(spot, &to) {
            *spot = to;
            self.stops.drain(..passed);
            return true;
        }
        solver.make_move(spot, solver.spot(solver.stance(next)), turn)
    }

    pub(super) fn tips(&self, chain: &Chain, from: &Stance, mut visit: impl FnMut(Vec3A)) {
        let starts = std::iter::once(&from.posture).chain(&self.stops);
        let edges = starts.zip(&self.stops).map(|(from, to)| (from, chain.between(from, to)));
        let spacing =
            DRAWN_EVERY.max(edges.clone().map(|(_, step)| chain.widest(&step)).sum::<f32>() / MAX_DRAWN);
        visit(from.tip());
        for (from, step) in edges {
            let parts = (chain.widest(&step) / spacing).ceil().max(1.0) as usize;
            for part in 1..=parts {
                visit(chain.stance(chain.advance(from, &step, part as f32 / parts as f32)).tip());
            }
        }
    }
}
