//! A list in columns that draws only the rows in view.

use egui::{Align, Color32, Rect, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::paint_text;
use crate::ui::theme::{Colours, ROW};

pub(crate) struct Column {
    title: &'static str,
    /// Its share of the width.
    weight: f32,
    align: Align,
}

impl Column {
    pub(crate) const fn text(title: &'static str, weight: f32) -> Self {
        Self { title, weight, align: Align::Min }
    }

    pub(crate) const fn number(title: &'static str, weight: f32) -> Self {
        Self { title, weight, align: Align::Max }
    }
}

pub(crate) struct Line<const N: usize> {
    pub cells: [String; N],
    /// Of the dot before it.
    pub tint: Color32,
    pub highlighted: bool,
}

/// Gives the row that was clicked. It scrolls to `current`, or else the top, whenever that changes.
pub(crate) fn table<const N: usize>(
    ui: &mut Ui,
    columns: &[Column; N],
    count: usize,
    current: Option<usize>,
    line: impl Fn(usize) -> Line<N>,
) -> Option<usize> {
    let rows = rows(ui, columns, count, current, line);
    rows.into_iter().find(|(_, response)| response.clicked()).map(|(index, _)| index)
}

/// The same, but gives each row that is in view.
pub(crate) fn rows<const N: usize>(
    ui: &mut Ui,
    columns: &[Column; N],
    count: usize,
    current: Option<usize>,
    line: impl Fn(usize) -> Line<N>,
) -> Vec<(usize, egui::Response)> {
    let colours = Colours::of(ui.ctx());
    let total: f32 = columns.iter().map(|column| column.weight).sum();
    let cells = |ui: &Ui, rect: Rect, texts: [&str; N], colour| {
        let (mut left, mut cut) = (rect.left() + 16.0, Vec::new());
        for (column, text) in columns.iter().zip(texts) {
            let width = (rect.width() - 20.0) * column.weight / total;
            let cell = rect.with_min_x(left + 6.0).with_max_x(left + width - 6.0);
            if paint_text(ui.painter(), cell, column.align, text, colour) {
                cut.push(text.to_owned());
            }
            left += width;
        }
        cut
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    let (header, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    cells(ui, header, columns.each_ref().map(|column| column.title), colours.weak);
    ui.painter().hline(header.x_range(), header.bottom() - 1.0, (1.0, colours.line));
    let (mut rows, id) = (Vec::new(), ui.scope_id().with("current row"));
    let before = ui.data(|data| data.get_temp(id));
    ui.data_mut(|data| data.insert_temp(id, current));
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, count, |ui, range| {
        if before != Some(current) {
            let row = current.unwrap_or(0);
            let top = ui.cursor().top() + (row as f32 - range.start as f32) * ROW;
            let place = Rect::from_x_y_ranges(header.x_range(), top..=top + ROW);
            ui.scroll_to_rect_animation(place, None, egui::style::ScrollAnimation::none());
        }
        for index in range {
            let line = line(index);
            let (rect, response) = ui.allocate_exact_size(vec2(header.width(), ROW), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(egui::accesskit::Role::Button, true, line.cells.join(", "))
            });
            let fill = match (line.highlighted, response.hovered(), index % 2) {
                (true, ..) => colours.accent_fill,
                (_, true, _) => colours.raised,
                (_, _, 1) => ui.visuals().faint_bg_color,
                _ => Color32::TRANSPARENT,
            };
            ui.painter().rect_filled(rect, 3, fill);
            ui.painter().circle_filled(rect.left_center() + vec2(10.0, 0.0), 3.5, line.tint);
            let cut = cells(ui, rect, line.cells.each_ref().map(String::as_str), colours.text);
            rows.push((
                index,
                if cut.is_empty() { response } else { response.on_hover_text(cut.join("\n")) },
            ));
        }
    });
    rows
}

/// Makes the titles of the table that comes next sort it. `order` is the column, and whether it is reversed.
/// Gives the column that was clicked.
pub(crate) fn sorting<const N: usize>(ui: &Ui, columns: &[Column; N], order: (usize, bool)) -> Option<usize> {
    let header = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW));
    let total: f32 = columns.iter().map(|column| column.weight).sum();
    let (mut left, mut clicked) = (header.left() + 16.0, None);
    for (at, column) in columns.iter().enumerate() {
        let cell = header.with_min_x(left).with_max_x(left + (header.width() - 20.0) * column.weight / total);
        let response = ui.interact(cell, ui.scope_id().with(("sort", at)), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Sort by {}", column.title))
        });
        if response.hovered() || at == order.0 {
            ui.painter().rect_filled(cell.shrink(1.0), 3, Colours::of(ui.ctx()).raised);
        }
        (left, clicked) = (cell.right(), clicked.or(response.clicked().then_some(at)));
    }
    clicked
}
