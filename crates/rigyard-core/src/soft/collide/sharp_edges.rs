//! The parts of a solid that can poke between points: its sharp edges, or the core of a round shape.

use glam::Vec3;
use parry3d::partitioning::Bvh;
use parry3d::shape::SharedShape;

use crate::def::soft_mesh::half_edges;
use crate::geometry::{Bounds, Solid, tree_of};

/// Faces that meet at a smaller angle than this (its cosine: 10°) are too flat to poke.
const FLAT_COSINE: f32 = 0.985;

#[derive(Clone, Copy)]
pub(crate) struct SharpEdge {
    pub ends: [Vec3; 2],
    /// Unit directions from the edge into its two faces. Zero for a round core, which has no faces.
    pub(crate) wings: [Vec3; 2],
}

/// All of a shape's sharp edges, in the shape's own axes.
pub(crate) struct SharpEdges {
    pub(super) all: Vec<SharpEdge>,
    pub(super) tree: Bvh,
    pub(super) radius: f32,
}

impl SharpEdges {
    pub(crate) fn core(ends: [Vec3; 2], radius: f32) -> Self {
        Self::new(vec![SharpEdge { ends, wings: [Vec3::ZERO; 2] }], radius)
    }

    pub(crate) fn of(solid: &Solid, shape: &SharedShape) -> Self {
        if let Solid::Capsule { radius, half_segment } = *solid {
            return Self::core([Vec3::NEG_Y * half_segment, Vec3::Y * half_segment], radius);
        }
        match shape.as_trimesh() {
            Some(mesh) => Self::creases(mesh.vertices(), mesh.indices()),
            None => {
                let surface = solid.surface().welded();
                Self::creases(&surface.positions, &surface.triangles)
            }
        }
    }

    fn creases(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let halves = half_edges(triangles);
        let sharp_edges = halves.chunk_by(|a, b| a.ends == b.ends).filter_map(|edge| {
            let ends = edge[0].ends.map(|end| points[end as usize]);
            let along = (ends[1] - ends[0]).try_normalize()?;
            let wings = [edge[0].wing, edge[edge.len() - 1].wing].map(|wing| {
                (points[wing as usize] - ends[0]).reject_from_normalized(along).normalize_or_zero()
            });
            (wings[0].dot(wings[1]) > -FLAT_COSINE).then_some(SharpEdge { ends, wings })
        });
        Self::new(sharp_edges.collect(), 0.0)
    }

    fn new(all: Vec<SharpEdge>, radius: f32) -> Self {
        let tree = tree_of(all.iter().map(|edge| Bounds::of(edge.ends).grown(radius)).enumerate());
        Self { all, tree, radius }
    }
}
