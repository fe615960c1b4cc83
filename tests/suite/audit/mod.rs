//! The level audit.

pub mod buildings;
mod commands;
mod generated;
mod judge;
mod scenes;
