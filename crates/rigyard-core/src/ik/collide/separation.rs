//! The narrow phase: the signed distance and normal from a link's axis to one convex piece.

use glam::Vec3;
use parry3d::query;
use parry3d::shape::{Segment, Shape};
use wide::f32x4;

use crate::collision::gjk::{self, Vertex};
use crate::geometry::distance::{
    SegmentPoints, closest_between_segments, closest_between_segments_x4, closest_on_segment,
};
use crate::geometry::lanes::Vec3x4;
use crate::geometry::{Pose, SimdVec3};

/// The least divisor, so that a segment of no length gives no NaN.
const TINY: f32 = 1e-30;
/// A distance below this fraction of the coordinates' magnitude is rounding error, and gives no normal.
const ROUNDING: f32 = 4e-6;
/// The search along the axis for the point nearest a cylinder ends when the sine of the axis's angle to the
/// surface is below this.
const TANGENT_TOLERANCE: f32 = 1e-4;
const MAX_ITERATIONS: usize = 24;

pub(super) type LinkAxis = [SimdVec3; 2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// Negative if the axis is inside the piece or passes through it.
    pub distance: f32,
    /// The closest point's position on the axis, from 0 to 1.
    pub along: f32,
    /// Points out of the piece.
    pub normal: SimdVec3,
}

impl Separation {
    /// The separation from the plane `normal · point = offset`.
    fn from_plane([a, b]: LinkAxis, normal: SimdVec3, offset: f32) -> Self {
        let (first, second) = (normal.dot(a), normal.dot(b));
        Self { distance: first.min(second) - offset, along: f32::from(second <= first), normal }
    }
}

#[inline]
pub(super) fn to_segment(axis: LinkAxis, other: LinkAxis) -> Separation {
    let SegmentPoints { along: [along, _], apart } = closest_between_segments(axis, other);
    let distance = apart.length();
    let normal = if distance > rounding(axis) {
        apart / distance
    } else {
        let direction = (axis[1] - axis[0]).normalize_or(SimdVec3::X);
        direction.cross(other[1] - other[0]).normalize_or(direction.any_orthonormal_vector())
    };
    Separation { distance, along, normal }
}

fn rounding([a, b]: LinkAxis) -> f32 {
    a.abs().max(b.abs()).max_element() * ROUNDING + TINY
}

/// `face` is the triangle's unit normal, or zero if it has no area. A mesh has no inside, so an axis that
/// passes through is pushed back toward the origin, where the limb's root is.
pub(super) fn to_triangle(axis: LinkAxis, [a, b, c]: [SimdVec3; 3], face: SimdVec3) -> Separation {
    let [from, to] = [Vec3x4::of([a, b, c, c]), Vec3x4::of([b, c, a, a])];
    let offset = face.dot(a);
    let [first, second] = axis.map(|end| face.dot(end) - offset);
    let crosses = first * second < 0.0;
    // Only the axis's point nearest to the plane can be nearest to the triangle's interior.
    let along = if crosses { first / (first - second) } else { f32::from(second.abs() <= first.abs()) };
    let point = axis[0].lerp(axis[1], along);
    let side = 1.0_f32.copysign(if crosses { -offset } else { first + second });
    if (to - from).cross(Vec3x4::splat(*point) - from).dot(Vec3x4::splat(*face)).simd_gt(f32x4::ZERO).all() {
        return Separation::from_plane(axis, face * side, offset * side);
    }
    let (along, apart) =
        closest_between_segments_x4([Vec3x4::splat(*axis[0]), Vec3x4::splat(*axis[1])], [from, to]);
    let squared = apart.dot(apart).to_array();
    let edge = (1..3).fold(0, |best, edge| if squared[edge] < squared[best] { edge } else { best });
    let (along, distance) = (along.as_array()[edge], squared[edge].sqrt());
    if distance > rounding(axis) {
        Separation { distance, along, normal: SimdVec3::from(apart.lane(edge)) / distance }
    } else {
        let normal = if face == SimdVec3::ZERO { SimdVec3::Y } else { face * side };
        Separation::from_plane(axis, normal, normal.dot(axis[0].lerp(axis[1], along)))
    }
}

/// Exact: the squared distance is convex along the axis, and its derivative is linear between the points
/// where the axis crosses the faces' planes. An axis that penetrates is resolved by the separating axis test.
pub(super) fn to_box(axis @ [a, b]: LinkAxis, half: SimdVec3) -> Separation {
    let direction = b - a;
    let outside = |along: f32| {
        let point = a + direction * along;
        point - point.max(-half).min(half)
    };
    let at = |along: f32| (along, outside(along).dot(direction));
    let (mut low, mut high) = (at(0.0), at(1.0));
    let along = if high.1 <= 0.0 {
        1.0
    } else if low.1 >= 0.0 {
        0.0
    } else {
        for crossing in
            [(half - a) / direction, (-half - a) / direction].map(|all| all.to_array()).as_flattened()
        {
            if *crossing > low.0 && *crossing < high.0 {
                let here = at(*crossing);
                *(if here.1 < 0.0 { &mut low } else { &mut high }) = here;
            }
        }
        low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
    };
    let (normal, distance) = outside(along).normalize_and_length();
    if distance > rounding(axis) {
        return Separation { distance, along, normal };
    }
    let across = SimdVec3::AXES.map(|side| side.cross(direction).normalize_or(side));
    let separating_axes = SimdVec3::AXES.into_iter().chain(across).flat_map(|normal| [normal, -normal]);
    let gaps = separating_axes.map(|normal| {
        let gap = Separation::from_plane(axis, normal, half.dot(normal.abs()));
        // With a normal perpendicular to the axis both ends are equally deep, so keep the point that is
        // inside the box.
        if normal.dot(direction).abs() <= rounding(axis) { Separation { along, ..gap } } else { gap }
    });
    gaps.reduce(|best, gap| if gap.distance > best.distance { gap } else { best }).unwrap_or(Separation {
        distance,
        along,
        normal,
    })
}

/// Finds the closest point by false position, with every third step a bisection. `None` if the axis
/// penetrates the cylinder.
pub(super) fn to_cylinder(axis @ [a, b]: LinkAxis, radius: f32, half_height: f32) -> Option<Separation> {
    let direction = b - a;
    let outside = |along: f32| {
        let point = a + direction * along;
        let on_disc = point.with_y(0.0).clamp_length_max(radius);
        point - SimdVec3::from(on_disc.with_y(point.y.clamp(-half_height, half_height)))
    };
    let at = |along: f32| (along, outside(along).dot(direction));
    let (mut low, mut high) = (at(0.0), at(1.0));
    let mut along = f32::from(high.1 <= 0.0);
    if low.1 < 0.0 && high.1 > 0.0 {
        // Beside the curved wall, the answer is the point nearest to the cylinder's axis, so try that first.
        let horizontal = SimdVec3::from(direction.with_y(0.0));
        along = (-a.dot(horizontal) / horizontal.length_squared().max(TINY)).clamp(0.0, 1.0);
        for iteration in 0..MAX_ITERATIONS {
            let away = outside(along);
            let slope = away.dot(direction);
            if slope * slope
                <= TANGENT_TOLERANCE * TANGENT_TOLERANCE * away.length_squared() * direction.length_squared()
            {
                break;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = (along, slope);
            let fraction = if iteration % 3 == 2 { 0.5 } else { low.1 / (low.1 - high.1) };
            along = low.0 + (high.0 - low.0) * fraction;
        }
    }
    let (normal, distance) = outside(along).normalize_and_length();
    (distance > rounding(axis)).then_some(Separation { distance, along, normal })
}

/// Takes only the normal from GJK, or from EPA if the axis is inside. The distance is to the shape's support
/// plane along that normal, so it is a lower bound however roughly they converged.
pub(super) fn to_convex(axis @ [a, b]: LinkAxis, shape: &dyn Shape) -> Separation {
    let support =
        |toward: Vec3| shape.as_support_map().map_or(Vec3::ZERO, |map| map.local_support_point(toward));
    let outside = gjk::nearest((a + b).normalize_or(SimdVec3::Y).as_dvec3(), |toward| {
        let on_obstacle = support(toward.normalize().as_vec3()).as_dvec3();
        let rear = if toward.dot((b - a).as_dvec3()) < 0.0 { b } else { a };
        Vertex { difference: on_obstacle - rear.as_dvec3(), on_obstacle }
    });
    let found = outside
        .map(|at| ((-at.difference.normalize()).as_vec3(), (at.on_obstacle - at.difference).as_vec3()));
    let inside = || {
        let segment = Segment::new(a.into(), b.into());
        let contact = query::contact(&Pose::IDENTITY, shape, &Pose::IDENTITY, &segment, f32::MAX).ok()??;
        Some((contact.normal1.try_normalize()?, contact.point2))
    };
    let (normal, point) =
        found.or_else(inside).unwrap_or(((a + b).normalize_or(SimdVec3::Y).into(), b.into()));
    let along = closest_on_segment(point.into(), [a, b]);
    let from_plane = |normal: Vec3| Separation {
        along,
        ..Separation::from_plane(axis, normal.into(), normal.dot(support(normal)))
    };
    // Between the ends the true normal is perpendicular to the axis, and a slight tilt is multiplied by the
    // axis's whole length.
    let perpendicular = normal.reject_from((b - a).into()).try_normalize().map(from_plane);
    let gap = from_plane(normal);
    perpendicular.filter(|perpendicular| perpendicular.distance > gap.distance).unwrap_or(gap)
}
