//! What stands above a soft body's settings: its tools, its size, and what holds it back.

use egui::{Label, RichText, Ui};

use crate::editor::softs::{SoftAction, StickTool};
use crate::editor::{Action, Overlay, Tool};
use crate::physics::soft::CookError;
use crate::ui::widgets;
use crate::ui::{Cx, menus};
use crate::wording::counted;

/// Past this many points a tick is too slow for real time, and a cage is offered.
const MANY_POINTS: usize = 8000;

pub(crate) fn tools(ui: &mut Ui, cx: &mut Cx) {
    let def = cx.editor.selected_soft().and_then(|object| cx.editor.scene().soft(object));
    let cooked_mesh = def.and_then(|def| def.soft_mesh.cooked_if_quick());
    ui.horizontal_wrapped(|ui| {
        menus::text_button(ui, cx, Action::Soft(SoftAction::StickMode));
        if def.is_some_and(|def| def.settings().worn.is_some()) {
            menus::text_button(ui, cx, Action::Use(Tool::Sticks(StickTool::Distance)));
        }
        ui.menu_button("Presets", |ui| menus::items(ui, cx, &SoftAction::presets().items));
        menus::text_button(ui, cx, Action::Show(Overlay::Strain));
        let is_dense = match cooked_mesh {
            Some(Ok(cooked_mesh)) => cooked_mesh.simulated_net().points.len() > MANY_POINTS,
            other => matches!(other, Some(Err(CookError::TooDense(_)))),
        };
        for action in [SoftAction::ForgetPose].into_iter().chain(is_dense.then_some(SoftAction::UseCage)) {
            if cx.editor.why_disabled(Action::Soft(action)).is_none() {
                menus::text_button(ui, cx, Action::Soft(action));
            }
        }
    });
    let warn = |ui: &mut Ui, text: String| {
        _ = ui.add(Label::new(RichText::new(text).size(12.5).color(cx.colours.warning)).wrap())
    };
    match def.zip(cooked_mesh) {
        Some((def, Ok(cooked_mesh))) => {
            let counts = [
                counted(cooked_mesh.start.len(), "point", "points"),
                counted(cooked_mesh.net.sticks.len(), "stick", "sticks"),
                counted(cooked_mesh.marks.pins.len(), "pin", "pins"),
            ];
            let free = cooked_mesh
                .worn
                .as_ref()
                .map(|_| format!("{} free of the skin", cooked_mesh.marks.distance.len()));
            widgets::note(ui, counts.into_iter().chain(free).collect::<Vec<_>>().join(", "));
            if let Some(leak) = cooked_mesh.leak.filter(|_| def.settings().volume.is_some()) {
                warn(ui, format!("Volume is off: {leak}"));
            }
        }
        Some((_, Err(error))) => warn(ui, format!("Not simulated: {error}")),
        None => {}
    }
}
