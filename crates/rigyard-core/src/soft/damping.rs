//! Damps deformation and leaves rigid motion alone, as in position-based dynamics.

use glam::{Mat3A, Vec3};

use super::constraints::Constraints;
use super::inertia::{inv_inertia_times, outer};
use crate::def::soft_mesh::net::StickKind;
use crate::geometry::SimdVec3;

/// Removes the share `damped` of each piece's non-rigid motion, and then the share `viscous` of that
/// motion's difference along each edge, which is viscosity. Momentum is kept.
pub(crate) fn damp(
    constraints: &Constraints,
    positions: &[Vec3],
    velocities: &mut [Vec3],
    [damped, viscous]: [f32; 2],
) {
    let mut deformations = vec![Vec3::ZERO; if viscous > 0.0 { velocities.len() } else { 0 }];
    for piece in &constraints.pieces {
        let points = || {
            piece.iter().map(|&at| at as usize).map(|at| {
                (
                    constraints.net.points[at].mass,
                    SimdVec3::from(positions[at]),
                    SimdVec3::from(velocities[at]),
                )
            })
        };
        let (mass, centre, drift) = points()
            .fold((0.0, SimdVec3::ZERO, SimdVec3::ZERO), |sum, (mass, at, velocity)| {
                (sum.0 + mass, sum.1 + at * mass, sum.2 + velocity * mass)
            });
        let (centre, drift) = (centre / mass, drift / mass);
        let (moment, covariance) =
            points().fold((SimdVec3::ZERO, Mat3A::ZERO), |sum, (mass, at, velocity)| {
                let lever = at - centre;
                (sum.0 + lever.cross(velocity - drift) * mass, sum.1 + outer(lever * mass, lever))
            });
        let spin = inv_inertia_times(moment, covariance);
        for &at in piece {
            let rigid = drift + spin.cross(SimdVec3::from(positions[at as usize]) - centre);
            velocities[at as usize] = velocities[at as usize].lerp(rigid.into(), damped);
            if let Some(deformation) = deformations.get_mut(at as usize) {
                *deformation = velocities[at as usize] - Vec3::from(rigid);
            }
        }
    }
    let sticks = if viscous > 0.0 { &constraints.net.sticks[..] } else { &[] };
    for stick in sticks.iter().filter(|stick| stick.kind == StickKind::Edge) {
        let [a, b] = stick.ends.map(|end| end as usize);
        let push = (deformations[b] - deformations[a])
            * (viscous / (constraints.inv_mass[a] + constraints.inv_mass[b]).max(f32::MIN_POSITIVE));
        for (end, inv_mass) in
            [(a, constraints.inv_mass[a]), (b, -constraints.inv_mass[b])].into_iter().filter(|it| it.1 != 0.0)
        {
            deformations[end] += push * inv_mass;
            velocities[end] += push * inv_mass;
        }
    }
}
