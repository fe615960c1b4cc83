//! The forces between characters and dynamic bodies.

use glam::Vec3;

use super::{CharacterContact, CharacterState, Mover, Surroundings, level};
use crate::rigid::{PointForce, Rigid};
use crate::{BodyIndex, CollisionWorld, Contact, WorldDef};

/// A character weighs on a body no more than this many times the body's own weight. More would
/// squeeze a light one through the floor.
const MAX_LOAD: f32 = 10.0;
/// A kinematic body shoves a character through a row of up to this many bodies beyond the first.
const LONGEST_ROW: u32 = 4;
/// A squeezed body has sprung back within this many seconds.
const DRIVER_SECONDS: f32 = 0.5;

/// What a character that wants to go at `wanted` does to the bodies that it has met.
pub(super) fn by_character(
    mover: &Mover,
    state: &CharacterState,
    wanted: Vec3,
    contacts: &[CharacterContact],
    surroundings: &Surroundings,
    rigid: &mut Rigid,
) {
    let (cooked, settings) = (surroundings.cooked, &mover.settings);
    let dynamic = |collider| surroundings.body_of(collider).filter(|&body| cooked.def.is_dynamic(Some(body)));
    let ground = state.ground().and_then(|floor| Some((dynamic(floor.collider)?, floor.point)));
    let pushed = contacts.iter().filter_map(|contact| {
        let body =
            dynamic(contact.collider).filter(|&body| ground.is_none_or(|(ground, _)| ground != body))?;
        let direction = -level(contact.normal).try_normalize()?;
        (contact.normal.y < mover.least_up && wanted.dot(direction) > 0.0).then_some((
            body,
            contact.point,
            direction,
        ))
    });
    let share = settings.push_strength / pushed.clone().count() as f32;
    let shoves = pushed.map(|(body, point, direction)| {
        // Level with its centre of mass, so that a crate slides and does not trip over its edge.
        let centre = surroundings.pose(body).transform_point(cooked.centre_of_mass(body));
        let up_to_speed = Some((wanted + state.floor_velocity).dot(direction));
        PointForce { body, point: point.with_y(centre.y), force: direction * share, up_to_speed }
    });
    let weight = ground.map(|(body, point)| {
        let load = settings.mass.min(cooked.mass(body) * MAX_LOAD);
        PointForce { body, point, force: cooked.def.settings.gravity * load, up_to_speed: None }
    });
    shoves.chain(weight).for_each(|force| rigid.add_point_force(&force, cooked.def.settings.dt()));
}

/// What a dynamic body did to a character at one contact.
pub(super) struct Knock {
    pub character: BodyIndex,
    direction: Vec3,
    /// The change in the character's speed that the impulse is worth, in m/s.
    change: f32,
    /// The speed of what struck it, along the direction.
    striker_speed: f32,
    /// The velocity of the kinematic body that drives the striker.
    driver: Option<Vec3>,
}

/// The kinematic body that lately drove something into a character. What was squeezed between the two springs
/// ahead of it for a moment, and must not pass that on.
#[derive(Clone, Copy, Default)]
pub(super) struct Driver {
    velocity: Vec3,
    seconds_left: f32,
}

impl Driver {
    pub(super) fn age(&mut self, dt: f32) {
        self.seconds_left = (self.seconds_left - dt).max(0.0);
    }

    /// Remembers a knock's driver, or holds a knock without one to the speed of the last.
    pub(super) fn limit(&mut self, knock: &mut Knock) {
        let along = self.velocity.dot(knock.direction);
        if let Some(velocity) = knock.driver {
            *self = Self { velocity, seconds_left: DRIVER_SECONDS };
        } else if self.seconds_left > 0.0 && along > self.velocity.length() * 0.5 {
            knock.striker_speed = knock.striker_speed.min(along);
        }
    }
}

impl Knock {
    /// `world` still has the dynamic bodies as they were before the step that found the contact.
    pub(super) fn at(contact: &Contact, world: &CollisionWorld, rigid: &Rigid) -> Option<Self> {
        let (cooked, direction) = (world.cooked(), -contact.normal);
        let character =
            world.body_of(contact.colliders[1]).filter(|&it| cooked.def.character(it).is_some())?;
        // Its own tail meets the colliders of its still bones, which are on its body.
        let striker =
            world.body_of(contact.colliders[0]).filter(|&it| !cooked.def.same_actor(it, character))?;
        // A body that is squeezed between the two gives way to neither, and its own velocity is noise.
        if let Some(driver) =
            rigid.driver_velocity(&cooked.def, striker, [contact.point, direction], LONGEST_ROW)
        {
            return Some(Self {
                character,
                direction,
                change: f32::MAX,
                striker_speed: driver.dot(direction),
                driver: Some(driver),
            });
        }
        // Rapier took the character for immovable, so the impulse is shared out over both masses.
        let change = contact.impulse / (cooked.mass(striker) + cooked.mass(character));
        let before = Surroundings::of(world).velocity_at(contact.colliders[0], contact.point.as_dvec3());
        let striker_speed =
            before.dot(direction).max(rigid.velocity_at(striker, contact.point).dot(direction));
        (change + striker_speed).is_finite().then_some(Self {
            character,
            direction,
            change,
            striker_speed,
            driver: None,
        })
    }

    /// The change in the velocity of a character that has already had `kick` for the coming tick.
    ///
    /// A body that is squeezed against an immovable character takes any impulse at all, so the knock only
    /// ever brings the character up to the body's speed. Walking against it makes no room for more.
    pub(super) fn kick(&self, def: &WorldDef, mover: &Mover, state: &CharacterState, kick: Vec3) -> Vec3 {
        let carried =
            if state.ground().is_some() { state.skid + state.floor_velocity } else { state.velocity };
        let speed = state.velocity.dot(self.direction).max(carried.dot(self.direction));
        // The floor takes this much off the skid again before the character moves.
        let friction = state.ground().filter(|_| self.striker_speed > 0.0).map_or(0.0, |floor| {
            let hold = mover.settings.grip * (-def.settings.gravity.y).max(0.0) * def.settings.dt();
            hold * mover.pairing(def, floor.collider).dynamic_friction * level(self.direction).length()
        });
        let room = self.striker_speed + friction - speed - kick.dot(self.direction);
        self.direction * self.change.min(room).max(0.0)
    }
}
