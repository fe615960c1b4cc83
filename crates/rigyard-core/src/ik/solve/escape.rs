//! Getting out of the way of what has come to the limb, or what it started in.

use super::solver::{Solver, Spot};
use crate::def::chain::Stance;
use crate::ik::collide::Floor;

/// Obstacles that moved are met in up to this many parts of the tick.
const MAX_SUBSTEPS: usize = 8;
const MAX_PUSHES: usize = 4;
/// A push that leaves the limb no better off is halved this often.
const MAX_HALVINGS: usize = 3;

impl Solver<'_> {
    /// Replays how the obstacles moved against the base, in parts too short for one to pass a link's
    /// axis, and pushes the links out of each. A limb that is pushed does not keep to its speed limit.
    pub(crate) fn give_way(&mut self, mut stance: Stance, floor: Floor) -> Spot {
        let thinnest = self.chain.links.iter().map(|link| link.radius).fold(f32::MAX, f32::min);
        let drift = self.space.drift(&stance.points);
        let parts = (drift / ((thinnest + self.space.margins.clearance(0)) * 0.5)).ceil() as usize;
        // Farther than the limb is long, it was a teleport, and nothing was passed on the way.
        if parts > 1 && drift < self.chain.reach {
            let parts = parts.min(MAX_SUBSTEPS);
            for part in 1..parts {
                self.space.wind_to(part as f32 / parts as f32);
                stance = self.push_out(self.spot(stance), floor).stance;
            }
            self.space.wind_to(1.0);
        }
        let spot = self.spot(stance);
        self.pushed_from = (drift == 0.0 && self.is_under(&spot, floor)).then(|| spot.stance.clone());
        self.push_out(spot, floor)
    }

    /// If any link is under the floor, moves all toward their clearance with the least turning.
    pub(crate) fn push_out(&mut self, mut spot: Spot, floor: Floor) -> Spot {
        for _ in 0..MAX_PUSHES {
            if !self.is_under(&spot, floor) {
                break;
            }
            self.begin(&spot, |contact, wanted| wanted - contact.gap);
            let step = self.solve(None);
            let (widest, before) = (self.chain.widest(&step).min(self.care.turn()), self.shortfall(&spot));
            // Drawing a link back through a mesh brings the next one through, which is no setback.
            let pierced = spot.contacts.iter().any(|contact| contact.pierced);
            let mut tries = (0..=MAX_HALVINGS)
                .map(|halvings| self.spot(self.stride(&spot.stance, &step, widest / (1 << halvings) as f32)));
            let Some(better) = tries.find(|tried| pierced || self.shortfall(tried) < before * 0.999) else {
                break;
            };
            spot = better;
        }
        spot
    }

    /// How far the worst link is from its clearance, in metres.
    fn shortfall(&self, spot: &Spot) -> f32 {
        let margins = &self.space.margins;
        spot.contacts
            .iter()
            .map(|contact| margins.wanted(contact.link, contact.blocker) - contact.gap)
            .fold(0.0, f32::max)
    }
}
