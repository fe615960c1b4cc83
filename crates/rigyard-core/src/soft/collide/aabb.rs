//! The boxes of the searches for contacts.

use glam::Vec3A;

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
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl From<Aabb3A> for crate::geometry::Bounds {
    fn from(aabb: Aabb3A) -> Self {
        Self { min: aabb.min.into(), max: aabb.max.into() }
    }
}
