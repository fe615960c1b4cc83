//! The faces of triangle colliders that point the wrong way. Rigyard's triangles are two-sided, but in an engine
//! whose are not, each is a hole.

use std::collections::HashMap;

use glam::Vec3;

use crate::geometry::{Bounds, Mesh, MeshData, Ray, Solid, affine};
use crate::physics::WorldDef;

/// A patch is a floor that is upside down if this share of its area faces straight down.
const FACING_DOWN: f32 = 0.7;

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

fn centre(mesh: &MeshData, face: usize) -> Vec3 {
    mesh.corners(face).into_iter().sum::<Vec3>() / 3.0
}

/// Its length is twice the face's area.
fn normal(mesh: &MeshData, face: usize) -> Vec3 {
    let [a, b, c] = mesh.corners(face);
    (b - a).cross(c - a)
}

/// Those that are wound against most of their patch, and floors that face down with nothing under them.
fn in_mesh(mesh: &MeshData, is_over_another: impl Fn(Vec3) -> bool) -> Vec<usize> {
    let area = |faces: &[usize]| faces.iter().map(|&face| normal(mesh, face).length()).sum::<f32>();
    let (mut flipped, whole) = (Vec::new(), Mesh::from(mesh.clone()));
    for mut sides in patches(mesh) {
        if area(&sides[0]) < area(&sides[1]) {
            sides.swap(0, 1);
        }
        let [most, rest] = sides;
        let down: f32 = most.iter().map(|&face| -normal(mesh, face).y).sum();
        let point = centre(mesh, most[0]);
        let ray = |direction: Vec3| Ray { origin: point + direction * 0.01, direction };
        let above = |is_wanted: fn(bool) -> bool| {
            whole.cast_ray(ray(Vec3::Y), |_, is_front| is_wanted(is_front)).map(|hit| hit.distance)
        };
        // From the underside of a slab, the first thing overhead is the back of its top.
        let is_underside = || above(|is_front| !is_front).is_some_and(|back| above(|_| true) == Some(back));
        let is_upside_down = down > FACING_DOWN * area(&most)
            && !is_over_another(point)
            && whole.cast_ray(ray(Vec3::NEG_Y), |_, _| true).is_none()
            && !is_underside();
        flipped.extend(if is_upside_down { most } else { rest });
    }
    flipped
}

/// The faces that edges join, split into those that are wound as the first is and the others. An edge of more
/// than two faces joins none.
fn patches(mesh: &MeshData) -> Vec<[Vec<usize>; 2]> {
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
    let (mut seen, mut found) = (vec![false; mesh.triangles.len()], Vec::new());
    for first in 0..seen.len() {
        if std::mem::replace(&mut seen[first], true) {
            continue;
        }
        let (mut sides, mut pending) = ([Vec::new(), Vec::new()], vec![(first, false)]);
        while let Some((face, is_reversed)) = pending.pop() {
            sides[usize::from(is_reversed)].push(face);
            for (edge, rises) in edges_of(face) {
                let [one, two] = edges[&edge][..] else { continue };
                let (other, other_rises) = if one.0 == face { two } else { one };
                if !std::mem::replace(&mut seen[other], true) {
                    // Faces that agree run along their edge in opposite directions.
                    pending.push((other, is_reversed ^ (rises == other_rises)));
                }
            }
        }
        found.push(sides);
    }
    found
}
