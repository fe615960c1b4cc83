//! Each ready-made piece does what its name says.

use rigyard::physics::EventKind;

use super::*;
use crate::problems::problems_of;

impl Sketch {
    /// Wires the first rule of an object as the wire tool does.
    pub fn connect(&mut self, from: ObjectId, to: ObjectId) {
        let mut editor = crate::editor::editor_of(&self.project);
        editor.apply(rigyard::editor::wiring::connect(editor.scene(), from, to).unwrap().edit);
        crate::editor::settle(&mut editor);
        self.project = crate::editor::project_of(&editor);
    }
}

/// How far a door has slid at each of some ticks, in decimetres.
fn openings<const N: usize>(sketch: &Sketch, door: ObjectId, ticks: [Tick; N]) -> [i32; N] {
    let mut run = sketch.run();
    assert_eq!(problems_of(&mut run, ticks[N - 1]), []);
    let shut = run.position(0, door);
    ticks.map(|tick| (run.position(tick, door).distance(shut) * 10.0).round() as i32)
}

#[test]
fn a_plate_holds_a_door_open_until_a_while_after_it_is_left() {
    let (mut sketch, _) = walking(&[(Vec2::Y, 36), (Vec2::ZERO, 144), (Vec2::Y, 60)]);
    let plate = sketch.logic_piece(LogicPiece::Plate, Vec3::Z * 3.0);
    let door = sketch.logic_piece(LogicPiece::SlidingDoor, Vec3::X * 9.0);
    sketch.connect(plate, door);
    assert_eq!(openings(&sketch, door, [15, 170, 290, 420]), [0, 16, 16, 0]);
}

#[test]
fn a_switch_opens_a_door_and_the_next_time_shuts_it() {
    let (mut sketch, _) = walking(&[(Vec2::Y, 120), (Vec2::NEG_Y, 180)]);
    let switch = sketch.logic_piece(LogicPiece::Switch, vec3(0.55, 0.0, 3.0));
    let door = sketch.logic_piece(LogicPiece::SlidingDoor, Vec3::X * 9.0);
    sketch.connect(switch, door);
    assert_eq!(openings(&sketch, door, [15, 150, 400]), [0, 16, 0]);
}

#[test]
fn a_lock_opens_only_for_its_own_key() {
    for (own, opening) in [(true, 16), (false, 0)] {
        let (mut sketch, _) = walking(&[(Vec2::NEG_Y, 180)]);
        let mut add = |x| {
            sketch.logic_piece(LogicPiece::KeyAndLock, vec3(x, 0.0, -6.0));
            ["Locked door", "Key"].map(|name| sketch.named(name))
        };
        let ([door, key], [_, other]) = (add(0.0), add(10.0));
        let (key, x) = if own { (key, 0.0) } else { (other, -10.0) };
        sketch.object(key).transform.position.x = x;
        assert_eq!(openings(&sketch, door, [15, 200]), [0, opening]);
        assert!(!sketch.run().at(200, key).in_world());
    }
}

#[test]
fn a_lift_takes_its_rider_up() {
    let (mut sketch, hero) = walking(&[(Vec2::NEG_Y, 36)]);
    sketch.logic_piece(LogicPiece::CalledLift, Vec3::Z * -3.0);
    assert_near(sketch.run().position(400, hero).y, 3.15, 0.05);
}

#[test]
fn a_kill_volume_sends_back_to_the_start_or_to_the_last_checkpoint() {
    for has_checkpoint in [false, true] {
        let (mut sketch, hero) = walking(&[(Vec2::X, 130)]);
        sketch.logic_piece(LogicPiece::KillVolume, Vec3::X * 12.0);
        if has_checkpoint {
            sketch.logic_piece(LogicPiece::Checkpoint, vec3(4.0, 0.0, 0.5));
        }
        let mut run = sketch.run();
        let back =
            (1..130).find(|&tick| run.position(tick - 1, hero).x > run.position(tick, hero).x).unwrap();
        assert_close(
            run.position(back, hero),
            if has_checkpoint { vec3(4.0, 0.0, 0.5) } else { Vec3::ZERO },
            0.1,
        );
    }
}

#[test]
fn a_goal_is_finished_by_a_player_and_not_by_a_guard() {
    let (mut sketch, hero) = walking(&[(Vec2::X, 120)]);
    sketch.logic_piece(LogicPiece::Goal, Vec3::X * 8.0);
    let route = Some(Patrol { waypoints: vec![Vec3::Z * 6.0], repeat: Repeat::Once, ..Patrol::default() });
    sketch.add("Guard", vec3(8.0, 0.0, -2.0), [Part::Character(Character { route, ..Character::default() })]);
    let mut run = sketch.run();
    run.timeline.seek(200);
    let finishes: Vec<_> =
        run.timeline.recording().events().filter(|it| it.kind == EventKind::Finish).collect();
    assert!(finishes.len() == 1 && [finishes[0].a, finishes[0].b].contains(&hero), "{finishes:?}");
}
