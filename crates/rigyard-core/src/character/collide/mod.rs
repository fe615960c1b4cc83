//! The mover's collision queries: contacts at a position, and sweeps by conservative advancement.
//!
//! Every obstacle is convex: a triangle, or a whole collider of another shape. Measuring one gives a gap
//! and a normal, and so a separating plane that holds wherever the character goes. The planes are cached
//! for the move. They rule out most obstacles without another measurement, and a sweep advances to each new
//! plane in turn until it reaches the obstacle itself.

mod contact;
mod convex;
mod core_shape;
mod gather;
mod large_triangles;
mod obstacles;
mod pack;
mod queries;
mod tolerances;
mod triangles;

pub(super) use contact::{MAX_CONTACTS, MoveContact, Placement};
pub(super) use core_shape::CoreShape;
pub(super) use gather::{BodyFilter, Caster};
pub use obstacles::Scratch;
pub(super) use queries::{MoveQueries, SweepHit};
pub(super) use tolerances::{ARRIVED, SLACK, TOUCH};
pub use triangles::distance_to_triangle;

pub(crate) use obstacles::Sight;
