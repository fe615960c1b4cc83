//! What an export wrote, and what its reader will ignore or change.

use egui::{Context, Grid, Label, ScrollArea, Ui};

use crate::editor::Answer;
use crate::exchange::{ClipReport, ExportReport};
use crate::project::SourcePath;
use crate::ui::theme::Colours;
use crate::ui::{icons, widgets};

/// With `can_keep`, it offers to keep the settings in the project.
pub(crate) fn show(
    ctx: &Context,
    colours: &Colours,
    report: &ExportReport,
    can_keep: bool,
) -> Option<Answer> {
    let title = format!("Exported {}", SourcePath::file(&report.files[0]).file_name());
    let choices = [("Close", Answer::Cancel), ("Keep for Export all again", Answer::Yes)];
    super::dialog(ctx, &title, &choices[..1 + usize::from(can_keep)], |ui| {
        match &report.clip {
            Some(clip) => figures(ui, clip),
            None => _ = ui.label(widgets::capitalised(&report.summary)),
        }
        widgets::note(ui, report.files[0].display().to_string());
        if report.notes.iter().next().is_none() {
            return;
        }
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

fn figures(ui: &mut Ui, clip: &ClipReport) {
    let ClipReport { ticks: [from, to], seconds, fps, speed, keys, error, added_bones, .. } = *clip;
    let cloth =
        clip.cloth_error.map(|it| format!("{added_bones} added bones, {:.1} mm off on average", it * 1e3));
    let rows = [
        (
            if clip.looped { "Loop" } else { "Clip" },
            Some(format!("{}, from ticks {from} to {to}", clip.name)),
        ),
        ("Length", Some(format!("{seconds:.2} s at {fps} fps"))),
        ("Speed", Some(format!("{speed:.3} m/s"))),
        ("Keys", Some(format!("{keys}, within {:.2} mm", error * 1e3))),
        ("Footfalls", Some(clip.markers.len().to_string())),
        ("Cloth", cloth),
    ];
    Grid::new("clip figures").spacing([24.0, 2.0]).show(ui, |ui| {
        for (what, figure) in rows.into_iter().filter_map(|(what, figure)| Some((what, figure?))) {
            ui.weak(what);
            ui.add(Label::new(figure).selectable(true));
            ui.end_row();
        }
    });
}
