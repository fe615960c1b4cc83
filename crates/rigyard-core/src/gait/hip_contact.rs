//! A wall next to a hip.

use glam::Vec3;

use crate::def::ColliderIndex;

/// It keeps this many seconds from that gap.
const APPROACH_TIME: f32 = 0.12;

/// A wall by a hip.
#[derive(Clone, Copy, Debug)]
pub(super) struct HipContact {
    /// From the character's origin, and out of the wall, both across the ground.
    pub hip: Vec3,
    pub normal: Vec3,
    /// In metres.
    pub distance: f32,
    pub collider: ColliderIndex,
}

impl HipContact {
    /// How fast the hip closes on the wall, and how fast it may.
    pub(super) fn closing_speeds(&self, velocity: Vec3, yaw_rate: f32) -> (f32, f32) {
        (-(velocity + (Vec3::Y * yaw_rate).cross(self.hip)).dot(self.normal), self.distance / APPROACH_TIME)
    }
}
