//! Convex decomposition: parry's V-HACD cuts the mesh, and the parts are merged down to a budget. Its voxels and its
//! measure of volume miss windows and thin shells, so where it leaves a gap the mesh is also cut at its widest gaps.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::transformation::voxelization::{FillMode, VoxelSet};

use super::chunk::Chunk;
use super::primitive::{lattice, widest_gap};
use super::search::cheapest;
use super::{ArtMesh, ConvexHull, OrientedBox};
use crate::geometry::Bounds;
use crate::geometry::MeshData;

/// Voxels along the longest side. A cut can be off by one; the time grows with the cube.
const RESOLUTION: u32 = 56;
/// V-HACD stops cutting a part whose hollows are below this share of the whole hull's volume.
const CONCAVITY: f32 = 0.002;
/// Two parts become one, even within the budget, if that adds less than this share of their volume and stays
/// within the tolerance.
const FREE_MERGE: f32 = 0.02;
/// The corners that a part keeps while it is merged, if the budget is not higher.
const WORKING_CORNERS: usize = 48;
/// How many filled voxels are sampled to tell a hollow room from a solid.
const ROOM_SAMPLES: usize = 64;
/// Cutting at gaps stops at this many times the budget, and merging takes back the worst of the cuts.
const SPARE_CUTS: usize = 3;

/// At most `pieces` hulls of at most `corners` corners. `None` if `go_on` said to stop.
pub fn decompose(
    art_mesh: &ArtMesh,
    pieces: usize,
    corners: usize,
    tolerance: f32,
    go_on: &dyn Fn() -> bool,
) -> Option<Vec<ConvexHull>> {
    let working = corners.max(WORKING_CORNERS);
    // parry unwraps its own hulls, which fail on rare degenerate input. One piece is then the answer.
    let cut = (pieces > 1).then(|| catch_unwind(AssertUnwindSafe(|| cut(art_mesh, pieces))).ok()).flatten();
    let clouds = cut.unwrap_or_else(|| vec![art_mesh.positions().to_vec()]);
    let parts = clouds.iter().filter_map(|cloud| ConvexHull::of(cloud, working)).collect();
    let fits = |hull: &ConvexHull| gap_of(art_mesh, hull, tolerance).is_none();
    let widest = |hulls: &[ConvexHull]| {
        hulls.iter().filter_map(|hull| gap_of(art_mesh, hull, tolerance)).map(|it| it.1).fold(0.0, f32::max)
    };
    let mut merged = merge(parts, pieces, working, &fits, go_on)?;
    if widest(&merged) > 0.0 && pieces > 1 {
        let parts = cut_at_gaps(art_mesh, pieces * SPARE_CUTS, working, tolerance, go_on)?;
        let other = merge(parts, pieces, working, &fits, go_on)?;
        merged = cheapest([other, merged], |hulls| widest(hulls))?;
    }
    Some(merged.iter().filter_map(|hull| ConvexHull::of(&hull.corners, corners)).collect())
}

/// A point where a hull stands off the mesh by more than the tolerance, and by how much.
fn gap_of(art_mesh: &ArtMesh, hull: &ConvexHull, tolerance: f32) -> Option<(Vec3, f32)> {
    let faces = hull.faces.iter().map(|face| face.map(|at| at as u32)).collect();
    let is_inside =
        |&point: &Vec3| hull.triangles().all(|[a, b, c]| (b - a).cross(c - a).dot(point - a) <= 0.0);
    let inner = lattice(Bounds::of(hull.corners.iter().copied())).filter(is_inside);
    let centres = hull.triangles().map(|[a, b, c]| (a + b + c) / 3.0);
    widest_gap(art_mesh, &MeshData::bare(hull.corners.clone(), faces), inner.chain(centres), tolerance)
}

/// Cuts the part with the widest gap in two, until none is past the tolerance or there are `most`.
fn cut_at_gaps(
    art_mesh: &ArtMesh,
    most: usize,
    corners: usize,
    tolerance: f32,
    go_on: &dyn Fn() -> bool,
) -> Option<Vec<ConvexHull>> {
    let measured = |chunk: Chunk| {
        let hull = ConvexHull::of(&chunk.points, corners)?;
        Some((gap_of(art_mesh, &hull, tolerance), hull, chunk))
    };
    let all: Vec<u32> = (0..art_mesh.triangles().len() as u32).collect();
    let mut parts = Vec::from_iter(measured(Chunk::of(art_mesh, &all)));
    while parts.len() < most {
        go_on().then_some(())?;
        let gaps = parts.iter().enumerate().filter_map(|(at, part)| Some((at, part.0?)));
        let Some((at, (hollow, _))) = cheapest(gaps, |(_, (_, gap))| -gap) else { break };
        match parts[at].2.split(art_mesh, hollow) {
            Some(halves) => _ = parts.splice(at..=at, halves.into_iter().filter_map(measured)),
            None => parts[at].0 = None,
        }
    }
    Some(parts.into_iter().map(|part| part.1).collect())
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
    fits: &dyn Fn(&ConvexHull) -> bool,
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
        let both = kept[pair[0]].as_ref().zip(kept[pair[1]].as_ref()).and_then(|(a, b)| joined(a, b));
        if !over_budget && !both.as_ref().is_some_and(fits) {
            mergers.retain(|merger| merger.pair != pair);
            continue;
        }
        mergers.retain(|merger| !merger.pair.iter().any(|part| pair.contains(part)));
        pair.into_iter().for_each(|index| kept[index] = None);
        pending.extend(both);
    }
}
