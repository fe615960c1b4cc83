//! Reaching with the whole body.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::ik::LimbStatus;

use super::fixtures::*;
use super::judge::{Skin, some};
use crate::rigs::fixtures::INSTANCE;
use crate::support::*;

const ARRIVED: f32 = 1e-3;
/// Out of the arms' own reach, by the knees.
const LOW: [Vec3; 2] = [vec3(0.28, 0.45, 0.5), vec3(-0.28, 0.45, 0.5)];

#[test]
fn a_hand_goes_into_a_shelf_and_comes_back_without_touching_it() {
    let mut figure = Figure::armed();
    let ([left, _], shelf) = (figure.arms(), figure.shelf());
    figure.aim(10, left, IN_SHELF);
    figure.sketch.input(110, left, Input::Release);
    let mut run = figure.run();
    let (skin, arms) = limb_skin(&run);
    assert_out(skin.depth_in(&mut run, 0..=200, &arms, &shelf));
    assert_eq!(run.limb(110, left).status, LimbStatus::Reached);
    assert_close(run.tip(110, left), IN_SHELF, ARRIVED);
    assert_eq!(run.bone(300, "Hand.L"), Figure::plain().run().bone(300, "Hand.L"));

    figure.sketch.settings(left).avoidance = Avoidance::Off;
    assert!(skin.depth_in(&mut figure.run(), 0..=60, &arms, &shelf) > 0.01, "nothing was in its way");
}

#[test]
fn a_reach_eases_in_and_out() {
    let speeds = |ease: f32| {
        let mut figure = Figure::armed();
        let [left, _] = figure.arms();
        figure.sketch.settings(left).ease = ease;
        figure.aim(0, left, vec3(0.25, 1.3, 0.42));
        let mut run = figure.run();
        let tips: Vec<_> = (0..=90).map(|tick| run.tip(tick, left)).collect();
        assert_close(tips[90], vec3(0.25, 1.3, 0.42), ARRIVED);
        tips.windows(2).map(|two| two[0].distance(two[1]) * 60.0).collect::<Vec<_>>()
    };
    let sharpest = |speeds: &[f32]| {
        let peak = speeds.iter().copied().fold(0.0, f32::max);
        speeds.windows(2).map(|two| (two[1] - two[0]).abs()).fold(speeds[0], f32::max) / peak
    };
    assert!(sharpest(&speeds(0.25)) < 0.25, "{:?}", speeds(0.25));
    assert!(sharpest(&speeds(0.0)) > 0.5);
}

#[test]
fn a_partial_weight_stays_clear_and_so_does_a_fade() {
    let mut figure = Figure::armed();
    let ([left, _], shelf) = (figure.arms(), figure.shelf());
    figure.aim(0, left, IN_SHELF);
    for (tick, weight) in [(80, 0.75), (120, 0.5), (160, 0.0)] {
        figure.sketch.input(tick, left, Input::SetWeight(SetWeight { weight, fade: 0.3 }));
    }
    let mut run = figure.run();
    let (skin, arms) = limb_skin(&run);
    assert_out(skin.depth_in(&mut run, (60..=260).step_by(2), &arms, &shelf));
    assert_eq!(run.limb(300, left).status, LimbStatus::Following);

    figure.sketch.settings(left).avoidance = Avoidance::Off;
    assert!(skin.depth_in(&mut figure.run(), 80..=160, &arms, &shelf) > 0.01, "nothing was in its way");
}

#[test]
fn two_hands_reach_low_while_the_feet_stay_put() {
    let mut figure = Figure::armed();
    let arms = figure.arms();
    arms.into_iter().zip(LOW).for_each(|(arm, target)| figure.aim(0, arm, target));
    let (mut run, mut plain) = (figure.run(), Figure::plain().run());
    let skin = Skin::of(&run, INSTANCE);
    let soles = some(&skin.under(&run, figure.id("Toe.L")), 20);
    for tick in (0..=150).step_by(5) {
        let pairs = skin.posed(&mut run, tick, &soles).into_iter().zip(skin.posed(&mut plain, tick, &soles));
        pairs.for_each(|(reaching, idle)| assert_close(reaching, idle, 1e-4));
        assert_close(run.joint(tick, "Foot.R"), plain.joint(tick, "Foot.R"), 1e-4);
        for [upper, lower] in [["Thigh.L", "Shin.L"], ["Shin.L", "Foot.L"], ["Hips", "Thigh.L"]] {
            let length = |run: &mut Run| run.joint(tick, upper).distance(run.joint(tick, lower));
            assert_near(length(&mut run), length(&mut plain), 1e-4);
        }
    }
    arms.into_iter().zip(LOW).for_each(|(arm, target)| assert_close(run.tip(150, arm), target, ARRIVED));
    assert!(run.joint(150, "Hips").y < plain.joint(150, "Hips").y - 0.1);
    assert!(run.joint(150, "Shin.L").z > plain.joint(150, "Shin.L").z + 0.1, "the knee bent backward");
}

#[test]
fn each_part_of_the_body_helps_only_as_far_as_its_weight_allows() {
    let mut plain = Figure::plain().run();
    let mut reach = |[shoulders, spine, hips]: [f32; 3]| {
        let mut figure = Figure::armed();
        let [left, _] = figure.arms();
        *figure.body() = BodyReach { shoulders, spine, hips, ..BodyReach::default() };
        figure.sketch.settings(left).avoidance = Avoidance::Off;
        figure.aim(0, left, vec3(0.2, 1.0, 1.3));
        let mut run = figure.run();
        let moved =
            ["UpperArm.L", "Neck", "Hips"].map(|it| run.joint(90, it).distance(plain.joint(90, it)) > 1e-4);
        (run.limb(90, left).tip_error, moved)
    };
    let weights = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 0.3, 0.0], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0]];
    let [none, shoulder, some_spine, spine, all] = weights.map(&mut reach);
    assert_eq!(
        [none.1, shoulder.1, spine.1, all.1],
        [[false; 3], [true, false, false], [true, true, false], [true; 3]]
    );
    let errors = [none, shoulder, some_spine, spine, all].map(|it| it.0);
    assert!(errors.windows(2).all(|two| two[1] < two[0] - 0.02), "{errors:?}");
}

#[test]
fn the_body_leaves_what_is_at_hand_to_the_arm() {
    let mut figure = Figure::armed();
    let [left, _] = figure.arms();
    figure.aim(0, left, vec3(0.2, 1.2, 0.38));
    assert_eq!(figure.run().bone(60, "Clavicle.L"), Figure::plain().run().bone(60, "Clavicle.L"));
}

#[test]
fn a_body_that_leans_keeps_its_head_out_of_a_cupboard() {
    let mut figure = Figure::armed();
    let [left, _] = figure.arms();
    let cupboard = figure.block(vec3(0.0, 1.7, 0.55), vec3(2.0, 0.6, 0.6));
    figure.aim(0, left, vec3(0.2, 1.2, 0.9));
    let depth = |figure: &Figure| {
        let mut run = figure.run();
        let skin = Skin::of(&run, INSTANCE);
        let head = some(&skin.on(&run, &[figure.id("Head")]), 300);
        skin.depth_in(&mut run, (0..=120).step_by(3), &head, &[cupboard])
    };
    assert_out(depth(&figure));
    figure.sketch.settings(left).avoidance = Avoidance::Off;
    assert!(depth(&figure) > 0.03, "nothing was in its way");
}

#[test]
fn an_arm_that_reaches_across_goes_round_its_chest() {
    let mut figure = Figure::armed();
    let [left, _] = figure.arms();
    figure.aim(0, left, vec3(-0.25, 1.2, -0.02));
    let depth = |figure: &Figure| {
        let mut run = figure.run();
        let (skin, scene) = (Skin::of(&run, INSTANCE), &run.scene);
        let spine = scene.lineage(id_of(scene, "Neck")).skip(1).take(4).map(|node| node.object.id);
        let torso = skin.on(&run, &spine.collect::<Vec<_>>());
        let forearm = some(&skin.under(&run, figure.id("Forearm.L")), 60);
        skin.depth_under(&mut run, (10..=100).step_by(10), &forearm, &torso)
    };
    assert_out(depth(&figure));
    figure.sketch.settings(left).avoidance = Avoidance::Off;
    assert!(depth(&figure) > 0.01, "nothing was in its way");
}

#[test]
fn a_preview_leans_the_body_as_the_run_will() {
    let mut figure = Figure::armed();
    let [left, _] = figure.arms();
    figure.sketch.settings(left).target = LimbTarget::Origin;
    let run = figure.run();
    let preview = run.timeline.moment().preview_limbs(&[(left, LOW[0])]).unwrap();
    assert_close(preview.limbs[0].tip.translation, LOW[0], ARRIVED);
}

#[test]
fn a_whole_body_reach_is_the_same_after_a_rewind() {
    let mut figure = Figure::armed();
    let ([left, right], _) = (figure.arms(), figure.shelf());
    figure.aim(5, left, IN_SHELF);
    figure.aim(20, right, LOW[1]);
    figure.sketch.input(70, left, Input::Release);
    let mut run = figure.run();
    let mut hash_at = |tick| {
        run.timeline.seek(tick);
        run.timeline.frame().state_hash()
    };
    let straight: Vec<_> = (0..=100).map(&mut hash_at).collect();
    [99, 35, 0, 75].into_iter().for_each(|tick| assert_eq!(hash_at(tick), straight[tick as usize]));
}
