//! The variants' curves, and the measure against the value. Each gives the variant under the pointer.

use egui::{Response, RichText, Ui};
use egui_plot::{Line, LineStyle, MarkerShape, Plot, PlotPoint, Points, VLine};

use super::Shown;
use crate::analysis::checks::words;
use crate::editor::tuning::VariantResult;
use crate::parts::quantity::{titled, with_unit};
use crate::ui::Cx;
use crate::ui::widgets::{self, charts};

/// More curves than this are a blur, so only some are drawn.
const MOST_CURVES: usize = 48;

pub(crate) fn title(ui: &mut Ui, text: &str, unit: &str) {
    let text = titled(text, unit);
    ui.horizontal(|ui| {
        ui.add_space(6.0);
        ui.add(egui::Label::new(RichText::new(widgets::capitalised(&text)).size(12.5)).truncate());
    });
}

fn still<'a>(ui: &Ui, cx: &Cx, name: &str, unit: &'static str) -> Plot<'a> {
    charts::plain(name, cx.colours)
        .height(ui.available_height() - 2.0)
        .set_margin_fraction(egui::vec2(0.05, 0.12))
        .allow_drag(false)
        .allow_zoom(false)
        .show_x(false)
        .show_y(false)
        .custom_x_axes(charts::across(move |value| with_unit(value, unit)))
}

fn colour(cx: &Cx, shown: &Shown, variant: usize) -> egui::Color32 {
    cx.colours.ramp(variant as f32 / (shown.results.variants.len() - 1).max(1) as f32)
}

pub(crate) fn measures(ui: &mut Ui, cx: &Cx, shown: &Shown) -> Option<(usize, Response)> {
    let (sweep, variants) = (&shown.results.sweep, &shown.results.variants);
    let knob = &sweep.axes[0].knob;
    ui.spacing_mut().interact_size.y = 16.0;
    title(ui, &words::measure(&shown.results.scene, &sweep.measure), words::unit(&sweep.measure));
    let x = |at: usize| f64::from(variants[at].values[0]);
    let places: Vec<_> =
        (0..variants.len()).map(|at| Some([x(at), variants[at].measure()?.into()])).collect();
    let floor = places.iter().flatten().map(|place| place[1]).reduce(f64::min).unwrap_or(0.0);
    let plot = still(ui, cx, "measures", knob.quantity.unit).include_x(x(0)).include_x(x(variants.len() - 1));
    let drawn = plot.show(ui, |plot| {
        if let Some(value) = knob.value(cx.editor.scene()) {
            plot.vline(VLine::new("", value).color(cx.colours.accent).style(LineStyle::dashed_dense()));
        }
        for piece in places.split(Option::is_none) {
            plot.line(
                Line::new("", piece.iter().flatten().copied().collect::<Vec<_>>()).color(cx.colours.weak),
            );
        }
        for (at, place) in places.iter().enumerate() {
            match place {
                Some(place) => {
                    let radius = if shown.hovered == Some(at) { 5.5 } else { 3.5 };
                    let point = Points::new("", *place);
                    plot.points(match variants[at].broken_checks() {
                        [] => point.color(colour(cx, shown, at)).radius(radius),
                        _ => point.color(cx.colours.problem).shape(MarkerShape::Down).radius(radius + 1.5),
                    });
                    if shown.best == Some(at) {
                        plot.points(
                            Points::new("", *place).color(cx.colours.selected).radius(7.0).filled(false),
                        );
                    }
                }
                None if variants[at].outcome.get().is_some() => {
                    let cross = Points::new("", [x(at), floor]).shape(MarkerShape::Cross);
                    plot.points(cross.color(cx.colours.problem).radius(4.0));
                }
                None => {}
            }
        }
    });
    let response = drawn.response.accessible_name("Measure against the value");
    let pointer = drawn.transform.value_from_position(response.hover_pos()?).x;
    let nearest =
        (0..variants.len()).min_by(|&a, &b| (x(a) - pointer).abs().total_cmp(&(x(b) - pointer).abs()));
    Some((nearest?, response))
}

pub(crate) fn curves(ui: &mut Ui, cx: &Cx, shown: &Shown) -> Option<(usize, Response)> {
    let variants = &shown.results.variants;
    let signal = shown.results.sweep.series(&shown.results.scene)?.signal;
    ui.spacing_mut().interact_size.y = 16.0;
    title(ui, &format!("{} of each variant", signal.name()), signal.unit);
    let pieces =
        |outcome: &VariantResult| charts::pieces(&outcome.curve, f64::from(outcome.tick_rate).recip());
    let some = (0..variants.len()).step_by(variants.len().div_ceil(MOST_CURVES));
    let drawn = still(ui, cx, "variants", "s").include_x(0.0).show(ui, |plot| {
        let faded = if shown.hovered.is_some() { 0.3 } else { 0.7 };
        let plain = some.clone().map(|at| (at, colour(cx, shown, at).gamma_multiply(faded), 1.0));
        let best = shown.best.map(|at| (at, cx.colours.selected, 1.8));
        for (at, colour, width) in
            plain.chain(best).chain(shown.hovered.map(|at| (at, cx.colours.strong, 1.8)))
        {
            for piece in variants.get(at).and_then(|it| it.done()).map(pieces).unwrap_or_default() {
                plot.line(Line::new("", piece).color(colour).width(width).allow_hover(false));
            }
        }
    });
    let response = drawn.response.accessible_name("Curves of the variants");
    let pointer = response.hover_pos()?;
    let distance = |at: usize| {
        let points = pieces(variants[at].done()?).into_iter().flatten();
        let away =
            points.map(|[x, y]| drawn.transform.position_from_point(&PlotPoint::new(x, y)).distance(pointer));
        Some((at, away.reduce(f32::min)?))
    };
    let (nearest, _) = some.chain(shown.best).filter_map(distance).min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((nearest, response))
}
