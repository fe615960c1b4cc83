//! The results of the attempts from one place, gathered without changing the graph.

use std::sync::Arc;

use glam::Vec3;

use super::leaks::Escape;
use super::level::AuditLevel;
use super::machinery::Arrangement;
use super::pilot::{Attempt, End, InputLog};
use super::places::{Address, Manner, Move, PlaceId, Places, Trail};
use super::snags::BlockedWalk;
use crate::parts::Tick;

/// The places, escapes and blocked walks that the attempts from one place found.
pub(crate) struct Outing<'a> {
    pub places: &'a Places,
    pub from: PlaceId,
    arrangement: &'a Arc<Arrangement>,
    pub arrivals: Vec<Arrival>,
    pub escapes: Vec<Escape>,
    pub stops: Vec<BlockedWalk>,
    /// The tick and the feet of the last arrival that an attempt went on from.
    passed: Option<(Tick, Vec3)>,
}

pub(crate) struct Arrival {
    /// Whether the character came from the previous arrival, and not straight from the outing's place.
    pub onward: bool,
    pub at: Destination,
    /// It has yet to be told where it leads.
    pub by: Move,
}

pub(crate) enum Destination {
    Known(PlaceId),
    New(Box<(Address, Attempt)>),
    /// A rule took the character away, or may yet as it falls out.
    Elsewhere(Option<Box<Escape>>),
}

impl<'a> Outing<'a> {
    pub(crate) fn new(places: &'a Places, from: PlaceId, arrangement: &'a Arc<Arrangement>) -> Self {
        Self {
            places,
            from,
            arrangement,
            arrivals: Vec::new(),
            escapes: Vec::new(),
            stops: Vec::new(),
            passed: None,
        }
    }

    pub(crate) fn set_off(&self) -> Attempt {
        self.places[self.from].set_off(self.arrangement)
    }

    pub(crate) fn end(&mut self, level: &AuditLevel, attempt: &Attempt, end: End) {
        let escape = || Escape::of(level, self.from, attempt);
        let at = match end {
            _ if attempt.is_taken(level) => Destination::Elsewhere(None),
            End::Down => self.destination(level, attempt),
            End::FellOut if attempt.sensed.is_empty() => return self.escapes.push(escape()),
            End::FellOut => Destination::Elsewhere(Some(Box::new(escape()))),
            End::GivenUp | End::Taken => return,
        };
        self.arrive(level, at, attempt);
    }

    /// Records a place that an attempt passes through and goes on from.
    pub(crate) fn pass(&mut self, level: &AuditLevel, attempt: &Attempt) {
        self.arrive(level, self.destination(level, attempt), attempt);
        self.passed = Some((attempt.ticks, attempt.feet()));
    }

    fn destination(&self, level: &AuditLevel, attempt: &Attempt) -> Destination {
        let address = Address::of(level, attempt);
        self.places
            .find(&address)
            .map_or_else(|| Destination::New(Box::new((address, attempt.clone()))), Destination::Known)
    }

    fn arrive(&mut self, level: &AuditLevel, at: Destination, attempt: &Attempt) {
        let (since, from) = self.passed.unwrap_or((0, self.places[self.from].feet()));
        let has_landed = !matches!(at, Destination::Elsewhere(_));
        let is_walk =
            has_landed && attempt.last_flight.is_none_or(|tick| tick <= since) && attempt.sensed.len() < 2;
        let is_plain =
            level.machinery.is_empty() || (is_walk && attempt.near == 0 && attempt.sensed.is_empty());
        let trail = (!is_plain).then(|| {
            let mut sensed = attempt.sensed.clone();
            // Where it ends is surer to be inside a trigger than where it went in.
            sensed.last_mut().filter(|_| has_landed).into_iter().for_each(|(_, feet)| *feet = attempt.feet());
            let manner = if is_walk {
                Manner::Walk
            } else {
                Manner::Inputs { from, inputs: after(&attempt.inputs, since) }
            };
            Box::new(Trail {
                manner,
                arrangement: attempt.arrangement.clone(),
                near: attempt.near,
                sensed,
                fall: None,
            })
        });
        let by = Move { to: None, ticks: attempt.ticks - since, crossed: attempt.crossed, trail };
        self.arrivals.push(Arrival { onward: self.passed.is_some(), at, by });
    }
}

/// Without its first so many ticks.
fn after(inputs: &InputLog, mut skipped: Tick) -> InputLog {
    let rest = |&(steer, ticks): &(_, Tick)| {
        let dropped = skipped.min(ticks);
        skipped -= dropped;
        (dropped < ticks).then_some((steer, ticks - dropped))
    };
    inputs.iter().filter_map(rest).collect()
}
