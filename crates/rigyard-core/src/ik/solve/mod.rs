//! Small steps of the joints: toward a target, toward a preferred pose, and out of obstacles.
//!
//! Each is one quadratic program, in radians and shares of the reach, so that a rig behaves alike at
//! any scale. Joint limits and contacts bound them all.

mod escape;
mod lean;
mod program;
mod reach;
mod solver;

pub(super) use lean::{ORIENTED, Preferences};
pub(super) use reach::{Descent, Ending};
pub(super) use solver::{Care, Solver, Spot};
