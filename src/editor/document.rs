//! The open project, its selection, its history and its file.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::edit::{Edit, EditError};
use crate::parts::ObjectId;
use crate::project::{Project, ProjectError, ProjectFile, SourcePath};
use crate::sim::{Models, Scene};

pub struct Document {
    scene: Arc<Scene>,
    /// In the order in which they were picked.
    selection: Vec<ObjectId>,
    undo: Vec<HistoryEntry>,
    redo: Vec<HistoryEntry>,
    gesture: Option<Gesture>,
    file: Option<ProjectFile>,
    /// What it is called until it has a file.
    working_title: String,
    /// As last opened or saved.
    baseline: Arc<Project>,
    unsaved: bool,
}

/// The state on the other side of an edit.
struct HistoryEntry {
    label: String,
    project: Arc<Project>,
    selection: Vec<ObjectId>,
}

/// A drag in progress. Each preview starts again from the scene as it was before it.
struct Gesture {
    label: String,
    scene: Arc<Scene>,
    selection: Vec<ObjectId>,
}

impl Document {
    /// `project` must be valid.
    pub fn new(project: Project, models: Models, file: Option<ProjectFile>, working_title: &str) -> Self {
        let project = Arc::new(project);
        Self {
            scene: Arc::new(Scene::new(project.clone(), models)),
            selection: Vec::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
            file,
            working_title: working_title.to_owned(),
            baseline: project,
            unsaved: false,
        }
    }

    /// Unsaved work from an editor that was lost. Undoing it gives what its file holds.
    pub(crate) fn recovered(
        project: Project,
        models: Models,
        file: Option<ProjectFile>,
        title: &str,
    ) -> Self {
        let baseline = Arc::new(file.as_ref().map(|file| file.project.clone()).unwrap_or_default());
        let unsaved = project != *baseline;
        let step = HistoryEntry {
            label: "recovered work".to_owned(),
            project: baseline.clone(),
            selection: Vec::new(),
        };
        let undo = if unsaved && file.is_some() { vec![step] } else { Vec::new() };
        Self { baseline, unsaved, undo, ..Self::new(project, models, file, title) }
    }

    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    pub(crate) fn selection(&self) -> &[ObjectId] {
        &self.selection
    }

    pub fn file(&self) -> Option<&ProjectFile> {
        self.file.as_ref()
    }

    pub fn title(&self) -> String {
        self.file
            .as_ref()
            .map_or_else(|| self.working_title.clone(), |file| SourcePath::file(&file.path).stem())
    }

    pub fn is_unsaved(&self) -> bool {
        self.unsaved
    }

    pub fn in_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.undo.last().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.redo.last().map(|step| step.label.as_str())
    }

    pub(crate) fn select(&mut self, mut objects: Vec<ObjectId>) {
        let mut seen = HashSet::new();
        objects.retain(|&id| self.scene.node(id).is_some() && seen.insert(id));
        self.selection = objects;
    }

    /// Applies an edit as one step of history.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), EditError> {
        self.commit();
        let result = self.preview(edit);
        self.commit();
        result
    }

    /// Shows an edit in place of the gesture's last one.
    pub(crate) fn preview(&mut self, edit: &Edit) -> Result<(), EditError> {
        let (scene, selection) = (self.scene.clone(), self.selection.clone());
        let gesture = self.gesture.get_or_insert(Gesture { label: edit.label(), scene, selection });
        let outcome = edit.apply(&gesture.scene)?;
        let selection = outcome.created.unwrap_or_else(|| gesture.selection.clone());
        if outcome.project != *self.scene.project {
            self.show(Arc::new(outcome.project), selection);
        }
        Ok(())
    }

    /// Changes what is worked out from the project, with no step of history.
    pub(crate) fn amend(&mut self, project: Project) {
        self.show(Arc::new(project), self.selection.clone());
    }

    /// Ends a gesture. One that changed nothing leaves no step.
    pub(crate) fn commit(&mut self) {
        if let Some(Gesture { label, scene, selection }) = self.gesture.take()
            && scene.project != self.scene.project
        {
            self.undo.push(HistoryEntry { label, project: scene.project.clone(), selection });
            self.redo.clear();
        }
    }

    pub(crate) fn cancel(&mut self) {
        if let Some(gesture) = self.gesture.take() {
            self.show(gesture.scene.project.clone(), gesture.selection);
        }
    }

    pub fn undo(&mut self) {
        self.commit();
        let left = self.undo.pop().map(|step| self.swap(step));
        self.redo.extend(left);
    }

    pub fn redo(&mut self) {
        self.commit();
        let left = self.redo.pop().map(|step| self.swap(step));
        self.undo.extend(left);
    }

    fn swap(&mut self, HistoryEntry { label, project, selection }: HistoryEntry) -> HistoryEntry {
        let left =
            HistoryEntry { label, project: self.scene.project.clone(), selection: self.selection.clone() };
        self.show(project, selection);
        left
    }

    fn show(&mut self, project: Arc<Project>, selection: Vec<ObjectId>) {
        self.unsaved = project != self.baseline;
        self.scene = Arc::new(self.scene.revised(project));
        self.select(selection);
    }

    fn rebuild(&mut self, project: Arc<Project>, models: Models) {
        self.unsaved = project != self.baseline;
        self.scene = Arc::new(Scene::new(project, models));
    }

    /// Takes in glTF files that were read in the background.
    pub(crate) fn add_models(&mut self, read: Models) {
        let mut models = self.scene.models.clone();
        models.merge(read);
        self.rebuild(self.scene.project.clone(), models);
        self.select(self.selection.clone());
    }

    /// Takes a new reading of its file, as one step of history.
    pub(crate) fn take_file(&mut self, file: ProjectFile) {
        self.commit();
        let (scene, selection) = (self.scene.clone(), self.selection.clone());
        self.gesture = Some(Gesture { label: "reload project".to_owned(), scene, selection });
        self.baseline = Arc::new(file.project.clone());
        self.file = Some(file);
        self.show(self.baseline.clone(), self.selection.clone());
        self.commit();
    }

    /// If it fails, the old file is whole and the project is still unsaved.
    pub(crate) fn save(&mut self, path: &Path) -> Result<(), ProjectError> {
        self.commit();
        let file = ProjectFile::save(&self.scene.project, path)?;
        // Built-in assets now have files of their own, which undo must not lose sight of.
        let mut models = self.scene.models.clone();
        for (old, new) in self.scene.project.sources.iter().zip(&file.project.sources) {
            if old.path == new.path {
                continue;
            }
            models.alias(&old.path, new.path.clone());
            for step in self.undo.iter_mut().chain(&mut self.redo) {
                let sources = Arc::make_mut(&mut step.project).sources.iter_mut();
                sources.filter(|source| source.path == old.path).for_each(|it| it.path = new.path.clone());
            }
        }
        self.baseline = Arc::new(file.project.clone());
        self.file = Some(file);
        self.rebuild(self.baseline.clone(), models);
        Ok(())
    }
}
