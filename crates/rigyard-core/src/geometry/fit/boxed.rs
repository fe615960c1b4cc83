//! A tight oriented bounding box of some points.
//!
//! The smallest box nearly always has a face flush with a face of the hull, or with two of its edges.
//! Each such direction is tried as one axis, with the smallest rectangle across it for the other two.

use glam::{Mat3, Quat, Vec2, Vec3};

use super::ConvexHull;
use super::search::{SEARCH_CORNERS, WORTH_TURNING, cheapest, min_max};
use crate::geometry::Bounds;

/// How many of the hull's largest faces, and of its longest edges, suggest an axis.
const FACES_TRIED: usize = 24;
const EDGES_TRIED: usize = 8;
/// Directions closer than this (its cosine: a quarter of a degree) count as one.
const SAME_DIRECTION: f32 = 0.99999;
/// In comparing volumes, no side counts as less than this share of the longest. So flat boxes
/// compare by area.
const LEAST_SIDE: f32 = 1e-3;
const WORTH_LEAVING_AXES: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrientedBox {
    pub centre: Vec3,
    pub rotation: Quat,
    pub size: Vec3,
}

impl OrientedBox {
    pub fn around(points: &[Vec3]) -> Self {
        let upright = Self::along(Mat3::IDENTITY, points);
        // Thickening is in metres and these points need not be, so the search is at unit size.
        let scale = upright.size.max_element().recip();
        let unit: Vec<_> = points.iter().map(|&point| (point - upright.centre) * scale).collect();
        let Some(hull) = ConvexHull::of(&unit, SEARCH_CORNERS) else { return upright };
        let about = |axis: Vec3| Self::along(axes_about(axis, &hull.corners), &hull.corners);
        let Some(mut best) = cheapest(directions(&hull).into_iter().map(about), Self::bulk) else {
            return upright;
        };
        for axis in [Vec3::X, Vec3::Y, Vec3::Z].repeat(2) {
            let turned = about(best.rotation * axis);
            if turned.bulk() < best.bulk() {
                best = turned;
            }
        }
        let turned = Self::along(least_turned(Mat3::from_quat(best.rotation)), points);
        if turned.bulk() < upright.bulk() * WORTH_TURNING { turned } else { upright }
    }

    /// Along the points' own axes, unless turning saves much. Bevels and knobs would otherwise tilt it a little.
    pub(super) fn snug(points: &[Vec3]) -> Self {
        let (upright, turned) = (Self::along(Mat3::IDENTITY, points), Self::around(points));
        if turned.bulk() < upright.bulk() * WORTH_LEAVING_AXES { turned } else { upright }
    }

    pub(super) fn along(axes: Mat3, points: &[Vec3]) -> Self {
        let box_from_world = axes.transpose();
        let bounds = Bounds::of(points.iter().map(|&point| box_from_world * point));
        Self {
            centre: axes * bounds.centre(),
            rotation: Quat::from_mat3(&axes).normalize(),
            size: bounds.size(),
        }
    }

    fn bulk(&self) -> f32 {
        self.size.max(Vec3::splat(self.size.max_element() * LEAST_SIDE)).element_product()
    }
}

fn directions(hull: &ConvexHull) -> Vec<Vec3> {
    let normals = heaviest(hull.triangles().map(|[a, b, c]| (b - a).cross(c - a)), FACES_TRIED);
    let edges = heaviest(hull.triangles().flat_map(|[a, b, c]| [b - a, c - b, a - c]), EDGES_TRIED);
    let across = edges.iter().enumerate().flat_map(|(i, a)| edges[..i].iter().map(|&b| a.cross(b)));
    normals.into_iter().chain(across.filter_map(Vec3::try_normalize)).collect()
}

/// The `count` directions in which the vectors have the greatest total length.
fn heaviest(vectors: impl Iterator<Item = Vec3>, count: usize) -> Vec<Vec3> {
    let mut vectors: Vec<_> = vectors.map(Vec3::normalize_and_length).filter(|v| v.1 > 0.0).collect();
    vectors.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut lines: Vec<(Vec3, f32)> = Vec::new();
    for (direction, length) in vectors {
        match lines.iter().position(|line| line.0.dot(direction).abs() > SAME_DIRECTION) {
            Some(known) => lines[known].1 += length,
            None if lines.len() < count * 4 => lines.push((direction, length)),
            None => {}
        }
    }
    lines.sort_by(|a, b| b.1.total_cmp(&a.1));
    lines.into_iter().take(count).map(|line| line.0).collect()
}

/// Axes with Z along `axis`, and the others along the smallest rectangle round the points' projection.
fn axes_about(axis: Vec3, points: &[Vec3]) -> Mat3 {
    let axis = axis.normalize();
    let (u, v) = axis.any_orthonormal_pair();
    let outline = outline(points.iter().map(|point| Vec2::new(point.dot(u), point.dot(v))).collect());
    let width = |along: Vec2| {
        let (low, high) = min_max(outline.iter().map(|point| point.dot(along)));
        high - low
    };
    let sides = outline.windows(2).filter_map(|side| (side[1] - side[0]).try_normalize());
    let side = cheapest(sides, |&side| width(side) * width(side.perp())).unwrap_or(Vec2::X);
    let x = u * side.x + v * side.y;
    Mat3::from_cols(x, axis.cross(x), axis)
}

/// The convex outline, by Andrew's monotone chain. It ends where it starts.
fn outline(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

/// Of the 24 ways to name a box's axes, the one nearest to no turn at all.
fn least_turned(axes: Mat3) -> Mat3 {
    let signed = |i: usize| [axes.col(i), -axes.col(i)];
    let pairs = (0..3).flat_map(|x| (0..3).filter(move |&y| y != x).map(move |y| (x, y)));
    let namings = pairs.flat_map(|(x, y)| {
        signed(x).into_iter().flat_map(move |x| signed(y).map(|y| Mat3::from_cols(x, y, x.cross(y))))
    });
    cheapest(namings, |axes| -(axes.x_axis.x + axes.y_axis.y + axes.z_axis.z)).unwrap_or(axes)
}
