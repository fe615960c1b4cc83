//! Aligning, distributing, mirroring and repeating the selection, along the world's axes.

use glam::{Affine3A, UVec3, Vec3};

use super::snapping::{on_grid, onto_grid};
use crate::editor::{Edit, Editor, Staging, poses};
use crate::geometry::Bounds;
use crate::parts::{ObjectId, rounded};
use crate::sim::{Scene, SceneNode};

/// An array may add this many objects.
const MOST_ADDED: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Least,
    Middle,
    Greatest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Array {
    /// Along each axis, with the original.
    pub counts: UVec3,
    /// From each copy to the next, in metres.
    pub steps: Vec3,
}

impl Default for Array {
    fn default() -> Self {
        Self { counts: UVec3::new(5, 1, 1), steps: Vec3::ONE }
    }
}

impl Array {
    /// Copies with about their own width between them, on the grid.
    pub fn spaced_for(self, bounds: Bounds, step: f32) -> Self {
        Self { steps: on_grid(bounds.size() * Vec3::new(2.0, 1.0, 2.0), step).max(Vec3::splat(step)), ..self }
    }

    /// The steps that put the last copy this far from the original, across the floor.
    pub fn reaching(self, far: Vec3, step: Option<f32>) -> Self {
        let gaps = (self.counts.as_vec3() - 1.0).with_y(0.0);
        let steps = on_grid(far / gaps.max(Vec3::ONE), step.unwrap_or(0.01));
        Self {
            steps: Vec3::select(gaps.cmpgt(Vec3::ZERO) & steps.cmpne(Vec3::ZERO), steps, self.steps),
            ..self
        }
    }

    pub fn copies(&self) -> usize {
        self.counts.as_u64vec3().element_product().saturating_sub(1) as usize
    }

    /// How far each copy is from the original.
    pub fn offsets(self) -> impl Iterator<Item = Vec3> {
        let UVec3 { x, z, .. } = self.counts;
        (1..=self.copies() as u32)
            .map(move |nth| UVec3::new(nth % x, nth / x / z, nth / x % z).as_vec3() * self.steps)
    }

    pub(super) fn edit(self, scene: &Scene, objects: &[ObjectId]) -> Result<Edit, String> {
        let each: usize = scene.topmost(objects).into_iter().map(|id| scene.subtree(id).len()).sum();
        match self.copies().saturating_mul(each) {
            0 => Err("Give the array a count above 1".to_owned()),
            1..=MOST_ADDED => {
                let places = self.offsets().map(Affine3A::from_translation).collect();
                Ok(Edit::Many("array", vec![Edit::Repeat { objects: objects.to_vec(), places }]))
            }
            added => Err(format!("The array would add {added} objects, and may add {MOST_ADDED}")),
        }
    }
}

fn boxed<'a>(scene: &'a Scene, objects: &[ObjectId]) -> Vec<(&'a SceneNode, Bounds)> {
    let with_box = |id| Some((scene.node(id)?, Staging::at_rest(scene).bounds_under(&[id])));
    scene.topmost(objects).into_iter().filter_map(with_box).collect()
}

fn shifts<'a>(label: &'static str, moves: impl Iterator<Item = (&'a SceneNode, Vec3)>) -> Edit {
    Edit::Many(label, vec![Edit::SetTransforms(moves.map(|(node, by)| poses::shifted(node, by)).collect())])
}

pub(super) fn align(scene: &Scene, objects: &[ObjectId], axis: usize, edge: Edge) -> Edit {
    let mark = |bounds: Bounds| match edge {
        Edge::Least => bounds.min[axis],
        Edge::Middle => bounds.centre()[axis],
        Edge::Greatest => bounds.max[axis],
    };
    let all = boxed(scene, objects);
    let line = mark(all.iter().map(|it| it.1).collect());
    shifts("align", all.into_iter().map(|(node, bounds)| (node, Vec3::AXES[axis] * (line - mark(bounds)))))
}

/// With equal gaps. The first and the last stay.
pub(super) fn distribute(scene: &Scene, objects: &[ObjectId], axis: usize) -> Edit {
    let mut all = boxed(scene, objects);
    all.sort_by(|a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let span =
        all.first().zip(all.last()).map_or([0.0; 2], |(first, last)| [first.1.min[axis], last.1.max[axis]]);
    let gap = (span[1] - span[0] - all.iter().map(|it| it.1.size()[axis]).sum::<f32>())
        / (all.len() as f32 - 1.0).max(1.0);
    let moves = all.into_iter().scan(span[0], |next, (node, bounds)| {
        let by = *next - bounds.min[axis];
        *next += bounds.size()[axis] + gap;
        Some((node, Vec3::AXES[axis] * by))
    });
    shifts("distribute", moves)
}

pub(super) fn to_grid(scene: &Scene, objects: &[ObjectId], step: f32) -> Edit {
    let moves = boxed(scene, objects).into_iter();
    shifts(
        "move to grid",
        moves
            .map(|(node, bounds)| (node, onto_grid(bounds, node.world_from_object.translation.into(), step))),
    )
}

fn reflection(axis: usize, at: Vec3) -> Affine3A {
    let scale = Vec3::ONE - Vec3::AXES[axis] * 2.0;
    Affine3A::from_translation(at) * Affine3A::from_scale(scale) * Affine3A::from_translation(-at)
}

/// Mirrors the objects where they are.
pub(super) fn flip(scene: &Scene, objects: &[ObjectId], axis: usize) -> Edit {
    let by = reflection(axis, Staging::at_rest(scene).bounds_under(objects).centre());
    let moves = boxed(scene, objects).into_iter().map(|(node, _)| poses::transformed(node, &by));
    Edit::Many("flip", vec![Edit::SetTransforms(moves.collect())])
}

/// Adds a mirror image against their far side.
pub(super) fn mirror(scene: &Scene, objects: &[ObjectId], axis: usize) -> Edit {
    let places = vec![reflection(axis, Staging::at_rest(scene).bounds_under(objects).max)];
    Edit::Many("mirror", vec![Edit::Repeat { objects: objects.to_vec(), places }])
}

impl Editor {
    /// A duplicate of the last duplicate is as far from it as that was moved and turned from its own original.
    pub(in crate::editor) fn duplicate(&mut self) {
        let scene = self.scene().clone();
        let objects = scene.topmost(self.selection());
        let last = &self.open.level.last_copies;
        let offset = last
            .first()
            .filter(|_| last.iter().map(|pair| pair[0]).eq(objects.iter().copied()))
            .and_then(|pair| {
                let [copy, original] =
                    [scene.node(pair[0])?, scene.node(pair[1])?].map(|it| it.world_from_object);
                let is_turned = !copy.matrix3.abs_diff_eq(original.matrix3, 1e-5);
                let step = Affine3A::from_translation(rounded(
                    (copy.translation - original.translation).into(),
                    1e4,
                ));
                Some(if is_turned { copy * original.inverse() } else { step })
                    .filter(|it| it.is_finite() && *it != Affine3A::IDENTITY)
            });
        let edit = match offset {
            Some(offset) => Edit::Repeat { objects: objects.clone(), places: vec![offset] },
            None => Edit::Duplicate(objects.clone()),
        };
        if self.edit(&edit) {
            let mut pairs: Vec<_> =
                self.selection().iter().zip(objects).map(|(&copy, original)| [copy, original]).collect();
            pairs.sort_by_key(|pair| self.scene().index_of(pair[0]));
            self.open.level.last_copies = pairs;
        }
    }
}
