//! Enter and exit events of triggers and collisions.

use glam::{Vec3, vec3};
use rigyard::EventKind::{self, *};
use rigyard::parts::*;
use rigyard::physics::Status;

use crate::support::*;

fn events(sketch: &Sketch, until: Tick) -> Vec<(Tick, EventKind, ObjectId, ObjectId)> {
    let mut run = sketch.run();
    run.timeline.seek(until);
    run.timeline.recording().events().map(|event| (event.tick, event.kind, event.a, event.b)).collect()
}

fn removals() -> [Input; 3] {
    [
        Input::Disable,
        Input::Teleport(Teleport::to(Vec3::Y * 500.0)),
        Input::ChangeLayer(ChangeLayer { layer: "Ghosts".into() }),
    ]
}

#[test]
fn what_is_disabled_teleported_or_moved_to_another_layer_exits_exactly_once() {
    for input in removals() {
        // Awake at the first tick, and asleep at the second.
        for tick in [5, 200] {
            let mut sketch = Sketch::default();
            sketch.ghost_layer();
            let zone = sketch.add("Trigger", Vec3::ZERO, [trigger(cube(4.0))]);
            let block = sketch.body("Box", Vec3::ZERO, cube(1.0), drifting(Vec3::ZERO));
            sketch.input(tick, block, input.clone());
            assert_eq!(
                events(&sketch, 260),
                [(0, TriggerEnter, zone, block), (tick + 1, TriggerExit, zone, block)]
            );
        }
    }
}

#[test]
fn a_collision_ends_exactly_once_when_a_body_is_taken_away() {
    for input in removals() {
        for tick in [5, 200] {
            let mut sketch = Sketch::default();
            sketch.ghost_layer();
            let floor = sketch.floor();
            let block = sketch.body("Box", Vec3::Y * 0.5, cube(1.0), weighing(1.0));
            sketch.input(tick, block, input.clone());
            let expected = [(0, CollisionEnter, block, floor), (tick + 1, CollisionExit, block, floor)];
            assert_eq!(events(&sketch, 260), expected, "{input:?}");
        }
    }
}

#[test]
fn a_box_that_sleeps_in_a_trigger_never_exits() {
    let mut sketch = Sketch::default();
    sketch.floor();
    sketch.add("Trigger", Vec3::ZERO, [trigger(cube(4.0))]);
    let block = sketch.body("Box", Vec3::Y * 0.5, cube(1.0), weighing(1.0));
    let mut run = sketch.run();
    assert_eq!(run.at(180, block).status, Status::Asleep);
    assert_eq!(run.event_kinds(780), [CollisionEnter, TriggerEnter]);
}

#[test]
fn a_bullet_through_a_thin_trigger_enters_then_exits() {
    for start in 0..12 {
        let mut sketch = Sketch::default();
        sketch.add("Trigger", Vec3::ZERO, [trigger(Shape::cuboid(vec3(0.1, 2.0, 2.0)))]);
        let from = Vec3::NEG_X * (4.0 + start as f32 * 0.14);
        sketch.body("Bullet", from, Shape::sphere(0.05), drifting(Vec3::X * 100.0));
        sketch.body("Near miss", from + Vec3::Y * 1.1, Shape::sphere(0.05), drifting(Vec3::X * 100.0));
        assert_eq!(sketch.run().event_kinds(10), [TriggerEnter, TriggerExit]);
    }
}

#[test]
fn a_teleport_across_a_trigger_does_not_enter_it() {
    let mut sketch = Sketch::default();
    sketch.add("Trigger", Vec3::ZERO, [trigger(cube(2.0))]);
    let ball = sketch.body("Ball", Vec3::NEG_X * 5.0, Shape::sphere(0.5), drifting(Vec3::ZERO));
    sketch.input(3, ball, Input::Teleport(Teleport::to(Vec3::X * 5.0)));
    assert_eq!(events(&sketch, 10), []);
}

#[test]
fn a_body_of_many_colliders_enters_a_trigger_of_many_once_and_on_time() {
    let mut sketch = Sketch::default();
    let beside = |part| match part {
        Part::Collider(collider) => Part::Collider(Collider { offset: Vec3::X, ..collider }),
        other => other,
    };
    let zone = sketch.add("Trigger", Vec3::ZERO, [trigger(cube(1.0)), beside(trigger(cube(1.0)))]);
    let ball = || collider(Shape::sphere(0.5));
    let pair =
        sketch.add("Pair", Vec3::NEG_X * 3.025, [dynamic(drifting(Vec3::X * 3.0)), ball(), beside(ball())]);
    // At 5 cm a tick, its nose has 1.025 m to go, and its tail 5.025 m.
    assert_eq!(events(&sketch, 150), [(21, TriggerEnter, zone, pair), (101, TriggerExit, zone, pair)]);
}

#[test]
fn a_carried_trigger_reports_the_level_but_not_its_own_body_or_other_triggers() {
    let mut sketch = Sketch::default();
    let post = sketch.add("Post", Vec3::X * 4.0, [collider(cube(0.5))]);
    sketch.add("Other trigger", vec3(4.0, 0.8, 0.0), [trigger(cube(0.5))]);
    let route =
        Route { waypoints: vec![Vec3::X * 8.0], speed: 8.0, repeat: Repeat::Once, ..Route::default() };
    let body = Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }));
    let scout = sketch.add("Scout", Vec3::ZERO, [body, collider(cube(0.2)), trigger(cube(2.0))]);
    let seen: Vec<_> = events(&sketch, 120).into_iter().map(|(_, kind, a, b)| (kind, a, b)).collect();
    assert_eq!(seen, [(TriggerEnter, scout, post), (TriggerExit, scout, post)]);
}

#[test]
fn each_bounce_is_one_enter_and_one_exit() {
    let mut sketch = Sketch::default();
    sketch.material().bounce = 0.8;
    sketch.floor();
    let ball = sketch.body("Ball", Vec3::Y * 2.25, Shape::sphere(0.25), weighing(1.0));
    let mut run = sketch.run();
    let track = run.track(0..=170, ball);
    let bounces =
        track.windows(2).filter(|pair| pair[0].velocity.y <= 0.0 && pair[1].velocity.y > 0.0).count();
    assert_eq!(bounces, 3);
    assert_eq!(run.event_kinds(170), [CollisionEnter, CollisionExit].repeat(bounces));
}
