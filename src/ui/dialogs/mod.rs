//! The questions that the editor waits on.

mod clip;
mod key_list;
mod path;
mod recover;
pub(super) mod rename;
mod report;
mod saved_exports;
mod system;

use egui::{Align, Button, Context, Id, Key, Label, Layout, Modal, Ui, vec2};

use super::{Cx, widgets};
use crate::editor::{Answer, Intent, JobKind, Loss, Prompt};
use crate::project::SourcePath;
use path::PathDialog;
pub use system::serve_file_dialog;

#[derive(Default)]
pub(crate) struct Dialogs {
    pub key_list: bool,
    pub rename: Option<rename::BatchRename>,
    path: Option<PathDialog>,
    clip: Option<clip::ClipDialog>,
    /// A path box whose path is being tried. It comes back if that fails.
    tried: Option<PathDialog>,
    /// A system dialog that belongs to our window. `None` without a real one.
    pub owned: Option<rfd::AsyncFileDialog>,
}

impl Dialogs {
    /// Keeps the path box that was answered for as long as its path may still fail, and shows it with that failure.
    fn retry(&mut self, ctx: &Context, cx: &mut Cx) -> bool {
        let is_working = [JobKind::Open, JobKind::AddModels, JobKind::Export]
            .map(|kind| cx.editor.jobs().is_running(kind));
        let Some(mut dialog) = self.tried.take() else { return false };
        let Some(Prompt::Failure { text, .. }) = cx.editor.prompt() else {
            let is_asking = matches!(
                cx.editor.prompt(),
                Some(Prompt::Unsaved(_) | Prompt::Overwrite { .. } | Prompt::Replace { .. })
            );
            self.tried = (is_asking || is_working.contains(&true)).then_some(dialog);
            return false;
        };
        dialog.error.get_or_insert_with(|| text.clone());
        match dialog.show(ctx) {
            Some(Answer::Typed(path)) => {
                cx.send(Intent::Answer(Answer::Retyped(dialog.purpose.clone(), path)))
            }
            Some(other) => {
                cx.send(Intent::Answer(other));
                return true;
            }
            None => {}
        }
        self.tried = Some(dialog);
        true
    }
    pub(crate) fn show(&mut self, ctx: &Context, cx: &mut Cx) {
        self.key_list = self.key_list && key_list::show(ctx, cx.colours);
        self.rename.take_if(|dialog| !dialog.show(ctx, cx));
        let prompt = cx.editor.prompt();
        self.path
            .take_if(|dialog| !matches!(prompt, Some(Prompt::Path(purpose)) if *purpose == dialog.purpose));
        self.clip.take_if(|_| !matches!(prompt, Some(Prompt::Clip(_))));
        if self.retry(ctx, cx) {
            return;
        }
        let cancel = ("Cancel", Answer::Cancel);
        let answer = match prompt {
            None => return,
            Some(Prompt::Path(purpose)) => self
                .path
                .get_or_insert_with(|| PathDialog::open(ctx, cx.editor, purpose.clone(), self.owned.clone()))
                .show(ctx),
            Some(Prompt::Unsaved(_)) => {
                let text =
                    format!("\"{}\" has changes that will be lost otherwise.", cx.editor.document().title());
                ask(
                    ctx,
                    "Save your changes?",
                    &text,
                    &[("Save", Answer::Yes), ("Don't save", Answer::No), cancel],
                )
            }
            Some(Prompt::Overwrite { path, loss, .. }) => {
                let name = SourcePath::file(path).file_name();
                let text = match loss {
                    Loss::AnotherFile => format!("{name} is there already. Saving replaces it."),
                    Loss::ChangesOnDisk => format!(
                        "{name} has changed on disk since you opened it. Saving replaces those changes."
                    ),
                    Loss::Comments => format!("{name} has comments in it. Saving drops them."),
                };
                ask(
                    ctx,
                    "Overwrite the file?",
                    &text,
                    &[("Save as…", Answer::No), ("Overwrite", Answer::Yes), cancel],
                )
            }
            Some(Prompt::Replace { path, .. }) => {
                let text = format!(
                    "{} is there already. The export replaces it.",
                    SourcePath::file(path).file_name()
                );
                ask(
                    ctx,
                    "Overwrite the file?",
                    &text,
                    &[("Another name…", Answer::No), ("Overwrite", Answer::Yes), cancel],
                )
            }
            Some(Prompt::Exported(report, offer)) => report::show(ctx, cx.colours, report, offer.is_some()),
            Some(Prompt::Clip(settings)) => self
                .clip
                .get_or_insert_with(|| clip::ClipDialog::open(cx.editor, settings))
                .show(ctx, cx.editor),
            Some(Prompt::SavedExports) => saved_exports::show(ctx, cx),
            Some(Prompt::Dropped(paths)) => {
                let names: Vec<_> = paths.iter().map(|path| SourcePath::file(path).file_name()).collect();
                let choices = [("Add as a prop", Answer::Yes), ("Open as a level", Answer::No), cancel];
                ask(ctx, "Add it, or open it?", &names.join(", "), &choices)
            }
            Some(Prompt::Recover(lost)) => recover::show(ctx, lost),
            Some(Prompt::Failure { title, text }) => {
                ask(ctx, title, &widgets::capitalised(text), &[("Close", Answer::Cancel)])
            }
        };
        if let Some(answer) = answer {
            if let Some(dialog) = self.path.take() {
                self.tried = matches!(answer, Answer::Typed(_)).then_some(dialog);
            }
            cx.send(Intent::Answer(answer));
        }
    }
}

fn ask(ctx: &Context, title: &str, text: &str, choices: &[(&str, Answer)]) -> Option<Answer> {
    dialog(ctx, title, choices, |ui| _ = ui.add(Label::new(text).selectable(true)))
}

/// Enter gives the first choice, and Escape cancels.
fn dialog(
    ctx: &Context,
    title: &str,
    choices: &[(&str, Answer)],
    body: impl FnOnce(&mut Ui),
) -> Option<Answer> {
    let frame = egui::Frame::window(&ctx.global_style());
    let modal = Modal::new(Id::unique(("dialog", title))).frame(frame).show(ctx, |ui| {
        ui.set_width(440.0);
        ui.heading(title);
        ui.add_space(8.0);
        body(ui);
        ui.add_space(14.0);
        let mut answer = None;
        ui.allocate_ui_with_layout(vec2(440.0, 28.0), Layout::right_to_left(Align::Center), |ui| {
            for (index, (label, choice)) in choices.iter().enumerate() {
                if ui.add(Button::new(*label).selected(index == 0).min_size(vec2(72.0, 28.0))).clicked() {
                    answer = Some(choice.clone());
                }
            }
        });
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        answer.or_else(|| choices.first().filter(|_| is_entered).map(|first| first.1.clone()))
    });
    modal.inner.clone().or_else(|| modal.should_close().then_some(Answer::Cancel))
}
