//! Coming at a target the way that a person would, when the straight way is shut.
//!
//! Local steps take the tip straight on, so a hand that is sent into a shelf goes under the board, and only then
//! looks for a way. Here a few corners are tried first: points back toward the shoulder from either end of the
//! way, and above it. The tip heads for the corner of the shortest free way, until it sees the target.

use super::collide::Environment;
use super::solve::{Iterate, Solver};
use super::track::{TrackResult, TrackTask};
use crate::geometry::SimdVec3;

/// How far from an end of the way the corners are, as fractions of the reach.
const DISTANCES: [f32; 6] = [0.12, 0.24, 0.36, 0.48, 0.6, 0.75];
/// No corner is nearer to the root than this fraction of the reach, nor farther than the second.
const RANGE: [f32; 2] = [0.3, 0.95];
/// At a corner the hand has room to turn, up to this fraction of the reach.
const MAX_ROOM: f32 = 0.2;
/// A corner within this fraction of the reach from the tip has been passed.
const PASSED: f32 = 0.04;
/// After this many seconds on corners, a target is left to the planner.
const MAX_SECONDS: f32 = 1.5;
/// Corners are tried afresh once the target has moved this fraction of the reach.
const NEW_TARGET: f32 = 0.25;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Approach {
    /// In limb space.
    target: SimdVec3,
    /// The time spent on corners for that target.
    pub seconds: f32,
}

impl Approach {
    /// Moves the tip toward a corner. False if there is no need to, or if corners have come to nothing. `target`
    /// is the task's before it was clamped. The way is judged from the `shown` tip, which trails the solved one.
    pub(super) fn step(
        &mut self,
        solver: &mut Solver,
        iterate: &mut Iterate,
        task: &TrackTask,
        [shown, target]: [SimdVec3; 2],
        up: SimdVec3,
    ) -> bool {
        if self.target.distance(target) > solver.chain.reach * NEW_TARGET {
            *self = Self { target, seconds: 0.0 };
        }
        if self.seconds >= MAX_SECONDS || task.target.is_reached(iterate.pose.tip()) {
            return false;
        }
        let Some(corner) = corner(&mut solver.env, shown, target, up) else { return false };
        let tracked = solver.track(iterate, &TrackTask { was_on_target: false, ..task.clone() }, corner);
        let is_stuck = matches!(tracked, TrackResult::Stuck(_));
        self.seconds += if is_stuck { MAX_SECONDS * 0.25 } else { task.secondary.dt };
        true
    }
}

/// The point to head for, in limb space. `None` if the straight way is free, or no corner helps.
fn corner(env: &mut Environment, tip: SimdVec3, target: SimdVec3, up: SimdVec3) -> Option<SimdVec3> {
    // The limb slides round its own body well enough.
    env.minds_own_body = false;
    let corner = shortest_way(env, [tip, target], up);
    env.minds_own_body = true;
    corner.map(|corner| corner.clamp_length_max(env.chain.reach * RANGE[1]))
}

fn shortest_way(env: &Environment, ends: [SimdVec3; 2], up: SimdVec3) -> Option<SimdVec3> {
    let (reach, [girth, size]) = (env.chain.reach, env.tip_size());
    let room = (size + env.margins.clearance(0)).min(reach * MAX_ROOM);
    // An end may lie by a surface, and the way from it can be no wider than that leaves.
    let widths = ends.map(|end| env.nearest(end, room).map_or(room, |(gap, _)| gap.distance * 0.9));
    let is_free =
        |from: SimdVec3, to: SimdVec3, radius: f32| env.obstacle_along([from, to], radius, false).is_none();
    if widths[0].min(widths[1]) <= 0.0 || is_free(ends[0], ends[1], widths[0].min(widths[1])) {
        return None;
    }
    let mut best: Option<(f32, SimdVec3)> = None;
    for (near, far) in [(1, 0), (0, 1)] {
        let inward = -ends[near];
        for direction in [inward, inward.reject_from_normalized(up), up].map(SimdVec3::normalize_or_zero) {
            for corner in DISTANCES.map(|distance| ends[near] + direction * (distance * reach)) {
                let length = corner.distance(ends[0]) + corner.distance(ends[1]);
                if best.is_none_or(|best| length < best.0)
                    && corner.length() > reach * RANGE[0]
                    && corner.distance(ends[0]) > reach * PASSED
                    && is_free(corner, corner, room)
                    && is_free(corner, ends[near], widths[near].min(girth))
                    && is_free(corner, ends[far], widths[far])
                {
                    best = Some((length, corner));
                }
            }
        }
    }
    best.map(|(_, corner)| corner)
}
