//! Each rule of steering.

use glam::{Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::ik::{LimbReport, LimbStatus};

use super::trial::*;
use crate::support::{assert_close, assert_near};

const BEYOND: Vec3 = vec3(1.2, 0.6, 0.0);
/// Where the line from the tip to that target meets the wall, and the way from there to the base.
const HIT: Vec3 = vec3(0.8, 0.6, 0.0);
const TO_BASE: Vec3 = vec3(-0.8, -0.6, 0.0);

/// The tip is at (0.3, 0.6, 0), before a slab whose lower edge is at y = 0.45.
fn before_slab(steering: Steering) -> Trial {
    let mut trial = Trial::new(free_arm(3), Avoidance::Off).from(bent(&[170.0, -80.0, -80.0]));
    trial.settle(vec3(0.3, 0.6, 0.0));
    trial.limb.avoidance = Avoidance::Steer(steering);
    trial.among([block(vec3(0.81, 0.95, 0.0), vec3(0.01, 0.5, 2.0))])
}

fn first_hit(trial: &mut Trial) -> (Vec3, LimbReport) {
    let mut ticks = (0..60).map(|_| (trial.tip(), trial.step(BEYOND)));
    ticks.find(|(_, report)| report.temporary_target.is_some()).expect("it sees the slab")
}

#[test]
fn it_sees_as_far_as_its_look_ahead_and_no_farther() {
    for look_ahead in [0.15, 0.3] {
        let (tip, report) = first_hit(&mut before_slab(Steering { look_ahead, ..Steering::default() }));
        assert!((0.0..=2.0 * DT + 1e-3).contains(&(tip.x + look_ahead - 0.8)), "it saw it from {tip}");
        let (ray, hit) = report.look_ahead.map(|ray| (ray, ray.hit.unwrap())).unwrap();
        assert_close(ray.from, tip, 1e-4);
        assert_close(ray.to, tip + Vec3::X * look_ahead, 0.001);
        assert_close(hit.point, HIT, 0.001);
        assert_close(hit.normal, Vec3::NEG_X, 1e-4);
    }
}

#[test]
fn the_temporary_target_lies_along_the_surface_toward_the_base() {
    let detour = Detour::AlongSurface(AlongSurface { offset: 0.1 });
    let (_, report) = first_hit(&mut before_slab(Steering { detour, distance: 0.25, ..Steering::default() }));
    assert_close(report.temporary_target.unwrap(), HIT + vec3(-0.1 - RADIUS, -0.25, 0.0), 0.001);
}

#[test]
fn or_along_the_half_angle() {
    let steering = Steering { detour: Detour::HalfAngle, distance: 0.25, ..Steering::default() };
    let aside = first_hit(&mut before_slab(steering)).1.temporary_target.unwrap() - HIT;
    assert_near(aside.length(), 0.25, 0.001);
    for side in [Vec3::NEG_X, TO_BASE] {
        assert_near(aside.angle_between(side), TO_BASE.angle_between(Vec3::NEG_X) * 0.5, 0.005);
    }
}

#[test]
fn it_goes_to_the_temporary_target_at_its_tip_speed_and_then_resumes() {
    let mut trial = Trial::new(free_arm(3), Avoidance::Off).from(bent(&[-40.0, 80.0, 80.0]));
    trial.settle(vec3(0.4, 0.6, 0.0));
    trial.limb.avoidance = Avoidance::Steer(Steering { tip_speed: 1.0, ..Steering::default() });
    let mut trial = trial.among([block(vec3(0.81, 0.6, 0.0), vec3(0.01, 0.04, 2.0))]);
    let temporary = first_hit(&mut trial).1.temporary_target.unwrap();
    while trial.tip().distance(temporary) > 0.05 {
        let expected = trial.tip().move_towards(temporary, DT);
        trial.step_clear(BEYOND);
        assert_close(trial.tip(), expected, 0.001);
    }
    let report = (0..120).map(|_| trial.step_clear(BEYOND)).last().unwrap();
    assert_eq!((report.status, report.temporary_target), (LimbStatus::Reached, None));
    assert_close(trial.tip(), BEYOND, 0.001);
}

/// A level limb with a peg just above it, `along` metres out.
fn under_peg(along: f32, last_link: f32) -> Trial {
    let peg = block(vec3(along, RADIUS + 0.015, 0.0), vec3(0.005, 0.01, 0.5));
    Trial::new(free_arm(4), Avoidance::Steer(Steering { last_link, look_ahead: 0.0, ..Steering::default() }))
        .among([peg])
}

#[test]
fn a_link_that_touches_holds_with_all_before_it_while_those_beyond_go_on() {
    let (mut trial, target) = (under_peg(0.75, 0.8), vec3(1.6, 0.7, 0.0));
    let mut went_on = 0.0;
    for _ in 0..60 {
        let (before, tip) = (trial.pose.clone(), trial.tip());
        let held: Vec<_> = trial.step_clear(target).links.iter().map(|link| link.held).collect();
        if held.contains(&true) {
            assert_eq!(held, [true, true, false, false]);
            assert_eq!(trial.pose[..2], before[..2]);
            went_on += trial.tip().distance(tip);
        }
    }
    assert!(went_on > 0.1, "the tip went {went_on} m while links were held");
    assert_close(trial.tip(), target, 0.001);
}

#[test]
fn held_links_are_let_go_when_the_target_leads_away() {
    let (mut trial, away) = (under_peg(0.75, 0.8), vec3(0.5, -1.8, 0.0));
    trial.settle(vec3(1.6, 0.7, 0.0));
    assert!(trial.settle(away).links.iter().all(|link| !link.held));
    assert_close(trial.tip(), away, 0.001);
}

#[test]
fn only_part_of_the_last_link_is_tested() {
    let holds =
        |along: f32, last_link: f32| under_peg(along, last_link).step(vec3(1.9, 0.5, 0.0)).links[3].held;
    assert!(holds(1.85, 0.8));
    assert!(!holds(1.98, 0.8));
    assert!(holds(1.98, 1.0));
}

#[test]
fn a_stall_is_reported_after_the_stall_time_and_ends_with_a_new_target() {
    let ticks_to_stall = |stall_time: f32| {
        let steering = Avoidance::Steer(Steering { stall_time, ..Steering::default() });
        let mut trial = Trial::new(free_arm(4), steering).from(arch()).among(plates(0.4).into_iter().take(1));
        let ticks = (0..300).position(|_| trial.step(Vec3::X * 1.1).status == LimbStatus::Stalled).unwrap();
        assert_eq!(trial.step(Vec3::Z * 0.7).status, LimbStatus::Moving);
        ticks as f32
    };
    assert_near((ticks_to_stall(2.0) - ticks_to_stall(1.0)) * DT, 1.0, 2.0 * DT);
}
