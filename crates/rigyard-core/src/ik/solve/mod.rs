//! Local steps of the joints: toward a target, toward secondary goals, and out of obstacles.
//!
//! Each step is one quadratic program (QP), with damped least-squares objectives, and with joint limits and
//! contacts as inequality constraints. Its units are radians and fractions of the reach, so that a rig
//! behaves alike at any scale.

mod damped_least_squares;
mod depenetration;
mod give_way;
mod null_space;
mod qp;
mod solver;

pub(super) use damped_least_squares::{Descent, Termination};
pub(super) use give_way::TipGoal;
pub(super) use null_space::{ORIENTATION_TOLERANCE, SecondaryGoals};
pub(super) use solver::{CollisionMode, Iterate, Solver};
