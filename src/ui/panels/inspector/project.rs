//! The settings of the whole project, and its glTF files.

use egui::Ui;

use super::{heading, wide};
use crate::analysis::problems::Fix;
use crate::editor::{Intent, Target};
use crate::project::SourceId;
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons};

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx) {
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

pub(crate) fn source(ui: &mut Ui, cx: &mut Cx, id: SourceId) {
    let Some(source) = cx.editor.scene().project.source(id) else { return };
    fields::labelled(ui, "File", &source.path.to_string(), 0.0, |ui| {
        let button = ui.add(wide(ui, source.path.file_name())).on_hover_text("Use another file in its place");
        if button.clicked() {
            cx.send(Intent::Mend(Fix::Relink { source: id }));
        }
    });
    fields::section(ui, cx, [source], &Target::Source(id));
    super::lost_nodes::show(ui, cx, id);
}
