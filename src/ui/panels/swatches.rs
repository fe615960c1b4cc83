//! What the lists of materials and of layers share.

use egui::{Align, Button, Color32, Response, Sense, Ui, vec2};

use crate::editor::{Action, Colouring};
use crate::parts::Colour;
use crate::ui::theme::{self, ROW};
use crate::ui::{Cx, menus, widgets};

/// A row of a list of named, coloured things.
pub(super) fn swatch_row(
    ui: &mut Ui,
    cx: &Cx,
    name: &str,
    colour: Colour,
    aside: &str,
    open: bool,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click_and_drag());
    let fill = if open {
        cx.colours.accent_fill
    } else if response.hovered() {
        cx.colours.raised
    } else {
        Color32::TRANSPARENT
    };
    ui.painter().rect_filled(rect, 3, fill);
    ui.painter().circle_filled(rect.left_center() + vec2(11.0, 0.0), 5.5, theme::srgb(colour));
    let split = rect.right() - 70.0;
    widgets::paint_text(
        ui.painter(),
        rect.with_min_x(rect.left() + 24.0).with_max_x(split),
        Align::Min,
        name,
        cx.colours.text,
    );
    widgets::paint_text(
        ui.painter(),
        rect.with_min_x(split - 10.0).shrink2(vec2(5.0, 0.0)),
        Align::Max,
        aside,
        cx.colours.weak,
    );
    response
}

/// The switch that colours the level by one thing.
pub(super) fn colour_by(ui: &mut Ui, cx: &mut Cx, colouring: Colouring) {
    let on = cx.editor.view().colouring == colouring;
    let action = Action::Colour(if on { Colouring::Look } else { colouring });
    menus::add(ui, cx, action, Button::selectable(on, "Colour the level"));
}
