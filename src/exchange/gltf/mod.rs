//! A scene as a glTF file: with its physics for an engine to run, or with its run baked in.

mod bake;
mod character;
mod clips;
mod combine;
mod copies;
mod estimate;
mod exporter;
mod godot;
mod joints;
mod keys;
mod losses;
mod materials;
mod meshes;
mod morphs;
mod nodes;
mod physics;

mod ragdolls;
mod springs;
mod tree;
mod unreal;
mod writer;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use serde_json::{Value, json};

use super::output::{extension_of, spare_sources};
use super::{ExportError, ExportReport, write_file};
use crate::model::{escaped, glb};
use crate::parts::Tick;
pub use crate::project::Profile;
use crate::project::{ClipSettings, ExportContent, LevelSettings, Project, SavedExport, TickRange};
use crate::sim::Scene;
use crate::sim::authored::{Dialect, extras};
use crate::wording::counted;
pub use character::characters;
use exporter::Exporter;

pub(crate) use character::character_of;

/// Writes the scene as it starts, with its physics. `path` ends in `.glb` or `.gltf`.
pub fn export(
    scene: &Scene,
    settings: impl Into<LevelSettings>,
    path: &Path,
) -> Result<ExportReport, ExportError> {
    let LevelSettings { profile, collision_only } = settings.into();
    let (whole, level) = (scene, copies::spawned_before(scene, 0));
    let scene = level.as_ref().unwrap_or(whole);
    check_path(whole, scene, path)?;
    let mut exporter = Exporter::new(scene, Some(profile));
    exporter.collision_only = collision_only;
    tree::lay_out(&mut exporter);
    copies::note_left_out(whole, &mut exporter.notes);
    let clip_names = (!collision_only).then(|| clips::copy(&mut exporter));
    let summary = match profile {
        Profile::Khr => write_extensions(&mut exporter, Dialect::Khr),
        Profile::Godot => {
            let summary = write_extensions(&mut exporter, Dialect::Omi);
            godot::rename(&mut exporter);
            godot::note_flipped_faces(scene, &mut exporter.notes);
            summary
        }
        Profile::Unreal => unreal::write(&mut exporter),
    };
    losses::list(scene, LevelSettings { profile, collision_only }, &mut exporter.notes);
    if let Some(clip_names) = clip_names {
        springs::write(&mut exporter);
        tree::describe(&mut exporter, &clip_names);
        let (sources, objects, overrides, exports) = Default::default();
        let bare = Project { sources, objects, overrides, exports, ..scene.project.unlinked() };
        exporter.out.json["scenes"][0]["extras"][extras::KEY] = json!(bare);
    }
    finish(exporter, path, summary)
}

fn write_extensions(exporter: &mut Exporter, dialect: Dialect) -> String {
    joints::write(&mut physics::write(exporter, dialect));
    let def = &exporter.scene.def;
    let counts = [
        counted(def.bodies.len(), "body", "bodies"),
        counted(def.colliders.len(), "shape", "shapes"),
        counted(def.joints.len(), "joint", "joints"),
    ];
    counts.join(", ")
}

/// Makes an export as a project keeps it. `goes_on` is asked after each tick that it simulates.
pub fn write(
    scene: &Scene,
    SavedExport { path, content }: &SavedExport,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ExportReport, ExportError> {
    match content {
        ExportContent::Level(settings) => export(scene, *settings, path),
        ExportContent::Bake(ticks) => bake(scene, ticks.from..=ticks.to, path, goes_on),
        ExportContent::Clip(settings) => clip(scene, settings, path, goes_on),
    }
}

/// How many ticks an export simulates.
pub(crate) fn ticks_of(export: &SavedExport) -> usize {
    match &export.content {
        ExportContent::Level(_) => 0,
        ExportContent::Bake(ticks) | ExportContent::Clip(ClipSettings { ticks, .. }) => ticks.to as usize,
    }
}

/// Writes one character's motion as a clip on its own skeleton.
pub fn clip(
    scene: &Scene,
    settings: &ClipSettings,
    path: &Path,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ExportReport, ExportError> {
    settings.check().map_err(|(field, fault)| ExportError::Refused(format!("the clip's {field} {fault}")))?;
    check_path(scene, scene, path)?;
    let mut exporter = Exporter::new(scene, None);
    let clip = character::write(&mut exporter, settings, goes_on)?;
    let report = finish(exporter, path, clip.to_string())?;
    Ok(ExportReport { clip: Some(clip), ..report })
}

/// Writes the run over some ticks as one animation. `goes_on` is asked after each tick.
pub fn bake(
    scene: &Scene,
    ticks: RangeInclusive<Tick>,
    path: &Path,
    goes_on: &mut dyn FnMut() -> bool,
) -> Result<ExportReport, ExportError> {
    if ticks.start() >= ticks.end() || *ticks.end() > TickRange::LAST {
        let last = TickRange::LAST;
        return Err(ExportError::Refused(format!(
            "a bake needs at least one tick, and must end by tick {last}"
        )));
    }
    let (whole, so_far) = (scene, copies::spawned_before(scene, *ticks.end()));
    let scene = so_far.as_ref().unwrap_or(whole);
    check_path(whole, scene, path)?;
    estimate::require_room(scene, ticks.clone(), goes_on)?;
    let mut exporter = Exporter::new(scene, None);
    tree::lay_out(&mut exporter);
    let summary = bake::write(&mut exporter, ticks, goes_on)?;
    finish(exporter, path, summary)
}

/// Checks the path against all of a project's files. `scene` is the part of it that is written.
fn check_path(whole: &Scene, scene: &Scene, path: &Path) -> Result<(), ExportError> {
    scene.require_sources()?;
    match extension_of(path).as_str() {
        "glb" => {}
        "gltf" => spare_sources(whole, &path.with_extension("bin"))?,
        _ => return Err(ExportError::Refused(format!("{} must end in .glb or .gltf", path.display()))),
    }
    // Now, and not after a long run.
    if let Some(folder) = path.parent().filter(|it| !it.as_os_str().is_empty() && !it.is_dir()) {
        return Err(ExportError::Refused(format!(
            "cannot write {}: there is no folder {}",
            path.display(),
            folder.display()
        )));
    }
    spare_sources(whole, path)
}

fn finish(mut exporter: Exporter, path: &Path, summary: String) -> Result<ExportReport, ExportError> {
    let scene = exporter.scene;
    let sources =
        exporter.sources.take().unwrap_or_else(|| scene.project.sources.iter().map(|it| it.id).collect());
    let models = || sources.iter().filter_map(|&source| scene.model(source));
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
    for model in models().filter(|_| !exporter.collision_only) {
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
    Ok(ExportReport { files, summary, notes: exporter.notes, clip: None })
}
