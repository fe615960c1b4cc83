//! The larger and the smaller of SIMD lanes, with the same bits everywhere.

use wide::f32x4;

/// Gives the second of two lanes that are equal or unordered, on every processor. Arm's own instructions tell the
/// two zeros apart, and x86's do not.
pub(crate) trait Extremes {
    fn larger(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
}

impl Extremes for f32x4 {
    #[inline]
    fn larger(self, other: Self) -> Self {
        if cfg!(target_feature = "sse") {
            self.fast_max(other)
        } else {
            self.simd_gt(other).select(self, other)
        }
    }

    #[inline]
    fn smaller(self, other: Self) -> Self {
        if cfg!(target_feature = "sse") {
            self.fast_min(other)
        } else {
            self.simd_lt(other).select(self, other)
        }
    }
}
