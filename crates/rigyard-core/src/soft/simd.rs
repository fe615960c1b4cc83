//! Eight lanes at a time, in the widest registers that the processor has: AVX-512 or AVX2, or else pairs of SSE or
//! NEON ones. The lanes are the same everywhere and no operation is fused or approximate, so the bits are too.
//!
//! A function that takes a `Simd` must be inlined into a `dispatch!`, or it is compiled for the narrowest.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use crate::geometry::SimdVec3;

pub(super) const WIDTH: usize = 8;

/// A number for each lane, in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Lanes(pub [f32; WIDTH]);

impl Lanes {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn of<S: Simd>(lanes: f32x8<S>) -> Self {
        Self(lanes.to_array())
    }

    /// The X, Y and Z of a vector for each lane.
    pub(super) fn axes(vectors: [SimdVec3; WIDTH]) -> [Self; 3] {
        [Self(vectors.map(|it| it.x)), Self(vectors.map(|it| it.y)), Self(vectors.map(|it| it.z))]
    }
}

/// Eight vectors, an axis to a register.
#[derive(Clone, Copy)]
pub(super) struct Vec3x8<S: Simd>(pub [f32x8<S>; 3]);

/// Eight vectors, two to a register as they lie in memory. Register `k` has those of lanes `k` and `k + 4`.
#[derive(Clone, Copy)]
pub(super) struct Packed<S: Simd>([f32x8<S>; 4]);

/// Interleaves two registers half by half, which is one instruction at any width.
#[inline(always)]
fn zipped<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    [
        a_low.zip_low(b_low).combine(a_high.zip_low(b_high)),
        a_low.zip_high(b_low).combine(a_high.zip_high(b_high)),
    ]
}

#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([e, g], [f, h]) = (zipped(a, c), zipped(b, d));
    let ([x, y], [z, w]) = (zipped(e, f), zipped(g, h));
    [x, y, z, w]
}

impl<S: Simd> Vec3x8<S> {
    #[inline(always)]
    pub(super) fn load(simd: S, [x, y, z]: &[Lanes; 3]) -> Self {
        Self([x.load(simd), y.load(simd), z.load(simd)])
    }

    #[inline(always)]
    pub(super) fn splat(simd: S, it: SimdVec3) -> Self {
        Self([f32x8::splat(simd, it.x), f32x8::splat(simd, it.y), f32x8::splat(simd, it.z)])
    }

    #[inline(always)]
    pub(super) fn stored(self) -> [Lanes; 3] {
        [Lanes::of(self.0[0]), Lanes::of(self.0[1]), Lanes::of(self.0[2])]
    }

    #[inline(always)]
    pub(super) fn packed(self) -> Packed<S> {
        let [x, y, z] = self.0;
        Packed(transposed([x, y, z, f32x8::splat(x.simd, 0.0)]))
    }

    #[inline(always)]
    pub(super) fn plus(self, Self([a, b, c]): Self) -> Self {
        Self([self.0[0] + a, self.0[1] + b, self.0[2] + c])
    }

    #[inline(always)]
    pub(super) fn minus(self, Self([a, b, c]): Self) -> Self {
        Self([self.0[0] - a, self.0[1] - b, self.0[2] - c])
    }

    #[inline(always)]
    pub(super) fn times(self, factors: f32x8<S>) -> Self {
        Self([self.0[0] * factors, self.0[1] * factors, self.0[2] * factors])
    }

    #[inline(always)]
    pub(super) fn length_squared(self) -> f32x8<S> {
        let [x, y, z] = self.0;
        x * x + y * y + z * z
    }

    /// Each lane takes the vector of the lane `N` after it, round the end.
    #[inline(always)]
    pub(super) fn rotated<const N: usize>(self) -> Self {
        let [x, y, z] = self.0;
        Self([x.rotate_elements_left::<N>(), y.rotate_elements_left::<N>(), z.rotate_elements_left::<N>()])
    }

    /// A bit for each lane in which no axis is above the other's.
    #[inline(always)]
    pub(super) fn at_most(self, Self([a, b, c]): Self) -> u64 {
        (self.0[0].simd_le(a) & self.0[1].simd_le(b) & self.0[2].simd_le(c)).to_bitmask()
    }
}

impl<S: Simd> Packed<S> {
    #[inline(always)]
    pub(super) fn gather(simd: S, from: &[SimdVec3], at: &[u32; WIDTH]) -> Self {
        macro_rules! pair {
            ($k:literal) => {
                f32x4::load_array(simd, bytemuck::cast(from[at[$k] as usize]))
                    .combine(f32x4::load_array(simd, bytemuck::cast(from[at[$k + 4] as usize])))
            };
        }
        Self([pair!(0), pair!(1), pair!(2), pair!(3)])
    }

    #[inline(always)]
    pub(super) fn scatter(self, to: &mut [SimdVec3], at: &[u32; WIDTH]) {
        macro_rules! pairs {
            ($($k:literal)*) => {$(
                let (low, high) = self.0[$k].split();
                to[at[$k] as usize] = bytemuck::cast(low.to_array());
                to[at[$k + 4] as usize] = bytemuck::cast(high.to_array());
            )*};
        }
        pairs!(0 1 2 3);
    }

    #[inline(always)]
    pub(super) fn load(simd: S, [a, b, c, d]: &[Lanes; 4]) -> Self {
        Self([a.load(simd), b.load(simd), c.load(simd), d.load(simd)])
    }

    #[inline(always)]
    pub(super) fn stored(self) -> [Lanes; 4] {
        [Lanes::of(self.0[0]), Lanes::of(self.0[1]), Lanes::of(self.0[2]), Lanes::of(self.0[3])]
    }

    #[inline(always)]
    pub(super) fn axes(self) -> Vec3x8<S> {
        let [x, y, z, _] = transposed(self.0);
        Vec3x8([x, y, z])
    }

    #[inline(always)]
    pub(super) fn plus(self, Self([a, b, c, d]): Self) -> Self {
        Self([self.0[0] + a, self.0[1] + b, self.0[2] + c, self.0[3] + d])
    }

    #[inline(always)]
    pub(super) fn minus(self, Self([a, b, c, d]): Self) -> Self {
        Self([self.0[0] - a, self.0[1] - b, self.0[2] - c, self.0[3] - d])
    }

    /// Each vector by its own lane's factor.
    #[inline(always)]
    pub(super) fn times(self, factors: f32x8<S>) -> Self {
        let [a, b, c, d] = transposed([factors; 4]);
        Self([self.0[0] * a, self.0[1] * b, self.0[2] * c, self.0[3] * d])
    }
}
