use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{PortableMath, SimdVec3};

/// A rotation and a translation: all that a rigid body can do.
pub use parry3d::math::Pose;

/// Stretches are rounded to this many parts of their size. Without it, turning an object would
/// change the stretch by rounding noise, and each turn would rebuild the object's collision mesh.
const STRETCH_STEPS: f32 = 1_048_576.0;

/// The nearest rotation to any four numbers. Zeros give none.
pub(crate) fn unit_rotation(rotation: Quat) -> Quat {
    glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

pub fn affine(pose: &Pose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.translation)
}

/// `outer * inner`, in SIMD registers.
#[inline(always)]
pub(crate) fn compose(outer: &Affine3A, inner: &Affine3A) -> Affine3A {
    let ([x, y, z], turn) = (SimdVec3::columns(inner.matrix3), outer.matrix3);
    let translation = turn * SimdVec3::from(inner.translation) + SimdVec3::from(outer.translation);
    Affine3A { matrix3: SimdVec3::matrix([turn * x, turn * y, turn * z]), translation: translation.into() }
}

/// The pose of [`split_affine`].
pub fn rigid_part(transform: &Affine3A) -> Pose {
    pose_on(&axes_of(transform), transform)
}

fn pose_on(axes: &Mat3, transform: &Affine3A) -> Pose {
    Pose::from_parts(transform.translation.into(), Quat::from_mat3(axes).normalize())
}

fn axes_of(transform: &Affine3A) -> Mat3 {
    let linear = Mat3::from(transform.matrix3);
    let y = linear.y_axis.normalize_or(Vec3::Y);
    let z = linear.z_axis.reject_from_normalized(y).normalize_or(y.any_orthonormal_vector());
    Mat3::from_cols(y.cross(z), y, z)
}

/// Splits a transform into a rigid pose and the stretch (scale, shear, mirror) that comes before it.
/// A mirror ends up in the stretch's x, so that the Y axis of a capsule keeps its direction.
pub fn split_affine(transform: &Affine3A) -> (Pose, Mat3) {
    let axes = axes_of(transform);
    let stretch = axes.transpose() * Mat3::from(transform.matrix3);
    let tidy = |column: Vec3| {
        let size = column.abs().max_element();
        if !size.is_normal() {
            return Vec3::ZERO;
        }
        // The power of two nearest to `size`, so that round numbers stay exact.
        let step = f32::from_bits((size * std::f32::consts::SQRT_2).to_bits() & 0x7f80_0000) / STRETCH_STEPS;
        (column / step).round() * step + Vec3::ZERO
    };
    (
        pose_on(&axes, transform),
        Mat3::from_cols(tidy(stretch.x_axis), tidy(stretch.y_axis), tidy(stretch.z_axis)),
    )
}

/// The same turn, between -π and π.
pub fn wrapped_angle(radians: f32) -> f32 {
    use std::f32::consts::{PI, TAU};
    if radians.abs() <= PI { radians } else { (radians + PI).rem_euclid(TAU) - PI }
}

/// A rotation's axis times its angle, the short way round. It keeps its precision for small angles.
pub fn rotation_vector(rotation: Quat) -> Vec3 {
    let (axis, sine) = (rotation.xyz() * rotation.w.signum()).normalize_and_length();
    axis * 2.0 * sine.portable_atan2(rotation.w.abs())
}
