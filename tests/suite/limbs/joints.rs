//! Elliptical and leaning cones, hinges that pass a half turn, and hinges that share a point.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, vec3};
use rigyard::geometry::Pose;
use rigyard::parts::*;
use rigyard::physics::ik::{Blocker, Chain, ChainError, LimbStatus, Limit};

use super::judge::Dice;
use super::trial::*;
use crate::support::{assert_close, assert_near};

/// For a bone along X. In degrees toward Y and Z.
fn cone(half_angles: Vec2, lean: Vec2) -> BoneJoint {
    let cone = SwingCone { toward: Vec3::Y, across: Some(half_angles.y), lean: lean.x, lean_across: lean.y };
    BoneJoint::Ball(BoneBall { axis: Vec3::ZERO, swing: Some(half_angles.x), cone: Some(cone), twist: None })
}

/// Turns X by some degrees toward Y and Z.
fn tilted(degrees: Vec2) -> Quat {
    Quat::from_scaled_axis(vec3(0.0, -degrees.y, degrees.x).map(f32::to_radians))
}

#[test]
fn a_bone_gets_as_near_as_its_leaning_ellipse_allows_and_never_leaves_it() {
    let mut dice = Dice(3);
    for case in 0..60 {
        let half_angles = Vec2::new(dice.between(20.0, 80.0), dice.between(2.0, 80.0));
        let lean = Vec2::from_angle(dice.between(0.0, TAU)) * half_angles * dice.between(0.0, 1.0);
        let at = |point: Vec2| tilted(lean) * tilted(point * half_angles) * Vec3::X * 0.5;
        let out = if case % 2 == 0 { dice.between(0.0, 0.95) } else { dice.between(1.1, 1.4) };
        let target = at(Vec2::from_angle(dice.between(0.0, TAU)) * out);
        let mut trial = Trial::new(arm([cone(half_angles, lean)]), Avoidance::Off);
        let mut blocker = None;
        for _ in 0..90 {
            blocker = trial.step(target).blocker;
            let local = tilted(lean).inverse() * trial.tip();
            let side = Vec2::new(local.y, local.z);
            let tilt = side.normalize_or_zero() * side.length().atan2(local.x).to_degrees();
            assert!(
                (tilt / (half_angles + 0.01)).length() <= 1.0,
                "case {case} is at {tilt} of {half_angles}"
            );
        }
        let rim = (0..2000).map(|step| at(Vec2::from_angle(step as f32 * TAU / 2000.0)).distance(target));
        let least = if out < 1.0 { 0.0 } else { rim.fold(f32::MAX, f32::min) };
        assert_near(trial.tip().distance(target), least, 0.002);
        if least > 0.002 {
            assert_eq!(blocker, Some(Blocker::Limit { link: 0, limit: Limit::Swing }), "case {case}");
        }
    }
}

#[test]
fn a_leaning_ellipse_is_drawn_where_it_is_and_must_hold_the_rest_pose() {
    let (half_angles, lean) = (Vec2::new(60.0, 20.0), Vec2::new(30.0, -10.0));
    let chain = arm([cone(half_angles, lean)]).chain();
    let rim = chain.limit_outlines(0, &chain.joint_frames(&Pose::IDENTITY, &[])[0], 1.0).remove(0).points;
    assert_close(rim[0], tilted(lean) * tilted(Vec2::X * 60.0) * Vec3::X, 1e-5);
    assert_close(rim[12], tilted(lean) * tilted(Vec2::Y * 20.0) * Vec3::X, 1e-5);
    let outside = arm([cone(half_angles, Vec2::new(50.0, 15.0))]);
    assert_eq!(
        Chain::new(&outside.links, outside.tip),
        Err(ChainError::RestExcluded { link: 0, limit: Limit::Swing })
    );
}

#[test]
fn a_hinge_follows_a_target_past_a_half_turn_and_stops_at_its_limit() {
    for [min, max] in [[-360.0_f32, 300.0], [0.0, 360.0], [-20.0, 250.0], [-180.0, 180.0]] {
        let mut trial = Trial::new(arm([hinge(Vec3::Z, min, max)]), Avoidance::Off);
        for degrees in (0..max as i32 + 5).step_by(2).map(|it| it as f32) {
            let report = trial.step(bent(&[degrees])[0] * Vec3::X * 0.5);
            assert_near(report.links[0].angle, degrees.min(max), 0.05);
        }
    }
}

#[test]
fn two_hinges_at_one_point_aim_a_link_anywhere() {
    let mut gimbal = arm([hinge(Vec3::Y, -200.0, 200.0), hinge(Vec3::Z, -89.0, 89.0)]);
    gimbal.links[1].offset = Vec3::ZERO;
    let mut dice = Dice(5);
    for _ in 0..12 {
        let target = (dice.direction() * vec3(1.0, 0.5, 1.0)).normalize() * 0.4999;
        // Its root is nearer to the post than its clearance, which neither link can help.
        let post = block(-target.normalize() * 0.05, Vec3::splat(0.001));
        let solids = (target.x > 0.3).then_some(post);
        let mut trial = Trial::new(gimbal.clone(), Avoidance::default()).among(solids);
        assert_eq!(trial.settle(target).status, LimbStatus::Reached, "{target}");
        assert_close(trial.tip(), target, 0.001);
    }
}
