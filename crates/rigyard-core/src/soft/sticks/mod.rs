//! Sticks: XPBD distance constraints, solved four at a time. No operation is fused or approximate, so every
//! processor gives the same bits.
//!
//! The sticks of a regular grid are solved in `bands`, which is quicker than gathering the ends of `loose`
//! ones.

mod bands;
mod colouring;
mod loose;
mod solver;
mod xpbd;

pub(crate) use solver::PreparedSticks;
pub(super) use solver::Sticks;
