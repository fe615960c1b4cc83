//! Says, over the picture, that what it shows is not what is on disk.

use egui::{Color32, Label, Ui};

use crate::analysis::problems::Fix;
use crate::editor::{Action, Intent};
use crate::project::SourcePath;
use crate::ui::{Cx, icons, widgets};

/// The rest are under Problems.
const MOST_SOURCES: usize = 3;

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx) {
    let (scene, colours) = (cx.editor.scene(), cx.colours);
    let banner =
        |ui: &mut Ui, tint: Color32, text: String, detail: String, buttons: &mut dyn FnMut(&mut Ui)| {
            colours.card().show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label(icons::text(icons::ICON_WARNING).color(tint));
                    ui.add(Label::new(text).extend()).on_hover_text(detail);
                    buttons(ui);
                })
            });
        };
    let faults = scene.project.sources.iter().filter_map(|it| Some((it, scene.models.fault(&it.path)?)));
    for (source, cause) in faults.take(MOST_SOURCES) {
        let (name, fix) = (source.path.file_name(), Fix::Relink { source: source.id });
        let (tint, text) = match (scene.model(source.id), cause.is_missing()) {
            (None, true) => (colours.problem, format!("{name} is missing")),
            (None, false) => (colours.problem, format!("{name} cannot be opened")),
            (Some(_), true) => (colours.warning, format!("{name} has gone; this is its last version")),
            (Some(_), false) => {
                (colours.warning, format!("{name} is unfinished or damaged; this is its last version"))
            }
        };
        banner(ui, tint, text, format!("{}: {cause}", source.path), &mut |ui| {
            if ui.button(fix.label()).clicked() {
                cx.send(Intent::Mend(fix.clone()));
            }
        });
    }
    if let Some(file) = cx.editor.document().file().filter(|_| cx.editor.file_changed()) {
        let text = format!("{} has changed on disk", SourcePath::file(&file.path).file_name());
        banner(ui, colours.warning, text, file.path.display().to_string(), &mut |ui| {
            crate::ui::menus::text_button(ui, cx, Action::ReloadProject);
            if widgets::small_icon(ui, icons::ICON_CLOSE, "Keep what is open").clicked() {
                cx.send(Intent::IgnoreChangedFile);
            }
        });
    }
}
