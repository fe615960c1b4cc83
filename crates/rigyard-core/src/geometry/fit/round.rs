//! Tight bounding capsules and cylinders of some points, by a local search for the axis.

use glam::Vec3;

use super::search::{SEARCH_CORNERS, WORTH_TURNING, cheapest, min_max};
use super::{Ball, ConvexHull, OrientedBox};
use crate::geometry::PortableMath;

/// The search for an axis tilts it by this many radians at first, and stops below the second.
const FIRST_TILT: f32 = 0.2;
const LAST_TILT: f32 = 2e-4;
const MAX_TILTS: usize = 60;
/// Blunt things fit a capsule that is a little wider, and so much shorter. These widths are tried.
const WIDENINGS: [f32; 4] = [1.0, 1.03, 1.08, 1.15];
/// In comparing volumes, no size counts as less than this share of the other.
const LEAST_SIDE: f32 = 1e-3;

/// A capsule or a cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rod {
    pub centre: Vec3,
    pub axis: Vec3,
    pub radius: f32,
    /// From end to end, caps included.
    pub height: f32,
}

/// The tightest rod along an axis, with its volume over π.
type RodAlong = fn(Vec3, &[Vec3]) -> (Rod, f32);

impl Rod {
    pub fn capsule_around(points: &[Vec3]) -> Self {
        search(points, capsule_along)
    }

    pub fn cylinder_around(points: &[Vec3]) -> Self {
        search(points, cylinder_along)
    }
    pub(super) fn capsule_along(axis: Vec3, points: &[Vec3]) -> Self {
        capsule_along(axis, points).0
    }

    pub(super) fn cylinder_along(axis: Vec3, points: &[Vec3]) -> Self {
        cylinder_along(axis, points).0
    }
}

fn search(points: &[Vec3], wrap: RodAlong) -> Rod {
    let mut best = wrap(Vec3::Y, points);
    let Some(ConvexHull { corners, .. }) = ConvexHull::of(points, SEARCH_CORNERS) else { return best.0 };
    let volume = |axis: &Vec3| wrap(*axis, &corners).1;
    let farthest =
        |from: Vec3| cheapest(corners.iter().copied(), |p| -p.distance_squared(from)).unwrap_or(from);
    let tip = farthest(corners[0]);
    let rotation = OrientedBox::around(&corners).rotation;
    let guesses =
        Vec3::AXES.map(|axis| rotation * axis).into_iter().chain((farthest(tip) - tip).try_normalize());
    let guess = cheapest(guesses, volume).unwrap_or(Vec3::Y);

    // The mesh's own axes come first, and a later one is chosen only if it is clearly tighter.
    for axis in [Vec3::X, Vec3::Z, guess, descend(guess, volume)] {
        let rod = wrap(if axis.y < 0.0 { -axis } else { axis }, points);
        if rod.1 < best.1 * WORTH_TURNING {
            best = rod;
        }
    }
    best.0
}

/// Tilts an axis for as long as that makes the volume less.
fn descend(mut axis: Vec3, volume: impl Fn(&Vec3) -> f32) -> Vec3 {
    let (mut least, mut tilt) = (volume(&axis), FIRST_TILT);
    for _ in 0..MAX_TILTS {
        let (u, v) = axis.any_orthonormal_pair();
        let tilted =
            [u, v, -u, -v, u + v, u - v, v - u, -u - v].map(|aside| (axis + aside * tilt).normalize());
        match tilted.into_iter().map(|axis| (axis, volume(&axis))).find(|tried| tried.1 < least) {
            Some(better) => (axis, least) = better,
            None if tilt < LAST_TILT => break,
            None => tilt *= 0.4,
        }
    }
    axis
}

fn shadow(axis: Vec3, points: &[Vec3]) -> Ball {
    Ball::around(points.iter().map(|point| point.reject_from_normalized(axis)))
}

fn cylinder_along(axis: Vec3, points: &[Vec3]) -> (Rod, f32) {
    let Ball { centre, radius } = shadow(axis, points);
    let (low, high) = min_max(points.iter().map(|point| point.dot(axis)));
    let height = high - low;
    let volume = radius.max(height * LEAST_SIDE).squared() * height.max(radius * LEAST_SIDE);
    (Rod { centre: centre + axis * (low + high) * 0.5, axis, radius, height }, volume)
}

fn capsule_along(axis: Vec3, points: &[Vec3]) -> (Rod, f32) {
    let circle = shadow(axis, points);
    let profile: Vec<_> = points
        .iter()
        .map(|point| (point.dot(axis), point.reject_from_normalized(axis).distance_squared(circle.centre)))
        .collect();
    let of_radius = |radius: f32| {
        // The centres of the caps, each as far in as it can go with every point still under it.
        let (mut bottom, mut top) = (f32::MAX, f32::MIN);
        for &(along, aside) in &profile {
            let cap = (radius * radius - aside).max(0.0).sqrt();
            (bottom, top) = (bottom.min(along + cap), top.max(along - cap));
        }
        let segment = (top - bottom).max(0.0);
        let centre = circle.centre + axis * (bottom + top) * 0.5;
        let volume = radius.max(segment * LEAST_SIDE).squared() * (segment + radius * 4.0 / 3.0);
        (Rod { centre, axis, radius, height: segment + radius * 2.0 }, volume)
    };
    let [first, wider @ ..] = WIDENINGS.map(|widening| of_radius(circle.radius * widening));
    wider.into_iter().fold(first, |best, rod| if rod.1 < best.1 { rod } else { best })
}
