//! Takes that are placed at the playhead, and the problems of those that cannot act.

use glam::vec3;
use rigyard::analysis::problems::in_scene;
use rigyard::editor::clips::clip_spans;
use rigyard::parts::field::Choice;

use super::recordings::Recorded;
use super::*;
use crate::game::clips::bendy_tube;
use crate::rigs::fixtures::{INSTANCE, playing};
use crate::support::{assert_close, assert_mentions, assert_near, collider};

/// Adds the offer of this kind, or that plays this clip, at a tick.
#[track_caller]
fn place(editor: &mut Editor, tick: Tick, name: &str) {
    hash_at(editor, tick);
    let is_meant = |take: &Take| match &take.input {
        Input::PlayClip(play) => &*play.clip.0 == name,
        other => other.chosen_name() == name,
    };
    editor.apply(Intent::AddTake(editor.input_offers().into_iter().find(is_meant).expect("it is offered")));
}

fn set(editor: &mut Editor, path: &str, value: Value) {
    let target = Target::Take(editor.chosen_take().unwrap());
    editor.apply(Edit::SetField { target, path: path.into(), value });
}

/// How far the tube's middle bone is turned at a tick, in degrees.
fn bend(editor: &mut Editor, tick: Tick, suffix: &str) -> f32 {
    hash_at(editor, tick);
    let [middle, last] = [1, 2].map(|bone| place_of(editor, named(editor, &format!("Bone {bone}{suffix}"))));
    (middle.x - last.x).atan2(last.y - middle.y).to_degrees()
}

#[test]
fn clips_are_played_faded_moved_and_stopped_from_the_playhead() {
    let (_folder, sketch) = bendy_tube();
    let editor = &mut editor_of(&sketch.project);
    select(editor, &["Bone 1"]);
    place(editor, 10, "Left");
    place(editor, 100, "StopClip");
    place(editor, 40, "Right");
    set(editor, "take.fade", Value::Number(0.5));
    for (tick, degrees) in
        [(10, 0.0), (16, 30.0), (40, 60.0), (55, 0.0), (100, -60.0), (106, -30.0), (112, 0.0)]
    {
        assert_near(bend(editor, tick, ""), degrees, 0.2);
    }
    editor.apply(Edit::move_take(editor.scene(), 2, 5));
    let spans =
        clip_spans(editor.scene(), INSTANCE).into_iter().map(|it| (it.take, it.start, it.fade, it.end));
    assert_eq!(
        Vec::from_iter(spans),
        [(2, 5, 30.0, Some(10)), (0, 10, 12.0, Some(100)), (1, 100, 12.0, None)]
    );
    assert_near(bend(editor, 55, ""), 60.0, 0.2);
    assert_eq!(undo_all(editor), 5);
}

#[test]
fn a_clip_that_is_placed_in_a_games_poses_ends_them() {
    let recorded = Recorded::new();
    let editor = &mut recorded.editor();
    editor.apply(Edit::RemovePart {
        objects: vec![named(editor, "Reach #3")],
        which: PartRef { kind: PartKind::Limb, nth: 0 },
    });
    assert_near(bend(editor, 40, " #3"), 39.0, 0.1);
    select(editor, &["Tube #3"]);
    place(editor, 26, "Right");
    assert_mentions(&editor.take_notices()[0].text, &["recorded pose", "Tube #3", "ends here"]);
    assert_near(bend(editor, 26, " #3"), 25.0, 0.1);
    assert_near(bend(editor, 40, " #3"), -60.0, 0.1);
    let spans = clip_spans(editor.scene(), named(editor, "Tube #3")).into_iter().map(|it| (it.start, it.end));
    assert_eq!(Vec::from_iter(spans), [(22, Some(26)), (26, Some(45)), (45, Some(60))]);
}

#[test]
fn a_push_a_weight_and_a_despawn_are_placed_on_copies() {
    let recorded = Recorded::new();
    let editor = &mut recorded.editor();
    select(editor, &["Eye #2"]);
    place(editor, 120, "Push");
    hash_at(editor, 150);
    // It leaves the floor at 5 m/s.
    assert_close(place_of(editor, named(editor, "Box #2")), vec3(3.0, 0.5 + 2.5 - 9.81 / 8.0, 0.0), 0.05);

    select(editor, &["Reach #3"]);
    place(editor, 21, "SetWeight");
    assert_near(bend(editor, 60, " #3"), 60.0, 0.1);

    select(editor, &["Box #1"]);
    place(editor, 30, "Despawn");
    let despawns = editor.scene().project.takes.iter().filter(|take| take.input == Input::Despawn).count();
    hash_at(editor, 31);
    assert_eq!((despawns, editor.staging().has(named(editor, "Box #1"))), (4, false));
}

#[test]
fn a_release_ends_the_aim_that_would_overrule_it() {
    let (_folder, mut sketch) = bendy_tube();
    let (limb, mut aims) = (sketch.new_limb("Bone 1", "Bone 2"), Places::default());
    (0..200).for_each(|_| aims.push((vec3(1.0, 2.0, 0.0), None)));
    sketch.input(0, limb, Input::Aim(aims));
    let editor = &mut editor_of(&sketch.project);
    editor.apply(Intent::Select(vec![limb]));
    place(editor, 50, "Release");
    let own = editor.scene().node(limb).unwrap().world_from_object.translation.into();
    for (tick, target) in [(50, vec3(1.0, 2.0, 0.0)), (51, own), (199, own)] {
        hash_at(editor, tick);
        assert_close(editor.staging().limb(limb).unwrap().report.target, target, 1e-4);
    }
}

#[test]
fn a_missing_clip_a_pinned_bone_and_a_pose_of_another_width_are_problems() {
    let play = |clip: &str| Input::PlayClip(PlayClip { clip: clip.into(), ..PlayClip::default() });
    let (_folder, mut sketch) = bendy_tube();
    sketch.input(5, INSTANCE, play("Left"));
    sketch.assert_no_problem();
    sketch.give("Bone 2", collider(Shape::sphere(0.25)));
    sketch.assert_problem(&["\"Left\"", "tick 5", "Any pose"]);
    sketch.animate(Animator { any_pose: true, ..playing("Sweep") });
    sketch.assert_no_problem();

    let mut poses = BonePoses::default();
    poses.push(&[Transform::default().trs(); 7]);
    sketch.input(9, INSTANCE, Input::Pose(poses));
    sketch.assert_problem(&["\"Tube\"", "tick 9", "7 bones"]);
    (20..30).for_each(|tick| sketch.input(tick, INSTANCE, play("Dance")));
    sketch.assert_problem(&["\"Dance\"", "tick 20", "no such clip"]);
    let plain = sketch.add("Plain", Vec3::ZERO, []);
    sketch.input(3, plain, play("Left"));
    sketch.assert_problem(&["\"Plain\"", "not a model"]);
    assert_eq!(in_scene(&sketch.scene()).len(), 3);
}
