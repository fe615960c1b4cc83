//! The path of a foot through the air.

use glam::Vec3;

use super::ease;
use super::foothold::Ground;

/// An arc is swept as this many straight pieces.
const PIECES: u8 = 6;
/// The sweep leaves out this share at each end, where the foot is meant to be by the ground.
const ENDS: f32 = 0.1;
/// A blocked arc is tried again this many times, each higher by this share of the leg's reach.
const RAISES: u8 = 3;
const RAISE: f32 = 0.09;
/// How much of the rise and fall is eased. At 0 the foot stamps; at 1 it drags before it is clear.
const SOFTNESS: f32 = 0.7;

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
        // The lower end's handle is the longer, since a stair's edge is nearer to that end.
        let handle = |end: f32, other: f32| end + self.lift * 4.0 / 3.0 + (other - end).max(0.0) * 0.6;
        let (from, to, back) = (self.from.y, self.to.y, 1.0 - along);
        let bow = (handle(from, to) * back + handle(to, from) * along) * 3.0 * along * back;
        self.from.lerp(self.to, ease(share)).with_y(from * back.powi(3) + bow + to * along.powi(3))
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
