//! The collider that mends a finding.

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::lines::{OFF_LINE, straight_lines};
use super::math::lifted;
use super::walls::Wall;
use crate::geometry::Solid;
use crate::parts::{Cloud, Collider, Hull, Hulls, Shape, rounded};

/// How far a blocker goes into the floor, in metres.
const THICKNESS: f32 = 0.3;
/// A ramp is this many times as long as it is high.
const RAMP_RUN: f32 = 2.5;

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
            Self::Wall { .. } => "walls along it",
            Self::Ramp { .. } => "a ramp over it",
        }
    }

    /// One for each straight stretch. None for any other blocker.
    pub(crate) fn walls(self, points: &[Vec3]) -> Vec<Wall> {
        let Self::Wall { top, facing, spacing } = self else { return Vec::new() };
        let wall = |[from, to]: [Vec3; 2]| {
            let (along, length) = (direction([from, to], facing, spacing).xz(), from.xz().distance(to.xz()));
            let half = Vec2::new(length * 0.5 + spacing * (OFF_LINE + 0.5), spacing * OFF_LINE);
            Wall { middle: from.midpoint(to).xz(), along, half, bottom: from.y.min(to.y) - THICKNESS, top }
        };
        straight_lines(points, spacing).into_iter().map(wall).collect()
    }

    /// `None` for walls.
    pub(crate) fn collider(self, points: &[Vec3], origin: Vec3) -> Option<Collider> {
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
                    let along = direction([from, to], facing, spacing);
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
            Self::Wall { .. } => return None,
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
        Some(Collider::of(match pieces.len() {
            1 => Shape::Hull(Hull { points: pieces.remove(0) }),
            _ => Shape::Hulls(Hulls { pieces }),
        }))
    }
}

fn direction([from, to]: [Vec3; 2], facing: Vec3, spacing: f32) -> Vec3 {
    let along =
        if from.xz().distance(to.xz()) > spacing { (to - from).with_y(0.0) } else { facing.cross(Vec3::Y) };
    along.normalize_or(Vec3::X)
}
