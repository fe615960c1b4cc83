//! Runs Rigyard projects with the solvers that they were tuned on.
//!
//! [`Simulation`] opens a project, steps and rewinds it, reads its objects and events, and answers
//! collision queries. Build with `default-features = false` to leave out the editor's window.
//!
//! What is documented here keeps working in later releases. The hidden modules are public only for
//! Rigyard's own binary, tests and benchmarks, and change without notice.

#![warn(missing_docs)]
#![forbid(unsafe_op_in_unsafe_fn)]
// Much of the editor is called only by its window.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

pub use rigyard_runtime::*;
#[doc(hidden)]
pub use {
    rigyard_core as physics,
    rigyard_core::{geometry, parts},
};

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod examples;
#[doc(hidden)]
pub mod exchange;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod render;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod ui;
mod wording;
