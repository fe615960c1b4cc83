//! The recorded inputs, which replay in every run.

use egui::{Button, ScrollArea, Ui};

use crate::editor::{Edit, Intent, Target};
use crate::parts::field::Choice;
use crate::parts::{ChangeLayer, Input, Take, Teleport, Tick, rounded};
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons};

pub fn inputs(ui: &mut Ui, cx: &mut Cx) {
    let takes = &cx.editor.scene().project.takes;
    ui.horizontal(|ui| {
        add_menu(ui, cx, takes);
        if !takes.is_empty() && ui.button("Remove all").clicked() {
            cx.send(Edit::SetTakes(Vec::new()));
        }
    });
    if takes.is_empty() {
        return widgets::empty(
            ui,
            icons::ICON_PAN_TOOL,
            "Drag a body while it plays, or drive a character. What you do is kept here, and replays.",
        );
    }
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for (index, take) in takes.iter().enumerate() {
            ui.push_id(index, |ui| ui.horizontal(|ui| row(ui, cx, takes, index, take)));
        }
    });
}

fn row(ui: &mut Ui, cx: &mut Cx, takes: &[Take], index: usize, take: &Take) {
    let mut new = takes.to_vec();
    let label =
        format!("{} {}", widgets::humanised(take.input.chosen_name()), cx.editor.scene().name(take.object));
    if widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Remove {label}")).clicked() {
        new.remove(index);
        return cx.send(Edit::SetTakes(new));
    }
    let go = ui.add(Button::new(label).frame_when_inactive(false).min_size(egui::vec2(170.0, 0.0)));
    if go.on_hover_text("Go to its start").clicked() {
        cx.send(Intent::PauseAt(take.start));
        cx.send(Intent::Select(vec![take.object]));
    }
    let field = egui::DragValue::new(&mut new[index].start)
        .range(0..=Tick::MAX / 2)
        .prefix("from tick ")
        .update_while_editing(false);
    let start = ui.add(field).accessible_name("Start tick");
    if start.changed() {
        cx.send(if start.dragged() { Intent::Preview } else { Intent::Edit }(Edit::SetTakes(new)));
    }
    match take.input {
        Input::Grab(_) | Input::Drive(_) => _ = ui.weak(format!("to {}", take.end())),
        _ => {
            ui.allocate_ui(egui::vec2(ui.available_width().min(340.0), 0.0), |ui| {
                fields::some_of(ui, cx, [take], &Target::Take(index), |row| row.name != "take");
            });
        }
    }
}

fn add_menu(ui: &mut Ui, cx: &mut Cx, takes: &[Take]) {
    let staging = cx.editor.staging();
    let body =
        cx.editor.sole_selection().and_then(|node| node.body).map(|body| &staging.scene.def.bodies[body.0]);
    let start = cx.editor.transport().playhead;
    let menu = ui.add_enabled_ui(body.is_some(), |ui| {
        ui.menu_button((icons::text(icons::ICON_ADD), "At the playhead"), |ui| {
            let Some(body) = body else { return };
            let teleport = Input::Teleport(Teleport::to(rounded(body.pose.translation, 1e3)));
            for input in [teleport, Input::Disable, Input::Enable, Input::ChangeLayer(ChangeLayer::default())]
            {
                let option = &input.options()[input.chosen()];
                if ui.button(widgets::humanised(option.name)).on_hover_text(option.help.trim()).clicked() {
                    cx.send(Edit::SetTakes([takes, &[Take { object: body.object, start, input }]].concat()));
                }
            }
        })
    });
    menu.inner.response.accessible_name("Add an input").on_disabled_hover_text("Select one body first");
}
