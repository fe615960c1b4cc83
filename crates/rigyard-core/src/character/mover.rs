//! One character's settings, ready to move it.

use arrayvec::ArrayVec;
use glam::{DVec3, Quat, Vec2, Vec3};

use super::collide::{BodyFilter, Caster, CoreShape, MoveQueries, Scratch};
use super::stages::Move;
use super::{CharacterState, Floor, Footing, MoveTrace, Surroundings};
use crate::geometry::Bounds;
use crate::parts::{Character, Pairing};
use crate::{BodyIndex, ColliderIndex, LayerMask, WorldDef};

/// A slope this far over the limit, in degrees, is still a floor, so that a ramp built at exactly the
/// limit can be walked whatever the rounding.
const SLOPE_ALLOWANCE: f32 = 0.2;
/// The floor is looked for this many metres down at a time, this many times.
const PROBE_LENGTH: f32 = 2.0;
const PROBES: u32 = 10;

/// Makes the moves of one character. It holds no state, so one can serve many [`CharacterState`]s.
#[derive(Clone)]
pub struct Mover {
    pub(super) settings: Character,
    /// Its own body, which it passes through.
    pub(super) body: Option<BodyIndex>,
    material: usize,
    layer: u8,
    /// The upward part of the normal of the steepest floor.
    pub(super) least_up: f32,
}

/// What acts on a character for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct MoveInput {
    /// Along the world's X and Z. A length of 1 is full speed.
    pub direction: Vec2,
    /// The way to turn toward, in radians about Y.
    pub facing: Option<f32>,
    pub jump: bool,
    /// From wind, magnets and knocks, in m/s². Gravity is added to it.
    pub acceleration: Vec3,
}

impl MoveInput {
    /// The velocity over the ground that it asks for.
    pub(super) fn velocity(&self, mover: &Mover) -> Vec3 {
        let direction = self.direction.clamp_length_max(1.0);
        Vec3::new(direction.x, 0.0, direction.y) * mover.settings.speed
    }
}

/// Something that a move ran into, or ended against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterContact {
    pub collider: ColliderIndex,
    pub point: Vec3,
    /// The way that the character is held.
    pub normal: Vec3,
    /// How far the character is inside it, in metres.
    pub depth: f32,
}

/// More than this many in one move go unreported.
pub type CharacterContacts = ArrayVec<CharacterContact, 12>;

impl Mover {
    /// A mover for characters that are no part of the world, and that nothing in it can see.
    pub fn new(settings: &Character, def: &WorldDef) -> Self {
        Self {
            settings: settings.clone(),
            body: None,
            material: def
                .materials
                .iter()
                .position(|material| material.name == settings.material)
                .unwrap_or(0),
            layer: def.layer_named(&settings.layer).unwrap_or(0),
            least_up: (settings.slope_limit + SLOPE_ALLOWANCE).to_radians().cos(),
        }
    }

    /// The upward part of the normal of the steepest floor.
    pub fn least_up(&self) -> f32 {
        self.least_up
    }

    /// Moves a character through one tick.
    pub fn advance(
        &self,
        state: &mut CharacterState,
        input: &MoveInput,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) -> CharacterContacts {
        Move::new(self, state, self.queries(state.feet, state.facing, surroundings, scratch))
            .make(input, None)
    }

    /// The same move as [`Self::advance`], with its story.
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
        let contacts = Move::new(self, state, queries).make(input, Some(&mut trace));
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
        Move::new(self, state, self.queries(state.feet, state.facing, surroundings, scratch)).stand_still()
    }

    /// Fills in the floor under a character that is in the air. No move depends on it.
    pub fn probe_ground(
        &self,
        state: &mut CharacterState,
        surroundings: &Surroundings,
        scratch: &mut Scratch,
    ) {
        if !matches!(state.footing, Footing::Airborne | Footing::Stuck) {
            return;
        }
        state.floor = (0..PROBES).find_map(|count| {
            let dropped = count as f32 * PROBE_LENGTH;
            let from = state.feet - DVec3::Y * f64::from(dropped);
            let (mut queries, drop) =
                (self.queries(from, state.facing, surroundings, scratch), Vec3::NEG_Y * PROBE_LENGTH);
            queries.gather(BodyFilter::All, Bounds::of([Vec3::ZERO, drop]));
            queries.sweep(Vec3::ZERO, drop).map(|hit| Floor {
                collider: hit.contact.collider,
                point: (from + hit.contact.point.as_dvec3()).as_vec3(),
                normal: hit.contact.normal,
                gap: dropped + hit.fraction * PROBE_LENGTH,
            })
        });
    }

    pub(super) fn pairing(&self, def: &WorldDef, collider: ColliderIndex) -> Pairing {
        let other = &def.materials[def.colliders[collider.0].material];
        def.materials[self.material].paired(other, def.settings.combine_priority)
    }

    fn meets(&self, surroundings: &Surroundings) -> LayerMask {
        let layer = self.body.and_then(|body| surroundings.bodies[body.0].layer).unwrap_or(self.layer);
        surroundings.def().layers[usize::from(layer)].1
    }

    fn queries<'a>(
        &self,
        feet: DVec3,
        facing: f32,
        surroundings: &'a Surroundings,
        scratch: &'a mut Scratch,
    ) -> MoveQueries<'a> {
        let caster = Caster {
            shape: CoreShape::new(&self.settings, facing),
            body: self.body,
            meets: self.meets(surroundings),
            skin: self.settings.skin,
            origin: feet,
        };
        MoveQueries::new(surroundings, caster, scratch)
    }
}
