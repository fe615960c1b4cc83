//! Making soft bodies, and their strokes, without the window.

use glam::{Vec2, Vec3, vec3};
use rigyard::editor::actions::Side;
use rigyard::editor::softs::{SoftAction, SoftForm, StickTool, Stroke, StrokeMode};
use rigyard::editor::{AddItem, Overlay, Tool};
use rigyard::physics::soft::{SoftMarks, SoftShape};
use rigyard::project::{from_ron, to_ron};

use super::*;
use crate::soft::fixtures::*;
use crate::support::*;

pub fn marks_of(editor: &Editor) -> SoftMarks {
    editor.scene().def.soft_bodies[0].soft_mesh.cooked().unwrap().marks.clone()
}

pub fn shape_of(editor: &Editor) -> SoftShape {
    editor.staging().soft(editor.scene().def.soft_bodies[0].object).unwrap()
}

/// In stick-mesh mode on one body at the origin, seen from the front.
fn editing(piece: Piece, preset: SoftPreset) -> Editor {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, piece, preset);
    let mut editor = editor_of(&sketch.project);
    editor.apply(Intent::Select(vec![id]));
    [Action::LookFrom(Side::Front), Action::Orthographic, Action::Frame, Action::Soft(SoftAction::StickMode)]
        .into_iter()
        .for_each(|action| editor.apply(action));
    editor
}

/// Through places of the plane z = 0.
fn stroke(editor: &mut Editor, tool: StickTool, mode: StrokeMode, way: &[[f32; 2]]) {
    editor.apply(Action::Use(Tool::Sticks(tool)));
    let way: Vec<_> =
        way.iter().map(|&at| editor.lens().project(Vec2::from(at).extend(0.0)).unwrap()).collect();
    let mut stroke = Stroke::begin(editor, way[0], mode).unwrap();
    for &to in &way[1..] {
        stroke.go(editor, to).into_iter().for_each(|intent| editor.apply(intent));
    }
    stroke.finish(editor).into_iter().for_each(|intent| editor.apply(intent));
}

fn selected(editor: &Editor) -> Vec<u32> {
    editor.stick_mesh().unwrap().selected.iter().copied().collect()
}

#[test]
fn points_are_selected_by_click_box_and_brush_and_that_is_no_edit() {
    use StrokeMode::*;
    let mut editor = editing(sheet(2.0, 5), SoftPreset::Canvas);
    stroke(&mut editor, StickTool::Select, Plain, &[[0.0, 0.0]]);
    assert_eq!(selected(&editor), [12]);
    stroke(&mut editor, StickTool::Select, Add, &[[-1.2, -1.2], [-0.3, -0.7]]);
    assert_eq!(selected(&editor), [0, 1, 12]);
    stroke(&mut editor, StickTool::Brush, Plain, &[[-1.0, 1.0], [0.0, 1.0]]);
    stroke(&mut editor, StickTool::Brush, Erase, &[[0.0, 0.0]]);
    assert_eq!(selected(&editor), [0, 1, 20, 21, 22]);
    assert_eq!(editor.document().undo_label(), None);

    // These keys now mean the points.
    editor.apply(Action::SelectAll);
    assert_eq!(selected(&editor).len(), 25);
    stroke(&mut editor, StickTool::Select, Plain, &[[-1.2, -1.2], [-0.3, -0.7]]);
    editor.apply(Action::Delete);
    assert!(marks_of(&editor).cut.iter().eq(&[[0, 1]]));
    editor.apply(Intent::Select(Vec::new()));
    assert_eq!(editor.view().tool, Tool::Move);
}

#[test]
fn the_far_side_of_a_closed_body_is_reached_only_in_x_ray() {
    let mut editor = editing(block(1.0), SoftPreset::Jelly);
    stroke(&mut editor, StickTool::Brush, StrokeMode::Plain, &[[0.0, 0.0]]);
    let depths =
        |editor: &Editor| selected(editor).iter().map(|&it| shape_of(editor).point(it).z).collect::<Vec<_>>();
    assert_eq!(depths(&editor), [0.5]);
    editor.apply(Action::Show(Overlay::XRay));
    stroke(&mut editor, StickTool::Brush, StrokeMode::Plain, &[[0.0, 0.0]]);
    assert_eq!(depths(&editor), [0.5, -0.5]);
}

#[test]
fn each_stroke_is_one_step_that_is_saved_and_can_be_undone() {
    use StrokeMode::*;
    let mut editor = editing(sheet(2.0, 5), SoftPreset::Canvas);
    let before = project_of(&editor);
    stroke(&mut editor, StickTool::Pin, Plain, &[[-1.0, 1.0], [0.0, 1.0], [1.0, 1.0]]);
    stroke(&mut editor, StickTool::Pin, Erase, &[[0.0, 1.0]]);
    stroke(&mut editor, StickTool::Stiffness, Plain, &[[0.0, 0.0], [0.5, 0.0], [0.0, 0.0]]);
    stroke(&mut editor, StickTool::Mass, Plain, &[[1.0, -1.0]]);
    stroke(&mut editor, StickTool::Add, Plain, &[[-1.0, -1.0], [1.0, 1.0]]);
    stroke(&mut editor, StickTool::Cut, Plain, &[[0.25, -1.0]]);
    stroke(&mut editor, StickTool::Move, Plain, &[[-1.0, 0.0], [-1.1, 0.0], [-1.3, 0.1]]);
    let marks = marks_of(&editor);
    assert!(marks.pins.keys().eq(&[20, 21, 23, 24]));
    assert_eq!(marks.stiffness, [(12, Level::of(10.0)), (13, Level::of(10.0))].into());
    assert_eq!(marks.mass, [(4, Level::of(4.0))].into());
    assert!(marks.added.iter().eq(&[[0, 24]]) && marks.cut.iter().eq(&[[2, 3]]) && marks.moved.len() == 1);
    assert_close(shape_of(&editor).point(10), vec3(-1.3, 0.1, 0.0), 1e-3);

    let project = project_of(&editor);
    assert_eq!(marks_of(&editor_of(&from_ron(&to_ron(&project)).unwrap())), marks);
    assert_eq!(undo_all(&mut editor), 7);
    assert_eq!(project_of(&editor), before);
}

#[test]
fn a_knife_stroke_parts_the_cloth_and_a_mending_stroke_makes_it_whole() {
    let mut editor = editing(sheet(2.0, 6), SoftPreset::Canvas);
    stroke(&mut editor, StickTool::Pin, StrokeMode::Plain, &[[-1.0, 1.0], [1.0, 1.0]]);
    let whole = project_of(&editor);
    let across = [[-1.2, 0.03], [0.1, 0.03], [1.2, 0.03]];
    stroke(&mut editor, StickTool::Cut, StrokeMode::Plain, &across);
    hash_at(&mut editor, 90);
    assert!(shape_of(&editor).bounds().min.y < -3.0);
    hash_at(&mut editor, 0);
    stroke(&mut editor, StickTool::Cut, StrokeMode::Erase, &across);
    assert_eq!(project_of(&editor), whole);
}

#[test]
fn every_generator_makes_a_body_with_no_problem() {
    for form in SoftForm::ALL {
        let mut editor = editor_of(&Project::default());
        editor.apply(Action::Add(AddItem::Soft(form)));
        assert_eq!(rigyard::analysis::problems::in_scene(editor.scene()), []);
        let pins = [(SoftForm::Sheet, 2), (SoftForm::Rope, 1)].into_iter().find(|it| it.0 == form);
        assert_eq!(marks_of(&editor).pins.len(), pins.map_or(0, |it| it.1));
        assert!(shape_of(&editor).bounds().min.y > 0.4);
    }
}

#[test]
fn a_painted_ball_is_made_soft_in_one_step_and_is_no_longer_a_body() {
    let mut editor = editor_of(&Project::default());
    assert!(editor.why_disabled(Action::Soft(SoftAction::Make(SoftPreset::Jelly))).is_some());
    editor.apply(Action::Add(AddItem::Body(rigyard::editor::Form::Sphere)));
    let rigid = project_of(&editor);
    editor.apply(Action::Soft(SoftAction::Make(SoftPreset::Jelly)));
    assert!(editor.scene().def.bodies.is_empty() && editor.scene().def.colliders.is_empty());
    assert_close(shape_of(&editor).bounds().size(), Vec3::splat(0.5), 1e-3);
    editor.apply(Action::Undo);
    assert_eq!(project_of(&editor), rigid);
}

#[test]
fn a_kept_drape_is_the_start_and_stays_as_it_lay() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.add("Table", Vec3::Y * 0.5, [collider(cube(1.0))]);
    let id = sketch.preset(Vec3::Y * 1.5, FLAT, sheet(1.8, 10), SoftPreset::Canvas);
    sketch.tune(id, |it| it.drag = 3.0);
    let mut editor = editor_of(&sketch.project);
    hash_at(&mut editor, 240);
    let draped = shape_of(&editor);
    editor.apply(Action::KeepPose);
    assert_eq!(editor.transport().playhead, 0);
    for (tick, tolerance) in [(0, 5e-4), (30, 0.02)] {
        hash_at(&mut editor, tick);
        shape_of(&editor)
            .points()
            .zip(draped.points())
            .for_each(|(now, was)| assert_close(now, was, tolerance));
    }
    assert!(place_of(&editor, id).y < 1.0);

    hash_at(&mut editor, 0);
    editor.apply(Intent::Select(vec![id]));
    editor.apply(Action::Soft(SoftAction::ForgetPose));
    assert!(shape_of(&editor).bounds().size().y < 1e-4);
    assert_eq!(undo_all(&mut editor), 2);
}

#[test]
fn a_torn_pose_is_refused_with_the_reason() {
    let mut sketch = Sketch::default();
    let weak =
        SoftBody { stretch: 20.0, tethers: None, tearing: Some(Tearing::default()), ..SoftBody::default() };
    let id = sketch.soft(Vec3::ZERO, Vec3::ZERO, rope(1.0, 8), weak);
    sketch.pin(id, |at| at.x < -0.499);
    let mut editor = editor_of(&sketch.project);
    hash_at(&mut editor, 90);
    editor.apply(Action::KeepPose);
    assert_mentions(&editor.take_notices()[0].text, &["Soft", "torn"]);
    assert_eq!((editor.transport().playhead, editor.document().undo_label()), (90, None));
}

#[test]
fn a_soft_mesh_under_a_bone_is_pinned_to_it_by_its_top_edge_and_so_are_new_pins() {
    let (_folder, sketch, banner) = crate::soft::worn::bannered();
    let (mut editor, bone) = (editor_of(&sketch.project), Some(sketch.id("Bone 1")));
    editor.apply(Intent::Select(vec![banner]));
    editor.apply(Action::Soft(SoftAction::Make(SoftPreset::Silk)));
    assert_eq!(marks_of(&editor).pins, [12, 13, 14, 15].map(|point| (point, bone)).into());
    editor.apply(Action::Soft(SoftAction::StickMode));
    assert_eq!(editor.view().brush.holder, bone);
}

#[test]
fn worn_cloth_is_one_step_and_its_distance_is_painted_and_erased() {
    let (_folder, sketch, banner) = crate::soft::worn::bannered();
    let mut editor = editor_of(&sketch.project);
    editor.apply(Intent::Select(vec![banner]));
    assert!(editor.why_disabled(Action::Use(Tool::Sticks(StickTool::Distance))).is_some());
    [Action::Soft(SoftAction::Wear), Action::LookFrom(Side::Front), Action::Orthographic, Action::Frame]
        .into_iter()
        .for_each(|action| editor.apply(action));
    let share_at = |editor: &Editor, place: [f32; 2]| {
        let shape = shape_of(editor);
        let point = shape.nearest(|point| (shape.point(point), Vec2::from(place).extend(-0.3))).unwrap();
        marks_of(editor).distance.get(&point).copied()
    };
    let (hem, corner) = ([0.0, 1.0], [0.5, 1.0]);
    assert_eq!([hem, corner, [0.0, 2.0]].map(|at| share_at(&editor, at)), [Some(1.0), Some(1.0), None]);
    stroke(&mut editor, StickTool::Distance, StrokeMode::Plain, &[hem]);
    stroke(&mut editor, StickTool::Distance, StrokeMode::Erase, &[corner]);
    assert_eq!([hem, corner].map(|at| share_at(&editor, at)), [Some(0.5), None]);
    editor.apply(Action::SelectAll);
    editor.apply(Action::Soft(SoftAction::Loosen));
    assert_eq!([hem, corner].map(|at| share_at(&editor, at)), [Some(1.0); 2]);
    assert_eq!(undo_all(&mut editor), 4);
    assert_eq!(project_of(&editor), sketch.project);
}

#[test]
fn a_whole_body_is_left_on_its_skin_with_the_brush_in_hand() {
    let sketch = crate::soft::worn::ranger().runner(1.0);
    let mut editor = editor_of(&sketch.project);
    select(&mut editor, &["Body"]);
    editor.apply(Action::Soft(SoftAction::Wear));
    assert_eq!(editor.view().tool, Tool::Sticks(StickTool::Distance));
    assert!(marks_of(&editor).distance.is_empty());
    hash_at(&mut editor, 20);
}
