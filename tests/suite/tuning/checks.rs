use Happening::*;
use proptest::prelude::*;
use rigyard::editor::tuning::Tune;
use rigyard::editor::{Action, AddItem, Edit};
use rigyard::parts::field::Value;
use rigyard::project::{from_ron, to_ron};

use super::*;
use crate::editor::*;

fn measured(measure: impl Fn(&Fall) -> Measure, during: [f32; 2]) -> Option<f32> {
    let mut fall = Fall::new();
    fall.check(measure(&fall), during, Bound::AtMost(1e6));
    verdicts(&fall.sketch.scene())[0].value
}

#[test]
fn the_measures_of_a_signal_follow_the_formulas_of_a_fall() {
    let speed =
        |measure: fn(Trace) -> Measure| measured(|it| measure(it.trace("speed")), [0.5, 1.0]).unwrap();
    assert_near(speed(Measure::Lowest), GRAVITY * (0.5 + TICK), 1e-3);
    assert_near(speed(Measure::Highest), GRAVITY, 1e-3);
    assert_near(speed(Measure::Mean), GRAVITY * (0.75 + TICK / 2.0), 1e-3);
    assert_near(measured(|it| Measure::Final(it.trace("y")), [0.0, 3.0]).unwrap(), 0.5, 0.01);
}

#[test]
fn the_measures_of_a_condition_follow_them_too() {
    let until = |when: fn(&Fall) -> Happening, from| {
        measured(|it| Measure::TimeUntil(it.when(when(it))), [from, 3.0])
    };
    assert_near(until(|it| Enters(Some(it.goal)), 0.0).unwrap(), fall_time(4.0), TICK);
    assert_near(until(|it| Exits(Some(it.goal)), 0.5).unwrap(), fall_time(7.0) - 0.5, TICK);
    assert_near(until(|_| Touches(None), 0.0).unwrap(), fall_time(10.0), 2.0 * TICK);
    assert_near(until(|_| Above("speed".into(), 5.0), 0.0).unwrap(), 5.0 / GRAVITY, TICK);
    assert_near(until(|_| Below("y".into(), 8.5), 0.0).unwrap(), fall_time(2.0), TICK);
    assert_eq!(until(|it| PartsFrom(Some(it.floor)), 2.0), None);
    let inside = measured(|it| Measure::TimeSpent(it.when(Enters(None))), [0.0, 3.0]).unwrap();
    assert_near(inside, fall_time(7.0) - fall_time(4.0), TICK);
    // It landed before the stretch began.
    assert_eq!(measured(|it| Measure::TimeSpent(it.when(Touches(Some(it.floor)))), [2.0, 3.0]), Some(1.0));
    assert_eq!(measured(|it| Measure::Count(it.when(Above("speed".into(), 5.0))), [0.0, 3.0]), Some(1.0));
    assert_eq!(measured(|it| Measure::Count(it.when(ChangesStatus)), [0.0, 6.0]), Some(1.0));
    assert_eq!(measured(|it| Measure::TimeSpent(it.when(Is("asleep".into()))), [5.0, 6.0]), Some(1.0));
}

#[test]
fn a_failure_names_the_first_tick_that_breaks_the_bound() {
    let mut fall = Fall::new();
    fall.check(Measure::Highest(fall.trace("speed")), [0.0, 3.0], Bound::AtMost(GRAVITY * 0.51));
    fall.check(Measure::TimeUntil(fall.when(Touches(None))), [0.0, 1.0], Bound::AtMost(1.0));
    fall.check(Measure::TimeUntil(fall.when(Touches(None))), [0.0, 1.0], Bound::AtLeast(0.9));
    fall.check(Measure::TimeUntil(fall.when(Touches(None))), [0.0, 1.0], Bound::AtLeast(1.2));
    let found: Vec<_> =
        verdicts(&fall.sketch.scene()).iter().map(|it| (it.passed, it.tick.unwrap())).collect();
    assert_eq!(found, [(false, 31), (false, 60), (true, 60), (false, 60)]);
}

#[test]
fn what_cannot_be_measured_fails_and_says_why() {
    let mut fall = Fall::new();
    let empty = fall.sketch.add("Empty", Vec3::ZERO, []);
    let probe = fall.sketch.add("Ray", Vec3::X * 500.0, [Part::Probe(Probe::default())]);
    let never = |when| Measure::Count(when);
    let cases = [
        (never(fall.when(Touches(Some(ObjectId(99))))), "deleted"),
        (Measure::Highest(Trace { object: ObjectId(99), signal: "speed".into() }), "deleted"),
        (Measure::Highest(fall.trace("sped")), "no signal \"sped\"; it has x, y"),
        (never(fall.when(Is("airborne".into()))), "no status \"airborne\""),
        (never(fall.when(Touches(Some(empty)))), "no collider"),
        (never(fall.when(Enters(Some(fall.floor)))), "has a trigger"),
        (Measure::Highest(Trace { object: probe, signal: "probe_distance".into() }), "no value"),
        (never(Condition { object: probe, when: Below("probe_distance".into(), 1.0) }), "no value"),
    ];
    cases.iter().for_each(|(measure, _)| fall.check(measure.clone(), [0.0, 1.0], Bound::AtMost(1e6)));
    let verdicts = verdicts(&fall.sketch.scene());
    assert_eq!(verdicts.len(), cases.len());
    for (verdict, (_, why)) in verdicts.iter().zip(cases) {
        assert!(!verdict.passed && verdict.value.is_none(), "{verdict:?}");
        assert_mentions(&verdict.says, &[why]);
    }
}

#[test]
fn a_check_of_a_deleted_object_fails_whatever_is_added_after_and_passes_again_on_undo() {
    let fall = Fall::new();
    let mut editor = editor_of(&fall.sketch.project);
    let passes = |editor: &mut rigyard::editor::Editor| {
        settle(editor);
        editor.verdict(&editor.scene().project.checks[0]).unwrap().clone()
    };
    let never_leaves = Measure::Count(fall.when(Exits(Some(fall.goal))));
    editor.apply(Tune::AddCheck(never_leaves, Span::first(1.0), Bound::AtMost(0.0)));
    assert_eq!(editor.scene().project.checks[0].name, "Ball never exits Goal");
    assert!(passes(&mut editor).passed);
    // The goal has the highest id, which the next object would otherwise get.
    editor.apply(Edit::Delete(vec![fall.goal]));
    editor.apply(Action::Add(AddItem::groups().into_iter().flat_map(|group| group.1).next().unwrap()));
    assert!(editor.scene().node(fall.goal).is_none() && editor.scene().project.objects.len() == 3);
    let verdict = passes(&mut editor);
    assert!(!verdict.passed && verdict.says.contains("deleted"), "{verdict:?}");
    (0..2).for_each(|_| editor.apply(Action::Undo));
    assert!(passes(&mut editor).passed);
}

#[test]
fn an_edit_that_breaks_a_check_is_told_and_the_failure_leads_to_its_tick() {
    let mut fall = Fall::new();
    fall.check(Measure::Highest(fall.trace("speed")), [0.0, 1.0], Bound::AtMost(GRAVITY * 1.01));
    let mut editor = editor_of(&fall.sketch.project);
    assert_eq!(editor.failed_checks().count(), 0);
    editor.apply(set_part(fall.ball, PartKind::Body, "body.gravity_factor", Value::Number(2.0)));
    settle(&mut editor);
    assert_mentions(&editor.take_notices()[0].text, &["Check 1", "now fails"]);
    assert_eq!(editor.transport().playhead, 0);
    editor.apply(Tune::ShowCheck(0));
    assert_eq!((editor.transport().playhead, editor.selection()), (31, &[fall.ball][..]));
}

#[test]
fn a_check_with_a_senseless_number_is_refused_by_name() {
    for (during, must_be, field) in [([2.0, 1.0], 1.0, "during.to"), ([0.0, 1.0], f32::NAN, "must_be")] {
        let mut fall = Fall::new();
        fall.check(Measure::Mean(fall.trace("y")), during, Bound::AtMost(must_be));
        assert_mentions(&fall.sketch.project.validate().unwrap_err().to_string(), &["Check 1", field]);
    }
}

fn any_condition() -> impl Strategy<Value = Condition> {
    (any::<u64>(), any::<Option<u64>>(), ".*", -1e6_f32..1e6, 0..8_usize).prop_map(
        |(id, other, text, value, kind)| {
            let other = other.map(ObjectId);
            let events = [Touches, PartsFrom, Enters, Exits].map(|event| event(other));
            let rest = [Is(text.clone()), ChangesStatus, Above(text.clone(), value), Below(text, value)];
            Condition { object: ObjectId(id), when: [events, rest].concat().swap_remove(kind) }
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn checks_and_breaks_come_back_from_their_file(on in any_condition(), name in ".+", kind in 0..7_usize, disabled: bool) {
        let trace = Trace { object: on.object, signal: name.clone() };
        let traces = [Measure::Lowest, Measure::Highest, Measure::Mean, Measure::Final].map(|it| it(trace.clone()));
        let conditions = [Measure::TimeUntil, Measure::TimeSpent, Measure::Count].map(|it| it(on.clone()));
        let measure = traces.into_iter().chain(conditions).nth(kind).unwrap();
        let mut project = Sketch::default().project;
        project.checks.push(Check { name, measure, during: Span { from: kind as f32, to: 9.5 }, must_be: Bound::AtLeast(-0.1) });
        project.breaks.push(Break { on, disabled });
        prop_assert_eq!(from_ron(&to_ron(&project)).unwrap(), project);
    }
}
