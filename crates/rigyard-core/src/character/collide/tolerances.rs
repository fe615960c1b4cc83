//! How near to the skin counts as touching it.

/// A sweep has arrived when it is this near to the skin, in metres. It must be above the rounding
/// of a gap, which is about 2 µm.
pub const ARRIVED: f32 = 1e-5;
/// A sweep may graze this far into the skin, in metres. Too low and the seams of a flat floor catch
/// it; too high and it visibly sinks.
pub const SLACK: f32 = 4e-5;
/// What is within this many metres of the skin touches. Too high and it stops short in sharp wedges.
pub const TOUCH: f32 = 1e-4;
