use std::ops::Deref;
use std::sync::OnceLock;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::RayCast;
use parry3d::shape::Triangle;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Bounds, Ray, RayHit};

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

    /// Adds another mesh's triangles and normals. One with no normals is shaded flat.
    pub fn append_shaded(&mut self, other: &MeshData, by: &Affine3A) {
        if other.normals.is_empty() {
            let order = if by.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            for corners in (0..other.triangles.len()).map(|at| other.corners(at)) {
                self.face(&order.map(|corner| by.transform_point3(corners[corner])));
            }
            return;
        }
        self.append_with_normals(other, by);
    }

    /// Adds another mesh's triangles, and whatever normals it has.
    pub fn append_with_normals(&mut self, other: &MeshData, by: &Affine3A) {
        self.append_bare(other, by);
        let for_normals = by.matrix3.inverse().transpose();
        self.normals.extend(other.normals.iter().map(|&normal| (for_normals * normal).normalize_or(Vec3::Y)));
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|i| self.positions[i as usize])
    }

    /// The bare triangles, with equal positions merged and collapsed triangles dropped.
    pub fn welded(&self) -> Self {
        let twins = first_twins(&self.positions);
        let mut merged = vec![u32::MAX; self.positions.len()];
        let mut welded =
            Self::bare(Vec::with_capacity(self.positions.len()), Vec::with_capacity(self.triangles.len()));
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|i| {
                let first = twins[i as usize] as usize;
                if merged[first] == u32::MAX {
                    merged[first] = welded.positions.len() as u32;
                    welded.positions.push(unsigned_zeros(self.positions[first]));
                }
                merged[first]
            });
            let [p, q, r] = [a, b, c].map(|i| welded.positions[i as usize]);
            if (q - p).cross(r - p) != Vec3::ZERO {
                welded.triangles.push([a, b, c]);
            }
        }
        welded.positions.shrink_to_fit();
        welded
    }
}

/// Turns -0 into 0.
fn unsigned_zeros(position: Vec3) -> Vec3 {
    position + Vec3::ZERO
}

/// For each position, the place of the first that equals it. It sorts hashes, since on a large mesh each look-up in
/// a hash map would miss the cache.
fn first_twins(positions: &[Vec3]) -> Vec<u32> {
    let bits = |at: u32| unsigned_zeros(positions[at as usize]).to_array().map(f32::to_bits);
    let mut twins: Vec<_> = (0..positions.len() as u32).collect();
    let hashed = |&at: &u32| xxh3_64(bytemuck::bytes_of(&bits(at))) << 32 | u64::from(at);
    let mut keys: Vec<_> = twins.iter().map(hashed).collect();
    keys.sort_unstable();
    for alike in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|alike| alike.len() > 1) {
        alike.sort_by_key(|&key| bits(key as u32));
        for equal in alike.chunk_by(|&a, &b| bits(a as u32) == bits(b as u32)) {
            equal.iter().for_each(|&key| twins[key as u32 as usize] = equal[0] as u32);
        }
    }
    twins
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

#[cfg(test)]
mod tests {
    use super::*;

    /// With so many, some that differ share a hash.
    #[test]
    fn welding_keeps_each_position_once_and_each_corner_where_it_was() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut axis = || f32::from(random.u8(..60)) * if random.bool() { 1.0 } else { -1.0 };
        let positions: Vec<_> = (0..300_000).map(|_| Vec3::new(axis(), axis(), axis())).collect();
        let soup =
            MeshData::bare(positions, (0..100_000).map(|at| [0, 1, 2].map(|it| at * 3 + it)).collect());
        let welded = soup.welded();
        let distinct: std::collections::HashSet<_> = soup.positions.iter().map(|it| it.as_ivec3()).collect();
        assert_eq!(welded.positions.len(), distinct.len());
        let faces = (0..soup.triangles.len()).map(|at| soup.corners(at));
        let faces = faces.filter(|[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO);
        assert!(faces.eq((0..welded.triangles.len()).map(|at| welded.corners(at))));
    }
}
