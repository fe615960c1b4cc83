//! What every export shares: its errors, its report, and the care not to write over its own input.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::parts::Tick;
use crate::project::{ProjectError, write_atomically};
use crate::sim::{Notes, OpenError, Scene};
use crate::wording::counted;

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
    /// Of a clip for a game.
    pub clip: Option<ClipReport>,
}

/// What a game needs to know of a clip. Its animation has the same in `extras`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ClipReport {
    pub name: String,
    /// The first and the last tick of the run that it shows.
    pub ticks: [Tick; 2],
    pub seconds: f32,
    pub fps: u32,
    #[serde(rename = "loop")]
    pub looped: bool,
    /// The mean speed over the ground, in m/s. A clip in place slides at any other.
    pub speed: f32,
    /// The keys of all its tracks.
    pub keys: usize,
    /// The farthest that thinning has moved a bone at any frame, in metres.
    pub error: f32,
    pub added_bones: usize,
    /// The mean distance of the cloth on those bones from the run's, in metres.
    pub cloth_error: Option<f32>,
    pub markers: Vec<Marker>,
}

/// A moment of a clip.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Marker {
    pub name: &'static str,
    pub bone: String,
    /// In seconds.
    pub time: f32,
}

impl std::fmt::Display for ClipReport {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { name, ticks: [from, to], seconds, fps, speed, .. } = self;
        let kind = if self.looped { "a loop" } else { "a clip" };
        write!(
            f,
            "{name:?}, {kind} of {seconds:.2} s at {fps} fps from ticks {from} to {to}, with a speed of {speed:.3} m/s; "
        )?;
        write!(f, "{} within {:.2} mm", counted(self.keys, "key", "keys"), self.error * 1e3)?;
        write!(f, ", {}", counted(self.markers.len(), "footfall", "footfalls"))?;
        self.cloth_error.map_or(Ok(()), |error| {
            let bones = counted(self.added_bones, "added bone", "added bones");
            write!(f, "; cloth on {bones}, {:.1} mm off on average", error * 1e3)
        })
    }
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
