//! Where feet go, what they ride, and what stops a walker.

use proptest::prelude::*;
use rigyard::physics::gait::{FootPhase, Verdict};

use super::*;

#[test]
fn at_a_cliff_or_a_wall_it_stops_and_says_why_and_can_back_away() {
    for template in [Template::Biped, Template::Quadruped, Template::Hexapod] {
        for is_wall in [false, true] {
            let mut sketch = alone(template);
            sketch.ledge(2.0);
            if is_wall {
                sketch.block("Barn", vec3(-5.0, 0.0, 1.9), vec3(5.0, 3.0, 3.0));
            } else {
                // Within a leg's length, and still too far down to step to.
                sketch.block("Yard", vec3(-5.0, -2.0, 2.0), vec3(5.0, -0.8, 9.0));
            }
            sketch.mover().facing = Facing::Fixed;
            sketch.send(&[(Vec2::Y, 330), (Vec2::NEG_Y, 90)]);
            let walk = sketch.walk(420);
            let (stop, why) = (walk.pose(330).translation, walk.status(330));
            assert!(stop.z > 1.0 && stop.z < 2.0 && stop.y.abs() < 0.01, "{template:?} at {stop}");
            let reasons: &[_] = if is_wall { &["\"Barn\" is in the way"] } else { &["no ground"] };
            assert_mentions(&why, &[&["Stopped"], reasons].concat());
            walk.assert_still(300..330);
            assert!(walk.end().z < stop.z - 0.8);
            walk.assert_sound();
        }
    }
}

#[test]
fn a_plank_that_would_bear_its_body_but_not_its_feet_stops_it_and_names_the_leg() {
    let mut sketch = alone(Template::Hexapod);
    sketch.ledge(1.5);
    sketch.block("Plank", vec3(-0.1, -0.2, 1.5), vec3(0.1, 0.0, 6.0));
    sketch.send(&[(Vec2::Y, 240)]);
    let walk = sketch.walk(240);
    assert_mentions(&walk.status(240), &["Stopped: no foothold for", "front leg", "no ground"]);
    assert!(walk.end().z < 1.5);
}

#[test]
fn feet_keep_off_the_edges_of_a_trench_and_the_losers_say_why() {
    let near_edge = |edge_margin: f32| {
        let mut sketch = alone(Template::Hexapod);
        for (nth, from) in [1.2, 1.73, 2.26, 2.79].into_iter().enumerate() {
            sketch.block(
                "Slab",
                vec3(-5.0, -2.0, from),
                vec3(5.0, 0.0, if nth < 3 { from + 0.41 } else { 9.0 }),
            );
        }
        sketch.ledge(1.08);
        sketch.gait().edge_margin = edge_margin;
        sketch.send(&[(Vec2::Y, 300)]);
        let walk = sketch.walk(300);
        assert!(walk.end().z > 3.5, "{}", walk.status(300));
        let to_edge = |z: f32| {
            [1.14, 1.67, 2.2, 2.73].map(|trench| (z - trench).abs() - 0.06).into_iter().fold(1.0, f32::min)
        };
        let landings = (0..6).flat_map(|leg| walk.landings(leg).map(move |tick| (tick, leg)));
        (landings.map(|(tick, leg)| to_edge(walk.tip(tick, leg).z)).fold(1.0, f32::min), walk)
    };
    let (least, walk) = near_edge(0.06);
    assert!(least >= 0.06 && near_edge(0.0).0 < 0.04, "{least}");
    walk.assert_sound();
    let tried = || walk.reports().flat_map(|report| &report.feet).flat_map(|foot| &*foot.candidates);
    for verdict in [Verdict::Chosen, Verdict::Farther, Verdict::NearEdge, Verdict::NoGround] {
        assert!(tried().any(|candidate| candidate.verdict == verdict), "none was {verdict:?}");
    }
}

#[test]
fn a_foot_takes_level_ground_over_a_slope_and_never_a_steep_one() {
    for (degrees, verdict) in [(40.0, Verdict::Sloping), (60.0, Verdict::TooSteep)] {
        let mut sketch = on_floor(Template::Hexapod);
        let spot = sketch.scene().def.walkers[0].legs[1].spot;
        let chock = sketch.add("Chock", spot, [collider(Shape::cuboid(vec3(0.1, 0.01, 0.1)))]);
        sketch.object(chock).transform =
            Transform { rotation: Vec3::X * degrees, ..Transform::at(spot + Vec3::Y * 0.02) };
        sketch.gait().edge_margin = 0.0;
        let walk = sketch.walk(1);
        let foot = &walk.report(1).feet[1];
        assert_eq!((foot.candidates[0].verdict, foot.phase), (verdict, FootPhase::Planted));
        assert_near(foot.ground.unwrap().1.y, 0.0, 1e-4);
    }
}

#[test]
fn standing_feet_ride_a_turning_lift_and_a_conveyor_without_a_step() {
    let route = Some(Route { waypoints: vec![vec3(1.0, 1.0, 0.0)], ..Route::default() });
    let lift =
        Part::Body(Body::Kinematic(Kinematics { route, turn: Some(Default::default()), parked: false }));
    for part in [lift, Part::Zone(Zone::Conveyor(Conveyor::default()))] {
        let mut sketch = alone(Template::Hexapod);
        let ground = sketch.ledge(5.0);
        sketch.object(ground).parts.push(part);
        let walk = sketch.walk(120);
        assert!(walk.end().x > 0.9);
        for leg in 0..6 {
            assert_eq!(walk.landings(leg).count(), 0);
            assert_close(walk.pose(120).inverse_transform_point(walk.tip(120, leg)), walk.tip(0, leg), 0.03);
        }
    }
}

#[test]
fn a_foot_whose_ground_vanishes_steps_down() {
    let mut sketch = on_floor(Template::Hexapod);
    let spot = sketch.scene().def.walkers[0].legs[1].spot;
    let stone = sketch.block("Stone", spot - vec3(0.15, 0.0, 0.15), spot + vec3(0.15, 0.12, 0.15));
    sketch.object(stone).parts.push(Part::Body(Body::Kinematic(Kinematics::default())));
    sketch.input(20, stone, Input::Disable);
    let walk = sketch.walk(150);
    assert_near(walk.tip(10, 1).y - walk.tip(150, 1).y, 0.12, 1e-3);
    walk.assert_still(120..150);
}

#[test]
fn hips_that_lie_outside_its_shape_are_kept_off_a_wall_that_it_slides_along() {
    let mut sketch = on_floor(Template::Quadruped);
    sketch.block("Wall", vec3(0.8, 0.0, -5.0), vec3(2.0, 3.0, 9.0));
    (sketch.mover().shape, sketch.mover().facing) = (CharacterShape::capsule(0.1, 0.9), Facing::Fixed);
    sketch.send(&[(Vec2::new(0.6, 0.8), 300)]);
    let walk = sketch.walk(300);
    assert!(walk.end().x > 0.45 && walk.end().z > 2.0, "{}", walk.end());
    // In the open, only the floor is near. Later the wall is.
    let (open, least) =
        (walk.report(5), (0..300).map(|it| walk.report(it).wall_clearance).fold(1.0, f32::min));
    assert!(open.least_clearance < 0.02 && open.wall_clearance > 0.03, "{open:?}");
    assert!((0.0..open.wall_clearance - 0.005).contains(&least), "{least}");
    walk.assert_sound();
}

#[test]
fn every_template_climbs_stairs_and_comes_down_them() {
    for template in Template::ALL {
        let mut sketch = on_floor(template);
        sketch.blockout(
            "Stairs",
            vec3(0.0, 0.32, -2.0),
            Piece::Stairs(Stairs { size: vec3(3.0, 0.64, 1.4), steps: 4 }),
        );
        sketch.block("Landing", vec3(-1.5, 0.0, -5.0), vec3(1.5, 0.64, -2.7));
        sketch.object(WALKER).transform.rotation.y = 180.0;
        sketch.mover().route = Some(Patrol {
            waypoints: vec![Vec3::Z * 3.6, Vec3::ZERO],
            repeat: Repeat::Once,
            ..Patrol::default()
        });
        let walk = sketch.walk(720);
        assert!((0..720).any(|tick| walk.pose(tick).translation.y > 0.63));
        assert_close(walk.end(), Vec3::ZERO, 0.2);
        walk.assert_sound();
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn however_it_is_driven_among_stones_it_stays_clear_and_comes_to_rest(
        template in 0..3_usize,
        stones in prop::collection::vec((1.3..3.0_f32, 0.0..6.3_f32, 0.04..0.2_f32), 24),
        turns in prop::collection::vec((0.0..6.3_f32, 20..90_u32), 5),
    ) {
        let mut sketch = on_floor(Template::ALL[template]);
        for (out, angle, height) in stones {
            let at = vec3(angle.cos(), 0.0, angle.sin()) * out;
            let stone = sketch.add("Stone", at, [collider(Shape::cuboid(vec3(0.45, height * 2.0, 0.35)))]);
            sketch.object(stone).transform.rotation.y = angle * 100.0;
        }
        let spans = turns.iter().map(|&(angle, ticks)| (Vec2::from_angle(angle), ticks));
        sketch.send(&[(Vec2::Y, 90)].into_iter().chain(spans).collect::<Vec<_>>());
        let end = sketch.project.takes[0].end();
        let walk = sketch.walk(end + 210);
        prop_assert!(walk.depth() < judge::MOST_DEPTH, "{} m deep", walk.depth());
        walk.assert_still(end as usize + 180..end as usize + 210);
    }
}
