//! Blends a body back to its clip with no jump in its pose or its velocity, by dead blending: the pose that it had
//! coasts to a stop, while it is cross-faded to the clip's.

use glam::{Quat, Vec3};

use crate::geometry::{PortableMath, Pose, rotation_vector};

/// The pose that it had coasts for about this many seconds. Longer, and a fast limb coasts past its limit.
const COASTING: f32 = 0.03;

/// Its poses are all in one space: that of the body that it hangs from, or the world.
#[derive(Clone, Copy)]
pub(super) struct Blend {
    from: Pose,
    velocity: Vec3,
    spin: Vec3,
    /// From `from` to the clip, when last seen. It says which way round to go once they are half a turn apart.
    turn: Quat,
    /// From 0 to 1, and how much that grows in a tick.
    progress: f32,
    rate: f32,
}

/// From 0 to 1, with no speed at either end.
pub(super) fn ease(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// The short way round.
pub(super) fn between(from: &Pose, to: &Pose, share: f32) -> Pose {
    let rotation = from.rotation.slerp(to.rotation, share).normalize();
    Pose::from_parts(from.translation.lerp(to.translation, share), rotation)
}

impl Blend {
    /// From a body's poses in the last two ticks.
    pub(super) fn new([before, from]: [Pose; 2], seconds: f32, dt: f32) -> Self {
        let velocity = (from.translation - before.translation) / dt;
        let spin = rotation_vector(from.rotation * before.rotation.inverse()) / dt;
        Self { from, velocity, spin, turn: Quat::IDENTITY, progress: 0.0, rate: dt / seconds.max(dt) }
    }

    /// Goes on by one tick. `None` once it is over.
    pub(super) fn advanced(mut self, clip: &Pose, dt: f32) -> Option<Self> {
        let kept = (-dt / COASTING).portable_exp();
        (self.velocity, self.spin) = (self.velocity * kept, self.spin * kept);
        self.from.translation += self.velocity * dt;
        self.from.rotation = (Quat::from_scaled_axis(self.spin * dt) * self.from.rotation).normalize();
        self.turn = self.turn_to(clip);
        self.progress += self.rate;
        (self.progress < 1.0).then_some(self)
    }

    fn turn_to(&self, clip: &Pose) -> Quat {
        let turn = clip.rotation * self.from.rotation.inverse();
        if turn.dot(self.turn) < 0.0 { -turn } else { turn }
    }

    pub(super) fn toward(&self, clip: &Pose) -> Pose {
        let (turn, share) = (self.turn_to(clip), ease(self.progress));
        let (axis, sine) = turn.xyz().normalize_and_length();
        let turned = Quat::from_axis_angle(axis, 2.0 * sine.portable_atan2(turn.w) * share);
        Pose::from_parts(
            self.from.translation.lerp(clip.translation, share),
            (turned * self.from.rotation).normalize(),
        )
    }

    /// For a blend in the world, when its actor is teleported.
    pub(super) fn shift(&mut self, by: &Pose) {
        self.from = by * self.from;
        (self.velocity, self.spin) = (by.rotation * self.velocity, by.rotation * self.spin);
        self.turn = by.rotation * self.turn * by.rotation.inverse();
    }
}
