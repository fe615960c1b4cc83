//! The boxes of the searches for contacts.

use crate::geometry::SimdVec3;

/// Neighbours in a list are mostly neighbours in space, so this many points or faces share one query of a
/// tree.
pub(super) const BLOCK: usize = 16;

/// An axis-aligned box in SIMD vectors.
#[derive(Clone, Copy)]
pub(crate) struct Aabb3A {
    pub min: SimdVec3,
    pub max: SimdVec3,
}

impl Aabb3A {
    pub(crate) const EMPTY: Self = Self { min: SimdVec3::INFINITY, max: SimdVec3::NEG_INFINITY };

    #[inline]
    pub(crate) fn around(centre: SimdVec3, reach: f32) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    #[inline]
    pub(crate) fn of<const N: usize>(points: [SimdVec3; N]) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min.is_at_most(other.max) & other.min.is_at_most(self.max)
    }
}

impl From<Aabb3A> for crate::geometry::Bounds {
    fn from(aabb: Aabb3A) -> Self {
        Self { min: aabb.min.into(), max: aabb.max.into() }
    }
}
