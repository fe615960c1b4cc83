//! Where a clip's floor is put for one foot.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::geometry::{PortableMath, Pose};

/// A plane in the world, with a point and a heading on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// The point under the ankle.
    pub origin: Vec3,
    /// In radians about Y.
    pub(super) yaw: f32,
    /// The rise for each metre along X and Z.
    pub(super) slope: Vec2,
}

impl Place {
    pub(super) fn normal(&self) -> Vec3 {
        Vec3::new(-self.slope.x, 1.0, -self.slope.y).normalize()
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_arc(Vec3::Y, self.normal()) * Quat::from_rotation_y(self.yaw)
    }

    /// Carried along by what it lies on.
    pub(super) fn carry(&mut self, motion: &Pose) {
        self.origin = *motion * self.origin;
        if motion.rotation != Quat::IDENTITY {
            let normal = motion.rotation * self.normal();
            self.yaw += yaw_of(motion.rotation);
            self.slope = -normal.xz() / normal.y.max(0.3);
        }
    }
}

pub(super) fn yaw_of(rotation: Quat) -> f32 {
    let front = rotation * Vec3::Z;
    front.x.portable_atan2(front.z)
}

pub(super) fn flat(level: Vec2) -> Vec3 {
    Vec3::new(level.x, 0.0, level.y)
}
