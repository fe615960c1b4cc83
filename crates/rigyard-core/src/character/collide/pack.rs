//! Packs the triangles of meshes into SIMD groups of four, each with its plane.

use arrayvec::ArrayVec;
use glam::{DAffine3, Mat3, Vec3};
use parry3d::shape::TriMesh;
use wide::f32x4;

use super::core_shape::{CoreShape, Gaps};
use super::large_triangles::cut_down;
use super::obstacles::{
    FeatureId, GroupPlanes, GroupShapes, ObstacleGroup, Scratch, SeparatingPlanes, rounded_out,
};
use super::triangles::Triangles;
use crate::ColliderIndex;
use crate::collision::visit_leaves;
use crate::geometry::Extremes;
use crate::geometry::lanes::{LANES, Vec3x4};
use crate::geometry::{Bounds, SimdVec3};

/// A triangle with a corner this many metres beyond the gathered box is cut down to the box in f64.
/// Higher, and the rounding of its corners would come near to the mover's tolerances.
const FAR_CORNER: f32 = 16.0;

pub(crate) struct Packer<'a> {
    scratch: &'a mut Scratch,
    shape: &'a CoreShape,
    waiting: ArrayVec<([SimdVec3; 3], FeatureId, f32), LANES>,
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
        let local_box = rounded_out(
            centre + local_from_world * region.centre().as_dvec3(),
            local_from_world.as_mat3().abs() * region.size() * 0.5,
        );
        // The centre is subtracted in two parts, which keeps nearby corners exact however far out the mesh
        // lies.
        let lanes = |it: Vec3| f32x4::from_array([it.x, it.y, it.z, 0.0]);
        let (coarse, fine) =
            (lanes(centre.as_vec3()), lanes((centre - centre.as_vec3().as_dvec3()).as_vec3()));
        let turn = placed.matrix3.as_mat3();
        let turn = (turn != Mat3::IDENTITY).then(|| [turn.x_axis, turn.y_axis, turn.z_axis].map(lanes));
        let (low, high, vertices, indices) =
            (lanes(region.min), lanes(region.max), mesh.vertices(), mesh.indices());
        let corner = |index: u32| {
            let corner = lanes(vertices[index as usize]) - coarse - fine;
            let [x, y, z, _] = corner.to_array();
            turn.map_or(corner, |turn| turn[0] * x + turn[1] * y + turn[2] * z)
        };
        visit_leaves(mesh.bvh(), local_box, |triangle| {
            let ([i, j, k], feature) = (indices[triangle as usize], FeatureId { collider, triangle });
            let (a, b, c) = (corner(i), corner(j), corner(k));
            let (min, max) = (a.smaller(b).smaller(c), a.larger(b).larger(c));
            if (low - min).larger(max - high).simd_gt(f32x4::splat(FAR_CORNER)).any() {
                let exact =
                    [i, j, k].map(|index| placed.transform_point3(vertices[index as usize].as_dvec3()));
                cut_down(exact, region, |corners| {
                    self.add_triangle(corners.map(|it| it.as_vec3().into()), feature, margin)
                });
            } else if (min.simd_le(high) & max.simd_ge(low)).all() {
                self.add_triangle([a, b, c].map(SimdVec3), feature, margin);
            }
        });
    }

    #[inline]
    fn add_triangle(&mut self, corners: [SimdVec3; 3], feature: FeatureId, margin: f32) {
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
