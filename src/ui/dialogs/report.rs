//! What an export wrote, and what its reader will ignore or change.

use egui::{Context, Label, ScrollArea};

use crate::editor::Answer;
use crate::exchange::ExportReport;
use crate::project::SourcePath;
use crate::ui::theme::Colours;
use crate::ui::{icons, widgets};

pub(crate) fn show(ctx: &Context, colours: &Colours, report: &ExportReport) -> Option<Answer> {
    let title = format!("Exported {}", SourcePath::file(&report.files[0]).file_name());
    super::dialog(ctx, &title, &[("Close", Answer::Cancel)], |ui| {
        ui.label(widgets::capitalised(&report.summary));
        widgets::note(ui, report.files[0].display().to_string());
        ui.add_space(10.0);
        ui.horizontal(|ui| {
            ui.strong("What will be ignored or changed");
            if widgets::small_icon(ui, icons::ICON_CONTENT_COPY, "Copy the report").clicked() {
                ctx.copy_text(report.notes.iter().map(|note| format!("{note}\n")).collect());
            }
        });
        let height = ctx.content_rect().height() * 0.5;
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                for note in report.notes.iter() {
                    ui.add_space(4.0);
                    ui.horizontal_top(|ui| {
                        ui.label(icons::text(icons::ICON_INFO).color(colours.weak));
                        ui.vertical(|ui| {
                            ui.spacing_mut().item_spacing.y = 1.0;
                            let text = if note.text.starts_with("glTF") {
                                note.text.to_owned()
                            } else {
                                widgets::capitalised(note.text)
                            };
                            ui.add(Label::new(text).wrap());
                            if !note.names.is_empty() {
                                widgets::note(ui, note.subjects());
                            }
                        });
                    });
                }
            });
    })
}
