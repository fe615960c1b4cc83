//! A vector in one SIMD register, for the solvers' inner loops.
//!
//! glam's `Vec3A` is scalar with the feature `portable`, and without it sums in a different order on each processor.
//! This one gives the bits of glam's scalar `Vec3` everywhere.

use std::ops::{Add, AddAssign, Deref, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use glam::{Mat3A, Quat, Vec3, Vec3A};
use wide::f32x4;

use super::Extremes;

/// The last lane means nothing. Methods that it lacks are `Vec3`'s.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct SimdVec3(pub(crate) f32x4);

impl SimdVec3 {
    pub const ZERO: Self = Self::splat(0.0);
    pub const INFINITY: Self = Self::splat(f32::INFINITY);
    pub const NEG_INFINITY: Self = Self::splat(f32::NEG_INFINITY);
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);
    pub const NEG_Y: Self = Self::new(0.0, -1.0, 0.0);
    pub const NEG_Z: Self = Self::new(0.0, 0.0, -1.0);
    pub const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];

    #[inline(always)]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self(f32x4::from_array([x, y, z, 0.0]))
    }

    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        Self(self.0 * other.0).element_sum()
    }

    #[inline(always)]
    pub fn element_sum(self) -> f32 {
        let [x, y, z, _] = self.0.to_array();
        x + y + z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(self.0 * other.yzx().0 - other.0 * self.yzx().0).yzx()
    }

    #[inline(always)]
    fn yzx(self) -> Self {
        let [x, y, z, w] = self.0.to_array();
        Self(f32x4::from_array([y, z, x, w]))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.smaller(other.0))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.larger(other.0))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// Whether no axis is above the other's.
    #[inline(always)]
    pub fn is_at_most(self, other: Self) -> bool {
        self.0.simd_le(other.0).to_bitmask() & 0b111 == 0b111
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub fn distance_squared(self, other: Self) -> f32 {
        (self - other).length_squared()
    }

    #[inline(always)]
    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }

    #[inline(always)]
    pub fn midpoint(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    #[inline(always)]
    pub fn try_normalize(self) -> Option<Self> {
        let scale = self.length().recip();
        (scale > 0.0 && scale < f32::INFINITY).then_some(self * scale)
    }

    #[inline(always)]
    pub fn normalize_or(self, fallback: Self) -> Self {
        self.try_normalize().unwrap_or(fallback)
    }

    #[inline(always)]
    pub fn normalize_or_zero(self) -> Self {
        self.normalize_or(Self::ZERO)
    }

    /// X and 0 if it has no direction.
    #[inline(always)]
    pub fn normalize_and_length(self) -> (Self, f32) {
        self.try_normalize().map_or((Self::X, 0.0), |unit| (unit, self.length()))
    }

    #[inline(always)]
    pub fn reject_from_normalized(self, unit: Self) -> Self {
        self - unit * self.dot(unit)
    }

    #[inline(always)]
    pub fn clamp_length_max(self, most: f32) -> Self {
        let squared = self.length_squared();
        if squared > most * most { self / squared.sqrt() * most } else { self }
    }

    pub fn any_orthonormal_vector(self) -> Self {
        Vec3::any_orthonormal_vector(*self).into()
    }

    /// The matrix that has these columns.
    #[inline(always)]
    pub fn matrix(columns: [Self; 3]) -> Mat3A {
        bytemuck::cast(columns)
    }

    #[inline(always)]
    pub fn columns(matrix: Mat3A) -> [Self; 3] {
        bytemuck::cast(matrix)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for SimdVec3 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $trait<f32> for SimdVec3 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                Self(self.0.$method(f32x4::splat(other)))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for SimdVec3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for SimdVec3 {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl MulAssign<f32> for SimdVec3 {
    #[inline(always)]
    fn mul_assign(&mut self, factor: f32) {
        *self = *self * factor;
    }
}

impl Neg for SimdVec3 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0 ^ f32x4::splat(-0.0))
    }
}

impl Mul<SimdVec3> for Quat {
    type Output = SimdVec3;
    #[inline(always)]
    fn mul(self, vector: SimdVec3) -> SimdVec3 {
        let (axis, w) = (SimdVec3::new(self.x, self.y, self.z), self.w);
        vector * (w * w - axis.length_squared())
            + axis * (vector.dot(axis) * 2.0)
            + axis.cross(vector) * (w * 2.0)
    }
}

impl Mul<SimdVec3> for Mat3A {
    type Output = SimdVec3;
    #[inline(always)]
    fn mul(self, vector: SimdVec3) -> SimdVec3 {
        let [x, y, z] = SimdVec3::columns(self);
        x * vector.x + y * vector.y + z * vector.z
    }
}

impl std::iter::Sum for SimdVec3 {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Self::add)
    }
}

impl<'a> std::iter::Sum<&'a Self> for SimdVec3 {
    #[inline]
    fn sum<I: Iterator<Item = &'a Self>>(vectors: I) -> Self {
        vectors.copied().sum()
    }
}

impl PartialEq for SimdVec3 {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0.simd_eq(other.0).to_bitmask() & 0b111 == 0b111
    }
}

impl std::fmt::Debug for SimdVec3 {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        Vec3::fmt(self, out)
    }
}

impl Deref for SimdVec3 {
    type Target = Vec3;
    #[inline(always)]
    fn deref(&self) -> &Vec3 {
        let [x_y_z @ .., _] = self.0.as_array();
        bytemuck::cast_ref(x_y_z)
    }
}

impl From<Vec3> for SimdVec3 {
    #[inline(always)]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Vec3A> for SimdVec3 {
    #[inline(always)]
    fn from(vector: Vec3A) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<SimdVec3> for Vec3 {
    #[inline(always)]
    fn from(vector: SimdVec3) -> Self {
        *vector
    }
}

impl From<SimdVec3> for Vec3A {
    #[inline(always)]
    fn from(vector: SimdVec3) -> Self {
        bytemuck::cast(vector)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn vector() -> impl Strategy<Value = Vec3> {
        let axis = || prop_oneof![Just(0.0), Just(-0.0), -1e-20_f32..1e-20, -9.0_f32..9.0];
        (axis(), axis(), axis()).prop_map(Vec3::from)
    }

    proptest! {
        #[test]
        fn it_gives_the_bits_of_glams_scalar_vector(a in vector(), b in vector(), share in 0.0_f32..2.0) {
            macro_rules! results {
                ($a:expr, $b:expr) => {{
                    let (a, b) = ($a, $b);
                    let (unit, length) = a.normalize_and_length();
                    let vectors = [
                        -a, a.cross(b), a.min(b), a.max(b), a.abs(), a.lerp(b, share), a.midpoint(b), unit,
                        a.normalize_or(b), b.reject_from_normalized(unit), a.clamp_length_max(share),
                    ];
                    let numbers = [a.dot(b), a.distance(b), length].map(f32::to_bits);
                    (vectors.map(|it| it.to_array().map(f32::to_bits)), numbers, a == b)
                }};
            }
            prop_assert_eq!(results!(SimdVec3::from(a), SimdVec3::from(b)), results!(a, b));

            let (turn, simd) = (Quat::from_scaled_axis(b), SimdVec3::from(a));
            prop_assert!((turn * simd).abs_diff_eq(turn * a, 1e-5));
            prop_assert!((Mat3A::from_quat(turn) * simd).abs_diff_eq(turn * a, 1e-4));
        }
    }
}
