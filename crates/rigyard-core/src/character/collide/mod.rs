//! What touches a character, and what is first in its way.
//!
//! Every obstacle is convex: a triangle, or a whole collider of another shape. Measuring one gives a
//! gap and a normal, and so a plane that the obstacle is wholly behind, wherever the character goes.
//! Those planes are kept for the move. Most obstacles are ruled out by them without being measured
//! again, and a sweep advances to each plane in turn until it is at the obstacle itself.

mod contact;
mod convex;
mod core_shape;
mod gather;
mod pack;
mod queries;
mod triangles;

pub(super) use contact::{MAX_CONTACTS, MoveContact, Placement};
pub(super) use core_shape::CoreShape;
pub use gather::Scratch;
pub(super) use gather::{BodyFilter, Caster};
pub(super) use queries::{MoveQueries, SweepHit};
pub use triangles::distance_to_triangle;

/// A sweep has arrived when it is this near to the skin, in metres. It must be above the rounding
/// of a gap, which is about 2 µm.
pub(super) const ARRIVED: f32 = 1e-5;
/// A sweep may graze this far into the skin, in metres. Too low and the seams of a flat floor catch
/// it; too high and it visibly sinks.
pub(super) const SLACK: f32 = 4e-5;
/// What is within this many metres of the skin touches. Too high and it stops short in sharp wedges.
pub(super) const TOUCH: f32 = 1e-4;
