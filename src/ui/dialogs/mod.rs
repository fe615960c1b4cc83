//! The questions that the editor waits on.

mod clip;
mod key_list;
mod path;
mod recover;
mod report;
mod saved_exports;

use egui::{Align, Button, Context, Id, Key, Label, Layout, Modal, Ui, vec2};

use super::{Cx, widgets};
use crate::editor::{Answer, Intent, Loss, Prompt};
use crate::project::SourcePath;
use path::PathDialog;

pub(crate) struct Dialogs {
    pub key_list: bool,
    path: Option<PathDialog>,
    clip: Option<clip::ClipDialog>,
    /// Without a real window, the system is not asked for its file dialog.
    has_window: bool,
}

impl Dialogs {
    pub(crate) fn new(has_window: bool) -> Self {
        Self { key_list: false, path: None, clip: None, has_window }
    }
    pub(crate) fn show(&mut self, ctx: &Context, cx: &mut Cx) {
        self.key_list = self.key_list && key_list::show(ctx, cx.colours);
        let prompt = cx.editor.prompt();
        self.path
            .take_if(|dialog| !matches!(prompt, Some(Prompt::Path(purpose)) if *purpose == dialog.purpose));
        self.clip.take_if(|_| !matches!(prompt, Some(Prompt::Clip(_))));
        let cancel = ("Cancel", Answer::Cancel);
        let answer = match prompt {
            None => return,
            Some(Prompt::Path(purpose)) => self
                .path
                .get_or_insert_with(|| PathDialog::open(ctx, cx.editor, purpose.clone(), self.has_window))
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
            self.path = None;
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
        // Enter in a number that is being typed ends only that.
        let is_typing_a_number =
            ui.memory(|it| it.focused()).is_some_and(|id| ui.data(|it| it.get_temp::<String>(id)).is_some());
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
        let is_entered = !is_typing_a_number && ui.input(|input| input.key_pressed(Key::Enter));
        answer.or_else(|| is_entered.then(|| choices[0].1.clone()))
    });
    modal.inner.clone().or_else(|| modal.should_close().then_some(Answer::Cancel))
}
