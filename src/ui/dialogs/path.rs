//! Asks for a file: through the system's dialog, and by a field for where there is none.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use egui::{Context, Id, TextEdit, vec2};

use crate::editor::{Answer, Editor, PathPurpose};

/// A dialog that returns nothing sooner than this was never shown: no person cancels so fast.
const SHOWN_FOR: Duration = Duration::from_millis(900);

pub(crate) struct PathDialog {
    pub purpose: PathPurpose,
    /// Where a relative path starts.
    folder: PathBuf,
    typed: String,
    /// What an export will hold.
    scope: Option<String>,
    /// The system dialog's answer, and how long it took.
    native: Option<Receiver<(Option<PathBuf>, Duration)>>,
    is_new: bool,
}

impl PathDialog {
    pub(crate) fn open(ctx: &Context, editor: &Editor, purpose: PathPurpose, has_window: bool) -> Self {
        let document = editor.document();
        let likely =
            if let PathPurpose::Relink(source) = purpose { editor.likely_place(source) } else { None };
        let near = likely.as_ref().or(document.file().map(|file| &file.path)).or(editor.recent().first());
        let folder = near.and_then(|path| path.parent()).map(PathBuf::from);
        let folder = folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let name = match purpose {
            PathPurpose::SaveAs { .. } => format!("{}.ron", document.title()),
            PathPurpose::Export(export) => editor.name_for(export),
            _ => String::new(),
        };
        let saving = !name.is_empty();
        let scope =
            if let PathPurpose::Export(export) = purpose { Some(editor.scope_of(export)) } else { None };
        let typed = likely.unwrap_or_else(|| folder.join(&name)).display().to_string();
        crate::ui::widgets::focus_all(ctx, field_id());
        if !has_window {
            return Self { purpose, folder, typed, scope, native: None, is_new: true };
        }
        let (kind, extensions): (_, &[_]) = match purpose {
            PathPurpose::Open => ("Projects and levels", &["ron", "glb", "gltf", "vrm"]),
            PathPurpose::SaveAs { .. } => ("Rigyard projects", &["ron"]),
            PathPurpose::Export(export) => (export.text().0, export.extensions()),
            PathPurpose::ApplyPreset(_) => ("Rig presets", &[crate::editor::presets::EXTENSION]),
            PathPurpose::AddModel | PathPurpose::Relink(_) => ("glTF models", &["glb", "gltf", "vrm"]),
        };
        // Some systems want the dialog made on this thread. It is waited for on another.
        let mut dialog = rfd::AsyncFileDialog::new().set_directory(&folder);
        if !extensions.is_empty() {
            dialog = dialog.add_filter(kind, extensions);
        }
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = if saving {
            Box::pin(dialog.set_file_name(&name).save_file())
        } else {
            Box::pin(dialog.pick_file())
        };
        let ((sender, native), ctx, opened) = (channel(), ctx.clone(), Instant::now());
        std::thread::spawn(move || {
            let path = pollster::block_on(chosen).map(|file| file.path().to_owned());
            _ = sender.send((path, opened.elapsed()));
            ctx.request_repaint();
        });
        Self { purpose, folder, typed, scope, native: Some(native), is_new: true }
    }

    /// A file to read that is not in the dialog's folder may be meant from the working directory.
    fn typed_path(&self) -> PathBuf {
        let typed = expanded(self.typed.trim());
        let (near, reads) = (
            self.folder.join(&typed),
            !matches!(self.purpose, PathPurpose::SaveAs { .. } | PathPurpose::Export(_)),
        );
        if reads && !near.exists() && typed.is_file() {
            std::path::absolute(typed).unwrap_or(near)
        } else {
            near
        }
    }

    pub(crate) fn show(&mut self, ctx: &Context) -> Option<Answer> {
        match self.native.as_ref().and_then(|native| native.try_recv().ok()) {
            Some((Some(path), _)) => return Some(Answer::Chosen(path)),
            Some((None, waited)) if waited > SHOWN_FOR && self.is_new => return Some(Answer::Cancel),
            Some((None, _)) => self.native = None,
            None => {}
        }
        let (title, verb) = match self.purpose {
            PathPurpose::Open => ("Open a project or a level", "Open"),
            PathPurpose::SaveAs { .. } => ("Save the project", "Save"),
            PathPurpose::AddModel => ("Add a glTF model", "Add"),
            PathPurpose::Export(export) => (export.text().0, "Export"),
            PathPurpose::ApplyPreset(_) => ("Apply a rig preset", "Apply"),
            PathPurpose::Relink(_) => ("Find the glTF file", "Use this file"),
        };
        let answer = super::dialog(ctx, title, &[(verb, Answer::Yes), ("Cancel", Answer::Cancel)], |ui| {
            self.scope.iter().for_each(|scope| _ = ui.label(scope));
            ui.weak(match self.native {
                Some(_) => "Choose it in the file dialog, or type its path.",
                None => "This system has no file dialog, so type the path.",
            });
            let id = field_id();
            ui.memory_mut(|memory| memory.request_focus(id));
            let field = TextEdit::singleline(&mut self.typed)
                .id(id)
                .desired_width(f32::INFINITY)
                .margin(vec2(6.0, 5.0));
            self.is_new &= !ui.add(field).accessible_name("Path").changed();
        })?;
        match answer {
            Answer::Yes if self.typed.trim().is_empty() => None,
            Answer::Yes => Some(Answer::Typed(self.typed_path())),
            other => Some(other),
        }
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
