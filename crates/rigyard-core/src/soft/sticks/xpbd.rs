//! XPBD's distance constraint, for four sticks at once. With one pass to a substep, its multiplier is
//! always zero at the start and so is not stored.

use wide::f32x4;

use crate::collision::lanes::LANES;
use crate::def::soft_mesh::net::{NO_LENGTH, Stick};

/// The constants of up to four sticks. An idle lane has infinite compliance, so it moves and stores
/// nothing.
#[derive(Clone, Copy)]
pub(crate) struct StickLanes {
    length: f32x4,
    compliance: f32x4,
    inv_mass: [f32x4; 2],
}

/// [`StickLanes`] worked out for one length of substep.
#[derive(Clone, Copy)]
pub(crate) struct StickGains {
    length: f32x4,
    /// The share of a stick's error that each end moves by.
    shares: [f32x4; 2],
}

impl StickLanes {
    pub(super) fn of(sticks: [Option<&Stick>; LANES], inv_mass: &[f32]) -> Self {
        let lanes =
            |of: &dyn Fn(&Stick) -> f32, idle: f32| f32x4::from_array(sticks.map(|it| it.map_or(idle, of)));
        Self {
            length: lanes(&|stick| stick.length, 0.0),
            compliance: lanes(&|stick| stick.compliance, f32::INFINITY),
            inv_mass: [0, 1].map(|end| lanes(&|stick| inv_mass[stick.ends[end] as usize], 0.0)),
        }
    }

    /// XPBD's divisor, for a substep of `seconds`.
    #[inline(always)]
    fn denominator(&self, seconds: f32) -> f32x4 {
        self.inv_mass[0] + self.inv_mass[1] + self.compliance * f32x4::splat(1.0 / (seconds * seconds))
    }

    #[inline(always)]
    pub(super) fn gains(&self, seconds: f32) -> StickGains {
        let scale = f32x4::ONE / self.denominator(seconds);
        StickGains { length: self.length, shares: [self.inv_mass[0] * scale, self.inv_mass[1] * scale] }
    }

    /// The elastic energy, in joules, of sticks whose lengths are `actual`.
    #[inline(always)]
    pub(super) fn energy(&self, actual: f32x4, seconds: f32) -> f32 {
        let error = actual - self.length;
        let [a, b, c, d] = (error * error / self.denominator(seconds)).to_array();
        (a + b + c + d) * 0.5 / (seconds * seconds)
    }
}

impl StickGains {
    /// The share of its span by which each end moves toward the other.
    #[inline(always)]
    pub(super) fn at(&self, actual: f32x4) -> [f32x4; 2] {
        let error = (actual - self.length) / actual.fast_max(f32x4::splat(NO_LENGTH));
        [error * self.shares[0], error * self.shares[1]]
    }
}
