//! The level audit.

pub mod buildings;
mod commands;
mod generated;
pub mod judge;
mod playing;
mod scenes;
mod trust;
