//! Motion planning in joint space.

mod goals;
mod path;
mod planner;
mod search;
mod tree;

pub(super) use planner::Planner;
