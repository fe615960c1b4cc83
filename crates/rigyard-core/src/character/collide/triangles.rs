//! The distance from an upright segment to four triangles at once, in closed form.

use glam::Vec3;
use wide::f32x4;

use crate::geometry::Extremes;
use crate::geometry::SimdVec3;
use crate::geometry::lanes::{LANES, Vec3x4};

/// The least squared length that is divided by, so that a degenerate edge or face gives no NaN.
const TINY: f32x4 = f32x4::splat(1e-30);
/// A core nearer to an edge than this (squared, in m²) takes the face's normal, as the edge gives none.
const ON_EDGE: f32x4 = f32x4::splat(1e-12);

#[derive(Clone, Copy)]
pub(super) struct Triangles {
    /// The longest edge runs from the first corner to the second.
    corners: [Vec3x4; 3],
    /// A unit vector, which means nothing for a triangle with no area.
    normal: Vec3x4,
    has_face: f32x4,
}

pub(super) struct Nearest {
    /// Negative if the segment pierces the triangle.
    pub distance: f32x4,
    /// From the triangle toward the segment.
    pub normal: Vec3x4,
    pub point: Vec3x4,
}

impl Triangles {
    #[inline]
    pub(super) fn new([a, b, c]: [Vec3x4; 3]) -> Self {
        let [ab, bc, ca] = [b - a, c - b, a - c].map(|edge| edge.dot(edge));
        let from_b = bc.simd_gt(ab) & bc.simd_ge(ca);
        let from_c = ca.simd_gt(ab) & ca.simd_gt(bc);
        let turned = |a, b, c| Vec3x4::select(from_b, b, Vec3x4::select(from_c, c, a));
        let (a, b, c) = (turned(a, b, c), turned(b, c, a), turned(c, a, b));

        // Rounding can tilt a sliver's normal any way. Squared up to the longest edge, it can only
        // roll about that edge, which moves no point of the sliver far from the plane.
        let long = b - a;
        let rough = long.cross(c - a);
        let normal = rough - long * (rough.dot(long) / long.dot(long).larger(TINY));
        let size = normal.dot(normal);
        let has_face = size.simd_gt(TINY);
        let normal = Vec3x4::select(has_face, normal * (f32x4::ONE / size.sqrt()), Vec3x4::splat(Vec3::Y));
        Self { corners: [a, b, c], normal, has_face }
    }

    /// The distance and normal from each triangle's whole plane to a segment at the origin.
    #[inline]
    pub(super) fn planes(&self, half_segment: f32) -> (f32x4, Vec3x4) {
        let [a, b, c] = self.corners.map(|corner| self.normal.dot(corner));
        let side = f32x4::ONE.copysign(-a);
        let farthest = (a * side).larger(b * side).larger(c * side);
        (-farthest - self.normal.y.abs() * f32x4::splat(half_segment), self.normal * side)
    }

    /// Measures from a segment that reaches `half_segment` above and below `centre`.
    #[inline]
    pub(super) fn nearest(&self, centre: Vec3x4, half_segment: f32) -> Nearest {
        let half = f32x4::splat(half_segment);
        let [a, b, c] = self.corners.map(|corner| corner - centre);
        let (ab, bc, ca) = (b - a, c - b, a - c);

        let mut edge = EdgePoint::on(a, ab, half);
        edge.keep_nearer(EdgePoint::on(b, bc, half));
        edge.keep_nearer(EdgePoint::on(c, ca, half));

        // Of the segment, only the point that is nearest to the plane can be nearest to the face.
        let normal = self.normal;
        let height = -normal.dot(a);
        let upward = normal.y.abs().larger(TINY).copysign(normal.y);
        let y = (-height / upward).larger(-half).smaller(half);
        let on_axis = Vec3x4 { y, ..Vec3x4::default() };
        let within =
            |corner: Vec3x4, edge: Vec3x4| edge.cross(on_axis - corner).dot(normal).simd_ge(f32x4::ZERO);
        // Beyond the tip of a needle, rounding decides those three tests, so its length is tested too.
        let alongside =
            (on_axis - a).dot(ab).simd_ge(f32x4::ZERO) & (on_axis - b).dot(ab).simd_le(f32x4::ZERO);
        let over_face = self.has_face & alongside & within(a, ab) & within(b, bc) & within(c, ca);

        let edge_distance = edge.squared.sqrt();
        let edge_normal = edge.to_axis * (f32x4::ONE / edge_distance.larger(TINY));
        let face_normal = normal * f32x4::ONE.copysign(height);
        let face_point = on_axis - normal * (height + normal.y * y);
        Nearest {
            distance: over_face.select(height.abs() - normal.y.abs() * half, edge_distance),
            normal: Vec3x4::select(over_face | edge.squared.simd_lt(ON_EDGE), face_normal, edge_normal),
            point: Vec3x4::select(over_face, face_point, edge.point) + centre,
        }
    }
}

/// The point of an edge that is nearest to an upright segment at the origin.
struct EdgePoint {
    point: Vec3x4,
    to_axis: Vec3x4,
    squared: f32x4,
}

impl EdgePoint {
    #[inline]
    fn on(start: Vec3x4, edge: Vec3x4, half: f32x4) -> Self {
        let share =
            |along: f32x4, of: f32x4| (along / of.larger(TINY)).larger(f32x4::ZERO).smaller(f32x4::ONE);
        let on_segment = |y: f32x4| y.larger(-half).smaller(half);
        // First as seen from above, and then from the point of the segment at that height.
        let (level_along, level_length) =
            (-(start.x * edge.x + start.z * edge.z), edge.x * edge.x + edge.z * edge.z);
        let y = on_segment(start.y + edge.y * share(level_along, level_length));
        let point =
            start + edge * share(level_along + (y - start.y) * edge.y, level_length + edge.y * edge.y);
        let to_axis = Vec3x4 { x: -point.x, y: on_segment(point.y) - point.y, z: -point.z };
        Self { point, to_axis, squared: to_axis.dot(to_axis) }
    }

    #[inline]
    fn keep_nearer(&mut self, other: Self) {
        let nearer = other.squared.simd_lt(self.squared);
        self.point = Vec3x4::select(nearer, other.point, self.point);
        self.to_axis = Vec3x4::select(nearer, other.to_axis, self.to_axis);
        self.squared = other.squared.smaller(self.squared);
    }
}

/// The distance that the mover finds from a triangle to an upright segment, which reaches
/// `half_segment` above and below `centre`. It is not above zero if they cross.
pub fn distance_to_triangle(centre: Vec3, half_segment: f32, corners: [Vec3; 3]) -> f32 {
    let triangles =
        Triangles::new(corners.map(|corner| Vec3x4::of([SimdVec3::from(corner - centre); LANES])));
    triangles.nearest(Vec3x4::default(), half_segment).distance.as_array()[0]
}
