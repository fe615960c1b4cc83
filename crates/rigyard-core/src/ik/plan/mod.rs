//! Motion planning in configuration space: random restarts for goals, RRT-Connect for a path, and random
//! shortcuts to smooth it.

mod goal;
mod path;
mod planner;
mod restarts;
mod rrt_connect;
mod tree;

pub(super) use planner::Planner;
