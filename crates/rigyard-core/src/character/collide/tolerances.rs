//! How near to the skin counts as touching it.

/// A sweep has arrived when it is this near to the skin, in metres. It must be above the rounding
/// of a gap, which is about 2 µm.
pub(crate) const ARRIVED: f32 = 1e-5;
/// A sweep may graze this far into the skin, in metres. Too low and the seams of a flat floor catch the
/// character; too high and the character visibly sinks.
pub(crate) const SLACK: f32 = 4e-5;
/// An obstacle within this many metres of the skin is a contact. Too high and a character stops short in
/// sharp wedges.
pub(crate) const TOUCH: f32 = 1e-4;
