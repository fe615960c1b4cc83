//! Runs and projects in other tools' formats.

pub mod csv;
