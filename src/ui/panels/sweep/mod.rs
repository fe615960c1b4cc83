//! Sets a sweep up, and shows what its variants came to.

mod charts;
mod heat_map;

use egui::{Button, ScrollArea, Ui};

use crate::analysis::checks::words;
use crate::analysis::knob::owner_name;
use crate::editor::tuning::{Sweep, SweepAxis};
use crate::editor::tuning::{SweepResults, Tune, TuneAction, with_leeway};
use crate::editor::{Action, Intent, JobKind};
use crate::parts::quantity::{SWEEP_STEPS, with_unit};
use crate::parts::{Bound, Measure};
use crate::ui::widgets::{self, fields, measures, number};
use crate::ui::{Cx, icons, menus};
use crate::wording::counted;

const FORM_WIDTH: f32 = 330.0;

#[derive(Clone, Copy, PartialEq)]
enum Better {
    Lower,
    Higher,
}

#[derive(Default)]
pub(crate) struct SweepPanel {
    /// What a person chose, and for which measure.
    better: Option<(Measure, Better)>,
    /// The variant under the pointer in the last frame, which both charts pick out.
    hovered: Option<usize>,
}

/// What the charts are drawn from.
struct Shown<'a> {
    results: &'a SweepResults,
    best: Option<usize>,
    hovered: Option<usize>,
    /// The variant whose values the project has now.
    applied: Option<usize>,
}

impl Shown<'_> {
    /// Such as "look ahead 0.3 m".
    fn values(&self, variant: usize) -> String {
        let all = self.results.sweep.axes.iter().zip(&self.results.variants[variant].values);
        let words = all.map(|(axis, &value)| {
            format!("{} {}", axis.knob.name(), with_unit(value, axis.knob.quantity.unit))
        });
        words.collect::<Vec<_>>().join(", ")
    }

    fn tip(&self, variant: usize) -> String {
        let Sweep { measure, during, .. } = &self.results.sweep;
        let outcome = match self.results.variants[variant].outcome.get() {
            None => "not run".to_owned(),
            Some(Err(why)) => why.to_string(),
            Some(Ok(outcome)) => words::reading(measure, *during, outcome.measure),
        };
        let broken: String = self.results.variants[variant]
            .broken_checks()
            .iter()
            .map(|name| format!("\nFails the check \"{name}\""))
            .collect();
        format!("{}: {outcome}{broken}\nClick to apply", widgets::capitalised(&self.values(variant)))
    }
}

impl SweepPanel {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(sweep) = cx.editor.sweep() else {
            let text =
                "Right-click any number in the inspector to try a range of values, and see which does best.";
            return widgets::empty(ui, icons::ICON_STACKED_LINE_CHART, text);
        };
        let side = egui::Panel::left("sweep form").frame(egui::Frame::NONE).resizable(false);
        side.exact_size(FORM_WIDTH.min(ui.available_width() * 0.45)).show(ui, |ui| {
            // The form scrolls in a low panel, and the button stays in sight under it.
            let button = ui.spacing().interact_size.y + 2.0 * ui.spacing().item_spacing.y;
            let room = (ui.available_height() - button).max(0.0);
            let scroll = ScrollArea::vertical().auto_shrink([false, true]).min_scrolled_height(0.0);
            scroll.max_height(room).show(ui, |ui| form(ui, cx, sweep));
            run_button(ui, cx, sweep);
        });
        let Some(results) = cx.editor.sweep_results() else {
            return widgets::empty(
                ui,
                icons::ICON_STACKED_LINE_CHART,
                "Set the range and the measure, then run it",
            );
        };
        let better = self.better(&results.sweep.measure);
        let present: Vec<_> =
            results.sweep.axes.iter().filter_map(|it| it.knob.value(cx.editor.scene())).collect();
        let applied = results.variants.iter().position(|variant| variant.values == present);
        let shown = Shown { results, best: best(results, better), hovered: self.hovered, applied };
        self.verdict(ui, cx, &shown, better);
        let [left, right] = ui.columns_const(|[left, right]| {
            let map = if results.sweep.axes.len() == 2 { heat_map::show } else { charts::measures };
            [map(left, cx, &shown), charts::curves(right, cx, &shown)]
        });
        let hovered = left.or(right);
        if let Some((variant, response)) = &hovered {
            if response.clicked() {
                cx.send(Tune::ApplyVariant(*variant));
            }
            response.clone().on_hover_text_at_pointer(shown.tip(*variant));
        }
        let hovered = hovered.map(|(variant, _)| variant);
        if std::mem::replace(&mut self.hovered, hovered) != hovered {
            ui.ctx().request_repaint();
        }
    }

    fn better(&self, measure: &Measure) -> Better {
        match (&self.better, measure) {
            (Some((of, better)), _) if of == measure => *better,
            (_, Measure::Lowest(_)) => Better::Higher,
            _ => Better::Lower,
        }
    }

    /// The line over the charts: the best variant, and what to do with it.
    fn verdict(&mut self, ui: &mut Ui, cx: &mut Cx, shown: &Shown, better: Better) {
        let Sweep { measure, during, .. } = &shown.results.sweep;
        ui.horizontal(|ui| {
            ui.add_space(6.0);
            let (label, other) = match better {
                Better::Lower => ("Lowest", Better::Higher),
                Better::Higher => ("Highest", Better::Lower),
            };
            if ui
                .button(label)
                .accessible_name("Which is best")
                .on_hover_text("Switches which is best")
                .clicked()
            {
                self.better = Some((measure.clone(), other));
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let kept = shown.applied.and_then(|at| shown.results.variants[at].measure());
                let keep = ui.add_enabled(kept.is_some(), Button::new("Keep as check"));
                let keep = keep.on_hover_text("Saves a check that the measure gets at most a tenth worse");
                if let (true, Some(value)) =
                    (keep.on_disabled_hover_text("Apply a variant first").clicked(), kept)
                {
                    let bound =
                        if better == Better::Lower { Bound::AtMost(value) } else { Bound::AtLeast(value) };
                    cx.send(Tune::AddCheck(measure.clone(), *during, with_leeway(bound)));
                }
                let Some(best) = shown.best else { return };
                if ui.add_enabled(shown.applied != Some(best), Button::new("Apply best")).clicked() {
                    cx.send(Tune::ApplyVariant(best));
                }
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    let value = words::reading(measure, *during, shown.results.variants[best].measure());
                    // The axes are named beside it, and there is little room.
                    let at = shown.results.sweep.axes.iter().zip(&shown.results.variants[best].values);
                    let at: Vec<_> = at.map(|(axis, &it)| with_unit(it, axis.knob.quantity.unit)).collect();
                    let mut text = format!("{value} at {}", at.join(", "));
                    if let count @ 1.. =
                        shown.results.variants.iter().filter(|it| !it.broken_checks().is_empty()).count()
                    {
                        text += &format!(" · {} a check", counted(count, "fails", "fail"));
                    }
                    ui.add(egui::Label::new(text).truncate());
                });
            });
        });
    }
}

/// Of those that fail the fewest checks.
fn best(results: &SweepResults, better: Better) -> Option<usize> {
    let sign = if better == Better::Lower { 1.0 } else { -1.0 };
    let scores = results
        .variants
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.broken_checks().len(), it.measure()? * sign)));
    scores.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|it| it.0)
}

fn form(ui: &mut Ui, cx: &mut Cx, sweep: &Sweep) {
    let mut new = sweep.clone();
    let mut removed = None;
    for (index, axis) in new.axes.iter_mut().enumerate() {
        let end = ui.push_id(index, |ui| range(ui, cx, axis)).inner;
        let mut end = ui.new_child(egui::UiBuilder::new().max_rect(end));
        let name = format!("Stop sweeping {}", axis.knob.name());
        if sweep.axes.len() > 1 && widgets::small_icon(&mut end, icons::ICON_CLOSE, &name).clicked() {
            removed = Some(index);
        }
    }
    removed.map(|index| new.axes.remove(index));
    new.measure =
        measures::measure(ui, cx.editor.scene(), &sweep.measure).map_or(new.measure, |it| it.value());
    new.during = measures::span(ui, sweep.during).map_or(sweep.during, |it| it.value());
    if new != *sweep {
        cx.send(Tune::SetSweep(new));
    }
}

fn run_button(ui: &mut Ui, cx: &mut Cx, sweep: &Sweep) {
    let is_running = cx.editor.jobs().is_running(JobKind::Sweep);
    let state = if cx.editor.is_sweep_outdated() && !is_running { "Out of date" } else { "" };
    fields::labelled(ui, state, "", 0.0, |ui| {
        let count: usize = sweep.axes.iter().map(|axis| axis.values().len()).product();
        let label = if is_running {
            "Stop".to_owned()
        } else {
            format!("Run {}", counted(count, "variant", "variants"))
        };
        let button = Button::new(label).selected(true).min_size(egui::vec2(ui.available_width(), 0.0));
        if !is_running {
            menus::add(ui, cx, Action::Tune(TuneAction::RunSweep), button);
        } else if ui.add(button).clicked() {
            cx.send(Intent::CancelJob(JobKind::Sweep));
        }
    });
}

/// Gives the room at the row's end.
fn range(ui: &mut Ui, cx: &Cx, axis: &mut SweepAxis) -> egui::Rect {
    let name = widgets::capitalised(&axis.knob.name());
    let owner = owner_name(cx.editor.scene(), &axis.knob.target)
        .unwrap_or_else(|| "an object that is gone".to_owned());
    let help = format!("Of {owner}: the first value, the last, and how many are tried.");
    let row = fields::labelled(ui, &name, &help, 0.0, |ui| {
        let width = (ui.available_width() * 0.39).floor() - 3.0;
        for (end, value) in [("from", &mut axis.from), ("to", &mut axis.to)] {
            *value = number::clamped(ui, &format!("{name} {end}"), *value, axis.knob.quantity, width)
                .unwrap_or(*value);
        }
        let steps = number::clamped(
            ui,
            &format!("{name} steps"),
            axis.steps as f32,
            SWEEP_STEPS,
            ui.available_width(),
        );
        axis.steps = steps.map_or(axis.steps, |steps| steps.round() as u32);
    });
    row.1
}
