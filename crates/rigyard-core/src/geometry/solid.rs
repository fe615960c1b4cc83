use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec3, vec3};
use parry3d::shape::{SharedShape, TriMeshFlags};
use parry3d::transformation::try_convex_hull;
use xxhash_rust::xxh3::xxh3_64;

use super::fit::ConvexHull;
use super::{Bounds, Mesh, MeshData, primitives};

/// Nested scales or a damaged vertex can go past what a solver can hold. Anything placed or stretched
/// beyond this many metres is left out of the world.
pub const MAX_REACH: f32 = 1e9;

/// A shape at its size in the world, in metres, centred on its own origin and along Y.
#[derive(Clone, Debug, PartialEq)]
pub enum Solid {
    Box {
        half: Vec3,
    },
    /// A sphere when `half_segment` is zero.
    Capsule {
        radius: f32,
        half_segment: f32,
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    Cone {
        radius: f32,
        half_height: f32,
    },
    /// Rigid bodies and queries meet the convex hull of its surface; characters meet the exact ellipsoid.
    Ellipsoid {
        radii: Vec3,
    },
    Hull {
        points: Arc<[Vec3]>,
        stretch: Mat3,
    },
    Triangles {
        mesh: Arc<Mesh>,
        stretch: Mat3,
    },
}

impl Solid {
    pub fn sphere(radius: f32) -> Self {
        Self::Capsule { radius, half_segment: 0.0 }
    }

    /// A hash of the contents, for caches.
    pub fn key(&self) -> u64 {
        let (kind, contents, numbers) = match self {
            Self::Box { half } => (0, 0, Mat3::from_diagonal(*half)),
            Self::Capsule { radius, half_segment } => {
                (1, 0, Mat3::from_diagonal(vec3(*radius, *half_segment, 0.0)))
            }
            Self::Cylinder { radius, half_height } => {
                (2, 0, Mat3::from_diagonal(vec3(*radius, *half_height, 0.0)))
            }
            Self::Cone { radius, half_height } => {
                (3, 0, Mat3::from_diagonal(vec3(*radius, *half_height, 0.0)))
            }
            Self::Hull { points, stretch } => (4, xxh3_64(bytemuck::cast_slice(points)), *stretch),
            Self::Triangles { mesh, stretch } => (5, mesh.key(), *stretch),
            Self::Ellipsoid { radii } => (6, 0, Mat3::from_diagonal(*radii)),
        };
        xxh3_64(bytemuck::cast_slice(&[kind, contents, xxh3_64(bytemuck::bytes_of(&numbers))]))
    }

    /// The same shape at unit size, and the scale that restores this size. Solids of all sizes can then
    /// share one mesh.
    pub fn as_scaled_unit(&self) -> (Self, Vec3) {
        match *self {
            Self::Box { half } => (Self::Box { half: Vec3::ONE }, half),
            Self::Ellipsoid { radii } => (Self::Ellipsoid { radii: Vec3::ONE }, radii),
            Self::Capsule { radius, half_segment } if radius > 0.0 => {
                (Self::Capsule { radius: 1.0, half_segment: half_segment / radius }, Vec3::splat(radius))
            }
            Self::Cylinder { radius, half_height } => {
                (Self::Cylinder { radius: 1.0, half_height: 1.0 }, vec3(radius, half_height, radius))
            }
            Self::Cone { radius, half_height } => {
                (Self::Cone { radius: 1.0, half_height: 1.0 }, vec3(radius, half_height, radius))
            }
            _ => (self.clone(), Vec3::ONE),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let around = |half| Bounds::around(Vec3::ZERO, half);
        match self {
            Self::Box { half } | Self::Ellipsoid { radii: half } => around(*half),
            &Self::Capsule { radius, half_segment } => around(vec3(radius, radius + half_segment, radius)),
            &Self::Cylinder { radius, half_height } | &Self::Cone { radius, half_height } => {
                around(vec3(radius, half_height, radius))
            }
            Self::Hull { points, stretch } => Bounds::of(points.iter().map(|&p| *stretch * p)),
            Self::Triangles { mesh, stretch } => mesh.bounds().transformed(&Affine3A::from_mat3(*stretch)),
        }
    }

    /// The shape that queries and contacts use. `None` when nothing is left of it, as with a hull of
    /// points on one line, or when it is too large for the solver.
    pub fn shape(&self) -> Option<SharedShape> {
        self.shape_with(TriMeshFlags::empty())
    }

    /// The same for a body. Rapier makes its contacts, and needs the normals of a mesh's edges, which take five
    /// times as long to work out as all the rest.
    pub fn shape_on_body(&self) -> Option<SharedShape> {
        self.shape_with(TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED)
    }

    fn shape_with(&self, flags: TriMeshFlags) -> Option<SharedShape> {
        let bounds = self.bounds().non_empty()?;
        let is_in_reach = bounds.min.abs().max(bounds.max.abs()).cmplt(Vec3::splat(MAX_REACH)).all();
        if !is_in_reach || bounds.size().max_element() <= 0.0 {
            return None;
        }
        Some(match *self {
            Self::Box { half } => SharedShape::cuboid(half.x, half.y, half.z),
            Self::Capsule { radius, half_segment: 0.0 } => SharedShape::ball(radius),
            Self::Capsule { radius, half_segment } => SharedShape::capsule_y(half_segment, radius),
            Self::Cylinder { radius, half_height } => SharedShape::cylinder(half_height, radius),
            Self::Cone { radius, half_height } => SharedShape::cone(half_height, radius),
            Self::Ellipsoid { .. } => {
                Self::Hull { points: self.surface().welded().positions.into(), stretch: Mat3::IDENTITY }
                    .shape()?
            }
            Self::Hull { .. } => {
                let hull = self.surface();
                SharedShape::convex_mesh(hull.positions, &hull.triangles)
                    .filter(|_| hull.triangles.len() >= 4)?
            }
            Self::Triangles { .. } => {
                let welded = self.surface().welded();

                SharedShape::trimesh_with_flags(welded.positions, welded.triangles, flags).ok()?
            }
        })
    }

    /// The solid's surface as triangles.
    pub fn surface(&self) -> MeshData {
        match self {
            Self::Box { half } => primitives::cuboid(*half * 2.0),
            &Self::Capsule { radius, half_segment } => primitives::capsule(radius, half_segment),
            &Self::Cylinder { radius, half_height } => primitives::frustum(radius, radius, half_height * 2.0),
            &Self::Cone { radius, half_height } => primitives::frustum(radius, 0.0, half_height * 2.0),
            &Self::Ellipsoid { radii } => {
                let mut ball = primitives::capsule(1.0, 0.0);
                ball.positions.iter_mut().for_each(|position| *position *= radii);
                ball.normals.iter_mut().for_each(|normal| *normal = (*normal / radii).normalize_or(Vec3::Y));
                ball
            }
            Self::Hull { points, stretch } => {
                let points: Vec<_> = points.iter().map(|&p| *stretch * p).collect();
                // parry's hull is inexact among nearly coplanar points, so it serves only for a flat hull,
                // which ours refuses.
                let exact = ConvexHull::exact(&points, usize::MAX).map(|hull| {
                    (hull.corners, hull.faces.iter().map(|face| face.map(|i| i as u32)).collect())
                });
                let hull = exact.or_else(|| try_convex_hull(&points).ok());
                hull.map(|(corners, faces)| MeshData::bare(corners, faces)).unwrap_or_default()
            }
            Self::Triangles { mesh, stretch } => {
                let mut surface = MeshData::default();
                surface.append_bare(mesh, &Affine3A::from_mat3(*stretch));
                surface
            }
        }
    }

    /// What it costs in triangles: those of a mesh or of a hull's faces. Other shapes have none.
    pub fn triangles(&self) -> usize {
        match self {
            Self::Triangles { mesh, .. } => mesh.triangles.len(),
            Self::Hull { .. } => self.surface().triangles.len(),
            _ => 0,
        }
    }

    /// The lines that a collider is drawn with.
    pub fn outline(&self) -> Vec<[Vec3; 2]> {
        let raised = |y: f32| move |line: [Vec3; 2]| line.map(|p| p + Vec3::Y * y);
        let ring = |radius: f32, y: f32| {
            primitives::arc(Vec3::X * radius, Vec3::Z * radius, 0.0, TAU).map(raised(y))
        };
        let walls = |bottom: f32, top: f32, y: f32| {
            [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z]
                .map(|out| [out * bottom - Vec3::Y * y, out * top + Vec3::Y * y])
        };
        match *self {
            Self::Box { .. } => self.bounds().edges().collect(),
            Self::Capsule { radius, half_segment: y } => {
                let mut lines: Vec<_> = ring(radius, y).collect();
                for (out, up) in [(Vec3::X, 1.0), (Vec3::Z, 1.0), (Vec3::X, -1.0), (Vec3::Z, -1.0)] {
                    lines.extend(
                        primitives::arc(out * radius, Vec3::Y * radius * up, 0.0, PI).map(raised(y * up)),
                    );
                }
                if y > 0.0 {
                    lines.extend(ring(radius, -y).chain(walls(radius, radius, y)));
                }
                lines
            }
            Self::Cylinder { radius, half_height: y } => {
                ring(radius, y).chain(ring(radius, -y)).chain(walls(radius, radius, y)).collect()
            }
            Self::Cone { radius, half_height: y } => ring(radius, -y).chain(walls(radius, 0.0, y)).collect(),
            Self::Ellipsoid { radii } => {
                Self::sphere(1.0).outline().into_iter().map(|line| line.map(|p| p * radii)).collect()
            }
            Self::Hull { .. } => {
                let shape = self.shape();
                let Some(hull) = shape.as_ref().and_then(|shape| shape.as_convex_polyhedron()) else {
                    return Vec::new();
                };
                let edges = hull.edges_adj_to_face().iter().map(|&edge| hull.edges()[edge as usize].vertices);
                edges.map(|ends| ends.map(|i| hull.points()[i as usize])).collect()
            }
            Self::Triangles { ref mesh, stretch } => {
                mesh.creases().iter().map(|line| line.map(|p| stretch * p)).collect()
            }
        }
    }
}
