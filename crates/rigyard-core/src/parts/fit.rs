use super::field::section;
use super::field::{Field, Setting, Visitor};
use super::quantity::to_digits;
use crate::geometry::Mesh;
use glam::Vec3;
use serde::{Deserialize, Serialize};

settings! {
    /// How colliders are fitted to meshes.
    pub struct FitSettings {
        /// How far a best fit may stray from the mesh. Too low and everything becomes many hulls or
        /// triangles; too high and everything becomes a ball.
        tolerance: f32 = 0.05 => SIZE,
        /// The most corners that a hull may have. Too few and it is blunt; each one costs time.
        vertices: u32 = 32 => VERTICES,
        /// The most pieces that a decomposition or a compound may have. Too few and hollows fill in; each one costs time.
        pieces: u32 = 12 => PIECES,
    }
}
section!(FitSettings, "fit");

/// The kind of collider to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FitKind {
    /// The cheapest of the others that is within the tolerance.
    Best,
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Hull,
    Decomposition,
    /// A few boxes, capsules and cylinders.
    Compound,
    /// Fewer triangles.
    Simplified,
}

/// What a collider was fitted to, so that a mesh which has since changed can be told.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FitRecord {
    pub kind: FitKind,
    /// The mesh's box, in its own units.
    pub min: Vec3,
    pub max: Vec3,
    /// Tells of a change inside the box, such as a new window.
    pub area: f32,
}

/// It is no setting, and so has no fields to show.
impl Setting for Option<FitRecord> {
    fn visit(&mut self, _: &Field, _: &mut Visitor) {}
}

impl FitRecord {
    pub fn of(kind: FitKind, mesh: &Mesh) -> Self {
        let areas = (0..mesh.triangles.len() as u32).map(|index| f64::from(mesh.triangle(index).area()));
        let [min, max] = [mesh.bounds().min, mesh.bounds().max].map(|corner| corner.map(|x| to_digits(x, 6)));
        Self { kind, min, max, area: to_digits(areas.sum::<f64>() as f32, 5) }
    }

    /// Whether a mesh is still the one that was fitted, but for the rounding of a new export.
    pub fn is_of(&self, mesh: &Mesh) -> bool {
        let (now, slack) = (Self::of(self.kind, mesh), (self.max - self.min).max_element() * 1e-3);
        now.min.abs_diff_eq(self.min, slack)
            && now.max.abs_diff_eq(self.max, slack)
            && (now.area - self.area).abs() <= self.area * 2e-3
    }
}
