//! Depenetration: pushing a limb out of obstacles that moved into it, or that it started in.

use super::solver::{Iterate, Solver};
use crate::def::chain::ChainPose;
use crate::ik::collide::MarginLevel;

/// The obstacles' motion is split into at most this many substeps a tick.
const MAX_SUBSTEPS: usize = 8;
const MAX_ITERATIONS: usize = 4;
/// A step that does not reduce the worst violation is halved this many times.
const MAX_HALVINGS: usize = 3;

impl Solver<'_> {
    /// Replays the obstacles' motion relative to the base, in substeps too short for one to tunnel through a
    /// link, and depenetrates after each. A limb that is pushed ignores its speed limit.
    pub(crate) fn yield_to_obstacles(&mut self, mut pose: ChainPose, level: MarginLevel) -> Iterate {
        let thinnest = self.chain.links.iter().map(|link| link.radius).fold(f32::MAX, f32::min);
        let motion = self.env.max_obstacle_motion(&pose.points);
        let substeps = (motion / ((thinnest + self.env.margins.clearance(0)) * 0.5)).ceil() as usize;
        // Motion longer than the limb's reach is a teleport, which sweeps through nothing.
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

    /// While any link violates `level`, takes the least joint motion that moves all links toward their
    /// clearance.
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
            // Pulling one link back through a mesh makes the next one pierce it, which is still progress.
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

    /// The greatest shortfall of any contact from its desired gap, in metres.
    fn worst_violation(&self, iterate: &Iterate) -> f32 {
        let margins = &self.env.margins;
        iterate
            .contacts
            .iter()
            .map(|contact| margins.desired_gap(contact.link, contact.blocker) - contact.gap)
            .fold(0.0, f32::max)
    }
}
