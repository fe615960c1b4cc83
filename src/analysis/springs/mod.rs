//! Finds the bones of a rig that should swing, and fits springs and what they collide with to its skin.

mod body;
mod dangling;
mod setup;
mod strand;

pub use setup::{SpringChange, SpringProposal};
pub use strand::{Strand, StrandKind};
