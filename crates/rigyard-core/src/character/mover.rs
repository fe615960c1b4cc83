//! A character's settings as the mover uses them, and the input and contacts of a move.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec2, Vec3};

use super::Surroundings;
use super::collide::{Caster, CoreShape, MoveQueries, Scratch};
use crate::geometry::PortableMath;
use crate::parts::{Character, Pairing};
use crate::{BodyIndex, ColliderIndex, LayerMask, WorldDef};

/// A slope this far over the limit, in degrees, is still a floor, so that a ramp built at exactly the
/// limit can be walked whatever the rounding.
const SLOPE_ALLOWANCE: f32 = 0.2;

/// Makes the moves of one character. It holds no state, so one can serve many `CharacterState`s.
#[derive(Clone)]
pub struct Mover {
    pub(super) settings: Character,
    /// The character's own body, which no move collides with.
    pub(super) body: Option<BodyIndex>,
    material: usize,
    layer: u8,
    /// The cosine of the slope limit: the least Y of a walkable normal.
    pub(super) least_up: f32,
}

/// What acts on a character for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct MoveInput {
    /// Along the world's X and Z. A length of 1 is full speed.
    pub direction: Vec2,
    /// The heading to turn toward, in radians about Y.
    pub facing: Option<f32>,
    pub jump: bool,
    /// From wind, magnets and knocks, in m/s². Gravity is added to it.
    pub acceleration: Vec3,
    /// A clip's root motion, in m/s along the world's X and Z. It overrules `direction` and the character's speed.
    pub root_velocity: Option<Vec2>,
}

impl MoveInput {
    /// The velocity over the ground that this input asks for.
    pub(super) fn velocity(&self, mover: &Mover) -> Vec3 {
        let direction = self.direction.clamp_length_max(1.0);
        let velocity = self.root_velocity.unwrap_or(direction * mover.settings.speed);
        Vec3::new(velocity.x, 0.0, velocity.y)
    }
}

/// Something that a move ran into, or ended against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterContact {
    pub collider: ColliderIndex,
    pub point: Vec3,
    /// Out of the collider, toward the character.
    pub normal: Vec3,
    /// The penetration depth, in metres.
    pub depth: f32,
}

/// The contacts of one move. Any past the twelfth go unreported.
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
            least_up: (settings.slope_limit + SLOPE_ALLOWANCE).to_radians().portable_cos(),
        }
    }

    /// The cosine of the slope limit: the least Y of a walkable normal.
    pub fn least_up(&self) -> f32 {
        self.least_up
    }

    pub(super) fn pairing(&self, def: &WorldDef, collider: ColliderIndex) -> Pairing {
        let other = &def.materials[def.colliders[collider.0].material];
        def.materials[self.material].paired(other, def.settings.combine_priority)
    }

    pub(super) fn meets(&self, surroundings: &Surroundings) -> LayerMask {
        let layer =
            self.body.and_then(|body| surroundings.world.bodies()[body.0].layer).unwrap_or(self.layer);
        surroundings.def().layers[usize::from(layer)].1
    }

    pub(super) fn queries<'a>(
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
