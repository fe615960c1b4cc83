//! The wire tool: a drag from a trigger to what it should work.

use egui::{Color32, Pos2, Ui, vec2};

use crate::editor::Intent;
use crate::editor::wiring::{self, Wiring};
use crate::parts::ObjectId;
use crate::ui::viewport::Screen;
use crate::ui::viewport::marks::Marker;
use crate::ui::{Cx, widgets};

pub(super) struct Dragged {
    from: ObjectId,
}

fn picked(cx: &Cx, screen: &Screen, markers: &[Marker], at: Pos2) -> Option<ObjectId> {
    Marker::pick(markers, at).or_else(|| cx.editor.pick(screen.ray(at)).map(|hit| hit.object))
}

impl Dragged {
    pub(super) fn begin(cx: &Cx, screen: &Screen, markers: &[Marker], at: Pos2) -> Option<Self> {
        Some(Self { from: picked(cx, screen, markers, at)? })
    }

    fn wiring(&self, cx: &Cx, screen: &Screen, markers: &[Marker], at: Pos2) -> Option<Wiring> {
        wiring::connect(cx.editor.scene(), self.from, picked(cx, screen, markers, at)?)
    }

    pub(super) fn paint(&self, ui: &Ui, cx: &Cx, screen: &Screen, markers: &[Marker], at: Pos2) {
        let (staging, wiring) = (cx.editor.staging(), self.wiring(cx, screen, markers, at));
        let source = staging.scene.node(wiring::source(staging.scene, self.from));
        let Some(from) = source.and_then(|node| screen.project(staging.origin(node))) else { return };
        let colour = if wiring.is_some() { cx.colours.selected } else { cx.colours.weak };
        ui.painter().line_segment([from, at], (4.5, Color32::from_black_alpha(120)));
        ui.painter().line_segment([from, at], (2.5, colour));
        [from, at].into_iter().for_each(|end| _ = ui.painter().circle_filled(end, 4.5, colour));
        wiring.inspect(|it| widgets::tag(ui.painter(), at + vec2(16.0, -10.0), &it.says));
    }

    /// Its rule is selected, so that the inspector shows what was made.
    pub(super) fn finish(self, cx: &mut Cx, screen: &Screen, markers: &[Marker], at: Pos2) {
        if let Some(wiring) = self.wiring(cx, screen, markers, at) {
            cx.send(wiring.edit);
        }
        cx.send(Intent::Select(vec![wiring::source(cx.editor.scene(), self.from)]));
    }
}
