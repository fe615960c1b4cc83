//! The level audit: its findings by severity, each with its take and its fixes.

use egui::{Align, Button, Id, Label, Layout, ProgressBar, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use crate::analysis::audit::{AuditReport, Finding, Marking};
use crate::analysis::checks::words;
use crate::editor::actions::WindowAction;
use crate::editor::auditing::AuditAction;
use crate::editor::{Action, Intent, JobKind, Overlay, Target};
use crate::parts::field::{Section, rows};
use crate::parts::{AuditSettings, FindingKind, Findings, Measure, Race};
use crate::ui::theme::ROW;
use crate::ui::widgets::number::Change;
use crate::ui::widgets::{self, capitalised, fields, finding_name, paint_text};
use crate::ui::{Cx, icons, menus};

const SETTINGS_WIDTH: f32 = 330.0;
const KIND_WIDTH: f32 = 96.0;
const OVERLAYS: [Overlay; 3] = [Overlay::Reachable, Overlay::CutOff, Overlay::Disagreement];

pub(crate) fn audit(ui: &mut Ui, cx: &mut Cx) {
    let id = Id::unique("audit settings");
    let mut shows_settings = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    ui.horizontal(|ui| toolbar(ui, cx, &mut shows_settings));
    ui.data_mut(|data| data.insert_temp(id, shows_settings));

    let mut list = ui.available_rect_before_wrap();
    if shows_settings {
        let side;
        (list, side) = list.split_left_right_at_x(list.right() - SETTINGS_WIDTH.min(list.width() * 0.6));
        ui.painter().vline(side.left() + 4.0, side.y_range(), (1.0, cx.colours.line));
        let side = side.with_min_x(side.left() + 8.0);
        settings(&mut ui.new_child(UiBuilder::new().id_salt("settings").max_rect(side)), cx);
    }
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(list));
    match &cx.editor.auditing().outcome {
        None if cx.editor.jobs().is_running(JobKind::Audit) => widgets::empty(
            ui,
            icons::ICON_TRAVEL_EXPLORE,
            "Exploring the level. You can go on working meanwhile.",
        ),
        None => widgets::empty(
            ui,
            icons::ICON_TRAVEL_EXPLORE,
            "An audit walks and jumps everywhere that the character can, and lists the leaks, traps, snags and cracks.",
        ),
        Some(Err(error)) => widgets::empty(ui, icons::ICON_ERROR, &capitalised(&error.to_string())),
        Some(Ok(report)) => findings(ui, cx, report),
    }
}

fn toolbar(ui: &mut Ui, cx: &mut Cx, shows_settings: &mut bool) {
    let auditing = cx.editor.auditing();
    if let Some(job) = cx.editor.jobs().running().iter().find(|job| job.kind == JobKind::Audit) {
        if ui.button("Cancel audit").clicked() {
            cx.send(Intent::CancelJob(JobKind::Audit));
        }
        let done = job.progress.fraction().unwrap_or(0.0);
        ui.add(ProgressBar::new(done).desired_width(110.0).desired_height(6.0).fill(cx.colours.accent));
    } else {
        let label = if auditing.outcome.is_some() { "Audit again" } else { "Audit the level" };
        let is_due = auditing.is_stale || auditing.report().is_none();
        menus::add(ui, cx, Action::Audit(AuditAction::Run), Button::new(label).selected(is_due));
        if auditing.is_stale {
            let why = "The level, the character or the settings have changed since this audit.";
            ui.colored_label(cx.colours.warning, "Out of date").on_hover_text(why);
        }
    }
    menus::text_button(ui, cx, Action::Audit(AuditAction::Play));
    *shows_settings ^= widgets::chip(ui, *shows_settings, "Settings").clicked();
    ui.separator();
    ui.add_enabled_ui(auditing.report().is_some(), |ui| {
        for overlay in OVERLAYS {
            let (label, help) = overlay.text();
            let chip = widgets::chip(ui, cx.editor.view().shows(overlay), label);
            if chip.on_hover_text(help).on_disabled_hover_text("Audit the level first").clicked() {
                cx.send(Action::Show(overlay));
            }
        }
    });
    let unload = Action::Audit(AuditAction::UnloadTake);
    if cx.editor.why_disabled(unload).is_none() {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            menus::text_button(ui, cx, unload);
            menus::text_button(ui, cx, Action::Window(WindowAction::InspectMove));
        });
    }
}

fn settings(ui: &mut Ui, cx: &mut Cx) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let settings = &cx.editor.scene().project.audit;
        let is_start =
            |path: &str| path == "audit.character" || path == "audit.goal" || path.starts_with("audit.start");
        fields::some_of(ui, cx, [settings], &Target::Audit, |row| is_start(&row.path));
        fields::labelled(ui, "", "", 0.0, |ui| {
            menus::text_button(ui, cx, Action::Audit(AuditAction::StartInView))
        });
        fields::some_of(ui, cx, [settings], &Target::Audit, |row| !is_start(&row.path));
        fields::labelled(ui, "", "", 0.0, |ui| {
            menus::text_button(ui, cx, Action::Audit(AuditAction::AddCheck))
        });
        fields::labelled(ui, "", "", 0.0, |ui| {
            menus::text_button(ui, cx, Action::Audit(AuditAction::AddFinishCheck))
        });
    });
}

/// The fields of a check that counts findings.
pub(crate) fn check_fields(ui: &mut Ui, cx: &mut Cx, old: Findings) -> Option<Change<Measure>> {
    let label = |kind: Option<FindingKind>| {
        kind.map_or("All findings".to_owned(), |it| capitalised(&words::kinds(Some(it))))
    };
    let kinds = [None].into_iter().chain(FindingKind::ALL.map(Some)).map(|kind| (label(kind), "", kind));
    let help = "What the audit counts. Findings that are marked as intended never count.";
    let kind = fields::labelled(ui, "Count", help, 0.0, |ui| {
        fields::choose(ui, "Count", label(old.kind), &old.kind, kinds)
    });

    let start = course_rows(ui, cx, Race { start: old.start, goal: None }, "audit.start");
    let start = start.map(|change| change.map(|new| Findings { start: new.start, ..old }));
    kind.0.map(|kind| Change::Set(Findings { kind, ..old })).or(start).map(|it| it.map(Measure::Findings))
}

/// The fields of a check that has the level played.
pub(crate) fn course_fields(ui: &mut Ui, cx: &mut Cx, old: Race) -> Option<Change<Measure>> {
    let [goal, start] = ["audit.goal", "audit.start"].map(|path| course_rows(ui, cx, old, path));
    goal.or(start).map(|it| it.map(Measure::TimeToFinish))
}

/// The audit's own rows for a start or a goal.
fn course_rows(ui: &mut Ui, cx: &mut Cx, old: Race, path: &str) -> Option<Change<Race>> {
    let (settings, mut result) = (AuditSettings::default().over(old), None);
    for row in rows(&settings).iter().filter(|row| row.path.starts_with(path)) {
        let change = fields::field(ui, cx, row, &[], &mut Vec::new());
        let changed = |value| {
            let mut new = settings.clone();
            if let Err(error) = new.set(&row.path, &value) {
                cx.send(Intent::Complain(error.to_string()));
            }
            Race { start: new.start.map(|it| it.at), goal: new.goal }
        };
        result = change.map(|change| change.map(changed)).or(result);
    }
    result
}

fn findings(ui: &mut Ui, cx: &mut Cx, report: &AuditReport) {
    let auditing = cx.editor.auditing();
    let mut order: Vec<_> = (0..report.findings.len()).collect();
    order.sort_by_key(|&index| cx.editor.is_intended(&report.findings[index]));
    let id = ui.scope_id().with("chosen finding");
    let is_new = ui.data(|data| data.get_temp(id)) != Some(auditing.chosen);
    ui.data_mut(|data| data.insert_temp(id, auditing.chosen));

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for finish in &report.finishes {
            let scene = cx.editor.scene();
            ui.horizontal(|ui| {
                ui.label(icons::text(icons::ICON_SPORTS_SCORE).color(cx.colours.fixed));
                ui.label(format!(
                    "Gets to {:?} in {:.1} s.",
                    scene.name(finish.goal),
                    scene.def.settings.seconds(finish.replay.tick)
                ));
            });
        }
        for warning in cx.editor.loosely_marked().map(Finding::loose_warning) {
            ui.horizontal(|ui| {
                menus::text_button(ui, cx, Action::Audit(AuditAction::FixMarks));
                ui.add(Label::new(RichText::new(warning + ".").color(cx.colours.warning)).wrap());
            });
        }
        if cx.editor.open_findings() == 0 {
            ui.horizontal(|ui| {
                ui.label(icons::text(icons::ICON_TASK_ALT).color(cx.colours.fixed));
                ui.label(if order.is_empty() { "No findings." } else { "All the findings are intended." });
            });
        }
        for index in order {
            let is_chosen = auditing.chosen == Some(index);
            let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
            if is_chosen && is_new {
                ui.scroll_to_rect_animation(rect, None, egui::style::ScrollAnimation::none());
            }
            if ui.is_rect_visible(rect) {
                row(ui, cx, rect, index, &report.findings[index], is_chosen);
            }
        }
        ui.add_space(4.0);
        let summary = format!("{} It took {:.1} s.", report.summary(), auditing.seconds);
        for line in std::iter::once(&summary).chain(&report.omissions) {
            ui.add(Label::new(RichText::new(line).weak().size(12.5)).wrap());
        }
    });
}

fn row(ui: &mut Ui, cx: &mut Cx, rect: egui::Rect, index: usize, finding: &Finding, is_chosen: bool) {
    let (kind, is_intended) = (finding_name(finding.kind), cx.editor.is_intended(finding));
    let response = ui.interact(rect, Id::unique(("finding", index)), Sense::click());
    let name = format!("{kind}: {}", finding.text);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, &name));
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(rect, 3, if is_chosen { cx.colours.accent_fill } else { cx.colours.raised });
    }
    if response.on_hover_text(&finding.text).clicked() {
        cx.send(Intent::ShowFinding(index));
    }

    let layout = Layout::right_to_left(Align::Center);
    let right = &mut ui
        .new_child(UiBuilder::new().id_salt(index).max_rect(rect.shrink2(vec2(3.0, 0.0))).layout(layout));
    if is_chosen {
        let stray = finding.stray.map(|_| AuditAction::RemoveStray);
        let block = finding.blocker_name().map(|_| AuditAction::Block);
        for action in [Some(AuditAction::MarkIntended), block, stray].into_iter().flatten() {
            menus::text_button(right, cx, Action::Audit(action));
        }
    } else {
        let [x, y, z] = crate::parts::rounded(finding.position, 10.0).to_array();
        let text = match finding.marking(&cx.editor.scene().project.audit.intended) {
            Marking::Covered | Marking::Loose => "intended".to_owned(),
            Marking::Outgrown => "changed since it was marked".to_owned(),
            Marking::Unmarked => format!("{x:.1}, {y:.1}, {z:.1}"),
        };
        right.add(Label::new(RichText::new(text).weak().size(12.5)).selectable(false));
    }
    let (icon, tint) = icons::of_finding(finding.kind, cx.colours);
    let (tint, ink) = if is_intended { (cx.colours.weak, cx.colours.weak) } else { (tint, cx.colours.text) };
    let words = rect.with_min_x(rect.left() + 26.0).with_max_x(right.min_rect().left() - 8.0);
    icons::paint(ui.painter(), rect.left_center() + vec2(12.0, 0.0), icon, tint);
    paint_text(ui.painter(), words, Align::Min, &kind, tint);
    paint_text(ui.painter(), words.with_min_x(rect.left() + KIND_WIDTH), Align::Min, &finding.text, ink);
}
