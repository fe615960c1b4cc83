//! What stands still from picture to picture. Its many small meshes are merged, so that a level of
//! ten thousand nodes takes a few hundred draws.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use glam::{Affine3A, IVec3, Vec3};

use super::plan::grouped;
use super::{MeshItem, WireItem};
use crate::geometry::{Bounds, Mesh, MeshData, QuickMap};

/// Fewer items than this are drawn one by one.
const LEAST_ITEMS: usize = 400;
/// A larger mesh is worth a draw of its own, and would be slow to merge again.
const MOST_TRIANGLES: usize = 2000;
/// A mesh that is there this often is instanced.
const INSTANCED: usize = 16;
/// Merging is by cells of about this share of the level, so that an edit merges one again, and what
/// is out of view can still be left out.
const CELL_SHARE: f32 = 1.0 / 6.0;

#[derive(Debug, Default)]
pub struct Scenery {
    /// Each with its box in the world.
    pub(super) meshes: Vec<(MeshItem, Bounds)>,
    pub(super) wires: Vec<(WireItem, Bounds)>,
    /// By a hash of their members.
    merged: HashMap<u64, Arc<Mesh>>,
}

/// It is made anew whenever it changes.
impl PartialEq for Scenery {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Scenery {
    /// Takes from `before` the merged meshes whose members are the same.
    pub fn new(items: Vec<MeshItem>, wires: Vec<WireItem>, before: &Self) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| (item.bounds(), item)).collect();
        let mut uses = QuickMap::<u64, usize>::default();
        items.iter().for_each(|(_, item)| *uses.entry(item.mesh.key()).or_default() += 1);
        let extent = items.iter().map(|(bounds, _)| *bounds).collect::<Bounds>().size().max_element();
        let side = (extent * CELL_SHARE).log2().round().exp2();
        let may_merge = items.len() >= LEAST_ITEMS && side.is_normal();
        let (small, alone): (Vec<_>, Vec<_>) = items.iter().partition(|(_, item)| {
            may_merge
                && item.mesh.triangles.len() <= MOST_TRIANGLES
                && uses[&item.mesh.key()] < INSTANCED
                && !item.is_blended()
        });

        // Those of one draw are put side by side, which spares each frame from looking them up.
        let alone = grouped(alone.into_iter(), |(_, item)| item.batch_key()).into_iter().flatten();
        let meshes = alone.map(|(bounds, item)| (item.clone(), *bounds)).collect();
        let wires = grouped(wires.iter(), WireItem::batch_key).into_iter().flatten();
        let wires = wires.map(|item| (item.clone(), item.bounds())).collect();
        let mut scenery = Self { meshes, wires, merged: HashMap::new() };
        let cell = |bounds: &Bounds| (bounds.centre() / side).floor().as_ivec3();
        let key = |(bounds, item): &(Bounds, MeshItem)| {
            (cell(bounds), item.look_key(), item.tint().to_array().map(f32::to_bits), attributes(&item.mesh))
        };
        for group in grouped(small.into_iter(), key) {
            scenery.merge(&group, cell(&group[0].0), side, before);
        }
        scenery
    }

    fn merge(&mut self, group: &[&(Bounds, MeshItem)], cell: IVec3, side: f32, before: &Self) {
        if let [(bounds, item)] = group {
            return self.meshes.push((item.clone(), *bounds));
        }
        // Near the cell, so that a far level keeps its precision.
        let origin = cell.as_vec3() * side;
        let member =
            |item: &MeshItem| (item.mesh.key(), item.world_from_mesh.to_cols_array().map(f32::to_bits));
        let members: Vec<_> = group.iter().map(|(_, item)| member(item)).collect();
        let key = BuildHasherDefault::<DefaultHasher>::default()
            .hash_one((origin.to_array().map(f32::to_bits), members));
        let mesh = before.merged.get(&key).cloned().unwrap_or_else(|| {
            let mut mesh = MeshData::default();
            let cell_from_world = Affine3A::from_translation(-origin);
            group.iter().for_each(|(_, item)| {
                append(&mut mesh, &item.mesh, &(cell_from_world * item.world_from_mesh))
            });
            Arc::new(mesh.into())
        });
        self.merged.insert(key, mesh.clone());
        let item =
            MeshItem { mesh, world_from_mesh: Affine3A::from_translation(origin), ..group[0].1.clone() };
        self.meshes.push((item, group.iter().map(|(bounds, _)| *bounds).collect()));
    }
}

/// Which of its attributes a mesh has.
fn attributes(mesh: &Mesh) -> [bool; 4] {
    [mesh.normals.is_empty(), mesh.uvs.is_empty(), mesh.glow_uvs.is_empty(), mesh.colours.is_empty()]
}

fn append(all: &mut MeshData, mesh: &MeshData, by: &Affine3A) {
    all.append_bare(mesh, by);
    let for_normals = by.matrix3.inverse().transpose();
    all.normals.extend(mesh.normals.iter().map(|&normal| (for_normals * normal).normalize_or(Vec3::Y)));
    all.uvs.extend(&mesh.uvs);
    all.glow_uvs.extend(&mesh.glow_uvs);
    all.colours.extend(&mesh.colours);
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec4, vec3};

    use super::*;
    use crate::geometry::primitives;
    use crate::render::Finish;

    /// Boxes of many sizes, turned, sheared by their scale, and every other one mirrored.
    fn boxes() -> Vec<MeshItem> {
        let item = |n: usize| {
            let (scale, at) =
                (vec3([1.0, -2.0][n % 2], 0.5, 1.0), vec3((n % 30) as f32, 0.0, (n / 30) as f32) * 5.0);
            MeshItem {
                mesh: Arc::new(primitives::cuboid(vec3(1.0, 1.0 + n as f32 * 0.001, 1.0)).into()),
                world_from_mesh: Affine3A::from_scale_rotation_translation(
                    scale,
                    Quat::from_rotation_z(n as f32),
                    at,
                ),
                finish: Finish::Paint { colour: Vec4::ONE, double_sided: false },
                outlined: false,
            }
        };
        (0..900).map(item).collect()
    }

    #[test]
    fn merged_boxes_keep_their_volume_and_face_outward() {
        let items = boxes();
        let expected: f32 = items
            .iter()
            .map(|it| it.mesh.bounds().size().y * it.world_from_mesh.matrix3.determinant().abs())
            .sum();
        let scenery = Scenery::new(items, Vec::new(), &Scenery::default());
        assert!(scenery.meshes.len() < 200);
        let mut volume = 0.0;
        for (item, _) in scenery.meshes.iter() {
            for (index, triangle) in item.mesh.triangles.iter().enumerate() {
                let [a, b, c] = item.mesh.corners(index);
                volume += a.dot(b.cross(c)) / 6.0 * item.world_from_mesh.matrix3.determinant().abs();
                assert!(
                    (b - a).cross(c - a).normalize().dot(item.mesh.normals[triangle[0] as usize]) > 0.999
                );
            }
        }
        assert!((volume / expected - 1.0).abs() < 1e-3, "{volume} against {expected}");
    }

    #[test]
    fn moving_one_box_merges_one_cell_again() {
        let (mut items, before) = (boxes(), Scenery::new(boxes(), Vec::new(), &Scenery::default()));
        items[465].world_from_mesh.translation.x += 0.01;
        let after = Scenery::new(items, Vec::new(), &before);
        let is_new = |mesh: &&Arc<Mesh>| !before.merged.values().any(|old| Arc::ptr_eq(old, mesh));
        assert_eq!(after.merged.values().filter(is_new).count(), 1);
    }
}
