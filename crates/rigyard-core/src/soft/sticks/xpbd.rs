//! XPBD's distance constraint, for eight sticks at once. With one pass to a substep, its multiplier is
//! always zero at the start and so is not stored.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::def::soft_mesh::net::{NO_LENGTH, Stick, StickKind};
use crate::soft::simd::{Lanes, WIDTH};

/// The constants of up to eight sticks of one kind. An idle lane has infinite compliance, so it moves and stores
/// nothing.
#[derive(Clone, Copy)]
pub(super) struct StickLanes {
    length: Lanes,
    compliance: Lanes,
    inv_mass: [Lanes; 2],
    /// Strain for each metre of stretch. Zero but for edges.
    inv_length: Lanes,
}

/// [`StickLanes`] worked out for one length of substep.
#[derive(Clone, Copy)]
pub(super) struct StickGains {
    length: Lanes,
    /// The share of a stick's error that each end moves by.
    shares: [Lanes; 2],
}

/// How stretched some sticks are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tension {
    /// In joules.
    pub energy: f32,
    /// Of the edges' strains, without their signs.
    pub strain_sum: f32,
    pub greatest_strain: f32,
}

/// A [`Tension`] for each lane.
pub(super) struct TensionLanes<S: Simd> {
    seconds: f32,
    energy: f32x8<S>,
    strain_sum: f32x8<S>,
    greatest_strain: f32x8<S>,
}

impl StickLanes {
    pub(super) fn of(sticks: [Option<Stick>; WIDTH], inv_mass: &[f32]) -> Self {
        let lanes = |of: &dyn Fn(Stick) -> f32, idle: f32| Lanes(sticks.map(|it| it.map_or(idle, of)));
        let has_strain = |stick: Stick| stick.kind == StickKind::Edge && stick.length > NO_LENGTH;
        Self {
            length: lanes(&|stick| stick.length, 0.0),
            compliance: lanes(&|stick| stick.compliance, f32::INFINITY),
            inv_mass: [0, 1].map(|end| lanes(&|stick| inv_mass[stick.ends[end] as usize], 0.0)),
            inv_length: lanes(&|stick| if has_strain(stick) { 1.0 / stick.length } else { 0.0 }, 0.0),
        }
    }

    /// XPBD's divisor, for a substep of `seconds`.
    #[inline(always)]
    fn denominator<S: Simd>(&self, simd: S, seconds: f32) -> f32x8<S> {
        self.inv_mass[0].load(simd)
            + self.inv_mass[1].load(simd)
            + self.compliance.load(simd) * (1.0 / (seconds * seconds))
    }

    #[inline(always)]
    pub(super) fn gains<S: Simd>(&self, simd: S, seconds: f32) -> StickGains {
        let (scale, [first, second]) =
            (f32x8::splat(simd, 1.0) / self.denominator(simd, seconds), &self.inv_mass);
        StickGains {
            length: self.length,
            shares: [Lanes::of(first.load(simd) * scale), Lanes::of(second.load(simd) * scale)],
        }
    }
}

impl StickGains {
    /// The share of its span by which each end moves toward the other.
    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, squared: f32x8<S>) -> [f32x8<S>; 2] {
        let (simd, actual) = (squared.simd, squared.sqrt());
        let error = (actual - self.length.load(simd)) / actual.max(NO_LENGTH);
        [error * self.shares[0].load(simd), error * self.shares[1].load(simd)]
    }
}

impl<S: Simd> TensionLanes<S> {
    /// The energy is by the effective stiffness at a substep of `seconds`.
    #[inline(always)]
    pub(super) fn new(simd: S, seconds: f32) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self { seconds, energy: zero, strain_sum: zero, greatest_strain: zero }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, sticks: &StickLanes, squared: f32x8<S>) {
        let simd = squared.simd;
        let error = squared.sqrt() - sticks.length.load(simd);
        let strain = error.abs() * sticks.inv_length.load(simd);
        self.energy += error * error / sticks.denominator(simd, self.seconds);
        self.strain_sum += strain;
        self.greatest_strain = self.greatest_strain.max(strain);
    }

    /// Adds the lanes up in order, which a processor's own reduction need not.
    #[inline(always)]
    pub(super) fn total(self) -> Tension {
        Tension {
            energy: self.energy.to_array().iter().sum::<f32>() * 0.5 / (self.seconds * self.seconds),
            strain_sum: self.strain_sum.to_array().iter().sum(),
            greatest_strain: self.greatest_strain.to_array().into_iter().fold(0.0, f32::max),
        }
    }
}
