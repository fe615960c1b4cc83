//! The status bar, and the messages that pass over the viewport.

use egui::{
    Align, Align2, Area, Button, Context, Id, Label, Layout, Order, ProgressBar, Rect, RichText, Ui, vec2,
};

use super::theme::Colours;
use super::widgets;
use super::{Cx, icons, menus};
use crate::editor::actions::WindowAction;
use crate::editor::{Action, Intent, Notice, Panel};
use crate::wording::counted;

pub(crate) fn bar(ui: &mut Ui, cx: &mut Cx, hint: &str) {
    ui.spacing_mut().interact_size.y = 18.0;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            figures(ui, cx);
            jobs(ui, cx);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(hint).weak().size(12.5)).truncate());
            });
        });
    });
}

fn figures(ui: &mut Ui, cx: &mut Cx) {
    let (scene, run) = (cx.editor.scene(), cx.editor.run());
    let bodies = counted(scene.def.bodies.len(), "body", "bodies");
    let mut figures = format!("{} · {bodies}", counted(scene.triangles(), "triangle", "triangles"));
    if let Some(run) = run.filter(|run| !run.scene.def.spawns.is_empty()) {
        // The level is an instance too.
        let (present, all) = (run.moment.frame.instances.len() - 1, run.scene.def.spawns.len());
        figures += &format!(" · {present} of {} in the world", counted(all, "copy", "copies"));
    }
    if let Some(run) = run.filter(|run| run.tick_cost > 0.0) {
        let text = RichText::new(format!("{:.2} ms a tick", run.tick_cost)).weak().size(12.5);
        let button = Button::new(text).small().frame_when_inactive(false);
        menus::add(ui, cx, Action::Window(WindowAction::ShowPanel(Panel::Timing)), button)
            .accessible_name("Time of a tick");
    }
    ui.label(RichText::new(figures).weak().size(12.5));
    if let Some(count) = run.map(|run| run.problems.len()).filter(|&count| count > 0) {
        let label = counted(count, "problem", "problems");
        alert(ui, cx, Panel::Problems, (icons::ICON_WARNING, cx.colours.warning), label);
    }
    if let count @ 1.. = cx.editor.failed_checks().count() {
        let label = counted(count, "check fails", "checks fail");
        alert(ui, cx, Panel::Checks, (icons::ICON_CANCEL, cx.colours.problem), label);
    }
}

fn alert(ui: &mut Ui, cx: &mut Cx, panel: Panel, (icon, tint): (icons::Icon, egui::Color32), label: String) {
    let atoms = (icons::text(icon).size(14.0).color(tint), RichText::new(&label).size(12.5).color(tint));
    let button = Button::new(atoms).small().frame_when_inactive(false);
    menus::add(ui, cx, Action::Window(WindowAction::ShowPanel(panel)), button).accessible_name(label);
}

fn jobs(ui: &mut Ui, cx: &mut Cx) {
    for job in cx.editor.jobs().running().iter().filter(|job| job.kind.is_asked_for()) {
        if widgets::small_icon(ui, icons::ICON_CLOSE, "Cancel").clicked() {
            cx.send(Intent::CancelJob(job.kind));
        }
        match job.progress.fraction() {
            Some(done) => ui
                .add(ProgressBar::new(done).desired_width(120.0).desired_height(6.0).fill(cx.colours.accent)),
            None => ui.spinner(),
        };
        ui.label(&job.label);
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(100));
    }
}

/// The newest message, or error among those of one frame, until its time is up.
#[derive(Default)]
pub(crate) struct Toasts {
    showing: Option<(Notice, f64)>,
}

impl Toasts {
    pub(crate) fn show(&mut self, ctx: &Context, new: Vec<Notice>, over: Rect) {
        let (now, colours) = (ctx.input(|input| input.time), Colours::of(ctx));
        if let Some(notice) = new.into_iter().max_by_key(|notice| notice.is_error) {
            let seconds = if notice.is_error { 8.0 } else { 3.0 };
            self.showing = Some((notice, now + seconds));
        }
        self.showing.take_if(|(_, until)| *until <= now);
        let Some((notice, until)) = &self.showing else { return };
        ctx.request_repaint_after_secs((until - now) as f32);
        let area = Area::new(Id::unique(("toast", &notice.text))).order(Order::Tooltip).interactable(false);
        // Clear of the clip track.
        area.pivot(Align2::CENTER_BOTTOM).fixed_pos(over.center_bottom() - vec2(0.0, 34.0)).show(ctx, |ui| {
            colours.card().show(ui, |ui| {
                ui.set_max_width((over.width() - 60.0).clamp(200.0, 640.0));
                ui.horizontal(|ui| {
                    let (icon, tint) = match notice.is_error {
                        true => (icons::ICON_ERROR, colours.problem),
                        false => (icons::ICON_INFO, colours.accent),
                    };
                    ui.label(icons::text(icon).color(tint));
                    ui.add(Label::new(widgets::capitalised(&notice.text)).wrap());
                });
            });
        });
    }
}
