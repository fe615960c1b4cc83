//! The settings of the whole project, and its glTF files.

use egui::Ui;

use super::{heading, wide};
use crate::analysis::problems::Fix;
use crate::editor::{Edit, Intent, Target};
use crate::parts::quantity::UNIT_SCALE;
use crate::project::SourceId;
use crate::ui::widgets::number::{Change, Number};
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons};

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let project = &cx.editor.scene().project;
    widgets::note(ui, "Click an object to edit it. With nothing selected, this is the whole project.");
    if heading(ui, cx, "World", icons::ICON_PUBLIC) {
        fields::section(ui, cx, [&project.settings], &Target::Settings);
    }
    for it in &project.sources {
        if heading(ui, cx, &it.path.file_name(), icons::ICON_LANDSCAPE) {
            source(ui, cx, it.id);
        }
    }
}

pub fn source(ui: &mut Ui, cx: &mut Cx, id: SourceId) {
    let Some(source) = cx.editor.scene().project.source(id) else { return };
    fields::labelled(ui, "File", &source.path.to_string(), 0.0, |ui| {
        let button = ui.add(wide(ui, source.path.file_name())).on_hover_text("Use another file in its place");
        if button.clicked() {
            cx.send(Intent::Mend(Fix::Relink { source: id }));
        }
    });
    let help = "Metres in one of the file's units: 0.01 for centimetres. If it is wrong, things fall too slowly or too fast.";
    let number = Number {
        value: source.scale,
        quantity: UNIT_SCALE,
        name: "Unit scale",
        mixed: false,
        shows_unit: true,
    };
    match fields::labelled(ui, number.name, help, 0.0, |ui| number.show(ui, ui.available_width()).1).0 {
        Some(Change::Dragged(scale)) => cx.send(Intent::Preview(Edit::ScaleSource { source: id, scale })),
        Some(Change::Set(scale)) => cx.send(Edit::ScaleSource { source: id, scale }),
        None => {}
    }
    super::lost_nodes::show(ui, cx, id);
}
