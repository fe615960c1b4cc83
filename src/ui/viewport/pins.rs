//! A pin on each finding of the last audit, and one on its start.

use egui::{Color32, Id, Pos2, Rect, Sense, Ui, vec2};

use super::Screen;
use crate::editor::{Intent, Overlay};
use crate::ui::widgets;
use crate::ui::{Cx, icons};

const RADIUS: f32 = 11.0;
/// From the point up to the middle of the head.
const STEM: f32 = 26.0;

pub(crate) fn show(ui: &Ui, cx: &mut Cx, screen: &Screen) {
    let (editor, colours) = (cx.editor, cx.colours);
    let wanted = editor.view().shows(Overlay::Findings) && editor.driven().is_none();
    let Some(report) = editor.auditing().report().filter(|_| wanted) else { return };
    let seen = |point| screen.project(point).filter(|&at| screen.rect.contains(at));
    let pin = |at: Pos2, icon, fill: Color32, ring: Color32| {
        let head = at - vec2(0.0, STEM);
        ui.painter().line_segment([at, head], (3.5, Color32::from_black_alpha(110)));
        ui.painter().line_segment([at, head], (1.5, fill));
        ui.painter().circle_filled(at, 2.5, fill);
        ui.painter().circle(head, RADIUS, fill, (2.0, ring));
        icons::paint(ui.painter(), head, icon, colours.panel);
        ui.interact(
            Rect::from_center_size(head, egui::Vec2::splat(RADIUS * 2.0)),
            Id::unique(("pin", at.x.to_bits(), at.y.to_bits())),
            Sense::CLICK,
        )
    };
    let shadow = Color32::from_black_alpha(140);
    if let Some(at) = seen(report.start.feet) {
        pin(at, icons::ICON_FLAG, colours.fixed, shadow).on_hover_text("The audit started here");
    }
    // The worst are drawn last, on top.
    for (index, finding) in report.findings.iter().enumerate().rev() {
        let Some(at) = seen(finding.position) else { continue };
        let (icon, tint) = icons::of_finding(finding.kind, colours);
        let fill = if editor.is_intended(finding) { colours.asleep } else { tint };
        let is_chosen = editor.auditing().chosen == Some(index);
        let response = pin(at, icon, fill, if is_chosen { Color32::WHITE } else { shadow });
        let kind = widgets::finding_name(finding.kind);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("{kind} pin"))
        });
        if response.hovered() {
            widgets::tag(
                ui.painter(),
                at + vec2(RADIUS + 10.0, 8.0 - STEM),
                &format!("{kind}: {}", finding.text),
            );
        }
        if response.clicked() {
            cx.send(Intent::ShowFinding(index));
        }
    }
}
