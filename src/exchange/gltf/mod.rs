//! A scene as a glTF file: with its physics for an engine to run, or with its run baked in.

mod bake;
mod clips;
mod joints;
mod losses;
mod materials;
mod meshes;
mod morphs;
mod physics;
mod tree;
mod writer;

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::{Value, json};

use super::output::{extension_of, spare_sources};
use super::{ExportError, Report, write_file};
use crate::model::{Model, escaped, glb};
use crate::parts::Tick;
use crate::project::{Project, SourceId};
use crate::sim::authored::{Dialect, extras};
use crate::sim::{Notes, Scene};
use crate::wording::counted;
use writer::Writer;

/// Who is to read the physics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Profile {
    /// KHR_physics_rigid_bodies and KHR_implicit_shapes
    #[default]
    Khr,
    /// The OMI extensions, laid out as Godot 4.3 and later import them
    Godot,
}

impl Profile {
    fn dialect(self) -> Dialect {
        match self {
            Self::Khr => Dialect::Khr,
            Self::Godot => Dialect::Omi,
        }
    }
}

/// A file in the making.
struct Exporter<'a> {
    scene: &'a Scene,
    /// `None` for baked motion.
    profile: Option<Profile>,
    out: Writer,
    notes: Notes,
    /// For each of the scene's nodes.
    placed: Vec<tree::Placed>,
    /// What has been written for an item of a source's list. `None` if it could not be.
    copies: HashMap<(SourceId, &'static str, usize), Option<usize>>,
}

/// Writes the scene as it starts, with its physics. `path` ends in `.glb` or `.gltf`.
pub fn export(scene: &Scene, profile: Profile, path: &Path) -> Result<Report, ExportError> {
    let mut exporter = Exporter::new(scene, Some(profile), path)?;
    let clip_names = clips::copy(&mut exporter);
    tree::describe(&mut exporter, &clip_names);
    physics::write(&mut exporter, profile);
    losses::list(scene, profile, &mut exporter.notes);
    let bare = Project {
        sources: Vec::new(),
        objects: Vec::new(),
        overrides: Vec::new(),
        ..(*scene.project).clone()
    };
    exporter.out.json["scenes"][0]["extras"][extras::KEY] = json!(bare);
    let def = &scene.def;
    let counts = [
        counted(def.bodies.len(), "body", "bodies"),
        counted(def.colliders.len(), "shape", "shapes"),
        counted(def.joints.len(), "joint", "joints"),
    ];
    exporter.finish(path, counts.join(", "))
}

/// Writes the run over some ticks as one animation. `goes_on` is asked after each tick.
pub fn bake(
    scene: &Scene,
    ticks: RangeInclusive<Tick>,
    path: &Path,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<Report, ExportError> {
    let mut exporter = Exporter::new(scene, None, path)?;
    let summary = bake::write(&mut exporter, ticks, goes_on)?;
    exporter.finish(path, summary)
}

impl<'a> Exporter<'a> {
    fn new(scene: &'a Scene, profile: Option<Profile>, path: &Path) -> Result<Self, ExportError> {
        scene.require_sources()?;
        match extension_of(path).as_str() {
            "glb" => {}
            "gltf" => spare_sources(scene, &path.with_extension("bin"))?,
            _ => return Err(ExportError::Refused(format!("{} must end in .glb or .gltf", path.display()))),
        }
        spare_sources(scene, path)?;
        let (out, notes, placed, copies) = Default::default();
        let mut exporter = Self { scene, profile, out, notes, placed, copies };
        tree::lay_out(&mut exporter);
        Ok(exporter)
    }

    fn model(&self, source: SourceId) -> &'a Model {
        self.scene.model(source).expect("only a source that was read has nodes")
    }

    /// Writes an item of a source's list the first time that it is asked for.
    fn once(
        &mut self,
        key: (SourceId, &'static str, usize),
        copy: impl FnOnce(&mut Self) -> Option<usize>,
    ) -> Option<usize> {
        if let Some(&known) = self.copies.get(&key) {
            return known;
        }
        let made = copy(self);
        self.copies.insert(key, made);
        made
    }

    fn finish(mut self, path: &Path, summary: String) -> Result<Report, ExportError> {
        let scene = self.scene;
        let models = || scene.project.sources.iter().filter_map(|source| scene.model(source.id));
        // A licence may ask that its notice goes wherever the model does.
        let notices: BTreeSet<_> =
            models().filter_map(|model| model.file.root.asset.copyright.as_deref()).collect();
        if !notices.is_empty() {
            self.out.json["asset"]["copyright"] = Vec::from_iter(notices).join("; ").into();
        }
        let (mut json, binary) = self.out.finish().ok_or_else(|| {
            ExportError::Refused(
                "something is placed or scaled past what a file can hold; see the problems".to_owned(),
            )
        })?;
        for model in models() {
            losses::extensions(model, &json, &mut self.notes);
        }
        let mut files = vec![path.to_owned()];
        let bytes = if extension_of(path) == "glb" {
            let too_large =
                || ExportError::Refused("it would pass the 4 GB of a .glb file; write a .gltf".to_owned());
            glb(&json, &binary).ok_or_else(too_large)?
        } else {
            if !binary.is_empty() {
                let beside = path.with_extension("bin");
                json["buffers"][0]["uri"] =
                    Value::from(escaped(&beside.file_name().unwrap_or_default().to_string_lossy()));
                write_file(scene, &beside, |file| file.write_all(&binary))?;
                files.push(beside);
            }
            format!("{json:#}\n").into_bytes()
        };
        write_file(scene, path, |file| file.write_all(&bytes))?;
        Ok(Report { files, summary, notes: self.notes })
    }
}
