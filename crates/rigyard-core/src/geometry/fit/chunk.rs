//! Parts of a mesh, cut apart along the walls of its hollows until a convex shape suits each.

use glam::{Quat, Vec3};

use super::envelope::{Polygon, halves};
use super::search::{SEARCH_CORNERS, cheapest, min_max};
use super::{ArtMesh, ConvexHull, OrientedBox};
use crate::geometry::{Bounds, SimdVec3};

/// A face within this many metres of a cut lies in it.
const IN_PLANE: f32 = 2e-4;

pub(super) struct Chunk {
    /// The axes that it is cut along.
    pub frame: Quat,
    /// What is left of its triangles, in those axes.
    polygons: Vec<Polygon>,
    bounds: Bounds,
    /// The corners of its hull, in the mesh's axes.
    pub points: Vec<Vec3>,
}

impl Chunk {
    /// Some of a mesh's triangles, along their own box.
    pub(super) fn of(art_mesh: &ArtMesh, triangles: &[u32]) -> Self {
        let triangles: Vec<_> = triangles.iter().map(|&index| art_mesh.corners(index)).collect();
        let points = outermost(triangles.as_flattened().iter().map(|&point| point.into()).collect());
        let frame = OrientedBox::snug(&points).rotation;
        let turned =
            |corners: [SimdVec3; 3]| corners.into_iter().map(|point| frame.inverse() * point).collect();
        let polygons: Vec<Polygon> = triangles.into_iter().map(turned).collect();
        Self {
            frame,
            bounds: Bounds::of(polygons.iter().flatten().map(|&point| point.into())),
            polygons,
            points,
        }
    }

    /// Two chunks that leave out more of the hollow at a point. `None` if it is too small to cut.
    pub(super) fn split(&self, art_mesh: &ArtMesh, hollow: Vec3) -> Option<[Self; 2]> {
        let (local, Bounds { min, max }) = (self.frame.inverse() * hollow, self.bounds);
        let mut cuts = Vec::new();
        for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
            for sign in [-1.0, 1.0] {
                let wall = art_mesh.cast(hollow, self.frame * direction * sign, f32::MAX);
                cuts.extend(wall.map(|away| (axis, local[axis] + away * sign, away)));
            }
            cuts.extend([(axis, local[axis], 0.0), (axis, min[axis].midpoint(max[axis]), 0.0)]);
        }
        let (away, nearest) = art_mesh.nearest_corners(hollow.into());
        for corner in nearest.map(|corner| self.frame.inverse() * corner) {
            cuts.extend((0..3).map(|axis| (axis, corner[axis], away)));
        }
        cuts.retain(|&(axis, at, _)| at > min[axis] + IN_PLANE * 5.0 && at < max[axis] - IN_PLANE * 5.0);
        // A cut along the jamb of a window frees no air until two more have followed it. The wall that lies
        // in the cut stands for what it will free.
        let cost = |&(axis, at, depth): &(usize, f32, f32)| {
            let (mut sides, mut wall) = ([Bounds::EMPTY; 2], 0.0);
            self.cut(axis, at, |side, polygon| {
                sides[side] = sides[side].union(Bounds::of(polygon.iter().map(|&point| point.into())));
                if polygon.iter().all(|point| (point[axis] - at).abs() <= IN_PLANE * 2.0) {
                    wall += area(polygon).length();
                }
            });
            let volumes = sides
                .into_iter()
                .filter_map(Bounds::non_empty)
                .map(|it| (it.size() + 0.01).element_product());
            volumes.sum::<f32>() - wall * depth
        };
        let (axis, at, _) = cheapest(cuts, cost)?;
        let mut sides = [Vec::new(), Vec::new()];
        self.cut(axis, at, |side, polygon| sides[side].push(polygon.iter().copied().collect()));
        let (mut below, mut above) = (self.bounds, self.bounds);
        (below.max[axis], above.min[axis]) = (at, at);
        let [low, high] = sides;
        Some([self.part(art_mesh, low, below)?, self.part(art_mesh, high, above)?])
    }

    /// Gives each polygon to the side that it is on: 0 below, 1 above.
    fn cut(&self, axis: usize, at: f32, mut take: impl FnMut(usize, &[SimdVec3])) {
        for polygon in &self.polygons {
            let (low, high) = min_max(polygon.iter().map(|point| point[axis] - at));
            match (low < -IN_PLANE, high > IN_PLANE) {
                // The matter is behind a face.
                (false, false) => take(usize::from(area(polygon)[axis] < 0.0), polygon),
                (true, false) => take(0, polygon),
                (false, true) => take(1, polygon),
                (true, true) => {
                    let [below, above] = halves(polygon, SimdVec3::AXES[axis], at);
                    take(0, &below);
                    take(1, &above);
                }
            }
        }
    }

    /// The corners of a cell that are in matter belong to it too, or a solid would be left hollow.
    fn part(&self, art_mesh: &ArtMesh, polygons: Vec<Polygon>, cell: Bounds) -> Option<Self> {
        let is_in_matter = |&corner: &Vec3| {
            let point = self.frame * (corner + (cell.centre() - corner).signum() * IN_PLANE * 2.0);
            art_mesh.nearest_corners(point.into()).0 > IN_PLANE && !art_mesh.is_air(point)
        };
        let surface = polygons.iter().flatten().map(|&point| point.into());
        let local: Vec<Vec3> = surface.chain(cell.corners().into_iter().filter(is_in_matter)).collect();
        let bounds = Bounds::of(local.iter().copied()).non_empty()?;
        let points = outermost(local.into_iter().map(|point| self.frame * point).collect());
        Some(Self { frame: self.frame, polygons, bounds, points })
    }
}

/// Along its normal.
fn area(polygon: &[SimdVec3]) -> SimdVec3 {
    let fan = polygon[1..].windows(2).map(|pair| (pair[0] - polygon[0]).cross(pair[1] - polygon[0]));
    fan.sum::<SimdVec3>() * 0.5
}

/// Those of some points that are corners of their hull.
pub(super) fn outermost(mut points: Vec<Vec3>) -> Vec<Vec3> {
    points.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
    points.dedup();
    ConvexHull::exact(&points, SEARCH_CORNERS).map_or(points, |hull| hull.corners)
}
