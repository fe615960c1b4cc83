//! A project and all that it needs, in one folder that can be moved or sent.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::{ExportError, ExportReport};
use crate::model::{find_file, read_file, relinked};
use crate::project::Project;
use crate::project::{ProjectError, ProjectFile, SourcePath};
use crate::sim::{Notes, OpenError, Scene};
use crate::wording::counted;
use std::sync::Arc;

/// Names in the folder of assets. Two that differ only in letter case are one file on some systems.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn free(&mut self, like: &Path) -> String {
        let portable = |text: &std::ffi::OsStr| {
            text.to_string_lossy().replace(|c: char| c.is_control() || r#"\/:*?"<>|"#.contains(c), "_")
        };
        let stem = portable(like.file_stem().unwrap_or("file".as_ref()));
        let extension = like.extension().map_or(String::new(), |it| format!(".{}", portable(it)));
        let numbered = (2..).map(|number| format!("{stem}-{number}{extension}"));
        let mut names = std::iter::once(format!("{stem}{extension}")).chain(numbered);
        names.find(|name| self.0.insert(name.to_lowercase())).unwrap_or_default()
    }
}

/// Writes `NAME.ron` and `assets/` into `folder`, which must be new or empty. It appears whole or not at all.
pub fn pack(scene: &Scene, name: &str, folder: &Path) -> Result<ExportReport, ExportError> {
    scene.require_sources()?;
    let failed = |cause: io::Error| ProjectError::Write { path: folder.to_owned(), cause };
    let target = folder.canonicalize().or_else(|_| std::path::absolute(folder)).map_err(failed)?;
    if target.exists() && !std::fs::read_dir(&target).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(ExportError::Refused(format!(
            "{} is there already; pack into a new or empty folder",
            folder.display()
        )));
    }
    let make = || tempfile::Builder::new().prefix(".rigyard-").tempdir_in(target.parent().unwrap_or(&target));
    let (work, _listed) = crate::project::unfinished::listed(make).map_err(failed)?;
    // Made as any new folder is, and not with the private permissions of a temporary one.
    let packed = work.path().join("packed");
    let assets = packed.join("assets");
    std::fs::create_dir_all(if scene.project.sources.is_empty() && scene.project.placed.is_empty() {
        &packed
    } else {
        &assets
    })
    .map_err(failed)?;

    let (mut project, mut names, mut notes) = ((*scene.project).clone(), Names::default(), Notes::default());
    if project.baseline.take().is_some() {
        notes.add("the baseline is left out of the pack", name);
    }
    let mut linked: HashMap<PathBuf, String> = HashMap::new();
    for source in &mut project.sources {
        let SourcePath::File(path) = &source.path else { continue };
        let path = find_file(path);
        let unreadable = |cause| OpenError::Model { path: source.path.clone(), cause };
        let bytes = read_file(&path).map_err(crate::model::ModelError::Unreadable).map_err(unreadable)?;
        let copy = assets.join(names.free(&path));
        let move_to = |link: &Path| {
            let real = link.canonicalize().unwrap_or_else(|_| link.to_owned());
            linked.entry(real).or_insert_with(|| names.free(link)).clone()
        };
        let bytes = relinked(&bytes, path.parent().unwrap_or(&path), move_to).map_err(unreadable)?;
        std::fs::write(&copy, bytes).map_err(failed)?;
        source.path = SourcePath::File(copy);
    }
    pack_prefabs(&mut project, &scene.project, &assets, &mut names)?;
    let mut linked: Vec<_> = linked.into_iter().collect();
    linked.sort();
    for (path, name) in linked {
        match read_file(&path) {
            Ok(bytes) => std::fs::write(assets.join(name), bytes).map_err(failed)?,
            Err(_) => notes
                .add("a file that a model refers to cannot be read, and is missing from the pack too", &name),
        }
    }
    // Whoever gets the pack has none of the folders that these were written to.
    let mut exported = Names::default();
    project.exports.iter_mut().for_each(|export| export.path = packed.join(exported.free(&export.path)));
    let file = Names::default().free(Path::new(&format!("{}.ron", name.replace('/', "_"))));
    ProjectFile::save(&project, &packed.join(&file))?;

    let copied = std::fs::read_dir(&assets).into_iter().flatten().flatten();
    let mut files: Vec<_> = copied.map(|entry| folder.join("assets").join(entry.file_name())).collect();
    files.sort();
    let summary = format!("the project and {}", counted(files.len(), "asset", "assets"));
    files.insert(0, folder.join(file));
    if target.exists() {
        // The folder itself stays, since a shell or a file manager may be in it.
        for entry in std::fs::read_dir(&packed).map_err(failed)?.flatten() {
            std::fs::rename(entry.path(), target.join(entry.file_name())).map_err(failed)?;
        }
    } else {
        std::fs::rename(&packed, &target).map_err(failed)?;
    }
    Ok(ExportReport { files, summary, notes, clip: None })
}

/// Writes each prefab that has instances as the level keeps it, with the prefabs in it unpacked. `packed` has the new
/// paths of the sources of `level`.
fn pack_prefabs(
    packed: &mut Project,
    level: &Project,
    assets: &Path,
    names: &mut Names,
) -> Result<(), ProjectError> {
    packed.placed.retain(|placed| !placed.instances.is_empty());
    for placed in packed.placed.iter_mut().map(Arc::make_mut) {
        let mut contents = placed.contents.unlinked();
        contents.rewrite_paths(&mut |path| {
            let copy =
                level.sources.iter().position(|it| it.path == *path).map(|at| &packed.sources[at].path);
            copy.inspect(|copy| path.clone_from(copy));
        });
        let file = assets.join(names.free(Path::new(&placed.path.file_name())));
        (placed.contents, placed.path) =
            (Arc::new(ProjectFile::save(&contents, &file)?.project), SourcePath::File(file));
    }
    Ok(())
}
