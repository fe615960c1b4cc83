//! The sweep that walking and flying share.

use glam::Vec3;

use super::context::Move;
use crate::character::MoveStageKind;
use crate::character::collide::SweepHit;
use crate::character::trace::length;

impl Move<'_> {
    /// Sweeps the character and records what it hits. Trial moves call `MoveQueries::advance` instead.
    pub(super) fn advance(&mut self, motion: Vec3) -> Option<SweepHit> {
        let hit = self.queries.advance(&mut self.placement, motion);
        let made = motion * hit.map_or(1.0, |hit| hit.fraction);
        let what = hit.map(|hit| self.describe(hit.contact));
        self.note(MoveStageKind::Sweep, hit.map(|hit| hit.contact), motion - made, || match what {
            Some(what) => {
                format!("Swept {} of {} and met {what}.", length(made.length()), length(motion.length()))
            }
            None => format!("Swept {} with nothing in the way.", length(motion.length())),
        });
        hit.inspect(|hit| self.remember(&hit.contact))
    }
}
