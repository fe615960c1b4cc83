//! What stands still from picture to picture. Its many small meshes are merged, so that a level of
//! ten thousand nodes takes a few hundred draws.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::items::grouped;
use super::{MeshItem, WireItem};
use crate::geometry::{Bounds, Mesh, MeshData, QuickMap};

/// A larger mesh is worth a draw of its own, and would be slow to merge again.
const MOST_TRIANGLES: usize = 2000;
/// A mesh that is in a district this often is instanced.
const INSTANCED: usize = 4;

/// Items with their boxes in the world, in groups that each take one draw.
type Draws<T> = Vec<Vec<(T, Bounds)>>;

#[derive(Debug, Default)]
pub(crate) struct Scenery {
    pub(super) meshes: Draws<MeshItem>,
    pub(super) wires: Draws<WireItem>,
}

/// It is made anew whenever it changes.
impl PartialEq for Scenery {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Scenery {
    pub(crate) fn of<'a>(districts: impl Iterator<Item = &'a District> + Clone) -> Self {
        fn owned<T: Clone>(groups: Vec<Vec<&T>>) -> Vec<Vec<T>> {
            groups.into_iter().map(|group| group.into_iter().cloned().collect()).collect()
        }
        Self {
            meshes: owned(grouped(districts.clone().flat_map(|it| &it.meshes), |(item, _)| item.batch_key())),
            wires: owned(grouped(districts.flat_map(|it| &it.wires), |(item, _)| item.batch_key())),
        }
    }
}

/// A part of the scenery that is merged by itself, so that an edit merges little again, and what is out
/// of view can still be left out.
#[derive(Debug, Default)]
pub(crate) struct District {
    meshes: Vec<(MeshItem, Bounds)>,
    wires: Vec<(WireItem, Bounds)>,
    /// By a hash of their members.
    merged: HashMap<u64, Arc<Mesh>>,
}

impl District {
    /// With nothing merged.
    pub(crate) fn plain(meshes: Vec<MeshItem>, wires: Vec<WireItem>) -> Self {
        fn boxed<T>(items: Vec<T>, bounds: fn(&T) -> Bounds) -> Vec<(T, Bounds)> {
            let boxes: Vec<_> = items.iter().map(bounds).collect();
            items.into_iter().zip(boxes).collect()
        }
        Self {
            meshes: boxed(meshes, MeshItem::bounds),
            wires: boxed(wires, WireItem::bounds),
            ..Self::default()
        }
    }

    /// `origin` is near it, so that a far level keeps its precision. Takes from `before` the merged
    /// meshes whose members are the same.
    pub(crate) fn merged(mut self, origin: Vec3, before: &Self) -> Self {
        let mut uses = QuickMap::<u64, usize>::default();
        self.meshes.iter().for_each(|(item, _)| *uses.entry(item.mesh.key()).or_default() += 1);
        let is_small = |(item, _): &mut (MeshItem, Bounds)| {
            item.mesh.triangles.len() <= MOST_TRIANGLES
                && uses[&item.mesh.key()] < INSTANCED
                && !item.is_blended()
        };
        let small: Vec<_> = self.meshes.extract_if(.., is_small).collect();
        let key = |(item, _): &(MeshItem, Bounds)| {
            (item.look_key(), item.tint().to_array().map(f32::to_bits), attributes(&item.mesh))
        };
        grouped(small.iter(), key).into_iter().for_each(|group| self.merge(&group, origin, before));
        self
    }

    fn merge(&mut self, group: &[&(MeshItem, Bounds)], origin: Vec3, before: &Self) {
        if let [(item, bounds)] = group {
            return self.meshes.push((item.clone(), *bounds));
        }
        let member =
            |item: &MeshItem| (item.mesh.key(), item.world_from_mesh.to_cols_array().map(f32::to_bits));
        let members: Vec<_> = group.iter().map(|(item, _)| member(item)).collect();
        let key = BuildHasherDefault::<DefaultHasher>::default()
            .hash_one((origin.to_array().map(f32::to_bits), members));
        let mesh = before.merged.get(&key).cloned().unwrap_or_else(|| {
            let mut mesh = MeshData::default();
            let local_from_world = Affine3A::from_translation(-origin);
            group.iter().for_each(|(item, _)| {
                append(&mut mesh, &item.mesh, &(local_from_world * item.world_from_mesh))
            });
            Arc::new(mesh.into())
        });
        self.merged.insert(key, mesh.clone());
        let item =
            MeshItem { mesh, world_from_mesh: Affine3A::from_translation(origin), ..group[0].0.clone() };
        self.meshes.push((item, group.iter().map(|(_, bounds)| *bounds).collect()));
    }
}

/// Which of its attributes a mesh has.
fn attributes(mesh: &Mesh) -> [bool; 4] {
    [mesh.normals.is_empty(), mesh.uvs.is_empty(), mesh.glow_uvs.is_empty(), mesh.colours.is_empty()]
}

fn append(all: &mut MeshData, mesh: &MeshData, by: &Affine3A) {
    all.append_with_normals(mesh, by);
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
                finish: Finish::Paint { colour: Vec4::splat((n % 3) as f32), double_sided: false },
                outlined: false,
            }
        };
        (0..900).map(item).collect()
    }

    fn merged(items: Vec<MeshItem>, before: &District) -> District {
        District::plain(items, Vec::new()).merged(Vec3::splat(70.0).with_y(0.0), before)
    }

    #[test]
    fn merged_boxes_keep_their_volume_and_face_outward() {
        let items = boxes();
        let expected: f32 = items
            .iter()
            .map(|it| it.mesh.bounds().size().y * it.world_from_mesh.matrix3.determinant().abs())
            .sum();
        let district = merged(items, &District::default());
        assert_eq!(district.meshes.len(), 3);
        let mut volume = 0.0;
        for (item, _) in &district.meshes {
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
    fn moving_one_box_merges_only_its_colour_again() {
        let (mut items, before) = (boxes(), merged(boxes(), &District::default()));
        items[465].world_from_mesh.translation.x += 0.01;
        let after = merged(items, &before);
        let is_new = |mesh: &&Arc<Mesh>| !before.merged.values().any(|old| Arc::ptr_eq(old, mesh));
        assert_eq!(after.merged.values().filter(is_new).count(), 1);
    }
}
