//! The glTF files behind a project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::authored::Authored;
use crate::model::{Model, ModelError};
use crate::project::{Project, ProjectError, ProjectFile, SourcePath, examples};

/// Each source that has been read, or why it could not be.
#[derive(Clone, Debug, Default)]
pub struct Models(HashMap<SourcePath, Result<Arc<Model>, ModelError>>, HashMap<SourcePath, Arc<Authored>>);

impl Models {
    /// Reads, in parallel, the sources that it does not have yet.
    pub fn read<'a>(&mut self, paths: impl IntoIterator<Item = &'a SourcePath>) {
        let unread: Vec<_> = paths.into_iter().filter(|path| !self.0.contains_key(path)).collect();
        let read: Vec<_> =
            unread.into_par_iter().map(|path| (path.clone(), read(path).map(Arc::new))).collect();
        let authored = read
            .par_iter()
            .filter_map(|(path, model)| Some((path.clone(), Authored::of(model.as_ref().ok()?).into())));
        self.1.extend(authored.collect::<Vec<_>>());
        self.0.extend(read);
    }

    /// The physics that a model comes with.
    pub fn authored(&self, path: &SourcePath) -> Option<&Authored> {
        self.model(path).and(self.1.get(path).map(|authored| &**authored))
    }

    pub fn of(project: &Project) -> Self {
        let mut models = Self::default();
        models.read(project.sources.iter().map(|source| &source.path));
        models
    }

    pub fn get(&self, path: &SourcePath) -> Option<&Result<Arc<Model>, ModelError>> {
        self.0.get(path)
    }

    pub fn model(&self, path: &SourcePath) -> Option<&Arc<Model>> {
        self.get(path)?.as_ref().ok()
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        self.1.extend(other.1);
    }

    /// Makes a model answer to a second path, such as that of its copy.
    pub fn alias(&mut self, known: &SourcePath, alias: SourcePath) {
        self.1.extend(self.1.get(known).cloned().map(|authored| (alias.clone(), authored)));
        self.0.extend(self.get(known).cloned().map(|model| (alias, model)));
    }

    /// Builds what picking needs now, so that the first click does not have to.
    pub fn prepare_for_picking(&self) {
        let nodes: Vec<_> = self.0.values().flatten().flat_map(|model| &model.nodes).collect();
        nodes.par_iter().filter_map(|node| node.figure.as_ref()).for_each(|figure| _ = figure.whole.tree());
    }
}

fn read(path: &SourcePath) -> Result<Model, ModelError> {
    match path {
        SourcePath::File(path) => Model::open(path),
        SourcePath::Embedded(name) => {
            let missing = || ModelError::Unreadable("there is no built-in asset of that name".to_owned());
            Model::read(examples::asset(name).ok_or_else(missing)?, None)
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("cannot open {path}: {cause}")]
    Model { path: SourcePath, cause: ModelError },
    #[error("cannot open {}: Rigyard opens .ron projects and .gltf or .glb models", .0.display())]
    Unknown(PathBuf),
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_model_path(path: &Path) -> bool {
    has_extension(path, "glb") || has_extension(path, "gltf")
}

/// Opens a project, or the project that a glTF file stands for, which has no file of its own.
/// A project opens even if its sources do not: their errors are in the models.
pub fn open(path: &Path) -> Result<(Project, Models, Option<ProjectFile>), OpenError> {
    if is_model_path(path) {
        let path = SourcePath::file(path);
        let project = Project::of_model(path.clone());
        let models = Models::of(&project);
        return match models.get(&path) {
            Some(Err(cause)) => Err(OpenError::Model { cause: cause.clone(), path }),
            _ => {
                let read = models.model(&path).zip(models.authored(&path));
                Ok((read.map_or(project, |(model, it)| it.project_of(model, path)), models, None))
            }
        };
    }
    if !has_extension(path, "ron") {
        return Err(OpenError::Unknown(path.to_owned()));
    }
    let file = ProjectFile::open(path)?;
    Ok((file.project.clone(), Models::of(&file.project), Some(file)))
}
