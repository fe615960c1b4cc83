//! A path in configuration space: smoothing it by random shortcuts, and following it under the speed limit.

use std::collections::VecDeque;

use crate::def::chain::{Chain, ChainPose, Configuration, CounterRng};
use crate::geometry::SimdVec3;
use crate::ik::collide::MarginLevel;
use crate::ik::solve::{Iterate, Solver};

/// Too few attempts and the limb wanders; too many and it is slow to set off.
const SHORTCUT_ATTEMPTS: u32 = 48;
/// The tip's path is drawn with a point for each this many radians of joint motion, up to about
/// `MAX_DRAWN_POINTS`.
const DRAW_SPACING: f32 = 0.15;
const MAX_DRAWN_POINTS: f32 = 48.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct JointPath {
    /// The waypoints still ahead. Until the limb sets off, the first is its current configuration.
    waypoints: VecDeque<Configuration>,
    shortcuts_tried: u32,
}

impl JointPath {
    /// The limb may have moved since the search began, so the path starts from `at`, its current
    /// configuration.
    pub(super) fn new(at: &Configuration, path: Vec<Configuration>) -> Self {
        let mut waypoints = VecDeque::from(path);
        if waypoints.front() != Some(at) {
            waypoints.push_front(at.clone());
        }
        Self { waypoints, shortcuts_tried: 0 }
    }

    pub(super) fn waypoint_count(&self) -> usize {
        self.waypoints.len()
    }

    pub(super) fn footprint(&self) -> usize {
        self.waypoints.len() * size_of::<Configuration>()
    }

    /// Tries one shortcut between two random points of the path. False once smoothing is finished.
    pub(super) fn try_shortcut(&mut self, solver: &Solver, rng: &mut CounterRng) -> bool {
        let (chain, edges) = (solver.chain, self.waypoints.len() - 1);
        if edges < 2 || self.shortcuts_tried >= SHORTCUT_ATTEMPTS {
            return false;
        }
        self.shortcuts_tried += 1;
        let first = rng.below(edges - 1);
        let last = first + 1 + rng.below(edges - 1 - first);
        // Early shortcuts join waypoints, which removes most of them. Later ones join points along edges,
        // which rounds the corners.
        let fractions = if self.shortcuts_tried <= SHORTCUT_ATTEMPTS * 2 / 3 {
            [0.0, 1.0]
        } else {
            [rng.unit(), rng.unit()]
        };
        let [from, to] = [(first, fractions[0]), (last, fractions[1])].map(|(edge, fraction)| {
            let (from, to) = (&self.waypoints[edge], &self.waypoints[edge + 1]);
            solver.pose(if fraction < 1.0 {
                chain.integrate(from, &chain.difference(from, to), fraction)
            } else {
                to.clone()
            })
        });
        let env = &solver.env;
        if [&from, &to].iter().all(|end| env.is_clear(end, MarginLevel::Planned))
            && env.is_edge_clear(&from, &to)
        {
            let mut waypoints = Vec::from(std::mem::take(&mut self.waypoints));
            waypoints.splice(first + 1..=last, [from.config, to.config]);
            waypoints.dedup();
            self.waypoints = waypoints.into();
        }
        true
    }

    /// Moves the limb along the path by one tick. False if the path has ended or is no longer clear.
    pub(super) fn follow(&mut self, solver: &mut Solver, iterate: &mut Iterate, max_angle: f32) -> bool {
        let chain = solver.chain;
        if self.waypoints.front() == Some(&iterate.pose.config) {
            self.waypoints.pop_front();
        }
        let Some(next) = self.waypoints.front().cloned() else { return false };
        let (mut at, mut left, mut passed) = (iterate.pose.config.clone(), max_angle, 0);
        for waypoint in &self.waypoints {
            let step = chain.difference(&at, waypoint);
            let length = chain.largest_angle(&step);
            if length > left {
                at = chain.integrate(&at, &step, left / length);
                break;
            }
            (at, left, passed) = (waypoint.clone(), left - length, passed + 1);
        }
        // A tick that passes a waypoint cuts its corner. If the cut is not clear, go only as far as the
        // waypoint.
        let to = solver.with_contacts(solver.pose(at));
        if solver.is_move_allowed(iterate, &to) {
            *iterate = to;
            self.waypoints.drain(..passed);
            return true;
        }
        solver.move_toward(iterate, solver.with_contacts(solver.pose(next)), max_angle)
    }

    pub(super) fn visit_tip_positions(
        &self,
        chain: &Chain,
        from: &ChainPose,
        mut visit: impl FnMut(SimdVec3),
    ) {
        let starts = std::iter::once(&from.config).chain(&self.waypoints);
        let edges = starts.zip(&self.waypoints).map(|(from, to)| (from, chain.difference(from, to)));
        let spacing = DRAW_SPACING
            .max(edges.clone().map(|(_, step)| chain.largest_angle(&step)).sum::<f32>() / MAX_DRAWN_POINTS);
        visit(from.tip());
        for (from, step) in edges {
            let parts = (chain.largest_angle(&step) / spacing).ceil().max(1.0) as usize;
            for part in 1..=parts {
                visit(chain.pose(chain.integrate(from, &step, part as f32 / parts as f32)).tip());
            }
        }
    }
}
