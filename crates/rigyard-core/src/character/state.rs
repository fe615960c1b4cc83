//! All that a character keeps from one tick to the next.

use glam::{DVec3, Quat, Vec3};

use super::patrol::PatrolProgress;
use crate::ColliderIndex;
use crate::geometry::{PortableMath, Pose};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Footing {
    /// On a walkable floor, or on the edge of a step.
    Grounded,
    /// Sliding on a slope that is over the slope limit.
    Steep,
    Airborne,
    /// Inside something, with no room to get out. The character stays where it is until there is room.
    Stuck,
}

/// What a character stands on, or would come down on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    pub collider: ColliderIndex,
    pub point: Vec3,
    /// From the point toward the character. On an edge it is not the normal of either face.
    pub normal: Vec3,
    /// How far the character can drop before its skin touches, in metres.
    pub gap: f32,
}

impl Floor {
    /// In degrees.
    pub fn slope(&self) -> f32 {
        slope_of(self.normal)
    }
}

pub(super) fn slope_of(normal: Vec3) -> f32 {
    super::level(normal).length().portable_atan2(normal.y).to_degrees()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterState {
    pub feet: DVec3,
    /// In radians about Y. At 0 the character faces +Z.
    pub facing: f32,
    /// In the world, in m/s. Being pushed out of an overlap does not count.
    pub velocity: Vec3,
    pub footing: Footing,
    /// `None` when the ground probe finds nothing below.
    pub floor: Option<Floor>,
    /// The speed that the input asked for, in m/s.
    pub wanted_speed: f32,
    /// The speed made over the ground, in m/s, without that of a moving floor.
    pub actual_speed: f32,
    /// The velocity from wind and knocks that friction with the floor has not yet stopped.
    pub(crate) skid: Vec3,
    /// The velocity of the floor that was last stood on.
    pub(super) floor_velocity: Vec3,
    /// The part of `velocity` that air control has added since leaving the floor.
    pub(super) steered: Vec3,
    /// The upward speed from walking up an even slope, in m/s. A jump adds to it, unless its jumps are even.
    pub(super) climb: f32,
    /// The height of the last firm footing above the feet. Steps are measured from there.
    pub(super) base: f32,
    /// The pose of the floor's body during the last move.
    pub(super) floor_pose: Option<Pose>,
    pub patrol: PatrolProgress,
}

impl CharacterState {
    /// At rest, and not yet on a floor.
    pub fn at(feet: DVec3, facing: f32) -> Self {
        Self {
            feet,
            facing,
            velocity: Vec3::ZERO,
            footing: Footing::Airborne,
            floor: None,
            wanted_speed: 0.0,
            actual_speed: 0.0,
            skid: Vec3::ZERO,
            floor_velocity: Vec3::ZERO,
            steered: Vec3::ZERO,
            climb: 0.0,
            base: 0.0,
            floor_pose: None,
            patrol: PatrolProgress::default(),
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.feet.as_vec3(), Quat::from_rotation_y(self.facing))
    }

    /// The floor, if the character is standing on it.
    pub fn ground(&self) -> Option<Floor> {
        self.floor.filter(|_| self.footing == Footing::Grounded)
    }

    pub(crate) fn hash_into(&self, words: &mut impl FnMut(&[u32])) {
        for bits in self.feet.to_array().map(f64::to_bits) {
            words(&[bits as u32, (bits >> 32) as u32]);
        }
        for vector in [self.velocity, self.skid, self.floor_velocity, self.steered] {
            words(&vector.to_array().map(f32::to_bits));
        }
        words(&[self.facing, self.climb, self.base].map(f32::to_bits));
        // The floor goes by its place: its index depends on the rows that its instance was given.
        let floor = self.floor.map_or(Vec3::INFINITY, |floor| floor.point);
        words(&floor.to_array().map(f32::to_bits));
        words(&[self.footing as u32]);
        words(&self.patrol.state());
    }
}
