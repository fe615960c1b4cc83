//! Linear blend skinning of single points, and the meshes that a worn cloth is cooked from.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A, Vec4};

use crate::geometry::{Mesh, Skin};

/// A worn cloth's own mesh, or another of its wearer. Its joints are those of its skin, and then its own node.
#[derive(Clone, Debug, PartialEq)]
pub struct WearerMesh {
    pub surfaces: Vec<Arc<Mesh>>,
    pub skin: Option<Arc<Skin>>,
    /// Into the units of the cloth's mesh, at rest.
    pub cloth_from_mesh: Affine3A,
}

/// One joint's part in placing a point. A sum of them, and so a mean of skinned points, is skinned exactly.
#[derive(Clone, Copy)]
pub(super) struct SkinTerm {
    pub joint: u32,
    /// The point's place in the bind pose and 1, both times the joint's weight.
    pub weighted: Vec4,
}

impl WearerMesh {
    pub(super) fn joint_count(&self) -> u32 {
        self.skin.as_ref().map_or(0, |skin| skin.mesh_from_bind.len() as u32) + 1
    }

    /// The terms that move a place of the rest pose as a blend of some vertices of a surface moves.
    pub(super) fn terms(&self, surface: u32, blend: &[(u32, f32)], place: Vec3) -> Vec<SkinTerm> {
        let rigid = || vec![SkinTerm { joint: self.joint_count() - 1, weighted: place.extend(1.0) }];
        let Some(skin) = &self.skin else { return rigid() };
        let of_vertex = |&(vertex, share): &(u32, f32)| {
            let weights = &skin.weights[surface as usize][vertex as usize];
            weights.iter().map(move |&(joint, weight)| (joint, weight * share))
        };
        let weights: Vec<_> = blend.iter().flat_map(of_vertex).filter(|(_, weight)| *weight > 0.0).collect();
        let (total, mut at_rest) = (weights.iter().map(|(_, weight)| weight).sum::<f32>(), Affine3A::ZERO);
        for &(joint, weight) in &weights {
            let mesh_from_bind = &skin.mesh_from_bind[joint as usize];
            at_rest.matrix3 += mesh_from_bind.matrix3 * (weight / total);
            at_rest.translation += mesh_from_bind.translation * (weight / total);
        }
        let bound = at_rest.inverse().transform_point3(place).extend(1.0);
        if !bound.is_finite() {
            return rigid();
        }
        weights
            .iter()
            .map(|&(joint, weight)| SkinTerm { joint, weighted: bound * (weight / total) })
            .collect()
    }
}

/// The terms of many points, as compressed sparse rows.
#[derive(Default)]
pub(crate) struct SkinnedPoints {
    terms: Vec<SkinTerm>,
    ends: Vec<u32>,
}

impl SkinnedPoints {
    /// Adds a point. Terms of the same joint are merged.
    pub(super) fn push(&mut self, terms: impl IntoIterator<Item = SkinTerm>) {
        let first = self.terms.len();
        for term in terms {
            match self.terms[first..].iter_mut().find(|known| known.joint == term.joint) {
                Some(known) => known.weighted += term.weighted,
                None => self.terms.push(term),
            }
        }
        self.ends.push(self.terms.len() as u32);
    }

    pub(super) fn terms(&self, point: u32) -> &[SkinTerm] {
        let start = point.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.terms[start as usize..self.ends[point as usize] as usize]
    }

    pub(super) fn joints_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.terms.iter_mut().map(|term| &mut term.joint)
    }

    /// Where a point is, from `origin`.
    pub(crate) fn place(&self, point: u32, world_from_bind: &[Affine3A], origin: Vec3) -> Vec3 {
        let moved = |&SkinTerm { joint, weighted }: &SkinTerm| {
            let by = &world_from_bind[joint as usize];
            by.matrix3 * Vec3A::from_vec4(weighted) + (by.translation - Vec3A::from(origin)) * weighted.w
        };
        self.terms(point).iter().map(moved).sum::<Vec3A>().into()
    }
}
