//! The path of a foot through the air.

use glam::Vec3;

use super::math::ease;

/// The lower end's rise is longer by this share of the climb, since a stair's edge is nearer to that end.
const CLIMB: f32 = 0.6;

/// A curve that leaves and lands straight up and down and at rest, so that a foot never scuffs or stamps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepArc {
    pub from: Vec3,
    pub to: Vec3,
    /// Between level ends, its height above them in metres.
    pub lift: f32,
    /// How far its middle swings aside, to get round another leg.
    pub bow: Vec3,
    swerve: Swerve,
}

/// What is added to an arc after a change of aim, so that the foot neither jumps nor jerks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Swerve {
    /// The share of the step at which it came.
    since: f32,
    offset: Vec3,
    /// For each whole step.
    speed: Vec3,
}

impl StepArc {
    pub(super) fn new(from: Vec3, to: Vec3, lift: f32) -> Self {
        Self { from, to, lift, bow: Vec3::ZERO, swerve: Swerve::default() }
    }

    pub(super) fn between(self, from: Vec3, to: Vec3) -> Self {
        Self { from, to, ..self }
    }

    /// Higher, and swung aside.
    pub(super) fn varied(self, higher: f32, bow: Vec3) -> Self {
        Self { lift: self.lift + higher, bow, ..self }
    }

    /// Bent so as to go on from where another arc is at a share of the step, and as fast.
    pub(super) fn taking_over(self, before: &Self, share: f32) -> Self {
        const INSTANT: f32 = 0.01;
        let [offset, later] = [share, share + INSTANT].map(|share| before.at(share) - self.at(share));
        Self { swerve: Swerve { since: share, offset, speed: (later - offset) / INSTANT }, ..self }
    }
    /// The point at a share of the step's time.
    pub fn at(&self, share: f32) -> Vec3 {
        let share = share.clamp(0.0, 1.0);
        let (along, across) = (ease(share), share.powi(3) * (10.0 + share * (6.0 * share - 15.0)));
        let handle = |end: f32, other: f32| end + self.lift * 4.0 / 3.0 + (other - end).max(0.0) * CLIMB;
        let (from, to, back) = (self.from.y, self.to.y, 1.0 - along);
        let middle = (handle(from, to) * back + handle(to, from) * along) * 3.0 * along * back;
        let height = from * back.powi(3) + middle + to * along.powi(3);
        let Swerve { since, offset, speed } = self.swerve;
        let part = (share - since) / (1.0 - since);
        let swerve = match part {
            ..0.0 => offset * ease(share / since),
            _ => offset * (1.0 - ease(part)) + speed * (share - since) * (1.0 - part).powi(2),
        };
        self.from.lerp(self.to, across).with_y(height) + self.bow * 4.0 * along * back + swerve
    }
}
