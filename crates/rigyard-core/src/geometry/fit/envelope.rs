//! Whether a polygon stays within a distance of a surface: a one-sided Hausdorff test, by subdivision.
//!
//! The distance to one triangle is convex, so a polygon whose corners are all near one triangle is near it
//! throughout. A polygon that spans several is cut along their edges, which costs the same at any size.

use arrayvec::ArrayVec;

use crate::geometry::SimdVec3;
use crate::geometry::distance::closest_on_triangle;

/// A piece smaller than this share of the tolerance that is still in doubt counts as astray.
const LEAST_PIECE: f32 = 0.02;
/// One test gives up, and says astray, after this many pieces.
const MOST_PIECES: usize = 20_000;
const MOST_CORNERS: usize = 10;

pub(super) type Corners = [SimdVec3; 3];
/// Convex. Two corners make a segment.
pub(super) type Polygon = ArrayVec<SimdVec3, MOST_CORNERS>;

pub(super) fn distance(point: SimdVec3, triangle: Corners) -> f32 {
    // By its weights, which keep it on the triangle. A sliver's plane is mere rounding, and reaches far past it.
    let ([a, b, c], [_, v, w]) = (triangle, closest_on_triangle(point, triangle).weights);
    (a + (b - a) * v + (c - a) * w).distance(point)
}

/// The parts of a polygon below and above a plane.
pub(super) fn halves(polygon: &[SimdVec3], normal: SimdVec3, offset: f32) -> [Polygon; 2] {
    let mut halves = [Polygon::new(), Polygon::new()];
    for (at, &from) in polygon.iter().enumerate() {
        let to = polygon[(at + 1) % polygon.len()];
        let (here, there) = (from.dot(normal) - offset, to.dot(normal) - offset);
        // Rounding can make a sliver cross the plane more than twice. What does not fit lies on it.
        _ = halves[usize::from(here > 0.0)].try_push(from);
        if (here > 0.0) != (there > 0.0) && (polygon.len() > 2 || at == 0) {
            let crossing = from.lerp(to, here / (here - there));
            halves.iter_mut().for_each(|half| _ = half.try_push(crossing));
        }
    }
    halves
}

/// A point of a convex polygon that may be farther than `tolerance` from a surface, if there is one.
/// `nearest` gives a point's distance, which is negative inside a solid, and the triangle that it is to.
pub(super) fn stray_point(
    polygon: &[SimdVec3],
    tolerance: f32,
    mut nearest: impl FnMut(SimdVec3) -> (f32, Corners),
) -> Option<SimdVec3> {
    let (mut next, mut pending) = (Some(Polygon::from_iter(polygon.iter().copied())), Vec::new());
    let mut work = 0;
    while let Some(piece) = next.take().or_else(|| pending.pop()) {
        let centre = piece.iter().sum::<SimdVec3>() / piece.len() as f32;
        let (away, triangle) = nearest(centre);
        let spokes = piece.iter().map(|&corner| corner - centre);
        let longest = spokes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        let radius = longest.length();
        if away + radius <= tolerance || piece.iter().all(|&corner| distance(corner, triangle) <= tolerance) {
            continue;
        }
        work += 1;
        if away > tolerance || radius < tolerance * LEAST_PIECE || work > MOST_PIECES {
            return Some(centre);
        }
        if piece.is_full() {
            let half = MOST_CORNERS / 2;
            pending.push(piece[..=half].iter().copied().collect());
            pending.push(piece[half..].iter().chain([&piece[0]]).copied().collect());
            continue;
        }
        let across = longest / radius;
        let (normal, offset) =
            edge_cut(&piece, centre, triangle, tolerance, away).unwrap_or((across, across.dot(centre)));
        pending.extend(halves(&piece, normal, offset).into_iter().filter(|half| !half.is_empty()));
    }
    None
}

/// The plane, a little outside an edge of the triangle, that the polygon reaches farthest past.
fn edge_cut(
    polygon: &[SimdVec3],
    centre: SimdVec3,
    [a, b, c]: Corners,
    tolerance: f32,
    away: f32,
) -> Option<(SimdVec3, f32)> {
    let spare = tolerance * tolerance - away * away;
    let slack = Some(spare).filter(|&spare| spare > 0.0)?.sqrt() * 0.4;
    let normal = (b - a).cross(c - a);
    let cuts = [[a, b], [b, c], [c, a]].into_iter().filter_map(|[from, to]| {
        let out = (to - from).cross(normal).try_normalize()?;
        let offset = out.dot(from) + slack;
        let past = polygon.iter().map(|corner| corner.dot(out) - offset).fold(0.0, f32::max);
        (centre.dot(out) < offset - slack * 0.5 && past > tolerance * 0.25).then_some((past, out, offset))
    });
    cuts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, out, offset)| (out, offset))
}
