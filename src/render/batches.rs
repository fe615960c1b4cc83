//! The instances of each draw, on the GPU. Positions are taken relative to the eye, so that a level
//! far from the origin does not tremble.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use three_d::core::{Context, InstanceBuffer, Program};

use super::plan::Groups;
use super::{DrawList, DrawPlan, MeshItem, WireItem};

/// Items that differ only in place and colour.
pub(crate) struct Batch<'a, T> {
    pub first: &'a T,
    pub count: u32,
    /// The three rows of each transform, and each colour.
    buffers: [InstanceBuffer<[f32; 4]>; 4],
}

pub(crate) struct Batches<'a> {
    pub casters: Vec<Batch<'a, MeshItem>>,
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

    pub(crate) fn bind(&self, program: &Program) {
        for (name, buffer) in ["row0", "row1", "row2", "tint"].into_iter().zip(&self.buffers) {
            if program.requires_attribute(name) {
                program.use_instance_attribute(name, buffer);
            }
        }
    }
}

impl<'a> Batches<'a> {
    pub(crate) fn new(context: &Context, list: &'a DrawList) -> Self {
        let (eye, plan) = (list.sight.eye, DrawPlan::new(list));
        let meshes = |groups: &Groups<'a, MeshItem>| {
            groups
                .iter()
                .map(|items| Batch::new(context, eye, items, |it| (it.world_from_mesh, it.tint())))
                .collect()
        };
        let wire =
            |items: &[&'a WireItem]| Batch::new(context, eye, items, |it| (it.world_from_wire, it.colour));
        Self {
            casters: meshes(&plan.casters),
            opaque: meshes(&plan.opaque),
            translucent: meshes(&plan.translucent),
            wires: plan.wires.iter().map(wire).collect(),
        }
    }
}
