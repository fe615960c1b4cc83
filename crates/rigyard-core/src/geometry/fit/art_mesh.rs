//! Inside and outside tests for an art mesh, which may have holes, by a vote of rays.

use glam::{Vec3, vec3};
use parry3d::query::{PointQueryWithLocation, Ray, RayCast};
use parry3d::shape::{TriMesh, Triangle};

use crate::geometry::{MeshData, SimdVec3};

/// Six pairs of opposite directions, evenly spread, and none along an axis or a diagonal where it
/// would run down the edges of a modelled grid.
const VOTING_RAYS: [Vec3; 6] = [
    vec3(0.131, 0.603, 0.787),
    vec3(0.297, -0.431, 0.852),
    vec3(0.404, 0.912, -0.071),
    vec3(-0.633, 0.767, 0.104),
    vec3(0.917, 0.196, 0.347),
    vec3(-0.761, -0.038, 0.648),
];
/// How many of the twelve rays must say inside. More than half, so that the back of a lone wall is outside;
/// fewer than all, so that a crate with no bottom has an inside.
const MAJORITY: usize = 8;

pub struct ArtMesh(TriMesh);

impl ArtMesh {
    /// `None` if no triangle has an area.
    pub fn new(mesh: &MeshData) -> Option<Self> {
        let welded = mesh.welded();
        TriMesh::new(welded.positions, welded.triangles).ok().map(Self)
    }

    pub fn positions(&self) -> &[Vec3] {
        self.0.vertices()
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.0.indices()
    }

    /// The distance to the nearest triangle, and that triangle.
    pub fn nearest(&self, point: Vec3) -> (f32, Triangle) {
        let (projection, (triangle, _)) = self.0.project_local_point_and_get_location(point, false);
        (projection.point.distance(point), self.0.triangle(triangle))
    }
    pub(super) fn corners(&self, triangle: u32) -> [SimdVec3; 3] {
        self.triangles()[triangle as usize].map(|at| self.positions()[at as usize].into())
    }

    pub(super) fn normal(&self, triangle: u32) -> Vec3 {
        self.0.triangle(triangle).scaled_normal().normalize_or_zero()
    }

    pub(super) fn nearest_corners(&self, point: SimdVec3) -> (f32, [SimdVec3; 3]) {
        let (distance, triangle) = self.nearest(point.into());
        (distance, triangle.vertices().map(SimdVec3::from))
    }

    /// How far a point of air is from the mesh. In matter it is at most `least`, below which the side is not asked.
    pub(super) fn gap_at(&self, point: Vec3, least: f32) -> f32 {
        let distance = self.nearest(point).0;
        if distance <= least || self.is_air(point) { distance } else { 0.0 }
    }

    /// How far a ray goes before it meets either side of a triangle.
    pub(super) fn cast(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<f32> {
        self.0.cast_local_ray(&Ray::new(origin, direction), length, false)
    }

    /// Whether a point is in the open or in a room, and not within the solid that the mesh stands for.
    pub fn is_air(&self, point: Vec3) -> bool {
        let rays = VOTING_RAYS.into_iter().flat_map(|direction| [direction, -direction]);
        let (mut matter, mut air) = (0, 0);
        for direction in rays {
            *(if self.exits_solid(&Ray::new(point, direction)) { &mut matter } else { &mut air }) += 1;
            if matter == MAJORITY || air > VOTING_RAYS.len() * 2 - MAJORITY {
                break;
            }
        }
        matter < MAJORITY
    }

    /// Counting every crossing, and not only the first, sees through parts that overlap.
    fn exits_solid(&self, ray: &Ray) -> bool {
        let along = self.0.bvh().leaves(|node| node.cast_ray(ray, f32::MAX) < f32::MAX);
        let crossed =
            along.map(|index| self.0.triangle(index)).filter(|t| t.intersects_local_ray(ray, f32::MAX));
        crossed.map(|triangle| triangle.scaled_normal().dot(ray.dir).signum()).sum::<f32>() > 0.0
    }
}
