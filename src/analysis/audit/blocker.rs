//! The collider that mends a finding.

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::cluster::thinned;
use super::math::lifted;
use crate::geometry::Solid;
use crate::parts::{Cloud, Collider, Hull, Hulls, Shape, rounded};

/// How far a blocker goes into the floor, in metres.
const THICKNESS: f32 = 0.3;
/// A ramp is this many times as long as it is high.
const RAMP_RUN: f32 = 2.5;
/// A straight line through a finding's points is looked for in this many directions, and then refined.
const DIRECTIONS: u32 = 12;
/// How far a point may be to the side of a line, and from the next point along it, in spacings.
const OFF_LINE: f32 = 0.6;
const WIDEST_BREAK: f32 = 5.0;

/// The shape that mends a finding. `spacing` is the distance between the finding's points. `facing` points
/// across a blocker that is too short for its points to show a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blocker {
    /// Flush over a hole.
    Lid { overlap: f32 },
    /// Fills a pit to its rim.
    Fill { top: f32, overlap: f32 },
    /// The top is level, or the character could jump onto a low part of the wall from beside a high part.
    Wall { top: f32, facing: Vec3, spacing: f32 },
    /// Slopes up to a lip from both sides.
    Ramp { height: f32, facing: Vec3, spacing: f32 },
    /// Flush along a crack.
    Strip { width: f32, facing: Vec3, spacing: f32 },
}

impl Blocker {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Lid { .. } | Self::Strip { .. } => "a lid, flush with the floor",
            Self::Fill { .. } => "a block that fills it to the rim",
            Self::Wall { .. } => "a wall along it",
            Self::Ramp { .. } => "a ramp over it",
        }
    }

    pub(crate) fn collider(self, points: &[Vec3], origin: Vec3) -> Collider {
        let slab = |overlap: f32, heights: &dyn Fn(f32) -> [f32; 2]| {
            let offsets = (0..8).map(|turn| Vec2::from_angle(turn as f32 * PI / 4.0) * overlap);
            let rim =
                points.iter().flat_map(|point| offsets.clone().map(move |by| (point.xz() + by, point.y)));
            vec![rim.flat_map(|(at, y)| heights(y).map(|y| lifted(at, y))).collect()]
        };
        // A hull round each straight line, from two rectangles. Given the floor's height, `layers` says how
        // far each rectangle reaches to the sides, and how high it is over the floor.
        let drawn_out =
            |facing: Vec3, spacing: f32, layers: &dyn Fn(f32) -> [(f32, f32); 2]| -> Vec<Vec<Vec3>> {
                let piece = |[from, to]: [Vec3; 2]| {
                    let along = (to - from).with_y(0.0).normalize_or_zero();
                    let along =
                        if from.xz().distance(to.xz()) > spacing { along } else { facing.cross(Vec3::Y) };
                    let along = along.normalize_or(Vec3::X);
                    let corners = |end: Vec3, (reach, up): (f32, f32)| {
                        let (ahead, side) = (along * (reach + spacing * 0.5), along.cross(Vec3::Y) * reach);
                        [ahead + side, ahead - side, side - ahead, -ahead - side]
                            .map(|by| end + by + Vec3::Y * up)
                    };
                    [from, to]
                        .into_iter()
                        .flat_map(|end| layers(end.y).map(|layer| corners(end, layer)))
                        .flatten()
                        .collect()
                };
                straight_lines(points, spacing).into_iter().map(piece).collect()
            };
        let upright = |reach: f32, height: f32| [(reach, -THICKNESS), (reach, height)];
        let pieces: Vec<Vec<Vec3>> = match self {
            Self::Lid { overlap } => slab(overlap, &|y| [y - THICKNESS, y]),
            Self::Fill { top, overlap } => slab(overlap, &|y| [y, top]),
            Self::Wall { top, facing, spacing } => {
                drawn_out(facing, spacing, &|y| upright(spacing * OFF_LINE, top - y))
            }
            Self::Strip { width, facing, spacing } => {
                drawn_out(facing, spacing, &|_| upright(width * 0.5 + spacing * OFF_LINE, 0.0))
            }
            Self::Ramp { height, facing, spacing } => {
                let (top, foot) = (spacing * OFF_LINE, spacing * OFF_LINE + height * RAMP_RUN);
                drawn_out(facing, spacing, &|_| [(foot, 0.0), (top, height)])
            }
        };
        let wrap = |points: Vec<Vec3>| -> Cloud {
            let points = points.into_iter().map(|point| rounded(point - origin, 1e3)).collect();
            Solid::Hull { points, stretch: Mat3::IDENTITY }.surface().welded().positions.into()
        };
        let mut pieces: Vec<_> = pieces.into_iter().map(wrap).collect();
        Collider::of(match pieces.len() {
            1 => Shape::Hull(Hull { points: pieces.remove(0) }),
            _ => Shape::Hulls(Hulls { pieces }),
        })
    }
}

/// Straight lines that between them pass by all the points.
fn straight_lines(points: &[Vec3], spacing: f32) -> Vec<[Vec3; 2]> {
    let mut left = thinned(points.iter().copied(), spacing * 0.5, |&point| point);
    let mut straight_lines = Vec::new();
    while let Some(&seed) = left.first() {
        let turns = (0..DIRECTIONS).map(|turn| Vec2::from_angle(turn as f32 * PI / DIRECTIONS as f32));
        let grown = turns.map(|along| grow(&left, seed, along, spacing));
        let (line, members) = grown.max_by_key(|(_, members)| members.len()).expect("there are directions");
        straight_lines.push(line);
        let mut taken = vec![false; left.len()];
        members.into_iter().chain([0]).for_each(|index| taken[index] = true);
        left = left.into_iter().zip(taken).filter(|(_, taken)| !taken).map(|(point, _)| point).collect();
    }
    straight_lines
}

/// The line through `seed` that gathers the most points, found by refitting it to the points so far.
fn grow(points: &[Vec3], seed: Vec3, along: Vec2, spacing: f32) -> ([Vec3; 2], Vec<usize>) {
    let (mut through, mut along) = (seed, lifted(along, 0.0));
    let mut best = ([seed; 2], Vec::new());
    loop {
        let beside = |(index, &point): (usize, &Vec3)| {
            let distance = (point - through).xz().dot(along.xz());
            let off = point - through - along * distance;
            (off.xz().length() <= spacing * OFF_LINE && off.y.abs() <= spacing).then_some((distance, index))
        };
        let mut near: Vec<_> = points.iter().enumerate().filter_map(beside).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut stretches = near.chunk_by(|a, b| b.0 - a.0 <= spacing * WIDEST_BREAK);
        let own = stretches.find(|stretch| stretch.iter().any(|&(_, index)| index == 0));
        let Some(own) = own.filter(|own| own.len() > best.1.len()) else { return best };

        let count = own.len() as f32;
        let middle = own.iter().map(|&(distance, _)| distance).sum::<f32>() / count;
        through = seed + own.iter().map(|&(_, index)| points[index] - seed).sum::<Vec3>() / count;
        let slope: Vec3 =
            own.iter().map(|&(distance, index)| (points[index] - through) * (distance - middle)).sum();
        along = Some(slope / slope.xz().length()).filter(|it| it.is_finite()).unwrap_or(along);
        let ends = [own[0].0, own[own.len() - 1].0].map(|distance| through + along * (distance - middle));
        best = (ends, own.iter().map(|&(_, index)| index).collect());
    }
}
