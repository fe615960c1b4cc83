//! Planning while obstacles, the base and other limbs move.

use glam::{Quat, Vec3, vec3};
use parry3d::shape::Segment;
use rigyard::geometry::Pose;
use rigyard::parts::*;
use rigyard::physics::ik::{Blocker, LimbStatus, LinkCapsule, OtherLink};

use super::judge::{self, MAX_DEPTH};
use super::trial::*;
use crate::support::{Run, Sketch, assert_close, collider};

/// A box that sets off at once, and stops at the end of its way.
fn travelling(from: Vec3, way: Vec3, speed: f32, size: Vec3) -> Run {
    let route = Route { waypoints: vec![way], speed, wait: 0.0, repeat: Repeat::Once, ease: false };
    let body = Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }));
    let mut sketch = Sketch::default();
    sketch.add("Box", from, [body, collider(Shape::cuboid(size))]);
    sketch.run()
}

/// Steps with the base moved, and holds every link to being clear between the ticks too. `moved` is
/// how far the obstacles went in the tick, which is judged as the base going the other way.
#[track_caller]
fn step_moving(trial: &mut Trial, base: Pose, moved: Vec3, target: Vec3) -> LimbStatus {
    let (from, before) = (std::mem::replace(&mut trial.base, base), trial.pose.clone());
    let status = trial.step(target).status;
    for share in (1..=8).map(|part| part as f32 / 8.0) {
        let place = (from.translation + moved).lerp(base.translation, share);
        let base = Pose::from_parts(place, from.rotation.slerp(base.rotation, share));
        let gap = trial.arm.gap(
            &trial.world,
            &trial.arm.points(&base, &judge::blend(&before, &trial.pose, share)),
            0.0,
        );
        assert!(gap >= -MAX_DEPTH, "a link was {} m inside", -gap);
    }
    status
}

fn step_beside(trial: &mut Trial, run: &mut Run, target: Vec3) -> LimbStatus {
    let before = run.timeline.frame().bodies[0].pose.translation;
    run.timeline.step();
    trial.world = run.timeline.world().collision().clone();
    step_moving(trial, trial.base, run.timeline.frame().bodies[0].pose.translation - before, target)
}

#[test]
fn the_elbow_gives_way_to_a_moving_obstacle_while_the_tip_stays() {
    // At 6 m/s the bar goes farther in a tick than a link is thick.
    for speed in [0.5, 6.0] {
        let mut run = travelling(vec3(0.5, 0.4, -0.6), Vec3::Z * 0.8, speed, vec3(0.6, 0.3, 0.02));
        let mut trial = Trial::new(free_arm(3), Avoidance::default()).from(bent(&[60.0, -60.0, -60.0]));
        for _ in 0..150 {
            step_beside(&mut trial, &mut run, Vec3::X);
            assert!(trial.gap() > 0.0);
        }
        assert!(trial.points()[1].z > 0.05, "the bar never pushed it");
        assert_close(trial.tip(), Vec3::X, 0.001);
    }
}

#[test]
fn a_blocked_limb_goes_on_when_the_door_has_opened() {
    let mut run = travelling(Vec3::X * 0.8, Vec3::Z * 6.0, 1.5, vec3(0.04, 8.0, 8.0));
    let mut trial = Trial::new(free_arm(4), Avoidance::default()).from(arch());
    let statuses: Vec<_> = (0..240).map(|_| step_beside(&mut trial, &mut run, Vec3::X * 1.1)).collect();
    assert_eq!((statuses[50], statuses[239]), (LimbStatus::Blocked, LimbStatus::Reached));
    assert_close(trial.tip(), Vec3::X * 1.1, 0.001);
}

#[test]
fn a_base_that_runs_at_a_wall_folds_the_limb_against_it() {
    for speed in [0.5, 5.0] {
        for wall in plates(200.0) {
            let mut trial = Trial::new(free_arm(4), Avoidance::default()).from(arch()).among([wall]);
            for tick in 0..90 {
                let base = Pose::from_translation(Vec3::X * (tick as f32 * DT * speed).min(0.6));
                step_moving(&mut trial, base, Vec3::ZERO, base.transform_point(Vec3::X * 0.5));
            }
            assert!(trial.points().iter().all(|point| point.x < 0.8));
        }
    }
}

#[test]
fn it_reaches_round_a_plate_from_a_base_that_bobs_and_sways() {
    let mut trial =
        Trial::new(free_arm(4), Avoidance::default()).from(arch()).among(plates(0.4).into_iter().take(1));
    for tick in 0..300 {
        let phase = tick as f32 * 0.1;
        let base =
            Pose::from_parts(Vec3::Y * phase.sin() * 0.08, Quat::from_rotation_y((phase * 0.5).sin() * 0.2));
        step_moving(&mut trial, base, Vec3::ZERO, Vec3::X * 1.1);
        if tick >= 120 {
            assert_close(trial.tip(), Vec3::X * 1.1, 0.001);
        }
    }
}

#[test]
fn it_follows_a_target_that_goes_round_behind_a_plate() {
    let mut trial =
        Trial::new(free_arm(4), Avoidance::default()).from(arch()).among(plates(0.4).into_iter().take(1));
    let target = |tick: usize| Vec3::X * 0.8 + Quat::from_rotation_y(tick as f32 * 0.02) * Vec3::X * -0.4;
    let on_target = (0..640).filter(|&tick| {
        trial.step_clear(target(tick));
        trial.tip().distance(target(tick)) < 0.001
    });
    assert!(on_target.count() > 400);
}

fn links_of(trial: &Trial, before: &[Quat], limb: u32) -> Vec<OtherLink> {
    let (before, now) = (trial.arm.points(&trial.base, before), trial.points());
    OtherLink::along(ObjectId(limb.into()), std::iter::repeat(RADIUS), [&before, &now]).collect()
}

#[test]
fn two_limbs_cross_over_without_touching() {
    let gap_while_crossing = |avoidance: Avoidance| {
        let sides = [1.0, -1.0];
        let mut trials = sides.map(|side| {
            let trial = Trial::new(free_arm(3), avoidance.clone()).from(bent(&[40.0, -40.0, -40.0]));
            Trial { base: Pose::from_translation(Vec3::Z * side * 0.25), ..trial }
        });
        let (targets, mut least) = (sides.map(|side| vec3(1.0, 0.0, side * -0.4)), f32::MAX);
        for _ in 0..180 {
            let before = trials.each_ref().map(|trial| trial.pose.clone());
            for own in 0..2 {
                trials[own].others = links_of(&trials[1 - own], &before[1 - own], 1 - own as u32);
                trials[own].step(targets[own]);
            }
            for share in [0.25, 0.5, 0.75, 1.0] {
                let [first, second] = [0, 1].map(|own| {
                    let trial = &trials[own];
                    let points =
                        trial.arm.points(&trial.base, &judge::blend(&before[own], &trial.pose, share));
                    points.windows(2).map(|ends| Segment::new(ends[0], ends[1])).collect::<Vec<_>>()
                });
                let gaps =
                    first.iter().flat_map(|a| second.iter().map(|b| judge::between(a, b) - 2.0 * RADIUS));
                least = gaps.fold(least, f32::min);
            }
        }
        trials.iter().zip(targets).for_each(|(trial, target)| assert_close(trial.tip(), target, 0.001));
        least
    };
    assert!(gap_while_crossing(Avoidance::Off) < -0.05);
    let gap = gap_while_crossing(Avoidance::default());
    assert!(gap > -MAX_DEPTH, "they overlapped by {} m", -gap);
}

#[test]
fn a_limb_that_lies_on_the_target_takes_the_blame() {
    let mut trial = Trial::new(free_arm(3), Avoidance::default()).from(bent(&[80.0, -80.0, -80.0]));
    let capsule = LinkCapsule { ends: [vec3(1.0, 0.0, -1.0), vec3(1.0, 0.0, 1.0)], radius: 0.05 };
    trial.others = vec![OtherLink { limb: ObjectId(7), capsule, earlier: None }];
    let report = trial.settle(Vec3::X * 0.95);
    assert_eq!((report.status, report.blocker), (LimbStatus::Blocked, Some(Blocker::Limb(ObjectId(7)))));
}
