//! A project or a model, read and ready to simulate.

use std::path::Path;
use std::sync::Arc;

use super::Error;
use crate::AssetSource;
use crate::project::Project;
use crate::sim::{self, Models, OpenError, Scene};

/// A `.ron` project, or a `.gltf`, `.glb` or `.vrm` file with the physics that it has, and all the models that it uses.
/// It serves any number of simulations, as a level or as a prefab. A clone shares it.
#[derive(Clone)]
pub struct Asset {
    /// Its file's name, without the extension.
    pub(super) name: Arc<str>,
    pub(super) scene: Arc<Scene>,
    /// For each of the project's own prefabs.
    pub(super) prefabs: Vec<Arc<Scene>>,
}

impl std::fmt::Debug for Asset {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Asset").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Asset {
    /// Reads a file from disk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::new(path, sim::open(path).map(|(project, models, _)| (project, models)))
    }

    /// Reads a file that refers to no other. The extension of `name` says what the bytes are.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        Self::new(Path::new(name), sim::open_bytes(name, bytes))
    }

    /// Reads a file, and all that it refers to, from a game's own store.
    pub fn from_source(source: &dyn AssetSource, path: &str) -> Result<Self, Error> {
        Self::new(Path::new(path), sim::open_from(source, path))
    }

    fn new(path: &Path, opened: Result<(Project, Models), OpenError>) -> Result<Self, Error> {
        let build = || {
            let (project, models) = opened?;
            let (project, prefabs) = Scene::of_prefabs(Arc::new(project), &models);
            let scene = Scene::without_spawns(project, models);
            prefabs.iter().chain([&scene]).try_for_each(Scene::require_sources)?;
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            Ok(Self { name, scene: Arc::new(scene), prefabs: prefabs.into_iter().map(Arc::new).collect() })
        };
        build().map_err(|error| Error(Box::new(error)))
    }
}
