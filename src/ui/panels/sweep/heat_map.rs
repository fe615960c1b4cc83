//! The measure over a grid of two values.

use egui::{Align2, FontId, Rect, Response, Sense, StrokeKind, Ui, pos2, vec2};

use super::{Shown, charts};
use crate::analysis::checks::words;
use crate::parts::quantity::short;
use crate::ui::Cx;

/// The room for the axes' labels at the left and below, and for the scale at the right, in points.
const MARGINS: [f32; 3] = [40.0, 15.0, 50.0];
const SCALE_STEPS: usize = 24;

/// Gives the variant under the pointer. The first value runs across, and the second upward.
pub(crate) fn show(ui: &mut Ui, cx: &Cx, shown: &Shown) -> Option<(usize, Response)> {
    let (sweep, variants, colours) = (&shown.results.sweep, &shown.results.variants, cx.colours);
    let [across, up] = [0, 1].map(|axis| sweep.axes[axis].values());
    ui.spacing_mut().interact_size.y = 16.0;
    charts::title(ui, &words::measure(&shown.results.scene, &sweep.measure), words::unit(&sweep.measure));
    let (all, painter) = ui.allocate_painter(ui.available_size() - vec2(0.0, 2.0), Sense::hover());
    let grid =
        Rect::from_min_max(all.rect.min + vec2(MARGINS[0], 0.0), all.rect.max - vec2(MARGINS[2], MARGINS[1]));
    let response = ui.interact(grid, all.id.with("cells"), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, "Heat map"));
    let size = grid.size() / vec2(across.len() as f32, up.len() as f32);
    let cell = |at: usize| {
        let place = vec2((at / up.len()) as f32, -((at % up.len()) as f32) - 1.0);
        Rect::from_min_size(grid.left_bottom() + place * size, size)
    };

    let measures = || variants.iter().filter_map(|variant| variant.measure());
    let (low, high) = (measures().reduce(f32::min), measures().reduce(f32::max));
    for (at, variant) in variants.iter().enumerate() {
        let share = variant
            .measure()
            .zip(low.zip(high))
            .map(|(it, (low, high))| (it - low) / (high - low).max(1e-30));
        painter.rect_filled(cell(at).shrink(0.5), 0, share.map_or(colours.well, |share| colours.ramp(share)));
        if !variant.broken_checks().is_empty() {
            let (centre, half) = (cell(at).center(), (size.min_elem() * 0.35).min(5.0));
            let corners =
                [vec2(-half, -half), vec2(half, -half), vec2(0.0, half)].map(|corner| centre + corner);
            painter.add(egui::Shape::convex_polygon(corners.to_vec(), colours.problem, (1.0, colours.well)));
        }
    }
    for (at, colour) in
        [(shown.applied, colours.accent), (shown.best, colours.selected), (shown.hovered, colours.strong)]
    {
        at.map(|at| painter.rect_stroke(cell(at), 0, (2.0, colour), StrokeKind::Inside));
    }

    let label =
        |at, align, text: String| painter.text(at, align, text, FontId::proportional(11.0), colours.weak);
    let ends = |values: &[f32]| [values[0], values[values.len() - 1]].map(short);
    let ([first, last], [bottom, top]) = (ends(&across), ends(&up));
    label(grid.left_bottom() + vec2(0.0, 2.0), Align2::LEFT_TOP, first);
    label(grid.center_bottom() + vec2(0.0, 2.0), Align2::CENTER_TOP, sweep.axes[0].knob.name());
    label(grid.right_bottom() + vec2(0.0, 2.0), Align2::RIGHT_TOP, last);
    label(grid.left_bottom() - vec2(4.0, 0.0), Align2::RIGHT_BOTTOM, bottom);
    label(grid.left_top() - vec2(4.0, 0.0), Align2::RIGHT_TOP, top);
    let name = painter.layout_no_wrap(sweep.axes[1].knob.name(), FontId::proportional(11.0), colours.weak);
    let foot = pos2(all.rect.left() + 4.0, grid.center().y + name.size().x * 0.5);
    painter
        .add(egui::epaint::TextShape::new(foot, name, colours.weak).with_angle(-std::f32::consts::FRAC_PI_2));
    if let Some((low, high)) = low.zip(high) {
        let step = vec2(6.0, grid.height() / SCALE_STEPS as f32);
        for index in 0..SCALE_STEPS {
            let corner = grid.right_bottom() + vec2(5.0, -step.y * (index + 1) as f32);
            painter.rect_filled(
                Rect::from_min_size(corner, step),
                0,
                colours.ramp(index as f32 / (SCALE_STEPS - 1) as f32),
            );
        }
        label(grid.right_bottom() + vec2(14.0, 0.0), Align2::LEFT_BOTTOM, short(low));
        label(grid.right_top() + vec2(14.0, 0.0), Align2::LEFT_TOP, short(high));
    }
    let pointer = response.hover_pos()?;
    Some(((0..variants.len()).find(|&at| cell(at).contains(pointer))?, response))
}
