//! The inertia of a set of points.

use glam::{Mat3A, Vec3};

use crate::geometry::SimdVec3;

/// The share of its trace that is added to an inertia's diagonal, so that a straight rope's can be
/// inverted.
pub(crate) const REGULARISATION: f32 = 1e-4;

pub(super) fn outer(a: SimdVec3, b: SimdVec3) -> Mat3A {
    SimdVec3::matrix([a * b.x, a * b.y, a * b.z])
}

/// The inverse inertia tensor times `moment`. `covariance` is the mass-weighted covariance about the centre of
/// mass.
pub(crate) fn inv_inertia_times(moment: SimdVec3, covariance: Mat3A) -> SimdVec3 {
    let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
    let inertia = Mat3A::from_diagonal(Vec3::splat(1.0 + REGULARISATION)) - covariance * (1.0 / trace);
    let turn = if trace > 0.0 && inertia.determinant() > 0.0 { inertia.inverse() * moment } else { moment };
    Some(turn / trace.abs()).filter(|turn| turn.is_finite()).unwrap_or_default()
}
