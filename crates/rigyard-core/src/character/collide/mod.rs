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
mod tolerances;
mod triangles;

pub(super) use contact::{MAX_CONTACTS, MoveContact, Placement};
pub(super) use core_shape::CoreShape;
pub use gather::Scratch;
pub(super) use gather::{BodyFilter, Caster};
pub(super) use queries::{MoveQueries, SweepHit};
pub(super) use tolerances::{ARRIVED, SLACK, TOUCH};
pub use triangles::distance_to_triangle;
