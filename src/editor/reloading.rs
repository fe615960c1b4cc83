//! Keeps the open project in step with its files on disk.

use std::sync::Arc;

use super::files::read;
use super::watcher::{FileGroup, Watcher};
use super::{Edit, Editor, JobKind, Prompt, Waker};
use crate::model::Stamp;
use crate::project::{ProjectFile, SourceId, SourcePath};
use crate::sim::{Models, Scene};

pub(super) struct Reloading {
    watcher: Watcher,
    /// The project's own file.
    file: Option<FileGroup>,
    file_changed: bool,
}

impl Reloading {
    pub(crate) fn new(waker: Waker) -> Self {
        Self { watcher: Watcher::new(waker), file: None, file_changed: false }
    }
}

impl Editor {
    /// Whether something else has written the project's file, and the person has yet to say what to do.
    pub fn file_changed(&self) -> bool {
        self.open.reloading.file_changed
    }

    pub(super) fn ignore_changed_file(&mut self) {
        self.open.reloading.file_changed = false;
    }

    /// Looks at the project's file as it is now.
    pub(super) fn check_file(&mut self) {
        let file = self.open.document.file();
        self.open.reloading.file = file.map(|file| [Stamp::of(&file.path)].into());
        self.open.reloading.file_changed = file.is_some_and(ProjectFile::changed_on_disk);
    }

    /// Reads the sources that are new to the project, or have changed on disk.
    pub(super) fn watch_files(&mut self) {
        if self.open.jobs.is_running(JobKind::ReadSources) || self.open.jobs.is_running(JobKind::ReadPrefabs)
        {
            return;
        }
        let changed = self.open.reloading.watcher.changed();
        if self.open.reloading.file.as_ref().is_some_and(|file| changed.contains(file)) {
            self.check_file();
        }
        let scene = self.scene().clone();
        let paths = scene.project.sources.iter().map(|source| &source.path);
        let groups =
            paths.clone().filter_map(|path| scene.models.stamps(path)).chain(&self.open.reloading.file);
        let groups = groups
            .chain(scene.project.placed.iter().filter_map(|it| Some(&scene.models.prefab(&it.path)?.stamps)));
        self.open.reloading.watcher.watch(groups.cloned().collect());
        self.watch_prefabs(&changed);
        let due = paths.filter(|path| scene.models.stamps(path).is_none_or(|known| changed.contains(known)));
        let due: Vec<_> = due.cloned().collect();
        if !due.is_empty() {
            self.read_sources(due);
        }
    }

    pub(super) fn read_sources(&mut self, paths: Vec<SourcePath>) {
        let label = format!("Reading {}", listed(&paths));
        self.start_job(JobKind::ReadSources, label, move |_| {
            let models = read(&paths);
            move |editor: &mut Editor| editor.take_reloaded(models)
        });
    }

    fn take_reloaded(&mut self, models: Models) {
        let before = self.scene().clone();
        let sources = before.project.sources.iter();
        let reloaded =
            sources.filter(|it| models.model(&it.path).is_some() && before.models.get(&it.path).is_some());
        let reloaded: Vec<_> = reloaded.collect();
        let follow = reloaded.iter().filter_map(|it| follow_renames(&before, it.id, &models, &it.path));
        let follow: Vec<_> = follow.collect();
        self.open.document.add_models(models);
        let followed = !follow.is_empty() && self.edit(&Edit::Many("follow renamed nodes", follow));
        if !reloaded.is_empty() {
            let paths: Vec<_> = reloaded.iter().map(|source| source.path.clone()).collect();
            let renamed = if followed { ", and followed its renamed nodes" } else { "" };
            self.report_models(format!("Reloaded {}{renamed}", listed(&paths)), &before);
        }
    }

    /// Says what was read, and whether that has left changes without their nodes.
    pub(super) fn report_models(&mut self, done: String, before: &Scene) {
        if self.open.framed == Some(self.open.camera) && before.triangles() < self.scene().triangles() / 2 {
            // What was framed was not the level yet.
            self.frame_all();
        }
        if self.scene().orphans.iter().all(|orphan| before.orphans.contains(orphan)) {
            self.tell(done);
        } else {
            self.complain(format!(
                "{done}. Nodes that you changed have gone; their changes are kept, under Problems"
            ));
        }
    }

    /// Takes what the project's file holds now, as a step of history.
    pub(super) fn reload_project(&mut self) {
        let Some(path) = self.open.document.file().map(|file| file.path.clone()) else { return };
        let name = SourcePath::file(&path).file_name();
        self.start_job(JobKind::Open, format!("Opening {name}"), move |_| {
            let file = ProjectFile::open(&path);
            move |editor: &mut Editor| match file {
                Ok(file) => {
                    editor.release_hand();
                    editor.open.document.take_file(file);
                    editor.check_file();
                    editor.tell(format!("Reloaded {name}; Undo brings back what you had"));
                }
                Err(error) => {
                    editor.open.prompt =
                        Some(Prompt::Failure { title: "Cannot reload the project", text: error.to_string() });
                }
            }
        });
    }
}

/// The edit that keeps changes on nodes which have another name in the model at `path`.
pub(super) fn follow_renames(
    scene: &Scene,
    source: SourceId,
    newer: &Models,
    path: &SourcePath,
) -> Option<Edit> {
    let (earlier, later): (&Arc<_>, _) = (scene.model(source)?, newer.model(path)?);
    let renames = later.renames(earlier, &scene.project.nodes_used(source));
    (!renames.is_empty()).then_some(Edit::FollowNodes { source, renames })
}

pub(super) fn listed(paths: &[SourcePath]) -> String {
    match paths {
        [only] => only.file_name(),
        _ => format!("{} glTF files", paths.len()),
    }
}
