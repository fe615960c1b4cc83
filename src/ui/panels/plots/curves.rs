//! The curves of one plot, apart from their drawing.

use std::ops::RangeInclusive;

use egui::Color32;
use egui_plot::LineStyle;

use crate::editor::Run;
use crate::parts::{ObjectId, Tick, Trace};
use crate::sim::series::Series;
use crate::sim::signals::SIGNALS;
use crate::ui::Cx;
use crate::ui::widgets::charts;

/// A longer curve keeps only the highs and lows of this many stretches, so no spike is lost.
const MOST_STRETCHES: Tick = 600;

type Polylines = Vec<Vec<[f64; 2]>>;

pub(crate) struct Curve {
    pub trace: Trace,
    pub name: String,
    pub component: Option<&'static str>,
    pub colour: Color32,
    pub style: LineStyle,
    /// Broken where the signal has no value.
    pub pieces: Polylines,
    pub baseline: Polylines,
    pub now: Option<f32>,
}

/// `seconds` is the stretch that is in view.
pub(crate) fn curves(
    cx: &Cx,
    run: &Run,
    watched: &[ObjectId],
    plot: &str,
    seconds: &RangeInclusive<f32>,
) -> Vec<Curve> {
    let baseline =
        cx.editor.baseline().filter(|it| !it.differences.is_empty()).and_then(|it| it.run.as_deref());
    let pieces = |run: &Run, series| {
        let settings = &run.scene.def.settings;
        let ticks = settings.tick_at(*seconds.start())..=settings.tick_at(*seconds.end());
        charts::pieces(&run.recording.curve(series, ticks, MOST_STRETCHES), settings.dt().into())
    };
    // One object's curves differ in colour. Those of several share their object's.
    let alone = watched.len() == 1;
    let mut curves = Vec::new();
    for (index, &object) in watched.iter().enumerate() {
        for (nth, signal) in SIGNALS.iter().filter(|signal| signal.plot == plot).enumerate() {
            let Some(series) = Series::find(&run.scene.def, object, signal.key) else { continue };
            let own = pieces(run, series);
            if signal.component.is_some() && own.is_empty() {
                continue;
            }
            let axis =
                ["x", "y", "z"].iter().position(|&axis| Some(axis) == signal.component).filter(|_| alone);
            let colour = cx.colours.nth_series(if alone { nth } else { index });
            let old =
                baseline.and_then(|old| Some(pieces(old, Series::find(&old.scene.def, object, signal.key)?)));
            curves.push(Curve {
                trace: Trace { object, signal: signal.key.to_owned() },
                name: format!("{} {}", run.scene.name(object), signal.component.unwrap_or_default())
                    .trim()
                    .to_owned(),
                component: signal.component,
                colour: axis.map_or(colour, |axis| cx.colours.axes[axis]),
                // Long dashes are the baseline's.
                style: match nth {
                    1 if !alone || signal.component == Some("wanted") => LineStyle::dotted_dense(),
                    2.. if !alone => LineStyle::dotted_loose(),
                    _ => LineStyle::Solid,
                },
                pieces: own,
                baseline: old.unwrap_or_default(),
                now: series.value(&run.moment.frame),
            });
        }
    }
    curves
}

/// The curve that passes nearest to a point, above or below it.
pub(crate) fn nearest(curves: &[Curve], [x, y]: [f64; 2]) -> Option<&Curve> {
    let away = |curve: &Curve| {
        let level =
            curve.pieces.iter().flatten().min_by(|a, b| (a[0] - x).abs().total_cmp(&(b[0] - x).abs()));
        level.map_or(f64::MAX, |point| (point[1] - y).abs())
    };
    curves.iter().min_by(|a, b| away(a).total_cmp(&away(b)))
}
