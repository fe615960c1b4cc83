use rigyard::editor::tuning::{Tune, TuneAction};
use rigyard::editor::{Action, Edit, Editor, Intent};

use super::*;
use crate::editor::*;

/// The time at which play stops by itself.
fn play(editor: &mut Editor) -> f32 {
    editor.apply(Intent::SetSpeed(8.0));
    editor.apply(Action::PlayPause);
    wait(editor, |editor| !editor.transport().playing && editor.is_settled());
    editor.poll();
    editor.transport().playhead as f32 * TICK
}

#[test]
fn play_pauses_at_a_threshold_an_event_and_a_change_of_status_and_goes_on_from_each() {
    let fall = Fall::new();
    let mut editor = editor_of(&fall.sketch.project);
    for when in
        [Happening::Above("speed".into(), 5.0), Happening::Enters(Some(fall.goal)), Happening::ChangesStatus]
    {
        editor.apply(Tune::AddBreak(fall.when(when)));
    }
    assert_eq!(play(&mut editor), (5.0 / GRAVITY / TICK).ceil() * TICK);
    assert_near(play(&mut editor), fall_time(4.0), TICK);
    assert_mentions(&editor.take_notices().pop().unwrap().text, &["Paused", "Ball enters Goal"]);
    assert!(play(&mut editor) > fall_time(10.0));
    assert_eq!(editor.run().unwrap().moment.frame.bodies[0].status, rigyard::physics::Status::Asleep);
}

#[test]
fn a_break_that_is_switched_off_or_sought_past_pauses_nothing() {
    let fall = Fall::new();
    let mut editor = editor_of(&fall.sketch.project);
    let breaks = [
        (Happening::Below("y".into(), 10.0), false),
        (Happening::Enters(None), true),
        (Happening::Exits(None), false),
    ];
    editor.apply(Edit::SetBreaks(
        breaks.map(|(when, disabled)| Break { on: fall.when(when), disabled }).into(),
    ));
    hash_at(&mut editor, 30);
    assert_near(play(&mut editor), fall_time(7.0), TICK);
}

#[test]
fn stepping_by_events_visits_each_event_and_change_of_status_of_the_selection() {
    let fall = Fall::new();
    let mut editor = editor_of(&fall.sketch.project);
    let step = |editor: &mut Editor, action| {
        editor.apply(Action::Tune(action));
        editor.transport().playhead as f32 * TICK
    };
    select(&mut editor, &["Ball"]);
    for metres in [4.0, 7.0, 10.0] {
        assert_near(step(&mut editor, TuneAction::NextEvent), fall_time(metres), 2.0 * TICK);
    }
    let asleep = step(&mut editor, TuneAction::NextEvent);
    assert!(asleep > fall_time(10.0) + 0.2);
    assert_eq!(step(&mut editor, TuneAction::NextEvent), asleep);
    select(&mut editor, &["Goal"]);
    assert_near(step(&mut editor, TuneAction::PreviousEvent), fall_time(7.0), TICK);
}
