//! Getting out of the way of what has come to the limb, or what it started in.

use super::solver::{Iterate, Solver};
use crate::def::chain::ChainPose;
use crate::ik::collide::MarginLevel;

/// Obstacles that moved are met in up to this many parts of the tick.
const MAX_SUBSTEPS: usize = 8;
const MAX_ITERATIONS: usize = 4;
/// A push that leaves the limb no better off is halved this often.
const MAX_HALVINGS: usize = 3;

impl Solver<'_> {
    /// Replays how the obstacles moved against the base, in parts too short for one to pass a link's
    /// axis, and pushes the links out of each. A limb that is pushed does not keep to its speed limit.
    pub(crate) fn yield_to_obstacles(&mut self, mut pose: ChainPose, level: MarginLevel) -> Iterate {
        let thinnest = self.chain.links.iter().map(|link| link.radius).fold(f32::MAX, f32::min);
        let motion = self.env.max_obstacle_motion(&pose.points);
        let substeps = (motion / ((thinnest + self.env.margins.clearance(0)) * 0.5)).ceil() as usize;
        // Farther than the limb is long, it was a teleport, and nothing was passed on the way.
        if substeps > 1 && motion < self.chain.reach {
            let substeps = substeps.min(MAX_SUBSTEPS);
            for substep in 1..substeps {
                self.env.interpolate_obstacles(substep as f32 / substeps as f32);
                pose = self.depenetrate(self.with_contacts(pose), level).pose;
            }
            self.env.interpolate_obstacles(1.0);
        }
        let iterate = self.with_contacts(pose);
        self.pushed_from = (motion == 0.0 && self.violates(&iterate, level)).then(|| iterate.pose.clone());
        self.depenetrate(iterate, level)
    }

    /// If any link is under the floor, moves all toward their clearance with the least turning.
    pub(crate) fn depenetrate(&mut self, mut iterate: Iterate, level: MarginLevel) -> Iterate {
        for _ in 0..MAX_ITERATIONS {
            if !self.violates(&iterate, level) {
                break;
            }
            self.begin_qp(&iterate, |contact, desired_gap| desired_gap - contact.gap);
            let step = self.solve(None);
            let (angle, before) = (
                self.chain.largest_angle(&step).min(self.collision_mode.max_joint_step()),
                self.worst_violation(&iterate),
            );
            // Drawing a link back through a mesh brings the next one through, which is no setback.
            let pierced = iterate.contacts.iter().any(|contact| contact.pierced);
            let mut tries = (0..=MAX_HALVINGS).map(|halvings| {
                self.with_contacts(self.clamped_step(&iterate.pose, &step, angle / (1 << halvings) as f32))
            });
            let Some(better) = tries.find(|tried| pierced || self.worst_violation(tried) < before * 0.999)
            else {
                break;
            };
            iterate = better;
        }
        iterate
    }

    /// How far the worst link is from its clearance, in metres.
    fn worst_violation(&self, iterate: &Iterate) -> f32 {
        let margins = &self.env.margins;
        iterate
            .contacts
            .iter()
            .map(|contact| margins.desired_gap(contact.link, contact.blocker) - contact.gap)
            .fold(0.0, f32::max)
    }
}
