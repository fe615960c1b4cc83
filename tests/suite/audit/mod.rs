//! The level audit.

mod buildings;
mod generated;
mod judge;
