//! The items of a menu that adds a take.

use egui::{ScrollArea, Ui};

use super::theme::ROW;
use super::{Cx, take_style, widgets};
use crate::editor::Intent;
use crate::parts::field::Choice;
use crate::parts::{Input, Take};

/// The clips that are on offer go in a submenu.
pub(crate) fn items(ui: &mut Ui, cx: &mut Cx, offers: &[Take]) {
    for alike in offers.chunk_by(|a, b| (a.object, a.input.chosen()) == (b.object, b.input.chosen())) {
        match alike[0].input {
            Input::PlayClip(_) => _ = ui.menu_button("Play clip", |ui| list(ui, cx, alike)),
            _ => item(ui, cx, &alike[0]),
        }
    }
}

/// All of them in one list.
pub(crate) fn list(ui: &mut Ui, cx: &mut Cx, offers: &[Take]) {
    ScrollArea::vertical()
        .max_height(ROW * 16.0)
        .show(ui, |ui| offers.iter().for_each(|it| item(ui, cx, it)));
}

fn item(ui: &mut Ui, cx: &mut Cx, take: &Take) {
    let scene = cx.editor.scene();
    let clip = match &take.input {
        Input::PlayClip(play) => take_style::clip_of(scene, take.object, play),
        _ => None,
    };
    let label = clip.map_or_else(|| widgets::humanised(take.input.chosen_name()), take_style::clip_label);
    let help = format!("{}\n{}", scene.name(take.object), take_style::help(&take.input));
    if ui.button(label).on_hover_text(help).clicked() {
        cx.send(Intent::AddTake(take.clone()));
    }
}
