//! Lifts, doors and turntables.

use glam::{Quat, Vec3, vec3};
use rigyard::parts::*;

use crate::support::*;

fn platform(sketch: &mut Sketch, route: Option<Route>, turn: Option<Turn>) -> ObjectId {
    let body = Part::Body(Body::Kinematic(Kinematics { route, turn, parked: false }));
    sketch.add("Platform", Vec3::ZERO, [body, collider(Shape::cuboid(vec3(6.0, 0.2, 6.0)))])
}

#[test]
fn a_route_keeps_its_timetable_in_each_repeat_mode() {
    // Legs of 3, 4 and 5 m at 1 m/s, with a second's wait before each.
    let (a, b) = (vec3(3.0, 0.0, 0.0), vec3(3.0, 4.0, 0.0));
    let timetables = [
        (Repeat::Once, vec![(1, Vec3::ZERO), (2, a / 3.0), (5, a), (7, a.midpoint(b)), (9, b), (30, b)]),
        (Repeat::Loop, vec![(10, b), (11, b * 0.8), (15, Vec3::ZERO), (17, a / 3.0)]),
        (Repeat::BackAndForth, vec![(10, b), (12, a.midpoint(b)), (15, a), (18, Vec3::ZERO), (20, a / 3.0)]),
    ];
    for (repeat, timetable) in timetables {
        let mut sketch = Sketch::default();
        let route = Route { waypoints: vec![a, b], speed: 1.0, wait: 1.0, repeat, ease: false };
        let lift = platform(&mut sketch, Some(route), None);
        sketch.object(lift).transform.rotation.y = 90.0;
        let mut run = sketch.run();
        for (second, place) in timetable {
            assert_close(
                run.position(second * 60, lift),
                Quat::from_rotation_y(90_f32.to_radians()) * place,
                1e-3,
            );
        }
    }
}

#[test]
fn a_route_that_goes_nowhere_stays_put() {
    let routes = [
        Route { waypoints: Vec::new(), ..Route::default() },
        Route { waypoints: vec![Vec3::ZERO], wait: 0.0, ..Route::default() },
        Route { speed: 0.0, ..Route::default() },
    ];
    for route in routes {
        let mut sketch = Sketch::default();
        let lift = platform(&mut sketch, Some(route), None);
        assert_eq!(sketch.run().position(100, lift), Vec3::ZERO);
    }
}

#[test]
fn a_lift_wakes_its_load_and_carries_it_up_and_down() {
    for rise in [2.0, -2.0] {
        let mut sketch = Sketch::default();
        let route = Route { waypoints: vec![Vec3::Y * rise], wait: 4.0, ..Route::default() };
        let lift = platform(&mut sketch, Some(route), None);
        let load = sketch.body("Load", Vec3::Y * 0.6, cube(1.0), weighing(10.0));
        let mut run = sketch.run();
        assert_near(run.position(400, lift).y, rise, 1e-4);
        for tick in 0..=720 {
            assert_near(run.position(tick, load).y - run.position(tick, lift).y, 0.6, 0.005);
        }
    }
}

#[test]
fn a_turntable_carries_a_box_round() {
    let mut sketch = Sketch::default();
    let table = platform(&mut sketch, None, Some(Turn { speed: 45.0, ..Turn::default() }));
    let load = sketch.body("Load", vec3(2.0, 0.35, 0.0), cube(0.5), weighing(10.0));
    let mut run = sketch.run();
    let mut on_table = |tick| run.at(tick, table).pose.inverse_transform_point(run.position(tick, load));
    assert_close(on_table(60), on_table(540), 0.02);
    assert_close(run.at(120, table).pose.rotation * Vec3::X, Vec3::NEG_Z, 1e-4);
}

#[test]
fn a_turntable_keeps_its_speed_from_one_turn_to_the_next() {
    let mut sketch = Sketch::default();
    let table = platform(&mut sketch, None, Some(Turn { speed: 200.0, ..Turn::default() }));
    for state in sketch.run().track(1..=500, table) {
        assert_close(state.spin, Vec3::Y * 200_f32.to_radians(), 0.01);
    }
}

#[test]
fn a_door_swings_to_its_angle_and_back() {
    for speed in [45.0, -45.0] {
        let mut sketch = Sketch::default();
        let door = platform(&mut sketch, None, Some(Turn { speed, swing: Some(90.0), ..Turn::default() }));
        let mut run = sketch.run();
        assert_close(run.at(120, door).pose.rotation * Vec3::Z, Vec3::X * speed.signum(), 1e-4);
        assert_close(run.at(240, door).pose.rotation * Vec3::Z, Vec3::Z, 1e-4);
    }
}

#[test]
fn a_moving_wall_wakes_and_pushes_a_sleeping_box() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let route = Route { waypoints: vec![Vec3::X * 3.0], wait: 3.0, repeat: Repeat::Once, ..Route::default() };
    let body = Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }));
    sketch.add("Wall", Vec3::Y * 0.5, [body, collider(cube(1.0))]);
    let block = sketch.body("Box", vec3(2.0, 0.5, 0.0), cube(1.0), weighing(10.0));
    assert_near(sketch.run().position(420, block).x, 4.0, 0.02);
}
