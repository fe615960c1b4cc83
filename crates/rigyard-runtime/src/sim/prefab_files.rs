//! Reads the files of the prefabs that a project places, and brings their instances up to date.

use std::sync::Arc;

use super::models::PrefabReading;
use super::{Models, Scene};
use crate::assets::{AssetSource, resolve};
use crate::model::Stamp;
use crate::project::{Project, ProjectError, ProjectFile, SourcePath};

/// Prefabs may be nested this deep.
const MAX_DEPTH: usize = 16;
const CIRCULAR: &str = "it is circular: ";

pub(super) struct PrefabReader<'a> {
    /// Without one, files are on disk.
    pub assets: Option<&'a dyn AssetSource>,
    pub models: &'a mut Models,
    /// The files that are being read, outermost first.
    pub chain: Vec<SourcePath>,
}

impl Models {
    /// Reads a prefab on disk for the level at `level`, if it has not been read, with its models.
    pub fn read_prefab(&mut self, path: &SourcePath, level: Option<SourcePath>) -> PrefabReading {
        PrefabReader { assets: None, models: self, chain: level.into_iter().collect() }.read(path)
    }
}

impl PrefabReader<'_> {
    /// Reads a project from an asset source, with its models.
    pub(super) fn open_asset(
        &mut self,
        assets: &dyn AssetSource,
        path: &str,
    ) -> Result<Project, ProjectError> {
        let mut project = Project::open_from(assets, path)?;
        project.rewrite_paths(&mut |written| match written {
            SourcePath::File(file) => {
                let found = resolve(path, &file.to_string_lossy());
                *written = match file.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
                    true => SourcePath::File(found.into()),
                    false => self.models.read_from(assets, &found),
                };
            }
            SourcePath::Embedded(name) if name.ends_with(".ron") => {}
            SourcePath::Embedded(_) => self.models.read([&*written]),
        });
        Ok(project)
    }

    /// A prefab that cannot be read or followed leaves its instances as they are.
    pub(super) fn follow_all(&mut self, project: &mut Project) {
        for index in 0..project.placed.len() {
            let placed = project.placed[index].clone();
            let reading = self.read(&placed.path);
            let Some(contents) = reading.contents.clone().filter(|it| !placed.is_up_to_date(it)) else {
                continue;
            };
            let mut followed = project.clone();
            followed.follow_prefab(index, contents);
            match followed.validate_after(project) {
                Ok(()) => *project = followed,
                Err(cause) => {
                    let fault = Some(format!("its instances cannot follow it: {cause}"));
                    self.models.note_prefab(placed.path.clone(), PrefabReading { fault, ..reading });
                }
            }
        }
    }

    fn read(&mut self, path: &SourcePath) -> PrefabReading {
        if let Some(known) = self.models.prefab(path) {
            return known.clone();
        }
        let mut stamps = Vec::new();
        let reading = match self.open(path, &mut stamps) {
            Ok((contents, fault)) => {
                PrefabReading { contents: Some(Arc::new(contents)), fault, stamps: stamps.into() }
            }
            Err(fault) => PrefabReading { contents: None, fault: Some(fault), stamps: stamps.into() },
        };
        self.models.note_prefab(path.clone(), reading.clone());
        reading
    }

    fn open(
        &mut self,
        path: &SourcePath,
        stamps: &mut Vec<Stamp>,
    ) -> Result<(Project, Option<String>), String> {
        let file = match path {
            SourcePath::File(file) => file,
            SourcePath::Embedded(name) => {
                let bytes =
                    crate::project::built_in_asset(name).ok_or("there is no built-in asset of that name")?;
                return Ok((
                    crate::project::from_ron(&String::from_utf8_lossy(bytes))
                        .map_err(|error| error.to_string())?,
                    None,
                ));
            }
        };
        stamps.extend(self.assets.is_none().then(|| Stamp::of(file)));
        if let Some(first) = self.chain.iter().position(|other| other == path) {
            let names: Vec<_> = self.chain[first..].iter().chain([path]).map(SourcePath::file_name).collect();
            return Err(format!("{CIRCULAR}{}", names.join(" places ")));
        }
        if self.chain.len() >= MAX_DEPTH {
            return Err(format!("prefabs are nested more than {MAX_DEPTH} deep"));
        }
        let read = match self.assets {
            Some(assets) => self.open_asset(assets, &file.to_string_lossy()),
            None => ProjectFile::open(file).map(|file| file.project),
        };
        let mut project = read.map_err(|error| match error {
            ProjectError::Read { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => {
                "there is no such file".to_owned()
            }
            error => error.to_string(),
        })?;
        self.chain.push(path.clone());
        self.follow_all(&mut project);
        self.chain.pop();
        let mut fault = None;
        for placed in project.placed.iter().filter(|it| !it.instances.is_empty()) {
            let Some(nested) = self.models.prefab(&placed.path) else { continue };
            stamps.extend(nested.stamps.iter().cloned());
            match &nested.fault {
                // Following it would put one more copy inside each instance at every opening.
                Some(circle) if circle.starts_with(CIRCULAR) => return Err(circle.clone()),
                Some(why) => fault = Some(format!("it places {}, and {why}", placed.path.file_name())),
                None => {}
            }
        }
        self.models.read(project.sources.iter().map(|source| &source.path));
        if project.has_rules() {
            project = Scene::without_spawns(Arc::new(project), self.models.clone()).without_rules();
        }
        Ok((project.as_contents(), fault))
    }
}
