//! The gusts of a wind zone.

use glam::Vec3;

/// The length of the largest eddies, in metres.
const EDDY_SIZE: f32 = 2.5;

/// A smooth noise of about unit size that stands in for turbulence, and drifts with the wind.
pub(crate) fn eddy(place: Vec3, downwind: Vec3, carried: f64) -> Vec3 {
    // Wrapped to a whole number of waves, to keep its precision in a long run.
    let carried = (carried % (f64::from(EDDY_SIZE) * 1000.0)) as f32;
    let at = (place - downwind * carried) / EDDY_SIZE;
    let wave = |direction: Vec3| {
        let phase = at.dot(direction).rem_euclid(1.0) * 2.0 - 1.0;
        4.0 * phase * (1.0 - phase.abs())
    };
    let pair = |a: [f32; 3], b: [f32; 3]| wave(a.into()) * 0.6 + wave(b.into()) * 0.4;
    Vec3::new(
        pair([0.31, 0.23, 0.83], [1.13, -0.71, 1.57]),
        pair([0.59, 0.37, -0.47], [-1.37, 1.09, 0.97]) * 0.6,
        pair([0.89, 0.41, 0.29], [1.71, -0.83, -1.19]),
    )
}
