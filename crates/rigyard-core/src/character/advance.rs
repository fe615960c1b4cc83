//! The mover's entry points: a move, a traced move, and the two searches for a floor.

use glam::{DVec3, Quat, Vec3};

use super::collide::{BodyFilter, Scratch};
use super::mover::{CharacterContacts, MoveInput, Mover};
use super::stages::Move;
use super::{CharacterState, Floor, Footing, MoveTrace, Surroundings};
use crate::geometry::Bounds;

/// The ground probe looks this many metres down.
const PROBE_DEPTH: f32 = 20.0;
/// Its first sweep goes this many metres past the last floor, so that one short sweep is nearly always enough.
const PROBE_SLACK: f32 = 0.5;

impl Mover {
    /// Moves a character through one tick.
    pub fn advance(
        &self,
        state: &mut CharacterState,
        input: &MoveInput,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) -> CharacterContacts {
        let mut contacts = CharacterContacts::new();
        self.advance_into(state, &mut contacts, input, surroundings, scratch);
        contacts
    }

    /// The same, without a copy of the contacts.
    pub(super) fn advance_into(
        &self,
        state: &mut CharacterState,
        contacts: &mut CharacterContacts,
        input: &MoveInput,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) {
        Move::new(self, state, contacts, self.queries(state.feet, state.facing, surroundings, scratch))
            .make(input, None);
    }

    /// The same move as [`Self::advance`], with a trace of its stages.
    pub fn advance_tracing(
        &self,
        state: &mut CharacterState,
        input: &MoveInput,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) -> (CharacterContacts, MoveTrace) {
        let mut trace = MoveTrace {
            solid: self.settings.shape.solid(),
            centre: self.settings.centre(),
            rotation: Quat::IDENTITY,
            triangles: Vec::new(),
            colliders: Vec::new(),
            stages: Vec::new(),
        };
        let queries = self.queries(state.feet, state.facing, surroundings, scratch);
        let mut contacts = CharacterContacts::new();
        Move::new(self, state, &mut contacts, queries).make(input, Some(&mut trace));
        trace.rotation = state.pose().rotation;
        (contacts, trace)
    }

    /// Finds the footing of a character that has been put somewhere, without moving it.
    pub fn find_footing(
        &self,
        state: &mut CharacterState,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) -> CharacterContacts {
        let mut contacts = CharacterContacts::new();
        Move::new(self, state, &mut contacts, self.queries(state.feet, state.facing, surroundings, scratch))
            .stand_still();
        contacts
    }

    /// Fills in the floor under a character that is in the air. No move depends on it. `last` is the floor
    /// that it had before its move.
    pub fn probe_ground(
        &self,
        state: &mut CharacterState,
        last: Option<Floor>,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) {
        if !matches!(state.footing, Footing::Airborne | Footing::Stuck) {
            return;
        }
        let first = last.map_or(PROBE_DEPTH, |floor| (floor.gap + PROBE_SLACK).min(PROBE_DEPTH));
        let mut sweeps = [(0.0, first), (first, PROBE_DEPTH)].into_iter().filter(|(from, to)| from < to);
        state.floor = sweeps.find_map(|(dropped, depth)| {
            let length = depth - dropped;
            let from = state.feet - DVec3::Y * f64::from(dropped);
            let (mut queries, drop) =
                (self.queries(from, state.facing, surroundings, scratch), Vec3::NEG_Y * length);
            queries.gather(BodyFilter::All, Bounds::of([Vec3::ZERO, drop]));
            queries.sweep(Vec3::ZERO, drop).map(|hit| Floor {
                collider: hit.contact.collider,
                point: (from + hit.contact.point.as_dvec3()).as_vec3(),
                normal: hit.contact.normal,
                gap: dropped + hit.fraction * length,
            })
        });
    }
}
