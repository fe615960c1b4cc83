//! Bodies that are joined: they hold, rest, keep their energy and go together, or say why not.

mod commands;
mod energy;
mod fixtures;
mod holding;
mod incidents;
