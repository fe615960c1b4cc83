//! The list of keys and mouse gestures.

use egui::{Context, Grid, Id, Key, Modal, RichText, ScrollArea};

use crate::editor::Action;
use crate::ui::keys;
use crate::ui::theme::Colours;

const GESTURES: [(&str, &str); 9] = [
    ("Orbit", "Middle, or Alt+left"),
    ("Pan", "The same with Shift"),
    ("Zoom", "Wheel or pinch"),
    ("Fly", "Hold right, W A S D Q E"),
    ("Add to the selection", "Shift or Ctrl+click"),
    ("Snap while dragging", "Hold Ctrl"),
    ("Resize both sides", "Alt+drag a handle"),
    ("Cancel a drag", "Escape"),
    ("Add at the pointer", "Right click"),
];

/// Says whether it stays open.
pub(crate) fn show(ctx: &Context, colours: &Colours) -> bool {
    let keyed = Action::all().into_iter().filter(|action| !action.entry().keys.is_empty());
    let rows: Vec<_> = (GESTURES.iter().map(|&(what, how)| (what.to_owned(), how.to_owned())))
        .chain(keyed.map(|action| (action.entry().label, keys::text(action))))
        .collect();
    let modal =
        Modal::new(Id::unique("keys")).frame(egui::Frame::window(&ctx.global_style())).show(ctx, |ui| {
            ui.heading("Keys and mouse");
            ui.add_space(8.0);
            let room = ctx.content_rect().height() - 140.0;
            ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
                let height = rows.len().div_ceil(3);
                Grid::new("keys").striped(true).spacing([14.0, 2.0]).show(ui, |ui| {
                    for line in 0..height {
                        for (what, how) in rows.iter().skip(line).step_by(height) {
                            ui.label(what);
                            ui.label(RichText::new(format!("{how}    ")).color(colours.accent));
                        }
                        ui.end_row();
                    }
                });
            });
        });
    !modal.should_close() && !ctx.input(|input| input.key_pressed(Key::F1))
}
