//! Which points of a surface are joined by sticks.

use glam::Vec3;

use super::net::{StickKind, ordered, volume_of};
use super::topology::{HalfEdge, Topology, half_edges};
use crate::geometry::{Mesh, MeshData, Ray};
use crate::parts::SoftBody;

/// Two triangles are a quad only if their normals agree to this cosine.
const QUAD_FLATNESS: f32 = 0.8;
/// Slanted braces lean this far from straight in, as a tangent. Straight ones alone let a solid shear.
const BRACE_LEAN: f32 = 0.8;

pub(crate) type StickLink = ([u32; 2], StickKind);

/// Each pair of points once, sorted, as the strongest kind that joins them.
pub(super) fn links(topology: &Topology, rest: &[Vec3], settings: &SoftBody) -> Vec<StickLink> {
    let mut links = surface_links(&topology.triangles, rest);
    links.extend(topology.cords.iter().map(|&ends| (ends, StickKind::Edge)));
    links.extend(topology.cords.windows(2).map(|pair| ([pair[0][0], pair[1][1]], StickKind::Bend)));
    if settings.bracing > 0.0 {
        links.extend(braces(&topology.triangles, rest).into_iter().map(|ends| (ends, StickKind::Brace)));
    }
    links.retain(|&([a, b], kind)| a != b && stiffness(kind, settings) > 0.0);
    links.iter_mut().for_each(|(ends, _)| *ends = ordered(*ends));
    links
        .sort_unstable_by_key(|&([a, b], kind)| (u64::from(a) << 32 | u64::from(b), std::cmp::Reverse(kind)));
    links.dedup_by_key(|(ends, _)| *ends);
    links
}

/// The stiffness of a kind of stick, in N/m. That of braces is the total for all of them.
pub(super) fn stiffness(kind: StickKind, settings: &SoftBody) -> f32 {
    match kind {
        StickKind::Edge | StickKind::Added => settings.stretch,
        StickKind::Shear => settings.shear,
        StickKind::Bend => settings.bend,
        StickKind::Brace => settings.bracing,
    }
}

fn surface_links(triangles: &[[u32; 3]], rest: &[Vec3]) -> Vec<StickLink> {
    let halves = half_edges(triangles);
    let edges = || halves.chunk_by(|a, b| a.ends == b.ends);
    // For each triangle that is half of a quad, that quad's diagonal and the far corner.
    let mut quads = vec![None; triangles.len()];
    for edge in edges() {
        if let [one, other] = edge
            && is_diagonal(one, other, rest)
        {
            quads[one.triangle as usize] = Some((one.ends, other.wing));
            quads[other.triangle as usize] = Some((one.ends, one.wing));
        }
    }
    // Where the quad's own sides lead from each end of an edge.
    let onward = |half: &HalfEdge| {
        let (diagonal, far) = quads[half.triangle as usize]?;
        Some(half.ends.map(|end| if diagonal.contains(&end) { far } else { half.wing }))
    };
    let mut links = Vec::with_capacity(halves.len() * 2);
    for edge in edges() {
        let ends = edge[0].ends;
        if quads[edge[0].triangle as usize].is_some_and(|(diagonal, _)| diagonal == ends) {
            links.extend([(ends, StickKind::Shear), ([edge[0].wing, edge[1].wing], StickKind::Shear)]);
            continue;
        }
        links.push((ends, StickKind::Edge));
        for pair in edge.windows(2) {
            match onward(&pair[0]).zip(onward(&pair[1])) {
                // Bend sticks follow the rows and columns of quads, so that they do not stiffen the cloth
                // against shear.
                Some((near, far)) => links.extend([0, 1].map(|end| ([near[end], far[end]], StickKind::Bend))),
                None => links.push(([pair[0].wing, pair[1].wing], StickKind::Bend)),
            }
        }
    }
    links
}

/// Whether an edge is the longest of both its triangles, and they lie nearly flat.
fn is_diagonal(one: &HalfEdge, other: &HalfEdge, rest: &[Vec3]) -> bool {
    let [a, b, c, d] = [one.ends[0], one.ends[1], one.wing, other.wing].map(|point| rest[point as usize]);
    let longest_side = [c - a, c - b, d - a, d - b].map(Vec3::length_squared).into_iter().fold(0.0, f32::max);
    let normals = [(b - a).cross(c - a), (d - a).cross(b - a)].map(Vec3::normalize_or_zero);
    a.distance_squared(b) > longest_side * 1.002 && normals[0].dot(normals[1]) > QUAD_FLATNESS
}

/// Braces from each point through the inside to the far wall, straight and slanting.
fn braces(triangles: &[[u32; 3]], rest: &[Vec3]) -> Vec<[u32; 2]> {
    if triangles.is_empty() {
        return Vec::new();
    }
    let mesh = Mesh::from(MeshData::bare(rest.to_vec(), triangles.to_vec()));
    let faces_out = volume_of(triangles, |point| rest[point as usize]) >= 0.0;
    let clear = mesh.bounds().size().max_element() * 1e-3;
    let mut normals = vec![Vec3::ZERO; rest.len()];
    for (index, corners) in triangles.iter().enumerate() {
        let normal = mesh.triangle(index as u32).scaled_normal();
        corners.iter().for_each(|&corner| normals[corner as usize] += normal);
    }
    let mut braces = Vec::new();
    for (point, normal) in normals.into_iter().enumerate() {
        let Some(inward) = (if faces_out { -normal } else { normal }).try_normalize() else { continue };
        let (u, v) = inward.any_orthonormal_pair();
        for lean in [Vec3::ZERO, u, -u, v, -v] {
            let ray = Ray { origin: rest[point], direction: (inward + lean * BRACE_LEAN).normalize() };
            let cast = ray.into();
            let hit = mesh.tree().cast_ray(&cast, f32::MAX, |index, nearest| {
                let distance =
                    parry3d::query::RayCast::cast_local_ray(&mesh.triangle(index), &cast, nearest, false);
                distance.filter(|&distance| distance > clear)
            });
            // A ray that comes to a wall from outside has crossed open air.
            let from_inside = |&(index, _): &(u32, f32)| {
                (mesh.triangle(index).scaled_normal().dot(ray.direction) > 0.0) == faces_out
            };
            let Some((index, distance)) = hit.filter(from_inside) else { continue };
            let miss = |corner: &u32| rest[*corner as usize].distance_squared(ray.at(distance));
            let far = triangles[index as usize].into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));
            braces.extend(far.map(|far| [point as u32, far]));
        }
    }
    braces
}
