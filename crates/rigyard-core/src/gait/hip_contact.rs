//! The contact between a hip and a wall.

use glam::Vec3;

use crate::def::ColliderIndex;

/// A hip may close its remaining distance to a wall in no less than this many seconds.
const APPROACH_TIME: f32 = 0.12;

/// A wall near a hip. Vectors are horizontal, in world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct HipContact {
    /// The hip, relative to the character's origin.
    pub hip: Vec3,
    /// Points out of the wall.
    pub normal: Vec3,
    /// How much nearer the hip may come, in metres.
    pub distance: f32,
    pub collider: ColliderIndex,
}

impl HipContact {
    /// The speed at which the hip approaches the wall, and the greatest speed allowed, in m/s.
    pub(super) fn closing_speeds(&self, velocity: Vec3, yaw_rate: f32) -> (f32, f32) {
        (-(velocity + (Vec3::Y * yaw_rate).cross(self.hip)).dot(self.normal), self.distance / APPROACH_TIME)
    }
}
