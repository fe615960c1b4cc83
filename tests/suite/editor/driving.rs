//! Driving a character, its camera, and the move inspector.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, vec3};
use rigyard::editor::{Camera, MoveView};

use super::playback::{play_to, straight};
use super::*;
use crate::support::*;

/// A character that faces +Z, as the camera does, with a wall 1.5 m behind it.
fn hero() -> (Editor, ObjectId) {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.add("Wall", vec3(0.0, 5.0, -1.6), [collider(Shape::cuboid(vec3(40.0, 10.0, 0.2)))]);
    let hero = sketch.add("Hero", Vec3::ZERO, [Part::Character(Character::default())]);
    let mut editor = editor_of(&sketch.project);
    select(&mut editor, &["Hero"]);
    editor.apply(Intent::SetCamera(Camera { yaw: PI, ..editor.camera() }));
    (editor, hero)
}

fn drive(editor: &mut Editor, stick: Vec2, until: Tick) {
    editor.apply(Action::Drive);
    editor.apply(Intent::Steer { stick, jump: false });
    play_to(editor, until);
    editor.apply(Intent::Commit);
}

#[test]
fn input_is_relative_to_the_camera_and_facing_is_not_travel() {
    let (mut editor, hero) = hero();
    drive(&mut editor, Vec2::X, 40);
    hash_at(&mut editor, 40);
    // The camera looks along +Z, so its right is -X.
    let moved = editor.staging().world_from_object(editor.scene().node(hero).unwrap());
    assert!(moved.translation.x < -1.0 && moved.translation.z.abs() < 1e-3, "{moved}");
    assert!(moved.transform_vector3(Vec3::Z).abs_diff_eq(Vec3::Z, 1e-3));
}

#[test]
fn forward_is_where_the_camera_looked_before_the_drive() {
    let (mut editor, hero) = hero();
    editor.apply(Intent::SetCamera(Camera { yaw: FRAC_PI_2, ..editor.camera() }));
    drive(&mut editor, Vec2::Y, 40);
    hash_at(&mut editor, 40);
    let place = place_of(&editor, hero);
    assert!(place.x < -1.0 && place.z.abs() < 0.01, "{place}");
}

#[test]
fn a_drive_replays_after_an_edit_and_is_recorded_over_from_the_playhead() {
    let (mut editor, hero) = hero();
    drive(&mut editor, Vec2::Y, 40);
    assert_eq!(hash_at(&mut editor, 40), straight(&editor, 40));
    let reached = place_of(&editor, hero).z;
    editor.apply(set_part(hero, PartKind::Character, "character.speed", Value::Number(2.5)));
    hash_at(&mut editor, 40);
    assert_near(place_of(&editor, hero).z, reached * 0.5, 0.01);

    hash_at(&mut editor, 20);
    drive(&mut editor, Vec2::ZERO, 25);
    let spans: Vec<_> = editor.scene().project.takes.iter().map(|take| (take.start, take.end())).collect();
    assert!(matches!(spans[..], [(0, 20), (20, 25..)]), "{spans:?}");
}

#[test]
fn the_follow_camera_stays_on_this_side_of_a_wall() {
    let (mut editor, _) = hero();
    editor.apply(Action::Follow);
    let mut farthest = 0.0_f32;
    for step in 0..60 {
        let camera = Camera { yaw: step as f32 * 0.21, pitch: (step as f32 * 0.9).sin(), ..editor.camera() };
        editor.apply(Intent::SetCamera(camera));
        let eye = editor.camera().eye();
        assert!(eye.z > -1.5 + 0.14 && eye.y > 0.14, "the camera is at {eye}");
        farthest = farthest.max(editor.camera().distance);
    }
    assert!(farthest > 4.0);
}

#[test]
fn a_character_is_in_the_way_only_of_a_camera_that_is_pressed_against_it() {
    let (mut editor, _) = hero();
    editor.apply(Action::Follow);
    let is_in_the_way = [0.0, std::f32::consts::PI].map(|yaw| {
        editor.apply(Intent::SetCamera(Camera { yaw, pitch: 0.0, ..editor.camera() }));
        editor.character_in_the_way().is_some()
    });
    assert_eq!(is_in_the_way, [false, true], "the wall is 1.5 m off toward -Z");
}

#[test]
fn a_move_is_traced_only_while_it_is_inspected() {
    let (mut editor, hero) = hero();
    drive(&mut editor, Vec2::NEG_Y, 50);
    hash_at(&mut editor, 50);
    assert!(editor.run().unwrap().trace.is_none());
    editor.apply(Intent::InspectMove(Some(MoveView { character: hero, stage: 0 })));
    settle(&mut editor);
    let stages = editor.inspected_move().unwrap().0.stages.clone();
    let wall = named(&editor, "Wall");
    assert!(
        stages
            .iter()
            .filter_map(|stage| stage.hit)
            .any(|hit| editor.scene().def.colliders[hit.collider.0].object == wall)
    );
    for stage in &stages {
        assert_eq!(editor.inspected_move().unwrap().1, stage);
        editor.apply(Action::StepStage(1));
    }
    editor.apply(Intent::InspectMove(None));
    settle(&mut editor);
    assert!(editor.run().unwrap().trace.is_none());
}

#[test]
fn a_character_with_no_room_is_a_problem() {
    let (mut editor, hero) = hero();
    let lid = rigyard::project::Object {
        transform: Transform::at(Vec3::Y * 11.2),
        parts: vec![collider(cube(20.0))],
        ..rigyard::project::Object::new(editor.scene().project.next_id(), "Lid")
    };
    editor.apply(Edit::Add(vec![lid]));
    settle(&mut editor);
    let problem = &editor.run().unwrap().problems[0];
    assert!(problem.objects == [hero] && problem.text.contains("stuck"), "{problem:?}");
}

#[test]
fn a_route_leads_past_a_curtain_to_the_floor() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.soft(Vec3::Y, Vec3::ZERO, Piece::Sheet(SheetNet::default()), SoftBody::default());
    let editor = editor_of(&sketch.project);
    let ray =
        rigyard::geometry::Ray { origin: vec3(0.1, 2.0, 1.0), direction: vec3(0.0, -1.0, -1.0).normalize() };
    assert_close(editor.spot(ray).point, vec3(0.1, 1.0, 0.0), 0.05);
    assert_close(editor.firm_spot(ray).point, vec3(0.1, 0.0, -1.0), 1e-3);
}

#[test]
fn the_route_tool_takes_a_character_by_its_feet_and_no_click_lands_on_it() {
    let mut editor = editor_of(&open(&repository("projects/humanoid.ron")).project);
    select(&mut editor, &["Feet"]);
    assert_eq!(editor.why_disabled(Action::Use(rigyard::editor::Tool::Waypoints)), None);
    let feet = place_of(&editor, named(&editor, "Feet"));
    let down = rigyard::geometry::Ray { origin: feet + Vec3::Y * 2.0, direction: Vec3::NEG_Y };
    assert!(editor.spot(down).point.y > feet.y + 1.0);
    assert_near(editor.firm_spot(down).point.y, feet.y, 0.05);
}
