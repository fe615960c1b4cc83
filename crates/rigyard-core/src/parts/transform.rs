use glam::{Affine3A, DQuat, EulerRot, Quat, Vec3};

use super::field::section;
use crate::geometry::Trs;

settings! {
    /// Where an object is, relative to its parent.
    #[derive(Copy)]
    pub struct Transform {
        /// Where it starts, relative to its parent.
        position: Vec3 = Vec3::ZERO => POSITION,
        /// Turns about Z, then X, then Y.
        rotation: Vec3 = Vec3::ZERO => ANGLE,
        /// Scales its look, its colliders and its children. A negative value mirrors.
        scale: Vec3 = Vec3::ONE => SCALE,
    }
}
section!(Transform, "transform");

pub fn quat_from_degrees(degrees: Vec3) -> Quat {
    let radians = degrees.as_dvec3().map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z).as_quat()
}

pub fn degrees_from_quat(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    let degrees = glam::dvec3(x, y, z).map(f64::to_degrees).as_vec3();
    rounded(degrees, 1e4)
}

/// Rounds away float noise, so that files and fields show 0.3 and not 0.30000001.
pub fn rounded(vector: Vec3, per_unit: f64) -> Vec3 {
    ((vector.as_dvec3() * per_unit).round() / per_unit).as_vec3() + Vec3::ZERO
}

impl Transform {
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }

    /// The nearest transform to `affine`. Shear is lost.
    pub fn from_affine(affine: &Affine3A) -> Self {
        let (pose, stretch) = crate::geometry::split_affine(affine);
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        let digits = if scale.abs().min_element() < 0.1 { 1e9 } else { 1e5 };
        Self {
            position: rounded(pose.translation, 1e5),
            rotation: degrees_from_quat(pose.rotation),
            scale: rounded(scale, digits),
        }
    }

    pub fn trs(&self) -> Trs {
        Trs { translation: self.position, rotation: quat_from_degrees(self.rotation), scale: self.scale }
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, quat_from_degrees(self.rotation), self.position)
    }
}
