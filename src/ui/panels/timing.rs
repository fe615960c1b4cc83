//! Each stage's share of a tick, live.

use egui::{Align, ScrollArea, Sense, Ui, vec2};

use crate::ui::theme::ROW;
use crate::ui::{Cx, icons, widgets};

/// A stage that takes less of a tick than this has nothing to do, and is left out.
const LEAST_SHARE: f32 = 0.005;
const NAME_WIDTH: f32 = 130.0;
const FIGURE_WIDTHS: [f32; 2] = [46.0, 84.0];

pub(crate) fn timing(ui: &mut Ui, cx: &mut Cx) {
    let Some(run) = cx.editor.run().filter(|run| run.tick_cost > 0.0) else {
        return widgets::empty(
            ui,
            icons::ICON_TIMER,
            "Play something that moves, to see where the time of a tick goes",
        );
    };
    let whole: f32 = run.stage_costs.iter().map(|it| it.1).sum();
    let of_real_time = whole / 10.0 / run.scene.def.settings.dt();
    widgets::note(
        ui,
        format!(
            "The last ticks took {whole:.2} ms each, which is {of_real_time:.0}% of real time. The editor's history adds {:.2} ms.",
            (run.tick_cost - whole).max(0.0),
        ),
    );
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut stages: Vec<_> = run.stage_costs.iter().filter(|it| it.1 > whole * LEAST_SHARE).collect();
        stages.sort_by(|a, b| b.1.total_cmp(&a.1));
        for &(stage, cost) in stages {
            let (row, response) =
                ui.allocate_exact_size(vec2(ui.available_width() - 8.0, ROW - 4.0), Sense::hover());
            response
                .widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, stage.label()));
            let (name, rest) = row.split_left_right_at_x(row.left() + NAME_WIDTH);
            let (share, rest) = rest.split_left_right_at_x(rest.left() + FIGURE_WIDTHS[0]);
            let (time, bar) = rest.split_left_right_at_x(rest.left() + FIGURE_WIDTHS[1]);
            let (painter, bar) = (ui.painter(), bar.shrink2(vec2(12.0, 5.0)));
            widgets::paint_text(painter, name, Align::Min, stage.label(), cx.colours.text);
            widgets::paint_text(
                painter,
                share,
                Align::Max,
                &format!("{:.0}%", cost / whole * 100.0),
                cx.colours.text,
            );
            widgets::paint_text(painter, time, Align::Max, &format!("{cost:.3} ms"), cx.colours.weak);
            painter.rect_filled(bar, 3, cx.colours.well);
            painter.rect_filled(
                bar.with_max_x(bar.left() + bar.width() * cost / whole),
                3,
                cx.colours.accent,
            );
        }
    });
}
