//! Sticks, solved four at a time. Nothing here is fused or approximate, so every processor gives the
//! same bits.
//!
//! Those of a regular weave are solved in `bands`, which is quicker than fetching the ends of `loose` ones.

mod bands;
mod colouring;
mod loose;
mod solver;
mod xpbd;

pub use solver::{PreparedSticks, Sticks};
