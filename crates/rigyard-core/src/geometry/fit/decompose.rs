//! Convex decomposition: parry's V-HACD cuts the mesh, and the parts are merged down to a budget.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::transformation::voxelization::{FillMode, VoxelSet};

use super::search::cheapest;
use super::{ArtMesh, ConvexHull, OrientedBox};
use crate::geometry::Bounds;

/// Voxels along the longest side. A cut can be off by one; the time grows with the cube.
const RESOLUTION: u32 = 56;
/// V-HACD stops cutting a part whose hollows are below this share of the whole hull's volume.
const CONCAVITY: f32 = 0.002;
/// Two parts become one, even within the budget, if that adds less than this share of their volume.
const FREE_MERGE: f32 = 0.02;
/// The corners that a part keeps while it is merged, if the budget is not higher.
const WORKING_CORNERS: usize = 48;
/// How many filled voxels are sampled to tell a hollow room from a solid.
const ROOM_SAMPLES: usize = 64;

/// At most `pieces` hulls of at most `corners` corners. `None` if `go_on` said to stop.
pub fn decompose(
    art_mesh: &ArtMesh,
    pieces: usize,
    corners: usize,
    go_on: &dyn Fn() -> bool,
) -> Option<Vec<ConvexHull>> {
    let working = corners.max(WORKING_CORNERS);
    // parry unwraps its own hulls, which fail on rare degenerate input. One piece is then the answer.
    let cut = (pieces > 1).then(|| catch_unwind(AssertUnwindSafe(|| cut(art_mesh, pieces))).ok()).flatten();
    let clouds = cut.unwrap_or_else(|| vec![art_mesh.positions().to_vec()]);
    let parts = clouds.iter().filter_map(|cloud| ConvexHull::of(cloud, working)).collect();
    let merged = merge(parts, pieces, working, go_on)?;
    Some(merged.iter().filter_map(|hull| ConvexHull::of(&hull.corners, corners)).collect())
}

/// The points that each part's hull is to wrap.
fn cut(art_mesh: &ArtMesh, pieces: usize) -> Vec<Vec<Vec3>> {
    // V-HACD cuts only along its axes, so the mesh is turned to align its oriented box with them.
    let turn = OrientedBox::around(art_mesh.positions()).rotation;
    let points: Vec<_> = art_mesh.positions().iter().map(|&point| turn.inverse() * point).collect();
    let voxelise = |fill| VoxelSet::voxelize(&points, art_mesh.triangles(), RESOLUTION, fill, true);
    let mut voxels = voxelise(FillMode::FloodFill { detect_cavities: false });

    let filled: Vec<_> = voxels.voxels().iter().filter(|voxel| !voxel.is_on_surface).collect();
    let mut samples = filled.iter().step_by(filled.len() / ROOM_SAMPLES + 1);
    if samples.any(|voxel| art_mesh.is_air(turn * voxels.get_voxel_point(voxel))) {
        voxels = voxelise(FillMode::SurfaceOnly);
    }
    let parameters = VHACDParameters {
        concavity: CONCAVITY,
        max_convex_hulls: pieces as u32,
        ..VHACDParameters::default()
    };
    let parts = VHACD::from_voxels(&parameters, voxels);
    let cloud = |part: &VoxelSet| {
        let mut cloud = part.compute_primitive_intersections(&points, art_mesh.triangles());
        cloud.extend(core(part));
        cloud.sort_unstable_by_key(|point| point.to_array().map(f32::to_bits));
        cloud.dedup();
        cloud.into_iter().map(|point| turn * point).collect()
    };
    parts.voxel_parts().iter().map(cloud).collect()
}

/// Corners that span a part's inner voxels, so that the parts of a solid leave no void between them.
fn core(part: &VoxelSet) -> impl Iterator<Item = Vec3> {
    let mut columns = BTreeMap::new();
    for voxel in part.voxels().iter().filter(|voxel| !voxel.is_on_surface) {
        let column = columns.entry([voxel.coords.x, voxel.coords.y]).or_insert(Bounds::EMPTY);
        *column = column.union(Bounds::around(part.get_voxel_point(voxel), Vec3::splat(part.scale * 0.5)));
    }
    columns.into_values().flat_map(Bounds::corners)
}

struct Merger {
    pair: [usize; 2],
    /// The volume that the merge adds.
    cost: f32,
    free: bool,
}

/// Joins the pair that adds the least volume, again and again.
fn merge(
    parts: Vec<ConvexHull>,
    budget: usize,
    corners: usize,
    go_on: &dyn Fn() -> bool,
) -> Option<Vec<ConvexHull>> {
    let joined =
        |a: &ConvexHull, b: &ConvexHull| ConvexHull::of(&[&a.corners[..], &b.corners].concat(), corners);
    let mut kept: Vec<Option<ConvexHull>> = Vec::new();
    let mut mergers: Vec<Merger> = Vec::new();
    let mut pending = parts;
    loop {
        while let Some(part) = pending.pop() {
            if !go_on() {
                return None;
            }
            mergers.extend(kept.iter().enumerate().filter_map(|(index, other)| {
                let other = other.as_ref()?;
                let apart = part.volume() + other.volume();
                let cost = joined(&part, other)?.volume() - apart;
                Some(Merger { pair: [index, kept.len()], cost, free: cost < apart * FREE_MERGE })
            }));
            kept.push(Some(part));
        }
        let over_budget = kept.iter().flatten().count() > budget;
        let allowed = mergers.iter().filter(|merger| merger.free || over_budget);
        let Some(&Merger { pair, .. }) = cheapest(allowed, |merger| merger.cost) else {
            return Some(kept.into_iter().flatten().collect());
        };
        mergers.retain(|merger| !merger.pair.iter().any(|part| pair.contains(part)));
        let [a, b] = pair.map(|index| kept[index].take());
        pending.extend(a.zip(b).and_then(|(a, b)| joined(&a, &b)));
    }
}
