//! What a game tells its objects, against what physics says must follow.

use glam::{Quat, vec3};
use rigyard::{ObjectStatus, QueryFilter, SimulationError, Steering, WorldPose};

use super::*;

#[test]
fn a_driven_character_walks_at_its_speed_jumps_its_height_and_stands_when_left() {
    let mut sketch = level_floor();
    sketch.add("Hero", Vec3::ZERO, [hero()]);
    let mut game = sketch.game();
    let hero = game.find("Hero").unwrap();
    for _ in 0..60 {
        game.drive(hero, Steering::toward([0.6, -0.8])).unwrap();
        game.step();
    }
    assert_close(place(&game, hero), vec3(3.0, 0.0, -4.0), 0.02);
    game.drive(hero, Steering::default().jumping(true)).unwrap();
    let heights = (0..90).map(|_| {
        game.step();
        place(&game, hero).y
    });
    assert_near(heights.fold(0.0, f32::max), 4.5 * 4.5 / (2.0 * GRAVITY), 0.04);
    assert!(game.statuses(hero).unwrap().any(|status| status == ObjectStatus::Grounded));
    assert_eq!(game.signal(hero, "actual_speed"), Ok(Some(0.0)));
}

#[test]
fn a_push_gives_its_impulse_over_the_mass_and_a_spin_by_its_lever() {
    let mut sketch = Sketch::default();
    sketch.body("Box", Vec3::ZERO, cube(1.0), Dynamics { gravity_factor: 0.0, ..weighing(4.0) });
    let mut game = sketch.game();
    let body = game.find("Box").unwrap();
    game.push(body, [0.0, 8.0, 0.0]).unwrap();
    game.push_at(body, [2.0, 0.0, 0.0], [0.0, 0.0, 0.5]).unwrap();
    game.step();
    assert_close(velocity(&game, body), vec3(0.5, 2.0, 0.0), 1e-4);
    // A cube's moment is m s² / 6.
    assert_close(game.state(body).unwrap().angular_velocity.into(), vec3(0.0, 1.0 / (4.0 / 6.0), 0.0), 1e-3);
}

#[test]
fn a_moved_kinematic_body_carries_what_stands_on_it_and_stays_where_it_is_left() {
    let mut sketch = Sketch::default();
    let slab = collider(Shape::cuboid(vec3(8.0, 1.0, 8.0)));
    sketch.add("Lift", Vec3::NEG_Y * 0.5, [Part::Body(Body::Kinematic(Kinematics::default())), slab]);
    sketch.add("Hero", Vec3::X * 2.0, [hero()]);
    sketch.body("Box", vec3(-2.0, 0.5, 0.0), cube(1.0), weighing(1.0));
    let mut game = sketch.game();
    let [lift, hero, body] = ["Lift", "Hero", "Box"].map(|name| game.find(name).unwrap());
    steps(&mut game, 200);
    for tick in 1..=120 {
        game.move_to(lift, WorldPose::at([0.0, tick as f32 * 0.5 * DT - 0.5, 0.0])).unwrap();
        game.step();
    }
    assert_close(velocity(&game, lift), Vec3::Y * 0.5, 1e-3);
    steps(&mut game, 60);
    assert_close(place(&game, lift), Vec3::Y * 0.5, 1e-5);
    assert_close(place(&game, hero), vec3(2.0, 1.0, 0.0), 0.01);
    assert_close(place(&game, body), vec3(-2.0, 1.5, 0.0), 0.01);
    let hit = game.cast_ray([0.0, 5.0, 0.0], [0.0, -5.0, 0.0], &QueryFilter::default()).unwrap();
    assert_eq!((hit.body, hit.distance), (lift, 4.0));
}

#[test]
fn a_teleport_keeps_the_velocity_and_a_disabled_body_waits() {
    let mut sketch = Sketch::default();
    sketch.body("Box", Vec3::ZERO, cube(1.0), drifting(Vec3::X * 6.0));
    let mut game = sketch.game();
    let (body, turn) = (game.find("Box").unwrap(), Quat::from_rotation_y(1.0));
    game.teleport_turned(body, WorldPose { position: [0.0, 9.0, 0.0], rotation: turn.to_array() }).unwrap();
    steps(&mut game, 10);
    assert_close(place(&game, body), vec3(1.0, 9.0, 0.0), 1e-4);
    assert!(Quat::from_array(game.state(body).unwrap().rotation).angle_between(turn) < 1e-3);
    game.set_enabled(body, false).unwrap();
    steps(&mut game, 10);
    assert_eq!(game.cast_ray([1.0, 20.0, 0.0], [1.0, 0.0, 0.0], &QueryFilter::default()), None);
    game.set_enabled(body, true).unwrap();
    steps(&mut game, 10);
    assert_close(place(&game, body), vec3(2.0, 9.0, 0.0), 1e-4);
}

/// Two links of 1 m, bent at a right angle, whose limb "Reach" has its own target at its tip.
fn elbow() -> Sketch {
    let mut sketch = Sketch::default();
    let chain = sketch.chain("Joint", &[Vec3::ZERO, Vec3::Y, vec3(1.0, 1.0, 0.0)]);
    sketch.limb("Reach", &chain, vec3(1.0, 1.0, 0.0));
    sketch
}

#[test]
fn an_aimed_limb_holds_its_target_until_it_is_released_or_faded_out() {
    let mut game = elbow().game();
    let [limb, tip] = ["Reach", "Joint 2"].map(|name| game.find(name).unwrap());
    let (rest, target) = (vec3(1.0, 1.0, 0.0), vec3(0.3, 1.2, 0.8));
    game.aim(limb, target.into()).unwrap();
    steps(&mut game, 90);
    assert_close(place(&game, tip), target, 0.002);
    assert!(game.statuses(limb).unwrap().eq([ObjectStatus::Reached]));

    game.set_weight(limb, 0.0, 0.5).unwrap();
    steps(&mut game, 15);
    assert!(place(&game, tip).distance(target).min(place(&game, tip).distance(rest)) > 0.1);
    steps(&mut game, 45);
    assert_close(place(&game, tip), rest, 0.002);
    game.set_weight(limb, 1.0, 0.0).unwrap();
    steps(&mut game, 60);
    assert_close(place(&game, tip), target, 0.002);
    game.release(limb).unwrap();
    steps(&mut game, 90);
    assert_close(place(&game, tip), rest, 0.002);
}

#[test]
fn a_refused_call_says_why_and_changes_nothing() {
    let level = example("level");
    let [mut game, mut untouched] = [(); 2].map(|()| Simulation::new(&level, History::Inputs));
    let [hero, arm, reach, ground] = ["Hero", "Arm", "Reach", "Ground"].map(|name| game.find(name).unwrap());
    let [prefab, foreign_prefab] =
        [&mut game, &mut untouched].map(|it| it.add_prefab(&box_prefab()).unwrap());
    let mut refusals = vec![
        (game.drive(untouched.find("Hero").unwrap(), Steering::default()), "stale"),
        (game.spawn(foreign_prefab, WorldPose::at([0.0; 3])).map(drop), "stale"),
        (game.drive(ground, Steering::default()), "\"Ground\" is not a character"),
        (game.aim(hero, [0.0; 3]), "\"Hero\" is not a working limb"),
        (game.despawn(hero), "root of a spawned copy"),
        (game.move_to(hero, WorldPose::at([0.0; 3])), "kinematic"),
        (game.set_weight(reach, 1.5, 0.0), "weight"),
        (game.set_layer(hero, "Nowhere"), "no layer named \"Nowhere\""),
        (game.play_clip(arm, "Dance", Default::default()), "no clip named \"Dance\""),
        (game.set_pose(arm, &[Default::default()]), "the slice has 1"),
        (game.spawn(prefab, WorldPose { position: [0.0; 3], rotation: [0.0; 4] }).map(drop), "rotation"),
        (game.signal(hero, "tip_error").map(drop), "no signal"),
    ];
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let mut pose: Vec<_> = game.bones(arm).unwrap().map(|bone| bone.rest).collect();
        pose.last_mut().unwrap().translation[1] = bad;
        refusals.extend([
            (game.drive(hero, Steering::toward([bad, 0.0])), "direction"),
            (game.drive(hero, Steering::default().facing(bad)), "facing"),
            (game.aim(reach, [0.0, bad, 0.0]), "position"),
            (game.set_weight(reach, 0.5, bad), "fade"),
            (game.push(hero, [bad; 3]), "impulse"),
            (game.push_at(hero, [1.0; 3], [bad; 3]), "position"),
            (game.teleport(hero, [0.0, 0.0, bad]), "position"),
            (game.teleport_turned(hero, WorldPose { position: [0.0; 3], rotation: [bad; 4] }), "rotation"),
            (game.play_clip(arm, "Grip", rigyard::Playback::default().speed(bad)), "speed"),
            (game.stop_clip(arm, bad), "fade"),
            (game.set_pose(arm, &pose), "translation"),
            (game.spawn(prefab, WorldPose::at([bad; 3])).map(drop), "position"),
            (game.transform(hero, bad).map(drop), "alpha"),
        ]);
    }
    for (outcome, words) in refusals {
        assert_mentions(&outcome.expect_err(words).to_string(), &[words]);
    }
    steps(&mut game, 20);
    steps(&mut untouched, 20);
    assert_eq!(game.state_hash(), untouched.state_hash());
    assert_eq!(game.recording_text(), untouched.recording_text());
    assert!(matches!(game.try_seek(0), Err(SimulationError::NoHistory { .. })));
    assert_eq!(game.tick(), 20);
}
