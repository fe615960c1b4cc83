//! The glTF files behind a project.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rigyard_core::parallel;

use super::authored::Authored;
use crate::assets::AssetSource;
use crate::model::{Model, ModelError, Stamp, limits};
use crate::project::{Look, Project, SourcePath, built_in_asset};
use rigyard_core::parts::ObjectId;

/// The last try to read a prefab's file.
#[derive(Clone, Debug)]
pub struct PrefabReading {
    /// As a level keeps it. Without it, the level goes by what it has kept.
    pub contents: Option<Arc<Project>>,
    /// What is wrong with it or with a prefab in it, as the end of a sentence.
    pub fault: Option<String>,
    /// Its file, and those of the prefabs in it.
    pub stamps: Arc<[Stamp]>,
}

/// Each source and each prefab that has been read, or why it could not be.
#[derive(Clone, Debug, Default)]
pub struct Models(HashMap<SourcePath, Reading>, HashMap<SourcePath, PrefabReading>);

#[derive(Clone, Debug)]
struct Reading {
    model: Result<Arc<Model>, ModelError>,
    /// The physics that the model comes with.
    authored: Option<Arc<Authored>>,
    /// Why the model is an earlier version than its files hold.
    stale: Option<ModelError>,
    /// The files, as they were at the last try.
    stamps: Arc<[Stamp]>,
}

impl Models {
    /// Reads, in parallel, the sources that it does not have yet.
    pub fn read<'a>(&mut self, paths: impl IntoIterator<Item = &'a SourcePath>) {
        let unread: HashSet<_> = paths.into_iter().filter(|path| !self.0.contains_key(path)).collect();
        let read = parallel::map(unread, |path| (path.clone(), read(path)));
        self.0.extend(read);
    }

    /// Reads the model at `path` in an asset source, and returns the path by which projects name it.
    pub(super) fn read_from(&mut self, assets: &dyn AssetSource, path: &str) -> SourcePath {
        let name =
            assets.file_of(path).map_or_else(|| SourcePath::File(path.into()), |it| SourcePath::file(&it));
        self.0.entry(name.clone()).or_insert_with(|| Reading::of(|_| Model::open_from(assets, path)));
        name
    }

    pub fn of(project: &Project) -> Self {
        let mut models = Self::default();
        models.read(project.sources.iter().map(|source| &source.path));
        models
    }

    pub fn prefab(&self, path: &SourcePath) -> Option<&PrefabReading> {
        self.1.get(path)
    }

    pub(super) fn note_prefab(&mut self, path: SourcePath, reading: PrefabReading) {
        self.1.insert(path, reading);
    }

    /// The same models, with every prefab yet to be read.
    pub fn without_prefabs(&self) -> Self {
        Self(self.0.clone(), HashMap::new())
    }

    pub fn get(&self, path: &SourcePath) -> Option<&Result<Arc<Model>, ModelError>> {
        Some(&self.0.get(path)?.model)
    }

    pub fn model(&self, path: &SourcePath) -> Option<&Arc<Model>> {
        self.get(path)?.as_ref().ok()
    }

    /// The physics that a model comes with.
    pub fn authored(&self, path: &SourcePath) -> Option<&Authored> {
        self.0.get(path)?.authored.as_deref()
    }

    /// Why the last try to read a source failed. An earlier version of it may still be in use.
    pub fn fault(&self, path: &SourcePath) -> Option<&ModelError> {
        let reading = self.0.get(path)?;
        reading.model.as_ref().err().or(reading.stale.as_ref())
    }

    /// A source's files, as they were at the last try to read it.
    pub fn stamps(&self, path: &SourcePath) -> Option<&Arc<[Stamp]>> {
        Some(&self.0.get(path)?.stamps)
    }

    /// Takes in newer readings. One that failed leaves the model as it was, since its file may be
    /// only half written.
    pub fn merge(&mut self, newer: Self) {
        self.1.extend(newer.1);
        for (path, mut reading) in newer.0 {
            if let (Err(cause), Some(earlier)) = (&reading.model, self.model(&path)) {
                (reading.stale, reading.model) = (Some(cause.clone()), Ok(earlier.clone()));
                reading.authored = self.0[&path].authored.clone();
            }
            self.0.insert(path, reading);
        }
    }

    /// Makes a model answer to the path of a copy that has just been written.
    pub fn alias(&mut self, known: &SourcePath, alias: SourcePath) {
        if let (Some(reading), SourcePath::File(copy)) = (self.0.get(known), &alias) {
            let reading = Reading { stamps: [Stamp::of(copy)].into(), ..reading.clone() };
            self.0.insert(alias, reading);
        }
    }

    /// The object that takes a project's models past a limit, and which limit. It and those after
    /// it are shown without their models.
    pub fn excess(&self, project: &Project) -> Option<(ObjectId, ModelError)> {
        let (mut nodes, mut triangles) = (0, 0);
        project.objects.iter().find_map(|object| {
            let Some(Look::Model { source }) = object.look else { return None };
            let model = self.model(&project.source(source)?.path)?;
            nodes += model.nodes.len() as u64;
            triangles += model.triangles() as u64;
            Some((object.id, limits::NODES.check(nodes).and(limits::TRIANGLES.check(triangles)).err()?))
        })
    }

    /// Builds the trees of large meshes now, so that the first click does not have to.
    pub fn prepare_for_picking(&self) {
        /// A smaller mesh's tree takes under a quarter of a millisecond, and most are never needed.
        const LEAST_TRIANGLES: usize = 1000;
        let nodes = self.0.values().flat_map(|it| &it.model).flat_map(|model| &model.nodes);
        let meshes = nodes.filter_map(|node| Some(&node.render_mesh.as_ref()?.whole));
        parallel::map(meshes.filter(|mesh| mesh.triangles.len() >= LEAST_TRIANGLES), |mesh| _ = mesh.tree());
    }
}

fn read(path: &SourcePath) -> Reading {
    Reading::of(|stamps| match path {
        SourcePath::File(path) => Model::open_noting(path, stamps),
        SourcePath::Embedded(name) => match built_in_asset(name) {
            Some(bytes) => Model::read(bytes, None),
            None if !cfg!(feature = "built-in-assets") => {
                Err(ModelError::NeedsFeature { what: "a model of the editor's", feature: "built-in-assets" })
            }
            None => Err(ModelError::Unreadable("there is no built-in asset of that name".to_owned())),
        },
    })
}

impl Reading {
    fn of(read: impl FnOnce(&mut Vec<Stamp>) -> Result<Model, ModelError>) -> Self {
        let mut stamps = Vec::new();
        // A panic becomes a failure, so the file is not tried again until it changes and the others still open.
        let both = catch_unwind(AssertUnwindSafe(|| {
            read(&mut stamps).map(|model| (Arc::new(Authored::of(&model)), Arc::new(model)))
        }));
        let both = both.unwrap_or(Err(ModelError::Internal));
        let authored = both.as_ref().ok().map(|(authored, _)| authored.clone());
        Self { model: both.map(|(_, model)| model), authored, stale: None, stamps: stamps.into() }
    }
}
