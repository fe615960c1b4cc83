//! What is true of objects at one tick, as rules ask it.

use super::sensors::Sensors;
use super::signals::{SIGNALS, Subject};
use super::{EventKind, Frame};
use crate::parts::{Happening, ObjectId, Visitors};
use crate::{CookedDef, Motion};

pub(super) struct Facts<'a> {
    pub cooked: &'a CookedDef,
    pub sensors: &'a Sensors,
    pub before: &'a Frame,
    pub now: &'a Frame,
}

impl Facts<'_> {
    /// Adds the other objects with which something is so of `object`, each once and in the order of their ids. For
    /// what involves no other, that is `object` itself.
    pub(super) fn parties(
        &self,
        object: ObjectId,
        when: &Happening,
        by: Visitors,
        found: &mut Vec<ObjectId>,
    ) {
        let counts = |other: &ObjectId| {
            when.other().map_or_else(|| self.is_among(*other, by), |named| named == *other)
        };
        let partner =
            |(a, b): (ObjectId, ObjectId)| if a == object { Some(b) } else { (b == object).then_some(a) };
        let events = |kind| self.now.events.iter().filter(move |it| it.kind == kind).map(|it| (it.a, it.b));
        match when {
            Happening::Enters(_) => {
                found.extend(self.sensors.occupants().iter().copied().filter_map(partner).filter(counts))
            }
            Happening::Touches(_) => {
                found.extend(self.sensors.touching().iter().copied().filter_map(partner).filter(counts))
            }
            Happening::Exits(_) => {
                found.extend(events(EventKind::TriggerExit).filter_map(partner).filter(counts))
            }
            Happening::PartsFrom(_) => {
                found.extend(events(EventKind::CollisionExit).filter_map(partner).filter(counts))
            }
            Happening::StandsOn(_) => {
                let pairs = self
                    .now
                    .floors(&self.cooked.def)
                    .flat_map(|(who, floor)| floor.map(|floor| (who, floor)));
                found.extend(pairs.filter_map(partner).filter(counts));
            }
            _ => found.extend(self.is_so(object, when).then_some(object)),
        }
        found.sort_unstable();
        found.dedup();
    }

    fn is_among(&self, object: ObjectId, visitors: Visitors) -> bool {
        let motion = self.cooked.body_of(object).map(|body| &self.cooked.def.bodies[body.0].motion);
        match (visitors, motion) {
            (Visitors::Anything, _) | (Visitors::Movers, Some(Motion::Dynamic(_))) => true,
            (Visitors::Players, Some(Motion::Character(it))) => it.settings.route.is_none(),
            (_, motion) => matches!(motion, Some(Motion::Character(_))),
        }
    }

    fn is_so(&self, object: ObjectId, when: &Happening) -> bool {
        let subjects = || Subject::in_rows(&self.cooked.def, *self.cooked.rows_of(object));
        let value = |key: &str| {
            let signal = SIGNALS.iter().find(|signal| signal.key == key)?;
            signal.sample(self.now, subjects().find(|&subject| signal.applies_to(subject))?)
        };
        match when {
            Happening::Is(key) => subjects().any(|it| it.status(self.now) == Some(key)),
            Happening::ChangesStatus => {
                self.before.has(object) && subjects().any(|it| it.status(self.before) != it.status(self.now))
            }
            Happening::Above(key, limit) => value(key).is_some_and(|value| value > *limit),
            Happening::Below(key, limit) => value(key).is_some_and(|value| value < *limit),
            Happening::Flag(name) => self.now.has_flag(name),
            Happening::NoFlag(name) => !self.now.has_flag(name),
            _ => *when == Happening::Always,
        }
    }
}
