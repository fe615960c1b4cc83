//! Soft bodies in the window.

use glam::vec3;
use rigyard::editor::{Intent, Tool};
use rigyard::parts::*;

use super::*;
use crate::editor::softs::{marks_of, shape_of};
use crate::editor::undo_all;
use crate::soft::fixtures::*;
use crate::support::*;

/// A selected sheet at the origin, seen from the front, and a lift beside it.
fn facing_a_sheet() -> (Window, ObjectId) {
    let mut sketch = Sketch::default();
    let id = sketch.preset(Vec3::ZERO, Vec3::ZERO, sheet(2.0, 5), SoftPreset::Canvas);
    sketch.pin(id, top_corners(2.0));
    let lift = sketch.add("Hoist", Vec3::Y * 3.0, [Part::Body(Body::Kinematic(Kinematics::default()))]);
    let mut window = Window::of(&sketch.project);
    window.key(Key::Num1);
    window.click_at(window.pixel_of(vec3(0.3, -0.4, 0.0)), Modifiers::NONE);
    assert_eq!(window.editor().selection(), [id]);
    window.key(Key::F);
    (window, lift)
}

#[test]
fn points_are_boxed_pinned_to_a_body_gathered_and_plotted() {
    let (mut window, lift) = facing_a_sheet();
    assert!(
        window.shows("25 points") && window.shows("Plot of Strain (%)") && window.shows("Plot of Energy (J)")
    );
    assert!(!window.shows("Plot of Volume") && !window.shows("Plot of Point velocity"));
    window.key(Key::V);
    window.drag(window.pixel_of(vec3(1.2, -0.8, 0.0)), window.pixel_of(vec3(0.3, -1.2, 0.0)));
    assert!(window.shows("2 points and 1 stick selected"));
    window.click("Pin to");
    window.click("Hoist");
    window.click("Pin selected points");
    window.set("Selected rest length", "0,5");
    window.click_at(window.pixel_of(vec3(0.5, 0.0, 0.0)), Modifiers::NONE);
    window.click("Plot this point's velocity");
    let marks = marks_of(window.editor());
    assert_eq!(marks.pins, [(3, Some(lift)), (4, Some(lift)), (20, None), (24, None)].into());
    assert_eq!((marks.lengths, marks.watched), ([([3, 4], 0.5)].into(), Some(13)));
    assert!(window.shows("Plot of Point velocity (m/s)"));
    window.key(Key::Escape);
    assert_eq!(window.editor().view().tool, Tool::Move);
    assert_eq!(undo_all(window.editor_mut()), 3);
}

#[test]
fn a_brush_stroke_is_one_step_and_escape_drops_it() {
    let (mut window, _) = facing_a_sheet();
    window.click("Edit sticks");
    window.click("Paint stiffness");
    window.set("Brush factor", "0.1");
    let [from, to] = [0.0, 1.0].map(|x| window.pixel_of(Vec3::X * x));
    window.pull(from, to);
    window.key(Key::Escape);
    window.button(to, false, Modifiers::NONE);
    assert_eq!(window.editor().document().undo_label(), None);
    window.drag(from, to);
    assert_eq!(marks_of(window.editor()).stiffness, [12, 13, 14].map(|it| (it, Level::of(0.1))).into());
    assert_eq!(undo_all(window.editor_mut()), 1);
}

#[test]
fn a_point_is_pulled_during_play_and_the_pull_replays() {
    let (mut window, _) = facing_a_sheet();
    window.key(Key::G);
    let (goal, corner) = (vec3(1.6, 0.2, 0.0), window.pixel_of(vec3(0.95, -0.95, 0.0)));
    window.pull(corner, window.pixel_of(goal));
    window.wait(|editor| shape_of(editor).point(4).distance(goal) < 0.1);
    window.button(window.pixel_of(goal), false, Modifiers::NONE);
    let take = window.editor().scene().project.takes[0].clone();
    for (tick, place) in [(0, vec3(1.0, -1.0, 0.0)), (take.end(), goal)] {
        window.editor_mut().apply(Intent::PauseAt(tick));
        window.settle();
        assert_close(shape_of(window.editor()).point(4), place, 0.2);
    }
}

#[test]
fn an_open_mesh_says_why_it_has_no_volume_and_the_problem_is_mended() {
    let (mut window, _) = facing_a_sheet();
    window.command("make soft: jelly");
    assert!(window.shows("Volume is off: the mesh is open along 16 edges"));
    window.click("1 problem");
    window.click("Do without it");
    assert!(!window.shows("Volume is off") && window.editor().run().unwrap().problems.is_empty());
}
