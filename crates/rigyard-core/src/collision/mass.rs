//! The mass properties of bodies.

use glam::Vec3;
use parry3d::mass_properties::MassProperties;
use parry3d::shape::SharedShape;

use crate::geometry::{Bounds, Pose};
use crate::parts::{Dynamics, quat_from_degrees};

/// A body with no solid collider weighs and spins as a ball of this radius, in metres.
pub(super) const BARE_BODY_RADIUS: f32 = 0.1;
/// Flat triangle meshes weigh as if this thick, in metres.
const SHEET_THICKNESS: f32 = 0.02;

pub fn mass_of(shape: &SharedShape, density: f32) -> MassProperties {
    if shape.as_trimesh().is_none() {
        return shape.mass_properties(density);
    }
    // Art meshes are seldom closed, so they have no volume of their own.
    let bounds = Bounds::from(shape.compute_local_aabb());
    let half = bounds.size().max(Vec3::splat(SHEET_THICKNESS)) * 0.5;
    MassProperties::from_cuboid(density, half).transform_by(&Pose::from_translation(bounds.centre()))
}

/// What a body's shapes add up to, with what its settings overrule.
pub(super) fn with_settings(mut sum: MassProperties, dynamics: &Dynamics) -> MassProperties {
    if let Some(mass) = dynamics.mass {
        sum.set_mass(mass, true);
    }
    sum.local_com += dynamics.centre_of_mass;
    dynamics.inertia.map_or(sum, |inertia| {
        let axes = quat_from_degrees(inertia.rotation);
        MassProperties::with_principal_inertia_frame(sum.local_com, sum.mass(), inertia.moments, axes)
    })
}
