//! What every export shares: its errors, its report, and the care not to write over its own input.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::project::{ProjectError, write_atomically};
use crate::sim::{Notes, OpenError, Scene};

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("{0}")]
    Refused(String),
}

/// What an export wrote, and what its reader will ignore or change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportReport {
    pub files: Vec<PathBuf>,
    /// Such as "12 bodies and 40 colliders".
    pub(crate) summary: String,
    pub notes: Notes,
}

pub(super) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Fails if a path is one of the files that the scene is made of, under any name.
pub(super) fn spare_sources(scene: &Scene, path: &Path) -> Result<(), ExportError> {
    let Ok(target) = path.canonicalize() else { return Ok(()) };
    let models = scene.project.sources.iter().filter_map(|source| scene.model(source.id));
    if models
        .flat_map(|model| &model.file.stamps)
        .any(|it| it.path.canonicalize().is_ok_and(|it| it == target))
    {
        let text = format!(
            "{} is a source of this project, and those are never written; choose another name",
            path.display()
        );
        return Err(ExportError::Refused(text));
    }
    Ok(())
}

/// Whole or not at all.
pub(crate) fn write_file(
    scene: &Scene,
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), ExportError> {
    spare_sources(scene, path)?;
    Ok(write_atomically(path, write).map_err(|cause| ProjectError::Write { path: path.to_owned(), cause })?)
}
