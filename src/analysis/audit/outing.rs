//! What the runs from one place come to, gathered without changing the graph.

use glam::Vec3;

use super::leaks::Escape;
use super::level::AuditLevel;
use super::pilot::{Attempt, End};
use super::places::{Address, PlaceId, Places};
use super::snags::BlockedWalk;

/// All that the runs from one place came to.
pub struct Outing<'a> {
    places: &'a Places,
    pub from: PlaceId,
    pub arrivals: Vec<Arrival>,
    pub escapes: Vec<Escape>,
    pub stops: Vec<BlockedWalk>,
}

pub struct Arrival {
    /// Whether it set off from the last arrival, as against the outing's own place.
    pub onward: bool,
    pub crossed: Option<Vec3>,
    pub at: Destination,
}

pub enum Destination {
    Known(PlaceId),
    New(Box<(Address, Attempt)>),
}

impl<'a> Outing<'a> {
    pub fn new(places: &'a Places, from: PlaceId) -> Self {
        Self { places, from, arrivals: Vec::new(), escapes: Vec::new(), stops: Vec::new() }
    }

    pub fn set_off(&self) -> Attempt {
        Attempt::new(self.places[self.from].state)
    }

    pub fn end(&mut self, level: &AuditLevel, attempt: &Attempt, end: End) {
        match end {
            End::Down => self.arrive(Address::of(level, attempt.feet()), attempt, false),
            End::FellOut => self.escapes.push(Escape::of(level, self.from, attempt)),
            End::GivenUp => {}
        }
    }

    /// A stop on a longer run.
    pub fn pass(&mut self, address: Address, attempt: &Attempt) {
        self.arrive(address, attempt, true);
    }

    fn arrive(&mut self, address: Address, attempt: &Attempt, onward: bool) {
        let new = || Destination::New(Box::new((address, attempt.clone())));
        let at = self.places.find(&address).map_or_else(new, Destination::Known);
        self.arrivals.push(Arrival { onward, crossed: attempt.crossed, at });
    }
}
