//! Questions about a scene and its run.

pub mod explain;
pub mod fit;
pub mod problems;
mod progress;
pub mod summary;

pub use progress::Progress;
