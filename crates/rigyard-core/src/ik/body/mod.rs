//! The body's share of a reach: shoulders, spine and hips bring each arm's root near enough to its target.
//!
//! Each tick linearises the body where it is, and finds the least motion from the clip that meets both arms'
//! needs and enters nothing, by projected Gauss-Seidel on the dual. A critically damped spring follows that, so
//! the linearisation converges as the body moves. The legs are then bent in closed form, and the feet stay.

mod legs;
mod posture;
mod solver;

pub(crate) use legs::StandingLeg;
pub(crate) use posture::{Posture, Stance};
pub(crate) use solver::{ArmNeed, BodyState, Obstruction};
