//! Small steps of the joints: toward a target, toward a preferred pose, and out of obstacles.
//!
//! Each is one quadratic program, in radians and shares of the reach, so that a rig behaves alike at
//! any scale. Joint limits and contacts bound them all.

mod damped_least_squares;
mod depenetration;
mod null_space;
mod qp;
mod solver;

pub(super) use damped_least_squares::{Descent, Termination};
pub(super) use null_space::{ORIENTATION_TOLERANCE, SecondaryGoals};
pub(super) use solver::{CollisionMode, Iterate, Solver};
