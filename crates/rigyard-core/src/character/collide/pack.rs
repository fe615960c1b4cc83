//! Packs the triangles of meshes into SIMD groups of four, each with its plane.

use arrayvec::ArrayVec;
use glam::{DAffine3, DVec3, Mat3A, Vec3A};
use parry3d::bounding_volume::Aabb;
use parry3d::shape::TriMesh;
use wide::f32x4;

use super::core_shape::{CoreShape, Gaps};
use super::obstacles::{
    FeatureId, GroupPlanes, GroupShapes, ObstacleGroup, Scratch, SeparatingPlanes, rounded_out,
};
use super::triangles::Triangles;
use crate::ColliderIndex;
use crate::collision::lanes::{LANES, Vec3x4};
use crate::geometry::Bounds;

/// A triangle with a corner this many metres beyond the gathered box is cut down to the box in f64.
/// Higher, and the rounding of its corners would come near to the mover's tolerances.
const FAR_CORNER: f32 = 16.0;

pub(crate) struct Packer<'a> {
    scratch: &'a mut Scratch,
    shape: &'a CoreShape,
    waiting: ArrayVec<([Vec3A; 3], FeatureId, f32), LANES>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(scratch: &'a mut Scratch, shape: &'a CoreShape) -> Self {
        Self { scratch, shape, waiting: ArrayVec::new() }
    }

    pub(crate) fn add_convex(&mut self, collider: ColliderIndex, placed: DAffine3, margin: f32) {
        let face = SeparatingPlanes {
            offset: first_lanes(1, f32x4::splat(f32::MIN)),
            ..SeparatingPlanes::unknown()
        };
        self.scratch.planes.push(GroupPlanes { face, measured: SeparatingPlanes::unknown() });
        let features = [FeatureId { collider, triangle: 0 }; LANES];
        self.scratch.groups.push(ObstacleGroup {
            shapes: GroupShapes::Convex(placed),
            features,
            margin: f32x4::splat(margin),
        });
    }

    pub(super) fn add_mesh(
        &mut self,
        collider: ColliderIndex,
        mesh: &TriMesh,
        placed: &DAffine3,
        margin: f32,
        region: Bounds,
    ) {
        let local_from_world = placed.matrix3.transpose();
        let centre = local_from_world * -placed.translation;
        let local_box: Aabb = rounded_out(
            centre + local_from_world * region.centre().as_dvec3(),
            local_from_world.as_mat3().abs() * region.size() * 0.5,
        )
        .into();
        // The centre is subtracted in two parts, which keeps nearby corners exact however far out the mesh
        // lies.
        let coarse = centre.as_vec3a();
        let fine = (centre - coarse.as_dvec3()).as_vec3a();
        let turn = Mat3A::from(placed.matrix3.as_mat3());
        let (low, high) = (Vec3A::from(region.min), Vec3A::from(region.max));
        let (vertices, indices) = (mesh.vertices(), mesh.indices());
        for triangle in mesh.bvh().intersect_aabb(&local_box) {
            let local = indices[triangle as usize].map(|index| vertices[index as usize]);
            let [a, b, c] = local.map(|corner| turn * (Vec3A::from(corner) - coarse - fine));
            let (min, max) = (a.min(b).min(c), a.max(b).max(c));
            let feature = FeatureId { collider, triangle };
            if (low - min).max(max - high).max_element() > FAR_CORNER {
                let part =
                    clip(local.map(|corner| placed.transform_point3(corner.as_dvec3())), region.grown(1.0));
                for pair in part.get(1..).unwrap_or_default().windows(2) {
                    self.add_triangle(
                        [part[0], pair[0], pair[1]].map(|corner| corner.as_vec3a()),
                        feature,
                        margin,
                    );
                }
            } else if (min.cmple(high) & max.cmpge(low)).all() {
                self.add_triangle([a, b, c], feature, margin);
            }
        }
    }

    #[inline]
    fn add_triangle(&mut self, corners: [Vec3A; 3], feature: FeatureId, margin: f32) {
        self.waiting.push((corners, feature, margin));
        if self.waiting.is_full() {
            self.flush();
        }
    }

    /// Makes a group of the triangles that are waiting, however few.
    pub(super) fn flush(&mut self) {
        let Some(last) = self.waiting.len().checked_sub(1) else { return };
        let lanes: [_; LANES] = std::array::from_fn(|lane| &self.waiting[lane.min(last)]);
        let corner = |corner: usize| self.shape.to_core(Vec3x4::of(lanes.map(|lane| lane.0[corner])));
        let triangles = Triangles::new([corner(0), corner(1), corner(2)]);
        let margin = f32x4::from_array(lanes.map(|lane| lane.2));
        let (distance, normal) = triangles.planes(self.shape.half_segment);
        let Gaps { gap, normal, .. } = self.shape.gaps(distance, normal, Vec3x4::default());
        let face = SeparatingPlanes { normal, offset: first_lanes(last + 1, gap - margin) };
        self.scratch.planes.push(GroupPlanes { face, measured: SeparatingPlanes::unknown() });
        let features = lanes.map(|lane| lane.1);
        self.scratch.groups.push(ObstacleGroup {
            shapes: GroupShapes::Triangles(triangles),
            features,
            margin,
        });
        self.waiting.clear();
    }
}

/// Puts all but the first `count` lanes out of reach.
fn first_lanes(count: usize, gaps: f32x4) -> f32x4 {
    f32x4::from_array([0.0, 1.0, 2.0, 3.0])
        .simd_lt(f32x4::splat(count as f32))
        .select(gaps, f32x4::splat(f32::MAX))
}

/// Each of a box's six sides can add one corner to a triangle. The rest is for rounding.
type Polygon = ArrayVec<DVec3, 12>;

/// Clips a triangle to a box, by Sutherland and Hodgman's method. A large floor needs this in every move.
#[inline(never)]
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
