//! The path of a foot through the air.

use glam::Vec3;

use super::ease;
use super::foothold::Ground;

/// An arc is swept as this many straight pieces.
const PIECES: u8 = 6;
/// The sweep leaves out this share at each end, where the foot is meant to be by the ground.
const ENDS: f32 = 0.06;
/// A blocked arc is tried again this many times, each higher by this share of the leg's reach.
const RAISES: u8 = 3;
const RAISE: f32 = 0.09;
/// How much of a step's timing is eased. At 0 the foot stamps; at 1 it lingers, and whips through the middle.
const SOFTNESS: f32 = 0.45;

/// A cubic that leaves and lands straight up and down, so that a foot never scuffs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepArc {
    pub from: Vec3,
    pub to: Vec3,
    /// Between level ends, its height above them in metres.
    pub lift: f32,
}

impl StepArc {
    /// The point at a share of the step's time.
    pub fn at(&self, share: f32) -> Vec3 {
        let along = share + (ease(share) - share) * SOFTNESS;
        let top = self.from.y.max(self.to.y) + self.lift * 4.0 / 3.0;
        let back = 1.0 - along;
        let height = self.from.y * back.powi(3) + top * 3.0 * along * back + self.to.y * along.powi(3);
        self.from.lerp(self.to, ease(along)).with_y(height)
    }

    /// This arc or a higher one, along which a ball meets nothing from `share` on.
    pub(super) fn cleared(self, ground: &Ground, radius: f32, reach: f32, share: f32) -> Option<Self> {
        let start = share.max(ENDS);
        let is_clear = |arc: &Self| {
            let point =
                |piece: u8| arc.at(start + (1.0 - ENDS - start) * f32::from(piece) / f32::from(PIECES));
            (0..PIECES).all(|piece| ground.sweep(point(piece), point(piece + 1), radius).is_none())
        };
        (0..=RAISES)
            .map(|raise| Self { lift: self.lift + f32::from(raise) * RAISE * reach, ..self })
            .find(is_clear)
    }
}
