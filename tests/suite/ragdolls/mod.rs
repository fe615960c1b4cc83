//! Ragdolls: made in one action, switched between modes, dropped and exported.

pub mod corpus;
mod editing;
mod exports;
mod falls;
pub mod fixtures;
mod game;
pub mod judge;
mod modes;
mod setup;
