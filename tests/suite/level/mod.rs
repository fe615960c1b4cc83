//! Lean collision for a whole level, and the tools that build one.

mod corpus;
mod fits;
mod fixtures;
mod judge;
mod rules;
mod shaping;
