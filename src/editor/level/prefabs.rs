//! The instances of prefabs in a level: what they override, and keeping them in step with their files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use super::LevelTool;
use super::snapping::on_grid;
use crate::editor::edit::PrefabEdit;
use crate::editor::{Edit, Editor, JobKind, Prompt, Staging, Tool};
use crate::model::Stamp;
use crate::parts::{ObjectId, Transform};
use crate::project::{
    FieldPath, PlacedPrefab, PrefabInstance, Project, ProjectFile, SourcePath, differences,
};
use crate::sim::{Models, PrefabReading, Scene};

/// What a prefab's file is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrefabFile {
    Make,
    Add,
    /// For the prefab at this place among the project's.
    Relink(usize),
}

#[derive(Clone, Copy)]
pub struct FoundInstance<'a> {
    /// Its prefab's place among the project's.
    pub prefab: usize,
    pub placed: &'a PlacedPrefab,
    pub instance: &'a PrefabInstance,
}

/// One way in which an instance differs from its prefab.
#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    Field(ObjectId, FieldPath),
    /// Something of a node of one of its models.
    Node(String),
    Added(ObjectId),
    /// By its name in the prefab.
    Deleted(String),
}

/// The instance whose root an object is.
pub fn instance_at(project: &Project, root: ObjectId) -> Option<FoundInstance<'_>> {
    project.placed.iter().enumerate().find_map(|(prefab, placed)| {
        Some(FoundInstance { prefab, placed, instance: placed.instances.iter().find(|it| it.root == root)? })
    })
}

/// The nearest instance that an object is at or under.
pub fn instance_over(scene: &Scene, id: ObjectId) -> Option<FoundInstance<'_>> {
    scene.lineage(id).find_map(|node| instance_at(&scene.project, node.object.id))
}

impl FoundInstance<'_> {
    pub fn differences(&self, scene: &Scene) -> Vec<Difference> {
        let (contents, mut found) = (&self.placed.contents, Vec::new());
        let translation = self.instance.translation(contents, &scene.project);
        for expected in contents.objects.iter().filter_map(|it| translation.object(it)) {
            match scene.node(expected.id).map(|node| &*node.object) {
                None => found.push(Difference::Deleted(expected.name)),
                Some(actual) if *actual == expected => {}
                Some(actual) => found.extend(
                    differences(actual, &expected).into_iter().map(|path| Difference::Field(actual.id, path)),
                ),
            }
        }
        let is_member = |id: ObjectId| self.instance.ids.values().any(|&it| it == id);
        let expected: Vec<_> = contents.overrides.iter().filter_map(|it| translation.change(it)).collect();
        let changed = scene.project.overrides.iter().filter(|it| is_member(it.of)).filter(|actual| {
            expected
                .iter()
                .find(|it| it.id == actual.id)
                .map_or(!actual.changes_nothing(), |it| it != &***actual)
        });
        found.extend(
            changed.map(|it| Difference::Node(it.node.rsplit('/').next().unwrap_or_default().to_owned())),
        );
        let under = scene.subtree(self.instance.root).iter().skip(1);
        found.extend(
            under
                .filter(|it| it.origin.is_none() && !is_member(it.object.id))
                .map(|it| Difference::Added(it.object.id)),
        );
        found
    }
}

/// The edit that puts an instance of a prefab somewhere, and the project that shows how it would look.
pub fn placing(scene: &Scene, prefab: usize, at: Vec3, quarter_turns: u8) -> Option<(Edit, Project)> {
    let transform = Transform {
        rotation: Vec3::Y * [0.0, 90.0, 180.0, -90.0][usize::from(quarter_turns % 4)],
        ..Transform::at(at)
    };
    let placed = scene.project.placed.get(prefab)?;
    let unplaced =
        PlacedPrefab { path: placed.path.clone(), contents: placed.contents.clone(), instances: Vec::new() };
    let mut alone = Project { placed: vec![Arc::new(unplaced)], ..Project::default() };
    crate::editor::edit::place_prefab(&mut alone, 0, placed.path.stem(), transform);
    Some((Edit::Prefab(PrefabEdit::Place { prefab, transform }), alone))
}

/// Writes a prefab's objects into its file, and keeps the settings, takes and checks that the file has.
fn write(placed: &PlacedPrefab) -> Result<(), String> {
    let SourcePath::File(path) = &placed.path else { return Err("it is no file".to_owned()) };
    let old = if path.exists() {
        ProjectFile::open(path).map_err(|error| error.to_string())?.project
    } else {
        Project::default()
    };
    let Project { layers, materials, sources, objects, overrides, placed, .. } = (*placed.contents).clone();
    let mut project = Project { layers, materials, sources, objects, overrides, placed, ..old };
    let ids: std::collections::HashSet<_> = project.own_ids().collect();
    project.takes.retain(|take| take.object.is_spawned() || ids.contains(&take.object));
    project.audit.character.take_if(|id| !ids.contains(id));
    project.validate().map_err(|error| error.to_string())?;
    ProjectFile::save(&project, path).map(drop).map_err(|error| error.to_string())
}

impl Editor {
    fn own_path(&self) -> Option<SourcePath> {
        self.document().file().map(|file| SourcePath::file(&file.path))
    }

    fn fail_prefab(&mut self, title: &'static str, text: String) {
        self.open.prompt = Some(Prompt::Failure { title, text });
    }

    /// `confirmed` is a file that the person has agreed to replace.
    pub(in crate::editor) fn use_prefab_file(
        &mut self,
        purpose: PrefabFile,
        mut path: PathBuf,
        confirmed: Option<&Path>,
    ) {
        if purpose != PrefabFile::Make {
            return self.add_prefab(purpose, SourcePath::file(&path));
        }
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
            path.as_mut_os_string().push(".ron");
        }
        if let Err(text) = self.make_prefab(&path, confirmed == Some(&path)) {
            self.fail_prefab("Cannot make the prefab", text);
        }
    }

    fn make_prefab(&mut self, file: &Path, may_replace: bool) -> Result<(), String> {
        let (scene, path, snap) = (self.scene().clone(), SourcePath::file(file), self.view.snap);
        if self.own_path().as_ref() == Some(&path) || scene.project.placed.iter().any(|it| it.path == path) {
            return Err(format!("this project uses {} already; choose another name", path.file_name()));
        }
        if file.exists() && !may_replace {
            return Err(format!("{} is there already; choose another name", path.file_name()));
        }
        let bounds = Staging::at_rest(&scene).bounds_under(self.selection());
        let foot = bounds.centre().with_y(bounds.min.y);
        let pivot = on_grid(foot, if snap.always { snap.metres } else { 1e-3 });
        let edit =
            Edit::Prefab(PrefabEdit::Make { objects: self.selection().to_vec(), path: path.clone(), pivot });
        let made = edit.apply(&scene).map_err(|error| error.to_string())?.project;
        made.placed
            .last()
            .map_or(Ok(()), |it| ProjectFile::save(&it.contents, file).map(drop))
            .map_err(|error| error.to_string())?;
        if self.edit(&edit) {
            self.view.tool = Tool::Level(LevelTool::PlacePrefab(made.placed.len() - 1));
            self.tell(format!("Made {}. Click to place more of it", path.file_name()));
        }
        Ok(())
    }

    fn add_prefab(&mut self, purpose: PrefabFile, path: SourcePath) {
        let (mut models, own) = (self.scene().models.without_prefabs(), self.own_path());
        self.start_job(JobKind::AddModels, format!("Reading {}", path.file_name()), move |_| {
            let PrefabReading { contents, fault, .. } = models.read_prefab(&path, own);
            move |editor: &mut Editor| {
                let Some(contents) = contents else {
                    return editor.fail_prefab(
                        "Cannot use this prefab",
                        format!("{}: {}", path.file_name(), fault.unwrap_or_default()),
                    );
                };
                editor.open.document.add_models(models);
                let old = if let PrefabFile::Relink(prefab) = purpose { Some(prefab) } else { None };
                let is_known =
                    old.is_none() && editor.scene().project.placed.iter().any(|it| it.path == path);
                if (is_known
                    || editor.edit(&Edit::Prefab(PrefabEdit::Link { old, path: path.clone(), contents })))
                    && old.is_none()
                {
                    let prefab = editor.scene().project.placed.iter().position(|it| it.path == path);
                    editor.view.tool =
                        prefab.map_or(editor.view.tool, |it| Tool::Level(LevelTool::PlacePrefab(it)));
                }
            }
        });
    }

    /// Notes an edit that changes a prefab itself.
    pub(in crate::editor) fn note_prefab_edit(&mut self, edit: &Edit) {
        if let Edit::Prefab(PrefabEdit::Apply { root, .. }) = edit
            && let Some(found) = instance_at(&self.scene().project, *root)
        {
            let (path, count) = (found.placed.path.clone(), found.placed.instances.len());
            let instances = crate::wording::counted(count, "instance", "instances");
            self.tell(format!("Changed {instances}. {} is written when you save", path.file_name()));
            self.open.level.changed_prefabs.insert(path);
        }
    }

    /// Saves the level with the prefabs that were changed from here. They go first, as the level would else follow
    /// their old files. A built-in one has a file only afterwards.
    pub(in crate::editor) fn save_with_prefabs(&mut self, path: &Path) -> Result<(), String> {
        self.save_prefabs()?;
        let before = self.scene().project.clone();
        self.open.document.save(path).map_err(|error| error.to_string())?;
        for (old, new) in before.placed.iter().zip(&self.open.document.scene().project.placed) {
            if self.open.level.changed_prefabs.contains(&old.path) {
                self.open.level.changed_prefabs.insert(new.path.clone());
            }
        }
        self.save_prefabs()
    }

    fn save_prefabs(&mut self) -> Result<(), String> {
        let scene = self.scene().clone();
        let is_due = |it: &&Arc<PlacedPrefab>| {
            let on_disk = scene.models.prefab(&it.path).and_then(|reading| reading.contents.as_ref());
            matches!(it.path, SourcePath::File(_))
                && self.open.level.changed_prefabs.contains(&it.path)
                && on_disk != Some(&it.contents)
        };
        let due: Vec<_> = scene.project.placed.iter().filter(is_due).collect();
        let mut models = scene.models.without_prefabs();
        for placed in &due {
            write(placed)
                .map_err(|why| format!("the prefab {} cannot be written: {why}", placed.path.file_name()))?;
            models.read_prefab(&placed.path, self.own_path());
        }
        if !due.is_empty() {
            self.open.document.add_models(models);
        }
        Ok(())
    }

    /// Reads the prefabs that are new to the project, or whose files are among those that have changed.
    pub(in crate::editor) fn watch_prefabs(&mut self, changed: &[Arc<[Stamp]>]) {
        let scene = self.scene().clone();
        let is_due = |it: &&Arc<PlacedPrefab>| {
            scene.models.prefab(&it.path).is_none_or(|known| changed.contains(&known.stamps))
        };
        let due: Vec<_> = scene.project.placed.iter().filter(is_due).map(|it| it.path.clone()).collect();
        if due.is_empty() {
            return;
        }
        let own = self.own_path();
        self.start_job(JobKind::ReadPrefabs, "Reading prefabs".to_owned(), move |_| {
            let mut models = Models::default();
            due.iter().for_each(|path| _ = models.read_prefab(path, own.clone()));
            move |editor: &mut Editor| editor.follow_prefabs(&due, models)
        });
    }

    fn follow_prefabs(&mut self, paths: &[SourcePath], read: Models) {
        let before = self.scene().clone();
        let follow =
            before.project.placed.iter().enumerate().filter(|(_, it)| paths.contains(&it.path)).filter_map(
                |(at, placed)| {
                    let contents = read.prefab(&placed.path)?.contents.clone()?;
                    let was = before.models.prefab(&placed.path).and_then(|it| it.contents.as_ref());
                    // A file that was only touched must not take back what has been applied here and not yet saved.
                    (was != Some(&contents) && !placed.is_up_to_date(&contents)).then(|| {
                        Edit::Prefab(PrefabEdit::Link { old: Some(at), path: placed.path.clone(), contents })
                    })
                },
            );
        let follow: Vec<_> = follow.collect();
        self.open.document.add_models(read);
        if !follow.is_empty() && self.edit(&Edit::Many("reload prefab", follow)) {
            self.open.level.changed_prefabs.retain(|path| !paths.contains(path));
            self.tell(format!(
                "Reloaded {}",
                paths.iter().map(SourcePath::file_name).collect::<Vec<_>>().join(", ")
            ));
        }
    }
}
