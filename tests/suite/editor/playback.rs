//! The run on the editor's worker.

use glam::vec3;
use rigyard::editor::Hand;

use super::*;
use crate::support::*;

/// The hash of a straight run of the editor's project, on this thread.
pub fn straight(editor: &Editor, tick: Tick) -> u64 {
    let mut timeline = rigyard::sim::Timeline::of(editor.scene());
    timeline.seek(tick);
    timeline.frame().state_hash()
}

pub fn play_to(editor: &mut Editor, tick: Tick) {
    wait(editor, |editor| editor.run().is_some_and(|run| run.moment.frame.tick >= tick));
}

#[test]
fn an_edit_during_play_is_simulated_again_and_undo_restores_the_run() {
    let mut editor = playground();
    let original = hash_at(&mut editor, 100);
    editor.apply(Action::PlayPause);
    play_to(&mut editor, 105);
    let rubber = Target::Material("Rubber".into());
    editor.apply(Edit::SetField {
        target: rubber,
        path: "material.bounce".into(),
        value: Value::Number(0.3),
    });
    assert!(editor.transport().playing && editor.transport().playhead >= 105);
    let edited = hash_at(&mut editor, 100);
    assert!(edited != original && edited == straight(&editor, 100));
    editor.apply(Action::Undo);
    assert_eq!(hash_at(&mut editor, 100), original);
}

#[test]
fn a_grab_is_a_take_that_replays_and_undoes() {
    let mut editor = playground();
    let (original, object) = (hash_at(&mut editor, 80), named(&editor, "Crate 10"));
    let target = place_of(&editor, object) + vec3(2.0, 2.0, 0.0);
    hash_at(&mut editor, 10);
    editor.apply(Intent::Hold(Hand::Grab { object, point: Vec3::ZERO, target }));
    play_to(&mut editor, 80);
    let seen = editor.run().unwrap().moment.frame.clone();
    editor.apply(Intent::Commit);

    assert_eq!(editor.scene().project.takes[0].start, 10);
    assert_eq!(seen.state_hash(), straight(&editor, seen.tick));
    assert_eq!(hash_at(&mut editor, seen.tick), seen.state_hash());
    assert!(place_of(&editor, object).distance(target) < 0.1);
    editor.apply(Action::Undo);
    assert_eq!(hash_at(&mut editor, 80), original);
}

#[test]
fn a_cancelled_grab_leaves_no_trace() {
    let mut editor = playground();
    let original = straight(&editor, 20);
    editor.apply(Intent::Hold(Hand::Grab {
        object: named(&editor, "Boulder"),
        point: Vec3::ZERO,
        target: Vec3::Y * 9.0,
    }));
    play_to(&mut editor, 25);
    editor.apply(Intent::Cancel);
    editor.apply(Intent::PauseAt(20));
    settle(&mut editor);
    assert_eq!((hash(&editor), editor.document().is_unsaved()), (original, false));
}

#[test]
fn a_loop_plays_its_range_again() {
    let mut editor = playground();
    editor.apply(Intent::SetLoop(Some((20, 50))));
    editor.apply(Intent::Seek(48));
    editor.apply(Action::PlayPause);
    wait(&mut editor, |editor| {
        assert!((20..=50).contains(&editor.transport().playhead));
        editor.transport().playhead < 48
    });
}

#[test]
fn keep_this_pose_makes_the_present_the_start() {
    let mut sketch = Sketch::default();
    let carrier = sketch.body(
        "Carrier",
        Vec3::ZERO,
        Shape::sphere(0.1),
        Dynamics { spin: Vec3::Y * 90.0, ..Dynamics::default() },
    );
    let rider = sketch.body(
        "Rider",
        Vec3::X,
        Shape::sphere(0.1),
        Dynamics { velocity: Vec3::Z, ..Dynamics::default() },
    );
    sketch.object(rider).parent = Some(carrier);
    let mut editor = editor_of(&sketch.project);
    hash_at(&mut editor, 60);
    let places = [carrier, rider].map(|id| place_of(&editor, id));
    editor.apply(Action::KeepPose);
    settle(&mut editor);
    assert_eq!(editor.transport().playhead, 0);
    assert!(
        places[0].y < -4.0
            && [carrier, rider]
                .iter()
                .zip(places)
                .all(|(&id, at)| place_of(&editor, id).abs_diff_eq(at, 1e-3))
    );
}
