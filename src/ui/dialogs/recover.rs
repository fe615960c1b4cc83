//! Offers the work that editors left unsaved.

use std::time::Duration;

use egui::{Button, Context, Id, Label, RichText, ScrollArea, vec2};

use crate::editor::Answer;
use crate::project::autosave::Lost;
use crate::ui::theme::ROW;
use crate::ui::widgets;
use crate::wording::counted;

pub(crate) fn show(ctx: &Context, all: &[Lost]) -> Option<Answer> {
    let id = Id::unique(("lost work", all.len()));
    let chosen = all.get(ctx.data(|data| data.get_temp(id)).unwrap_or(0))?;
    let choices = [
        ("Recover", Answer::Recover(chosen.clone())),
        ("Later", Answer::Cancel),
        ("Discard", Answer::Discard(chosen.clone())),
    ];
    super::dialog(ctx, "Recover unsaved work?", &choices, |ui| {
        ui.label("Rigyard closed before these changes were saved.");
        ui.add_space(6.0);
        ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
            for (index, lost) in all.iter().enumerate() {
                let when = RichText::new(ago(lost.written.elapsed().unwrap_or_default()));
                let row = Button::selectable(lost == chosen, RichText::new(&lost.origin.title).strong());
                let row = row.right_text(when).truncate().min_size(vec2(ui.available_width(), ROW + 4.0));
                if ui.add(row).accessible_name(&lost.origin.title).clicked() {
                    ctx.data_mut(|data| data.insert_temp(id, index));
                }
            }
        });
        let place = chosen.origin.file.as_deref().unwrap_or("It has never been saved.");
        ui.add(Label::new(RichText::new(place).weak().size(12.5)).truncate());
        ui.add_space(6.0);
        widgets::note(
            ui,
            "Recovering does not touch the project's file. Later keeps the work under File > Recover unsaved work.",
        );
    })
}

fn ago(time: Duration) -> String {
    let (count, one, many) = match time.as_secs() / 60 {
        0 => return "just now".to_owned(),
        minutes @ ..60 => (minutes, "minute", "minutes"),
        minutes @ ..2880 => (minutes / 60, "hour", "hours"),
        minutes => (minutes / 1440, "day", "days"),
    };
    format!("{} ago", counted(count as usize, one, many))
}
