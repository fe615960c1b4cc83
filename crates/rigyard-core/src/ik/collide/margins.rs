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
    static EXISTING_GAPS: Pool<(usize, Blocker, f32)> = const { Pool::new(4, MAX_LINKS * MAX_CONTACTS_PER_LINK) };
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
    /// The same for each part of the limb's own body that the clip comes nearer to than the clearance.
    allowed_gaps: PooledVec<(usize, Blocker, f32)>,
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
            allowed_gaps: PooledVec::new(&EXISTING_GAPS),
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
        self.possible_gap(link, blocker).min(self.allowed_gap(link, blocker))
    }

    /// Lowers the gap that a link should keep from a part of the limb's own body.
    pub(super) fn allow(&mut self, link: usize, blocker: Blocker, gap: f32) {
        match self.allowed_gaps.iter_mut().find(|known| known.0 == link && known.1 == blocker) {
            Some(known) => known.2 = known.2.min(gap),
            None => self.allowed_gaps.push((link, blocker, gap)),
        }
    }

    #[inline]
    fn allowed_gap(&self, link: usize, blocker: Blocker) -> f32 {
        self.allowed_gaps.iter().find(|gap| gap.0 == link && gap.1 == blocker).map_or(f32::MAX, |gap| gap.2)
    }

    /// The clearance, or less where the root joint is too near for that.
    #[inline]
    pub(super) fn possible_gap(&self, link: usize, blocker: Blocker) -> f32 {
        let root_gaps = self.root_gaps.iter().filter(|gap| link <= self.last_at_root && gap.0 == blocker);
        root_gaps.fold(self.clearances[link], |least, gap| least.min(gap.1))
    }

    pub(crate) fn nominal_min_gap(&self, link: usize, blocker: Blocker, level: MarginLevel) -> f32 {
        // A link with a positive desired gap stays outside the obstacle, however small that gap is.
        let (gap, slack) =
            (self.possible_gap(link, blocker), self.clearances[link] * (1.0 - level.fraction()));
        let least = if gap > 0.0 { gap * level.fraction() } else { gap - slack };
        least.min(self.allowed_gap(link, blocker) - slack)
    }

    /// The least gap allowed between a link and an obstacle, in metres.
    #[inline]
    pub(crate) fn min_gap(&self, link: usize, blocker: Blocker, level: MarginLevel) -> f32 {
        let existing = self.existing_gaps.iter().filter(|gap| gap.0 == link && gap.1 == blocker);
        existing.fold(self.nominal_min_gap(link, blocker, level), |least, gap| least.min(gap.2))
    }

    /// How far below `min_gap` a link may go between a sweep's samples, in metres.
    #[inline]
    pub(super) fn sweep_tolerance(&self, link: usize, blocker: Blocker, min_gap: f32) -> f32 {
        let tolerance = self.clearances[link] * SWEEP_TOLERANCE;
        if min_gap > tolerance || self.allowed_gap(link, blocker) < f32::MAX {
            tolerance
        } else {
            self.min_clearance * SWEEP_TOLERANCE
        }
    }

    pub(crate) fn violates(&self, contact: &LinkContact, level: MarginLevel) -> bool {
        contact.gap < self.min_gap(contact.link, contact.blocker, level)
    }

    pub(crate) fn forget_existing_gaps(&mut self) {
        self.existing_gaps.clear();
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
