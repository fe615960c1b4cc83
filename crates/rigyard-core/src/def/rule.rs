//! A rule, with the places and the bodies that its wires need.

use super::{BodyIndex, Mount};
use crate::parts::{ObjectId, Rule};

#[derive(Clone, Debug, PartialEq)]
pub struct RuleDef {
    pub object: ObjectId,
    /// Which of the object's rules it is.
    pub nth: usize,
    pub rule: Rule,
    /// Its own object, and each that a wire has for a destination.
    pub places: Vec<(ObjectId, Mount)>,
    /// For each object that a wire spawns from, the bodies that come in turn.
    pub stocks: Vec<(ObjectId, Vec<BodyIndex>)>,
}

impl RuleDef {
    pub fn place(&self, object: ObjectId) -> Option<&Mount> {
        self.places.iter().find(|(it, _)| *it == object).map(|(_, mount)| mount)
    }

    pub fn stock(&self, object: ObjectId) -> &[BodyIndex] {
        self.stocks.iter().find(|(it, _)| *it == object).map_or(&[], |(_, bodies)| bodies)
    }

    /// Whether a wire starts, stops, removes or moves this object.
    pub fn moves(&self, object: ObjectId) -> bool {
        let mut wires = self.rule.wires().filter(|wire| wire.target(self.object) == Some(object));
        wires.any(|wire| wire.does.displaces() || wire.does.route_command().is_some())
    }
}
