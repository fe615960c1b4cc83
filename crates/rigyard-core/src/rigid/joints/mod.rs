//! Joints: their locks, limits and drives as Rapier's constraints, what they bear, and their breaking.

mod held;
mod impulses;
mod loads;
mod lower;
mod muscle;
mod rows;
mod set;
mod spring;
mod stance;
mod wrench;

pub(crate) use muscle::{Muscle, Tone};
pub use set::JointState;
pub(crate) use set::Joints;
