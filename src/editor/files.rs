//! Opening, saving and leaving a project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::add_item::resting_at;
use super::{Departure, Document, Edit, Editor, JobKind, Loss, PathPurpose, Prompt};
use crate::project::{Project, SourcePath, has_comments};
use crate::sim::{self, Models};

const RECENT_FILES: usize = 10;

impl Editor {
    pub(super) fn leave(&mut self, departure: Departure) {
        self.release_hand();
        self.open.document.commit();
        if self.open.document.is_unsaved() {
            self.open.prompt = Some(Prompt::Unsaved(departure));
        } else {
            self.depart(departure);
        }
    }

    pub(super) fn depart(&mut self, departure: Departure) {
        match departure {
            Departure::Quit => self.quitting = true,
            Departure::Recover(lost) => self.recover(lost),
            Departure::New => {
                self.show(Document::new(Project::default(), Models::default(), None, "Untitled"))
            }
            Departure::Example(example) => self.load(example.title, move || {
                let project = example.project();
                Ok(Document::new(project.clone(), Models::of(&project), None, example.title))
            }),
            Departure::Open(path) => {
                let source = SourcePath::file(&path);
                self.load(&source.file_name(), move || {
                    let (project, models, file) = sim::open(&path).map_err(|error| error.to_string())?;
                    Ok(Document::new(project, models, file, &source.stem()))
                });
            }
        }
    }

    fn load(&mut self, name: &str, read: impl FnOnce() -> Result<Document, String> + Send + 'static) {
        self.load_then(name, || Ok((read()?, |_: &mut Self| {})));
    }

    /// `read` also gives what to do once its document is shown.
    pub(super) fn load_then<F: FnOnce(&mut Self) + Send + 'static>(
        &mut self,
        name: &str,
        read: impl FnOnce() -> Result<(Document, F), String> + Send + 'static,
    ) {
        let leaving = self.scene().project.clone();
        self.open.jobs.start(JobKind::Open, format!("Opening {name}"), move |_| {
            let read = read().inspect(|(document, _)| document.scene().models.prepare_for_picking());
            move |editor: &mut Editor| match read {
                Ok(_) if editor.scene().project != leaving => {
                    editor
                        .complain("The file was not opened, as you edited this project meanwhile".to_owned());
                }
                Ok((document, then)) => {
                    editor.show(document);
                    then(editor);
                }
                Err(text) => {
                    editor.open.prompt = Some(Prompt::Failure { title: "Cannot open the file", text })
                }
            }
        });
    }

    /// Puts the open file, or else its one level, at the top of the recent files.
    pub(super) fn remember_file(&mut self) {
        self.check_file();
        let path = match (self.open.document.file(), &self.scene().project.sources[..]) {
            (Some(file), _) => file.path.clone(),
            (None, [crate::project::Source { path: SourcePath::File(path), .. }]) => path.clone(),
            _ => return,
        };
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(RECENT_FILES);
    }

    pub(super) fn save(&mut self, then: Option<Departure>) {
        self.release_hand();
        let Some(file) = self.open.document.file() else {
            return self.open.prompt = Some(Prompt::Path(PathPurpose::SaveAs { then }));
        };
        let path = file.path.clone();
        let loss = if file.changed_on_disk() {
            Loss::ChangesOnDisk
        } else if !self.open.document.is_unsaved() && path.exists() {
            // Writing would only restyle a file that a person laid out.
            self.tell("Nothing has changed since it was saved".to_owned());
            return then.into_iter().for_each(|then| self.depart(then));
        } else if has_comments(&file.text) {
            Loss::Comments
        } else {
            return self.write(&path, then);
        };
        self.open.prompt = Some(Prompt::Overwrite { path, loss, then });
    }

    pub(super) fn write(&mut self, path: &Path, then: Option<Departure>) {
        match self.save_with_prefabs(path) {
            Ok(()) => {
                self.remember_file();
                self.tell(format!("Saved {}", SourcePath::file(path).file_name()));
                then.into_iter().for_each(|then| self.depart(then));
            }
            Err(error) => {
                let text = format!(
                    "{error}\n\nThe project is still open and unsaved. Try Save as, in another folder."
                );
                self.open.prompt = Some(Prompt::Failure { title: "Cannot save", text });
            }
        }
    }

    pub(super) fn receive_dropped(&mut self, paths: Vec<PathBuf>) {
        let is_own_work = self.open.document.file().is_some() || self.open.document.undo_label().is_some();
        if paths.iter().all(|path| sim::is_model_path(path)) && (is_own_work || paths.len() > 1) {
            self.open.prompt = Some(Prompt::Dropped(paths));
        } else if let Some(path) = paths.into_iter().next() {
            self.leave(Departure::Open(path));
        }
    }

    /// Adds glTF files as props, on the surface in the middle of the view.
    pub(super) fn add_models(&mut self, paths: Vec<PathBuf>) {
        let paths: Vec<_> = paths.iter().map(|path| SourcePath::file(path)).collect();
        let spot = self.spot_in_view();
        self.open.jobs.start(JobKind::AddModels, "Reading the model".to_owned(), move |_| {
            let models = read(&paths);
            move |editor: &mut Editor| {
                let mut edits = Vec::new();
                for path in &paths {
                    if let Some(Err(cause)) = models.get(path) {
                        let text = format!("cannot open {path}: {cause}");
                        return editor.open.prompt =
                            Some(Prompt::Failure { title: "Cannot add the model", text });
                    }
                    let mut fragment = Project::of_model(path.clone());
                    let bounds = models.model(path).map_or(crate::geometry::Bounds::EMPTY, |it| it.bounds());
                    // A rig stands on its origin, and should stay in place when its unit is corrected.
                    let is_rig = models.model(path).is_some_and(|it| it.joints > 0);
                    let stands = is_rig && bounds.min.y.abs() < bounds.size().y * 0.01;
                    Arc::make_mut(&mut fragment.objects[0]).transform.position =
                        if stands { spot.point } else { resting_at(bounds, spot, 0.0) };
                    edits.push(Edit::Insert { fragment: Box::new(fragment), parent: None });
                }
                editor.open.document.add_models(models);
                editor.edit(&Edit::Many("add model", edits));
            }
        });
    }
}

pub(super) fn read(paths: &[SourcePath]) -> Models {
    let mut models = Models::default();
    models.read(paths);
    models.prepare_for_picking();
    models
}
