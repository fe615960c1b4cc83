//! What watches the world without moving it: contacts' events, triggers and probes.

use parry3d::shape::SharedShape;

use super::events::{Pair, Pairs};
use super::{EventKind, Frame, Reading, probes, triggers};
use crate::{ColliderIndex, CollisionWorld, Contact, CookedDef, Rows, WorldDef};

#[derive(Clone, Default)]
pub(super) struct Sensors {
    touching: Pairs,
    /// Pairs of a trigger's object and what is in it.
    inside: Pairs,
    triggers: Vec<ColliderIndex>,
    /// Each with the shape that it asks with.
    probes: Vec<(usize, Option<SharedShape>)>,
}

impl Sensors {
    pub(super) fn spawn(&mut self, cooked: &CookedDef, rows: &Rows, frame: &mut Frame) {
        self.triggers.extend(cooked.colliders_in(rows).filter(|it| cooked.def.colliders[it.0].trigger));
        for probe in rows.probes.clone() {
            self.probes.push((probe, probes::shape_of(&cooked.def.probes[probe])));
            frame.probes.insert(probe, Reading::default());
        }
    }

    /// The instance's pairs are missed at the next reading, and get their exits there.
    pub(super) fn despawn(&mut self, rows: &Rows) {
        self.triggers.retain(|&trigger| !rows.has_collider(trigger));
        self.probes.retain(|(probe, _)| !rows.probes.contains(probe));
    }

    /// Pairs of a trigger's object and what is in it.
    pub(crate) fn occupants(&self) -> &[Pair] {
        self.inside.current()
    }

    pub(super) fn touching(&self) -> &[Pair] {
        self.touching.current()
    }

    /// Writes a frame's events and its probes' readings.
    pub(super) fn read(
        &mut self,
        world: &CollisionWorld,
        bodies: impl Iterator<Item = Pair>,
        characters: impl Iterator<Item = Contact>,
        frame: &mut Frame,
    ) {
        let (def, mut last) = (&world.cooked().def, None);
        bodies.for_each(|pair| self.touching.note(pair));
        for contact in characters.filter(|contact| last.replace(contact.colliders) != Some(contact.colliders))
        {
            self.touching.note(pair_of(def, contact.colliders));
        }
        self.triggers.iter().for_each(|&trigger| triggers::note_occupants(world, trigger, &mut self.inside));
        frame.events.clear();
        self.touching.advance(
            frame.tick,
            [EventKind::CollisionEnter, EventKind::CollisionExit],
            &mut frame.events,
        );
        self.inside.advance(frame.tick, [EventKind::TriggerEnter, EventKind::TriggerExit], &mut frame.events);
        for (probe, shape) in &self.probes {
            probes::read(world, &def.probes[*probe], shape.as_ref(), None, &mut frame.probes[*probe]);
        }
    }
}

/// A dynamic body comes first, or else a character, so that a pair has one order whoever reports it.
fn pair_of(def: &WorldDef, colliders: [ColliderIndex; 2]) -> Pair {
    let [a, b] = colliders.map(|collider| &def.colliders[collider.0]);
    let order = |body: Option<_>| {
        (
            !def.is_dynamic(body),
            body.and_then(|body| def.character(body)).is_none(),
            body.map(|body| def.rank(body)),
        )
    };
    let is_swapped = b.mount.body.is_some() && order(b.mount.body) < order(a.mount.body);
    if is_swapped { (def.owner(b), def.owner(a)) } else { (def.owner(a), def.owner(b)) }
}
