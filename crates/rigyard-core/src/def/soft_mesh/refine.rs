//! Midpoint subdivision, which gives a coarse mesh more points and leaves its shape as it is.

use std::ops::{Add, Mul};

use super::net::{ordered, sides};
use crate::geometry::{MeshData, QuickMap};

/// Halves each edge `times` times. The old vertices keep their numbers. Gives the two that each new one lies
/// between.
pub(super) fn subdivide(mesh: &mut MeshData, times: u32) -> Vec<[u32; 2]> {
    let (mut parents, old) = (Vec::new(), mesh.positions.len());
    for _ in 0..times {
        let mut middles = QuickMap::default();
        let mut middle = |ends: [u32; 2]| {
            *middles.entry(ordered(ends)).or_insert_with(|| {
                parents.push(ends);
                (old + parents.len() - 1) as u32
            })
        };
        let quarters = |&[a, b, c]: &[u32; 3]| {
            let [ab, bc, ca] = sides([a, b, c]).map(&mut middle);
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        mesh.triangles = mesh.triangles.iter().flat_map(quarters).collect();
    }
    let MeshData { positions, normals, uvs, glow_uvs, colours, triangles: _ } = mesh;
    add_middles(positions, &parents);
    add_middles(normals, &parents);
    normals.iter_mut().skip(old).for_each(|normal| *normal = normal.normalize_or(glam::Vec3::Y));
    add_middles(uvs, &parents);
    add_middles(glow_uvs, &parents);
    add_middles(colours, &parents);
    parents
}

/// An attribute that the mesh lacks stays empty.
fn add_middles<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &mut Vec<T>, parents: &[[u32; 2]]) {
    for &[a, b] in parents.iter().take(if values.is_empty() { 0 } else { usize::MAX }) {
        values.push((values[a as usize] + values[b as usize]) * 0.5);
    }
}
