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

    /// A share of the way to another. The rotation goes the short way round.
    pub fn lerp(&self, to: &Self, share: f32) -> Self {
        Self {
            translation: self.translation.lerp(to.translation, share),
            rotation: self.rotation.slerp(to.rotation, share).normalize(),
            scale: self.scale.lerp(to.scale, share),
        }
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}
