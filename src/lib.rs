//! Runs Rigyard projects with the solvers that they were tuned on.
//!
//! [`Simulation`] opens a project, steps and rewinds it, reads its objects and events, and answers
//! collision queries. Build with `default-features = false` to leave out the editor's window.
//!
//! What is documented here keeps working in later releases. The hidden modules are public only for
//! Rigyard's own binary, tests and benchmarks, and change without notice.

#![warn(missing_docs)]
#![forbid(unsafe_op_in_unsafe_fn)]

pub use physics::EventKind;
pub use sim::{Error, EventRecord, ObjectState, QueryFilter, QueryHit, QueryShape, Simulation};

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod exchange;
#[doc(hidden)]
pub mod geometry;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod parts;
#[doc(hidden)]
pub mod physics;
#[doc(hidden)]
pub mod project;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod sim;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod ui;
mod wording;
