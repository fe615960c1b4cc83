//! Lifts, turntables and moving walls.

use glam::{Vec3, Vec3Swizzles, vec3};
use rigyard::geometry::MeshData;
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::assert_near;

fn platform(course: &mut Course, velocity: Vec3) -> ObjectId {
    let id = course.block(vec3(-3.0, -0.2, -3.0), vec3(3.0, 0.0, 3.0));
    course.slide(id, velocity);
    id
}

#[test]
fn idle_on_a_lift_its_gap_is_constant() {
    vary_over(&[Vec3::Y * 3.0, Vec3::Y * -3.0, vec3(3.0, 1.0, -2.0)], |mut course, velocity| {
        let lift = platform(&mut course, velocity);
        let hero = course.character(Vec3::X);
        let played = course.run(2.0);
        let (hero, lift) = (played.track(hero), played.track(lift));
        for (hero, lift) in hero.samples.iter().zip(&lift.samples) {
            assert_under((hero.at - lift.at).distance(vec3(1.0, 0.1, 0.0)), 0.001);
        }
        hero.assert_always(Footing::Grounded);
        assert_under(hero.end().distance(Vec3::X + velocity * 2.0), 0.002);
    });
}

#[test]
fn idle_on_a_turntable_it_keeps_its_place_for_ten_turns() {
    vary(|mut course| {
        let table = course.block(vec3(-3.0, -0.2, -3.0), vec3(3.0, 0.0, 3.0));
        let turn = Some(Turn { speed: 360.0, ..Turn::default() });
        course.give(table, Part::Body(Body::Kinematic(Kinematics { route: None, turn, parked: false })));
        let hero = course.character(Vec3::X * 2.0);
        let played = course.run(10.2);
        let track = played.track(hero);
        track.span(|at| at.xz().length()).into_iter().for_each(|radius| assert_near(radius, 2.0, 0.01));
        assert_under(track.end().distance(heading(-72.0) * 2.0), 0.01);
        let facing = played.timeline.frame().characters[0].1.facing.to_degrees();
        assert_near(facing, course.variation.turn + 72.0, 0.1);
    });
}

#[test]
fn a_jump_leaves_a_lift_by_the_same_height_whichever_way_the_lift_goes() {
    vary_over(&[-3.0, 3.0], |mut course, speed: f32| {
        let lift = platform(&mut course, Vec3::Y * speed);
        let hero = course.character_with(Vec3::ZERO, Character { jump: 3.0, ..Character::default() });
        course.drive(hero, Vec3::ZERO, 0.2);
        course.jump(hero, Vec3::ZERO);
        let played = course.run(1.2);
        let (hero, lift) = (played.track(hero), played.track(lift));
        let gaps = hero.samples.iter().zip(&lift.samples).map(|(hero, lift)| hero.at.y - lift.at.y - 0.1);
        assert_near(gaps.fold(0.0, f32::max), 9.0 / (2.0 * GRAVITY), 0.005);
        hero.after(0.9).assert_always(Footing::Grounded);
        assert_near(hero.end().y, speed * 1.2, 0.001);
    });
}

#[test]
fn a_jump_on_a_moving_platform_lands_where_it_left() {
    vary(|mut course| {
        platform(&mut course, Vec3::X * 8.0);
        let hero = course.character(Vec3::ZERO);
        course.drive(hero, Vec3::ZERO, 0.2);
        course.jump(hero, Vec3::ZERO);
        // Far out, a platform's speed is known only to a step of f32 in a tick.
        let rounding = course.variation.origin.length() * f32::EPSILON / course.dt();
        assert_under(course.track(hero, 1.5).end().distance(Vec3::X * 12.0), 0.01 + rounding);
    });
}

#[test]
fn a_moving_wall_pushes_an_idle_character() {
    vary_over(&[1.0, 60.0], |mut course, speed: f32| {
        course.floor();
        // A sheet with no thickness, which at speed passes the whole character in one tick.
        let mut sheet = MeshData::default();
        sheet.face(&[[0.0, -3.0], [3.0, -3.0], [3.0, 3.0], [0.0, 3.0]].map(|[y, z]| vec3(0.0, y, z)));
        let wall = match course.variation.made {
            Made::Solids => course.block(vec3(-0.1, 0.0, -3.0), vec3(0.0, 3.0, 3.0)),
            _ => course.mesh(Vec3::ZERO, sheet),
        };
        course.slide(wall, Vec3::X * speed);
        let hero = course.character(Vec3::X * 0.6);
        let track = course.track(hero, 1.0);
        assert_under(track.end().distance(Vec3::X * (speed + STANDOFF)), 0.002);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn a_crusher_leaves_it_stuck_and_never_pushes_it_through_the_wall() {
    vary(|mut course| {
        course.floor();
        let mut sheet = MeshData::default();
        sheet.face(&[[0.0, -3.0], [3.0, -3.0], [3.0, 3.0], [0.0, 3.0]].map(|[y, z]| vec3(0.0, y, z)));
        course.mesh(Vec3::X * 2.0, sheet);
        let ram = course.block(vec3(-5.0, 0.0, -5.0), vec3(0.0, 5.0, 5.0));
        course.slide(ram, Vec3::X * 2.0);
        let hero = course.character(Vec3::X);
        course.judged_from = Tick::MAX;
        let track = course.track(hero, 1.5);
        assert!(track.at(0.8).is(Footing::Stuck));
        assert_under(track.span(|at| at.x)[1], 2.0 - RADIUS + 0.001);
    });
}

#[test]
fn a_wall_stops_it_while_its_platform_goes_on() {
    vary(|mut course| {
        platform(&mut course, Vec3::X * 2.0);
        course.block(vec3(1.0, 0.05, -5.0), vec3(1.1, 3.0, 5.0));
        let hero = course.character(Vec3::ZERO);
        let track = course.track(hero, 1.2);
        assert_under(track.end().distance(Vec3::X * (1.0 - STANDOFF)), 0.001);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn a_platform_that_is_taken_away_drops_it() {
    for input in [Input::Disable, Input::Teleport(Teleport::to(Vec3::X * 50.0))] {
        let mut course = Course::new(PLAIN);
        let object = platform(&mut course, Vec3::X * 0.001);
        let hero = course.character(Vec3::ZERO);
        course.sketch.project.takes.push(Take { object, start: 30, input });
        assert_under(course.track(hero, 1.5).end().distance(Vec3::Y * -GRAVITY / 2.0), 0.2);
    }
}

#[test]
fn a_turning_bar_sweeps_it_aside() {
    vary(|mut course| {
        course.floor();
        let bar = course.block(vec3(-3.0, 0.0, -0.05), vec3(3.0, 2.0, 0.05));
        let turn = Some(Turn { speed: 180.0, ..Turn::default() });
        course.give(bar, Part::Body(Body::Kinematic(Kinematics { route: None, turn, parked: false })));
        let hero = course.character(vec3(1.5, 0.0, -1.0));
        let track = course.track(hero, 4.0);
        assert_over(track.end().length(), 3.0 + RADIUS);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn it_walks_from_the_floor_onto_a_moving_platform() {
    vary(|mut course| {
        course.block(vec3(-9.0, -1.0, -9.0), vec3(-3.05, 0.0, 9.0));
        platform(&mut course, Vec3::Z);
        let hero = course.walker(Vec3::X * -4.0, Vec3::X * 5.0, 0.6);
        let track = course.track(hero, 2.0);
        track.assert_always(Footing::Grounded);
        assert_under(track.end().distance(vec3(-1.0, 0.0, 1.8)), 0.04);
    });
}

#[test]
fn put_back_into_the_world_it_is_not_dragged_after_its_old_platform() {
    let mut course = Course::new(PLAIN);
    platform(&mut course, Vec3::X);
    let object = course.character(Vec3::ZERO);
    let inputs = [(0, Input::Disable), (60, Input::Enable)];
    course.sketch.project.takes.extend(inputs.map(|(start, input)| Take { object, start, input }));
    assert_near(course.track(object, 1.5).end().x, 0.5, 0.02);
}
