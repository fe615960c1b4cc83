//! The shapes that a compound is made of, and how far a convex shape stands off a mesh.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};

use super::envelope::stray_point;
use super::search::{cheapest, least_thickness};
use super::{ArtMesh, OrientedBox, Rod};
use crate::geometry::{Bounds, MeshData, PortableMath, Pose, SimdVec3, Solid, affine};

/// Points tried along each side of a shape's box, to find a hollow that it fills.
const LATTICE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Box(OrientedBox),
    Cylinder(Rod),
    Capsule(Rod),
}

impl Primitive {
    /// No thinner than contacts need.
    pub(super) fn thickened(self) -> Self {
        let thick = |rod: Rod| {
            let least = least_thickness(rod.height.max(rod.radius * 2.0));
            Rod { radius: rod.radius.max(least * 0.5), height: rod.height.max(least), ..rod }
        };
        match self {
            Self::Box(it) => Self::Box(OrientedBox {
                size: it.size.max(Vec3::splat(least_thickness(it.size.max_element()))),
                ..it
            }),
            Self::Cylinder(rod) => Self::Cylinder(thick(rod)),
            Self::Capsule(rod) => Self::Capsule(thick(rod)),
        }
    }

    pub(super) fn volume(&self) -> f32 {
        match *self {
            Self::Box(it) => it.size.element_product(),
            Self::Cylinder(Rod { radius, height, .. }) => PI * radius * radius * height,
            Self::Capsule(Rod { radius, height, .. }) => PI * radius * radius * (height - radius * 2.0 / 3.0),
        }
    }

    fn pose(&self) -> Pose {
        match *self {
            Self::Box(it) => Pose::from_parts(it.centre, it.rotation),
            Self::Cylinder(rod) | Self::Capsule(rod) => {
                Pose::from_parts(rod.centre, Quat::from_rotation_arc(Vec3::Y, rod.axis))
            }
        }
    }

    fn solid(&self) -> Solid {
        match *self {
            Self::Box(it) => Solid::Box { half: it.size * 0.5 },
            Self::Cylinder(Rod { radius, height, .. }) => {
                Solid::Cylinder { radius, half_height: height * 0.5 }
            }
            Self::Capsule(Rod { radius, height, .. }) => {
                Solid::Capsule { radius, half_segment: (height * 0.5 - radius).max(0.0) }
            }
        }
    }

    /// Zero inside it.
    pub(super) fn distance(&self, point: Vec3) -> f32 {
        let local = self.pose().inverse_transform_point(point).abs();
        let aside = local.x.portable_hypot(local.z);
        match *self {
            Self::Box(it) => (local - it.size * 0.5).max(Vec3::ZERO).length(),
            Self::Cylinder(rod) => {
                (aside - rod.radius).max(0.0).portable_hypot((local.y - rod.height * 0.5).max(0.0))
            }
            Self::Capsule(rod) => (aside.portable_hypot((local.y - rod.height * 0.5 + rod.radius).max(0.0))
                - rod.radius)
                .max(0.0),
        }
    }

    pub(super) fn blocks(&self, origin: Vec3, direction: Vec3) -> bool {
        let ray = parry3d::query::Ray::new(origin, direction);
        self.solid().shape().is_some_and(|shape| shape.intersects_ray(&self.pose(), &ray, f32::MAX))
    }

    pub(super) fn touches(&self, other: &Self, within: f32) -> bool {
        let Some((a, b)) = self.solid().shape().zip(other.solid().shape()) else { return false };
        parry3d::query::distance(&self.pose(), &*a, &other.pose(), &*b)
            .is_ok_and(|apart| apart.distance <= within)
    }

    fn surface(&self) -> MeshData {
        let mut surface = MeshData::default();
        surface.append_bare(&self.solid().surface(), &affine(&self.pose()));
        surface
    }

    fn inner_points(&self) -> impl Iterator<Item = Vec3> {
        let pose = self.pose();
        lattice(self.solid().bounds())
            .map(move |point| pose * point)
            .filter(|&point| self.distance(point) == 0.0)
    }

    pub(super) fn is_within(&self, art_mesh: &ArtMesh, tolerance: f32) -> bool {
        is_within(art_mesh, &self.surface(), self.inner_points(), tolerance)
    }

    pub(super) fn widest_gap(&self, art_mesh: &ArtMesh, tolerance: f32) -> Option<(Vec3, f32)> {
        widest_gap(art_mesh, &self.surface(), self.inner_points(), tolerance)
    }
}

pub(super) fn lattice(bounds: Bounds) -> impl Iterator<Item = Vec3> {
    (0..LATTICE.pow(3)).map(move |at| {
        let cell =
            vec3((at % LATTICE) as f32, (at / LATTICE % LATTICE) as f32, (at / LATTICE / LATTICE) as f32);
        bounds.min + bounds.size() * (cell + 0.5) / LATTICE as f32
    })
}

/// Whether a convex shape, given by its surface and some points inside it, fills no air that is farther than
/// `tolerance` from a mesh.
pub(super) fn is_within(
    art_mesh: &ArtMesh,
    surface: &MeshData,
    inner: impl Iterator<Item = Vec3>,
    tolerance: f32,
) -> bool {
    let corners = surface.positions.iter().copied().step_by(surface.positions.len() / 32 + 1);
    corners.chain(inner).all(|point| art_mesh.gap_at(point, tolerance) <= tolerance)
        && stray_on(art_mesh, surface, tolerance).is_none()
}

/// For one that does: a point deep in that air, and the gap there.
pub(super) fn widest_gap(
    art_mesh: &ArtMesh,
    surface: &MeshData,
    inner: impl Iterator<Item = Vec3>,
    tolerance: f32,
) -> Option<(Vec3, f32)> {
    let measured = |point| (point, art_mesh.gap_at(point, tolerance));
    let widest = |points: &mut dyn Iterator<Item = Vec3>| cheapest(points.map(measured), |it| -it.1);
    let middle = surface.positions.iter().sum::<Vec3>() / surface.positions.len() as f32;
    let mut corners = surface.positions.iter().map(|corner| corner.lerp(middle, 1e-3));
    let found = widest(&mut { inner }).filter(|it| it.1 > tolerance);
    let found = found.or_else(|| widest(&mut corners).filter(|it| it.1 > tolerance));
    found.or_else(|| stray_on(art_mesh, surface, tolerance).map(measured))
}

fn stray_on(art_mesh: &ArtMesh, surface: &MeshData, tolerance: f32) -> Option<Vec3> {
    let signed = |point: SimdVec3| {
        let (away, triangle) = art_mesh.nearest_corners(point);
        (if away > tolerance * 0.9 && !art_mesh.is_air(point.into()) { -away } else { away }, triangle)
    };
    let stray = |index| stray_point(&surface.corners(index).map(SimdVec3::from), tolerance, signed);
    (0..surface.triangles.len()).find_map(stray).map(Vec3::from)
}
