//! Continuous collision detection by adaptive bisection: proof that a move keeps every link clear all the
//! way.
//!
//! Over an interval of the move, each end of a link strays from its chord by no more than its greatest
//! acceleration allows. So a link is clear of a piece if both chords are in front of the piece's separating
//! plane by that much. An interval that cannot be proved is halved, for the unproven links alone. The bound
//! falls with the square of the interval, so sliding along a wall costs little more than crossing open space.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::Quat;

use super::carried::{LinkFrames, Proximity};
use super::environment::Environment;
use super::margins::MarginLevel;
use super::separation::{LinkAxis, Separation};
use crate::def::chain::{ChainPose, MAX_LINKS, PerLink, rotation_vector};
use crate::geometry::{PortableMath, SimdVec3};
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, PooledVec};
use crate::ik::work::WorkKind;

/// A move that needs more poses than this to prove is refused, which bounds the cost of one sweep.
const MAX_POSES: usize = 160;
/// A link that moves more than this fraction of the reach in half an interval is only sampled, and the
/// interval is halved. A proof would visit much of the level, and would seldom succeed.
const MAX_PROVABLE_TRAVEL: f32 = 0.25;

thread_local! {
    static STORED_POINTS: Pool<SimdVec3> = const { Pool::new(1, MAX_POSES * (MAX_LINKS + 1)) };
    static STORED_ROTATIONS: Pool<Quat> = const { Pool::new(1, MAX_POSES * MAX_LINKS) };
    static INTERVALS: Pool<Interval> = const { Pool::new(1, MAX_POSES * 2) };
}

/// A part of the move: the times of its ends, their indices among the stored poses, and a bit for each link
/// that is not yet proved clear.
struct Interval {
    times: [f32; 2],
    poses: [usize; 2],
    unproven: u32,
}

/// Whether the first and the second half of an interval are still unproven.
type Unproven = [bool; 2];

/// A capsule of a link in an interval's middle pose, and its separation from something.
struct Near {
    link: usize,
    blocker: Blocker,
    axis: LinkAxis,
    radius: f32,
    gap: Separation,
}

impl Environment<'_> {
    /// Sweeps a straight line in configuration space, which is an edge of a planned path.
    pub(crate) fn is_edge_clear(&self, from: &ChainPose, to: &ChainPose) -> bool {
        let chain = self.chain;
        let step = chain.difference(&from.config, &to.config);
        let rotations_at =
            |time: f32| chain.joint_rotations(&chain.integrate(&from.config, &step, time)).collect();
        self.sweep([from, to], chain.angle_bounds(&step), rotations_at, MarginLevel::Planned)
    }

    /// Sweeps a tick's motion with each bone slerped, as a renderer draws it between two ticks.
    pub(crate) fn is_move_clear(&self, from: &ChainPose, to: &ChainPose) -> bool {
        let rotation_vectors: PerLink<_> = from
            .joint_rotations
            .iter()
            .zip(&to.joint_rotations)
            .map(|(from, to)| rotation_vector(*to * from.inverse()))
            .collect();
        let rotations_at = |time: f32| {
            let joints = rotation_vectors.iter().zip(&from.joint_rotations);
            joints.map(|(vector, from)| Quat::from_scaled_axis(vector * time) * *from).collect::<PerLink<_>>()
        };
        let points_at = |time: f32| self.chain.forward_kinematics(rotations_at(time).into_iter(), |_| {});
        let angles = rotation_vectors.iter().map(|vector| vector.length());
        let mut others = self.moving_links.iter().filter(|_| self.minds_own_body);
        self.sweep([from, to], angles, rotations_at, MarginLevel::Moving)
            && others
                .all(|other| other.is_clear(self.chain, &self.margins, &self.work, [from, to], points_at))
    }

    /// `rotations_at` gives each joint's rotation from rest at a fraction of the move.
    fn sweep(
        &self,
        ends: [&ChainPose; 2],
        angles: impl Iterator<Item = f32>,
        rotations_at: impl Fn(f32) -> PerLink<Quat>,
        level: MarginLevel,
    ) -> bool {
        let count = self.chain.links.len();
        // A link's direction accelerates by at most the square of the total angle of the joints up to it.
        let (mut total_angle, mut accelerations) = (0.0, ArrayVec::<f32, { MAX_LINKS + 1 }>::new());
        let mut carried_accelerations = PerLink::new();
        accelerations.push(0.0);
        for (index, (link, angle)) in self.chain.links.iter().zip(angles).enumerate() {
            total_angle += angle;
            accelerations.push(accelerations[index] + link.length * total_angle * total_angle);
            let extent = self.loads.get(index).map(|load| load.extent);
            carried_accelerations
                .extend(extent.map(|it| accelerations[index] + it * total_angle * total_angle));
        }
        let (mut stored, mut rotations) = (PooledVec::new(&STORED_POINTS), PooledVec::new(&STORED_ROTATIONS));
        for end in ends {
            stored.extend(&end.points);
            rotations.extend(&end.rotations);
        }
        // Breadth first, since that finds a collision soonest. Each pass of the loop takes one interval and
        // stores one pose.
        let mut intervals = PooledVec::new(&INTERVALS);
        intervals.push(Interval { times: [0.0, 1.0], poses: [0, 1], unproven: u32::MAX });
        self.work.add(WorkKind::Joint, count);
        for middle in 2..MAX_POSES {
            let Some(&Interval { times: [start, end], poses: [first, last], unproven }) =
                intervals.get(middle - 2)
            else {
                return true;
            };
            let time = (start + end) * 0.5;
            stored.extend(
                &self.chain.forward_kinematics(rotations_at(time).into_iter(), |it| rotations.push(it)),
            );
            self.work.add(WorkKind::Joint, count);
            let poses = [first, middle, last].map(|pose| &stored[pose * (count + 1)..][..=count]);
            let chord_factor = (time - start).squared() / 8.0;
            let mut halves = [0; 2];
            for link in (0..count).rev().filter(|link| unproven >> link & 1 != 0) {
                let Some(mut unproven_halves) =
                    self.test_link(link, poses, &accelerations, chord_factor, level)
                else {
                    return false;
                };
                if !carried_accelerations.is_empty() {
                    let frames = [0, 1, 2].map(|nth| LinkFrames {
                        points: poses[nth],
                        rotations: &rotations[[first, middle, last][nth] * count..][..count],
                    });
                    let deviation = |link: usize| carried_accelerations[link] * chord_factor;
                    if self.test_carried(link, frames, deviation, level, &mut unproven_halves).is_break() {
                        return false;
                    }
                }
                halves = [0, 1].map(|half| halves[half] | u32::from(unproven_halves[half]) << link);
            }
            let halves = [
                Interval { times: [start, time], poses: [first, middle], unproven: halves[0] },
                Interval { times: [time, end], poses: [middle, last], unproven: halves[1] },
            ];
            intervals.extend(halves.into_iter().filter(|half| half.unproven != 0));
        }
        false
    }

    /// Tests a link over an interval, given the poses at its start, middle and end. `None` if the link is too
    /// near an obstacle in the middle pose.
    fn test_link(
        &self,
        link: usize,
        poses: [&[SimdVec3]; 3],
        accelerations: &[f32],
        chord_factor: f32,
        level: MarginLevel,
    ) -> Option<Unproven> {
        let axes = poses.map(|pose| [pose[link], pose[link + 1]]);
        let radius = self.chain.links[link].radius;
        let (range, deviation) =
            (radius + self.margins.clearance(link), accelerations[link + 1] * chord_factor);
        let travel = |link: usize| {
            let moved = |pose: usize, end: usize| poses[pose][end].distance_squared(poses[1][end]);
            moved(0, link).max(moved(2, link)).max(moved(0, link + 1)).max(moved(2, link + 1)).sqrt()
        };
        let travelled = travel(link);
        let is_provable = travelled + deviation < self.chain.reach * MAX_PROVABLE_TRAVEL;
        let mut unproven_halves = [!is_provable; 2];
        let mut test_plane = |gap: Separation, blocker, deviation: f32, height: &dyn Fn(usize) -> f32| {
            let near = Near { link, blocker, axis: axes[1], radius, gap };
            self.test_plane(&near, deviation, height, level, &mut unproven_halves)
        };
        let lowest = |normal: SimdVec3, pose: usize| normal.dot(axes[pose][0]).min(normal.dot(axes[pose][1]));
        let (hull, query_range) =
            if is_provable { (axes.as_flattened(), range + deviation) } else { (&axes[1][..], range) };
        self.visit_near(hull, query_range, |piece| {
            if !self.minds(link, piece) {
                return ControlFlow::Continue(());
            }
            let gap = piece.separation(axes[1]);
            test_plane(gap, piece.blocker(), deviation, &|pose| lowest(gap.normal, pose))
        })
        .continue_value()?;
        for earlier in self.earlier_links(link) {
            let deviation = deviation - accelerations[earlier] * chord_factor;
            let query_range =
                if is_provable { range + deviation + travelled + travel(earlier) } else { range };
            let Some(gap) = self.self_separation(poses[1], link, earlier, query_range) else { continue };
            let highest = |pose: usize| {
                gap.normal.dot(poses[pose][earlier]).max(gap.normal.dot(poses[pose][earlier + 1]))
            };
            let height = |pose| lowest(gap.normal, pose) - highest(pose) + highest(1);
            test_plane(gap, Blocker::OwnLink(earlier), deviation, &height).continue_value()?;
        }
        Some(unproven_halves)
    }

    /// The same test for what a link carries. `deviation` gives how far anything on a link strays from its chord.
    fn test_carried(
        &self,
        link: usize,
        frames: [LinkFrames; 3],
        deviation: impl Fn(usize) -> f32,
        level: MarginLevel,
        unproven: &mut Unproven,
    ) -> ControlFlow<()> {
        let travel = |link: usize| {
            let moved = |end: usize| frames[end].travel(&frames[1], link, self.loads[link].extent);
            moved(0).max(moved(2)) + deviation(link)
        };
        let (own, most) = (travel(link), (0..=link).map(travel).fold(0.0, f32::max));
        let is_provable = most < self.chain.reach * MAX_PROVABLE_TRAVEL;
        if !is_provable {
            *unproven = [true; 2];
        }
        let slack = if is_provable { [own, own + most] } else { [0.0; 2] };
        self.visit_carried(frames[1], link, slack.map(|it| it + self.margins.clearance(link)), |found| {
            let Proximity { capsule, axis, gap, blocker, other, .. } = found;
            let heights = |pose: usize, capsule| frames[pose].axis(capsule).map(|end| gap.normal.dot(end));
            let highest =
                |pose| other.as_ref().map_or(0.0, |it| heights(pose, it)[0].max(heights(pose, it)[1]));
            let height = |pose| {
                let [first, second] = heights(pose, &capsule);
                first.min(second) - highest(pose) + highest(1)
            };
            let deviation = deviation(link) + other.map_or(0.0, |other| deviation(other.link));
            let near = Near { link, blocker, axis, radius: capsule.radius, gap };
            self.test_plane(&near, deviation, &height, level, unproven)
        })
    }

    /// Breaks if a capsule is too near in the middle pose, and marks each half in which it may cross the
    /// separating plane. `height` gives its least height along the normal in one of the three poses, up to a
    /// constant.
    #[inline]
    fn test_plane(
        &self,
        &Near { link, blocker, axis, radius, gap }: &Near,
        deviation: f32,
        height: &dyn Fn(usize) -> f32,
        level: MarginLevel,
        unproven: &mut Unproven,
    ) -> ControlFlow<()> {
        let min_gap = self.margins.min_gap(link, blocker, level);
        let excess = gap.distance - radius - min_gap;
        if excess < 0.0 {
            return ControlFlow::Break(());
        }
        let nearest = gap.normal.dot(axis[0].lerp(axis[1], gap.along));
        let needed = nearest + deviation - excess - self.margins.sweep_tolerance(link, blocker, min_gap);
        let middle = height(1) < needed;
        *unproven =
            [unproven[0] || middle || height(0) < needed, unproven[1] || middle || height(2) < needed];
        ControlFlow::Continue(())
    }
}
