//! Wind and grip, conveyors, pads, triggers and layers.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::{EventKind, Footing};

use super::course::*;
use crate::support::assert_near;

fn trigger(course: &mut Course, centre: Vec3, size: Vec3) -> ObjectId {
    course.add(centre, [Part::Collider(Collider { trigger: true, ..Collider::of(Shape::cuboid(size)) })])
}

/// An even pull toward +X, of so many m/s².
fn pull(course: &mut Course, strength: f32) {
    let far = Vec3::X * 1e5;
    let shape = Collider { trigger: true, offset: -far, ..Collider::of(Shape::cuboid(Vec3::splat(100.0))) };
    course.add(
        far,
        [Part::Collider(shape), Part::Zone(Zone::Magnet(Magnet { strength, reach: None, damping: 0.0 }))],
    );
}

#[test]
fn grip_holds_up_to_the_static_friction_and_then_it_skids_against_the_dynamic() {
    // Wood against the default material has frictions of 0.55 and 0.475.
    let cases = [(1.0, 5.3, 0.0), (1.0, 5.5, 5.5 - 0.475 * GRAVITY), (2.0, 10.6, 0.0), (0.0, 1.0, 1.0)];
    vary_over(&cases, |mut course, (grip, strength, acceleration): (f32, f32, f32)| {
        let floor = course.floor();
        course.coat(floor, "Wood");
        pull(&mut course, strength);
        let hero = course.character_with(Vec3::ZERO, Character { grip, ..Character::default() });
        let track = course.track(hero, 1.0);
        assert_near(track.at(1.0).velocity.x, acceleration, 0.005);
        track.assert_always(Footing::Grounded);
    });
}

#[test]
fn a_wind_that_it_stands_against_on_stone_blows_it_across_ice() {
    vary_where(is_tall, &[("Stone", false), ("Ice", true)], |mut course, (material, blown)| {
        let floor = course.floor();
        course.coat(floor, material);
        let zone = trigger(&mut course, Vec3::ZERO, Vec3::splat(50.0));
        course.give(zone, Part::Zone(Zone::Wind(Wind { velocity: Vec3::X * 20.0, reach: None })));
        let hero = course.character(Vec3::ZERO);
        let distance = course.track(hero, 1.0).end().x;
        assert!(if blown { distance > 0.8 } else { distance.abs() < 0.001 }, "it went {distance} m");
    });
}

#[test]
fn an_updraught_stronger_than_its_weight_lifts_it_off() {
    let mut course = Course::new(PLAIN);
    course.floor();
    let zone = trigger(&mut course, Vec3::ZERO, Vec3::splat(50.0));
    course.give(zone, Part::Zone(Zone::Wind(Wind { velocity: Vec3::Y * 100.0, reach: None })));
    let hero = course.character(Vec3::ZERO);
    course.track(hero, 1.0).after(0.1).assert_always(Footing::Airborne);
}

#[test]
fn a_skid_bounces_off_a_rubber_wall() {
    let mut course = Course::new(PLAIN);
    course.floor();
    let wall = course.block(vec3(2.0 + STANDOFF, 0.0, -5.0), vec3(3.0, 3.0, 5.0));
    course.coat(wall, "Rubber");
    pull(&mut course, 4.0);
    let hero = course.character_with(Vec3::ZERO, Character { grip: 0.0, ..Character::default() });
    assert_near(course.track(hero, 2.2).after(1.0).span(|at| at.x)[0], 2.0 - 2.0 * 0.8 * 0.8, 0.06);
}

#[test]
fn a_conveyor_adds_its_speed_to_the_walk() {
    vary_over(&[0.0, -1.0], |mut course, input: f32| {
        let belt = course.floor();
        course.give(belt, Part::Zone(Zone::Conveyor(Conveyor { velocity: Vec3::X * 1.5 })));
        let hero = course.character(Vec3::ZERO);
        course.drive(hero, Vec3::X * input, 1.0);
        let played = course.run(1.0);
        assert_under(played.track(hero).end().distance(Vec3::X * (1.5 + 5.0 * input)), 0.002);
        assert_near(played.timeline.frame().characters[0].1.actual_speed, 5.0 * input.abs(), 0.002);
    });
}

#[test]
fn a_bounce_pad_launches_it() {
    vary(|mut course| {
        course.floor();
        let pad = course.block(vec3(0.0, 0.0, -1.0), vec3(2.0, 0.05, 1.0));
        course.give(pad, Part::Zone(Zone::BouncePad(BouncePad { launch: Vec3::Y * 8.0 })));
        let hero = course.walker(Vec3::X * -1.0, Vec3::X * 5.0, 0.5);
        assert_near(course.track(hero, 1.3).span(|at| at.y)[1], 64.0 / (2.0 * GRAVITY), 0.06);
    });
}

#[test]
fn it_fires_a_trigger_once_each_way_at_any_speed() {
    vary_over(&[5.0, 100.0], |mut course, speed: f32| {
        course.floor();
        let gate = trigger(&mut course, vec3(1.2, 1.0, 0.0), vec3(0.1, 2.0, 2.0));
        let hero = course.walker(Vec3::ZERO, Vec3::X * speed, 0.5);
        let played = course.run(0.5);
        let events = played.timeline.recording().events().filter(|event| event.kind.is_trigger());
        let events: Vec<_> = events.map(|event| (event.kind, event.a, event.b)).collect();
        assert_eq!(events, [(EventKind::TriggerEnter, gate, hero), (EventKind::TriggerExit, gate, hero)]);
        assert_near(played.track(hero).end().x, speed * 0.5, 0.01);
    });
}

#[test]
fn it_reports_collisions_with_the_level() {
    let mut course = Course::new(PLAIN);
    let floor = course.floor();
    let wall = course.wall(Vec3::X * -5.0, Vec3::X * 5.0);
    let hero = course.walker(Vec3::Z * (STANDOFF + 0.99), Vec3::NEG_Z * 5.0, 0.5);
    course.drive(hero, Vec3::Z, 0.1);
    let played = course.run(1.0);
    let events: Vec<_> = played.timeline.recording().events().map(|e| (e.tick, e.kind, e.a, e.b)).collect();
    let (enter, exit) = (EventKind::CollisionEnter, EventKind::CollisionExit);
    assert_eq!(events, [(0, enter, hero, floor), (12, enter, hero, wall), (31, exit, hero, wall)]);
}

#[test]
fn it_passes_through_what_its_layer_ignores_until_the_layer_changes() {
    let mut course = Course::new(PLAIN);
    let layers = &mut course.sketch.project.layers;
    layers.push(Layer::named("Bars".into()));
    layers.push(Layer { ignores: vec!["Bars".into()], ..Layer::named("Ghost".into()) });
    course.floor();
    for x in [1.0, 4.0] {
        let bars = course.block(vec3(x, 0.0, -5.0), vec3(x + 0.1, 3.0, 5.0));
        course.sketch.object(bars).colliders_mut().for_each(|collider| collider.layer = "Bars".into());
    }
    let object =
        course.character_with(Vec3::ZERO, Character { layer: "Ghost".into(), ..Character::default() });
    course.drive(object, Vec3::X, 1.5);
    course.sketch.project.takes.push(Take {
        object,
        start: 30,
        input: Input::ChangeLayer(ChangeLayer::default()),
    });
    assert_near(course.track(object, 1.5).end().x, 4.0 - STANDOFF, 0.001);
}
