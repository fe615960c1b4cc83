//! Runs Rigyard projects in a game, with the solvers that they were tuned on.
//!
//! Open an [`Asset`], start a [`Simulation`] of it, and find the objects that you need. Then, each tick, give it
//! input, step it, and read what to draw.
//!
//! What is documented here keeps working in later releases. The hidden modules are public only for
//! Rigyard's editor, and change without notice.

#![warn(missing_docs)]
#![warn(unreachable_pub)]
#![forbid(unsafe_code)]

pub use assets::{AssetFolder, AssetSource};
pub use rigyard_core::{EventKind, Stage};
pub use sim::ObjectStatus;
pub use simulation::*;

mod assets;
mod files;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod sim;
mod simulation;
