//! Asks for a file: through the system's dialog, or else by a box to type its path in. Only one is ever open.

use std::path::PathBuf;

use egui::{Context, Event, Id, Label, RichText, TextEdit, vec2};

use super::system::{IS_APART, Outcome, Request, SystemDialog};
use crate::editor::level::prefabs::PrefabFile;
use crate::editor::{Answer, Editor, PathPurpose};
use crate::ui::widgets;

pub(crate) struct PathDialog {
    pub purpose: PathPurpose,
    /// Why the last path that was typed did not serve.
    pub error: Option<String>,
    /// Where a relative path starts.
    folder: PathBuf,
    typed: String,
    /// What an export will hold.
    scope: Option<String>,
    system: Option<SystemDialog>,
    /// The system was asked, and has no dialog.
    is_only_way: bool,
}

/// Its title, and the word on its button.
fn words(purpose: &PathPurpose) -> (&'static str, &'static str) {
    match purpose {
        PathPurpose::Open => ("Open a project or a level", "Open"),
        PathPurpose::SaveAs { .. } => ("Save the project", "Save"),
        PathPurpose::AddModel => ("Add a glTF model", "Add"),
        PathPurpose::Export(export) => (export.text().0, "Export"),
        PathPurpose::ApplyPreset(_) => ("Apply a rig preset", "Apply"),
        PathPurpose::Relink(_) => ("Find the glTF file", "Use this file"),
        PathPurpose::Prefab(PrefabFile::Make) => ("Save the prefab", "Make it"),
        PathPurpose::Prefab(PrefabFile::Add) => ("Place a prefab", "Place"),
        PathPurpose::Prefab(PrefabFile::Relink(_)) => ("Find the prefab", "Use this file"),
    }
}

impl PathDialog {
    /// `owned` is a system dialog with the editor's window as its parent, if there is a window.
    pub(crate) fn open(
        ctx: &Context,
        editor: &Editor,
        purpose: PathPurpose,
        owned: Option<rfd::AsyncFileDialog>,
    ) -> Self {
        let document = editor.document();
        let likely =
            if let PathPurpose::Relink(source) = purpose { editor.likely_place(source) } else { None };
        let near = likely.as_ref().or(document.file().map(|file| &file.path)).or(editor.recent().first());
        let folder = near.and_then(|path| path.parent()).map(PathBuf::from);
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let name = match purpose {
            PathPurpose::SaveAs { .. } => format!("{}.ron", document.title()),
            PathPurpose::Prefab(PrefabFile::Make) => {
                let first = editor.selection().first().map_or("Prefab", |&id| editor.scene().name(id));
                format!("{}.ron", first.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "_"))
            }
            PathPurpose::Export(export) => editor.name_for(export),
            _ => String::new(),
        };

        let scope =
            if let PathPurpose::Export(export) = purpose { Some(editor.scope_of(export)) } else { None };
        let typed = likely.unwrap_or_else(|| folder.join(&name)).display().to_string();
        widgets::focus_all(ctx, field_id());
        let (kind, extensions): (_, &[_]) = match purpose {
            PathPurpose::Open => ("Projects and levels", &["ron", "glb", "gltf", "vrm"]),
            PathPurpose::SaveAs { .. } | PathPurpose::Prefab(_) => ("Rigyard projects", &["ron"]),
            PathPurpose::Export(export) => (export.text().0, export.extensions()),
            PathPurpose::ApplyPreset(_) => ("Rig presets", &[crate::editor::presets::EXTENSION]),
            PathPurpose::AddModel | PathPurpose::Relink(_) => ("glTF models", &["glb", "gltf", "vrm"]),
        };
        let (title, extensions) =
            (words(&purpose).0.to_owned(), extensions.iter().map(|&it| it.to_owned()).collect());
        let request = Request { title, folder: folder.clone(), name, kind: kind.to_owned(), extensions };
        let system = owned.and_then(|owned| SystemDialog::open(ctx, request, owned));
        Self { purpose, error: None, folder, typed, scope, is_only_way: system.is_none(), system }
    }

    fn reads(&self) -> bool {
        !matches!(
            self.purpose,
            PathPurpose::SaveAs { .. } | PathPurpose::Export(_) | PathPurpose::Prefab(PrefabFile::Make)
        )
    }

    /// A file to read that is not in the dialog's folder may be meant from the working directory.
    fn typed_path(&self) -> PathBuf {
        let typed = expanded(self.typed.trim());
        let near = self.folder.join(&typed);
        if self.reads() && !near.exists() && typed.is_file() {
            std::path::absolute(typed).unwrap_or(near)
        } else {
            near
        }
    }

    pub(crate) fn show(&mut self, ctx: &Context) -> Option<Answer> {
        match self.system.as_ref().and_then(SystemDialog::outcome) {
            Some(Outcome::Chosen(path)) => return Some(Answer::Chosen(path)),
            Some(Outcome::Cancelled) => return Some(Answer::Cancel),
            Some(Outcome::Unavailable) => (self.system, self.is_only_way) = (None, true),
            None => {}
        }
        let is_typing =
            ctx.input(|input| input.events.iter().any(|it| matches!(it, Event::Text(_) | Event::Paste(_))));
        if self.system.take_if(|_| is_typing && IS_APART).is_some() {
            widgets::focus_all(ctx, field_id());
        }
        if self.system.is_some() { self.wait(ctx) } else { self.path_box(ctx) }
    }

    /// What our window shows behind the system's dialog.
    fn wait(&mut self, ctx: &Context) -> Option<Answer> {
        let choices = [("Type a path instead", Answer::Yes), ("Cancel", Answer::Cancel)];
        let answer =
            super::dialog(ctx, words(&self.purpose).0, if IS_APART { &choices } else { &[] }, |ui| {
                self.scope.iter().for_each(|scope| _ = ui.label(scope));
                ui.weak("Choose it in the file dialog.");
            });
        if answer.filter(|_| IS_APART)? == Answer::Cancel {
            return Some(Answer::Cancel);
        }
        self.system = None;
        widgets::focus_all(ctx, field_id());
        ctx.request_repaint();
        None
    }

    fn path_box(&mut self, ctx: &Context) -> Option<Answer> {
        let (title, verb) = words(&self.purpose);
        let answer = super::dialog(ctx, title, &[(verb, Answer::Yes), ("Cancel", Answer::Cancel)], |ui| {
            self.scope.iter().for_each(|scope| _ = ui.label(scope));
            ui.weak(if self.is_only_way {
                "This system has no file dialog, so type the path."
            } else {
                "Type its path."
            });
            ui.memory_mut(|memory| memory.request_focus(field_id()));
            let field = TextEdit::singleline(&mut self.typed)
                .id(field_id())
                .desired_width(f32::INFINITY)
                .margin(vec2(6.0, 5.0));
            ui.add(field).accessible_name("Path");
            if let Some(error) = &self.error {
                ui.add(
                    Label::new(RichText::new(widgets::capitalised(error)).color(ui.visuals().error_fg_color))
                        .wrap(),
                );
            }
        })?;
        if answer != Answer::Yes {
            return Some(answer);
        }
        let path = Some(self.typed_path()).filter(|_| !self.typed.trim().is_empty())?;
        self.error = match path.parent() {
            _ if self.reads() && path.is_dir() => {
                Some(format!("that is a folder; name a file in {}", path.display()))
            }
            _ if self.reads() && !path.exists() => Some(format!("there is no file {}", path.display())),
            Some(folder) if !folder.is_dir() => Some(format!("there is no folder {}", folder.display())),
            _ => None,
        };
        self.error.is_none().then_some(Answer::Typed(path))
    }
}

fn field_id() -> Id {
    Id::unique("typed path")
}

/// A path as a shell would take it: without quotes, and with `~` for the home folder.
fn expanded(typed: &str) -> PathBuf {
    let typed = typed.trim_matches('"');
    let home = typed.strip_prefix("~/").zip(std::env::home_dir());
    home.map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}
