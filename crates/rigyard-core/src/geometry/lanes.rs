//! Four vectors at a time. Nothing here is fused or approximate, so every processor gives the same bits.

use std::ops::{Add, Mul, Sub};

use glam::{Mat3, Vec3};
use wide::f32x4;

use super::SimdVec3;

pub(crate) const LANES: usize = 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct Vec3x4 {
    pub x: f32x4,
    pub y: f32x4,
    pub z: f32x4,
}

impl Vec3x4 {
    #[inline]
    pub(crate) fn splat(vector: Vec3) -> Self {
        Self { x: f32x4::splat(vector.x), y: f32x4::splat(vector.y), z: f32x4::splat(vector.z) }
    }

    #[inline]
    pub(crate) fn of(vectors: [SimdVec3; LANES]) -> Self {
        let [x, y, z, _] = f32x4::transpose(bytemuck::cast(vectors));
        Self { x, y, z }
    }

    #[inline]
    pub(crate) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.as_array()[lane], self.y.as_array()[lane], self.z.as_array()[lane])
    }

    /// `yes` in the lanes that `mask` has, and `no` in the others.
    #[inline]
    pub(crate) fn select(mask: f32x4, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y), z: mask.select(yes.z, no.z) }
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f32x4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline]
    pub(crate) fn transformed(self, by: &Mat3) -> Self {
        Self::splat(by.x_axis) * self.x + Self::splat(by.y_axis) * self.y + Self::splat(by.z_axis) * self.z
    }
}

impl Add for Vec3x4 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x4 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<f32x4> for Vec3x4 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32x4) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// The lanes that a mask has.
#[inline]
pub(crate) fn lanes_of(mask: f32x4) -> impl Iterator<Item = usize> {
    lanes_in(mask.to_bitmask().into())
}

/// The lanes that a bitmask has.
#[inline(always)]
pub(crate) fn lanes_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
