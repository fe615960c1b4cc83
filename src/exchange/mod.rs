//! Runs and projects in other tools' formats.

pub(crate) mod csv;
pub mod gltf;
mod output;
mod pack;

pub(crate) mod plots;
mod run;

pub use output::{ClipReport, ExportReport, Marker};
pub(crate) use output::{ExportError, write_file};
pub use pack::pack;
