//! Collision margins: the gap that each link should keep from each obstacle, and the least gap allowed.

use super::contact::{LinkContact, MAX_CONTACTS_PER_LINK};
use crate::def::chain::{Chain, MAX_LINKS, PerLink};
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, PooledVec};

/// The least clearance, as a fraction of the reach. With none, no sweep could prove a link clear.
const MIN_CLEARANCE: f32 = 4e-4;
/// Between a sweep's samples, a link may fall this fraction of its clearance below the minimum gap. Too low
/// and grazing moves take many samples to prove. It must be less than every `MarginLevel`'s fraction.
const SWEEP_TOLERANCE: f32 = 0.25;
/// A link that starts too near may come this fraction of the reach nearer, to allow for rounding.
const ROUNDING: f32 = 2e-6;

/// How much of its clearance a link must keep. The levels are staggered so that a pose which passes one,
/// sweep tolerance included, passes the next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MarginLevel {
    /// For a link that the solver leaves resting against an obstacle.
    Resting,
    /// For every pose along a planned path.
    Planned,
    /// For every pose along the motion that the limb makes in a tick.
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
    /// The last of the links that start at the root joint.
    last_at_root: usize,
    /// For each obstacle around the root joint, the greatest gap that the first link can keep from it.
    root_gaps: PooledVec<(Blocker, f32)>,
    /// The link, obstacle and gap of each contact that began the tick too near. Such a gap may stay, but not
    /// shrink.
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
            last_at_root: chain.first_nonzero_link(),
            root_gaps: PooledVec::new(&ROOT_GAPS),
            existing_gaps: PooledVec::new(&EXISTING_GAPS),
        }
    }

    pub(crate) fn clearance(&self, link: usize) -> f32 {
        self.clearances[link]
    }

    /// Lowers the clearance of the links from `first` on to `gap`, for a target that lies by a surface.
    pub(crate) fn reduce_clearance(&mut self, first: usize, gap: f32) {
        self.clearances[first..]
            .iter_mut()
            .for_each(|clearance| *clearance = clearance.min(gap).max(self.min_clearance));
    }

    /// Limits the first link's clearance from an obstacle whose surface is `distance` from the root joint. No
    /// rotation of the link moves that joint, so a shoulder that sits in a torso cannot leave it.
    pub(super) fn limit_root_gap(&mut self, blocker: Blocker, distance: f32, radius: f32) {
        if distance <= 0.0 {
            self.root_gaps.push((blocker, f32::NEG_INFINITY));
        } else if distance < radius + self.clearances[0] * 2.0 {
            // Asking for the whole gap would leave the link no room to rotate, and it would jitter.
            let half = if distance > radius { (distance - radius) * 0.5 } else { f32::MIN };
            self.root_gaps.push((blocker, (distance * 0.9 - radius).max(half)));
        }
    }

    /// The gap that a link should keep from an obstacle, in metres. Minus infinity if the link ignores it.
    #[inline]
    pub(crate) fn desired_gap(&self, link: usize, blocker: Blocker) -> f32 {
        let root_gaps = self.root_gaps.iter().filter(|gap| link <= self.last_at_root && gap.0 == blocker);
        root_gaps.fold(self.clearances[link], |least, gap| least.min(gap.1))
    }

    fn nominal_min_gap(&self, link: usize, blocker: Blocker, level: MarginLevel) -> f32 {
        // A link with a positive desired gap stays outside the obstacle, however small that gap is.
        let desired_gap = self.desired_gap(link, blocker);
        if desired_gap > 0.0 {
            desired_gap * level.fraction()
        } else {
            desired_gap - self.clearances[link] * (1.0 - level.fraction())
        }
    }

    /// The least gap allowed between a link and an obstacle, in metres.
    #[inline]
    pub(crate) fn min_gap(&self, link: usize, blocker: Blocker, level: MarginLevel) -> f32 {
        let existing = self.existing_gaps.iter().filter(|gap| gap.0 == link && gap.1 == blocker);
        existing.fold(self.nominal_min_gap(link, blocker, level), |least, gap| least.min(gap.2))
    }

    /// How far below `min_gap` a link may go between a sweep's samples, in metres.
    #[inline]
    pub(super) fn sweep_tolerance(&self, link: usize, min_gap: f32) -> f32 {
        let tolerance = self.clearances[link] * SWEEP_TOLERANCE;
        if min_gap > tolerance { tolerance } else { self.min_clearance * SWEEP_TOLERANCE }
    }

    pub(crate) fn violates(&self, contact: &LinkContact, level: MarginLevel) -> bool {
        contact.gap < self.min_gap(contact.link, contact.blocker, level)
    }

    /// Accepts, for this tick, the gaps that are already too small, so that the limb can still move.
    pub(crate) fn allow_existing_gaps(&mut self, contacts: &[LinkContact]) {
        for &LinkContact { link, blocker, gap, .. } in contacts {
            if gap < self.nominal_min_gap(link, blocker, MarginLevel::Planned) {
                self.existing_gaps.push((link, blocker, gap - self.rounding));
            }
        }
    }
}
