//! The faces of triangle colliders that point the wrong way. Rigyard's triangles are two-sided, but in an engine
//! whose are not, each is a hole.

use std::collections::HashMap;

use glam::Vec3;

use crate::geometry::{Bounds, Mesh, MeshData, Ray, Solid, affine};
use crate::physics::WorldDef;

/// A patch is a floor that is upside down if this share of its area faces straight down.
const FACING_DOWN: f32 = 0.7;
/// One is flipped if it is wound against larger ones along this share of its border. Sound surfaces also meet so, at
/// an edge here and there.
const CLASHING: f32 = 0.45;

pub(crate) struct FlippedFaces {
    /// Its place in the definition.
    pub collider: usize,
    /// Places among the triangles of its welded surface. Never empty.
    pub faces: Vec<usize>,
    /// The middle of the first, in the world.
    pub at: Vec3,
}

pub(crate) fn find(def: &WorldDef) -> Vec<FlippedFaces> {
    let solids = || def.colliders.iter().enumerate().filter(|(_, it)| !it.trigger);
    let boxes: Vec<_> =
        solids().map(|(at, it)| (at, it.solid.bounds().transformed(&affine(&it.mount.pose)))).collect();
    let of_collider = |(own, collider): (usize, &crate::physics::ColliderDef)| {
        let (surface, mut placed) = (collider.solid.surface().welded(), MeshData::default());
        placed.append_bare(&surface, &affine(&collider.mount.pose));
        let is_over_another = |point: Vec3| {
            let column = Bounds::of([point - Vec3::Y * 0.01, point.with_y(f32::MIN)]);
            boxes.iter().any(|(at, it)| *at != own && it.overlaps(column))
        };
        let faces = in_mesh(&placed, is_over_another);
        Some(FlippedFaces { collider: own, at: centre(&placed, *faces.first()?), faces })
    };
    solids().filter(|(_, it)| matches!(it.solid, Solid::Triangles { .. })).filter_map(of_collider).collect()
}

/// Takes them out of their colliders. That is how a one-sided engine has them, from the side that they were meant for.
pub(crate) fn make_holes(def: &mut WorldDef) {
    for FlippedFaces { collider, mut faces, .. } in find(def) {
        let solid = &mut def.colliders[collider].solid;
        let mut surface = solid.surface().welded();
        faces.sort_unstable();
        faces.into_iter().rev().for_each(|face| _ = surface.triangles.swap_remove(face));
        *solid = Solid::Triangles { mesh: Mesh::from(surface).into(), stretch: glam::Mat3::IDENTITY };
    }
}

fn centre(mesh: &MeshData, face: usize) -> Vec3 {
    mesh.corners(face).into_iter().sum::<Vec3>() / 3.0
}

/// Its length is twice the face's area, as is each area here.
fn normal(mesh: &MeshData, face: usize) -> Vec3 {
    let [a, b, c] = mesh.corners(face);
    (b - a).cross(c - a)
}

/// Faces that are joined by edges, and wound alike. An edge of more than two faces joins none.
#[derive(Default)]
struct Patch {
    faces: Vec<usize>,
    area: f32,
    /// The length of its border.
    border: f32,
    /// Each edge at which it meets a face that is wound against it: that face, and the edge's length.
    clashes: Vec<(usize, f32)>,
}

/// Those of patches that are wound against the larger ones around them, and of floors that face down over nothing.
fn in_mesh(mesh: &MeshData, is_over_another: impl Fn(Vec3) -> bool) -> Vec<usize> {
    let ((patches, patch_of), whole) = (patches(mesh), Mesh::from(mesh.clone()));
    let is_upside_down = |patch: &Patch| {
        let down: f32 = patch.faces.iter().map(|&face| -normal(mesh, face).y).sum();
        let point = centre(mesh, patch.faces[0]);
        let ray = |direction: Vec3| Ray { origin: point + direction * 0.01, direction };
        let above = |is_wanted: fn(bool) -> bool| {
            whole.cast_ray(ray(Vec3::Y), |_, is_front| is_wanted(is_front)).map(|hit| hit.distance)
        };
        // From the underside of a slab, the first thing overhead is the back of its top.
        let is_underside = || above(|is_front| !is_front).is_some_and(|back| above(|_| true) == Some(back));
        down > FACING_DOWN * patch.area
            && !is_over_another(point)
            && whole.cast_ray(ray(Vec3::NEG_Y), |_, _| true).is_none()
            && !is_underside()
    };
    let upside_down: Vec<_> = patches.iter().map(is_upside_down).collect();
    let is_outvoted = |&(own, patch): &(usize, &Patch)| {
        let is_larger =
            |other: usize| (patches[other].area, other) > (patch.area, own) && !upside_down[other];
        let against = patch.clashes.iter().filter(|(face, _)| is_larger(patch_of[*face]));
        against.map(|(_, length)| length).sum::<f32>() > CLASHING * patch.border
    };
    let flipped = patches.iter().enumerate().filter(|it| upside_down[it.0] || is_outvoted(it));
    flipped.flat_map(|(_, patch)| patch.faces.iter().copied()).collect()
}

/// With the place of each face's.
fn patches(mesh: &MeshData) -> (Vec<Patch>, Vec<usize>) {
    let edges_of = |face: usize| {
        let [a, b, c] = mesh.triangles[face];
        [(a, b), (b, c), (c, a)].map(|(from, to)| ([from.min(to), from.max(to)], from < to))
    };
    let mut edges = HashMap::<_, Vec<_>>::new();
    for face in 0..mesh.triangles.len() {
        edges_of(face)
            .into_iter()
            .for_each(|(edge, rises)| edges.entry(edge).or_default().push((face, rises)));
    }
    let (mut patch_of, mut found) = (vec![usize::MAX; mesh.triangles.len()], Vec::new());
    for first in 0..patch_of.len() {
        let (mut patch, mut pending) = (Patch::default(), vec![first]);
        while let Some(face) = pending.pop() {
            if patch_of[face] != usize::MAX {
                continue;
            }
            patch_of[face] = found.len();
            patch.faces.push(face);
            patch.area += normal(mesh, face).length();
            for (edge, rises) in edges_of(face) {
                let length = mesh.positions[edge[0] as usize].distance(mesh.positions[edge[1] as usize]);
                let across = if let [one, two] = edges[&edge][..] {
                    Some(if one.0 == face { two } else { one })
                } else {
                    None
                };
                match across {
                    // Faces that agree run along their edge in opposite directions.
                    Some((other, other_rises)) if other_rises != rises => pending.push(other),
                    _ => {
                        patch.border += length;
                        patch.clashes.extend(across.map(|(other, _)| (other, length)));
                    }
                }
            }
        }
        found.extend((!patch.faces.is_empty()).then_some(patch));
    }
    (found, patch_of)
}
