//! Opens a project or a glTF file, from disk, from an asset source or from its bytes.

use std::io;
use std::path::{Path, PathBuf};

use super::models::Models;
use super::prefab_files::PrefabReader;
use crate::assets::{AssetSource, resolve};
use crate::model::ModelError;
use crate::project::{Project, ProjectError, ProjectFile, SourcePath};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Project(#[from] ProjectError),
    #[error("cannot open {path}: {cause}")]
    Model { path: SourcePath, cause: ModelError },
    #[error("cannot open {}: Rigyard opens .ron projects and .gltf, .glb or .vrm models", .0.display())]
    Unknown(PathBuf),
    #[error("cannot run the project: {0}")]
    TooLarge(ModelError),
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_model_path(path: &Path) -> bool {
    ["glb", "gltf", "vrm"].iter().any(|wanted| has_extension(path, wanted))
}

/// Opens a project, or the project that a glTF file stands for, which has no file of its own.
/// A project opens even if its sources do not: their errors are in the models.
pub fn open(path: &Path) -> Result<(Project, Models, Option<ProjectFile>), OpenError> {
    if is_model_path(path) {
        let (path, mut models) = (SourcePath::file(path), Models::default());
        models.read([&path]);
        return Ok((project_of_model(&models, path)?, models, None));
    }
    if !has_extension(path, "ron") {
        return Err(OpenError::Unknown(path.to_owned()));
    }
    let file = ProjectFile::open(path)?;
    let (mut project, mut models) = (file.project.clone(), Models::of(&file.project));
    PrefabReader { assets: None, models: &mut models, chain: vec![SourcePath::file(path)] }
        .follow_all(&mut project);
    Ok((project, models, Some(file)))
}

/// As [`open`], with every file read from `assets`.
pub fn open_from(assets: &dyn AssetSource, path: &str) -> Result<(Project, Models), OpenError> {
    let (path, mut models) = (resolve("", path), Models::default());
    if is_model_path(Path::new(&path)) {
        let path = models.read_from(assets, &path);
        return Ok((project_of_model(&models, path)?, models));
    }
    if !has_extension(Path::new(&path), "ron") {
        return Err(OpenError::Unknown(path.into()));
    }
    let chain = vec![SourcePath::File(path.clone().into())];
    let mut reader = PrefabReader { assets: Some(assets), models: &mut models, chain };
    let mut project = reader.open_asset(assets, &path)?;
    reader.follow_all(&mut project);
    Ok((project, models))
}

/// As [`open`], for a file that refers to no other. The extension of `name` says what the bytes are.
pub fn open_bytes(name: &str, bytes: &[u8]) -> Result<(Project, Models), OpenError> {
    let own_path = resolve("", name);
    let only_file = |path: &str| {
        if path == own_path {
            return Ok(bytes.to_vec());
        }
        Err(io::Error::other(format!("only the bytes of {name} were given; open it through an asset source")))
    };
    open_from(&only_file, name)
}

/// The project that a glTF file stands for, with the physics that the file comes with.
fn project_of_model(models: &Models, path: SourcePath) -> Result<Project, OpenError> {
    match models.model(&path).zip(models.authored(&path)) {
        Some((model, authored)) => Ok(authored.project_of(model, path)),
        None => {
            let cause = models.fault(&path).cloned().unwrap_or(ModelError::Missing);
            Err(OpenError::Model { path, cause })
        }
    }
}
