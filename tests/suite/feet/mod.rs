//! Foot placement, look-at and root motion.

mod corpus;
pub mod fixtures;
mod judge;
mod looking;
pub mod placing;
mod root_motion;
