//! Rhythm, the settings of a step, and travel against facing, on level ground.

use rigyard::physics::gait::WalkerStatus;

use super::*;

/// By when it is in its stride.
const STEADY: usize = 90;

fn ahead(template: Template, tune: impl FnOnce(&mut Sketch)) -> Walk {
    let mut sketch = on_floor(template);
    sketch.send(&[(Vec2::Y, 300)]);
    tune(&mut sketch);
    sketch.walk(240)
}

fn speed(walk: &Walk) -> f32 {
    (walk.end() - walk.pose(STEADY).translation).length()
        / ((walk.last() - STEADY) as f32 * walk.scene.def.settings.dt())
}

/// When each foot lands, as a share of the cycle after the first one does.
fn phases(walk: &Walk) -> Vec<f32> {
    let first: Vec<_> = walk.landings(0).filter(|&tick| tick >= STEADY / 3).take(2).collect();
    let after = |leg| walk.landings(leg).find(|&tick| tick >= first[0]).unwrap() - first[0];
    (0..walk.def().legs.len()).map(|leg| after(leg) as f32 / (first[1] - first[0]) as f32).collect()
}

#[track_caller]
fn assert_phases(walk: &Walk, expected: &[f32]) {
    let found = phases(walk);
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.04), "{found:?}");
}

#[test]
fn every_template_stands_walks_at_its_speed_turns_about_and_stands_again() {
    for template in Template::ALL {
        let mut sketch = on_floor(template);
        sketch.send(&[(Vec2::ZERO, 30), (Vec2::Y, 120), (Vec2::NEG_Y, 240)]);
        let walk = sketch.walk(510);
        assert_eq!(crate::problems::problems_of(&mut sketch.run(), 0), []);
        walk.assert_still(0..30);
        assert_near(
            (walk.pose(150).translation - walk.pose(90).translation).z,
            walk.def().character.speed,
            0.01,
        );
        assert_close(walk.pose(390).rotation * Vec3::Z, Vec3::NEG_Z, 0.02);
        walk.assert_sound();
        walk.assert_still(490..510);
    }
}

#[test]
fn alternating_groups_are_a_walk_a_trot_and_tripods() {
    assert_phases(&ahead(Template::Biped, |_| {}), &[0.0, 0.5]);
    assert_phases(&ahead(Template::Quadruped, |_| {}), &[0.0, 0.5, 0.5, 0.0]);
    assert_phases(&ahead(Template::Hexapod, |_| {}), &[0.0, 0.5, 0.0, 0.5, 0.0, 0.5]);
}

#[test]
fn a_wave_lifts_one_foot_at_a_time_from_back_to_front() {
    let walk = ahead(Template::Hexapod, |sketch| sketch.gait().gait = Gait::Wave);
    assert_phases(&walk, &[0.0, 5.0, 4.0, 3.0, 2.0, 1.0].map(|sixths| sixths / 6.0));
    assert!((0..=walk.last()).all(|tick| (0..6).filter(|&leg| !walk.is_planted(tick, leg)).count() <= 1));
    walk.assert_sound();
}

#[test]
fn custom_phases_are_kept() {
    let wanted = [0.0, 0.2, 0.5, 0.7];
    let walk = ahead(Template::Quadruped, |sketch| {
        sketch.gait().gait = Gait::Custom(Phases { air: 0.3 });
        for (leg, phase) in sketch.scene().def.walkers[0].legs.iter().zip(wanted) {
            sketch.object(leg.object).parts[0] = Part::Leg(Leg { phase, ..Leg::default() });
        }
    });
    assert_phases(&walk, &wanted);
    walk.assert_sound();
}

#[test]
fn a_step_has_the_length_height_and_time_that_are_set() {
    for (length, height, time) in [(0.3, 0.08, 0.2), (0.2, 0.14, 0.3)] {
        let walk = ahead(Template::Hexapod, |sketch| {
            let gait = sketch.gait();
            (gait.step_length, gait.step_height, gait.step_time) = (length, height, time);
            sketch.mover().speed = 10.0;
        });
        // A foot is down for 54% of the cycle, in which the body passes one step length over it.
        assert_near(speed(&walk), length / (time * 0.54 / 0.46), 0.01);
        let down = walk.landings(1).find(|&tick| tick > STEADY).unwrap();
        let up = (0..down).rfind(|&tick| walk.is_planted(tick, 1)).unwrap();
        assert_near((down - up) as f32 / 60.0, time, 0.02);
        assert_near(walk.tip(down, 1).z - walk.tip(up, 1).z, length / 0.54, 0.03);
        assert_near(
            (up..down).map(|tick| walk.tip(tick, 1).y).fold(0.0, f32::max) - walk.tip(up, 1).y,
            height,
            0.005,
        );
    }
}

#[test]
fn lead_is_how_far_ahead_of_its_resting_spot_a_foot_lands() {
    for lead in [0.5, 1.0, 1.3] {
        let walk =
            ahead(Template::Hexapod, |sketch| (sketch.gait().lead, sketch.gait().step_length) = (lead, 0.25));
        let down = walk.landings(1).find(|&tick| tick > STEADY).unwrap();
        assert_near(walk.tip(down, 1).z - walk.report(down).feet[1].spot.z, lead * 0.25 / 2.0, 0.025);
    }
}

#[test]
fn it_walks_sideways_and_backward_while_it_faces_where_its_driver_looks() {
    for template in [Template::Biped, Template::Quadruped, Template::Hexapod] {
        for direction in [Vec2::X, Vec2::NEG_Y, Vec2::new(-0.6, 0.8)] {
            let mut sketch = on_floor(template);
            sketch.mover().facing = Facing::Steered;
            sketch.send(&[(direction, 180)]);
            let walk = sketch.walk(180);
            assert_close(walk.end().normalize(), vec3(direction.x, 0.0, direction.y), 0.01);
            assert!(walk.end().length() > 1.0, "{template:?} got to {}", walk.end());
            assert_close(walk.pose(180).rotation * Vec3::Z, Vec3::Z, 1e-3);
            walk.assert_sound();
        }
    }
}

#[test]
fn it_keeps_its_front_toward_a_target_as_it_goes_by() {
    let target = vec3(2.0, 0.0, 1.5);
    let walk = ahead(Template::Hexapod, |sketch| sketch.gait().face = Some(sketch.add("Target", target, [])));
    assert!(walk.end().z > 2.5 && walk.end().x.abs() < 1e-3);
    assert_close(walk.pose(240).rotation * Vec3::Z, (target - walk.end()).normalize(), 0.12);
    walk.assert_sound();
}

#[test]
fn it_walks_alike_at_other_tick_rates() {
    for tick_rate in [30, 144] {
        let mut sketch = on_floor(Template::Quadruped);
        sketch.project.settings.tick_rate = tick_rate;
        sketch.send(&[(Vec2::Y, tick_rate * 3)]);
        let walk = sketch.walk(tick_rate * 3);
        let Character { speed, .. } = walk.def().character;
        assert_near(
            walk.end().z,
            speed * 3.0 - speed * speed / (2.0 * walk.def().settings.acceleration),
            0.05,
        );
        assert!(walk.slip() < judge::MOST_SLIP);
    }
}

#[test]
fn it_lets_go_for_a_jump_or_a_teleport_and_finds_its_feet_again() {
    let mut leap = Drive::default();
    leap.push(Steer { jump: true, ..Steer::default() });
    for input in [Input::Drive(leap), Input::Teleport(Teleport::to(vec3(8.0, 1.0, 3.0)))] {
        let mut sketch = on_floor(Template::Hexapod);
        sketch.input(10, WALKER, input);
        let walk = sketch.walk(210);
        assert_eq!(walk.report(28).status, WalkerStatus::Airborne);
        assert!((0..6).all(|leg| walk.tip(28, leg).y > 0.3));
        assert!(walk.depth() < judge::MOST_DEPTH, "{}", walk.depth());
        walk.assert_still(180..210);
    }
}
