//! Nearest points, in closed form.

use glam::Vec3A;

/// Squared lengths are kept above this, so that what has collapsed divides safely.
const TINY: f32 = 1e-30;

/// How far along a segment it is nearest to a point, from 0 to 1.
#[inline]
pub fn on_segment(point: Vec3A, [a, b]: [Vec3A; 2]) -> f32 {
    ((point - a).dot(b - a) / (b - a).length_squared().max(TINY)).clamp(0.0, 1.0)
}

pub struct OnTriangle {
    pub weights: [f32; 3],
    pub point: Vec3A,
    /// The unit normal, if the point is over the face and not beyond an edge.
    pub face: Option<Vec3A>,
}

#[inline]
pub fn on_triangle(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> OnTriangle {
    let (ab, ac, out) = (b - a, c - a, point - a);
    let normal = ab.cross(ac);
    let size = normal.length_squared();
    if size > TINY {
        let (v, w) = (out.cross(ac).dot(normal) / size, ab.cross(out).dot(normal) / size);
        if v >= 0.0 && w >= 0.0 && v + w <= 1.0 {
            let normal = normal / size.sqrt();
            let point = point - normal * out.dot(normal);
            return OnTriangle { weights: [1.0 - v - w, v, w], point, face: Some(normal) };
        }
    }
    let (s, t, u) = (on_segment(point, [a, b]), on_segment(point, [b, c]), on_segment(point, [a, c]));
    let mut best = ([1.0 - s, s, 0.0], a + ab * s);
    for other in [([0.0, 1.0 - t, t], b + (c - b) * t), ([1.0 - u, 0.0, u], a + ac * u)] {
        if other.1.distance_squared(point) < best.1.distance_squared(point) {
            best = other;
        }
    }
    OnTriangle { weights: best.0, point: best.1, face: None }
}

/// How far along each of two segments they are nearest, from 0 to 1.
#[inline]
pub fn between_segments(one: [Vec3A; 2], other: [Vec3A; 2]) -> (f32, f32) {
    let (u, v) = (one[1] - one[0], other[1] - other[0]);
    let square = u.cross(v);
    let along =
        ((other[0] - one[0]).cross(v).dot(square) / square.length_squared().max(TINY)).clamp(0.0, 1.0);
    let across = on_segment(one[0] + u * along, other);
    let inside = across > 0.0 && across < 1.0;
    (if inside { along } else { on_segment(other[0] + v * across, one) }, across)
}

/// The direction and signed distance of `apart`. Where the two things face each other along `square`,
/// it keeps to the side that `was` is on, and so turns negative once they have crossed.
#[inline]
pub fn sided(apart: Vec3A, square: Option<Vec3A>, was: Vec3A) -> (Vec3A, f32) {
    let normal = match square {
        Some(square) => square * (if was == Vec3A::ZERO { apart } else { was }).dot(square).signum(),
        None => apart.try_normalize().unwrap_or(was),
    };
    (normal, apart.dot(normal))
}
