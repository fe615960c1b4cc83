//! A critically damped spring.

use crate::geometry::PortableMath;
use glam::Vec3;

/// A spring snaps to its target within this many metres or radians of it, once it is also slow.
const REST_TOLERANCE: f32 = 2e-5;

/// Integrated in closed form, so that no tick rate makes the spring ring.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DampedSpring {
    pub position: Vec3,
    pub velocity: Vec3,
}

impl DampedSpring {
    pub(super) fn follow(&mut self, target: Vec3, smooth_time: f32, dt: f32) {
        let (rate, offset) = (2.0 / smooth_time, self.position - target);
        let (drift, decay) = ((self.velocity + offset * rate) * dt, (-rate * dt).portable_exp());
        (self.position, self.velocity) =
            (target + (offset + drift) * decay, (self.velocity - drift * rate) * decay);
        if self.position.distance(target) < REST_TOLERANCE && self.velocity.length() < REST_TOLERANCE * rate {
            *self = Self { position: target, velocity: Vec3::ZERO };
        }
    }
}
