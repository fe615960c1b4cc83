//! The questions that the editor asks about files, and what each answer does.

use std::path::{Path, PathBuf};

use super::Editor;
use crate::examples::Example;
use crate::project::autosave::Lost;
use crate::project::{ClipSettings, SavedExport, SourceId};

/// A way of leaving the open project.
#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    New,
    Open(PathBuf),
    Example(&'static Example),
    Recover(Lost),
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PathPurpose {
    Open,
    SaveAs {
        then: Option<Departure>,
    },
    AddModel,
    Relink(SourceId),
    Prefab(super::level::prefabs::PrefabFile),
    /// For the object that shows a model.
    ApplyPreset(crate::parts::ObjectId),
    Export(super::Export),
}

/// A question that the editor waits on.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    /// Save before leaving?
    Unsaved(Departure),
    /// Write the file although something in it would be lost?
    Overwrite {
        path: PathBuf,
        loss: Loss,
        then: Option<Departure>,
    },
    /// Open dropped models as a level, or add them to this one?
    Dropped(Vec<PathBuf>),
    /// Bring back work that an editor never saved?
    Recover(Vec<Lost>),
    Path(PathPurpose),
    /// Export over a file that is there?
    Replace {
        export: super::Export,
        path: PathBuf,
    },
    /// With its settings, if the project could keep them and does not.
    Exported(Box<crate::exchange::ExportReport>, Option<SavedExport>),
    /// What is the clip to be?
    Clip(ClipSettings),
    SavedExports,
    Failure {
        title: &'static str,
        text: String,
    },
}

/// What writing a file would destroy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    AnotherFile,
    ChangesOnDisk,
    Comments,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Save, overwrite, or add to this level.
    Yes,
    /// Leave without saving, or open as a level.
    No,
    Cancel,
    /// From the system's dialog, which has asked about overwriting already.
    Chosen(PathBuf),
    Typed(PathBuf),
    /// To a failure: another path, in place of the one that failed.
    Retyped(PathPurpose, PathBuf),
    Recover(Lost),
    Discard(Lost),
    Clip(ClipSettings),
    /// A saved clip, by its place in the project.
    Change(usize),
}

impl Editor {
    pub(super) fn answer(&mut self, answer: Answer) {
        let Some(prompt) = self.open.prompt.take() else { return };
        match (prompt, answer) {
            (Prompt::Unsaved(then), Answer::Yes) => self.save(Some(then)),
            (Prompt::Unsaved(then), Answer::No) => self.depart(then),
            (Prompt::Overwrite { path, then, .. }, Answer::Yes) => self.write(&path, then),
            (Prompt::Overwrite { then, .. }, Answer::No) => {
                self.open.prompt = Some(Prompt::Path(PathPurpose::SaveAs { then }));
            }
            (Prompt::Replace { export, path }, Answer::Yes) => {
                self.export_to(export, path.clone(), Some(&path))
            }
            (Prompt::Replace { export, .. }, Answer::No) => {
                self.open.prompt = Some(Prompt::Path(PathPurpose::Export(export)))
            }
            (Prompt::Exported(_, Some(export)), Answer::Yes) => self.keep_export(export),
            (Prompt::Clip(_), Answer::Clip(settings)) => self.choose_clip(settings),
            (Prompt::SavedExports, Answer::Yes) => {
                self.perform(super::Action::SavedExports(super::SavedExports::WriteAll))
            }
            (Prompt::SavedExports, Answer::Change(index)) => self.change_saved_clip(index),
            (Prompt::Dropped(paths), Answer::Yes) => self.add_models(paths),
            (Prompt::Dropped(mut paths), Answer::No) => self.leave(Departure::Open(paths.swap_remove(0))),
            (Prompt::Recover(_), Answer::Recover(lost)) => self.leave(Departure::Recover(lost)),
            (Prompt::Recover(_), Answer::Discard(lost)) => self.discard_lost_work(&lost),
            (Prompt::Path(purpose), Answer::Chosen(path)) => {
                self.use_path(purpose, path.clone(), Some(&path))
            }
            (Prompt::Path(purpose), Answer::Typed(path))
            | (Prompt::Failure { .. }, Answer::Retyped(purpose, path)) => self.use_path(purpose, path, None),
            _ => {}
        }
    }

    /// `confirmed` is a file that the person has agreed to replace.
    fn use_path(&mut self, purpose: PathPurpose, mut path: PathBuf, confirmed: Option<&Path>) {
        match purpose {
            PathPurpose::Open => self.leave(Departure::Open(path)),
            PathPurpose::AddModel => self.add_models(vec![path]),
            PathPurpose::Export(export) => self.export_to(export, path, confirmed),
            PathPurpose::ApplyPreset(model) => self.apply_preset(model, &path),
            PathPurpose::Relink(source) => self.relink(source, &path),
            PathPurpose::Prefab(purpose) => self.use_prefab_file(purpose, path, confirmed),
            PathPurpose::SaveAs { then } => {
                // Adding the extension also keeps a source glTF file from being written over.
                if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
                    path.as_mut_os_string().push(".ron");
                }
                if path.exists() && confirmed != Some(&path) {
                    self.open.prompt = Some(Prompt::Overwrite { path, loss: Loss::AnotherFile, then });
                } else {
                    self.write(&path, then);
                }
            }
        }
    }
}
