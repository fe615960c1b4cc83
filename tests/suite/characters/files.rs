//! Characters in the project file, and the example project.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use rigyard::examples::EXAMPLES;
use rigyard::parts::*;
use rigyard::physics::Footing;
use rigyard::project::{from_ron, to_ron};
use rigyard::sim::{Models, Scene, Timeline};

use super::course::*;
use super::judge;
use crate::support::{Sketch, dynamic};

fn with_spans(spans: &str) -> Result<Drive, String> {
    let text = format!("(version: 1, takes: [(object: 1, start: 0, input: Drive(spans: [{spans}]))])");
    let Input::Drive(drive) = from_ron(&text).map_err(|error| error.cause)?.takes.remove(0).input else {
        unreachable!()
    };
    Ok(drive)
}

#[test]
fn a_drive_stores_ticks_that_are_alike_once() {
    let (walk, hop) =
        (Steer { direction: Vec2::X, ..Steer::default() }, Steer { jump: true, ..Steer::default() });
    let mut drive = Drive::default();
    (0..500).for_each(|tick| drive.push(if tick == 300 { hop } else { walk }));
    let written = "(ticks: 300, direction: (1, 0)), (ticks: 1, jump: true), (ticks: 199, direction: (1, 0))";
    assert_eq!(with_spans(written).unwrap(), drive);
    assert_eq!([299, 300, 301, 500].map(|age| drive.at(age)), [Some(walk), Some(hop), Some(walk), None]);
    drive.truncate(310);
    assert_eq!((drive.ticks(), drive.at(309)), (310, Some(walk)));
}

#[test]
fn a_drive_takes_in_no_bad_value() {
    assert!(with_spans("(ticks: 1), (ticks: 1, direction: (3, 0))").unwrap_err().contains("span 2"));
    assert!(with_spans("(ticks: 1, direction: (NaN, 0))").unwrap_err().contains("direction"));
    assert!(with_spans("(ticks: 1, facing: inf)").unwrap_err().contains("facing"));
    assert_eq!(with_spans("(ticks: 4294967295), (ticks: 9, jump: true)").unwrap().ticks(), Tick::MAX);
    let mut drive = Drive::default();
    drive.push(Steer { direction: vec2(f32::NAN, 0.0), facing: f32::INFINITY, jump: false });
    drive.push(Steer { direction: vec2(0.0, -9.0), ..Steer::default() });
    assert_eq!([0, 1].map(|age| drive.at(age).unwrap().direction), [Vec2::ZERO, Vec2::NEG_Y]);
}

#[test]
fn a_character_with_a_body_or_no_size_is_refused() {
    let flat = Character { shape: CharacterShape::capsule(0.0, 1.8), ..Character::default() };
    let cases = [
        (
            vec![dynamic(Dynamics::default()), Part::Character(Character::default())],
            "cannot also have a body",
        ),
        (vec![Part::Character(flat)], "character.shape.radius"),
    ];
    for (parts, cause) in cases {
        let mut sketch = Sketch::default();
        sketch.add("Hero", Vec3::ZERO, parts);
        assert!(sketch.project.validate().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn the_example_is_as_saving_writes_it() {
    let text = include_str!("../../../projects/character.ron");

    assert_eq!(to_ron(&from_ron(text).unwrap()), text);
}

#[test]
fn the_example_goes_up_the_stairs_down_the_ramp_and_round_the_dome() {
    let project = EXAMPLES.iter().find(|example| example.title == "Character").unwrap().project();
    project.validate().unwrap();
    let (hero, end) = (project.takes[0].object, project.takes[0].end());
    let scene = Scene::new(Arc::new(project.clone()), Models::of(&project));
    assert_eq!(scene.name(hero), "Hero");
    let mut timeline = Timeline::of(&scene);
    let body = timeline.world().cooked().body_of(hero).unwrap();
    let (mut floors, mut dome_ticks) = (Vec::new(), 0);
    while timeline.tick() < end {
        timeline.step();
        judge::check(timeline.world());
        let state = timeline.frame().character(body).unwrap();
        assert_eq!(state.footing, Footing::Grounded, "at tick {}", timeline.tick());
        floors.push(scene.name(scene.def.colliders[state.floor.unwrap().collider.0].object));
        let touched = timeline.world().contacts().map(|contact| contact.colliders[1]);
        dome_ticks +=
            touched.filter(|other| scene.name(scene.def.colliders[other.0].object) == "Dome").take(1).count();
    }
    floors.dedup();
    assert_eq!(floors[..5], ["Floor", "Stairs", "Deck", "Ramp 30°", "Floor"]);
    assert_over(dome_ticks as f32, 45.0);
    let moved = |name: &str| {
        let index = scene.def.bodies.iter().position(|body| scene.name(body.object) == name).unwrap();
        timeline.frame().bodies[index]
            .pose
            .translation
            .xz()
            .distance(scene.def.bodies[index].pose.translation.xz())
    };
    assert_over(moved("Crate"), 1.0);

    // The guard's round takes it over a ledge and back to its post.
    timeline.seek(900);
    let guard = timeline.recording().frames(60).map(|frame| frame.characters[1].1.feet);
    let post = scene.def.bodies[timeline.frame().characters[1].0.0].pose.translation.as_dvec3();
    let (heights, distances): (Vec<_>, Vec<_>) = guard.map(|feet| (feet.y, feet.distance(post))).unzip();
    assert!(heights.iter().any(|&height| height > 0.28) && distances.iter().any(|&distance| distance < 0.06));
}
