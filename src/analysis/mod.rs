//! Questions about a scene and its run.

pub mod problems;
pub mod summary;
