//! Runs and projects in other tools' formats.

pub mod csv;
pub mod gltf;
mod output;
mod pack;

pub mod plots;
mod run;

pub use output::{ExportError, ExportReport, write_file};
pub use pack::pack;
