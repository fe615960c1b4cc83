//! Reaching with nothing in the way.

use glam::{Quat, Vec3, vec3};
use rigyard::geometry::Pose;
use rigyard::parts::*;
use rigyard::physics::ik::{Blocker, LimbState, LimbStatus, Limit};

use super::judge::Dice;
use super::trial::*;
use crate::support::{assert_close, assert_near};

/// Each bone's rotation in the base's axes.
fn bones(pose: &[Quat]) -> Vec<Quat> {
    let compose = |parent: &mut Quat, local: &Quat| {
        *parent *= *local;
        Some(*parent)
    };
    pose.iter().scan(Quat::IDENTITY, compose).collect()
}

#[test]
fn a_target_that_circles_the_root_turns_no_bone_suddenly_and_builds_no_twist() {
    // The second circle is a cone, round which steps of least turning alone would wind the limb up.
    for (height, arm) in [
        (0.0, free_arm(3)),
        (0.6, free_arm(3)),
        (0.3, arm([BoneJoint::default(), hinge(Vec3::Z, 0.0, 150.0)])),
    ] {
        for mut trial in Trial::in_each_mode(&arm) {
            let target = |degrees: usize| {
                Quat::from_rotation_y(((degrees % 360) as f32).to_radians()) * vec3(0.7, height, 0.0)
            };
            trial.settle(target(0));
            let mut laps = Vec::new();
            for degrees in 1..=3600 {
                let before = trial.pose.clone();
                trial.step(target(degrees));
                assert_close(trial.tip(), target(degrees), 0.001);
                let turned =
                    widest_turn(&bones(&before), &bones(&trial.pose)).max(widest_turn(&before, &trial.pose));
                assert!(turned <= 5.0, "a bone turned {turned}° at {degrees}°");
                if degrees % 360 == 0 {
                    laps.push(trial.pose.clone());
                }
            }
            let drift = widest_turn(&laps[7], &laps[9]);
            assert!(drift < 1.0, "two laps changed a bone by {drift}°");
            trial.settle(target(0));
            for rotation in &trial.pose {
                assert!(twist_about(*rotation, Vec3::X).abs() < 10.0, "{rotation} is twisted");
            }
        }
    }
}

#[test]
fn the_elbow_turns_toward_the_pole() {
    for joints in
        [[BoneJoint::default(), BoneJoint::default()], [BoneJoint::default(), hinge(Vec3::Z, 0.0, 150.0)]]
    {
        for mut trial in Trial::in_each_mode(&arm(joints)) {
            for side in [Vec3::Y, Vec3::Z, Vec3::NEG_Y] {
                trial.pole = Some(side + Vec3::X * 0.3);
                trial.settle(Vec3::X * 0.6);
                assert_close(trial.points()[1], Vec3::X * 0.3 + side * 0.4, 0.005);
            }
        }
    }
}

#[test]
fn a_target_that_crosses_the_pole_direction_does_not_flip_the_elbow() {
    for miss in [0.0, 0.002] {
        for mut trial in Trial::in_each_mode(&arm([BoneJoint::default(), hinge(Vec3::Z, 0.0, 150.0)])) {
            trial.pole = Some(Vec3::X * 2.0);
            let target = |millimetres: i32| vec3(0.6, millimetres as f32 * 0.001, miss);
            trial.settle(target(-300));
            assert!(trial.points()[1].y > 0.1, "the elbow starts on the pole's side");
            for millimetres in -299..=300 {
                let before = trial.points()[1];
                trial.step(target(millimetres));
                assert_close(trial.points()[1], before, 0.02);
                assert_close(trial.tip(), target(millimetres), 0.001);
            }
            assert!(trial.points()[1].y < -0.1, "and ends on its new side");
        }
    }
}

#[test]
fn a_straight_chain_bends_to_a_target_on_its_axis() {
    let one_way = arm([hinge(Vec3::Z, -90.0, 90.0), hinge(Vec3::Z, -135.0, 0.0)]);
    for arm in [free_arm(2), free_arm(5), one_way] {
        for mut trial in Trial::in_each_mode(&arm) {
            let target = Vec3::X * trial.chain.reach() * 0.7;
            let report = (0..30).map(|_| trial.step(target)).last().unwrap();
            assert_close(trial.tip(), target, 0.001);
            assert_eq!(report.status, LimbStatus::Reached);
        }
    }
}

#[test]
fn targets_from_forward_kinematics_are_reached_from_cold_within_the_limits() {
    let mut trial =
        Trial::new(arm([hinge(Vec3::Z, -90.0, 90.0), hinge(Vec3::Z, 0.0, 135.0)]), Avoidance::Off);
    trial.limb.speed_limit = None;
    let (mut dice, mut reached) = (Dice(1), 0);
    for _ in 0..10_000 {
        let target = trial
            .arm
            .points(&Pose::IDENTITY, &bent(&[dice.between(-90.0, 90.0), dice.between(0.0, 135.0)]))[2];
        trial.state = LimbState::default();
        reached += usize::from((0..30).any(|_| {
            trial.step(target);
            let [base, elbow] = [0, 1].map(|joint| twist_about(trial.pose[joint], Vec3::Z));
            assert!(base.abs() <= 90.001 && (-0.001..=135.001).contains(&elbow), "{base}° and {elbow}°");
            assert!(trial.pose.iter().all(|rotation| rotation.x == 0.0 && rotation.y == 0.0));
            trial.tip().distance(target) <= 0.001
        }));
    }
    assert!(reached >= 9950, "only {reached} were reached");
}

#[test]
fn balls_keep_to_their_swing_and_twist() {
    let mut dice = Dice(2);
    for mut trial in Trial::in_each_mode(&arm([ball(50.0, 10.0), ball(50.0, 10.0), ball(50.0, 10.0)])) {
        trial.limb.orient_tip = true;
        let mut widest = 0.0_f32;
        for _ in 0..20 {
            let target = dice.direction() * dice.between(0.9, 1.5);
            trial.orientation = Some(Quat::from_scaled_axis(dice.direction() * 2.0));
            for _ in 0..20 {
                trial.step(target);
                for &rotation in &trial.pose {
                    widest = widest.max((rotation * Vec3::X).angle_between(Vec3::X).to_degrees());
                    assert!(twist_about(rotation, Vec3::X).abs() <= 10.01);
                }
            }
        }
        assert_near(widest, 50.0, 0.05);
    }
}

#[test]
fn a_hinge_that_rests_at_a_half_turn_reaches_to_both_sides() {
    let mut arm = arm([hinge(Vec3::Z, -45.0, 45.0)]);
    arm.links[0].rest = bent(&[180.0])[0];
    for mut trial in Trial::in_each_mode(&arm) {
        let target = |degrees: f32| bent(&[180.0 + degrees])[0] * Vec3::X * 0.5;
        for degrees in [-40.0, 40.0, -40.0] {
            assert_eq!(trial.settle(target(degrees)).status, LimbStatus::Reached);
            assert_close(trial.tip(), target(degrees), 0.001);
        }
        let report = trial.settle(target(70.0));
        assert_close(trial.tip(), target(45.0), 0.001);
        assert_eq!(
            (report.status, report.blocker),
            (LimbStatus::Blocked, Some(Blocker::Limit { link: 0, limit: Limit::Hinge }))
        );
    }
}

#[test]
fn a_scaled_rig_takes_the_same_angles() {
    let solved = |scale: f32, plans: bool| {
        let mut arm = arm([ball(120.0, 90.0), hinge(Vec3::Z, 0.0, 140.0), BoneJoint::default()]);
        arm.tip *= scale;
        for link in &mut arm.links {
            (link.offset, link.radius) = (link.offset * scale, link.radius * scale);
        }
        let planning = Planning { clearance: 0.01 * scale, ..Planning::default() };
        let mut trial = Trial::new(arm, if plans { Avoidance::Plan(planning) } else { Avoidance::Off });
        trial.pole = Some(Vec3::Z * scale);
        let target = vec3(0.5, 0.6, -0.3) * scale;
        let poses: Vec<_> = (0..60).map(|_| trial.step(target).rotations().collect::<Vec<_>>()).collect();
        assert_close(trial.tip(), target, 0.001 * scale);
        poses
    };
    for (scale, plans) in [(0.01, false), (100.0, false), (0.01, true), (100.0, true)] {
        for (scaled, plain) in solved(scale, plans).iter().zip(solved(1.0, plans)) {
            assert_near(widest_turn(scaled, &plain), 0.0, 0.1);
        }
    }
}

#[test]
fn with_soft_reach_the_knee_eases_through_full_stretch_and_keeps_its_side() {
    let sweep = |mut trial: Trial, soft_reach: f32| {
        trial.limb.soft_reach = soft_reach;
        trial.settle(Vec3::X * 0.9);
        let mut widest = 0.0_f32;
        for millimetres in (900..1300).chain((900..1300).rev()) {
            let before = trial.pose[1];
            trial.step(Vec3::X * millimetres as f32 * 0.001);
            widest = widest.max(degrees_between(before, trial.pose[1]));
            assert!(trial.points()[1].y > 0.0 && trial.points()[1].z.abs() < 1e-3, "the knee changed sides");
        }
        assert_close(trial.tip(), Vec3::X * 0.9, 0.001);
        widest
    };
    let trials = || Trial::in_each_mode(&free_arm(2)).map(|trial| trial.from(bent(&[20.0, -40.0])));
    assert!(trials().into_iter().all(|trial| sweep(trial, 0.05) < 1.0));
    assert!(trials().into_iter().all(|trial| sweep(trial, 0.0) > 2.0), "without it the knee pops");
}

#[test]
fn a_target_out_of_reach_is_pointed_at_without_trembling() {
    for mut trial in Trial::in_each_mode(&free_arm(3)).map(|trial| trial.from(bent(&[30.0, -50.0, -40.0]))) {
        let target = vec3(1.0, 2.0, 2.0);
        let report = trial.settle(target);
        assert_eq!((report.status, report.blocker), (LimbStatus::OutOfReach, None));
        assert_near(report.tip_error, 1.5, 0.001);
        for _ in 0..60 {
            let before = trial.pose.clone();
            trial.step(target);
            assert_close(trial.tip(), target * 0.5, 0.001);
            assert_near(widest_turn(&before, &trial.pose), 0.0, 0.01);
        }
    }
}

#[test]
fn no_joint_turns_faster_than_the_speed_limit() {
    for mut trial in Trial::in_each_mode(&free_arm(3)) {
        trial.limb.speed_limit = Some(60.0);
        let (target, mut fastest) = (vec3(-0.3, 0.8, 0.2), 0.0_f32);
        for _ in 0..240 {
            let before = trial.pose.clone();
            let report = trial.step(target);
            let speed = widest_turn(&before, &trial.pose) / DT;
            assert_near(report.links.iter().map(|link| link.speed).fold(0.0, f32::max), speed, 0.05);
            fastest = fastest.max(speed);
        }
        assert_near(fastest, 60.0, 0.1);
        assert_close(trial.tip(), target, 0.001);
    }
}

#[test]
fn a_stiff_bone_leaves_the_turning_to_the_others() {
    let turn_of_root = |stiffness: f32| {
        let mut arm = free_arm(4);
        arm.links[0].stiffness = stiffness;
        let mut trial = Trial::new(arm, Avoidance::Off).from(bent(&[0.0, 20.0, 20.0, 20.0]));
        trial.limb.stiffness = 0.0;
        trial.settle(vec3(1.0, 1.0, 0.5));
        assert_close(trial.tip(), vec3(1.0, 1.0, 0.5), 0.001);
        degrees_between(trial.pose[0], Quat::IDENTITY)
    };
    assert!(turn_of_root(0.8) < turn_of_root(0.0) * 0.5);
    assert_eq!(turn_of_root(1.0), 0.0);
}

#[test]
fn a_hand_of_no_length_takes_the_target_s_orientation() {
    let mut arm = arm([BoneJoint::default(), hinge(Vec3::Z, 0.0, 150.0), BoneJoint::default()]);
    arm.tip = Vec3::ZERO;
    for mut trial in Trial::in_each_mode(&arm) {
        let (target, wanted) = (vec3(0.4, 0.3, 0.4), Quat::from_scaled_axis(vec3(1.0, -0.8, 0.3)));
        trial.orientation = Some(wanted);
        trial.settle(target);
        assert!(degrees_between(bones(&trial.pose)[2], wanted) > 10.0, "it is off until asked for");
        trial.limb.orient_tip = true;
        assert_eq!(trial.settle(target).status, LimbStatus::Reached);
        assert_close(trial.tip(), target, 0.001);
        assert_near(degrees_between(bones(&trial.pose)[2], wanted), 0.0, 0.2);
    }
}

#[test]
fn a_limb_whose_target_is_the_clip_s_own_tip_plays_the_clip() {
    // Steering takes the tip there along a straight line, where the clip takes an arc.
    for (mut trial, degrees) in Trial::in_each_mode(&free_arm(3)).into_iter().zip([0.01, 0.5, 0.01]) {
        for tick in 0..120 {
            let phase = (tick as f32 * 0.1).sin();
            trial.clip = bent(&[30.0 * phase, -60.0 + 20.0 * phase, 70.0]);
            trial.clip[2] *= Quat::from_rotation_x(phase * 0.5);
            trial.step(trial.arm.points(&trial.base, &trial.clip)[3]);
            assert_near(widest_turn(&trial.pose, &trial.clip), 0.0, degrees);
        }
    }
}

#[test]
fn the_weight_blends_from_the_clip_to_the_solved_pose() {
    for weight in [0.0, 0.25, 1.0] {
        let mut trial = Trial::new(free_arm(1), Avoidance::Off).from(bent(&[10.0]));
        trial.limb.weight = weight;
        trial.settle(Vec3::Y * 0.5);
        assert_near(twist_about(trial.pose[0], Vec3::Z), 10.0 + 80.0 * weight, 0.05);
    }
}

#[test]
fn input_that_is_not_finite_holds_the_pose() {
    for mut trial in Trial::in_each_mode(&free_arm(3)) {
        let target = vec3(0.5, 0.5, 0.5);
        trial.settle(target);
        let before = trial.pose.clone();
        assert_eq!(trial.step(Vec3::NAN).status, LimbStatus::OutOfReach);
        trial.base.translation = Vec3::INFINITY;
        trial.step(target);
        assert_eq!(trial.pose, before);
        (trial.base, trial.pole, trial.clip) = (Pose::IDENTITY, Some(Vec3::NAN), vec![Quat::NAN]);
        assert_eq!(trial.settle(target).status, LimbStatus::Reached);
        trial.settle(Vec3::ZERO);
    }
}
