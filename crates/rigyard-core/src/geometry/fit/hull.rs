//! Convex hulls with a budget of corners.
//!
//! This is quickhull, always adding the farthest point next so that it can stop early with the best
//! corners in. Points are snapped to a grid on which every side test is exact, since art meshes are
//! full of the coplanar points that break a floating-point hull.

use glam::Vec3;

use super::search::{cheapest, least_thickness, min_max};
use crate::geometry::Bounds;

/// Grid steps across the points. A triple product of such numbers fits an `i64`.
const GRID: f32 = (1 << 19) as f32;
/// A point within this many grid steps of the hull is on it: it is there only through rounding.
const ON_HULL: f64 = 4.0;
/// The solver takes a hull that is thinner than this share of its length for a flat one, with no mass.
const LEAST_ASPECT: f32 = 0.003;

type GridPoint = [i64; 3];

fn minus(a: GridPoint, b: GridPoint) -> GridPoint {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: GridPoint, b: GridPoint) -> i64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: GridPoint, b: GridPoint) -> GridPoint {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn length(a: GridPoint) -> f64 {
    a.iter().map(|&x| x as f64 * x as f64).sum::<f64>().sqrt()
}

struct Face {
    corners: [usize; 3],
    normal: GridPoint,
    origin: GridPoint,
    /// The length of `normal`.
    scale: f64,
    /// The face's outside set: the points that are farther above it than above the other faces made with
    /// it.
    outside: Vec<usize>,
    /// The farthest point of `outside`, and its distance in grid steps.
    peak: Option<(usize, f64)>,
}

impl Face {
    /// New faces, with the points that are outside them shared out.
    fn batch(
        corners: impl Iterator<Item = [usize; 3]>,
        grid: &[GridPoint],
        points: impl Iterator<Item = usize>,
    ) -> Vec<Self> {
        let bare = |corners: [usize; 3]| {
            let [a, b, c] = corners.map(|i| grid[i]);
            let normal = cross(minus(b, a), minus(c, a));
            Self { corners, normal, origin: a, scale: length(normal), outside: Vec::new(), peak: None }
        };
        let mut faces: Vec<_> = corners.map(bare).collect();
        for point in points {
            let (mut owner, mut highest) = (None, ON_HULL);
            for face in &mut faces {
                let distance = face.height(grid[point]) as f64 / face.scale;
                if distance > highest {
                    (owner, highest) = (Some(face), distance);
                }
            }
            let Some(face) = owner else { continue };
            face.outside.push(point);
            // Of a level row of points, the last in grid order is at its end, and so is a true corner.
            if face.peak.is_none_or(|(peak, distance)| (highest, grid[point]) > (distance, grid[peak])) {
                face.peak = Some((point, highest));
            }
        }
        faces
    }

    fn height(&self, point: GridPoint) -> i64 {
        dot(self.normal, minus(point, self.origin))
    }
}

/// A convex solid. It always has a volume.
#[derive(Clone, Debug)]
pub struct ConvexHull {
    pub corners: Vec<Vec3>,
    /// Wound anticlockwise as seen from outside.
    pub faces: Vec<[usize; 3]>,
}

impl ConvexHull {
    /// The hull of at most `budget` of the points, and at least four. Points that lie in a plane or on
    /// a line are thickened first. `None` if there are none, or they are not finite.
    pub fn of(points: &[Vec3], budget: usize) -> Option<Self> {
        Self::exact(&thickened(points)?, budget)
    }

    /// As [`Self::of`], but `None` for points in one plane.
    pub fn exact(points: &[Vec3], budget: usize) -> Option<Self> {
        let bounds = Bounds::of(points.iter().copied());
        let scale = GRID / bounds.size().max_element();
        if !(scale.is_normal() && points.iter().all(|point| point.is_finite())) {
            return None;
        }
        let grid: Vec<GridPoint> =
            points.iter().map(|&p| ((p - bounds.min) * scale).to_array().map(|x| x.round() as i64)).collect();
        let [a, b, c, d] = tetrahedron(&grid)?;
        let mut faces =
            Face::batch([[a, c, b], [a, b, d], [b, c, d], [c, a, d]].into_iter(), &grid, 0..grid.len());

        // Euler's formula gives the number of corners.
        while faces.len() / 2 + 2 < budget {
            let peaks = faces.iter().filter_map(|face| face.peak);
            let Some((peak, _)) = peaks.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let lit: Vec<Face> = faces.extract_if(.., |face| face.height(grid[peak]) > 0).collect();
            let mut edges: Vec<[usize; 2]> =
                lit.iter().flat_map(|&Face { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]).collect();
            edges.sort_unstable();
            let horizon = edges.iter().filter(|&&[from, to]| edges.binary_search(&[to, from]).is_err());
            let orphans = lit.into_iter().flat_map(|face| face.outside);
            faces.extend(Face::batch(horizon.map(|&[from, to]| [from, to, peak]), &grid, orphans));
        }

        let mut used: Vec<usize> = faces.iter().flat_map(|face| face.corners).collect();
        used.sort_unstable();
        used.dedup();
        Some(Self {
            faces: faces.iter().map(|face| face.corners.map(|i| used.partition_point(|&u| u < i))).collect(),
            corners: used.into_iter().map(|i| points[i]).collect(),
        })
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.faces.iter().map(|face| face.map(|i| self.corners[i]))
    }

    pub fn volume(&self) -> f32 {
        let apex = self.corners[0];
        self.triangles().map(|[a, b, c]| (a - apex).dot((b - apex).cross(c - apex))).sum::<f32>() / 6.0
    }
}

/// Four corners far apart, with the last above the first three. `None` if all are in one plane.
fn tetrahedron(grid: &[GridPoint]) -> Option<[usize; 4]> {
    let farthest =
        |distance: &dyn Fn(GridPoint) -> i128| (0..grid.len()).max_by_key(|&i| (distance(grid[i]), grid[i]));
    let squared = |vector: GridPoint| vector.iter().map(|&x| i128::from(x).pow(2)).sum::<i128>();
    let a = farthest(&|p| squared(minus(p, grid[0])))?;
    let from_a = |p| minus(p, grid[a]);
    let b = farthest(&|p| squared(from_a(p)))?;
    let c = farthest(&|p| squared(cross(from_a(grid[b]), from_a(p))))?;
    let normal = cross(from_a(grid[b]), from_a(grid[c]));
    let d = farthest(&|p| dot(normal, from_a(p)).abs().into())?;
    match dot(normal, from_a(grid[d])).signum() {
        1 => Some([a, b, c, d]),
        -1 => Some([b, a, c, d]),
        _ => None,
    }
}

/// The points, spread into two layers along each direction in which they are too thin.
fn thickened(points: &[Vec3]) -> Option<Vec<Vec3>> {
    let farthest = |distance: &dyn Fn(Vec3) -> f32| cheapest(points.iter().copied(), |&p| -distance(p));
    let a = farthest(&|p| p.distance_squared(points[0]))?;
    let b = farthest(&|p| p.distance_squared(a))?;
    let size = Some(a.distance(b)).filter(|size| size.is_finite())?;
    let along = (b - a).normalize_or(Vec3::X);
    let aside = |p: Vec3| (p - a).reject_from_normalized(along);
    let widest = aside(farthest(&|p| aside(p).length_squared())?);
    // On a line, `widest` is rounding noise and may point anywhere.
    let across =
        if widest.length() > size * 1e-4 { widest.normalize() } else { along.any_orthonormal_vector() };

    let thickness = least_thickness(size).max(size * LEAST_ASPECT);
    let mut spread = points.to_vec();
    for axis in [along.cross(across), across, along] {
        let (low, high) = min_max(points.iter().map(|&p| (p - a).dot(axis)));
        // The slack keeps a hull that was thickened before from being thickened again.
        if high - low < thickness * 0.9 {
            let layer =
                |p: Vec3, side: f32| p + axis * ((low + high + side * thickness) * 0.5 - (p - a).dot(axis));
            spread = spread.into_iter().flat_map(|p| [layer(p, -1.0), layer(p, 1.0)]).collect();
        }
    }
    Some(spread)
}
