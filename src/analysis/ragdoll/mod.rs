//! Making a ragdoll from a rig's roles, and testing it.

mod bodies;
pub mod drop_test;
mod joints;
mod setup;
mod shapes;
mod throws;

pub use setup::{material, parts_for, with_pair};
pub use throws::Throw;
