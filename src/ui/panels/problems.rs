//! What is probably wrong, each with its fix.

use egui::{Align, Button, Layout, ScrollArea, Ui};

use crate::analysis::problems::Severity;
use crate::editor::Intent;
use crate::ui::theme::ROW;
use crate::ui::{Cx, icons, widgets};

pub(crate) fn problems(ui: &mut Ui, cx: &mut Cx) {
    let problems = cx.editor.run().map_or(&[][..], |run| &run.problems);
    if problems.is_empty() {
        let text = "No problems. Overlaps at the start, stray colliders and blow-ups would show here.";
        return widgets::empty(ui, icons::ICON_TASK_ALT, text);
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, problems.len(), |ui, range| {
        for problem in &problems[range] {
            ui.allocate_ui_with_layout(
                egui::vec2(ui.available_width(), ROW),
                Layout::right_to_left(Align::Center),
                |ui| {
                    if let Some(fix) = problem.fix.as_ref().filter(|fix| ui.button(fix.label()).clicked()) {
                        cx.send(Intent::Mend(fix.clone()));
                    }
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        let (icon, tint) = match problem.severity {
                            Severity::Error => (icons::ICON_ERROR, cx.colours.problem),
                            Severity::Warning => (icons::ICON_WARNING, cx.colours.warning),
                        };
                        ui.label(icons::text(icon).color(tint));
                        let text = ui.add(Button::new(&problem.text).frame_when_inactive(false).truncate());
                        if text.on_hover_text(&problem.text).clicked() {
                            cx.send(Intent::Select(problem.objects.iter().copied().take(1).collect()));
                            problem.tick.inspect(|&tick| cx.send(Intent::Seek(tick)));
                        }
                    });
                },
            );
        }
    });
}
