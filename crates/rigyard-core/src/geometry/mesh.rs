use std::ops::Deref;
use std::sync::OnceLock;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::RayCast;
use parry3d::shape::Triangle;
use xxhash_rust::xxh3::Xxh3;

use super::{Bounds, QuickMap, Ray, RayHit};

/// Faces that meet at a smaller angle than this (its cosine: 20°) show no edge in an outline.
const CREASE_COSINE: f32 = 0.94;

/// Triangles being built. Each attribute is either empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    pub positions: Vec<Vec3>,
    /// Empty for flat shading.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Where the emissive texture is read.
    pub glow_uvs: Vec<Vec2>,
    /// Linear RGBA.
    pub colours: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
}

impl MeshData {
    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        let Self { positions, normals, uvs, glow_uvs, colours, triangles } = self;
        [positions, normals].into_iter().for_each(Vec::clear);
        [uvs, glow_uvs].into_iter().for_each(Vec::clear);
        colours.clear();
        triangles.clear();
    }

    pub fn bare(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// Adds a flat convex face, wound anticlockwise as seen from outside.
    pub fn face(&mut self, corners: &[Vec3]) {
        let first = self.positions.len() as u32;
        let normal = (1..corners.len() - 1)
            .map(|i| (corners[i] - corners[0]).cross(corners[i + 1] - corners[0]))
            .sum::<Vec3>()
            .normalize_or(Vec3::Y);
        self.positions.extend(corners);
        self.normals.extend(corners.iter().map(|_| normal));
        self.triangles.extend((1..corners.len() as u32 - 1).map(|i| [first, first + i, first + i + 1]));
    }

    /// Adds the bare triangles of another mesh. A mirror keeps them facing outward.
    pub fn append_bare(&mut self, other: &MeshData, by: &Affine3A) {
        let first = self.positions.len() as u32;
        let mirrored = by.matrix3.determinant() < 0.0;
        self.positions.extend(other.positions.iter().map(|&p| by.transform_point3(p)));
        self.triangles.extend(
            other
                .triangles
                .iter()
                .map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }.map(|i| i + first)),
        );
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|i| self.positions[i as usize])
    }

    /// The bare triangles, with equal positions merged and collapsed triangles dropped.
    pub fn welded(&self) -> Self {
        let mut index_of = QuickMap::with_capacity_and_hasher(self.positions.len(), Default::default());
        let mut merged = vec![u32::MAX; self.positions.len()];
        let mut welded = Self::default();
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|i| {
                if merged[i as usize] == u32::MAX {
                    // Adding zero turns -0 into 0.
                    let position = self.positions[i as usize] + Vec3::ZERO;
                    merged[i as usize] =
                        *index_of.entry(position.to_array().map(f32::to_bits)).or_insert_with(|| {
                            welded.positions.push(position);
                            welded.positions.len() as u32 - 1
                        });
                }
                merged[i as usize]
            });
            let [p, q, r] = [a, b, c].map(|i| welded.positions[i as usize]);
            if (q - p).cross(r - p) != Vec3::ZERO {
                welded.triangles.push([a, b, c]);
            }
        }
        welded
    }
}

/// Immutable triangles, with what is worked out from them on demand.
#[derive(Debug)]
pub struct Mesh {
    data: MeshData,
    key: u64,
    bounds: Bounds,
    tree: OnceLock<Bvh>,
    creases: OnceLock<Vec<[Vec3; 2]>>,
}

impl Deref for Mesh {
    type Target = MeshData;
    fn deref(&self) -> &MeshData {
        &self.data
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// `Eq` lets `Arc<Mesh>` compare by address before it compares the contents.
impl Eq for Mesh {}

impl From<MeshData> for Mesh {
    fn from(data: MeshData) -> Self {
        let mut hash = Xxh3::new();
        let attributes: [&[u8]; 6] = [
            bytemuck::cast_slice(&data.positions),
            bytemuck::cast_slice(&data.normals),
            bytemuck::cast_slice(&data.uvs),
            bytemuck::cast_slice(&data.glow_uvs),
            bytemuck::cast_slice(&data.colours),
            bytemuck::cast_slice(&data.triangles),
        ];
        for bytes in attributes {
            hash.update(&bytes.len().to_le_bytes());
            hash.update(bytes);
        }
        let bounds = Bounds::of(data.triangles.iter().flatten().map(|&i| data.positions[i as usize]));
        Self { key: hash.digest(), bounds, data, tree: OnceLock::new(), creases: OnceLock::new() }
    }
}

impl Mesh {
    /// A hash of the contents, for caches.
    pub fn key(&self) -> u64 {
        self.key
    }

    /// The same triangles on moved vertices. If a mirror moved them, they are wound the other way.
    pub fn reshaped(&self, positions: Vec<Vec3>, normals: Vec<Vec3>, mirrored: bool) -> Self {
        let mut hash = Xxh3::with_seed(self.key ^ u64::from(mirrored));
        hash.update(bytemuck::cast_slice(&positions));
        hash.update(bytemuck::cast_slice(&normals));
        let bounds = Bounds::of(positions.iter().copied());
        let mut triangles = self.triangles.clone();
        if mirrored {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let (uvs, glow_uvs, colours) = (self.uvs.clone(), self.glow_uvs.clone(), self.colours.clone());
        let data = MeshData { positions, normals, uvs, glow_uvs, colours, triangles };
        Self { key: hash.digest(), bounds, data, tree: OnceLock::new(), creases: OnceLock::new() }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub fn triangle(&self, index: u32) -> Triangle {
        let [a, b, c] = self.corners(index as usize);
        Triangle::new(a, b, c)
    }

    /// The bounding volume hierarchy over the triangles. The first call builds it.
    pub fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let leaves = (0..self.triangles.len()).map(|i| (i, Bounds::of(self.corners(i)).into()));
            Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
        })
    }

    /// The nearest triangle along a ray, hit from either side, among those that `accept` lets through.
    /// `accept` is given the distance, and whether the ray meets the triangle's front.
    pub fn cast_ray(&self, ray: Ray, accept: impl Fn(f32, bool) -> bool) -> Option<RayHit> {
        self.cast_ray_within(ray, f32::MAX, accept)
    }

    pub fn cast_ray_within(
        &self,
        ray: Ray,
        length: f32,
        accept: impl Fn(f32, bool) -> bool,
    ) -> Option<RayHit> {
        let normal = |index: u32| self.triangle(index).scaled_normal();
        let cast = ray.into();
        let (index, distance) = self.tree().cast_ray(&cast, length, |index, nearest| {
            let distance = self.triangle(index).cast_local_ray(&cast, nearest, false)?;
            accept(distance, normal(index).dot(ray.direction) < 0.0).then_some(distance)
        })?;
        let normal = normal(index).normalize_or(Vec3::Y);
        Some(RayHit { distance, normal: normal * -normal.dot(ray.direction).signum() })
    }

    /// Tests every triangle, which for one ray is quicker than building the hierarchy.
    pub fn all_hits(&self, ray: Ray) -> impl Iterator<Item = RayHit> {
        (0..self.triangles.len() as u32).filter_map(move |index| {
            let hit = self.triangle(index).cast_local_ray_and_get_normal(&ray.into(), f32::MAX, false)?;
            Some(RayHit { distance: hit.time_of_impact, normal: hit.normal })
        })
    }

    /// Borders and sharp edges: the lines of a mesh's outline.
    pub fn creases(&self) -> &[[Vec3; 2]] {
        self.creases.get_or_init(|| {
            let welded = self.welded();
            let mut edges = Vec::with_capacity(welded.triangles.len() * 3);
            for (index, &[a, b, c]) in welded.triangles.iter().enumerate() {
                let [p, q, r] = welded.corners(index);
                let normal = (q - p).cross(r - p).normalize_or_zero();
                edges.extend(
                    [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], normal)),
                );
            }
            edges.sort_unstable_by_key(|edge| edge.0);
            edges
                .chunk_by(|a, b| a.0 == b.0)
                .filter(|faces| !matches!(faces, [a, b] if a.1.dot(b.1) > CREASE_COSINE))
                .map(|faces| faces[0].0.map(|i| welded.positions[i as usize]))
                .collect()
        })
    }
}
