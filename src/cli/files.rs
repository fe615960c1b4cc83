//! What the commands read and write.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::failure::Failure;

use crate::analysis::fit::{FitCache, level};
use crate::project::{Project, ProjectError, ProjectFile, write_atomically};
use crate::sim::{self, Scene};
use crate::wording::counted;

/// With the fits that its rules ask for, although the file may lack some after a new export.
pub(crate) fn open(path: &Path) -> Result<Scene, Failure> {
    let scene = open_unfitted(path)?;
    let count = level::pending(&scene).count();
    if count == 0 {
        return Ok(scene);
    }
    let (name, meshes) = (printable(&path.display().to_string()), counted(count, "mesh", "meshes"));
    eprintln!(
        "note: {name} lacks the fits of {meshes}, which a game needs; `rigyard fit` or the editor saves them"
    );
    let fitted = level::completed(&scene, &FitCache::default(), &Default::default());
    Ok(fitted.unwrap_or(scene))
}

pub(super) fn open_unfitted(path: &Path) -> Result<Scene, Failure> {
    let (project, models, _) = sim::open(path)?;
    Ok(Scene::new(Arc::new(project), models))
}

/// Names come from files, and must not be able to send commands to a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}

/// Where a project may be written.
pub(crate) struct NewProject<'a> {
    path: &'a Path,
    force: bool,
}

impl<'a> NewProject<'a> {
    pub(crate) fn new(path: &'a Path, force: bool) -> Result<Self, Failure> {
        match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
            true => Ok(Self { path, force }),
            false => Err(Failure::Usage(format!("{} must end in .ron", path.display()))),
        }
    }

    /// A different file is replaced only by force.
    pub(crate) fn save(self, project: &Project) -> Result<(), Failure> {
        if self.force || !self.path.exists() {
            ProjectFile::save(project, self.path)?;
        } else if !ProjectFile::open(self.path).is_ok_and(|file| file.project == *project) {
            let path = self.path.display();
            return Err(Failure::Usage(format!(
                "{path} exists and would be lost; pass --force to replace it"
            )));
        }
        Ok(())
    }
}

/// Where a table may be written.
pub(crate) struct CsvFile<'a>(&'a Path);

impl<'a> CsvFile<'a> {
    /// Refuses a path that could be a project's or a model's.
    pub(crate) fn new(path: &'a Path, flag: &str) -> Result<Self, Failure> {
        if sim::is_model_path(path) || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
            let name = path.display();
            return Err(Failure::Usage(format!(
                "{name} is named like a project or a model; give {flag} a .csv file"
            )));
        }
        Ok(Self(path))
    }

    pub(crate) fn write(
        self,
        write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let path = self.0;
        // A pipe or a device, such as /dev/stdout, cannot be replaced, only written to.
        let written = match std::fs::metadata(path) {
            Ok(target) if !target.is_file() => {
                std::fs::File::create(path).and_then(|mut file| write(&mut file))
            }
            _ => write_atomically(path, write),
        };
        Ok(written.map_err(|cause| ProjectError::Write { path: path.to_owned(), cause })?)
    }
}

pub(crate) fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> Result<(), Failure> {
    serde_json::to_writer(&mut *out, value).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}
