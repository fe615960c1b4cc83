//! Keeps Rapier's results the same on every platform.
//!
//! Even under enhanced determinism it calls the system's trigonometry in two places: for the middle of an angular limit,
//! and for a body's principal moments. Maths libraries differ in their last bit for some arguments and not for others,
//! so what Rapier is given is nudged to where that bit cannot matter. `.ci/platforms rough` checks that no third place appears.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};
use rapier3d::prelude::MassProperties;

use crate::geometry::PortableMath;

/// The nth try shifts a range by n² times this, in radians. Near zero a cosine changes slowly, so the steps must grow.
const SHIFT: f32 = 2e-7;
const SHIFTS: u8 = 64;
/// The nth try changes each moment by up to n floats.
const MASS_TRIES: u16 = 1000;
/// The most that a library is taken to be off, in floats. The usual ones are within 0.6 and 1.
const SINE_ERROR: f64 = 0.75;
const ACOS_ERROR: f64 = 1.0;

/// Angular limits, shifted by a few millionths of a radian as a rule, and never by a thousandth.
pub(super) fn portable_range(range: [f32; 2]) -> [f32; 2] {
    if !cfg!(feature = "portable") || !(range[0] + range[1]).is_finite() {
        return range;
    }
    let is_safe = |[min, max]: &[f32; 2]| {
        let angle = f64::from((min + max) * 0.5 * 0.5);
        [angle.portable_sin(), angle.portable_cos()].iter().all(|&it| is_one(roundings(it, SINE_ERROR)))
    };
    let mut tries = (0..SHIFTS).map(|nth| range.map(|end| end + f32::from(nth).squared() * SHIFT));
    tries.find(is_safe).unwrap_or(range)
}

/// A body's mass, with its moments changed in their last digits.
pub(super) fn portable_mass(mass: MassProperties) -> MassProperties {
    if !cfg!(feature = "portable") {
        return mass;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let nudged = |nth: u16| {
        let change = Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let factors = 1.0 + change * f32::from(nth) * f32::EPSILON;
        MassProperties { inv_principal_inertia: mass.inv_principal_inertia * factors, ..mass }
    };
    (0..MASS_TRIES).map(nudged).find(|it| has_safe_moments(it.reconstruct_inertia_matrix())).unwrap_or(mass)
}

/// Whether Smith's closed form for the eigenvalues, which Rapier uses, gives one result however its calls are rounded.
fn has_safe_moments(tensor: Mat3) -> bool {
    let (diagonal, products) =
        (tensor.diagonal(), Vec3::new(tensor.y_axis.x, tensor.z_axis.x, tensor.z_axis.y));
    let mean = diagonal.element_sum() / 3.0;
    let spread = (((diagonal - mean).length_squared() + 2.0 * products.length_squared()) / 6.0).sqrt();
    if spread == 0.0 {
        return true;
    }
    let cosine = (spread.recip() * (tensor - mean * Mat3::IDENTITY)).determinant() / 2.0;
    let angles = match cosine {
        ..=-1.0 => [PI; 2],
        1.0.. => [0.0; 2],
        _ => roundings(f64::from(cosine).portable_acos(), ACOS_ERROR),
    };
    [0.0, 2.0 * PI / 3.0].into_iter().all(|turn| {
        let moments = angles.map(|angle| {
            roundings(f64::from(angle / 3.0 + turn).portable_cos(), SINE_ERROR)
                .map(|it| mean + 2.0 * spread * it)
        });
        is_one(moments[0]) && moments[0] == moments[1]
    })
}

/// The nearest float, and the one on the other side if that is off by less than `error` steps.
fn roundings(exact: f64, error: f64) -> [f32; 2] {
    let nearest = exact as f32;
    let other = if exact > f64::from(nearest) { nearest.next_up() } else { nearest.next_down() };
    let is_possible = (f64::from(other) - exact).abs() < error * f64::from((other - nearest).abs());
    [nearest, if is_possible { other } else { nearest }]
}

fn is_one([a, b]: [f32; 2]) -> bool {
    a == b
}

#[cfg(all(test, feature = "portable"))]
mod tests {
    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "the system's library is the second opinion")]
    fn two_maths_libraries_agree_on_every_range_that_it_gives() {
        let mut random = fastrand::Rng::with_seed(5);
        for nth in 0..200_000 {
            let middle = (random.f32() - 0.5) * [6.0, 1.0, 0.01][nth % 3];
            let [min, max] = portable_range([middle - 0.3, middle + 0.3]);
            assert!((min - (middle - 0.3)).abs() < 1e-3 && (max - min - 0.6).abs() < 1e-6);
            let angle = (min + max) * 0.5 * 0.5;
            assert_eq!(angle.sin_cos(), angle.portable_sin_cos(), "{angle}");
        }
    }

    #[test]
    fn a_safe_mass_is_found_close_to_any() {
        let mut random = fastrand::Rng::with_seed(5);
        for nth in 0..20_000 {
            let mut number = || random.f32() + 1e-3;
            let (a, b, c) = (number(), number(), number());
            let moments =
                [Vec3::new(a, b, c), Vec3::new(a, a, b), Vec3::new(a, b * 1e-3, a), Vec3::splat(a)][nth % 4];
            let turn = glam::Quat::from_xyzw(number(), number(), number(), number()).normalize();
            let turn = if nth % 5 == 0 { glam::Quat::IDENTITY } else { turn };
            let mass =
                portable_mass(MassProperties::with_principal_inertia_frame(Vec3::X, 1.0, moments, turn));
            assert!(has_safe_moments(mass.reconstruct_inertia_matrix()), "{moments} {turn}");
            assert!((mass.principal_inertia() / moments).abs_diff_eq(Vec3::ONE, 1e-4));
        }
    }
}
