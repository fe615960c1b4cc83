//! The path of a foot through the air.

use glam::Vec3;

use super::math::smoothstep;

/// The lower end's rise is longer by this share of the climb, since a stair's edge is nearer to that end.
const CLIMB_BIAS: f32 = 0.6;

/// A curve that leaves and lands straight up and down and at rest, so that a foot never scuffs or stamps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepArc {
    pub from: Vec3,
    pub to: Vec3,
    /// Between level ends, its height above them in metres.
    pub lift: f32,
    /// How far its middle swings aside, to get round another leg.
    pub side_offset: Vec3,
    blend: RetargetBlend,
}

/// What is added to an arc after a change of aim, so that the foot neither jumps nor jerks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct RetargetBlend {
    /// The share of the step at which it came.
    start: f32,
    offset: Vec3,
    /// For each whole step.
    velocity: Vec3,
}

impl StepArc {
    pub(super) fn new(from: Vec3, to: Vec3, lift: f32) -> Self {
        Self { from, to, lift, side_offset: Vec3::ZERO, blend: RetargetBlend::default() }
    }

    pub(super) fn with_ends(self, from: Vec3, to: Vec3) -> Self {
        Self { from, to, ..self }
    }

    /// Higher, and swung aside.
    pub(super) fn with_offsets(self, higher: f32, side_offset: Vec3) -> Self {
        Self { lift: self.lift + higher, side_offset, ..self }
    }

    /// Bent so as to go on from where another arc is at a share of the step, and as fast.
    pub(super) fn blended_from(self, before: &Self, progress: f32) -> Self {
        const DELTA: f32 = 0.01;
        let [offset, later] =
            [progress, progress + DELTA].map(|progress| before.at(progress) - self.at(progress));
        Self { blend: RetargetBlend { start: progress, offset, velocity: (later - offset) / DELTA }, ..self }
    }
    /// The point at a share of the step's time.
    pub fn at(&self, progress: f32) -> Vec3 {
        let progress = progress.clamp(0.0, 1.0);
        let (along, across) =
            (smoothstep(progress), progress.powi(3) * (10.0 + progress * (6.0 * progress - 15.0)));
        let handle = |end: f32, other: f32| end + self.lift * 4.0 / 3.0 + (other - end).max(0.0) * CLIMB_BIAS;
        let (from, to, back) = (self.from.y, self.to.y, 1.0 - along);
        let middle = (handle(from, to) * back + handle(to, from) * along) * 3.0 * along * back;
        let height = from * back.powi(3) + middle + to * along.powi(3);
        let RetargetBlend { start, offset, velocity } = self.blend;
        let part = (progress - start) / (1.0 - start);
        let blend = match part {
            ..0.0 => offset * smoothstep(progress / start),
            _ => offset * (1.0 - smoothstep(part)) + velocity * (progress - start) * (1.0 - part).powi(2),
        };
        self.from.lerp(self.to, across).with_y(height) + self.side_offset * 4.0 * along * back + blend
    }
}
