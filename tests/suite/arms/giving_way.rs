//! Limbs with no target, which follow their clips and give way.

use glam::{Vec3, vec3};
use rigyard::editor::Edit;
use rigyard::parts::*;
use rigyard::physics::ik::LimbStatus;
use rigyard::project::{Look, Object};

use super::fixtures::*;
use crate::support::*;

#[test]
fn in_the_open_every_bone_is_exactly_as_the_clip_has_it() {
    for (clip, speed) in [("Walk", 1.4), ("Run", 3.8)] {
        let [mut run, mut plain] = [Figure::armed(), Figure::plain()].map(|mut figure| {
            figure.travel(clip, speed);
            figure.run()
        });
        for tick in 0..90 {
            for bone in ["Hand.L", "Hand.R", "Head", "Foot.L"] {
                assert_eq!(run.bone(tick, bone), plain.bone(tick, bone));
            }
            assert!(run.timeline.frame().limbs.values().all(|limb| limb.status == LimbStatus::Following));
        }
    }
}

/// The arms stay out of a door that the clip would put them through, and are no more abrupt than `abruptness`
/// times the clip.
#[track_caller]
pub fn assert_passes_door(mut figure: Figure, (clip, speed): (&str, f32), width: f32, abruptness: f32) {
    figure.travel(clip, speed);
    let (door, [left, right]) = (figure.passage(width, speed * 1.2, 0.25), figure.arms());
    let mut run = figure.run();
    [left, right].into_iter().for_each(|arm| figure.sketch.settings(arm).avoidance = Avoidance::Off);
    let (mut unguarded, (skin, arms)) = (figure.run(), limb_skin(&run));
    assert!(skin.depth_in(&mut unguarded, 50..=100, &arms, &door) > 0.01, "nothing was in its way");
    assert_out(skin.depth_in(&mut run, 40..=110, &arms, &door));
    let few = super::judge::some(&arms, 40);
    let [[_, change], [_, clips]] = [&mut run, &mut unguarded].map(|run| skin.unrest(run, 0..=140, &few));
    assert!(change < clips * abruptness, "a step changed by {change} m, and the clip's by {clips} m");
    assert!(
        (40..100)
            .any(|tick| [left, right].iter().any(|&arm| run.limb(tick, arm).status == LimbStatus::GivingWay))
    );
    assert_eq!(run.tip(200, left), unguarded.tip(200, left));
}

#[test]
fn swinging_arms_draw_in_for_a_narrow_door_and_go_back_to_their_clip() {
    assert_passes_door(Figure::armed(), ("Walk", 1.4), 0.5, 2.5);
}

#[test]
fn running_arms_do_so_too() {
    assert_passes_door(Figure::armed(), ("Run", 3.8), 0.47, 2.5);
}

#[test]
fn a_door_that_the_shoulders_do_not_fit_does_not_fling_the_arms() {
    let mut figure = Figure::armed();
    figure.travel("Walk", 1.4);
    figure.passage(0.4, 1.5, 0.25);
    let (mut run, [left, _]) = (figure.run(), figure.arms());
    let fastest =
        (0..150).flat_map(|tick| run.limb(tick, left).links).map(|link| link.speed).fold(0.0, f32::max);
    assert!(fastest < 700.0, "a joint turned at {fastest} °/s");
    assert_eq!(run.limb(220, left).status, LimbStatus::Following);
}

#[test]
fn a_sword_stays_out_of_a_corridors_wall() {
    let mut figure = Figure::armed();
    let (hand, id) = (figure.id("Hand.L"), figure.sketch.project.next_id());
    let size = vec3(0.04, 0.015, 0.8);
    let sword = Object {
        parent: Some(hand),
        transform: Transform { rotation: Vec3::Y * 35.0, ..Transform::at(vec3(0.25, -0.05, 0.3)) },
        look: Some(Look::Blockout(Blockout { piece: Piece::Box(Block { size }), ..Blockout::default() })),
        parts: vec![collider(Shape::cuboid(size))],
        ..Object::new(id, "Sword")
    };
    figure.edit(|_| Edit::Add(vec![sword]));
    figure.travel("Walk", 1.4);
    let (walls, [left, _]) = (figure.passage(0.8, 3.2, 3.0), figure.arms());
    let depth = |figure: &Figure| {
        let mut run = figure.run();
        let (skin, mut held) = limb_skin(&run);
        held.extend(skin.on(&run, &[id]));
        skin.depth_in(&mut run, (20..=180).step_by(2), &held, &walls)
    };
    assert_out(depth(&figure));
    figure.sketch.settings(left).avoidance = Avoidance::Off;
    assert!(depth(&figure) > 0.05, "nothing was in its way");
}

#[test]
fn with_no_weight_a_limb_is_off_unless_it_guards_its_clip() {
    let mut figure = Figure::armed();
    let [left, _] = figure.arms();
    let hand = figure.run().tip(0, left);
    let post = figure.block(hand + Vec3::X * 0.05, vec3(0.1, 0.2, 0.4));
    figure.sketch.settings(left).weight = 0.0;
    let mut run = figure.run();
    let (skin, arms) = limb_skin(&run);
    assert_out(skin.depth_in(&mut run, 30..=40, &arms, &[post]));
    assert_calm(&mut run, left, 40..=200);
    figure.sketch.settings(left).guard_clip = false;
    assert_eq!(figure.run().bone(40, "Hand.L"), Figure::plain().run().bone(40, "Hand.L"));
}
