//! The ground that a foot covers.

use glam::Vec2;

/// A rectangle about the point under an ankle, in X and Z of the rig's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Print {
    pub min: Vec2,
    pub max: Vec2,
}

impl Print {
    pub(super) const EMPTY: Self = Self { min: Vec2::MAX, max: Vec2::MIN };

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn shifted(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub(crate) fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub(super) fn lerp(self, to: Self, share: f32) -> Self {
        Self { min: self.min.lerp(to.min, share), max: self.max.lerp(to.max, share) }
    }

    pub(crate) fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// From the ankle to the farthest corner.
    pub(crate) fn radius(self) -> f32 {
        self.min.abs().max(self.max.abs()).length()
    }

    /// In order round it.
    pub fn corners(self) -> [Vec2; 4] {
        [self.min, Vec2::new(self.max.x, self.min.y), self.max, Vec2::new(self.min.x, self.max.y)]
    }
}
