//! The wire tool, and having the level played.

use rigyard::editor::LogicPiece;
use rigyard::parts::*;

use super::*;
use crate::editor::{place_of, project_of, undo_all};
use crate::support::*;

#[test]
fn a_drag_from_a_plate_to_a_door_wires_them_in_one_step() {
    let mut sketch = Sketch::default();
    sketch.logic_piece(LogicPiece::Plate, Vec3::X * -2.0);
    let door = sketch.logic_piece(LogicPiece::SlidingDoor, Vec3::X * 2.0);
    let mut window = Window::of(&sketch.project);
    window.key(Key::U);
    window.drag(window.pixel_of(glam::vec3(-2.0, 0.05, 0.0)), window.pixel_of(glam::vec3(2.0, 1.2, 0.0)));
    let rule = window.object("Pressure plate").parts.iter().find_map(Part::rule).unwrap();
    assert_eq!(rule.then.last(), Some(&crate::logic::wire(door, Effect::Start)));
    assert_eq!(rule.afterward.last(), Some(&crate::logic::wire(door, Effect::Return)));
    assert_eq!(undo_all(window.editor_mut()), 1);
    window.settle();
    assert_eq!(project_of(window.editor()), sketch.project);
}

#[test]
fn play_it_for_me_loads_a_take_that_gets_to_the_goal() {
    let mut sketch = crate::audit::buildings::Plan::room(None).build();
    let goal = glam::vec3(-3.0, 0.0, -3.0);
    sketch.logic_piece(LogicPiece::Goal, goal);
    let mut window = Window::of(&sketch.project);
    window.command("Play it for me");
    window.wait(|editor| !editor.scene().project.takes.is_empty());
    let player = window.editor().scene().project.takes[0].object;
    window.wait(|editor| {
        editor.scene().node(player).is_some() && place_of(editor, player).distance(goal) < 1.3
    });
    assert!(
        window.editor().transport().looping.is_some() && window.editor().camera().pivot.distance(goal) < 4.0
    );
}
