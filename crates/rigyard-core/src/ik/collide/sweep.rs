//! The continuous check: proof that a move keeps every link clear all the way.
//!
//! Over a span of the move, each end of a link strays from its chord by no more than its greatest
//! acceleration allows. So a link is clear of a piece if both chords are in front of the piece's plane
//! by that much. A span that cannot be proved is halved, for the links in doubt alone. The bound falls
//! with the square of the span, so sliding along a wall costs little more than crossing open space.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::{Quat, Vec3A};

use super::gap::Gap;
use super::margins::Floor;
use super::space::Space;
use crate::def::chain::{MAX_LINKS, PerLink, Points, Stance, rotation_vector};
use crate::ik::report::Blocker;
use crate::ik::scratch::{Pool, Scratch};
use crate::ik::work::Chore;

/// A move that needs more poses than this to prove is refused, which bounds the cost of one sweep.
const MAX_POSES: usize = 160;
/// A link that moves more than this share of the reach in half a span is only sampled. Proving it
/// would mean visiting much of the level, and would seldom succeed.
const PROVABLE_TRAVEL: f32 = 0.25;

thread_local! {
    static STORED_POINTS: Pool<Vec3A> = const { Pool::new(1, MAX_POSES * (MAX_LINKS + 1)) };
    static SPANS: Pool<Span> = const { Pool::new(1, MAX_POSES * 2) };
}

/// A part of the move, the places of its ends among the stored poses, and the links still in doubt.
struct Span {
    times: [f32; 2],
    poses: [usize; 2],
    doubted: u32,
}

/// Whether the first and the second half of a span are in doubt.
type Doubt = [bool; 2];

impl Space<'_> {
    /// Along a straight line in the joints' coordinates, as a planned way runs.
    pub(crate) fn is_way_clear(&self, from: &Stance, to: &Stance) -> bool {
        let chain = self.chain;
        let step = chain.between(&from.posture, &to.posture);
        let pose = |time: f32| chain.place(chain.turns(&chain.advance(&from.posture, &step, time)), |_| {});
        self.sweep([from, to], chain.angles_of(&step), pose, Floor::Planned)
    }

    /// With each bone turning evenly the short way, as a renderer draws it between two ticks.
    pub(crate) fn is_move_clear(&self, from: &Stance, to: &Stance) -> bool {
        let spins: PerLink<_> = from
            .turns
            .iter()
            .zip(&to.turns)
            .map(|(from, to)| rotation_vector(*to * from.inverse()))
            .collect();
        let pose = |time: f32| {
            let turns =
                spins.iter().zip(&from.turns).map(|(spin, from)| Quat::from_scaled_axis(spin * time) * *from);
            self.chain.place(turns, |_| {})
        };
        self.sweep([from, to], spins.iter().map(|spin| spin.length()), pose, Floor::Moving)
            && self
                .crossings
                .iter()
                .all(|other| other.is_clear(self.chain, &self.margins, &self.work, [from, to], pose))
    }

    fn sweep(
        &self,
        ends: [&Stance; 2],
        angles: impl Iterator<Item = f32>,
        pose: impl Fn(f32) -> Points,
        floor: Floor,
    ) -> bool {
        let count = self.chain.links.len();
        // A link's direction accelerates by at most the square of all the turning up to it.
        let (mut turning, mut accelerations) = (0.0, ArrayVec::<f32, { MAX_LINKS + 1 }>::new());
        accelerations.push(0.0);
        for (index, (link, angle)) in self.chain.links.iter().zip(angles).enumerate() {
            turning += angle;
            accelerations.push(accelerations[index] + link.length * turning * turning);
        }
        let mut stored = Scratch::new(&STORED_POINTS);
        ends.iter().for_each(|end| stored.extend(&end.points));
        // Widest first, since that finds a collision soonest.
        let mut spans = Scratch::new(&SPANS);
        spans.push(Span { times: [0.0, 1.0], poses: [0, 1], doubted: u32::MAX });
        self.work.add(Chore::Joint, count);
        for middle in 2..MAX_POSES {
            let Some(&Span { times: [start, end], poses: [first, last], doubted }) = spans.get(middle - 2)
            else {
                return true;
            };
            let time = (start + end) * 0.5;
            stored.extend(&pose(time));
            self.work.add(Chore::Joint, count);
            let poses = [first, middle, last].map(|pose| &stored[pose * (count + 1)..][..=count]);
            let stray = (time - start).powi(2) / 8.0;
            let mut halves = [0; 2];
            for link in (0..count).rev().filter(|link| doubted >> link & 1 != 0) {
                let Some(doubt) = self.examine(link, poses, &accelerations, stray, floor) else {
                    return false;
                };
                halves = [0, 1].map(|half| halves[half] | u32::from(doubt[half]) << link);
            }
            let halves = [
                Span { times: [start, time], poses: [first, middle], doubted: halves[0] },
                Span { times: [time, end], poses: [middle, last], doubted: halves[1] },
            ];
            spans.extend(halves.into_iter().filter(|half| half.doubted != 0));
        }
        false
    }

    /// Measures a link in the middle of three poses. `None` if it is too near something there.
    fn examine(
        &self,
        link: usize,
        poses: [&[Vec3A]; 3],
        accelerations: &[f32],
        stray: f32,
        floor: Floor,
    ) -> Option<Doubt> {
        let axes = poses.map(|pose| [pose[link], pose[link + 1]]);
        let radius = self.chain.links[link].radius;
        let (range, sag) = (radius + self.margins.clearance(link), accelerations[link + 1] * stray);
        let travel = |link: usize| {
            let moved = |pose: usize, end: usize| poses[pose][end].distance_squared(poses[1][end]);
            moved(0, link).max(moved(2, link)).max(moved(0, link + 1)).max(moved(2, link + 1)).sqrt()
        };
        let travelled = travel(link);
        let provable = travelled + sag < self.chain.reach * PROVABLE_TRAVEL;
        let mut doubt = [!provable; 2];
        // `lead` is how far in front of the piece the link is along the normal, give or take a constant.
        let mut judge = |gap: Gap, blocker: Blocker, sag: f32, lead: &dyn Fn(usize) -> f32| {
            let least = self.margins.floor(link, blocker, floor);
            let spare = gap.distance - radius - least;
            if spare < 0.0 {
                return ControlFlow::Break(());
            }
            let nearest = gap.normal.dot(axes[1][0].lerp(axes[1][1], gap.along));
            let needed = nearest + sag - spare - self.margins.slack(link, least);
            let middle = lead(1) < needed;
            doubt = [doubt[0] || middle || lead(0) < needed, doubt[1] || middle || lead(2) < needed];
            ControlFlow::Continue(())
        };
        let rear = |normal: Vec3A, pose: usize| normal.dot(axes[pose][0]).min(normal.dot(axes[pose][1]));
        let (hull, around) =
            if provable { (axes.as_flattened(), range + sag) } else { (&axes[1][..], range) };
        self.near(hull, around, |piece| {
            let gap = piece.gap(axes[1]);
            judge(gap, piece.blocker(), sag, &|pose| rear(gap.normal, pose))
        })
        .continue_value()?;
        for earlier in self.earlier_links(link) {
            let sag = sag - accelerations[earlier] * stray;
            let around = if provable { range + sag + travelled + travel(earlier) } else { range };
            let Some(gap) = self.own_gap(poses[1], link, earlier, around) else { continue };
            let front = |pose: usize| {
                gap.normal.dot(poses[pose][earlier]).max(gap.normal.dot(poses[pose][earlier + 1]))
            };
            let lead = |pose| rear(gap.normal, pose) - front(pose) + front(1);
            judge(gap, Blocker::OwnLink(earlier), sag, &lead).continue_value()?;
        }
        Some(doubt)
    }
}
