//! The C interface to Rigyard's runtime. `include/rigyard.h` is generated from it, and starts with the rules that
//! every call keeps.

// The header states the one contract for all pointers.
#![allow(clippy::missing_safety_doc)]
#![warn(missing_docs)]

mod boundary;
mod registry;

pub mod assets;
pub mod errors;
pub mod inputs;
pub mod outputs;
pub mod poses;
pub mod queries;
pub mod simulations;
pub mod spawning;
pub mod timing;
pub mod values;
