//! A collider's own triangles.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Cloud;
use super::field::{Field, Setting, Visitor};
use super::quantity::POSITION;
use crate::geometry::{Mesh, MeshData, primitives};

/// Shared, so that history and instances do not copy them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Listed", into = "Listed")]
pub struct Triangles(pub Arc<Mesh>);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    points: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
}

impl Triangles {
    pub fn of(mesh: &MeshData) -> Self {
        Self(Arc::new(mesh.welded().into()))
    }
}

impl Default for Triangles {
    fn default() -> Self {
        Self::of(&primitives::cuboid(Vec3::ONE))
    }
}

impl TryFrom<Listed> for Triangles {
    type Error = String;

    fn try_from(Listed { points, faces }: Listed) -> Result<Self, String> {
        match faces.as_flattened().iter().find(|&&index| index as usize >= points.len()) {
            Some(index) => Err(format!("a face has the point {index}, but there are only {}", points.len())),
            None => Ok(Self(Arc::new(MeshData::bare(points, faces).into()))),
        }
    }
}

impl From<Triangles> for Listed {
    fn from(Triangles(mesh): Triangles) -> Self {
        Self { points: mesh.positions.clone(), faces: mesh.triangles.clone() }
    }
}

/// Its points are a field. Where there come to be fewer, the faces that had the rest go.
impl Setting for Triangles {
    fn visit(&mut self, parent: &Field, visitor: &mut Visitor) {
        let field = parent.child("points", "The corners of its triangles. More fit closer and cost more.");
        let before = Cloud::from(&self.0.positions[..]);
        let mut points = before.clone();
        points.visit(&field.measuring(POSITION), visitor);
        if !Arc::ptr_eq(&points, &before) {
            let faces = self
                .0
                .triangles
                .iter()
                .filter(|face| face.iter().all(|&index| (index as usize) < points.len()));
            self.0 = Arc::new(MeshData::bare(points.to_vec(), faces.copied().collect()).into());
        }
    }
}
