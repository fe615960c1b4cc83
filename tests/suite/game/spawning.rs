//! Copies of other projects, which come and go.

use glam::{Quat, vec3};
use rigyard::editor::Template;
use rigyard::{EventKind, QueryFilter, SimulationError, Steering, WorldPose};

use super::*;

#[test]
fn a_copy_appears_at_its_pose_with_its_velocity_turned() {
    let mut prefab = Sketch::default();
    prefab.body("Shot", Vec3::X, cube(0.2), drifting(Vec3::X * 6.0));
    let mut game = Sketch::default().game();
    let prefab = game.add_prefab(&prefab.asset()).unwrap();
    steps(&mut game, 7);
    let rotation = Quat::from_rotation_y(90_f32.to_radians()).to_array();
    let copy = game.spawn(prefab, WorldPose { position: [0.0, 5.0, 0.0], rotation }).unwrap();
    let shot = game.find_under(copy, "Shot").unwrap();
    assert!(matches!(game.state(shot), Err(SimulationError::NotYetSpawned { .. })));
    steps(&mut game, 10);
    assert_close(place(&game, shot), vec3(0.0, 5.0, -2.0), 1e-4);
}

#[test]
fn a_handle_goes_stale_with_its_copy_and_never_means_the_next() {
    let mut game = level_floor().game();
    let prefab = game.add_prefab(&box_prefab()).unwrap();
    let first = game.spawn(prefab, WorldPose::at([0.0, 3.0, 0.0])).unwrap();
    let old = game.find_under(first, "Box").unwrap();
    game.push(old, [9.0, 0.0, 0.0]).unwrap();
    steps(&mut game, 20);
    game.despawn(first).unwrap();
    assert_eq!(game.despawn(first), Err(SimulationError::StaleHandle));
    let second = game.spawn(prefab, WorldPose::at([0.0, 0.5, 0.0])).unwrap();
    steps(&mut game, 30);
    assert_eq!(game.push(old, [1.0; 3]), Err(SimulationError::StaleHandle));
    assert_eq!(game.state(old), Err(SimulationError::StaleHandle));
    assert_close(place(&game, game.find_under(second, "Box").unwrap()), Vec3::Y * 0.5, 0.005);
    assert_eq!(game.objects().count(), 1);
}

#[test]
fn what_sleeps_or_stands_on_a_despawned_copy_falls_and_gets_its_exit() {
    let (mut sketch, mut shelf) = (level_floor(), Sketch::default());
    sketch.body("Box", vec3(-1.0, 3.0, 0.0), cube(1.0), weighing(1.0));
    sketch.add("Hero", vec3(1.0, 2.6, 0.0), [hero()]);
    shelf.add("Shelf", Vec3::ZERO, [collider(Shape::cuboid(vec3(5.0, 1.0, 5.0)))]);
    let mut game = sketch.game();
    let prefab = game.add_prefab(&shelf.asset()).unwrap();
    let copy = game.spawn(prefab, WorldPose::at([0.0, 2.0, 0.0])).unwrap();
    let ([body, hero], shelf) =
        (["Box", "Hero"].map(|it| game.find(it).unwrap()), game.find_under(copy, "Shelf").unwrap());
    steps(&mut game, 300);
    assert!(game.state(body).unwrap().asleep);
    assert_near(place(&game, hero).y, 2.5, 0.005);
    assert!(game.contacts().any(|contact| (contact.a, contact.b) == (body, shelf)));

    game.despawn(copy).unwrap();
    game.step();
    let exits: Vec<_> = game.tick_events().map(|event| (event.kind, event.a, event.b)).collect();
    assert_eq!(exits, [body, hero].map(|it| (EventKind::CollisionExit, it, shelf)));
    assert_eq!(game.name(shelf), Ok("Shelf"));
    steps(&mut game, 120);
    assert_near(place(&game, body).y, 0.5, 0.005);
    assert_near(place(&game, hero).y, 0.0, 0.005);
    assert_eq!(
        game.cast_ray([0.0, 9.0, 2.0], [0.0, -1.0, 2.0], &QueryFilter::default()).unwrap().object,
        "Floor"
    );
}

#[test]
fn a_trigger_sees_a_copy_come_and_go() {
    let mut sketch = Sketch::default();
    sketch.add("Zone", Vec3::ZERO, [trigger(cube(20.0))]);
    let mut game = sketch.game();
    let prefab = game.add_prefab(&box_prefab()).unwrap();
    let copy = game.spawn(prefab, WorldPose::at([0.0; 3])).unwrap();
    let seen = |game: &mut Simulation| {
        game.step();
        game.events().map(|event| format!("{:?} {} {}", event.kind, event.a, event.b)).collect::<Vec<_>>()
    };
    assert_eq!(seen(&mut game), ["TriggerEnter Zone Box"]);
    assert_eq!(seen(&mut game), [""; 0]);
    game.despawn(copy).unwrap();
    assert_eq!(seen(&mut game), ["TriggerExit Zone Box"]);
}

#[test]
fn a_spawned_walker_walks_as_one_that_was_in_the_level_does() {
    let start = vec3(3.0, 0.0, -2.0);
    let mut placed = level_floor();
    let fragment = Box::new(Template::Quadruped.fragment(start));
    placed.edit(rigyard::editor::Edit::Insert { fragment, parent: None });
    let (mut placed, mut spawned) = (placed.game(), level_floor().game());
    let prefab = spawned.add_prefab(&asset_of(&Template::Quadruped.fragment(Vec3::ZERO))).unwrap();
    // The rows that the copy gets have had a life before.
    let earlier = spawned.spawn(prefab, WorldPose::at([9.0, 1.0, 9.0])).unwrap();
    steps(&mut spawned, 40);
    spawned.despawn(earlier).unwrap();
    let copy = spawned.spawn(prefab, WorldPose::at(start.into())).unwrap();

    let names = ["Quadruped", "Knee L1", "Knee R2"];
    let (ours, theirs) =
        (names.map(|it| spawned.find_under(copy, it).unwrap()), names.map(|it| placed.find(it).unwrap()));
    for _ in 0..120 {
        for (game, walker) in [(&mut spawned, ours[0]), (&mut placed, theirs[0])] {
            game.drive(walker, Steering::toward([0.6, 0.8])).unwrap();
            game.step();
        }
        ours.iter()
            .zip(theirs)
            .for_each(|(&a, b)| assert_close(place(&spawned, a), place(&placed, b), 0.002));
    }
    assert!(place(&placed, theirs[0]).distance(start) > 1.0);
}

#[test]
fn a_prefab_keeps_its_materials_and_its_joints() {
    let mut prefab = Sketch::default();
    prefab.material().bounce = 0.8;
    prefab.material().bounce_combine = Combine::Maximum;
    prefab.body("Ball", Vec3::Y * 2.5, Shape::sphere(0.5), weighing(1.0));
    let bob = prefab.body("Bob", vec3(4.0, 5.0, 0.0), cube(0.2), weighing(1.0));
    prefab.join(bob, None, Vec3::NEG_X, JointKind::Ball(Default::default()));
    let mut game = level_floor().game();
    let prefab = game.add_prefab(&prefab.asset()).unwrap();
    let copy = game.spawn(prefab, WorldPose::at([10.0, 0.0, 0.0])).unwrap();
    let [ball, bob] = ["Ball", "Bob"].map(|name| game.find_under(copy, name).unwrap());
    steps(&mut game, 45);
    let mut highest = 0.0_f32;
    for _ in 0..50 {
        game.step();
        highest = highest.max(place(&game, ball).y - 0.5);
        assert_near(place(&game, bob).distance(vec3(13.0, 5.0, 0.0)), 1.0, 0.01);
    }
    assert_near(highest, 2.0 * 0.8 * 0.8, 0.08);
}

#[test]
fn spawned_tiles_are_one_floor_with_the_level_s_until_they_go() {
    let (mut sketch, mut tile) = (Sketch::default(), Sketch::default());
    sketch.add("Tile", Vec3::NEG_Y, [collider(cube(2.0))]);
    tile.add("Tile", Vec3::NEG_Y, [collider(cube(2.0))]);
    let sliding = Dynamics { velocity: Vec3::X * 6.0, ..Dynamics::default() };
    sketch.body("Crate", vec3(0.0, 0.25, 0.1), cube(0.5), sliding);
    let mut game = sketch.game();
    let (prefab, block) = (game.add_prefab(&tile.asset()).unwrap(), game.find("Crate").unwrap());
    let copies = [2.0, 4.0].map(|x| game.spawn(prefab, WorldPose::at([x, 0.0, 0.0])).unwrap());
    steps(&mut game, 120);
    assert_close(place(&game, block), vec3(36.0 / (2.0 * 0.6 * GRAVITY), 0.25, 0.1), 0.02);
    copies.into_iter().for_each(|copy| game.despawn(copy).unwrap());
    steps(&mut game, 60);
    assert!(place(&game, block).y < -4.0);
}
