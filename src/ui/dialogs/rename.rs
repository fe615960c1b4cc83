//! Renames many objects at once.

use egui::{Context, Id, TextEdit, vec2};

use crate::editor::level::selecting::renamed;
use crate::editor::{Answer, Edit};
use crate::ui::Cx;
use crate::ui::widgets::{self, fields};
use crate::wording::counted;

/// How many of the new names are shown.
const SHOWN: usize = 5;

pub(crate) struct BatchRename {
    find: String,
    with: String,
    /// A dialog's first pass only measures it, and a field loses its focus there.
    was_focused: bool,
}

impl BatchRename {
    pub(crate) fn open() -> Self {
        Self { find: String::new(), with: "* #".to_owned(), was_focused: false }
    }

    /// Says whether it stays open.
    pub(super) fn show(&mut self, ctx: &Context, cx: &mut Cx) -> bool {
        let (scene, mut objects) = (cx.editor.scene(), cx.editor.selection().to_vec());
        objects.sort_by_key(|&id| scene.index_of(id));
        let title = format!("Rename {}", counted(objects.len(), "object", "objects"));
        let answer =
            super::dialog(ctx, &title, &[("Rename", Answer::Yes), ("Cancel", Answer::Cancel)], |ui| {
                for (label, text, hint) in
                    [("New name", &mut self.with, ""), ("In place of", &mut self.find, "The whole name")]
                {
                    let field =
                        TextEdit::singleline(text).id(Id::unique(("batch rename", label))).hint_text(hint);
                    fields::labelled(ui, label, "", 0.0, |ui| {
                        ui.add(field.desired_width(f32::INFINITY).margin(vec2(6.0, 3.0)))
                            .accessible_name(label)
                    });
                }
                widgets::note(ui, "* is the old name. # is the count from 1, and ## has two digits.");
                ui.add_space(6.0);
                for (nth, &id) in objects.iter().enumerate().take(SHOWN) {
                    fields::readout(
                        ui,
                        scene.name(id),
                        "",
                        renamed(scene.name(id), nth, &self.find, &self.with),
                    );
                }
            });
        let first = Id::unique(("batch rename", "New name"));
        self.was_focused |= ctx.memory(|memory| memory.has_focus(first));
        if !self.was_focused {
            widgets::focus_all(ctx, first);
            ctx.request_repaint();
        }
        if answer == Some(Answer::Yes) {
            let names = objects
                .iter()
                .enumerate()
                .map(|(nth, &id)| (id, renamed(scene.name(id), nth, &self.find, &self.with)));
            cx.send(Edit::RenameAll(names.collect()));
        }
        answer.is_none()
    }
}
