//! Fits backstops: for each free point of a worn cloth, a sphere just under the skin that is behind it. The
//! sphere is skinned as that part of the body is, and not as the cloth is, so it follows a back that bends.

use glam::{Affine3A, Mat3, Vec3};
use parry3d::query::RayCast;

use super::skin::{SkinTerm, WearerMesh};
use crate::geometry::distance::closest_on_triangle;
use crate::geometry::{Bounds, Mesh, MeshData, Ray, SimdVec3};

/// A sphere's radius, against the body's thickness there. Smaller and the cloth slides off it; larger and it
/// stands out of the body's sides.
const RADIUS_SHARE: f32 = 0.5;
/// Skin is behind a point only if it faces the point to this cosine.
const FACING: f32 = 0.3;
/// A ray crosses at most this many surfaces in search of the body's far side.
const MOST_LAYERS: usize = 16;

/// The wearer's skin near a cloth, at rest and in the cloth's own axes.
pub(super) struct Body<'a> {
    meshes: &'a [WearerMesh],
    stretch: Mat3,
    mesh: Mesh,
    /// For each triangle: its mesh, its surface, and its vertices there.
    sources: Vec<(usize, u32, [u32; 3])>,
    /// Skin that is farther from a point than this many metres is not behind it.
    reach: f32,
}

pub(super) struct Sphere {
    /// The mesh of the wearer whose joints move its centre.
    pub mesh: usize,
    pub centre: Vec<SkinTerm>,
    pub radius: f32,
}

/// A place on the skin that a point could be stopped at.
struct Stop {
    triangle: u32,
    at: Vec3,
    /// Out of the body.
    normal: Vec3,
    /// From the skin to the point. Negative if that is modelled inside.
    height: f32,
}

impl<'a> Body<'a> {
    /// `is_body` says whether a triangle of a surface of the cloth's own mesh, which is the first, stays skinned.
    pub(super) fn around(
        cloth: Bounds,
        meshes: &'a [WearerMesh],
        stretch: Mat3,
        is_body: impl Fn(u32, [u32; 3]) -> bool,
    ) -> Self {
        let reach = cloth.size().max_element() * 0.5;
        let (near, mut data, mut sources) = (cloth.grown(reach * 2.0), MeshData::default(), Vec::new());
        for (index, mesh) in meshes.iter().enumerate() {
            let placing = Affine3A::from_mat3(stretch) * mesh.cloth_from_mesh;
            let is_mirrored = placing.matrix3.determinant() < 0.0;
            for (source, surface) in mesh.surfaces.iter().zip(0..) {
                for &[a, b, c] in source.triangles.iter().filter(|&&it| index > 0 || is_body(surface, it)) {
                    let vertices = if is_mirrored { [a, c, b] } else { [a, b, c] };
                    let corners = vertices.map(|at| placing.transform_point3(source.positions[at as usize]));
                    if corners.iter().all(|it| it.is_finite()) && Bounds::of(corners).overlaps(near) {
                        let first = data.positions.len() as u32;
                        data.positions.extend(corners);
                        data.triangles.push([first, first + 1, first + 2]);
                        sources.push((index, surface, vertices));
                    }
                }
            }
        }
        Self { meshes, stretch, mesh: data.into(), sources, reach }
    }

    /// The backstop of a point whose cloth has this normal, which may face either way. Of the skin on both
    /// sides and the nearest, it takes the thickest for its distance, so that a back wins over hair.
    pub(super) fn backstop(&self, point: Vec3, normal: Vec3, spacing: f32, gap: f32) -> Option<Sphere> {
        let stops = [self.along(point, normal), self.along(point, -normal), self.nearest(point, spacing)];
        let sized = stops.into_iter().flatten().map(|stop| (self.thickness(&stop).unwrap_or(spacing), stop));
        let merit = |(thickness, stop): &(f32, Stop)| thickness / (stop.height.abs() + spacing);
        let (thickness, stop) = sized.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;

        let (mesh, surface, vertices) = self.sources[stop.triangle as usize];
        let shares = closest_on_triangle(stop.at.into(), self.corners(stop.triangle)).weights;
        let blend = [0, 1, 2].map(|corner| (vertices[corner], shares[corner]));
        let radius = thickness * RADIUS_SHARE;
        let mesh_from_body =
            (Affine3A::from_mat3(self.stretch) * self.meshes[mesh].cloth_from_mesh).inverse();
        let centre = Some(mesh_from_body.transform_point3(stop.at - stop.normal * radius));
        let centre = self.meshes[mesh].terms(surface, &blend, centre.filter(|it| it.is_finite())?);
        Some(Sphere { mesh, centre, radius: radius + stop.height.min(gap) })
    }

    fn corners(&self, triangle: u32) -> [SimdVec3; 3] {
        self.mesh.corners(triangle as usize).map(SimdVec3::from)
    }

    fn face_normal(&self, triangle: u32) -> Vec3 {
        self.mesh.triangle(triangle).scaled_normal().normalize_or_zero()
    }

    /// The first triangle that a ray meets beyond a distance, and how far along that is.
    fn cast(&self, ray: Ray, beyond: f32, length: f32) -> Option<(u32, f32)> {
        self.mesh.tree().cast_ray(&ray.into(), length, |triangle, nearest| {
            self.mesh.triangle(triangle).cast_local_ray(&ray.into(), nearest, false).filter(|&it| it > beyond)
        })
    }

    fn along(&self, point: Vec3, direction: Vec3) -> Option<Stop> {
        let ray = Ray { origin: point, direction: direction.try_normalize()? };
        let (triangle, height) = self.cast(ray, 0.0, self.reach)?;
        let is_facing = self.face_normal(triangle).dot(ray.direction) < -FACING;
        is_facing.then(|| Stop { triangle, at: ray.at(height), normal: -ray.direction, height })
    }

    /// A point may be modelled up to `depth` inside the body, as a collar often is.
    fn nearest(&self, point: Vec3, depth: f32) -> Option<Stop> {
        let bound =
            |node: &parry3d::partitioning::BvhNode, _| Bounds::of([point]).distance(node.aabb().into());
        let closest = |triangle, _| {
            let at = Vec3::from(closest_on_triangle(point.into(), self.corners(triangle)).point);
            Some((at.distance(point), at))
        };
        let (triangle, (distance, at)) = self.mesh.tree().find_best(self.reach, bound, closest)?;
        let face = self.face_normal(triangle);
        let toward = if distance > depth * 1e-3 { (point - at) / distance } else { face };
        match toward.dot(face) {
            FACING.. => Some(Stop { triangle, at, normal: toward, height: distance }),
            cosine if cosine < -FACING && distance < depth => {
                Some(Stop { triangle, at, normal: -toward, height: -distance })
            }
            _ => None,
        }
    }

    /// How far it is through the body. Layers are counted, so that a belt or a skirt is one with what is in it.
    fn thickness(&self, stop: &Stop) -> Option<f32> {
        let ray = Ray { origin: stop.at, direction: -stop.normal };
        let (mut depth, mut distance, mut exit) = (1, 0.0, None);
        for _ in 0..MOST_LAYERS {
            let Some((triangle, next)) = self.cast(ray, distance + self.reach * 1e-4, self.reach * 2.0)
            else {
                break;
            };
            let is_exit = self.face_normal(triangle).dot(ray.direction) > 0.0;
            (depth, distance) = (depth + if is_exit { -1 } else { 1 }, next);
            exit = is_exit.then_some(next).or(exit);
            if depth == 0 {
                break;
            }
        }
        exit
    }
}
