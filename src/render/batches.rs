//! Groups a draw list into instanced draws. Positions are taken relative to the eye, so that a level
//! far from the origin does not tremble.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};
use three_d::core::{Context, InstanceBuffer, Program};

use super::{DrawList, Finish, MeshItem, WireItem};
use crate::model::Alpha;

/// Items that differ only in place and colour.
pub struct Batch<'a, T> {
    pub first: &'a T,
    pub count: u32,
    /// The three rows of each transform, and each colour.
    buffers: [InstanceBuffer<[f32; 4]>; 4],
}

pub struct Batches<'a> {
    pub opaque: Vec<Batch<'a, MeshItem>>,
    /// In the order of drawing.
    pub translucent: Vec<Batch<'a, MeshItem>>,
    pub wires: Vec<Batch<'a, WireItem>>,
}

impl<'a, T> Batch<'a, T> {
    fn new(context: &Context, eye: Vec3, items: &[&'a T], instance: impl Fn(&T) -> (Affine3A, Vec4)) -> Self {
        let mut columns: [Vec<[f32; 4]>; 4] = Default::default();
        for (transform, colour) in items.iter().map(|item| instance(item)) {
            let rows = Mat4::from(Affine3A::from_translation(-eye) * transform).transpose();
            for (column, value) in columns.iter_mut().zip([rows.x_axis, rows.y_axis, rows.z_axis, colour]) {
                column.push(value.into());
            }
        }
        let buffers = columns.map(|data| InstanceBuffer::new_with_data(context, &data));
        Self { first: items[0], count: items.len() as u32, buffers }
    }

    pub fn bind(&self, program: &Program) {
        for (name, buffer) in ["row0", "row1", "row2", "tint"].into_iter().zip(&self.buffers) {
            if program.requires_attribute(name) {
                program.use_instance_attribute(name, buffer);
            }
        }
    }
}

impl MeshItem {
    pub(super) fn is_mirrored(&self) -> bool {
        self.world_from_mesh.matrix3.determinant() < 0.0
    }

    fn tint(&self) -> Vec4 {
        match &self.finish {
            Finish::Surface(appearance) => appearance.colour,
            Finish::Paint { colour, .. } | Finish::Glass(colour) => *colour,
            Finish::Vertices | Finish::Slope { .. } => Vec4::ONE,
        }
    }

    fn batch_key(&self) -> impl Hash + Eq + use<> {
        let variety = match &self.finish {
            Finish::Surface(appearance) => Arc::as_ptr(appearance) as usize,
            Finish::Paint { double_sided, .. } => usize::from(*double_sided),
            Finish::Slope { least_y, .. } => least_y.to_bits() as usize,
            Finish::Vertices | Finish::Glass(_) => 0,
        };
        (self.mesh.key(), std::mem::discriminant(&self.finish), variety, self.is_mirrored(), self.outlined)
    }
}

/// Groups in the order of their first members, so that the picture does not depend on a hash.
fn grouped<'a, T, K: Hash + Eq>(
    items: impl Iterator<Item = &'a T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<&'a T>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for item in items {
        let place = *places.entry(key(item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

impl<'a> Batches<'a> {
    pub fn new(context: &Context, list: &'a DrawList) -> Self {
        let eye = list.sight.eye;
        let (mut opaque, mut blended, mut glass) = (Vec::new(), Vec::new(), Vec::new());
        for item in list.meshes.iter().filter(|item| !item.mesh.triangles.is_empty()) {
            match &item.finish {
                Finish::Glass(_) => glass.push(item),
                Finish::Surface(appearance) if appearance.alpha == Alpha::Blend => blended.push(item),
                _ => opaque.push(item),
            }
        }
        let distance = |item: &MeshItem| {
            item.world_from_mesh.transform_point3(item.mesh.bounds().centre()).distance(eye)
        };
        blended.sort_by(|a, b| distance(b).total_cmp(&distance(a)));

        let meshes =
            |items: &[&'a MeshItem]| Batch::new(context, eye, items, |it| (it.world_from_mesh, it.tint()));
        let merged = |items: Vec<&'a MeshItem>| grouped(items.into_iter(), MeshItem::batch_key);
        let wires = list.wires.iter().filter(|item| !item.wire.segments.is_empty());
        Self {
            opaque: merged(opaque).iter().map(|items| meshes(items)).collect(),
            translucent: (blended.chunk_by(|a, b| a.batch_key() == b.batch_key()).map(meshes))
                .chain(merged(glass).iter().map(|items| meshes(items)))
                .collect(),
            wires: grouped(wires, |it| (it.wire.key(), it.width.to_bits(), it.hidden.to_bits()))
                .iter()
                .map(|items| Batch::new(context, eye, items, |it| (it.world_from_wire, it.colour)))
                .collect(),
        }
    }
}
