//! The items of a menu that adds a take.

use egui::containers::menu::{MenuConfig, SubMenuButton};
use egui::{PopupCloseBehavior, ScrollArea, Ui};

use super::theme::ROW;
use super::widgets::names::ListSearch;
use super::{Cx, take_style, widgets};
use crate::editor::Intent;
use crate::parts::field::Choice;
use crate::parts::{Input, Take};

/// The clips that are on offer go in a submenu.
pub(crate) fn items(ui: &mut Ui, cx: &mut Cx, offers: &[Take]) {
    for alike in offers.chunk_by(|a, b| (a.object, a.input.chosen()) == (b.object, b.input.chosen())) {
        match alike[0].input {
            Input::PlayClip(_) => {
                let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
                SubMenuButton::new("Play clip").config(config).ui(ui, |ui| list(ui, cx, alike));
            }
            _ => item(ui, cx, &alike[0], false),
        }
    }
}

/// All of them in one list. Its menu must stay open when its search is clicked.
pub(crate) fn list(ui: &mut Ui, cx: &mut Cx, offers: &[Take]) {
    let search = ListSearch::show(ui, offers.len());
    let found: Vec<_> = offers.iter().filter(|it| search.matches(&label(cx, it))).collect();
    ScrollArea::vertical().max_height(ROW * 16.0).show(ui, |ui| {
        // As tall as the whole list, so that it does not shrink for good under a search.
        ui.set_min_height(ROW * offers.len().min(16) as f32);
        found.iter().enumerate().for_each(|(nth, it)| item(ui, cx, it, search.is_entered && nth == 0));
    });
}

fn label(cx: &Cx, take: &Take) -> String {
    let scene = cx.editor.scene();
    let clip = match &take.input {
        Input::PlayClip(play) => take_style::clip_of(scene, take.object, play),
        _ => None,
    };
    clip.map_or_else(|| widgets::humanised(take.input.chosen_name()), take_style::clip_label)
}

fn item(ui: &mut Ui, cx: &mut Cx, take: &Take, is_entered: bool) {
    let help = format!("{}\n{}", cx.editor.scene().name(take.object), take_style::help(&take.input));
    if ui.button(label(cx, take)).on_hover_text(help).clicked() || is_entered {
        ui.close();
        cx.send(Intent::AddTake(take.clone()));
    }
}
