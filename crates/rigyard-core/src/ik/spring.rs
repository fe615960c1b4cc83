//! A critically damped spring, integrated by implicit Euler, so that it is stable at any tick rate.

use crate::geometry::PortableMath;
use std::ops::{Mul, Sub};

/// The velocity for the coming tick, of something that is `offset` from where it should be. `rate` is the
/// spring's natural frequency, in 1/s.
pub(crate) fn spring_velocity<T>(offset: T, velocity: T, rate: f32, dt: f32) -> T
where
    T: Sub<Output = T> + Mul<f32, Output = T>,
{
    (velocity - offset * (rate * rate * dt)) * (1.0 + rate * dt).squared().recip()
}

/// The rate of a spring that covers nine tenths of a step in this many seconds.
pub(crate) fn spring_rate(seconds: f32) -> f32 {
    4.0 / seconds.max(1e-3)
}
