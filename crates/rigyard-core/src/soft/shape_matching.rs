//! Shape matching: pulls each piece toward the rigid and linear fits of its rest shape.

use glam::{Mat3A, Quat};

use super::inertia::{REGULARISATION, inv_inertia_times, outer};
use super::particles::Particles;
use crate::def::soft_mesh::net::Net;
use crate::geometry::SimdVec3;

/// The most that the fitted rotation changes in a substep, in radians.
const MAX_TURN: f32 = 0.5;

/// The shares of the way to their goal positions that points move in a substep: for the rigid fit, which
/// only turns the rest shape, and for the linear fit, which also scales and shears it.
#[derive(Clone, Copy)]
pub(crate) struct ShapeMatching {
    pub rigid: f32,
    pub linear: f32,
}

/// `rotation` is the piece's fit, which is carried from one substep to the next.
pub(crate) fn solve(
    net: &Net,
    piece: &[u32],
    rotation: &mut Quat,
    particles: &mut Particles,
    shares: ShapeMatching,
) {
    let mut rest_covariance = Mat3A::ZERO;
    let (first, home) = (particles.at(piece[0]), SimdVec3::from(net.rest(piece[0])));
    let (mut mass, mut centre, mut rest_centre, mut covariance) =
        (0.0, SimdVec3::ZERO, SimdVec3::ZERO, Mat3A::ZERO);
    for &index in piece {
        let point = &net.points[index as usize];
        let (now, rest) = ((particles.at(index) - first) * point.mass, SimdVec3::from(point.rest) - home);
        mass += point.mass;
        centre += now;
        rest_centre += rest * point.mass;
        covariance += outer(now, rest);
        rest_covariance += outer(rest * point.mass, rest);
    }
    (centre, rest_centre) = (centre / mass, rest_centre / mass);
    covariance -= outer(centre * mass, rest_centre);
    rest_covariance -= outer(rest_centre * mass, rest_centre);
    // Newton's method extracts the rotation. An unconverged fit would act as a torque from nowhere.
    for _ in 0..2 {
        let m = covariance * Mat3A::from_quat(*rotation).transpose();
        let moment = SimdVec3::new(m.y_axis.z - m.z_axis.y, m.z_axis.x - m.x_axis.z, m.x_axis.y - m.y_axis.x);
        let turn = inv_inertia_times(moment, (m + m.transpose()) * 0.5).clamp_length_max(MAX_TURN);
        *rotation = (Quat::from_vec4((turn * 0.5).extend(1.0)) * *rotation).normalize();
    }
    let turn = Mat3A::from_quat(*rotation);
    // Along an axis in which a flat piece has no extent, the linear fit falls back on the rotation.
    let scale = 1.0 / (rest_covariance.x_axis.x + rest_covariance.y_axis.y + rest_covariance.z_axis.z);
    let linear = (covariance * scale + turn * REGULARISATION)
        * (rest_covariance * scale + Mat3A::IDENTITY * REGULARISATION).inverse();
    let linear = if linear.is_finite() { linear } else { turn };
    let pull = turn * shares.rigid + linear * shares.linear;
    for &index in piece.iter().filter(|&&index| particles.inv_mass[index as usize] > 0.0) {
        let out = particles.at(index) - first - centre;
        let rest = SimdVec3::from(net.rest(index)) - home - rest_centre;
        particles.travel[index as usize] += pull * rest - out * (shares.rigid + shares.linear);
    }
}
