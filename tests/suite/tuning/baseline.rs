use rigyard::editor::tuning::{Parted, Tune, TuneAction};
use rigyard::editor::{Action, Edit, Editor, Intent};
use rigyard::parts::field::Value;

use super::*;
use crate::editor::*;

fn pinned(fall: &Fall) -> Editor {
    let mut editor = editor_of(&fall.sketch.project);
    editor.apply(Action::Tune(TuneAction::PinBaseline));
    editor
}

fn bouncy() -> Edit {
    Edit::SetField {
        target: Target::Material(MaterialName::default()),
        path: "material.bounce".into(),
        value: Value::Number(0.5),
    }
}

pub fn said(editor: &Editor) -> Vec<String> {
    let differences = editor.baseline().unwrap().differences.iter();
    differences.map(|it| format!("{} {}: {} > {}", it.owner, it.what, it.old, it.new)).collect()
}

#[test]
fn a_change_of_bounce_parts_the_runs_at_the_landing() {
    let fall = Fall::new();
    let mut editor = pinned(&fall);
    editor.apply(bouncy());
    settle(&mut editor);
    assert_eq!(said(&editor), ["Material Default bounce: 0 > 0.5"]);
    editor.apply(Action::Tune(TuneAction::GoToParting));
    assert_near(editor.transport().playhead as f32 * TICK, fall_time(10.0), 2.0 * TICK);
    assert_eq!(editor.selection(), [fall.ball]);

    // At the top of the bounce, the ghost lies on the floor. Past what was recorded when it was pinned too.
    for tick in [(fall_time(10.0) * 1.5 / TICK) as Tick, 900] {
        editor.apply(Intent::PauseAt(tick));
        settle(&mut editor);
        let ghost = editor.baseline().unwrap().staging().unwrap();
        assert_eq!(ghost.frame.unwrap().tick, tick);
        assert_near(ghost.origin(ghost.scene.node(fall.ball).unwrap()).y, 0.5, 0.01);
        assert_near(place_of(&editor, fall.ball).y, if tick < 900 { 3.0 } else { 0.5 }, 0.3);
    }
}

#[test]
fn a_change_that_nothing_feels_parts_nothing() {
    let fall = Fall::new();
    let mut editor = pinned(&fall);
    editor.apply(Edit::SetTransforms(vec![(fall.goal, Transform::at(Vec3::X * 9.0))]));
    settle(&mut editor);
    assert_eq!(said(&editor), ["Goal position: (0, 5, 0) > (9, 0, 0)"]);
    assert!(matches!(editor.baseline().unwrap().parted, Parted::NotBy(300)));
    assert!(editor.why_disabled(Action::Tune(TuneAction::GoToParting)).is_some());
}

#[test]
fn restoring_is_one_step_that_gives_back_the_run_and_keeps_new_checks() {
    let fall = Fall::new();
    let mut editor = pinned(&fall);
    let before = hash_at(&mut editor, 150);
    editor.apply(bouncy());
    editor.apply(Edit::Delete(vec![fall.goal]));
    editor.apply(Edit::AddPart { objects: vec![fall.ball], part: Part::Probe(Probe::default()) });
    editor.apply(Tune::AddCheck(Measure::Final(fall.trace("y")), Span::first(1.0), Bound::AtLeast(0.0)));
    assert_eq!(said(&editor)[1..], ["Ball probe: absent > present", "Goal object: present > absent"]);
    let changed = project_of(&editor);
    editor.apply(Action::Tune(TuneAction::RestoreBaseline));
    assert_eq!((said(&editor).len(), editor.scene().project.checks.len()), (0, 1));
    assert_eq!(hash_at(&mut editor, 150), before);
    editor.apply(Action::Undo);
    assert_eq!(project_of(&editor), changed);
}

#[test]
fn a_drag_is_shown_with_the_seconds_after_the_playhead() {
    let fall = Fall::new();
    let mut editor = editor_of(&fall.sketch.project);
    hash_at(&mut editor, 290);
    for factor in [-0.5, -1.0] {
        editor.apply(Intent::Preview(set_part(
            fall.ball,
            PartKind::Body,
            "body.gravity_factor",
            Value::Number(factor),
        )));
        wait(&mut editor, |editor| editor.current_run().is_some_and(|run| run.recording.last_tick() >= 470));
        let ahead = editor.run().unwrap().recording.frame_near(470).unwrap().bodies[0].velocity.y;
        assert_near(ahead, -factor * GRAVITY * 470.0 * TICK, 0.01);
    }
    assert!(editor.document().in_gesture() && editor.transport().playhead == 290);
}

#[test]
fn a_baseline_is_saved_with_the_project_and_pinning_it_can_be_undone() {
    let fall = Fall::new();
    let mut editor = pinned(&fall);
    editor.apply(bouncy());
    let text = rigyard::project::to_ron(&project_of(&editor));
    let mut reopened = editor_of(&rigyard::project::from_ron(&text).unwrap());
    settle(&mut reopened);
    assert_eq!(said(&reopened), ["Material Default bounce: 0 > 0.5"]);
    let Parted::At(parting) = reopened.baseline().unwrap().parted else { panic!("the runs do not part") };
    assert_near(parting.tick as f32 * TICK, fall_time(10.0), 2.0 * TICK);

    assert_eq!(undo_all(&mut editor), 2);
    settle(&mut editor);
    assert!(editor.baseline().is_none());
}

#[test]
fn the_lists_of_a_rig_do_not_differ_because_a_number_beside_them_does() {
    let mut editor = editor_of(&open(&repository("projects/humanoid.ron")).project);
    let hero = editor.scene().nodes.iter().find(|it| it.object.character().is_some()).unwrap().object.clone();
    assert!(hero.parts.iter().any(|part| part.rig().is_some()));
    editor.apply(Action::Tune(TuneAction::PinBaseline));
    editor.apply(set_part(hero.id, PartKind::Character, "character.step", Value::Number(0.41)));
    assert_eq!(said(&editor).len(), 1, "{:?}", said(&editor));
}
