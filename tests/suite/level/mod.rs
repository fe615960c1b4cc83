//! Lean collision for a whole level, and the tools that build one.

mod building;
mod corpus;
mod fits;
pub mod fixtures;
mod judge;
mod prefabs;
mod rules;
mod shaping;
