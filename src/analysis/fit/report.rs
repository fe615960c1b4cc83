//! How well an object's colliders fit its mesh, in numbers and in paint.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::subject::cover;
use crate::analysis::Progress;
use crate::geometry::fit::{ArtMesh, Cover, Precision};
use crate::geometry::{Mesh, MeshData, split_affine};
use crate::model::Appearance;
use crate::parts::{ObjectId, Shape};
use crate::sim::Scene;

/// The gap is found to this many metres.
const GAP_PRECISION: f32 = 0.0005;
/// The paint is at its strongest at this many metres.
const SATURATION: f32 = 0.1;
/// Halvings in the search for the gap at a vertex: 6 finds it to 1.6 mm.
const BISECTIONS: u32 = 6;
/// The painted mesh has about this many triangles more than the mesh itself.
const ADDED_TRIANGLES: f32 = 6000.0;
/// Nor are its edges split below this share of its size, which bounds the count for slivers.
const SHORTEST_EDGE: f32 = 1.0 / 64.0;
/// Triangles painted between two looks at the progress.
const BATCH: usize = 64;

const FITS: [u8; 3] = [0xd9, 0xd9, 0xd9];
const GAP: [u8; 3] = [0x00, 0x72, 0xb2];
const OVERHANG: [u8; 3] = [0xd5, 0x5e, 0x00];

pub struct FitReport {
    /// The most that the colliders stand off the mesh, as an invisible wall, in metres.
    pub gap: f32,
    /// The most that the mesh sticks out of the colliders, in metres.
    pub overhang: f32,
    /// The mesh in the object's own space: grey where it fits, blue for gap and vermilion for overhang.
    pub painted: Arc<Mesh>,
}

/// Measures a node's own mesh against its own solid colliders, margins included. `None` if it has no
/// mesh, or no collider but the mesh itself, or if cancelled.
pub fn report(scene: &Scene, id: ObjectId, progress: &Progress) -> Option<FitReport> {
    let node = scene.node(id)?;
    let mesh = node.art()?;
    let solid = || node.object.colliders().filter(|collider| !collider.trigger);
    let metres_from_object = Affine3A::from_mat3(split_affine(&node.world_from_object).1)
        * Affine3A::from_translation(-mesh.bounds().non_empty()?.centre());
    let cover = Some(cover(solid(), metres_from_object)).filter(|cover| !cover.is_empty())?;
    let mut stretched = MeshData::default();
    stretched.append_bare(mesh, &metres_from_object);
    let art_mesh = ArtMesh::new(&stretched)?;

    let area: f32 = (0..stretched.triangles.len())
        .map(|index| stretched.corners(index))
        .map(|[a, b, c]| (b - a).cross(c - a).length() * 0.5)
        .sum();
    let size = mesh.bounds().transformed(&metres_from_object).size().max_element();
    let painter = ErrorPainter {
        cover: &cover,
        metres_from_object,
        longest_edge: (area * 6.0 / ADDED_TRIANGLES).sqrt().max(size * SHORTEST_EDGE),
        can_overhang: solid().all(|collider| collider.shape != Shape::Mesh),
        colours: [FITS, GAP, OVERHANG].map(|srgb| Appearance::paint(srgb).colour),
    };
    progress.expect(mesh.triangles.len().div_ceil(BATCH) + 1);
    let paint = |triangles: &[[u32; 3]]| {
        let mut patch = Painting::default();
        for triangle in triangles {
            painter.paint(triangle.map(|index| mesh.positions[index as usize]), &mut patch);
        }
        progress.advance();
        (!progress.is_cancelled()).then_some(patch)
    };
    let patches: Vec<Painting> = mesh.triangles.par_chunks(BATCH).map(paint).collect::<Option<_>>()?;
    let mut painted = MeshData::default();
    for patch in &patches {
        painted.append_bare(&patch.mesh, &Affine3A::IDENTITY);
        painted.colours.extend(&patch.mesh.colours);
    }
    let overhang = patches.iter().map(|patch| patch.overhang).fold(0.0, f32::max);
    let gap = cover.gap(&art_mesh, Precision::Within(GAP_PRECISION));
    progress.advance();
    Some(FitReport { gap, overhang, painted: Arc::new(painted.into()) })
}

#[derive(Default)]
struct Painting {
    mesh: MeshData,
    overhang: f32,
}

struct ErrorPainter<'a> {
    cover: &'a Cover,
    metres_from_object: Affine3A,
    /// In metres.
    longest_edge: f32,
    /// False when the mesh is itself one of the colliders.
    can_overhang: bool,
    colours: [glam::Vec4; 3],
}

impl ErrorPainter<'_> {
    /// Whether an edge is halved depends on that edge alone, so neighbours agree and no crack opens.
    fn paint(&self, corners: [Vec3; 3], painting: &mut Painting) {
        let in_metres = |point| self.metres_from_object.transform_point3(point);
        let [a, b, c] = corners.map(in_metres);
        let outward = self.metres_from_object.matrix3.determinant().signum();
        let Some(normal) = ((b - a).cross(c - a) * outward).try_normalize() else { return };

        let mut known = HashMap::new();
        let mut pending = vec![corners];
        while let Some([a, b, c]) = pending.pop() {
            let length = |[a, b, _]: &[Vec3; 3]| self.metres_from_object.transform_vector3(*b - *a).length();
            let longer = |best, other| if length(&other) > length(&best) { other } else { best };
            let [a, b, c] = longer(longer([a, b, c], [b, c, a]), [c, a, b]);
            let middle = a.midpoint(b);
            if length(&[a, b, c]) > self.longest_edge && middle != a && middle != b {
                pending.extend([[a, middle, c], [middle, b, c]]);
                continue;
            }
            let triangle = [a, b, c].map(|point| {
                *known.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
                    let stray = self.stray(in_metres(point), normal);
                    let [fits, gap, overhang] = self.colours;
                    let toward = if stray > 0.0 { overhang } else { gap };
                    painting.overhang = painting.overhang.max(stray);
                    painting.mesh.colours.push(fits.lerp(toward, (stray.abs() / SATURATION).min(1.0)));
                    painting.mesh.positions.push(point);
                    painting.mesh.positions.len() as u32 - 1
                })
            });
            painting.mesh.triangles.push(triangle);
        }
    }

    /// How far a point of the mesh is outside the colliders, or else minus how far they reach past it.
    fn stray(&self, point: Vec3, normal: Vec3) -> f32 {
        let outside = self.cover.distance(point);
        if outside > GAP_PRECISION {
            return if self.can_overhang { outside } else { 0.0 };
        }
        let is_covered = |height: f32| self.cover.distance(point + normal * height) <= GAP_PRECISION;
        if !is_covered(SATURATION / (1 << BISECTIONS) as f32) {
            return 0.0;
        }
        if is_covered(SATURATION) {
            return -SATURATION;
        }
        let strides = (1..=BISECTIONS).map(|halvings| SATURATION / (1 << halvings) as f32);
        -strides
            .fold(0.0, |height, stride| if is_covered(height + stride) { height + stride } else { height })
    }
}
