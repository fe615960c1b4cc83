//! Characters that find their way.

mod mazes;

use glam::{Vec3, vec3};
use rigyard::editor::LogicPiece;
use rigyard::parts::*;

use crate::problems::problems_of;
use crate::support::*;

fn heading_for(offset: Vec3) -> Patrol {
    Patrol { waypoints: vec![offset], repeat: Repeat::Once, find_way: true, ..Patrol::default() }
}

impl Sketch {
    fn seeker(&mut self, from: Vec3, to: Vec3) -> ObjectId {
        let character = Character { route: Some(heading_for(to - from)), ..Character::fresh() };
        self.add("Seeker", from, [Part::Character(character)])
    }

    fn patrol(&mut self, id: ObjectId) -> &mut Option<Patrol> {
        let route = |part: &'_ mut Part| matches!(part, Part::Character(_));
        let Some(Part::Character(it)) =
            self.object(id).parts.iter_mut().find_map(|it| route(it).then_some(it))
        else {
            panic!("it is no character")
        };
        &mut it.route
    }

    /// A floor with a wall along X, which has a doorway at the origin.
    fn with_doorway(width: f32) -> Self {
        let mut sketch = Self::default();
        sketch.block("Floor", vec3(-12.0, -1.0, -12.0), vec3(12.0, 0.0, 12.0));
        sketch.block("Wall", vec3(-13.0, 0.0, -0.2), vec3(-width * 0.5, 3.0, 0.2));
        sketch.block("Wall", vec3(width * 0.5, 0.0, -0.2), vec3(13.0, 3.0, 0.2));
        sketch
    }
}

#[track_caller]
fn assert_arrives(sketch: &Sketch, seeker: ObjectId, at: Vec3, seconds: Tick) {
    let mut run = sketch.run();
    assert_close(run.position(seconds * 60, seeker), at, 0.1);
    assert_eq!(problems_of(&mut run, seconds * 60), []);
}

#[track_caller]
fn assert_problem(sketch: &Sketch, seconds: Tick, words: &[&str]) {
    let problems = problems_of(&mut sketch.run(), seconds * 60);
    assert_eq!(problems.len(), 1, "{problems:#?}");
    assert_mentions(&problems[0].text, words);
}

#[test]
fn a_route_through_a_wall_is_stuck_until_it_finds_its_way() {
    let (mut sketch, to) = (Sketch::with_doorway(1.0), vec3(5.0, 0.0, -4.0));
    let seeker = sketch.seeker(vec3(5.0, 0.0, 4.0), to);
    assert_arrives(&sketch, seeker, to, 4);
    sketch.patrol(seeker).as_mut().unwrap().find_way = false;
    assert_problem(&sketch, 5, &["stuck", "\"Wall\"", "Find way"]);
}

#[test]
fn a_doorway_that_is_too_narrow_is_no_way() {
    let mut sketch = Sketch::with_doorway(0.55);
    sketch.seeker(Vec3::Z * 4.0, Vec3::Z * -4.0);
    assert_problem(&sketch, 5, &["finds no way", "waypoint 1"]);
}

#[test]
fn it_jumps_a_gap_and_onto_a_ledge_and_drops_no_deeper_than_it_may() {
    let mut sketch = Sketch::default();
    for (from, to, top) in [(-2.0, 3.0, 0.0), (5.5, 9.0, 0.0), (9.0, 12.0, 0.8), (12.0, 18.0, -1.7)] {
        sketch.block("Ground", vec3(from, -9.0, -1.5), vec3(to, top, 1.5));
    }
    let to = vec3(17.0, -1.7, 0.0);
    let seeker = sketch.seeker(Vec3::ZERO, to);
    assert_arrives(&sketch, seeker, to, 8);
    sketch.patrol(seeker).as_mut().unwrap().deepest_drop = 2.0;
    assert_problem(&sketch, 8, &["finds no way"]);
}

#[test]
fn it_waits_for_a_door() {
    let (mut sketch, to) = (Sketch::with_doorway(1.6), vec3(3.0, 0.0, -4.0));
    let door = sketch.logic_piece(LogicPiece::SlidingDoor, Vec3::ZERO);
    let then = vec![crate::logic::wire(door, Effect::Start)];
    sketch.add(
        "Timer",
        Vec3::ZERO,
        [Part::Rule(Rule { when: Happening::Always, delay: 8.0, then, ..Rule::default() })],
    );
    let seeker = sketch.seeker(vec3(3.0, 0.0, 4.0), to);
    assert_close(sketch.run().position(470, seeker), Vec3::Z * 0.5, 1.0);
    assert_arrives(&sketch, seeker, to, 11);
}

#[test]
fn it_rides_a_lift_that_runs_by_itself_and_one_that_it_sets_off() {
    for is_called in [false, true] {
        let (mut sketch, to) = (Sketch::default(), vec3(0.0, 3.15, -4.0));
        sketch.block("Floor", vec3(-4.0, -1.0, -6.0), vec3(4.0, 0.0, 6.0));
        sketch.block("Tower", vec3(-4.0, 0.0, -6.0), vec3(4.0, 3.15, -0.95));
        if is_called {
            sketch.logic_piece(LogicPiece::CalledLift, Vec3::ZERO);
        } else {
            let route =
                Some(Route { waypoints: vec![Vec3::Y * 3.0], speed: 1.5, wait: 1.0, ..Route::default() });
            let body = Part::Body(Body::Kinematic(Kinematics { route, turn: None, parked: false }));
            sketch.add("Lift", Vec3::Y * 0.075, [body, collider(Shape::cuboid(vec3(1.8, 0.15, 1.8)))]);
        }
        let seeker = sketch.seeker(vec3(3.0, 0.0, 5.5), to);
        assert_arrives(&sketch, seeker, to, 16);
    }
}

#[test]
fn a_walker_goes_round_a_wall() {
    let mut sketch = Sketch { project: rigyard::editor::Template::ALL[0].fragment(Vec3::ZERO) };
    let (walker, to) = (ObjectId(1), Vec3::Z * 6.0);
    sketch.floor();
    sketch.block("Wall", vec3(-2.0, 0.0, 2.8), vec3(2.0, 3.0, 3.2));
    *sketch.patrol(walker) = Some(heading_for(to));
    assert_close(sketch.run().position(1200, walker).with_y(0.0), to, 0.2);
}

#[test]
fn twenty_get_through_a_doorway_from_one_side_or_from_both() {
    for sides in [[1.0, 1.0], [1.0, -1.0]] {
        let mut sketch = Sketch::with_doorway(1.0);
        let trip = |nth: usize| {
            let from =
                vec3((nth % 5) as f32 * 1.5 - 3.0, 0.0, ((nth / 5) as f32 * 1.5 + 3.0) * sides[nth % 2]);
            let to = from * vec3(1.0, 1.0, -1.0);
            (sketch.seeker(from, to), to)
        };
        let (trips, mut run) = ((0..20).map(trip).collect::<Vec<_>>(), sketch.run());
        // One that has arrived still steps aside for those who come later.
        let mut under_way = trips;
        for tick in 0..=900 {
            under_way.retain(|&(seeker, to)| run.position(tick, seeker).distance(to) > 0.1);
        }
        assert_eq!(under_way, []);
        run.timeline.seek(900);
        let hash = run.timeline.frame().state_hash();
        run.timeline.seek(100);
        run.timeline.seek(900);
        assert_eq!(run.timeline.frame().state_hash(), hash);
    }
}
