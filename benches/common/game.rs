//! Projects that are made in code, opened as a game opens them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use rigyard::parts::{ObjectId, Part, Transform};
use rigyard::project::{Object, Project, ProjectFile};
use tempfile::TempDir;

/// Adds an object whose id is one more than the last one's.
pub fn add(project: &mut Project, name: &str, position: Vec3, parts: Vec<Part>) -> ObjectId {
    let id = ObjectId(project.objects.last().map_or(1, |last| last.id.0 + 1));
    let object = Object { transform: Transform::at(position), parts, ..Object::new(id, name) };
    project.objects.push(Arc::new(object));
    id
}

/// A project file that lasts as long as this does.
pub struct Saved {
    _folder: TempDir,
    path: PathBuf,
}

impl Saved {
    pub fn new(project: &Project) -> Self {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let path = folder.path().join("level.ron");
        ProjectFile::save(project, &path).expect("the project is valid");
        Self { _folder: folder, path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
