//! Morph targets and skinning, on the CPU.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use super::{RenderMesh, Surface};
use rigyard_core::geometry::Skin;

/// How a render mesh changes its shape.
#[derive(Debug)]
pub struct Deformer {
    /// Empty for a render mesh that only morphs.
    pub joints: Vec<SkinJoint>,
    /// The weight of each morph target when no clip sets it.
    pub weights: Vec<f32>,
    /// One for each of the render mesh's surfaces.
    pub surfaces: Vec<BindShape>,
    /// For each joint at rest, from the bind pose into the space of the render mesh.
    pub(super) mesh_from_bind: Vec<Affine3A>,
    pub(super) skin: OnceLock<Arc<Skin>>,
    pub(super) weighted: OnceLock<BTreeSet<u32>>,
}

impl Deformer {
    /// The joints that any vertex follows.
    pub(crate) fn weighted_joints(&self) -> &BTreeSet<u32> {
        let influences = self.surfaces.iter().flat_map(|shape| &shape.influences);
        self.weighted.get_or_init(|| influences.filter(|it| it.weight > 0.0).map(|it| it.joint).collect())
    }

    /// Its skin as the cloth solver takes it. The first call builds it.
    pub(crate) fn skin(&self) -> &Arc<Skin> {
        let weights = |shape: &BindShape| {
            let of = |vertex| shape.influences(vertex).iter().map(|it| (it.joint, it.weight)).collect();
            (0..shape.positions.len()).map(of).collect()
        };
        self.skin.get_or_init(|| {
            let weights = self.surfaces.iter().map(weights).collect();
            Arc::new(Skin { mesh_from_bind: self.mesh_from_bind.clone(), weights })
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SkinJoint {
    /// By its place in the model. `None` if the file's scene leaves it out.
    pub node: Option<usize>,
    pub(crate) joint_from_bind: Affine3A,
}

/// A surface's vertices before anything has moved them.
#[derive(Debug, Default)]
pub struct BindShape {
    pub positions: Vec<Vec3>,
    /// Empty for flat shading.
    pub normals: Vec<Vec3>,
    /// For each morph target, the vertices that it moves.
    pub morphs: Vec<Vec<Shift>>,
    /// Those of each vertex in turn.
    influences: Vec<Influence>,
    /// Where each vertex's influences end. Empty without a skin.
    ends: Vec<usize>,
}

/// What a morph target adds to one vertex at a weight of 1.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub vertex: usize,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A joint's share of a vertex. Those of one vertex add up to 1.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

/// Where a render mesh's joints and node are, and how far it is morphed.
pub struct Posture<'a> {
    /// For each joint, from the bind pose to the space that is wanted.
    pub from_bind: &'a [Affine3A],
    /// Moves the vertices that no joint holds.
    pub from_node: Affine3A,
    pub weights: &'a [f32],
}

impl BindShape {
    /// Gives the next vertex its influences, scaled to add up to 1.
    pub(super) fn bind_next(&mut self, influences: &[Influence]) {
        let total: f32 = influences.iter().map(|influence| influence.weight).sum();
        self.influences.extend(influences.iter().map(|it| Influence { weight: it.weight / total, ..*it }));
        self.ends.push(self.influences.len());
    }

    pub fn influences(&self, vertex: usize) -> &[Influence] {
        let Some(&end) = self.ends.get(vertex) else { return &[] };
        &self.influences[vertex.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// Its positions and normals, morphed and then skinned.
    pub fn posed(&self, posture: &Posture) -> (Vec<Vec3>, Vec<Vec3>) {
        let (mut positions, mut normals) = (self.positions.clone(), self.normals.clone());
        for (shifts, &weight) in self.morphs.iter().zip(posture.weights).filter(|(_, it)| **it != 0.0) {
            for shift in shifts {
                positions[shift.vertex] += shift.position * weight;
                if let Some(normal) = normals.get_mut(shift.vertex) {
                    *normal += shift.normal * weight;
                }
            }
        }
        for (vertex, position) in positions.iter_mut().enumerate() {
            let blend = posture.blend(self.influences(vertex));
            *position = blend.transform_point3(*position);
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = carry_normal(&blend.matrix3, (*normal).into()).into();
            }
        }
        (positions, normals)
    }
}

impl Posture<'_> {
    fn blend(&self, influences: &[Influence]) -> Affine3A {
        if influences.is_empty() {
            return self.from_node;
        }
        let mut blend = Affine3A::ZERO;
        for &Influence { joint, weight } in influences {
            let from_bind = &self.from_bind[joint as usize];
            blend.matrix3 += from_bind.matrix3 * weight;
            blend.translation += from_bind.translation * weight;
        }
        blend
    }

    /// Whether most of the render mesh is turned inside out.
    fn mirrors(&self) -> bool {
        let all =
            if self.from_bind.is_empty() { std::slice::from_ref(&self.from_node) } else { self.from_bind };
        all.iter().filter(|by| by.matrix3.determinant() < 0.0).count() * 2 > all.len()
    }
}

/// By the inverse transpose less its division, so that it stays square to a stretched surface.
fn carry_normal(by: &Mat3A, normal: Vec3A) -> Vec3A {
    let cofactors =
        Mat3A::from_cols(by.y_axis.cross(by.z_axis), by.z_axis.cross(by.x_axis), by.x_axis.cross(by.y_axis));
    (cofactors * normal * cofactors.x_axis.dot(by.x_axis).signum()).normalize_or(Vec3A::Y)
}

impl RenderMesh {
    /// The weight of each morph target when no clip sets it.
    pub fn morph_weights(&self) -> &[f32] {
        self.deformer.as_ref().map_or(&[], |deformer| &deformer.weights)
    }

    /// Its surfaces in a posture, which must have a transform for each joint. `None` if it is rigid.
    pub fn posed(&self, posture: &Posture) -> Option<Vec<Surface>> {
        let mirrors = posture.mirrors();
        let posed = |(surface, shape): (&Surface, &BindShape)| {
            let (positions, normals) = shape.posed(posture);
            let mesh = surface.mesh.reshaped(positions, normals, mirrors);
            Surface { mesh: Arc::new(mesh), appearance: surface.appearance.clone() }
        };
        Some(self.surfaces.iter().zip(&self.deformer.as_ref()?.surfaces).map(posed).collect())
    }
}
