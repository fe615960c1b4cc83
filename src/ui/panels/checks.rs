//! The project's checks with their verdicts, and its breaks.

use egui::{Align, Button, Id, Layout, RichText, ScrollArea, Ui, vec2};

use crate::analysis::checks::{Watch, words};
use crate::editor::tuning::{Tune, TuneAction};
use crate::editor::{Action, Edit, Intent};
use crate::parts::{Bound, Break, Check};
use crate::ui::theme::ROW;
use crate::ui::widgets::number::Change;
use crate::ui::widgets::{self, fields, measures};
use crate::ui::{Cx, icons, menus};

const FORM_WIDTH: f32 = 340.0;

#[derive(Clone, Copy, PartialEq)]
enum Chosen {
    Check(usize),
    Break(usize),
}

#[derive(Default)]
pub(crate) struct Checks {
    chosen: Option<Chosen>,
    /// How many checks and breaks there were, so that a new one is opened.
    counts: [usize; 2],
}

impl Checks {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let project = &cx.editor.scene().project;
        let counts = [project.checks.len(), project.breaks.len()];
        match std::mem::replace(&mut self.counts, counts) {
            [checks, _] if checks < counts[0] => self.chosen = Some(Chosen::Check(counts[0] - 1)),
            [_, breaks] if breaks < counts[1] => self.chosen = Some(Chosen::Break(counts[1] - 1)),
            _ => {}
        }
        let form = egui::Panel::right("chosen check").frame(egui::Frame::NONE).resizable(false);
        let form = form.exact_size(FORM_WIDTH.min(ui.available_width() * 0.5));
        let scrolled = |ui: &mut Ui, add: &mut dyn FnMut(&mut Ui)| {
            ScrollArea::vertical().auto_shrink(false).show(ui, add);
        };
        match self.chosen {
            Some(Chosen::Check(at)) if at < counts[0] => {
                form.show(ui, |ui| scrolled(ui, &mut |ui| check_form(ui, cx, &project.checks, at)));
            }
            Some(Chosen::Break(at)) if at < counts[1] => {
                form.show(ui, |ui| scrolled(ui, &mut |ui| break_form(ui, cx, &project.breaks, at)));
            }
            _ => {}
        }
        ui.horizontal(|ui| {
            menus::text_button(ui, cx, Action::Tune(TuneAction::AddCheck));
            menus::text_button(ui, cx, Action::Tune(TuneAction::AddBreak));
            if counts[0] > 0 {
                ui.weak(summary(cx, counts[0]));
            }
        });
        if counts == [0, 0] {
            let text =
                "Right-click a plot, an event or the timeline to check or break on what you see there.";
            return widgets::empty(ui, icons::ICON_TASK_ALT, text);
        }
        scrolled(ui, &mut |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            (0..counts[0]).for_each(|at| self.check_row(ui, cx, &project.checks, at));
            (0..counts[1]).for_each(|at| self.break_row(ui, cx, &project.breaks, at));
        });
    }

    fn check_row(&mut self, ui: &mut Ui, cx: &mut Cx, checks: &[Check], at: usize) {
        let (check, colours) = (&checks[at], cx.colours);
        let verdict = cx.editor.verdict(check);
        let (icon, tint) = match verdict.map(|it| it.passed) {
            Some(true) => (icons::ICON_CHECK_CIRCLE, colours.fixed),
            Some(false) => (icons::ICON_CANCEL, colours.problem),
            None => (icons::ICON_PENDING, colours.weak),
        };
        let tint = if cx.editor.is_checking() { tint.gamma_multiply(0.5) } else { tint };
        let says = RichText::new(verdict.map_or("", |it| &it.says)).color(tint);
        let mark = |ui: &mut Ui| _ = ui.label(icons::text(icon).color(tint));
        match self.row(ui, Chosen::Check(at), mark, &check.name, says) {
            Some(Click::Remove) => {
                cx.send(Edit::Many("remove check", vec![Edit::SetChecks(without(checks, at))]))
            }
            Some(Click::Open) if verdict.is_some_and(|it| !it.passed) => cx.send(Tune::ShowCheck(at)),
            _ => {}
        }
    }

    fn break_row(&mut self, ui: &mut Ui, cx: &mut Cx, breaks: &[Break], at: usize) {
        let scene = cx.editor.scene();
        let name = format!("Break when {}", words::condition(scene, &breaks[at].on));
        let fault = Watch::new(scene, &breaks[at].on).err().map(|why| why.to_string()).unwrap_or_default();
        let mut on = !breaks[at].disabled;
        let switch = |ui: &mut Ui| _ = ui.checkbox(&mut on, "").accessible_name(format!("Switch: {name}"));
        let says = RichText::new(fault).color(cx.colours.problem);
        if let Some(Click::Remove) = self.row(ui, Chosen::Break(at), switch, &name, says) {
            cx.send(Edit::Many("remove break", vec![Edit::SetBreaks(without(breaks, at))]));
        } else if on == breaks[at].disabled {
            cx.send(Edit::SetBreaks(with(breaks, at, Break { disabled: !on, ..breaks[at].clone() })));
        }
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        this: Chosen,
        mark: impl FnOnce(&mut Ui),
        name: &str,
        says: RichText,
    ) -> Option<Click> {
        let size = vec2(ui.available_width() - 6.0, ROW);
        let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let removed = widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Remove {name}")).clicked();
            ui.allocate_ui(vec2(size.x * 0.4, ROW), |ui| ui.add(egui::Label::new(says).truncate()));
            let opened = ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                mark(ui);
                ui.add(Button::selectable(self.chosen == Some(this), name).truncate()).clicked()
            });
            removed.then_some(Click::Remove).or(opened.inner.then_some(Click::Open))
        });
        match row.inner {
            Some(Click::Open) => self.chosen = Some(this),
            Some(Click::Remove) => self.chosen = None,
            None => {}
        }
        row.inner
    }
}

#[derive(Clone, Copy)]
enum Click {
    Open,
    Remove,
}

fn summary(cx: &Cx, count: usize) -> String {
    match cx.editor.failed_checks().count() {
        _ if cx.editor.is_checking() => "Checking…".to_owned(),
        0 if count == 1 => "It passes".to_owned(),
        0 => format!("All {count} pass"),
        failed => format!("{failed} of {count} failing; click one to go to its tick"),
    }
}

fn without<T: Clone>(list: &[T], at: usize) -> Vec<T> {
    [&list[..at], &list[at + 1..]].concat()
}

fn with<T: Clone>(list: &[T], at: usize, new: T) -> Vec<T> {
    [&list[..at], &[new], &list[at + 1..]].concat()
}

fn send(cx: &mut Cx, change: Change<Edit>) {
    match change {
        Change::Dragged(edit) => cx.send(Intent::Preview(edit)),
        Change::Set(edit) => cx.send(edit),
    }
}

fn check_form(ui: &mut Ui, cx: &mut Cx, checks: &[Check], at: usize) {
    let (scene, old) = (cx.editor.scene(), &checks[at]);
    let name_field =
        |ui: &mut Ui| widgets::name_field(ui, Id::unique(("check", at)), &old.name, "Check name");
    let name = fields::labelled(ui, "Name", "", 0.0, name_field).0;
    let (measure, during) = match old.measure {
        crate::parts::Measure::Findings(findings) => (super::audit::check_fields(ui, cx, findings), None),
        crate::parts::Measure::TimeToFinish(course) => (super::audit::course_fields(ui, cx, course), None),
        crate::parts::Measure::DropFindings(_) | crate::parts::Measure::CollisionTriangles => (None, None),
        _ => (measures::measure(ui, scene, &old.measure), measures::span(ui, old.during)),
    };
    let must_be = fields::labelled(ui, "Must be", "", 0.0, |ui| bound(ui, old)).0;
    // A name that nobody chose goes on saying what the check does.
    let renamed = |new: Check| match old.name == words::check(scene, &old.measure, old.must_be) {
        true => Check { name: words::check(scene, &new.measure, new.must_be), ..new },
        false => new,
    };
    // To come before is to lead by any time at all.
    let is_order = |measure: &crate::parts::Measure| matches!(measure, crate::parts::Measure::Before(..));
    let bound_of = |new: &_| {
        if is_order(new) && !is_order(&old.measure) { Bound::AtLeast(words::SOONER) } else { old.must_be }
    };
    let changes = [
        name.map(|name| Change::Set(Check { name, ..old.clone() })),
        measure.map(|it| {
            it.map(|measure| renamed(Check { must_be: bound_of(&measure), measure, ..old.clone() }))
        }),
        during.map(|it| it.map(|during| Check { during, ..old.clone() })),
        must_be.map(|it| it.map(|must_be| renamed(Check { must_be, ..old.clone() }))),
    ];
    if let Some(change) = changes.into_iter().flatten().next() {
        send(cx, change.map(|new| Edit::SetChecks(with(checks, at, new))));
    }
}

fn bound(ui: &mut Ui, check: &Check) -> Option<Change<Bound>> {
    let value = check.must_be.value();
    let sides = [("At most", Bound::AtMost as fn(f32) -> Bound), ("At least", Bound::AtLeast)];
    let (label, side) = sides[usize::from(matches!(check.must_be, Bound::AtLeast(_)))];
    let options = sides.map(|(label, side)| (label.to_owned(), "", side(value)));
    let other = measures::part_of_row(ui, 0.5, |ui| {
        fields::choose(ui, "Side", label.to_owned(), &check.must_be, options)
    });
    let amount = measures::amount(ui, "Bound", value, words::unit(&check.measure));
    other.map(Change::Set).or(amount.map(|change| change.map(side)))
}

fn break_form(ui: &mut Ui, cx: &mut Cx, breaks: &[Break], at: usize) {
    if let Some(change) = measures::condition(ui, cx.editor.scene(), &breaks[at].on) {
        send(cx, change.map(|on| Edit::SetBreaks(with(breaks, at, Break { on, ..breaks[at].clone() }))));
    }
    widgets::note(ui, "Play pauses at the tick at which this becomes true.");
}
