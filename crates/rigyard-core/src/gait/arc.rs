//! A foot's swing trajectory: a minimum-jerk curve across the ground, and a cubic Bézier in height.

use glam::Vec3;

use super::math::smoothstep;
use crate::geometry::PortableMath;

/// The lower end's Bézier handle is longer by this fraction of the climb, since a stair's edge is nearer to
/// that end.
const CLIMB_BIAS: f32 = 0.6;

/// A curve that leaves and lands vertically and at zero speed, so that a foot never scuffs or stamps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepArc {
    pub from: Vec3,
    pub to: Vec3,
    /// The arc's peak above its ends when they are level, in metres.
    pub lift: f32,
    /// How far the arc's middle swings aside, to get round another leg.
    pub(crate) side_offset: Vec3,
    blend: RetargetBlend,
}

/// An offset that decays over the rest of a retargeted step, so that the foot's position and velocity stay
/// continuous.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct RetargetBlend {
    /// The step's progress when it was retargeted.
    start: f32,
    offset: Vec3,
    /// The offset's rate of change at `start`, in metres for each whole step.
    velocity: Vec3,
}

impl StepArc {
    pub(super) fn new(from: Vec3, to: Vec3, lift: f32) -> Self {
        Self { from, to, lift, side_offset: Vec3::ZERO, blend: RetargetBlend::default() }
    }

    pub(super) fn with_ends(self, from: Vec3, to: Vec3) -> Self {
        Self { from, to, ..self }
    }

    /// This arc raised by `higher` metres and swung aside.
    pub(super) fn with_offsets(self, higher: f32, side_offset: Vec3) -> Self {
        Self { lift: self.lift + higher, side_offset, ..self }
    }

    /// This arc, blended so that at `progress` it has the position and velocity of `before`.
    pub(super) fn blended_from(self, before: &Self, progress: f32) -> Self {
        const DELTA: f32 = 0.01;
        let [offset, later] =
            [progress, progress + DELTA].map(|progress| before.at(progress) - self.at(progress));
        Self { blend: RetargetBlend { start: progress, offset, velocity: (later - offset) / DELTA }, ..self }
    }
    /// The point at a fraction of the step's duration.
    pub fn at(&self, progress: f32) -> Vec3 {
        let progress = progress.clamp(0.0, 1.0);
        let (along, across) =
            (smoothstep(progress), progress.cubed() * (10.0 + progress * (6.0 * progress - 15.0)));
        let handle = |end: f32, other: f32| end + self.lift * 4.0 / 3.0 + (other - end).max(0.0) * CLIMB_BIAS;
        let (from, to, back) = (self.from.y, self.to.y, 1.0 - along);
        let middle = (handle(from, to) * back + handle(to, from) * along) * 3.0 * along * back;
        let height = from * back.cubed() + middle + to * along.cubed();
        let RetargetBlend { start, offset, velocity } = self.blend;
        let part = (progress - start) / (1.0 - start);
        let blend = match part {
            ..0.0 => offset * smoothstep(progress / start),
            _ => offset * (1.0 - smoothstep(part)) + velocity * (progress - start) * (1.0 - part).squared(),
        };
        self.from.lerp(self.to, across).with_y(height) + self.side_offset * 4.0 * along * back + blend
    }
}
