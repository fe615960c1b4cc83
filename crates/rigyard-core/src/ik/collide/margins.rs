//! The gap that each link should keep from each obstacle, and how far short of it a move may fall.

use super::contact::{LinkContact, MAX_CONTACTS_PER_LINK};
use crate::def::chain::{Chain, MAX_LINKS, PerLink};
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, PooledVec};

/// The least clearance, as a share of the reach. With none, no sweep could prove a link clear.
const MIN_CLEARANCE: f32 = 4e-4;
/// A sweep proves that a link stays within this share of its clearance below a floor. Too low and
/// grazing moves take many steps to prove. It must be less than each floor leaves.
const SWEEP_TOLERANCE: f32 = 0.25;
/// A link that is already too near may come this share of the reach nearer, for rounding's sake.
const ROUNDING: f32 = 2e-6;

/// How much of its clearance a link must have. The floors are staggered so that whatever passes one
/// check, slack included, passes the next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MarginLevel {
    /// Where the solver leaves a link that presses on something.
    Resting,
    /// Anywhere along a planned way.
    Planned,
    /// Anywhere along a move that is really made.
    Moving,
}

impl MarginLevel {
    fn fraction(self) -> f32 {
        match self {
            Self::Resting => 0.8,
            Self::Planned => 0.6,
            Self::Moving => 0.3,
        }
    }
}

thread_local! {
    static ROOT_GAPS: Pool<(Blocker, f32)> = const { Pool::new(2, 64) };
    static EXISTING_GAPS: Pool<(usize, Blocker, f32)> = const { Pool::new(2, MAX_LINKS * MAX_CONTACTS_PER_LINK) };
}

pub(crate) struct Margins {
    clearances: PerLink<f32>,
    min_clearance: f32,
    rounding: f32,
    /// The most that the first link can keep from what its joint is in or next to.
    root_gaps: PooledVec<(Blocker, f32)>,
    /// Gaps that were under a floor at the start of the move. They may stay so, but not shrink.
    existing_gaps: PooledVec<(usize, Blocker, f32)>,
}

impl Margins {
    pub(super) fn new(chain: &Chain, clearance: f32) -> Self {
        let min_clearance = chain.reach * MIN_CLEARANCE;
        let clearances = chain.links.iter().map(|_| clearance.max(min_clearance)).collect();
        Self {
            clearances,
            min_clearance,
            rounding: chain.reach * ROUNDING,
            root_gaps: PooledVec::new(&ROOT_GAPS),
            existing_gaps: PooledVec::new(&EXISTING_GAPS),
        }
    }

    pub(crate) fn clearance(&self, link: usize) -> f32 {
        self.clearances[link]
    }

    /// Lets the links from `first` on come as near as `gap`, for a target that lies by a surface.
    pub(crate) fn reduce_clearance(&mut self, first: usize, gap: f32) {
        self.clearances[first..]
            .iter_mut()
            .for_each(|clearance| *clearance = clearance.min(gap).max(self.min_clearance));
    }

    /// Limits the first link's clearance from an obstacle whose surface is `distance` from the root joint.
    /// No turn of the link moves that joint, so a shoulder that sits in a torso cannot leave it.
    pub(super) fn limit_root_gap(&mut self, blocker: Blocker, distance: f32, radius: f32) {
        if distance <= 0.0 {
            self.root_gaps.push((blocker, f32::NEG_INFINITY));
        } else if distance < radius + self.clearances[0] * 2.0 {
            // Asking for all of it would leave the link no way to lean, and it would chatter.
            let half = if distance > radius { (distance - radius) * 0.5 } else { f32::MIN };
            self.root_gaps.push((blocker, (distance * 0.9 - radius).max(half)));
        }
    }

    /// Minus infinity if the link need not keep clear of it at all.
    #[inline]
    pub(crate) fn desired_gap(&self, link: usize, blocker: Blocker) -> f32 {
        let root_gaps = self.root_gaps.iter().filter(|gap| link == 0 && gap.0 == blocker);
        root_gaps.fold(self.clearances[link], |least, gap| least.min(gap.1))
    }

    fn nominal_min_gap(&self, link: usize, blocker: Blocker, level: MarginLevel) -> f32 {
        // A link that has any room at all stays outside, however little it has.
        let desired_gap = self.desired_gap(link, blocker);
        if desired_gap > 0.0 {
            desired_gap * level.fraction()
        } else {
            desired_gap - self.clearances[link] * (1.0 - level.fraction())
        }
    }

    #[inline]
    pub(crate) fn min_gap(&self, link: usize, blocker: Blocker, level: MarginLevel) -> f32 {
        let existing = self.existing_gaps.iter().filter(|gap| gap.0 == link && gap.1 == blocker);
        existing.fold(self.nominal_min_gap(link, blocker, level), |least, gap| least.min(gap.2))
    }

    /// How far under a floor a sweep may let a link go between the places that it measures.
    #[inline]
    pub(super) fn sweep_tolerance(&self, link: usize, min_gap: f32) -> f32 {
        let tolerance = self.clearances[link] * SWEEP_TOLERANCE;
        if min_gap > tolerance { tolerance } else { self.min_clearance * SWEEP_TOLERANCE }
    }

    pub(crate) fn violates(&self, contact: &LinkContact, level: MarginLevel) -> bool {
        contact.gap < self.min_gap(contact.link, contact.blocker, level)
    }

    pub(crate) fn allow_existing_gaps(&mut self, contacts: &[LinkContact]) {
        for &LinkContact { link, blocker, gap, .. } in contacts {
            if gap < self.nominal_min_gap(link, blocker, MarginLevel::Planned) {
                self.existing_gaps.push((link, blocker, gap - self.rounding));
            }
        }
    }
}
