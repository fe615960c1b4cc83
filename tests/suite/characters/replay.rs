//! Takes, waypoints, rewinds and the trace.

use glam::{Vec2, Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::{Footing, MoveStageKind, MoveTrace};
use rigyard::sim::signals::{SIGNALS, Subject};

use super::course::*;
use crate::support::{assert_near, collider, dynamic};

/// A character that climbs a step, pushes a crate, jumps and meets a wall, and one on a lift.
fn busy() -> (Course, ObjectId) {
    let mut course = Course::new(PLAIN);
    course.floor();
    course.block(vec3(1.0, 0.0, -5.0), vec3(9.0, 0.2, 5.0));
    course.wall(vec3(-2.0, 0.0, -1.0), vec3(9.0, 0.0, -1.0));
    course.add(
        vec3(3.0, 0.6, 0.0),
        [
            dynamic(Dynamics { mass: Some(9.0), ..Dynamics::default() }),
            collider(Shape::cuboid(Vec3::splat(0.8))),
        ],
    );
    let lift = course.block(vec3(-5.0, 0.0, 3.0), vec3(-2.0, 0.1, 6.0));
    course.slide(lift, Vec3::Y);
    let route = Some(Patrol { waypoints: vec![Vec3::X], wait: 0.2, ..Patrol::default() });
    course.character_with(vec3(-4.0, 0.1, 4.0), Character { route, ..Character::default() });
    let hero = course.walker(Vec3::ZERO, Vec3::X * 3.0, 1.2);
    course.jump(hero, Vec3::X);
    course.drive(hero, heading(-40.0), 1.5);
    (course, hero)
}

fn patroller(course: &mut Course, repeat: Repeat) -> ObjectId {
    course.floor();
    let route = Some(Patrol {
        waypoints: vec![Vec3::X * 3.0, vec3(3.0, 7.0, 4.0)],
        pace: 0.5,
        wait: 0.4,
        repeat,
        ..Patrol::default()
    });
    course.character_with(Vec3::Z, Character { route, ..Character::default() })
}

#[test]
fn a_rewound_run_has_the_same_bits() {
    let mut timeline = busy().0.run(3.0).timeline;
    let straight: Vec<_> = timeline.recording().frames(0).cloned().collect();
    for tick in [95, 3, 180, 61, 60, 0, 149] {
        timeline.seek(tick);
        assert_eq!(**timeline.frame(), straight[tick as usize]);
    }
}

#[test]
fn the_state_hash_sees_what_f32_cannot() {
    let mut frame = (**busy().0.run(0.5).timeline.frame()).clone();
    let before = frame.state_hash();
    frame.characters[1].1.feet.x += 1e-12;
    assert_ne!(frame.state_hash(), before);
}

#[test]
fn driving_a_tick_at_a_time_gives_the_run_that_the_take_replays() {
    let mut course = Course::new(PLAIN);
    course.floor();
    let object = course.character(Vec3::ZERO);
    course.sketch.project.takes.push(Take { object, start: 0, input: Input::Drive(Drive::default()) });
    let mut live = course.timeline();
    for tick in 0..90 {
        let steer = Steer { direction: Vec2::from_angle((tick / 7) as f32), facing: 90.0, jump: tick == 20 };
        live.extend_takes(|takes| {
            let Input::Drive(drive) = &mut takes[0].input else { unreachable!() };
            drive.push(steer);
        });
        live.step();
    }
    course.sketch.project.takes = live.takes().to_vec();
    assert_eq!(course.run(1.5).timeline.frame(), live.frame());
    assert_near(live.frame().characters[0].1.facing.to_degrees(), 90.0, 0.01);
}

#[test]
fn it_walks_its_waypoints_and_waits_at_each() {
    let (start, first, second) = (Vec3::Z, vec3(3.0, 0.0, 1.0), vec3(3.0, 0.0, 5.0));
    let thirds =
        [(Repeat::Once, second, 5.4), (Repeat::BackAndForth, first, 5.4), (Repeat::Loop, start, 5.8)];
    vary_where(
        |variation| variation.form == Form::Capsule,
        &thirds,
        |mut course, (repeat, third, seconds)| {
            let hero = patroller(&mut course, repeat);
            let track = course.track(hero, 5.8);
            assert_near(track.at(0.6).at.x, 1.5, 0.002);
            for (seconds, stop) in [(1.4, first), (3.4, second), (seconds, third)] {
                assert_under(track.at(seconds).at.distance(stop), 0.051);
            }
        },
    );
}

#[test]
fn a_take_overrides_the_waypoints_while_it_acts() {
    let mut course = Course::new(PLAIN);
    let hero = patroller(&mut course, Repeat::Once);
    course.drive(hero, Vec3::NEG_X, 0.2);
    let track = course.track(hero, 2.0);
    assert_near(track.at(0.2).at.x, -1.0, 0.001);
    assert_near(track.end().x, 3.0, 0.051);
}

#[test]
fn it_can_be_teleported_and_taken_out_of_the_world() {
    let mut course = Course::new(PLAIN);
    course.floor();
    let object = course.walker(Vec3::ZERO, Vec3::X * 5.0, 1.0);
    let inputs =
        [(12, Input::Teleport(Teleport::to(Vec3::Z * 9.0))), (24, Input::Disable), (48, Input::Enable)];
    course.sketch.project.takes.extend(inputs.map(|(start, input)| Take { object, start, input }));
    let played = course.run(1.0);
    assert_under(played.track(object).end().distance(vec3(2.0, 0.0, 9.0)), 0.001);
    assert_under(played.timeline.frame().bodies[0].pose.translation.distance(vec3(2.0, 0.0, 9.0)), 0.001);
}

#[test]
fn its_signals_give_slope_floor_gap_and_both_speeds() {
    let mut course = Course::new(PLAIN);
    let rise = 20.0 * 30_f32.to_radians().tan();
    course.prism(&[[-20.0, -rise], [20.0, rise], [20.0, -rise]]);
    course.block(vec3(-5.0, -5.0, 1.0), vec3(5.0, 5.0, 2.0));
    let hero = course.character(Vec3::Y * 3.0);
    course.drive(hero, Vec3::ZERO, 1.0);
    course.drive(hero, heading(60.0), 0.5);
    let mut timeline = course.timeline();
    let subjects: Vec<_> = Subject::all_of(&timeline.world().cooked().def, hero).collect();
    let mut read = |tick, key: &str| {
        timeline.seek(tick);
        let signal = SIGNALS.iter().find(|signal| signal.key == key).unwrap();
        signal
            .sample(timeline.frame(), *subjects.iter().find(|&&subject| signal.applies_to(subject)).unwrap())
            .unwrap()
    };
    assert_near(read(0, "floor_gap"), 3.0 - STANDOFF * (1.0 / heading(30.0).x - 1.0), 0.001);
    assert_near(read(90, "floor_gap"), 0.0, 1e-4);
    assert_near(read(90, "slope"), 30.0, 0.01);
    assert_near(read(90, "wanted_speed"), 5.0, 0.001);
    assert_near(read(90, "actual_speed"), 2.5, 0.001);
}

#[test]
fn it_faces_as_its_setting_says_and_turns_at_its_rate() {
    for (facing, degrees) in [(Facing::Steered, 0.0), (Facing::Travel, 90.0), (Facing::Fixed, 30.0)] {
        let mut course = Course::new(PLAIN);
        course.floor();
        let hero =
            course.character_with(Vec3::ZERO, Character { facing, turn_speed: 60.0, ..Character::default() });
        course.sketch.object(hero).transform.rotation.y = 30.0;
        course.drive(hero, Vec3::X, 2.0);
        let mut timeline = course.timeline();
        for (tick, expected) in [(15, 30.0 + (degrees - 30.0_f32).clamp(-15.0, 15.0)), (120, degrees)] {
            timeline.seek(tick);
            assert_under(
                (timeline.frame().bodies[0].pose.rotation * Vec3::Z).distance(heading(90.0 - expected)),
                1e-4,
            );
        }
    }
}

#[test]
fn a_trace_leads_from_the_last_tick_to_this_one_and_changes_nothing() {
    let (course, hero) = busy();
    let mut played = course.run(3.0);
    let (track, timeline) = (played.track(hero), &mut played.timeline);
    let mut kinds = Vec::new();
    for tick in 1..=180 {
        timeline.seek(tick);
        let before = timeline.frame().clone();
        let MoveTrace { stages, triangles, .. } = timeline.trace_move(hero).unwrap();
        assert_eq!(*timeline.frame(), before);
        assert_eq!(stages[0].from, track.samples[tick as usize - 1].at);
        assert_eq!(stages[stages.len() - 1].to, track.samples[tick as usize].at);
        assert!(stages.iter().all(|stage| stage.summary.ends_with('.')));
        assert!(stages.iter().filter_map(|stage| stage.hit?.triangle).all(|hit| triangles.contains(&hit)));
        kinds.extend(stages.iter().map(|stage| stage.kind));
    }
    use MoveStageKind::*;
    for kind in [Want, Sweep, Slide, StepUp, Snap, Jump, Land] {
        assert!(kinds.contains(&kind), "no {kind:?}");
    }
}

#[test]
fn a_trace_shows_the_edge_that_was_hit_and_the_plane_from_it_to_the_axis() {
    let mut course = Course::new(PLAIN);
    course.floor();
    let pillar = course.block(Vec3::ZERO, vec3(2.0, 3.0, 2.0));
    // It meets the upright edge at the origin, 30° off its course.
    let met = heading(210.0) * STANDOFF;
    let hero = course.walker(met - Vec3::X * 0.05, Vec3::X * 5.0, 1.0);
    let mut timeline = course.timeline();
    assert_eq!(timeline.trace_move(hero), None);
    timeline.step();
    assert_eq!(timeline.trace_move(pillar), None);

    let trace = timeline.trace_move(hero).unwrap();
    let [_, sweep, slide, ..] = &trace.stages[..] else { panic!("{trace:#?}") };
    let hit = sweep.hit.unwrap();
    assert_under(sweep.to.distance(met), 1e-4);
    assert_under(hit.point.with_y(0.0).length(), 1e-4);
    assert_under(hit.normal.distance(heading(210.0)), 1e-3);
    assert!(hit.triangle.unwrap().iter().any(|corner| corner.with_y(0.0) == Vec3::ZERO));
    let left = Vec3::X * (5.0 / 60.0 - 0.05);
    assert_under(sweep.remaining.distance(left), 1e-4);
    assert_under(slide.remaining.distance(left.reject_from(hit.normal)), 1e-4);
    assert_eq!(slide.planes.len(), 2, "the floor and the edge");
    assert_eq!(timeline.frame().characters[0].1.footing, Footing::Grounded);
}
