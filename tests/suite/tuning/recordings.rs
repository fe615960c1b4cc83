//! Checks, sweeps and the baseline, on the copies that a game spawned.

use rigyard::editor::tuning::TuneAction;
use rigyard::editor::tuning::{Sweep, SweepAxis};
use rigyard::editor::{Action, Edit};
use rigyard::parts::field::Value;

use super::baseline::said;
use super::sweeps::run;
use super::*;
use crate::editor::recordings::{Recorded, fall};
use crate::editor::{named, set_part, settle};

fn height(scene: &Scene, name: &str) -> Trace {
    Trace { object: id_of(scene, name), signal: "y".to_owned() }
}

#[test]
fn a_check_measures_a_copy_while_it_lasts_and_fails_where_it_never_is() {
    let recorded = Recorded::new();
    let scene = recorded.scene();
    let mut sketch = Sketch { project: (*scene.project).clone() };
    let touches = Condition { object: id_of(&scene, "Box #1"), when: Happening::Touches(None) };
    let check = |measure, from, to, must_be| Check {
        name: format!("From {from}"),
        measure,
        during: Span { from, to },
        must_be,
    };
    sketch.edit(Edit::SetChecks(vec![
        check(Measure::Lowest(height(&scene, "Box #1")), 0.0, 0.5, Bound::AtLeast(2.0)),
        check(Measure::Count(touches), 1.2, 1.5, Bound::AtMost(0.0)),
    ]));
    let [lowest, count] = &verdicts(&sketch.scene())[..] else { panic!("not two") };
    assert_near(lowest.value.unwrap(), 3.0 - fall(20), 0.03);
    assert!(lowest.passed && !count.passed);
    assert_mentions(&count.says, &["Box #1", "from tick 11 to 60"]);
}

#[test]
fn a_sweep_turns_a_prefabs_value_and_one_spawns_place() {
    let recorded = Recorded::new();
    let scene = recorded.scene();
    let body = Target::Part(vec![id_of(&scene, "Box #2")], PartRef { kind: PartKind::Body, nth: 0 });
    let spawn = Target::Transform(vec![id_of(&scene, "crate #1")]);
    let axes = vec![
        SweepAxis { knob: knob(&scene, &body, "body.gravity_factor"), from: 0.0, to: 2.0, steps: 3 },
        SweepAxis { knob: knob(&scene, &spawn, "transform.position.y"), from: 4.0, to: 6.0, steps: 2 },
    ];
    let sweep = Sweep { axes, measure: Measure::Final(height(&scene, "Box #1")), during: Span::first(0.5) };
    for variant in run(&scene, &sweep) {
        let [factor, from] = variant.values[..] else { panic!("not two values") };
        assert_near(variant.measure().unwrap(), from - factor * fall(20), 0.06);
    }
}

#[test]
fn the_baseline_lists_a_prefabs_change_once_and_parts_at_its_first_spawn() {
    let recorded = Recorded::new();
    let mut editor = recorded.editor();
    editor.apply(Action::Tune(TuneAction::PinBaseline));
    editor.apply(set_part(
        named(&editor, "Box #2"),
        PartKind::Body,
        "body.gravity_factor",
        Value::Number(2.0),
    ));
    settle(&mut editor);
    assert_eq!(said(&editor), ["Box, in every copy gravity factor: 1 × > 2 ×"]);
    editor.apply(Action::Tune(TuneAction::GoToParting));
    assert_eq!(editor.transport().playhead, 11);

    editor.apply(Action::Undo);
    let push = editor.scene().project.takes.iter().position(|it| matches!(it.input, Input::Push(_))).unwrap();
    editor.apply(Edit::remove_take(editor.scene(), push));
    settle(&mut editor);
    assert_eq!(said(&editor).len(), 1, "{:#?}", said(&editor));
    assert_mentions(&said(&editor)[0], &["Input to Box #2 at tick 25", "present > absent"]);
    editor.apply(Action::Tune(TuneAction::GoToParting));
    assert_eq!((editor.transport().playhead, editor.selection()), (26, &[named(&editor, "Box #2")][..]));
}
