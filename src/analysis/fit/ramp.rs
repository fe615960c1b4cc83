//! Ramps that lie over the noses of stairs.

use glam::{Affine3A, Vec3};

use crate::geometry::fit::ConvexHull;
use crate::geometry::{Bounds, MeshData};
use crate::parts::{Collider, Hull, Shape, rounded};

/// The cosine of the most that a tread may lean: 10°.
const LEVEL: f32 = 0.985;
/// Faces within this many metres of one height are one tread.
const SAME_HEIGHT: f32 = 0.02;
/// A face with less than this share of the usual tread's area is trim, and one with more than the second a landing.
const TRIM: f32 = 0.4;
const LANDING: f32 = 2.0;
/// Steps that differ by less than this share of their length are of one straight flight.
const STRAIGHT: f32 = 0.12;
const CORNERS: usize = 24;

#[derive(Default)]
struct Tread {
    points: Vec<Vec3>,
    area: f32,
}

impl Tread {
    fn middle(&self) -> Vec3 {
        Bounds::of(self.points.iter().copied()).centre()
    }
}

/// A hull for each straight flight of a mesh, in its own space. A winding stair gets one for each step.
/// Empty if the mesh has fewer than two treads.
pub fn over_stairs(mesh: &MeshData, world_from_mesh: &Affine3A) -> Vec<Collider> {
    let upright = Affine3A::from_mat3(world_from_mesh.matrix3.into());
    let treads = treads(mesh, &upright);
    let mut areas: Vec<_> = treads.iter().map(|tread| tread.area).collect();
    areas.sort_by(f32::total_cmp);
    // By area, so that many small knobs do not set the measure. No landing may outweigh the flight.
    let capped = |area: &f32| area.min(areas[areas.len().saturating_sub(3)]);
    let (half, mut sum) = (areas.iter().map(capped).sum::<f32>() * 0.5, 0.0);
    let is_past_half = |area: &&f32| {
        sum += capped(area);
        sum > half
    };
    let Some(&usual) = areas.iter().find(is_past_half) else { return Vec::new() };
    let treads: Vec<_> = treads.into_iter().filter(|tread| tread.area >= usual * TRIM).collect();

    let mut clouds = Vec::new();
    let mut first = 0;
    for run in treads.split(|tread| tread.area > usual * LANDING) {
        let steps: Vec<Vec3> = run.windows(2).map(|pair| pair[1].middle() - pair[0].middle()).collect();
        let landing = treads.get(first + run.len());
        first += run.len() + 1;
        let mut from = 0;
        for flight in steps.chunk_by(|a, b| a.distance(*b) <= a.length() * STRAIGHT) {
            let (step, members) =
                (flight.iter().sum::<Vec3>() / flight.len() as f32, &run[from..=from + flight.len()]);
            let mut cloud: Vec<_> = members.iter().flat_map(|tread| &tread.points).copied().collect();
            if from == 0 {
                cloud.extend(members[0].points.iter().map(|point| point - step));
            }
            from += flight.len();
            let top = &members[flight.len()];
            let leads_up =
                |landing: &Tread| (landing.middle().y - top.middle().y - step.y).abs() < step.y * 0.3;
            if from == steps.len() && landing.is_some_and(leads_up) {
                cloud.extend(top.points.iter().map(|point| point + step));
            }
            // Shelves lie straight over each other.
            clouds.extend((step.with_y(0.0).length() > step.y * 0.3).then_some(cloud));
        }
    }
    let hull = |cloud: Vec<Vec3>| {
        let corners = ConvexHull::of(&cloud, CORNERS)?.corners.into_iter();
        let points = corners.map(|at| rounded(upright.inverse().transform_point3(at), 1e5)).collect();
        Some(Collider::of(Shape::Hull(Hull { points })))
    };
    clouds.into_iter().filter_map(hull).collect()
}

/// The level faces, by height from the lowest.
fn treads(mesh: &MeshData, upright: &Affine3A) -> Vec<Tread> {
    let mut placed = MeshData::default();
    placed.append_bare(mesh, upright);
    let level = (0..placed.triangles.len()).map(|index| placed.corners(index)).filter_map(|[a, b, c]| {
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        (normal.y > LEVEL && area > 0.0).then_some(([a, b, c], area * 0.5))
    });
    let mut level: Vec<_> = level.collect();
    level.sort_by(|a, b| a.0[0].y.total_cmp(&b.0[0].y));
    let tread = |faces: &[([Vec3; 3], f32)]| Tread {
        points: faces.iter().flat_map(|face| face.0).collect(),
        area: faces.iter().map(|face| face.1).sum(),
    };
    level.chunk_by(|a, b| b.0[0].y - a.0[0].y <= SAME_HEIGHT).map(tread).collect()
}
