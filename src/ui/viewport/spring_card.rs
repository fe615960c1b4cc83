//! The card on which proposed spring chains are chosen.

use egui::{Button, Key, ScrollArea, Ui};

use crate::editor::Intent;
use crate::editor::springs::SpringAnswer;
use crate::ui::Cx;
use crate::wording::counted;

/// A longer list scrolls, in points.
const TALLEST: f32 = 260.0;

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx) {
    if cx.editor.proposed_springs().next().is_some() {
        cx.colours.card().inner_margin(10).show(ui, |ui| contents(ui, cx));
    }
}

fn contents(ui: &mut Ui, cx: &mut Cx) {
    let (scene, mut strands) = (cx.editor.scene(), cx.editor.proposed_springs());
    ui.set_width(230.0);
    ui.strong(format!("Found {}", counted(strands.clone().count(), "chain", "chains")));
    ScrollArea::vertical().max_height(TALLEST).min_scrolled_height(TALLEST).show(ui, |ui| {
        for (strand, mut wanted) in strands.clone() {
            ui.horizontal(|ui| {
                if ui.checkbox(&mut wanted, scene.name(strand.root)).changed() {
                    cx.send(Intent::AnswerSprings(SpringAnswer::Want { root: strand.root, wanted }));
                }
                ui.weak(format!(
                    "{}, {}",
                    counted(strand.path.len() - 1, "bone", "bones"),
                    strand.kind.name()
                ));
            });
        }
    });
    ui.horizontal(|ui| {
        let add =
            ui.add_enabled(strands.any(|(_, wanted)| wanted), Button::new("Swing these").selected(true));
        let entered = add.enabled()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && ui.memory(|it| it.focused().is_none());
        if add.clicked() || entered {
            cx.send(Intent::AnswerSprings(SpringAnswer::Accept));
        }
        if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
            cx.send(Intent::AnswerSprings(SpringAnswer::Dismiss));
        }
    });
}
