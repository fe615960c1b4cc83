//! Characters and dynamic bodies.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::Footing;

use super::course::*;
use crate::support::{assert_near, collider, dynamic};

fn body(course: &mut Course, at: Vec3, shape: Shape, mass: f32, velocity: Vec3) -> ObjectId {
    course.add(at, [dynamic(Dynamics { mass: Some(mass), velocity, ..Dynamics::default() }), collider(shape)])
}

/// Rapier works in f32, so these scenes stay near the origin, on a solid floor.
fn is_near_and_solid(variation: &Variation) -> bool {
    variation.origin == Vec3::ZERO && variation.made == Made::Solids
}

#[test]
fn it_pushes_a_crate_with_its_set_strength() {
    // Friction holds the crate of 80 kg with 471 N.
    vary_where(is_near_and_solid, &[0.0, 450.0, 600.0], |mut course, push_strength: f32| {
        course.floor();
        let shape = Shape::cuboid(vec3(2.0, 1.2, 2.0));
        let load = body(&mut course, vec3(1.0 + STANDOFF, 0.6, 0.0), shape, 80.0, Vec3::ZERO);
        let hero = course.character_with(Vec3::ZERO, Character { push_strength, ..Character::default() });
        course.drive(hero, Vec3::X, 1.0);
        let played = course.run(1.0);
        let acceleration = (push_strength / 80.0 - 0.6 * GRAVITY).max(0.0);
        assert_near(played.track(load).at(1.0).velocity.x, acceleration, 0.05);
        assert_near(played.track(hero).end().x, acceleration / 2.0, 0.08);
    });
}

#[test]
fn it_pushes_a_light_crate_no_faster_than_it_walks() {
    vary_where(is_near_and_solid, &[()], |mut course, ()| {
        course.floor();
        let load =
            body(&mut course, vec3(2.0, 0.6, 0.0), Shape::cuboid(vec3(2.0, 1.2, 2.0)), 1.0, Vec3::ZERO);
        let hero = course.walker(Vec3::ZERO, Vec3::X * 2.0, 2.0);
        let played = course.run(2.0);
        assert_under(played.track(load).level_speeds()[1], 2.01);
        assert_over(played.track(hero).end().x, 3.5);
    });
}

#[test]
fn a_boulder_knocks_it_back_and_a_tennis_ball_does_not() {
    for (mass, least, most) in [(0.06, 0.0, 0.001), (400.0, 1.0, 64.0 / (2.0 * 0.6 * GRAVITY))] {
        let mut course = Course::new(Variation { made: Made::Solids, ..PLAIN });
        course.floor();
        let ball = body(&mut course, vec3(-1.2, 1.2, 0.0), Shape::sphere(0.3), mass, Vec3::X * 8.0);
        let hero = course.character(Vec3::ZERO);
        // Bodies move after characters do, and Rapier lets a fast one sink in for a tick or two.
        course.judged_from = course.ticks(0.5);
        let played = course.run(2.0);
        let track = played.track(hero);
        assert!((least..most).contains(&track.end().x.abs()), "{mass} kg moved it {} m", track.end().x);
        assert_under(played.track(ball).at(0.2).at.x, track.at(0.2).at.x);
        track.assert_always(Footing::Grounded);
    }
}

#[test]
fn it_rides_a_sliding_raft() {
    let mut course = Course::new(Variation { made: Made::Solids, ..PLAIN });
    let floor = course.floor();
    course.coat(floor, "Ice");
    let raft = body(&mut course, Vec3::Y * 0.1, Shape::cuboid(vec3(3.0, 0.2, 3.0)), 500.0, Vec3::X * 2.0);
    let hero = course.character(Vec3::Y * 0.2);
    let played = course.run(2.0);
    assert_over(played.track(raft).end().x, 3.0);
    // Bodies move after characters, so it is a tick behind.
    assert_near(played.track(hero).end().x, played.track(raft).at(2.0 - course.dt()).at.x, 0.001);
    played.track(hero).assert_always(Footing::Grounded);
}

#[test]
fn its_weight_tips_a_seesaw() {
    let mut course = Course::new(Variation { made: Made::Solids, ..PLAIN });
    course.floor();
    let hinged = Dynamics { mass: Some(40.0), lock_position: [true; 3], ..Dynamics::default() };
    course.add(Vec3::Y * 0.5, [dynamic(hinged), collider(Shape::cuboid(vec3(4.0, 0.1, 1.0)))]);
    let hero = course.character(vec3(1.5, 0.55, 0.0));
    let track = course.track(hero, 2.0);
    assert_under(track.end().y, 0.25);
    assert!(track.at(2.0).is(Footing::Grounded));
}
