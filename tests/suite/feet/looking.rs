//! Look-at, measured from the bones' turns against the rest pose.

use glam::{Quat, Vec3, vec3};
use rigyard::analysis::problems;
use rigyard::editor::rigging::Addition;
use rigyard::parts::*;

use super::fixtures::{HERO, Stage};
use super::placing::game_of;
use crate::support::*;

/// A humanoid at rest that looks at a point, from the level of its head.
fn looking(from_head: Vec3) -> (Stage, ObjectId, Rig) {
    let mut stage = Stage::humanoid();
    let look = stage.add(Addition::Look);
    let rig = stage.sketch.object(HERO).parts.iter().find_map(Part::rig).unwrap().clone();
    let head = stage.scene().node(rig.head.unwrap()).unwrap().world_from_object.translation;
    stage.sketch.object(look).transform.position = Vec3::from(head) + from_head;
    (stage, look, rig)
}

/// A bone's turn from rest, and its joint.
fn turn(run: &mut Run, tick: Tick, bone: ObjectId) -> (Quat, Vec3) {
    run.timeline.seek(tick);
    let node = run.scene.node(bone).unwrap();
    let now = run.timeline.frame().bone(node.bone.unwrap());
    ((now * node.world_from_object.inverse()).to_scale_rotation_translation().1, now.translation.into())
}

fn yaw(run: &mut Run, tick: Tick, bone: ObjectId) -> f32 {
    let front = turn(run, tick, bone).0 * Vec3::Z;
    front.x.atan2(front.z).to_degrees()
}

fn at_yaw(degrees: f32) -> Vec3 {
    Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * 20.0
}

#[test]
fn the_face_points_at_the_target_with_the_head_level_while_a_clip_plays() {
    for offset in [vec3(1.0, 0.5, 1.0), vec3(-2.0, -1.0, 0.8), vec3(0.2, -0.5, 0.9)] {
        let (mut stage, look, rig) = looking(offset);
        stage
            .sketch
            .object(HERO)
            .parts
            .push(Part::Animator(Animator { clip: "Walk".into(), ..Animator::default() }));
        let (target, mut run) = (stage.sketch.object(look).transform.position, stage.run());
        for tick in [0, 20, 45] {
            let (turn, head) = turn(&mut run, tick, rig.head.unwrap());
            assert!((turn * Vec3::Z).angle_between(target - head).to_degrees() < 2.0, "{offset} at {tick}");
            assert!((turn * Vec3::X).y.abs() < 0.12, "{offset} at {tick}");
        }
    }
}

#[test]
fn the_turn_is_shared_along_the_spine_and_the_neck() {
    let (stage, _, rig) = looking(at_yaw(60.0));
    let (mut run, LookAt { spine, neck, .. }) = (stage.run(), LookAt::default());
    let last = |bones: &[ObjectId]| bones[bones.len() - 1];
    let yaws = [rig.hips.unwrap(), last(&rig.spine), last(&rig.neck), rig.head.unwrap()]
        .map(|it| yaw(&mut run, 5, it));
    for (yaw, share) in yaws.into_iter().zip([0.0, spine, spine + (1.0 - spine) * neck, 1.0]) {
        assert_near(yaw, 60.0 * share, 0.3);
    }
}

#[test]
fn it_stops_at_its_limits_and_gives_up_on_what_is_behind() {
    for (round, wanted) in [(110.0, 85.0), (-110.0, -85.0), (170.0, 0.0)] {
        let (stage, _, rig) = looking(at_yaw(round));
        assert_near(yaw(&mut stage.run(), 5, rig.head.unwrap()), wanted, 0.5);
    }
    let (stage, _, rig) = looking(vec3(0.0, 20.0, 2.0));
    assert_near((turn(&mut stage.run(), 5, rig.head.unwrap()).0 * Vec3::Z).y.asin().to_degrees(), 45.0, 0.5);
}

#[test]
fn it_eases_to_a_new_target_as_a_critically_damped_spring_and_rewinds() {
    let (mut stage, look, rig) = looking(at_yaw(0.0));
    let target = stage.sketch.object(look).transform.position - at_yaw(0.0) + at_yaw(60.0);
    stage.sketch.input(
        10,
        look,
        Input::Grab(Grab { point: Vec3::ZERO, targets: [target].into_iter().collect() }),
    );
    stage.sketch.input(100, look, Input::SetWeight(SetWeight { weight: 0.5, fade: 0.1 }));
    let mut run = stage.run();
    for ticks in [1, 3, 6, 12, 40] {
        let time = ticks as f32 / 60.0 * 2.0 / LookAt::default().smoothing;
        assert_near(
            yaw(&mut run, 10 + ticks, rig.head.unwrap()),
            60.0 * (1.0 - (1.0 + time) * (-time).exp()),
            0.3,
        );
    }

    assert_near(yaw(&mut run, 110, rig.head.unwrap()), 30.0, 2.5);
    let hash = run.timeline.frame().state_hash();
    run.timeline.seek(15);
    run.timeline.seek(110);
    assert_eq!(run.timeline.frame().state_hash(), hash);
}

#[test]
fn a_target_that_passes_behind_never_whips_the_head_round() {
    let (mut stage, look, rig) = looking(at_yaw(0.0));
    let head = stage.sketch.object(look).transform.position - at_yaw(0.0);
    let targets = (0..240).map(|tick| head + at_yaw(tick as f32 * 1.5)).collect();
    stage.sketch.input(0, look, Input::Grab(Grab { point: Vec3::ZERO, targets }));
    let mut run = stage.run();
    let yaws: Vec<_> = (0..240).map(|tick| yaw(&mut run, tick, rig.head.unwrap())).collect();
    assert!(yaws.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 6.0), "{yaws:?}");
    assert!(yaws[85] > 80.0 && yaws[145].abs() < 3.0 && yaws[190] < -70.0, "{yaws:?}");
}

#[test]
fn a_game_aims_fades_and_releases_it() {
    let mut game = game_of(&looking(at_yaw(0.0)).0.sketch.project).0;
    let look = game.find("Look at").unwrap();
    let mut error_after = |ticks, command: &dyn Fn(&mut rigyard::Simulation)| {
        command(&mut game);
        (0..ticks).for_each(|_| game.step());
        game.signal(look, "look_error").unwrap().unwrap()
    };
    assert!(error_after(1, &|game| game.aim(look, [20.0, 1.6, 20.0]).unwrap()) > 40.0);
    assert!(error_after(60, &|_| {}) < 0.2);
    assert_near(error_after(1, &|game| game.set_weight(look, 0.0, 0.0).unwrap()), 45.0, 0.5);
    assert!(error_after(1, &|game| game.release(look).unwrap()) < 0.2);
}

#[test]
fn a_rig_with_no_head_says_so() {
    let mut stage = looking(Vec3::Z).0;
    stage.sketch.object(HERO).parts.iter_mut().for_each(|it| {
        if let Part::Rig(rig) = it {
            rig.head = None
        }
    });
    let scene = stage.scene();
    assert_mentions(
        &problems::in_scene(&scene)[0].text,
        &["\"Look at\" turns no head", "marked as its head"],
    );
    assert_mentions(&Addition::Look.edit(&scene, HERO).unwrap_err(), &["cannot look", "marked as its head"]);
}
