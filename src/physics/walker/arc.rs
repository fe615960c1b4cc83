//! The path of a foot through the air.

use glam::Vec3;

use super::ease;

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
}

impl StepArc {
    /// The point at a share of the step's time.
    pub fn at(&self, share: f32) -> Vec3 {
        let share = share.clamp(0.0, 1.0);
        let (along, across) = (ease(share), share.powi(3) * (10.0 + share * (6.0 * share - 15.0)));
        let handle = |end: f32, other: f32| end + self.lift * 4.0 / 3.0 + (other - end).max(0.0) * CLIMB;
        let (from, to, back) = (self.from.y, self.to.y, 1.0 - along);
        let middle = (handle(from, to) * back + handle(to, from) * along) * 3.0 * along * back;
        let height = from * back.powi(3) + middle + to * along.powi(3);
        self.from.lerp(self.to, across).with_y(height) + self.bow * 4.0 * along * back
    }
}
