use glam::{Affine3A, Quat, Vec3};

use super::split_affine;

/// A transform in the three parts that clips animate. It scales, then turns, then moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Trs {
    /// Decomposes `affine`. Any shear is lost.
    pub fn from_affine(affine: &Affine3A) -> Self {
        let (pose, stretch) = split_affine(affine);
        let scale = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
        Self { translation: pose.translation, rotation: pose.rotation, scale }
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}
