//! The ways in which a command fails.

use std::io;

use crate::project::ProjectError;
use crate::sim::OpenError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Usage(String),
    /// The command did its work and has said what it found.
    #[error("a fault was found")]
    Found,
}
