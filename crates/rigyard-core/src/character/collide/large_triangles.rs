//! Cuts a triangle that is too large for f32 down to the part that a move can touch.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::geometry::Bounds;

/// The edges that a cut makes are at least this many metres outside the box, so that they are never touched.
const CLEARANCE: f32 = 0.1;

/// Visits triangles that are the same as `triangle` inside `region`.
#[inline(never)]
pub(super) fn cut_down(triangle: [DVec3; 3], region: Bounds, mut visit: impl FnMut([DVec3; 3])) {
    let region = region.grown(CLEARANCE);
    let (centre, half) = (region.centre().as_dvec3(), region.size().as_dvec3() * 0.5);
    let [a, b, c] = triangle.map(|corner| corner - centre);
    let normal = (b - a).cross(c - a);
    // How far the box is behind each edge, and its own extent that way, in the same unit.
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| {
        let outward = (to - from).cross(normal);
        (outward.dot(from), outward.abs().dot(half))
    });
    if normal.dot(a).abs() > normal.abs().dot(half) || edges.iter().any(|&(inside, extent)| inside < -extent)
    {
        return;
    }
    // On the middle of a large floor, any triangle of its plane that covers the box will do.
    if edges.iter().all(|&(inside, extent)| inside > extent) {
        let (normal, radius) = (normal.normalize(), half.length());
        let (middle, (along, across)) = (centre + normal * normal.dot(a), normal.any_orthonormal_pair());
        let (along, across) = (along * radius, across * (radius * 3.0_f64.sqrt()));
        return visit([middle + along * 2.0, middle - along + across, middle - along - across]);
    }
    let part = clip(triangle, region.grown(1.0));
    part.get(1..).unwrap_or_default().windows(2).for_each(|pair| visit([part[0], pair[0], pair[1]]));
}

/// Each of a box's six sides can add one corner to a triangle. The rest is for rounding.
type Polygon = ArrayVec<DVec3, 12>;

/// Clips a triangle to a box, by Sutherland and Hodgman's method.
fn clip(triangle: [DVec3; 3], region: Bounds) -> Polygon {
    let (mut one, mut other) = (Polygon::from_iter(triangle), Polygon::new());
    let (mut polygon, mut kept) = (&mut one, &mut other);
    for axis in 0..3 {
        for (inward, side) in [(1.0, region.min[axis]), (-1.0, region.max[axis])] {
            let depth = |corner: DVec3| (corner[axis] - f64::from(side)) * inward;
            if polygon.iter().all(|&corner| depth(corner) >= 0.0) {
                continue;
            }
            kept.clear();
            for (at, &from) in polygon.iter().enumerate() {
                let to = *polygon.get(at + 1).unwrap_or(&polygon[0]);
                let (here, there) = (depth(from), depth(to));
                if here >= 0.0 {
                    _ = kept.try_push(from);
                }
                if (here >= 0.0) != (there >= 0.0) {
                    _ = kept.try_push(from.lerp(to, here / (here - there)));
                }
            }
            std::mem::swap(&mut polygon, &mut kept);
        }
    }
    polygon.clone()
}
