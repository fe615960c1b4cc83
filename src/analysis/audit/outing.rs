//! The results of the attempts from one place, gathered without changing the graph.

use glam::Vec3;

use super::leaks::Escape;
use super::level::AuditLevel;
use super::pilot::{Attempt, End};
use super::places::{Address, PlaceId, Places};
use super::snags::BlockedWalk;

/// The places, escapes and blocked walks that the attempts from one place found.
pub(crate) struct Outing<'a> {
    places: &'a Places,
    pub from: PlaceId,
    pub arrivals: Vec<Arrival>,
    pub escapes: Vec<Escape>,
    pub stops: Vec<BlockedWalk>,
}

pub(crate) struct Arrival {
    /// Whether the character came from the previous arrival, and not straight from the outing's place.
    pub onward: bool,
    pub crossed: Option<Vec3>,
    pub at: Destination,
}

pub(crate) enum Destination {
    Known(PlaceId),
    New(Box<(Address, Attempt)>),
}

impl<'a> Outing<'a> {
    pub(crate) fn new(places: &'a Places, from: PlaceId) -> Self {
        Self { places, from, arrivals: Vec::new(), escapes: Vec::new(), stops: Vec::new() }
    }

    pub(crate) fn set_off(&self) -> Attempt {
        Attempt::new(self.places[self.from].state)
    }

    pub(crate) fn end(&mut self, level: &AuditLevel, attempt: &Attempt, end: End) {
        match end {
            End::Down => self.arrive(Address::of(level, attempt.feet()), attempt, false),
            End::FellOut => self.escapes.push(Escape::of(level, self.from, attempt)),
            End::GivenUp => {}
        }
    }

    /// Records a place that an attempt passes through and goes on from.
    pub(crate) fn pass(&mut self, address: Address, attempt: &Attempt) {
        self.arrive(address, attempt, true);
    }

    fn arrive(&mut self, address: Address, attempt: &Attempt, onward: bool) {
        let new = || Destination::New(Box::new((address, attempt.clone())));
        let at = self.places.find(&address).map_or_else(new, Destination::Known);
        self.arrivals.push(Arrival { onward, crossed: attempt.crossed, at });
    }
}
