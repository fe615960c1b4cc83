//! The widget that shows which way the camera looks, and turns it to an axis.

use egui::{Align2, Color32, FontId, Id, Rect, Sense, Ui, vec2};
use glam::Vec3;

use crate::editor::{Action, Intent};
use crate::ui::Cx;

const ARM: f32 = 27.0;
const KNOB: f32 = 8.0;

pub(crate) fn show(ui: &Ui, cx: &mut Cx, picture: Rect) {
    let (camera, centre) = (cx.editor.camera(), picture.right_top() + vec2(-48.0, 48.0));
    let mut ends: Vec<_> = (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).collect();
    let seen = |&(axis, sign): &(usize, f32)| camera.rotation().inverse() * Vec3::AXES[axis] * sign;
    ends.sort_by(|a, b| seen(a).z.total_cmp(&seen(b).z));
    ui.painter().circle_filled(centre, ARM + KNOB + 3.0, cx.colours.chrome.gamma_multiply(0.35));
    for end @ (axis, sign) in ends {
        let (at, letter) = (centre + vec2(seen(&end).x, -seen(&end).y) * ARM, ["X", "Y", "Z"][axis]);
        let name = format!("Look from {}{letter}", if sign < 0.0 { "-" } else { "+" });
        let knob = ui.interact(
            Rect::from_center_size(at, vec2(KNOB, KNOB) * 2.0),
            Id::unique(&name),
            Sense::CLICK | Sense::DRAG,
        );
        knob.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, &name));
        let colour = if knob.hovered() { Color32::WHITE } else { cx.colours.axes[axis] };
        if sign > 0.0 {
            ui.painter().line_segment([centre, at], (2.0, colour));
            ui.painter().circle_filled(at, KNOB, colour);
            ui.painter().text(at, Align2::CENTER_CENTER, letter, FontId::monospace(11.0), Color32::BLACK);
        } else {
            ui.painter().circle(at, KNOB - 2.0, colour.gamma_multiply(0.25), (1.0, colour));
        }
        if knob.on_hover_text(name).clicked() {
            cx.send(Intent::SetCamera(camera.looking_from(Vec3::AXES[axis] * sign)));
        }
    }
    let label = Rect::from_center_size(centre + vec2(0.0, ARM + KNOB + 14.0), vec2(84.0, 16.0));
    let switch = ui.interact(label, Id::unique("projection"), Sense::CLICK | Sense::DRAG);
    let text = if camera.orthographic { "Orthographic" } else { "Perspective" };
    switch.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, "Projection"));
    ui.painter().rect_filled(
        label,
        8,
        cx.colours.chrome.gamma_multiply(if switch.hovered() { 0.9 } else { 0.5 }),
    );
    ui.painter().text(
        label.center(),
        Align2::CENTER_CENTER,
        text,
        FontId::proportional(11.5),
        cx.colours.text,
    );
    if switch.clicked() {
        cx.send(Action::Orthographic);
    }
}
