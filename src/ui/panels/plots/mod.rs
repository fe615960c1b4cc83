//! Signals against time, for the pinned and the selected objects.

mod curves;

use egui::{Id, RichText, Ui};
use egui_plot::{HoverPosition, Line, LineStyle, Points, VLine};

use crate::editor::tuning::TuneAction;
use crate::editor::{Action, Editor, Intent, Run};
use crate::parts::quantity::{titled, to_digits};
use crate::parts::{Measure, ObjectId, Tick, Trace};
use crate::sim::signals::{SIGNALS, Signal, Subject};
use crate::ui::widgets::{self, charts, number};
use crate::ui::{Cx, icons, menus, offers};
use curves::{Curve, curves};

/// More curves than this cannot be told apart.
const MOST_OBJECTS: usize = 6;
/// A plot spans at least this much, so that rounding noise does not look like a signal.
const LEAST_RANGE: f64 = 0.005;
const LEAST_PLOT_WIDTH: f32 = 180.0;

/// Until a person chooses, the first three of these that apply are shown.
const USUAL: &[&str] = &[
    "Tip error",
    "Least clearance",
    "Joint angles",
    "Foot slip",
    "Body height",
    "Least leg clearance",
    "Foot offset",
    "Hips offset",
    "Foot miss",
    "Look error",
    "Point velocity",
    "Strain",
    "Volume",
    "Energy",
    "Probe distance",
    "Ground speed",
    "Slope",
    "Floor gap",
    "Joint force",
    "Joint torque",
    "Speed",
    "Height",
    "Impulse",
];

#[derive(Default)]
pub(crate) struct Plots {
    /// The plots that a person switched on or off, by [`Signal::plot`].
    switched: Vec<(&'static str, bool)>,
    /// The seconds in view, once a person has zoomed or panned.
    zoomed: Option<[f32; 2]>,
    /// The curve and the value that the open menu is about.
    clicked: Option<(Trace, f32)>,
}

/// One signal of each plot that some objects have.
fn offered(run: &Run, watched: &[ObjectId]) -> Vec<&'static Signal> {
    let mut subjects = Vec::new();
    for &id in watched {
        let first = || run.recording.frames(0).find(|frame| frame.has(id));
        let with_frame = |subject| (subject, matches!(subject, Subject::Soft(_)).then(first).flatten());
        subjects.extend(Subject::all_of(&run.scene.def, id).map(with_frame));
    }
    let mut offered: Vec<&Signal> = Vec::new();
    // Open cloth never has a volume, and only a chosen point has a velocity.
    let has = |signal: &Signal, &(subject, first): &(Subject, Option<&_>)| match first {
        Some(first) => signal.sample(first, subject).is_some(),
        None => signal.applies_to(subject),
    };
    for signal in SIGNALS.iter().filter(|signal| subjects.iter().any(|it| has(signal, it))) {
        offered.extend(offered.iter().all(|other| other.plot != signal.plot).then_some(signal));
    }
    offered
}

impl Plots {
    /// The objects and the plots that it shows, or would if it were in front.
    pub(crate) fn in_view(&self, editor: &Editor) -> (Vec<ObjectId>, Vec<&'static str>) {
        let mut watched = editor.watched();
        watched.truncate(MOST_OBJECTS);
        let offered = editor.run().map_or(Vec::new(), |run| offered(run, &watched));
        (watched, self.shown(&offered).iter().map(|signal| signal.plot).collect())
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let mut watched = cx.editor.watched();
        watched.truncate(MOST_OBJECTS);
        let Some(run) = cx.editor.run().filter(|_| !watched.is_empty()) else {
            return widgets::empty(
                ui,
                icons::ICON_SHOW_CHART,
                "Select a body, a character, a limb or a probe to plot its run. P pins it here.",
            );
        };
        let offered = offered(run, &watched);
        self.toolbar(ui, cx, &watched, &offered);
        let shown = self.shown(&offered);
        if shown.is_empty() {
            return widgets::empty(ui, icons::ICON_SHOW_CHART, "Choose what to plot under Signals");
        }
        let across = ((ui.available_width() / LEAST_PLOT_WIDTH) as usize).clamp(1, shown.len());
        let lines = shown.len().div_ceil(across);
        let height = (ui.available_height() / lines as f32 - 4.0).max(ui.available_height().min(130.0) - 4.0);
        // With some to spare, as the view of the last frame is all that is known.
        let seconds = self
            .zoomed
            .map_or(0.0..=f32::MAX, |[from, to]| from - (to - from) * 0.2..=to + (to - from) * 0.2);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for line in shown.chunks(shown.len().div_ceil(lines)) {
                ui.columns(line.len(), |columns| {
                    for (ui, signal) in columns.iter_mut().zip(line) {
                        self.plot(
                            ui,
                            cx,
                            run,
                            signal,
                            curves(cx, run, &watched, signal.plot, &seconds),
                            height,
                        );
                    }
                });
            }
        });
    }

    fn shown<'a>(&self, offered: &[&'a Signal]) -> Vec<&'a Signal> {
        let find = |plot: &str| offered.iter().copied().find(|signal| signal.plot == plot);
        let is_untouched = |signal: &&Signal| self.switched.iter().all(|(plot, _)| *plot != signal.plot);
        let usual = USUAL.iter().copied().filter_map(find).take(3).filter(is_untouched);
        usual.chain(self.switched.iter().filter(|(_, on)| *on).filter_map(|(plot, _)| find(plot))).collect()
    }

    /// The signals to choose from, and the legend of objects.
    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx, watched: &[ObjectId], offered: &[&Signal]) {
        ui.horizontal(|ui| {
            let config = egui::containers::menu::MenuConfig::new()
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            egui::containers::menu::MenuButton::new("Signals").config(config).ui(ui, |ui| {
                for signal in offered {
                    let mut on = self.shown(offered).iter().any(|shown| shown.plot == signal.plot);
                    if ui.checkbox(&mut on, signal.plot).changed() {
                        self.switched.retain(|(plot, _)| *plot != signal.plot);
                        self.switched.push((signal.plot, on));
                    }
                }
            });
            menus::icon_button(ui, cx, Action::Pin);
            menus::icon_button(ui, cx, Action::Tune(TuneAction::PinBaseline));
            for (index, &id) in watched.iter().enumerate() {
                let name = cx.editor.scene().name(id);
                ui.spacing_mut().item_spacing.x = 3.0;
                ui.add_space(8.0);
                ui.label(icons::text(icons::ICON_CIRCLE).size(10.0).color(cx.colours.nth_series(index)));
                let described = || {
                    egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, format!("Curves of {name}"))
                };
                ui.label(name).widget_info(described);
                if cx.editor.pinned().contains(&id)
                    && widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Unpin {name}")).clicked()
                {
                    cx.send(Intent::Unpin(id));
                }
            }
        });
    }

    fn plot(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx,
        run: &Run,
        signal: &Signal,
        curves: Vec<Curve>,
        height: f32,
    ) {
        let (colours, unit) = (cx.colours, signal.unit);
        let dt = f64::from(run.scene.def.settings.dt());
        let title = titled(signal.plot, unit);
        // Before the heading, which may be wider than its room.
        let width = ui.available_width();
        ui.spacing_mut().interact_size.y = 16.0;
        ui.horizontal(|ui| {
            ui.set_clip_rect(ui.clip_rect().intersect(ui.max_rect().expand2(egui::vec2(0.0, 4.0))));
            ui.label(RichText::new(&title).size(12.5));
            for curve in curves.iter().take(4) {
                let value = curve.now.map_or("none".to_owned(), |it| number::short((it * 1e3).round() / 1e3));
                ui.label(
                    RichText::new(curve.component.map_or(value.clone(), |name| format!("{name}: {value}")))
                        .size(12.5)
                        .color(curve.colour),
                );
            }
        });
        let now = f64::from(run.moment.frame.tick) * dt;
        // A place has no natural zero. Other signals are read against theirs.
        let first =
            curves.iter().find_map(|curve| curve.pieces.first()?.first()).map_or(0.0, |point| point[1]);
        let floor = if matches!(signal.key, "x" | "y") { first } else { 0.0 };
        let has_menu = egui::Popup::is_any_open(ui.ctx());
        let shown = charts::plain(signal.plot, colours)
            .width(width)
            .height(height - 19.0)
            .link_axis(Id::unique("time"), [true, false])
            .link_cursor(Id::unique("time"), [true, false])
            .include_x(0.0)
            .include_x(f64::from(cx.editor.last_tick()) * dt)
            .include_y(floor)
            .include_y(floor + LEAST_RANGE)
            .set_margin_fraction(egui::vec2(0.01, 0.1))
            .allow_drag([true, false])
            .pan_pointer_button(egui::PointerButton::Middle)
            .allow_zoom([true, false])
            .custom_x_axes(charts::across(|seconds| format!("{} s", number::short(seconds))))
            .label_formatter(|hover| match hover {
                HoverPosition::NearDataPoint { plot_name, position, .. } if !has_menu => Some(format!(
                    "{plot_name}\n{} {unit} at tick {}",
                    number::short(position.y as f32),
                    (position.x / dt).round()
                )),
                _ => None,
            })
            .show(ui, |plot| {
                plot.vline(
                    VLine::new("", f64::from(cx.editor.transport().playhead) * dt)
                        .color(colours.accent)
                        .allow_hover(false),
                );
                for Curve { name, colour, style, pieces, baseline, now: value, trace, .. } in &curves {
                    for piece in baseline {
                        let line = Line::new(format!("{name}, baseline"), piece.clone())
                            .style(LineStyle::dashed_dense());
                        plot.line(
                            line.color(colour.lerp_to_gamma(colours.baseline, 0.5).gamma_multiply(0.8))
                                .width(1.2),
                        );
                    }
                    bounds(cx, trace).for_each(|line| plot.line(line));
                    for piece in pieces {
                        plot.line(Line::new(name, piece.clone()).color(*colour).style(*style).width(1.5));
                    }
                    value.inspect(|&value| {
                        plot.points(Points::new(name, [now, value.into()]).color(*colour).radius(3.0))
                    });
                }
                let view = plot.plot_bounds();
                self.zoomed = (!plot.auto_bounds().x).then(|| [view.min()[0] as f32, view.max()[0] as f32]);
                plot.pointer_coordinate()
            });
        let response = shown.response.accessible_name(format!("Plot of {title}"));
        if let Some(at) =
            shown.inner.filter(|_| response.clicked() || response.dragged_by(egui::PointerButton::Primary))
        {
            cx.send(Intent::Seek(((at.x / dt).round() as Tick).min(cx.editor.last_tick())));
        }
        if let Some(at) = shown.inner.filter(|_| response.secondary_clicked()) {
            // To the nearest round number that is within a few pixels.
            let step = widgets::round_step(shown.transform.bounds().height() / 50.0);
            let value = to_digits(((at.y / step).round() * step) as f32, 6) + 0.0;
            self.clicked = curves::nearest(&curves, [at.x, at.y]).map(|curve| (curve.trace.clone(), value));
        }
        response.context_menu(|ui| {
            let Some((trace, value)) = &self.clicked else { return };
            let curve = curves.iter().find(|curve| curve.trace == *trace);
            for (label, sign) in [("Go to its lowest", 1.0), ("Go to its highest", -1.0)] {
                let points = curve.into_iter().flat_map(|curve| curve.pieces.iter().flatten());
                if let Some([seconds, _]) = points.min_by(|a, b| (a[1] * sign).total_cmp(&(b[1] * sign)))
                    && ui.button(label).clicked()
                {
                    cx.send(Intent::PauseAt((seconds / dt).round() as Tick));
                }
            }
            ui.separator();
            offers::of_plot(ui, cx, trace.clone(), *value);
        });
    }
}

/// A level line for each check that keeps a curve above or below a value.
fn bounds<'a>(cx: &Cx<'a>, trace: &Trace) -> impl Iterator<Item = Line<'static>> {
    let is_about =
        move |measure: &Measure| matches!(measure, Measure::Lowest(it) | Measure::Highest(it) if it == trace);
    cx.editor.scene().project.checks.iter().filter(move |check| is_about(&check.measure)).map(|check| {
        let failed = cx.editor.verdict(check).is_some_and(|verdict| !verdict.passed);
        let last = cx.editor.span_so_far().to;
        let ends = [check.during.from, check.during.to]
            .map(|at| [at.min(last).into(), check.must_be.value().into()]);
        Line::new(&check.name, ends.to_vec())
            .color(if failed { cx.colours.problem } else { cx.colours.fixed })
            .width(1.0)
    })
}
