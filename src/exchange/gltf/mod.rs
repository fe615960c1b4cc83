//! A scene as a glTF file: with its physics for an engine to run, or with its run baked in.

mod bake;
mod clips;
mod copies;
mod exporter;
mod joints;
mod keys;
mod losses;
mod materials;
mod meshes;
mod morphs;
mod nodes;
mod physics;
mod profile;
mod ragdolls;
mod springs;
mod tree;
mod writer;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::{Value, json};

use super::output::{extension_of, spare_sources};
use super::{ExportError, ExportReport, write_file};
use crate::model::{escaped, glb};
use crate::parts::Tick;
use crate::project::Project;
use crate::sim::Scene;
use crate::sim::authored::extras;
use crate::wording::counted;
use exporter::Exporter;
pub use profile::Profile;

/// Writes the scene as it starts, with its physics. `path` ends in `.glb` or `.gltf`.
pub fn export(scene: &Scene, profile: Profile, path: &Path) -> Result<ExportReport, ExportError> {
    let (whole, level) = (scene, copies::spawned_before(scene, 0));
    let scene = level.as_ref().unwrap_or(whole);
    let mut exporter = begin(whole, scene, Some(profile), path)?;
    copies::note_left_out(whole, &mut exporter.notes);
    let clip_names = clips::copy(&mut exporter);
    tree::describe(&mut exporter, &clip_names);
    joints::write(&mut physics::write(&mut exporter, profile));
    springs::write(&mut exporter);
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
    finish(exporter, path, counts.join(", "))
}

/// Writes the run over some ticks as one animation. `goes_on` is asked after each tick.
pub fn bake(
    scene: &Scene,
    ticks: RangeInclusive<Tick>,
    path: &Path,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ExportReport, ExportError> {
    let so_far = copies::spawned_before(scene, *ticks.end());
    let mut exporter = begin(scene, so_far.as_ref().unwrap_or(scene), None, path)?;
    let summary = bake::write(&mut exporter, ticks, goes_on)?;
    finish(exporter, path, summary)
}

/// Checks the path against all of a project's files, and lays out the nodes of the `scene` that is written.
fn begin<'a>(
    whole: &Scene,
    scene: &'a Scene,
    profile: Option<Profile>,
    path: &Path,
) -> Result<Exporter<'a>, ExportError> {
    scene.require_sources()?;
    match extension_of(path).as_str() {
        "glb" => {}
        "gltf" => spare_sources(whole, &path.with_extension("bin"))?,
        _ => return Err(ExportError::Refused(format!("{} must end in .glb or .gltf", path.display()))),
    }
    spare_sources(whole, path)?;
    let mut exporter = Exporter::new(scene, profile);
    tree::lay_out(&mut exporter);
    Ok(exporter)
}

fn finish(mut exporter: Exporter, path: &Path, summary: String) -> Result<ExportReport, ExportError> {
    let scene = exporter.scene;
    let models = || scene.project.sources.iter().filter_map(|source| scene.model(source.id));
    // A licence may ask that its notice goes wherever the model does.
    let notices: BTreeSet<_> =
        models().filter_map(|model| model.file.root.asset.copyright.as_deref()).collect();
    if !notices.is_empty() {
        exporter.out.json["asset"]["copyright"] = Vec::from_iter(notices).join("; ").into();
    }
    let (mut json, binary) = exporter.out.finish().ok_or_else(|| {
        ExportError::Refused(
            "something is placed or scaled past what a file can hold; see the problems".to_owned(),
        )
    })?;
    for model in models() {
        losses::extensions(model, &json, &mut exporter.notes);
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
    Ok(ExportReport { files, summary, notes: exporter.notes })
}
