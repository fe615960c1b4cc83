//! The minimum bounding sphere of some points, by pivoting on a support set.

use glam::{DVec3, Vec3};

/// The search ends when no point is outside by more than this share of the squared radius.
const SETTLED: f64 = 1e-9;
/// Each pass makes the ball larger, and ten are usual. This limit ends a search that rounding keeps going.
const MAX_PASSES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

impl Ball {
    /// Keeps the ball's support set, and swaps in the farthest point until none is outside.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points: Vec<DVec3> = points.into_iter().map(|point| point.as_dvec3()).collect();
        let mut centre = points.first().copied().unwrap_or_default();
        let mut support = vec![centre];
        for _ in 0..MAX_PASSES {
            let (outlier, distance) = farthest(&points, centre);
            if distance <= farthest(&support, centre).1 * (1.0 + SETTLED) {
                break;
            }
            (centre, support) = including(&support, outlier);
        }
        Self { centre: centre.as_vec3(), radius: farthest(&points, centre).1.sqrt() as f32 }
    }
}

/// The farthest point, and its squared distance.
fn farthest(points: &[DVec3], from: DVec3) -> (DVec3, f64) {
    let mut best = (from, 0.0);
    for &point in points {
        let distance = point.distance_squared(from);
        if distance > best.1 {
            best = (point, distance);
        }
    }
    best
}

/// The centre and support of the smallest ball round `support` and `outlier`, which must be on it.
/// Every subset is tried and judged by the radius that it needs, so a degenerate one merely loses.
fn including(support: &[DVec3], outlier: DVec3) -> (DVec3, Vec<DVec3>) {
    let all = [support, &[outlier]].concat();
    let mut best = (f64::INFINITY, outlier, vec![outlier]);
    for subset in 1..1_u32 << support.len() {
        let mut chosen: Vec<_> =
            (0..support.len()).filter(|i| subset >> i & 1 != 0).map(|i| support[i]).collect();
        let Some(centre) = circumcentre(outlier, &chosen) else { continue };
        let radius = farthest(&all, centre).1;
        if radius < best.0 {
            chosen.push(outlier);
            best = (radius, centre, chosen);
        }
    }
    (best.1, best.2)
}

fn circumcentre(origin: DVec3, others: &[DVec3]) -> Option<DVec3> {
    let offset = match *others {
        [a] => (a - origin) * 0.5,
        [a, b] => {
            let (a, b) = (a - origin, b - origin);
            let normal = a.cross(b);
            (b * a.length_squared() - a * b.length_squared()).cross(normal) / (2.0 * normal.length_squared())
        }
        [a, b, c] => {
            let (a, b, c) = (a - origin, b - origin, c - origin);
            (b.cross(c) * a.length_squared()
                + c.cross(a) * b.length_squared()
                + a.cross(b) * c.length_squared())
                / (2.0 * a.dot(b.cross(c)))
        }
        _ => return None,
    };
    offset.is_finite().then_some(origin + offset)
}
