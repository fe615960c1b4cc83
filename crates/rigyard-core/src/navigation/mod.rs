//! Finding the way: A* over a grid of floors that is built as it is searched, and local avoidance by priority.
//!
//! Every link of the grid is a move that the real mover has made. The grid is a pure function of the level and the
//! character's settings, so checkpoints share it, and no result depends on how much of it has been built.

mod agent;
mod agents;
mod avoidance;
mod grid;
mod leaps;
mod lifts;
mod path;
mod planner;
mod scout;
mod search;
mod smooth;

pub use agent::{WayReport, WayStatus};
pub(crate) use agents::Navigation;
pub use path::{Launch, Path, Step, Travel};
pub use planner::{Planner, Walkable};
