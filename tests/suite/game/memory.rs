//! What a game with no history asks of the allocator.

use glam::vec3;
use rigyard::editor::Template;
use rigyard::{BonePose, Playback, SoftVertices, Steering, WorldPose};

use super::clips::{bendy_tube, bent_pose};
use super::*;
use crate::counting::{allocations_in, live_bytes};
use crate::soft::fixtures::{FLAT, sheet};

#[test]
fn a_steady_tick_of_characters_limbs_and_walkers_allocates_nothing() {
    let (_folder, tube) = bendy_tube();
    let mut game = Simulation::new(&example("level"), History::Off);
    let mut spawn = |asset: &Asset, position| {
        let prefab = game.add_prefab(asset).unwrap();
        game.spawn(prefab, WorldPose::at(position)).unwrap()
    };
    let [scarab, biped, tube] = [
        spawn(&example("scarab"), [2.0, 0.0, 2.0]),
        spawn(&asset_of(&Template::Biped.fragment(Vec3::ZERO)), [3.0, 0.0, -2.0]),
        spawn(&tube.asset(), [-5.0, 0.0, -4.5]),
    ];
    let [hero, arm, reach] = ["Hero", "Arm", "Reach"].map(|name| game.find(name).unwrap());
    let driven = [hero, game.find_under(scarab, "Scarab").unwrap(), game.find_under(biped, "Biped").unwrap()];
    let pose = bent_pose(&game, tube, 30.0);
    let mut skin = vec![[0.0; 16]; game.joint_count(arm).unwrap()];
    let mut bones = vec![BonePose::default(); game.bones(arm).unwrap().count()];
    game.play_clip(arm, "Grip", Playback::default()).unwrap();

    let mut lap = || {
        for tick in 0..120 {
            let (sine, cosine) = (tick as f32 / 120.0 * std::f32::consts::TAU).sin_cos();
            driven
                .iter()
                .for_each(|&it| game.drive(it, Steering::toward([0.5 * sine, 0.5 * cosine])).unwrap());
            game.aim(reach, [-0.4 + 0.2 * sine, 0.8, -2.3]).unwrap();
            game.set_pose(tube, &pose).unwrap();
            game.step();
            game.skin_matrices(arm, 0.5, &mut skin).unwrap();
            game.bone_poses(arm, 0.5, &mut bones).unwrap();
            assert!(game.contacts().count() + game.tick_events().count() + game.objects().count() >= 3);
            assert!(
                game.statuses(driven[1]).unwrap().count() == 3 && game.signal(reach, "tip_error").is_ok()
            );
        }
    };
    (0..3).for_each(|_| lap());
    assert_eq!(allocations_in(lap), 0);
}

#[test]
fn reading_a_soft_body_again_allocates_nothing() {
    let mut sketch = Sketch::default();
    sketch.soft(Vec3::ZERO, FLAT, sheet(1.0, 5), SoftBody::default());
    let (mut game, mut vertices) = (sketch.game(), SoftVertices::default());
    let cloth = game.find("Soft").unwrap();
    game.soft_vertices(cloth, 1.0, &mut vertices).unwrap();
    game.step();
    assert_eq!(allocations_in(|| game.soft_vertices(cloth, 0.5, &mut vertices).unwrap()), 0);
}

#[test]
fn memory_is_flat_while_copies_come_and_go() {
    let (mut level, mut prefab) = (level_floor(), Sketch::default());
    level.add("Zone", Vec3::ZERO, [trigger(cube(20.0))]);
    prefab.body("Box", Vec3::Y * 0.6, cube(1.0), weighing(1.0));
    prefab.add("Hero", Vec3::X * 2.0, [hero()]);
    prefab.add("Wall", Vec3::NEG_X * 2.0, [collider(cube(1.0))]);
    let chain = prefab.chain("Joint", &[Vec3::Y * 3.0, Vec3::Y * 4.0, vec3(1.0, 4.0, 0.0)]);
    prefab.limb("Reach", &chain, vec3(1.0, 3.5, 0.0));
    let mut game = level.game();
    let (prefab, mut events) = (game.add_prefab(&prefab.asset()).unwrap(), 0);
    let mut bytes_after = |lives| {
        for _ in 0..lives {
            let copy = game.spawn(prefab, WorldPose::at([0.0; 3])).unwrap();
            for _ in 0..12 {
                game.step();
                events += game.tick_events().count();
            }
            game.despawn(copy).unwrap();
        }
        live_bytes()
    };
    // Hash maps take some hundreds of lives to reach their final size.
    let (settled, later) = (bytes_after(400), bytes_after(1000));
    assert!(later - settled < 1000, "a thousand lives left {} bytes", later - settled);
    assert!(events > 4000);
}
