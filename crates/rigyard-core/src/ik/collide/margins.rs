//! The gap that each link should keep from each obstacle, and how far short of it a move may fall.

use super::contact::{Contact, MAX_PER_LINK};
use crate::def::chain::{Chain, MAX_LINKS, PerLink};
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, Scratch};

/// The least clearance, as a share of the reach. With none, no sweep could prove a link clear.
const LEAST_CLEARANCE: f32 = 4e-4;
/// A sweep proves that a link stays within this share of its clearance below a floor. Too low and
/// grazing moves take many steps to prove. It must be less than each floor leaves.
const SLACK: f32 = 0.25;
/// A link that is already too near may come this share of the reach nearer, for rounding's sake.
const ROUNDING: f32 = 2e-6;

/// How much of its clearance a link must have. The floors are staggered so that whatever passes one
/// check, slack included, passes the next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Floor {
    /// Where the solver leaves a link that presses on something.
    Resting,
    /// Anywhere along a planned way.
    Planned,
    /// Anywhere along a move that is really made.
    Moving,
}

impl Floor {
    fn share(self) -> f32 {
        match self {
            Self::Resting => 0.8,
            Self::Planned => 0.6,
            Self::Moving => 0.3,
        }
    }
}

thread_local! {
    static ROOT_ROOM: Pool<(Blocker, f32)> = const { Pool::new(2, 64) };
    static EXCUSED: Pool<(usize, Blocker, f32)> = const { Pool::new(2, MAX_LINKS * MAX_PER_LINK) };
}

pub(crate) struct Margins {
    clearances: PerLink<f32>,
    least: f32,
    rounding: f32,
    /// The most that the first link can keep from what its joint is in or next to.
    root_room: Scratch<(Blocker, f32)>,
    /// Gaps that were under a floor at the start of the move. They may stay so, but not shrink.
    excused: Scratch<(usize, Blocker, f32)>,
}

impl Margins {
    pub(super) fn new(chain: &Chain, clearance: f32) -> Self {
        let least = chain.reach * LEAST_CLEARANCE;
        let clearances = chain.links.iter().map(|_| clearance.max(least)).collect();
        Self {
            clearances,
            least,
            rounding: chain.reach * ROUNDING,
            root_room: Scratch::new(&ROOT_ROOM),
            excused: Scratch::new(&EXCUSED),
        }
    }

    pub(crate) fn clearance(&self, link: usize) -> f32 {
        self.clearances[link]
    }

    /// Lets the links from `first` on come as near as `gap`, for a target that lies by a surface.
    pub(crate) fn narrow(&mut self, first: usize, gap: f32) {
        self.clearances[first..]
            .iter_mut()
            .for_each(|clearance| *clearance = clearance.min(gap).max(self.least));
    }

    /// Limits the first link's clearance from an obstacle whose surface is `distance` from the root joint.
    /// No turn of the link moves that joint, so a shoulder that sits in a torso cannot leave it.
    pub(super) fn make_room_for_root(&mut self, blocker: Blocker, distance: f32, radius: f32) {
        if distance <= 0.0 {
            self.root_room.push((blocker, f32::NEG_INFINITY));
        } else if distance < radius + self.clearances[0] * 2.0 {
            // Asking for all of it would leave the link no way to lean, and it would chatter.
            let half = if distance > radius { (distance - radius) * 0.5 } else { f32::MIN };
            self.root_room.push((blocker, (distance * 0.9 - radius).max(half)));
        }
    }

    /// Minus infinity if the link need not keep clear of it at all.
    #[inline]
    pub(crate) fn wanted(&self, link: usize, blocker: Blocker) -> f32 {
        let room = self.root_room.iter().filter(|room| link == 0 && room.0 == blocker);
        room.fold(self.clearances[link], |wanted, room| wanted.min(room.1))
    }

    fn unexcused(&self, link: usize, blocker: Blocker, floor: Floor) -> f32 {
        // A link that has any room at all stays outside, however little it has.
        let wanted = self.wanted(link, blocker);
        if wanted > 0.0 {
            wanted * floor.share()
        } else {
            wanted - self.clearances[link] * (1.0 - floor.share())
        }
    }

    #[inline]
    pub(crate) fn floor(&self, link: usize, blocker: Blocker, floor: Floor) -> f32 {
        let excused = self.excused.iter().filter(|excused| excused.0 == link && excused.1 == blocker);
        excused.fold(self.unexcused(link, blocker, floor), |floor, excused| floor.min(excused.2))
    }

    /// How far under a floor a sweep may let a link go between the places that it measures.
    #[inline]
    pub(super) fn slack(&self, link: usize, floor: f32) -> f32 {
        let slack = self.clearances[link] * SLACK;
        if floor > slack { slack } else { self.least * SLACK }
    }

    pub(crate) fn is_under(&self, contact: &Contact, floor: Floor) -> bool {
        contact.gap < self.floor(contact.link, contact.blocker, floor)
    }

    pub(crate) fn excuse(&mut self, contacts: &[Contact]) {
        for &Contact { link, blocker, gap, .. } in contacts {
            if gap < self.unexcused(link, blocker, Floor::Planned) {
                self.excused.push((link, blocker, gap - self.rounding));
            }
        }
    }
}
