//! What the stages of one move share.

use glam::{DVec3, Vec3};

use crate::character::collide::{MoveContact, MoveQueries, Placement};
use crate::character::{CharacterContacts, CharacterState, MoveTrace, Mover};

/// The most iterations of collide and slide. Any motion that is then left is dropped.
pub(crate) const MAX_SLIDES: usize = 8;
/// A move shorter than this many metres counts as none.
pub(super) const STILL: f32 = 1e-7;
/// The greatest speed, in m/s. Rigid bodies have the same limit.
pub(crate) const MAX_SPEED: f32 = 400.0;
/// A contact whose normal points up by less than this is a wall, not a slope.
pub(super) const WALL: f32 = 0.02;

/// What a character stands on.
#[derive(Clone, Copy)]
pub(crate) struct Support {
    pub contact: MoveContact,
    /// The normal of the plane to walk along. In a groove or on the edge of a step it is not the contact's.
    pub normal: Vec3,
}

/// One character's move for one tick, while it is being made.
pub(crate) struct Move<'a> {
    pub(super) mover: &'a Mover,
    pub(super) state: &'a mut CharacterState,
    pub(super) queries: MoveQueries<'a>,
    pub(super) placement: Placement,
    /// `None` in the air.
    pub(super) support: Option<Support>,
    /// The height of the last firm footing, which steps are measured from.
    pub(super) base: f32,
    /// The velocity of the floor that has already carried the character in this tick. Until the move ends,
    /// all other velocities are relative to this one.
    pub(super) ride: Vec3,
    /// The horizontal velocity of a floor that has not carried the character: a belt, or one just landed
    /// on.
    pub(super) conveyed: Vec3,
    /// How far moving walls have already pushed the character in this tick.
    pub(super) shoved: Vec3,
    pub(super) dt: f32,
    pub(super) contacts: &'a mut CharacterContacts,
    pub(super) trace: Option<&'a mut MoveTrace>,
}

impl<'a> Move<'a> {
    #[inline]
    pub(crate) fn new(
        mover: &'a Mover,
        state: &'a mut CharacterState,
        contacts: &'a mut CharacterContacts,
        queries: MoveQueries<'a>,
    ) -> Self {
        contacts.clear();
        Self {
            mover,
            base: state.base,
            state,
            dt: queries.surroundings.def().settings.dt(),
            queries,
            placement: Placement::default(),
            support: None,
            ride: Vec3::ZERO,
            conveyed: Vec3::ZERO,
            shoved: Vec3::ZERO,
            contacts,
            trace: None,
        }
    }

    pub(super) fn in_world(&self, point: Vec3) -> DVec3 {
        self.queries.caster.origin + point.as_dvec3()
    }
}
