//! What a right click offers on a number, a plot, an event or the timeline: sweeps, checks and breaks.

use egui::{Button, Ui};

use super::{Cx, icons};
use crate::analysis::checks::words;
use crate::analysis::knob::Knob;
use crate::editor::tuning::Tune;
use crate::parts::{Bound, Condition, Happening, Measure, ObjectId, Span, Trace};
use crate::physics::{Event, EventKind};
use crate::sim::signals::Subject;

/// A check on an event allows it to come this much later, as a share of its time.
const LATENESS: f32 = 0.1;

fn offer(ui: &mut Ui, cx: &mut Cx, icon: icons::Icon, label: String, tune: Tune) {
    let button =
        Button::new((icons::text(icon).weak(), label.as_str())).wrap_mode(egui::TextWrapMode::Extend);
    if ui.add(button).accessible_name(&label).clicked() {
        cx.send(tune);
    }
}

fn check(ui: &mut Ui, cx: &mut Cx, measure: Measure, during: Span, must_be: Bound) {
    let label = format!("Check that {}", words::check(cx.editor.scene(), &measure, must_be));
    offer(ui, cx, icons::ICON_TASK_ALT, label, Tune::AddCheck(measure, during, must_be));
}

fn pause(ui: &mut Ui, cx: &mut Cx, on: Condition) {
    let label = format!("Break when {}", words::condition(cx.editor.scene(), &on));
    offer(ui, cx, icons::ICON_PAUSE_CIRCLE, label, Tune::AddBreak(on));
}

pub(crate) fn of_number(ui: &mut Ui, cx: &mut Cx, knob: Knob) {
    offer(
        ui,
        cx,
        icons::ICON_STACKED_LINE_CHART,
        format!("Sweep {}…", knob.name()),
        Tune::Sweep(knob.clone()),
    );
    let first = cx.editor.sweep().and_then(|sweep| sweep.axes.first()).filter(|axis| axis.knob != knob);
    if let Some(first) = first {
        let label = format!("Sweep it against {}…", first.knob.name());
        offer(ui, cx, icons::ICON_GRID_ON, label, Tune::SweepAlso(knob));
    }
}

/// `value` is where the plot was clicked.
pub(crate) fn of_plot(ui: &mut Ui, cx: &mut Cx, trace: Trace, value: f32) {
    let (during, Trace { object, signal }) = (cx.editor.span_so_far(), trace.clone());
    check(ui, cx, Measure::Lowest(trace.clone()), during, Bound::AtLeast(value));
    check(ui, cx, Measure::Highest(trace), during, Bound::AtMost(value));
    ui.separator();
    pause(ui, cx, Condition { object, when: Happening::Above(signal.clone(), value) });
    pause(ui, cx, Condition { object, when: Happening::Below(signal, value) });
}

pub(crate) fn of_event(ui: &mut Ui, cx: &mut Cx, Event { tick, kind, a, b }: Event) {
    let (object, when) = match kind {
        EventKind::CollisionEnter => (a, Happening::Touches(Some(b))),
        EventKind::CollisionExit => (a, Happening::PartsFrom(Some(b))),
        EventKind::TriggerEnter => (b, Happening::Enters(Some(a))),
        EventKind::TriggerExit => (b, Happening::Exits(Some(a))),
        EventKind::JointBreak => (a, Happening::Is("broken".to_owned())),
        _ => return,
    };
    let condition = Condition { object, when };
    let deadline =
        (cx.editor.scene().def.settings.seconds(tick.max(1)) * (1.0 + LATENESS) * 10.0).ceil() / 10.0;
    let during = Span::first(cx.editor.span_so_far().to.max(deadline));
    check(ui, cx, Measure::TimeUntil(condition.clone()), during, Bound::AtMost(deadline));
    check(ui, cx, Measure::Count(condition.clone()), during, Bound::AtMost(0.0));
    ui.separator();
    pause(ui, cx, condition);
}

pub(crate) fn of_statuses(ui: &mut Ui, cx: &mut Cx, object: ObjectId) {
    // The last subject is the most particular: a character is also a body.
    let (joints, subjects): (Vec<_>, Vec<_>) =
        Subject::all_of(&cx.editor.scene().def, object).partition(|it| matches!(it, Subject::Joints(_)));
    let mut statuses =
        subjects.into_iter().map(Subject::statuses).rfind(|it| !it.is_empty()).unwrap_or_default();
    statuses.extend(joints.into_iter().flat_map(Subject::statuses));
    let is = |status: &str| Condition { object, when: Happening::Is(status.to_owned()) };
    for status in &statuses {
        check(ui, cx, Measure::TimeSpent(is(status)), cx.editor.span_so_far(), Bound::AtMost(0.0));
    }
    ui.separator();
    statuses.iter().for_each(|status| pause(ui, cx, is(status)));
    pause(ui, cx, Condition { object, when: Happening::ChangesStatus });
}
