//! Closest points on segments and triangles, in closed form.

use wide::f32x4;

use super::Extremes;
use super::SimdVec3;
use super::lanes::Vec3x4;

/// The least squared length that is divided by, so that a degenerate segment or triangle gives no NaN.
const TINY: f32 = 1e-30;

/// The parameter, from 0 to 1, of the segment's point that is closest to `point`.
#[inline]
pub(crate) fn closest_on_segment(point: SimdVec3, [a, b]: [SimdVec3; 2]) -> f32 {
    parameter((point - a).dot(b - a), (b - a).length_squared())
}

/// The closest points of two segments.
pub(crate) struct SegmentPoints {
    /// The parameter of the point on each segment, from 0 to 1.
    pub along: [f32; 2],
    /// From the second segment's point to the first's.
    pub apart: SimdVec3,
}

#[inline]
pub(crate) fn closest_between_segments([a, b]: [SimdVec3; 2], [c, d]: [SimdVec3; 2]) -> SegmentPoints {
    let (first, second, apart) = (b - a, d - c, a - c);
    let normal = first.cross(second);
    // The lines' answer is poor when they are nearly parallel. Projecting there and back mends it.
    let rough = parameter(second.cross(apart).dot(normal), normal.length_squared());
    let t = parameter((apart + first * rough).dot(second), second.length_squared());
    let s = parameter((second * t - apart).dot(first), first.length_squared());
    SegmentPoints { along: [s, t], apart: apart + first * s - second * t }
}

/// [`closest_between_segments`] for four pairs, to the bit: the parameter on the first segments, and `apart`.
#[inline(always)]
pub(crate) fn closest_between_segments_x4([a, b]: [Vec3x4; 2], [c, d]: [Vec3x4; 2]) -> (f32x4, Vec3x4) {
    let (first, second, apart) = (b - a, d - c, a - c);
    let normal = first.cross(second);
    let rough = parameters(second.cross(apart).dot(normal), normal.dot(normal));
    let t = parameters((apart + first * rough).dot(second), second.dot(second));
    let s = parameters((second * t - apart).dot(first), first.dot(first));
    (s, apart + first * s - second * t)
}

/// The points of four segments that are closest to four points.
#[inline(always)]
pub(crate) fn closest_on_segments_x4(points: Vec3x4, [a, b]: [Vec3x4; 2]) -> Vec3x4 {
    a + (b - a) * parameters((points - a).dot(b - a), (b - a).dot(b - a))
}

/// The closest point of a triangle.
pub(crate) struct TrianglePoint {
    /// Barycentric coordinates.
    pub weights: [f32; 3],
    pub point: SimdVec3,
    /// The triangle's unit normal, if the point is on the face and not on an edge.
    pub face: Option<SimdVec3>,
}

#[inline]
pub(crate) fn closest_on_triangle(point: SimdVec3, [a, b, c]: [SimdVec3; 3]) -> TrianglePoint {
    let (ab, ac, out) = (b - a, c - a, point - a);
    let normal = ab.cross(ac);
    let size = normal.length_squared();
    if size > TINY {
        let (v, w) = (out.cross(ac).dot(normal) / size, ab.cross(out).dot(normal) / size);
        if v >= 0.0 && w >= 0.0 && v + w <= 1.0 {
            let normal = normal / size.sqrt();
            let point = point - normal * out.dot(normal);
            return TrianglePoint { weights: [1.0 - v - w, v, w], point, face: Some(normal) };
        }
    }
    let on = |edge| closest_on_segment(point, edge);
    let (s, t, u) = (on([a, b]), on([b, c]), on([a, c]));
    let mut best = ([1.0 - s, s, 0.0], a + ab * s);
    for other in [([0.0, 1.0 - t, t], b + (c - b) * t), ([1.0 - u, 0.0, u], a + ac * u)] {
        if other.1.distance_squared(point) < best.1.distance_squared(point) {
            best = other;
        }
    }
    TrianglePoint { weights: best.0, point: best.1, face: None }
}

#[inline]
fn parameter(projection: f32, length_squared: f32) -> f32 {
    (projection / length_squared.max(TINY)).clamp(0.0, 1.0)
}

#[inline(always)]
fn parameters(projections: f32x4, lengths_squared: f32x4) -> f32x4 {
    f32x4::ONE.smaller(f32x4::ZERO.larger(projections / lengths_squared.larger(f32x4::splat(TINY))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Points of a coarse grid, so that many segments are parallel or have no length.
    fn point() -> impl Strategy<Value = SimdVec3> {
        prop::array::uniform3(-2_i8..=2)
            .prop_map(|cell| SimdVec3::from(glam::Vec3::from(cell.map(f32::from))) * 0.3)
    }

    fn samples() -> impl Iterator<Item = (f32, f32)> {
        (0..=20_u8).flat_map(|s| (0..=20_u8).map(move |t| (f32::from(s) / 20.0, f32::from(t) / 20.0)))
    }

    proptest! {
        #[test]
        fn no_points_of_two_segments_are_closer([a, b, c, d] in prop::array::uniform4(point())) {
            let SegmentPoints { along: [s, t], apart } = closest_between_segments([a, b], [c, d]);
            prop_assert!(apart.abs_diff_eq(*(a.lerp(b, s) - c.lerp(d, t)), 1e-5));
            prop_assert!(samples().all(|(s, t)| a.lerp(b, s).distance(c.lerp(d, t)) > apart.length() - 1e-5));
        }

        #[test]
        fn four_pairs_at_once_give_what_each_does([a, b, c, d] in prop::array::uniform4(prop::array::uniform4(point()))) {
            let (along, apart) = closest_between_segments_x4([a, b].map(Vec3x4::of), [c, d].map(Vec3x4::of));
            for lane in 0..4 {
                let alone = closest_between_segments([a[lane], b[lane]], [c[lane], d[lane]]);
                prop_assert_eq!((along.as_array()[lane], apart.lane(lane)), (alone.along[0], *alone.apart));
            }
        }

        #[test]
        fn no_point_of_a_triangle_is_closer([a, b, c, from] in prop::array::uniform4(point())) {
            // Rounding gives collinear corners a face, whose weights mean nothing.
            prop_assume!(!(f32::MIN_POSITIVE..1e-6).contains(&(b - a).cross(c - a).length_squared()));
            let TrianglePoint { weights: [u, v, w], point, .. } = closest_on_triangle(from, [a, b, c]);
            prop_assert!(point.abs_diff_eq(*(a * u + b * v + c * w), 1e-5));
            let least = point.distance(from) - 1e-5;
            prop_assert!(samples().all(|(s, t)| a.lerp(b, s).lerp(c, t).distance(from) > least));
        }
    }
}
