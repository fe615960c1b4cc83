//! Signals against time, for the pinned and the selected objects.

use egui::{Color32, Id, RichText, Ui};
use egui_plot::{HoverPosition, Line, LineStyle, Plot, Points, VLine};

use crate::editor::{Action, Intent, Run};
use crate::parts::{ObjectId, Tick};
use crate::sim::signals::{SIGNALS, Signal, Subject};
use crate::ui::widgets::{self, number};
use crate::ui::{Cx, icons, menus};

/// More curves than this cannot be told apart.
const MOST_OBJECTS: usize = 6;
/// A longer curve keeps only the highs and lows of this many stretches, so no spike is lost.
const MOST_STRETCHES: usize = 600;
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
    "Point velocity",
    "Strain",
    "Volume",
    "Energy",
    "Probe distance",
    "Ground speed",
    "Slope",
    "Floor gap",
    "Speed",
    "Height",
    "Impulse",
];

#[derive(Default)]
pub struct Plots {
    /// The plots that a person switched on or off, by [`Signal::plot`].
    switched: Vec<(&'static str, bool)>,
}

struct Curve {
    name: String,
    component: Option<&'static str>,
    colour: Color32,
    style: LineStyle,
    /// Broken where the signal has no value.
    pieces: Vec<Vec<[f64; 2]>>,
    now: Option<f32>,
}

impl Plots {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let mut watched = cx.editor.watched();
        watched.truncate(MOST_OBJECTS);
        let Some(run) = cx.editor.run().filter(|_| !watched.is_empty()) else {
            return widgets::empty(
                ui,
                icons::ICON_SHOW_CHART,
                "Select a body, a character, a limb or a probe to plot its run. P pins it here.",
            );
        };
        let subjects: Vec<_> = watched.iter().flat_map(|&id| Subject::all_of(&run.scene.def, id)).collect();
        let mut offered: Vec<&Signal> = Vec::new();
        // Open cloth never has a volume, and only a chosen point has a velocity.
        let has = |signal: &Signal, subject| match (subject, run.recording.frames(0).next()) {
            (Subject::Soft(_), Some(first)) => signal.sample(first, subject).is_some(),
            _ => signal.applies_to(subject),
        };
        for signal in SIGNALS.iter().filter(|signal| subjects.iter().any(|&it| has(signal, it))) {
            offered.extend(offered.iter().all(|other| other.plot != signal.plot).then_some(signal));
        }
        self.toolbar(ui, cx, &watched, &offered);
        let shown = self.shown(&offered);
        if shown.is_empty() {
            return widgets::empty(ui, icons::ICON_SHOW_CHART, "Choose what to plot under Signals");
        }
        let across = ((ui.available_width() / LEAST_PLOT_WIDTH) as usize).clamp(1, shown.len());
        let lines = shown.len().div_ceil(across);
        let height = (ui.available_height() / lines as f32 - 4.0).max(ui.available_height().min(130.0) - 4.0);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for line in shown.chunks(shown.len().div_ceil(lines)) {
                ui.columns(line.len(), |columns| {
                    for (ui, signal) in columns.iter_mut().zip(line) {
                        plot(ui, cx, run, signal, curves(cx, run, &watched, signal.plot), height);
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
}

fn curves(cx: &Cx, run: &Run, watched: &[ObjectId], plot: &str) -> Vec<Curve> {
    let dt = f64::from(run.scene.def.settings.dt());
    let stride = run.recording.last_tick() as usize / MOST_STRETCHES + 1;
    let mut curves = Vec::new();
    for (index, &object) in watched.iter().enumerate() {
        for (nth, signal) in SIGNALS.iter().filter(|signal| signal.plot == plot).enumerate() {
            let Some(subject) = Subject::all_of(&run.scene.def, object).find(|&it| signal.applies_to(it))
            else {
                continue;
            };
            let sample = |frame: &crate::physics::Frame| {
                Some([f64::from(frame.tick) * dt, f64::from(signal.sample(frame, subject)?)])
            };
            let samples: Vec<_> = run.recording.frames(0).map(sample).collect();
            let axis = ["x", "y", "z"]
                .iter()
                .position(|&axis| Some(axis) == signal.component)
                .filter(|_| watched.len() == 1);
            if signal.component.is_some() && samples.iter().all(Option::is_none) {
                continue;
            }
            // One object's curves differ in colour. Those of several share their object's.
            let alone = watched.len() == 1;
            let colour = cx.colours.nth_series(if alone { nth } else { index });
            curves.push(Curve {
                name: format!("{} {}", run.scene.name(object), signal.component.unwrap_or_default())
                    .trim()
                    .to_owned(),
                component: signal.component,
                colour: axis.map_or(colour, |axis| cx.colours.axes[axis]),
                style: match nth {
                    1 if !alone || signal.component == Some("wanted") => LineStyle::dashed_dense(),
                    2.. if !alone => LineStyle::dotted_dense(),
                    _ => LineStyle::Solid,
                },
                pieces: samples
                    .split(Option::is_none)
                    .filter(|it| !it.is_empty())
                    .map(|it| thinned(it, stride))
                    .collect(),
                now: signal.sample(&run.moment.frame, subject),
            });
        }
    }
    curves
}

/// About four marks at round values, as a plot is seldom high enough for more.
fn round_marks(grid: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let (low, high) = grid.bounds;
    let step_size = widgets::round_step((high - low) / 4.5);
    let steps = (low / step_size).ceil() as i64..=(high / step_size).floor() as i64;
    steps.take(16).map(|step| egui_plot::GridMark { value: step as f64 * step_size, step_size }).collect()
}

fn thinned(samples: &[Option<[f64; 2]>], stride: usize) -> Vec<[f64; 2]> {
    let extremes = |stretch: &[Option<[f64; 2]>]| {
        let by_value = |a: &&[f64; 2], b: &&[f64; 2]| a[1].total_cmp(&b[1]);
        let mut ends = [stretch.iter().flatten().min_by(by_value), stretch.iter().flatten().max_by(by_value)]
            .map(|it| it.copied());
        ends.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        ends
    };
    let mut points: Vec<_> = samples.chunks(stride).flat_map(extremes).flatten().collect();
    points.dedup();
    points
}

fn plot(ui: &mut Ui, cx: &mut Cx, run: &Run, signal: &Signal, curves: Vec<Curve>, height: f32) {
    let (colours, unit) = (cx.colours, signal.unit);
    let dt = f64::from(run.scene.def.settings.dt());
    let title = if unit.is_empty() { signal.plot.to_owned() } else { format!("{} ({unit})", signal.plot) };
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
    let first = curves.iter().find_map(|curve| curve.pieces.first()?.first()).map_or(0.0, |point| point[1]);
    let floor = if matches!(signal.key, "x" | "y") { first } else { 0.0 };
    let shown = Plot::new(signal.plot)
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
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .custom_y_axes(vec![egui_plot::AxisHints::new_y().min_thickness(26.0).label_spacing(12.0..=13.0)])
        .y_grid_spacer(round_marks)
        .grid_spacing(14.0..=120.0)
        .grid_color(colours.hover)
        .x_grid_spacer(round_marks)
        .x_axis_formatter(|mark, _| format!("{} s", number::short(mark.value as f32)))
        .label_formatter(|hover| match hover {
            HoverPosition::NearDataPoint { plot_name, position, .. } => Some(format!(
                "{plot_name}\n{} {unit} at tick {}",
                number::short(position.y as f32),
                (position.x / dt).round()
            )),
            HoverPosition::Elsewhere { .. } => None,
        })
        .show(ui, |plot| {
            plot.vline(
                VLine::new("", f64::from(cx.editor.transport().playhead) * dt)
                    .color(colours.accent)
                    .allow_hover(false),
            );
            for Curve { name, colour, style, pieces, now: value, .. } in curves {
                pieces.into_iter().for_each(|piece| {
                    plot.line(Line::new(&name, piece).color(colour).style(style).width(1.5))
                });
                value.inspect(|&value| {
                    plot.points(Points::new(&name, [now, value.into()]).color(colour).radius(3.0))
                });
            }
            plot.pointer_coordinate()
        });
    let response = shown.response.accessible_name(format!("Plot of {title}"));
    if let Some(at) =
        shown.inner.filter(|_| response.clicked() || response.dragged_by(egui::PointerButton::Primary))
    {
        cx.send(Intent::Seek(((at.x / dt).round() as Tick).min(cx.editor.last_tick())));
    }
}
