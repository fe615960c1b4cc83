//! All that a soft mesh is cooked from.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::net::volume_of;
use super::skin::WearerMesh;
use crate::geometry::{Bounds, Mesh, MeshData, nets};
use crate::parts::{Extent, SoftBody, Worn};

/// A suggested cage has about this many points.
const CAGE_POINTS: f32 = 1500.0;

#[derive(Clone, Debug, PartialEq)]
pub enum SoftSource {
    Surfaces(Vec<Arc<Mesh>>),
    /// Along X.
    Rope {
        length: f32,
        radius: f32,
        segments: u32,
    },
}

/// All that a net is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub source: SoftSource,
    /// From the mesh's units to the body's own axes, in metres.
    pub stretch: Mat3,
    /// The size of a generated mesh. Its edits are keyed by shares of this, so they outlast a resize.
    pub generated: Option<Vec3>,
    pub settings: SoftBody,
    /// Of a worn cloth: its own mesh, and then the others of its wearer. Empty for any other body.
    pub wearer: Vec<WearerMesh>,
}

impl Recipe {
    pub(super) fn worn(&self) -> Option<&Worn> {
        self.settings.worn.as_ref().filter(|_| !self.wearer.is_empty())
    }

    pub fn extent(&self) -> Extent {
        let mut all = MeshData::default();
        match &self.source {
            SoftSource::Surfaces(surfaces) => {
                surfaces
                    .iter()
                    .for_each(|mesh| all.append_bare(mesh, &glam::Affine3A::from_mat3(self.stretch)));
            }
            &SoftSource::Rope { length, radius, .. } => {
                nets::tube(&mut all, &nets::line(length * self.stretch.x_axis.length(), 1), radius);
            }
        }
        let area = (0..all.triangles.len()).map(|triangle| area_of(all.corners(triangle))).sum::<f32>();
        let length = Bounds::of(all.positions.iter().copied()).size().max_element().max(0.0);
        let volume = volume_of(&all.triangles, |point| all.positions[point as usize]).abs();
        // A sheet counts as a slab a hundredth as thick as it is long.
        Extent { length, area, volume: volume.max(area * length * 0.01) }
    }

    /// A spacing that gives a cage which runs in real time, in metres.
    pub fn suggested_spacing(&self) -> f32 {
        crate::parts::two_figures((self.extent().area / CAGE_POINTS).sqrt().clamp(1e-4, 1e5))
    }
}

pub(crate) fn area_of([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() * 0.5
}
