//! Sticks: XPBD distance constraints, solved eight at a time.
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
