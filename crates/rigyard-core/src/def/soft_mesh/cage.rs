//! A coarse cage for a dense mesh, by vertex clustering, and the weights that skin the mesh to it.

use std::collections::{HashMap, HashSet};

use glam::{Mat3, Vec3};

use super::net::{Adjacency, sides};
use super::topology::Topology;
use crate::geometry::{Bounds, PortableMath};

/// How many of the cage's points move each point of the mesh.
const CARRIERS: usize = 4;

/// The cage's points that carry one point of the mesh, with weights that sum to 1.
pub(crate) type CageWeights = [(u32, f32); CARRIERS];

/// Merges the points in each cell of a grid, which works on any mesh, however broken. `None` if no triangle
/// is left.
pub(crate) fn coarsen(fine: &Topology, stretch: Mat3, spacing: f32) -> Option<(Topology, Vec<CageWeights>)> {
    let places: Vec<_> = fine.points.iter().map(|&point| stretch * point).collect();
    let bounds = Bounds::of(places.iter().copied());
    // Cells are centred on the sides of the box, so that borders stay where they are.
    let cells = (bounds.size() / spacing).round().max(Vec3::ONE);
    let pitch = (bounds.size() / cells).max(Vec3::splat(spacing * 0.25));
    let mut index_of = HashMap::new();
    let mut sums: Vec<(Vec3, f32)> = Vec::new();
    let cell_of: Vec<u32> = (places.iter())
        .map(|&place| {
            let cell =
                *index_of.entry(((place - bounds.min) / pitch).round().as_ivec3()).or_insert(sums.len());
            sums.resize(sums.len().max(cell + 1), (Vec3::ZERO, 0.0));
            sums[cell] = (sums[cell].0 + place, sums[cell].1 + 1.0);
            cell as u32
        })
        .collect();

    // A cell's point is one of the mesh's own, and outermost where the cell is on the box. The mean
    // would be under the surface, which would then sink into the floor.
    let mut chosen = vec![(f32::MAX, 0); sums.len()];
    for (point, (&place, &cell)) in places.iter().zip(&cell_of).enumerate() {
        let (sum, count) = sums[cell as usize];
        let at = ((place - bounds.min) / pitch).round();
        let aim = Vec3::select(at.cmpge(cells), bounds.max, sum / count);
        let miss = place.distance_squared(Vec3::select(at.cmple(Vec3::ZERO), bounds.min, aim));
        if miss < chosen[cell as usize].0 {
            chosen[cell as usize] = (miss, point);
        }
    }

    let (mut cage, mut seen, mut point_of) = (Topology::default(), HashSet::new(), vec![None; sums.len()]);
    for triangle in &fine.triangles {
        let corners = triangle.map(|point| cell_of[point as usize]);
        let mut sorted = corners;
        sorted.sort_unstable();
        if sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted) {
            let corners = corners.map(|cell| {
                *point_of[cell as usize].get_or_insert_with(|| {
                    cage.points.push(fine.points[chosen[cell as usize].1]);
                    cage.points.len() as u32 - 1
                })
            });
            cage.triangles.push(corners);
        }
    }
    let bind_positions: Vec<_> = cage.points.iter().map(|&point| stretch * point).collect();
    let nearest = |to: Vec3| {
        let miss = |knot: &u32| bind_positions[*knot as usize].distance_squared(to);
        (0..bind_positions.len() as u32).min_by(|a, b| miss(a).total_cmp(&miss(b)))
    };
    // A cell with no triangle of its own is bound to the nearest point of the cage.
    let homes = point_of.iter().zip(&chosen).map(|(own, &(_, point))| own.or_else(|| nearest(places[point])));
    let homes: Vec<u32> = homes.collect::<Option<_>>()?;
    let adjacency = Adjacency::neighbours(
        bind_positions.len(),
        cage.triangles.iter().flat_map(|&corners| sides(corners)),
    );
    let cage_weights = places.iter().zip(&cell_of).map(|(&place, &cell)| {
        let home = homes[cell as usize];
        weights_at(place, adjacency.of(home).iter().copied().chain([home]), &bind_positions)
    });
    let cage_weights = cage_weights.collect();
    Some((cage, cage_weights))
}

/// Weights fall to zero at the nearest point that is left out, so no crease shows where one point takes
/// over from another.
fn weights_at(place: Vec3, near: impl Iterator<Item = u32>, bind_positions: &[Vec3]) -> CageWeights {
    let mut near: Vec<_> = near.map(|knot| (bind_positions[knot as usize].distance(place), knot)).collect();
    near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    near.dedup();
    let reach = near.get(CARRIERS).map_or(near[near.len() - 1].0 * 1.5, |left_out| left_out.0).max(1e-9);
    let weights: CageWeights = std::array::from_fn(|at| {
        near.get(at)
            .map_or((near[0].1, 0.0), |&(distance, knot)| (knot, (1.001 - distance / reach).squared()))
    });
    let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
    weights.map(|(knot, weight)| (knot, weight / total))
}
