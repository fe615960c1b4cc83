//! The mouse and keys in the viewport.

use egui::vec2;
use glam::vec3;
use rigyard::parts::*;

use super::*;
use crate::editor::{place_of, undo_all};
use crate::support::*;

/// A box and a ball on a floor, with the box selected and framed.
fn bench() -> Window {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.body("Box", Vec3::Y * 0.2, Shape::cuboid(Vec3::splat(0.4)), Dynamics::default());
    sketch.body("Ball", vec3(1.5, 0.2, 0.0), Shape::sphere(0.2), Dynamics::default());
    let mut window = Window::of(&sketch.project);
    window.click("Box");
    let camera = rigyard::editor::Camera { pivot: Vec3::ZERO, distance: 7.0, ..window.editor().camera() };
    window.editor_mut().apply(rigyard::editor::Intent::SetCamera(camera));
    window.settle();
    window
}

/// A point of the gizmo, in points from its middle along a direction of the world.
fn on_gizmo(window: &Window, direction: Vec3, points: f32) -> Pos2 {
    let middle = window.object("Box").transform.position;
    window.pixel_of(middle + direction * points * window.editor().lens().metres_per_point(middle))
}

#[test]
fn a_click_picks_and_a_box_picks_several() {
    let mut window = bench();
    window.key(Key::Q);
    let [block, ball] = ["Box", "Ball"].map(|name| window.object(name).clone());
    window.click_at(window.pixel_of(ball.transform.position), Modifiers::NONE);
    assert_eq!(window.editor().selection(), [ball.id]);
    window.click_at(window.pixel_of(block.transform.position), Modifiers::SHIFT);
    assert_eq!(window.editor().selection(), [ball.id, block.id]);
    window.key(Key::Escape);
    let middle = window.rect("Viewport").center();
    window.drag(middle - vec2(200.0, 100.0), middle + vec2(200.0, 100.0));
    assert_eq!(window.editor().selection(), [block.id, ball.id]);
}

#[test]
fn the_gizmo_moves_turns_and_scales_and_snaps() {
    let mut window = bench();
    window.click("Snap");
    window.drag(on_gizmo(&window, Vec3::X, 60.0), on_gizmo(&window, Vec3::X, 150.0));
    let moved = window.object("Box").transform.position;
    assert!(moved.x > 0.5 && moved.x % 0.25 == 0.0 && (moved.y, moved.z) == (0.2, 0.0), "{moved}");

    window.key(Key::R);
    window.drag(on_gizmo(&window, Vec3::Y, 50.0), on_gizmo(&window, Vec3::Y, 100.0));
    assert_eq!(
        window.object("Box").transform,
        Transform { position: moved, rotation: Vec3::ZERO, scale: vec3(1.0, 2.0, 1.0) }
    );

    window.key(Key::E);
    window.key(Key::Num7);
    let round = |degrees: f32| glam::Quat::from_rotation_y(degrees.to_radians()) * Vec3::X;
    window.drag(on_gizmo(&window, round(30.0), 80.0), on_gizmo(&window, round(77.0), 80.0));
    assert_eq!(
        window.object("Box").transform,
        Transform { position: moved, rotation: Vec3::Y * 45.0, scale: vec3(1.0, 2.0, 1.0) }
    );
    assert_eq!(undo_all(window.editor_mut()), 3);
}

#[test]
fn escape_cancels_a_gizmo_drag() {
    let mut window = bench();
    let (from, to) = (on_gizmo(&window, Vec3::X, 60.0), on_gizmo(&window, Vec3::X, 150.0));
    window.pull(from, to);
    assert!(window.editor().document().is_unsaved());
    window.key(Key::Escape);
    window.button(to, false, Modifiers::NONE);
    assert!(!window.editor().document().is_unsaved() && window.editor().selection().len() == 1);
}

#[test]
fn the_grab_tool_pulls_a_body_and_records_it() {
    let mut window = bench();
    window.key(Key::G);
    let ball = window.object("Ball").clone();
    let from = window.pixel_of(ball.transform.position);
    window.pull(from, from - vec2(0.0, 120.0));
    window.wait(|editor| place_of(editor, ball.id).y > 1.0);
    window.button(from - vec2(0.0, 120.0), false, Modifiers::NONE);
    window.panel("Inputs");
    window.click("Remove Grab Ball");
    assert_eq!(undo_all(window.editor_mut()), 2);
}

#[test]
fn a_character_is_placed_routed_driven_and_looked_into() {
    let mut window = bench();
    window.command("place character");
    window.click_at(window.pixel_of(vec3(-2.0, 0.0, 0.0)), Modifiers::NONE);
    window.key(Key::Escape);
    let hero = window.object("Character").clone();
    assert!(hero.transform.position.abs_diff_eq(vec3(-2.0, 0.0, 0.0), 0.03));

    window.key(Key::T);
    window.click_at(window.pixel_of(vec3(-2.0, 0.0, 1.5)), Modifiers::NONE);
    window.key(Key::Escape);
    window.editor_mut().apply(rigyard::editor::Intent::Seek(18));
    window.settle();
    assert_near(place_of(window.editor(), hero.id).z, 1.5, 0.12);

    let from = place_of(window.editor(), hero.id);
    let ahead = window.editor().camera().forward().with_y(0.0).normalize();
    window.key(Key::Enter);
    window.0.key_down(Key::W);
    window.wait(|editor| (place_of(editor, hero.id) - from).dot(ahead) > 1.5);
    window.0.key_up(Key::W);
    window.key(Key::Space);
    window.wait(|editor| {
        editor.run().unwrap().recording.frames(0).any(|frame| frame.characters[0].1.feet.y > 0.5)
    });
    window.key(Key::Escape);
    assert!(matches!(
        window.editor().scene().project.takes[..],
        [Take { start: 18, input: Input::Drive(_), .. }]
    ));
    assert!(!window.editor().transport().playing && window.editor().selection() == [hero.id]);

    // Where play stopped depends on the machine's pace, and a tick in the air has one stage only.
    window.editor_mut().apply(rigyard::editor::Intent::Seek(17));
    window.key(Key::M);
    window.key(Key::ArrowDown);
    let (trace, stage) = window.editor().inspected_move().unwrap();
    assert!(*stage == trace.stages[1] && window.shows(&stage.summary));
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn best_fit_of_a_whole_corpus_level_is_one_step_and_the_window_answers_meanwhile() {
    for file in ["levels/godot_occlusion_room.glb", "conformance/godot-suffixes/tilemap_basic.glb"] {
        let path = rigyard::project::SourcePath::file(&crate::corpus::corpus().join(file));
        let mut window = Window::of(&Project::of_model(path));
        window.chord(Modifiers::COMMAND, Key::A);
        window.0.key_press(Key::B);
        window.0.step();
        window.key(Key::Num5);
        assert!(window.editor().camera().orthographic && window.shows("Fitted "));
        assert_eq!(undo_all(window.editor_mut()), 1);
    }
}
