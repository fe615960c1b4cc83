//! Clips and poses that a game chooses.

use glam::{Quat, vec3};
use rigyard::{BonePose, Playback, QueryFilter, SimulationError};
use tempfile::TempDir;

use super::*;
use crate::rigs::fixtures::{INSTANCE, about_z, playing, tube};

/// A tube on three bones. "Left" and "Right" hold its middle bone at ±60° about Z, and "Sweep" turns that from 0 to
/// 90° in a second.
pub fn bendy_tube() -> (TempDir, Sketch) {
    let mut file = tube();
    for (name, [from, to]) in [("Left", [60.0, 60.0]), ("Right", [-60.0, -60.0]), ("Sweep", [0.0, 90.0])] {
        file.clip(name, (2, "rotation"), "LINEAR", &[0.0, 1.0], [about_z(from), about_z(to)].as_flattened());
    }
    let (folder, mut sketch) = file.sketch();
    sketch.object(INSTANCE).name = "Tube".into();
    (folder, sketch)
}

/// How far the tube's middle bone is turned, in degrees, by where the last one is.
fn bend(game: &Simulation) -> f32 {
    let link = place(game, game.find("Bone 2").unwrap()) - Vec3::Y;
    assert_near(link.length(), 1.0, 1e-4);
    (-link.x).atan2(link.y).to_degrees()
}

pub fn bent_pose(game: &Simulation, model: Handle, degrees: f32) -> Vec<BonePose> {
    let bent = |bone: rigyard::BoneInfo| match bone.name {
        "Bone 1" => BonePose { rotation: about_z(degrees), ..bone.rest },
        _ => bone.rest,
    };
    game.bones(model).unwrap().map(bent).collect()
}

#[test]
fn a_clip_plays_at_its_speed_from_its_start_and_loops_or_holds() {
    let (_folder, sketch) = bendy_tube();
    let mut game = sketch.game();
    let tube = game.find("Tube").unwrap();
    let at_once = || Playback::default().fade(0.0);
    for (playback, ticks, degrees) in [
        (at_once(), 30, 45.0),
        (at_once(), 80, 30.0),
        (at_once().once(), 80, 90.0),
        (at_once().speed(0.5).start(0.25), 30, 45.0),
        (at_once().speed(-1.0), 20, 60.0),
    ] {
        game.play_clip(tube, "Sweep", playback).unwrap();
        steps(&mut game, ticks);
        assert_near(bend(&game), degrees, 0.05);
    }
}

#[test]
fn a_cross_fade_is_half_way_at_half_time_and_never_jumps_when_it_is_interrupted() {
    let (_folder, mut sketch) = bendy_tube();
    sketch.animate(playing("Left"));
    let mut game = sketch.game();
    let tube = game.find("Tube").unwrap();
    game.play_clip(tube, "Right", Playback::default().fade(1.0)).unwrap();
    steps(&mut game, 30);
    assert_near(bend(&game), 0.0, 0.1);

    let mut last = bend(&game);
    for tick in 0..200 {
        if tick < 100 && tick % 7 == 0 {
            game.play_clip(tube, ["Left", "Right"][tick / 7 % 2], Playback::default().fade(0.5)).unwrap();
        } else if tick == 100 {
            game.stop_clip(tube, 0.5).unwrap();
        }
        game.step();
        // An eased fade of 120° in 30 ticks has a top speed of 6° a tick.
        assert_near(bend(&game), last, 6.5);
        last = bend(&game);
    }
    assert_near(last, 60.0, 0.01);
}

#[test]
fn a_handed_in_pose_shows_holds_and_fades_into_a_clip() {
    let (_folder, sketch) = bendy_tube();
    let mut game = sketch.game();
    let tube = game.find("Tube").unwrap();
    let pose = bent_pose(&game, tube, 20.0);
    game.set_pose(tube, &pose).unwrap();
    steps(&mut game, 5);
    assert_near(bend(&game), 20.0, 0.01);
    let mut read = vec![BonePose::default(); pose.len()];
    game.bone_poses(tube, 1.0, &mut read).unwrap();
    for (read, given) in read.iter().zip(&pose) {
        assert_close(read.translation.into(), given.translation.into(), 1e-4);
        assert!(Quat::from_array(read.rotation).abs_diff_eq(Quat::from_array(given.rotation), 1e-4));
    }
    game.play_clip(tube, "Left", Playback::default().fade(1.0)).unwrap();
    steps(&mut game, 30);
    assert_near(bend(&game), 40.0, 0.1);
}

#[test]
fn a_limb_bends_the_pose_that_is_handed_in() {
    let (_folder, mut sketch) = bendy_tube();
    let limb = sketch.new_limb("Bone 1", "Bone 2");
    sketch.object(limb).name = "Reach".into();
    sketch.settings(limb).tip_offset = Vec3::ZERO;
    let mut game = sketch.game();
    let [tube, limb, tip] = ["Tube", "Reach", "Bone 2"].map(|name| game.find(name).unwrap());
    let moved = |bone: rigyard::BoneInfo| match bone.name {
        "Bone 0" => BonePose { translation: [2.0, 0.0, 0.0], ..bone.rest },
        _ => bone.rest,
    };
    let pose: Vec<_> = game.bones(tube).unwrap().map(moved).collect();
    game.set_pose(tube, &pose).unwrap();
    game.aim(limb, [2.0, 1.8, 0.6]).unwrap();
    steps(&mut game, 90);
    assert_close(place(&game, tip), vec3(2.0, 1.8, 0.6), 0.002);
}

#[test]
fn a_bones_collider_follows_any_clip_or_the_clip_is_refused() {
    let (_folder, mut sketch) = bendy_tube();
    sketch.give("Bone 2", collider(Shape::sphere(0.25)));
    let mut pinned = sketch.game();
    let refusal = pinned.play_clip(pinned.find("Tube").unwrap(), "Left", Playback::default());
    assert!(matches!(refusal, Err(SimulationError::PinnedBone { .. })), "{refusal:?}");

    sketch.animate(Animator { any_pose: true, speed: 0.0, ..playing("Sweep") });
    let mut game = sketch.game();
    game.play_clip(game.find("Tube").unwrap(), "Right", Playback::default()).unwrap();
    steps(&mut game, 30);
    let x = 60_f32.to_radians().sin();
    let hit = game.cast_ray([x, 1.5, 5.0], [x, 1.5, 0.0], &QueryFilter::default()).unwrap();
    assert_near(hit.distance, 4.75, 1e-3);
}

#[test]
fn clip_takes_on_the_timeline_are_the_same_after_a_rewind() {
    let (_folder, mut sketch) = bendy_tube();
    let play = PlayClip { clip: "Sweep".into(), fade: 0.5, ..PlayClip::default() };
    sketch.input(10, INSTANCE, Input::PlayClip(play));
    sketch.input(55, INSTANCE, Input::StopClip(StopClip { fade: 0.5 }));
    let mut run = sketch.run();
    let straight: Vec<_> = (0..100).map(|tick| run.joint(tick, "Bone 2")).collect();
    assert_close(straight[50], vec3(-(0.75_f32.sqrt()), 1.5, 0.0), 1e-3);
    assert_close(straight[99], Vec3::Y * 2.0, 1e-5);
    (0..100).rev().for_each(|tick| assert_eq!(run.joint(tick, "Bone 2"), straight[tick as usize]));
}
