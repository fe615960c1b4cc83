//! All that a character keeps from one tick to the next.

use glam::{DVec3, Quat, Vec3};

use super::patrol::PatrolProgress;
use crate::ColliderIndex;
use crate::geometry::Pose;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Footing {
    /// On a floor that it can walk on, or on the edge of a step.
    Grounded,
    /// Sliding on a slope that is over its limit.
    Steep,
    Airborne,
    /// Inside something, with no room to get out. It stays where it is until there is.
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
    super::level(normal).length().atan2(normal.y).to_degrees()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterState {
    pub feet: DVec3,
    /// In radians about Y. At 0 it faces +Z.
    pub facing: f32,
    /// In the world, in m/s. Being pushed out of an overlap does not count.
    pub velocity: Vec3,
    pub footing: Footing,
    /// `None` when nothing is near below it.
    pub floor: Option<Floor>,
    /// What its input asked for, in m/s.
    pub wanted_speed: f32,
    /// How fast it went across the ground, in m/s, apart from being carried.
    pub actual_speed: f32,
    /// The velocity from wind and knocks that its grip has not yet stopped.
    pub skid: Vec3,
    /// The velocity of the last floor that it stood on.
    pub(super) floor_velocity: Vec3,
    /// The part of its velocity that input has given it since it left the floor.
    pub(super) steered: Vec3,
    /// How fast an even slope is taking it up, in m/s.
    pub(super) climb: f32,
    /// The height above its feet of its last firm footing, which steps are measured from.
    pub(super) base: f32,
    /// Where the body that it stands on was during its last move.
    pub(super) floor_pose: Option<Pose>,
    pub(super) patrol: PatrolProgress,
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

    /// The floor, if it is standing on it.
    pub(super) fn ground(&self) -> Option<Floor> {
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
        let floor = self.floor.map_or(u32::MAX, |floor| floor.collider.0 as u32);
        words(&[self.footing as u32, floor, self.patrol.reached, self.patrol.waited]);
    }
}
