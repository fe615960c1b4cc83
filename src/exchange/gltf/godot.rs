//! What Godot makes of a file beyond its extensions: hints in names, and one-sided triangles.

use std::collections::HashMap;

use glam::Vec3;
use serde_json::Value;

use super::Exporter;
use crate::geometry::{Bounds, MeshData, Ray, Solid, affine};
use crate::sim::authored::without_hint;
use crate::sim::{Notes, Scene};
use crate::wording::counted;

/// A patch is a floor that is upside down if this share of its area faces straight down.
const FACING_DOWN: f32 = 0.7;

/// Takes the hints out of the names of nodes and meshes.
pub(super) fn rename(exporter: &mut Exporter) {
    for list in ["nodes", "meshes"] {
        let items = exporter.out.json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for name in items.filter_map(|item| item.get_mut("name")) {
            let Some((old, plain)) = name.as_str().and_then(|old| Some((old, without_hint(old)?))) else {
                continue;
            };
            exporter.notes.add(
                "the dash is taken out of a name that Godot would add a second collider or a vehicle for",
                old,
            );
            *name = plain.into();
        }
    }
}

pub(super) fn note_flipped_faces(scene: &Scene, notes: &mut Notes) {
    let solids = || scene.def.colliders.iter().filter(|it| !it.trigger);
    let boxes: Vec<_> = solids().map(|it| it.solid.bounds().transformed(&affine(&it.mount.pose))).collect();
    for (own, collider) in solids().enumerate() {
        let Solid::Triangles { .. } = collider.solid else { continue };
        let mut mesh = MeshData::default();
        mesh.append_bare(&collider.solid.surface().welded(), &affine(&collider.mount.pose));
        let is_over_another = |point: Vec3| {
            let column = Bounds::of([point - Vec3::Y * 0.01, point.with_y(f32::MIN)]);
            boxes.iter().enumerate().any(|(at, it)| at != own && it.overlaps(column))
        };
        let flipped = flipped_faces(&mesh, is_over_another);
        if let Some(&first) = flipped.first() {
            let (name, at) = (scene.name(collider.object), centre(&mesh, first));
            let faces = counted(flipped.len(), "face", "faces");
            let text = "Godot's triangle colliders are one-sided, so each flipped face is a hole; mend them, or turn on Backface Collision";
            notes.add(text, &format!("{name}: {faces}, one at {:.2}, {:.2}, {:.2}", at.x, at.y, at.z));
        }
    }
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
fn flipped_faces(mesh: &MeshData, is_over_another: impl Fn(Vec3) -> bool) -> Vec<usize> {
    let area = |faces: &[usize]| faces.iter().map(|&face| normal(mesh, face).length()).sum::<f32>();
    let (mut flipped, whole) = (Vec::new(), crate::geometry::Mesh::from(mesh.clone()));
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
