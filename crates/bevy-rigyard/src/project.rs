//! A project as an asset.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use rigyard_runtime::AssetSource;

/// A `.ron` project or a glTF file, with all that it refers to. It loads again when any of those files is saved, if
/// Bevy's `file_watcher` is on.
///
/// Its loader claims no extension, so name the type: `assets.load::<Project>("level.ron")`.
#[derive(Asset, TypePath, Debug, Deref)]
pub struct Project(pub rigyard_runtime::Asset);

#[derive(TypePath)]
pub(crate) struct ProjectLoader {
    /// Where the default source is on disk, so that a recording finds its models from anywhere.
    folder: Option<PathBuf>,
}

impl ProjectLoader {
    pub(crate) fn of(app: &App) -> Self {
        #[cfg(not(target_family = "wasm"))]
        let base = Some(bevy::asset::io::file::FileAssetReader::get_base_path());
        #[cfg(target_family = "wasm")]
        let base = None::<PathBuf>;
        let plugin = app.get_added_plugins::<AssetPlugin>().first().copied();
        Self { folder: base.zip(plugin).map(|(base, plugin)| base.join(&plugin.file_path)) }
    }
}

/// The files that have been fetched, and those that have since been asked for.
struct Fetched {
    files: HashMap<String, Option<Vec<u8>>>,
    wanted: RefCell<Vec<String>>,
    folder: Option<PathBuf>,
}

impl AssetSource for Fetched {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if !self.files.contains_key(path) {
            self.wanted.borrow_mut().push(path.to_owned());
        }
        Ok(self.files.get(path).cloned().flatten().ok_or(io::ErrorKind::NotFound)?)
    }

    fn file_of(&self, path: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(path))
    }
}

impl AssetLoader for ProjectLoader {
    type Asset = Project;
    type Settings = ();
    type Error = BevyError;

    /// The runtime reads without waiting and Bevy cannot, so the project is opened until it asks for nothing new.
    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<Project> {
        let (own, mut bytes) = (context.path().clone(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        let path = own.path().to_string_lossy().replace('\\', "/");
        let folder = self.folder.clone().filter(|_| own.source().as_str().is_none());
        let mut source = Fetched {
            files: HashMap::from([(path.clone(), Some(bytes))]),
            wanted: RefCell::default(),
            folder,
        };
        loop {
            let opened = rigyard_runtime::Asset::from_source(&source, &path);
            let wanted = source.wanted.take();
            if wanted.is_empty() {
                return Ok(Project(opened?));
            }
            for file in wanted {
                let asset =
                    AssetPath::from_path_buf(file.clone().into()).with_source(own.source().clone_owned());
                let bytes =
                    context.read_asset_bytes(asset).await.inspect_err(|error| warn!("{own}: {error}")).ok();
                source.files.insert(file, bytes);
            }
        }
    }
}
