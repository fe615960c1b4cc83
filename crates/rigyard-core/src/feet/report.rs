//! What foot placement did in one tick.

use super::place::Place;
use crate::Print;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeetReport {
    pub weight: f32,
    /// In the order of the rig's legs. Empty at a weight of 0.
    pub feet: Vec<FootReport>,
    /// How far the hips are above where the clip has them, in metres.
    pub hips_offset: f32,
    /// The upward acceleration of their glide, in m/s².
    pub hips_acceleration: f32,
    /// How far the body is tilted, in degrees.
    pub tilt: f32,
    pub(crate) state_hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FootReport {
    pub is_planted: bool,
    /// The ground that it stands on, or is about to land on.
    pub hold: Option<(Place, Print)>,
    /// How far a planted foot is from its place because its leg does not reach, in metres.
    pub miss: f32,
    /// How far it is from where the clip has it, seen from above, in metres.
    pub offset: f32,
}

impl FeetReport {
    pub fn planted(&self) -> usize {
        self.feet.iter().filter(|foot| foot.is_planted).count()
    }

    pub fn greatest(&self, measure: fn(&FootReport) -> f32) -> f32 {
        self.feet.iter().map(measure).fold(0.0, f32::max)
    }

    pub(crate) fn footprint(&self) -> usize {
        size_of_val(&*self.feet)
    }
}
