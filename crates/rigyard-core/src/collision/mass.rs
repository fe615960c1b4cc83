//! The mass properties of bodies.
//!
//! parry finds principal axes with the system's `acos` and `cos`, which differ between platforms. So hulls and sums
//! are worked out here.

use glam::{DMat3, DVec3, Quat, Vec3};
use parry3d::mass_properties::MassProperties;
use parry3d::shape::{ConvexPolyhedron, SharedShape};

use crate::geometry::{Bounds, Pose};
use crate::parts::{Dynamics, quat_from_degrees};

/// A body with no solid collider weighs and spins as a ball of this radius, in metres.
pub(super) const BARE_BODY_RADIUS: f32 = 0.1;
/// Flat triangle meshes weigh as if this thick, in metres.
const SHEET_THICKNESS: f32 = 0.02;
/// Each sweep about squares the error.
const JACOBI_SWEEPS: usize = 6;

pub fn mass_of(shape: &SharedShape, density: f32) -> MassProperties {
    if let Some(hull) = shape.as_convex_polyhedron() {
        return mass_of_hull(hull, density);
    }
    if shape.as_trimesh().is_none() {
        return shape.mass_properties(density);
    }
    // Art meshes are seldom closed, so they have no volume of their own.
    let bounds = Bounds::from(shape.compute_local_aabb());
    let half = bounds.size().max(Vec3::splat(SHEET_THICKNESS)) * 0.5;
    MassProperties::from_cuboid(density, half).transform_by(&Pose::from_translation(bounds.centre()))
}

/// A sum over the tetrahedra between its faces and a point inside.
fn mass_of_hull(hull: &ConvexPolyhedron, density: f32) -> MassProperties {
    let (points, triangles) = hull.to_trimesh();
    let origin = points.iter().map(|it| it.as_dvec3()).sum::<DVec3>() / points.len() as f64;
    let (mut mass, mut moment, mut covariance) = (0.0, DVec3::ZERO, DMat3::ZERO);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|at| points[at as usize].as_dvec3() - origin);
        // Signed, since parry merges faces that are nearly flush, and a fan over one can fold back.
        let (own, sum) = (a.cross(b).dot(c) / 6.0 * f64::from(density), a + b + c);
        mass += own;
        moment += sum * own / 4.0;
        covariance += (outer(a) + outer(b) + outer(c) + outer(sum)) * own / 20.0;
    }
    if mass <= 0.0 {
        return MassProperties::default();
    }
    let centre = moment / mass;
    with_tensor((origin + centre).as_vec3(), mass as f32, inertia_of(covariance - outer(centre) * mass))
}

/// Both, as one rigid body.
pub fn combined_mass(a: MassProperties, b: MassProperties) -> MassProperties {
    if a.mass() == 0.0 || b.mass() == 0.0 {
        return if a.mass() == 0.0 { b } else { a };
    }
    let mass = a.mass() + b.mass();
    let centre = a.local_com.lerp(b.local_com, b.mass() / mass);
    let about_centre = |part: MassProperties| {
        let shift = outer((part.local_com - centre).as_dvec3()) * f64::from(part.mass());
        part.reconstruct_inertia_matrix().as_dmat3() + inertia_of(shift)
    };
    with_tensor(centre, mass, about_centre(a) + about_centre(b))
}

/// The principal moments of an inertia tensor, and how their axes are turned. It is Jacobi's method.
pub fn principal_axes(mut tensor: DMat3) -> (Vec3, Quat) {
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * JACOBI_SWEEPS) {
        let (first, second, product) = (tensor.col(p)[p], tensor.col(q)[q], tensor.col(q)[p]);
        if product.abs() <= (first.abs() + second.abs()) * 1e-12 {
            continue;
        }
        let ratio = (second - first) / (2.0 * product);
        let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let (cosine, mut turn) = ((tangent * tangent + 1.0).sqrt().recip(), DMat3::IDENTITY);
        (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cosine, -tangent * cosine);
        (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tangent * cosine, cosine);
        (tensor, axes) = (turn.transpose() * tensor * turn, axes * turn);
    }
    (tensor.diagonal().as_vec3().max(Vec3::ZERO), Quat::from_mat3(&axes.as_mat3()).normalize())
}

fn with_tensor(centre: Vec3, mass: f32, tensor: DMat3) -> MassProperties {
    let (moments, axes) = principal_axes(tensor);
    MassProperties::with_principal_inertia_frame(centre, mass, moments, axes)
}

fn outer(it: DVec3) -> DMat3 {
    DMat3::from_cols(it * it.x, it * it.y, it * it.z)
}

fn inertia_of(covariance: DMat3) -> DMat3 {
    DMat3::IDENTITY * covariance.diagonal().element_sum() - covariance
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hulls_and_their_sums_weigh_as_in_parry() {
        let random = &mut fastrand::Rng::with_seed(3);
        let mut hull = || {
            let shift = Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0;
            let point = |_| shift + Vec3::new(random.f32(), random.f32() * 0.5, random.f32() * 2.0);
            SharedShape::convex_hull(&Vec::from_iter((0..12).map(point))).unwrap()
        };
        for _ in 0..50 {
            let (a, b) = (hull(), hull());
            let (one, other) = (mass_of(&a, 700.0), mass_of(&b, 300.0));
            let sum = a.mass_properties(700.0) + b.mass_properties(300.0);
            for (ours, theirs) in [(one, a.mass_properties(700.0)), (combined_mass(one, other), sum)] {
                assert!((ours.mass() / theirs.mass() - 1.0).abs() < 1e-4);
                assert!(ours.local_com.abs_diff_eq(theirs.local_com, 1e-4));
                let tolerance = theirs.principal_inertia().max_element() * 1e-3;
                let [ours, theirs] = [ours, theirs].map(|it| it.reconstruct_inertia_matrix());
                assert!(ours.abs_diff_eq(theirs, tolerance), "{ours} against {theirs}");
            }
        }
    }
}
