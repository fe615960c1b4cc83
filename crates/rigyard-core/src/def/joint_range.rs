//! The turns that a joint's locks and limits allow, by swing-twist decomposition.

use glam::{Quat, Vec3};

use super::freedoms::{Freedom, Freedoms, TWIST};
use crate::geometry::PortableMath;
use crate::geometry::wrapped_angle;

impl Freedoms {
    /// The allowed turn of the near frame, in the far one, that is nearest to `turn`. `None` if `turn` itself is
    /// allowed. Limits on a single component of a swing are not counted.
    pub fn nearest_allowed(&self, turn: Quat) -> Option<Quat> {
        let (pointing, twist) = (turn * Vec3::X, 2.0 * turn.x.portable_atan2(turn.w));
        let kept_pointing = match self.swing.map(|it| (it.cone, it.cone.tilt(pointing))) {
            _ if self.is_locked(4) && self.is_locked(5) => Vec3::X,
            Some((cone, tilt)) if !cone.contains(tilt) => cone.nearest_rim(tilt).direction,
            _ => pointing,
        };
        let kept_twist = match self.axes[TWIST] {
            Freedom::Locked => 0.0,
            Freedom::Free => twist,
            Freedom::Limited(limit) => {
                let (middle, half) = ((limit.min + limit.max) * 0.5, (limit.max - limit.min) * 0.5);
                let offset = wrapped_angle(twist - middle);
                if offset.abs() <= half { twist } else { middle + half.copysign(offset) }
            }
        };
        ((kept_pointing, kept_twist) != (pointing, twist))
            .then(|| swing_to(kept_pointing) * Quat::from_rotation_x(kept_twist))
    }

    /// Whether it keeps its two anchors together.
    pub fn is_pivot(&self) -> bool {
        (0..TWIST).all(|axis| self.is_locked(axis))
    }
}

/// The shortest turn from X to a unit direction. glam's rounds small turns to none.
pub(crate) fn swing_to(direction: Vec3) -> Quat {
    let halfway = glam::Vec4::new(0.0, -direction.z, direction.y, 1.0 + direction.x);
    Quat::from_vec4(halfway.normalize_or(glam::Vec4::Y))
}
