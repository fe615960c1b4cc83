//! Making limbs, previewing them, and dragging their limits.

use glam::{Quat, vec3};
use rigyard::editor::handles::{Drag, DragConstraint, handles};
use rigyard::editor::limbs::limited_joint;
use rigyard::editor::{Hand, Overlay};
use rigyard::physics::ik::LimbStatus;

use super::playback::{play_to, straight};
use super::*;
use crate::support::*;

const ROOT: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// Three bent links, 1.5 m long in all, with the limb selected.
fn drawn() -> (Editor, ObjectId) {
    let mut editor = editor_of(&Project::default());
    let joints = [Vec3::ZERO, vec3(0.3, 0.4, 0.0), vec3(0.8, 0.4, 0.0), vec3(1.1, 0.0, 0.0)];
    editor.apply(Intent::DrawLimb(joints.map(|joint| ROOT + joint).into()));
    settle(&mut editor);
    let limb = editor.selection()[0];
    (editor, limb)
}

fn tip(editor: &Editor) -> Vec3 {
    place_of(editor, named(editor, "Bone 4"))
}

#[test]
fn dragging_a_paused_target_previews_the_pose_without_changing_the_run() {
    let (mut editor, limb) = drawn();
    let (rest, target) = (tip(&editor), vec3(0.2, 1.6, 0.8));
    editor.apply(Intent::Preview(Edit::SetTransforms(vec![(limb, Transform::at(target))])));
    wait(&mut editor, |editor| tip(editor).distance(target) < 2e-3);
    editor.apply(Intent::Commit);
    editor.apply(Action::SelectNone);
    settle(&mut editor);
    assert_close(tip(&editor), rest, 1e-4);
    assert_eq!(undo_all(&mut editor), 2);
}

#[test]
fn a_target_dragged_during_play_is_a_take() {
    let (mut editor, object) = drawn();
    let target = vec3(0.2, 1.6, 0.8);
    editor.apply(Intent::Hold(Hand::Grab { object, point: Vec3::ZERO, target }));
    play_to(&mut editor, 5);
    editor.apply(Intent::Commit);
    assert_eq!(hash_at(&mut editor, 120), straight(&editor, 120));
    assert_close(tip(&editor), target, 2e-3);
}

#[test]
fn each_limit_handle_goes_where_it_is_dragged_and_the_solver_stops_there() {
    let (mut editor, limb) = drawn();
    for (name, kind) in [("Bone 1", BoneJoint::default()), ("Bone 2", BoneJoint::Hinge(BoneHinge::default()))]
    {
        let id = named(&editor, name);
        let joint = limited_joint(editor.scene(), editor.scene().node(id).unwrap(), &kind);
        editor
            .apply(Edit::AddPart { objects: vec![id], part: Part::Bone(Bone { joint, ..Bone::default() }) });
        settle(&mut editor);
        let all = |editor: &Editor| handles(&editor.staging(), editor.scene().node(id).unwrap());
        assert_eq!(all(&editor).len(), if name == "Bone 1" { 3 } else { 2 });
        for index in 0..all(&editor).len() {
            let handle = all(&editor).remove(index);
            let (DragConstraint::Plane(axis), centre) = (handle.track, place_of(&editor, id)) else {
                panic!("not a dial")
            };
            let to = centre + Quat::from_axis_angle(axis, -0.2) * (handle.at - centre);
            editor.apply(handle.dragged(Drag { to, symmetric: false, snap: None }).0);
            settle(&mut editor);
            assert_close(all(&editor)[index].at, to, 3e-3);
        }
    }
    // Straight out behind it is beyond the first joint's cone.
    editor.apply(Edit::SetTransforms(vec![(limb, Transform::at(ROOT + vec3(-0.85, -1.1, 0.0)))]));
    hash_at(&mut editor, 400);
    let upper = place_of(&editor, named(&editor, "Bone 2")) - ROOT;
    assert_near(upper.angle_between(vec3(0.3, 0.4, 0.0)).to_degrees(), 70.0 - 0.2_f32.to_degrees(), 0.5);
    let status = editor.staging().limb(limb).unwrap().status(editor.scene());
    assert_mentions(&status, &["limit of \"Bone"]);
}

#[test]
fn a_leaning_cones_handles_follow_the_drag_and_keep_the_rest_pose_inside() {
    let (mut editor, limb) = drawn();
    let id = named(&editor, "Bone 1");
    let cone = SwingCone { toward: Vec3::Z, across: Some(40.0), lean: 20.0, lean_across: 10.0 };
    let joint =
        BoneJoint::Ball(BoneBall { axis: Vec3::ZERO, swing: Some(60.0), cone: Some(cone), twist: None });
    editor.apply(Edit::AddPart { objects: vec![id], part: Part::Bone(Bone { joint, ..Bone::default() }) });
    settle(&mut editor);
    let all = |editor: &Editor| handles(&editor.staging(), editor.scene().node(id).unwrap());
    assert_eq!(all(&editor).len(), 4);
    for (index, angle) in [0.15, -1.5].into_iter().flat_map(|angle| (0..4).map(move |index| (index, angle))) {
        let handle = all(&editor).remove(index);
        let (DragConstraint::Plane(axis), centre) = (handle.track, place_of(&editor, id)) else {
            panic!("not a dial")
        };
        let to = centre + Quat::from_axis_angle(axis, angle) * (handle.at - centre);
        editor.apply(handle.dragged(Drag { to, symmetric: false, snap: None }).0);
        settle(&mut editor);
        assert!(editor.staging().limb(limb).is_some(), "handle {index} stopped the limb");
        if angle > 0.0 {
            assert_close(all(&editor)[index].at, to, 5e-3);
        }
    }
}

#[test]
fn the_reach_map_ends_at_the_length_of_the_limb() {
    let (mut editor, _) = drawn();
    editor.apply(Action::Show(Overlay::Reach));
    settle(&mut editor);
    assert!(editor.reach_map().len() > 100);
    for &(at, status) in editor.reach_map() {
        match at.distance(ROOT) {
            1.501.. => assert_eq!(status, LimbStatus::OutOfReach, "at {at}"),
            0.6..1.45 => assert_eq!(status, LimbStatus::Reached, "at {at}"),
            _ => {}
        }
    }
    editor.apply(Action::SelectNone);
    assert!(editor.reach_map().is_empty());
}
