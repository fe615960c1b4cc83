//! The welded surface that a net is built on.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::net::{groups, ordered, sides, volume_of};
use super::spatial_hash::SpatialHash;
use crate::geometry::{Bounds, Mesh, PortableMath};

/// Vertices nearer than this share of the mesh's size are one point. Exporters leave seams about a
/// millionth apart; much more would collapse fine detail.
const WELD_SHARE: f32 = 1e-5;
/// An edge's ends are far apart in memory if their numbers differ by this many rows of a square mesh.
const SCATTERED_ROWS: u32 = 8;

#[derive(Default)]
pub(crate) struct Topology {
    /// In the mesh's own units.
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub cords: Vec<[u32; 2]>,
}

/// A triangle of the drawn mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RenderFace {
    pub surface: u32,
    pub vertices: [u32; 3],
}

/// Why a mesh has no volume to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Leak {
    #[error("a rope has no inside")]
    NoFaces,
    #[error("the mesh is open along {0} edges")]
    Open(usize),
    #[error("the mesh is not manifold: more than two faces meet at {0} edges")]
    NonManifold(usize),
    #[error("faces are wound against their neighbours at {0} edges")]
    Flipped(usize),
    #[error("the mesh is in {0} pieces")]
    Pieces(usize),
    #[error("the mesh is flat")]
    Flat,
}

/// One side of one triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HalfEdge {
    /// The lower first.
    pub ends: [u32; 2],
    pub triangle: u32,
    /// The triangle's third corner.
    pub(crate) wing: u32,
    pub forward: bool,
}

/// Every half-edge, sorted so that those of one edge are together.
pub(crate) fn half_edges(triangles: &[[u32; 3]]) -> Vec<HalfEdge> {
    let of = |(&corners, triangle): (&[u32; 3], u32)| {
        (0..3).map(move |side| {
            let ends = sides(corners)[side];
            HalfEdge {
                ends: ordered(ends),
                triangle,
                wing: corners[(side + 2) % 3],
                forward: ends[0] < ends[1],
            }
        })
    };
    let mut halves: Vec<_> = triangles.iter().zip(0..).flat_map(of).collect();
    halves.sort_unstable_by_key(|half| {
        (u64::from(half.ends[0]) << 32 | u64::from(half.ends[1]), half.triangle)
    });
    halves
}

pub(crate) fn leak_of(triangles: &[[u32; 3]], points: &[Vec3]) -> Option<Leak> {
    let halves = half_edges(triangles);
    let count = |is: fn(&[HalfEdge]) -> bool| {
        Some(halves.chunk_by(|a, b| a.ends == b.ends).filter(|edge| is(edge)).count()).filter(|&it| it > 0)
    };
    let pieces = || groups(points.len(), halves.iter().map(|half| half.ends)).into_iter().max();
    let size = Bounds::of(points.iter().copied()).size().max_element();
    let flat = || volume_of(triangles, |point| points[point as usize]).abs() <= size.cubed() * 1e-6;
    (triangles.is_empty().then_some(Leak::NoFaces))
        .or_else(|| count(|edge| edge.len() > 2).map(Leak::NonManifold))
        .or_else(|| count(|edge| edge.len() == 1).map(Leak::Open))
        .or_else(|| count(|edge| edge[0].forward == edge[1].forward).map(Leak::Flipped))
        .or_else(|| pieces().filter(|&last| last > 0).map(|last| Leak::Pieces(last as usize + 1)))
        .or_else(|| flat().then_some(Leak::Flat))
}

/// A mesh with its seams closed.
pub(crate) struct Welded {
    pub(crate) topology: Topology,
    /// The drawn face for each of the topology's triangles.
    pub faces: Vec<RenderFace>,
    /// For each surface, the point of each vertex that a triangle uses.
    pub(crate) point_of: Vec<Vec<Option<u32>>>,
}

pub(crate) fn weld(surfaces: &[Arc<Mesh>], stretch: Mat3) -> Welded {
    let bounds: Bounds = surfaces.iter().map(|mesh| mesh.bounds()).collect();
    let mut spatial_hash = SpatialHash::new(bounds.size().max_element() * WELD_SHARE);
    let mirrored = stretch.determinant() < 0.0;
    let (mut topology, mut faces, mut point_of) = (Topology::default(), Vec::new(), Vec::new());
    for (mesh, surface) in surfaces.iter().zip(0..) {
        let mut points = vec![None; mesh.positions.len()];
        let mut used = vec![false; mesh.positions.len()];
        mesh.triangles.iter().flatten().for_each(|&vertex| used[vertex as usize] = true);
        for (vertex, &position) in mesh.positions.iter().enumerate().filter(|(vertex, _)| used[*vertex]) {
            let place = position - bounds.min;
            points[vertex] = spatial_hash.find(place).or_else(|| {
                topology.points.push(position);
                Some(spatial_hash.add(place))
            });
        }
        for &[a, b, c] in &mesh.triangles {
            let vertices = if mirrored { [a, c, b] } else { [a, b, c] };
            let corners = vertices.map(|vertex| points[vertex as usize].unwrap_or_default());
            if sides(corners).iter().all(|[a, b]| a != b) {
                topology.triangles.push(corners);
                faces.push(RenderFace { surface, vertices });
            }
        }
        point_of.push(points);
    }
    Welded { topology, faces, point_of }
}

impl Welded {
    /// Numbers the points along a Z-order curve, unless neighbours already have near numbers. The solver's caches
    /// and its searches for contacts both depend on that.
    pub(super) fn renumber_scattered(&mut self) {
        let Topology { points, triangles, .. } = &mut self.topology;
        let row = points.len().isqrt() as u32;
        let edges = triangles.iter().flat_map(|&corners| sides(corners));
        if edges.filter(|[a, b]| a.abs_diff(*b) > row * SCATTERED_ROWS).count() * 2 <= triangles.len() {
            return;
        }
        let bounds = Bounds::of(points.iter().copied());
        let code = |&point: &u32| {
            let cell =
                ((points[point as usize] - bounds.min) * (1023.0 / bounds.size().max_element())).as_uvec3();
            (0..30).map(|bit| (cell[bit % 3] >> (bit / 3) & 1) << bit).sum::<u32>()
        };
        let (mut order, mut numbers) = (Vec::from_iter(0..points.len() as u32), vec![0; points.len()]);
        order.sort_by_cached_key(code);
        order.iter().zip(0..).for_each(|(&old, new)| numbers[old as usize] = new);
        *points = order.iter().map(|&old| points[old as usize]).collect();
        let mentions = triangles.iter_mut().flatten().chain(self.point_of.iter_mut().flatten().flatten());
        mentions.for_each(|point| *point = numbers[*point as usize]);
    }
}
