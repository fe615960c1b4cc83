//! The boxes of the searches for contacts.

use glam::Vec3A;

use crate::collision::lanes::{Extremes, in_register};

/// Neighbours in a list are mostly neighbours in space, so this many points or faces share one query of a
/// tree.
pub(super) const BLOCK: usize = 16;

/// An axis-aligned box in SIMD vectors.
#[derive(Clone, Copy)]
pub(crate) struct Aabb3A {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb3A {
    pub(crate) const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub(crate) fn around(centre: Vec3A, reach: f32) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    pub(crate) fn of<const N: usize>(points: [Vec3A; N]) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        let (min, max) = (
            in_register(self.min).smaller(in_register(other.min)),
            in_register(self.max).larger(in_register(other.max)),
        );
        Self { min: bytemuck::cast(min), max: bytemuck::cast(max) }
    }

    #[inline]
    pub(crate) fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        (in_register(self.min).simd_le(in_register(other.max))
            & in_register(other.min).simd_le(in_register(self.max)))
        .to_bitmask()
            & 0b111
            == 0b111
    }
}

impl From<Aabb3A> for crate::geometry::Bounds {
    fn from(aabb: Aabb3A) -> Self {
        Self { min: aabb.min.into(), max: aabb.max.into() }
    }
}
