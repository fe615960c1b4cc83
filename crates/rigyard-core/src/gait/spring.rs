//! A critically damped spring.

use glam::Vec3;

/// A spring within this many metres or radians of its goal, and as slow in a second, is at rest.
const AT_REST: f32 = 2e-5;

/// Critically damped, and stepped exactly, so that no tick rate makes it ring.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spring {
    pub at: Vec3,
    pub speed: Vec3,
}

impl Spring {
    pub(super) fn follow(&mut self, goal: Vec3, lag: f32, dt: f32) {
        let (rate, offset) = (2.0 / lag, self.at - goal);
        let (drift, decay) = ((self.speed + offset * rate) * dt, (-rate * dt).exp());
        (self.at, self.speed) = (goal + (offset + drift) * decay, (self.speed - drift * rate) * decay);
        if self.at.distance(goal) < AT_REST && self.speed.length() < AT_REST * rate {
            *self = Self { at: goal, speed: Vec3::ZERO };
        }
    }
}
