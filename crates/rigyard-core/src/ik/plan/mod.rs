//! Motion planning in joint space.

mod path;
mod planner;
mod restarts;
mod rrt_connect;
mod tree;

pub(super) use planner::Planner;
