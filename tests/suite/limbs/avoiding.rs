//! Planning among things that stand still.

use glam::{Mat3, Quat, Vec3, vec3};
use rigyard::geometry::{Pose, Solid};
use rigyard::parts::*;
use rigyard::physics::ColliderIndex;
use rigyard::physics::ik::{Blocker, LimbState, LimbStatus};

use super::judge::{self, Dice};
use super::trial::*;
use crate::support::{assert_close, assert_near};

const BEHIND: Vec3 = vec3(1.1, 0.0, 0.0);
const FIRST: Option<Blocker> = Some(Blocker::Collider(ColliderIndex(0)));

fn before_plate(plate: (Solid, Pose), avoidance: Avoidance) -> Trial {
    let trial = Trial::new(free_arm(4), avoidance).from(arch()).among([plate]);
    assert!(trial.gap() > 0.01);
    assert_close(trial.tip(), Vec3::X * 0.5, 1e-5);
    trial
}

/// A wall at x = 0.8 with a square opening well above the X axis.
fn window() -> Trial {
    let bars = [(1.7, 0.0), (-0.6, 0.0), (0.55, 1.15), (0.55, -1.15)];
    let wall = bars.map(|(y, z)| block(vec3(0.8, y, z), vec3(0.02, 1.0, 1.0)));
    Trial::new(free_arm(4), Avoidance::default()).from(arch()).among(wall)
}

#[test]
fn planning_reaches_round_a_plate_with_every_link_clear() {
    for plate in plates(0.4) {
        let mut trial = before_plate(plate, Avoidance::default());
        let report = (0..120).map(|_| trial.step_clear(BEHIND)).last().unwrap();
        assert_close(trial.tip(), BEHIND, 0.001);
        assert_eq!((report.status, report.blocker), (LimbStatus::Reached, None));
    }
}

#[test]
fn steering_at_a_plate_head_on_reports_a_stall() {
    for detour in [Detour::default(), Detour::HalfAngle] {
        for plate in plates(0.4) {
            let mut trial = before_plate(
                plate,
                Avoidance::Steer(Steering { detour: detour.clone(), ..Steering::default() }),
            );
            let report = (0..120).map(|_| trial.step(BEHIND)).last().unwrap();
            assert_eq!((report.status, report.blocker), (LimbStatus::Stalled, FIRST));
            assert!(trial.tip().x < 0.8);
        }
    }
}

#[test]
fn with_avoidance_off_it_goes_through_and_reports_how_deep() {
    let mut trial = before_plate(block(Vec3::X * 0.8, vec3(0.01, 9.0, 9.0)), Avoidance::Off);
    let report = trial.settle(BEHIND);
    assert_close(trial.tip(), BEHIND, 0.001);
    assert!(trial.gap() < -0.03 && report.least_clearance < -0.03);
}

#[test]
fn an_endless_wall_blocks_it_and_it_holds_still() {
    for wall in plates(200.0) {
        let mut trial = before_plate(wall, Avoidance::default());
        (0..60).for_each(|_| drop(trial.step_clear(BEHIND)));
        assert!(trial.tip().x > 0.7, "it goes as near as it can");
        let held = trial.pose.clone();
        for _ in 0..270 {
            let report = trial.step(BEHIND);
            assert_eq!((report.status, report.blocker), (LimbStatus::Blocked, FIRST));
            assert_eq!(trial.pose, held);
        }
        assert!(trial.step(BEHIND).work < 100, "it has stopped looking");
        assert_eq!(trial.settle(vec3(0.4, 0.5, 0.5)).status, LimbStatus::Reached);
    }
}

#[test]
fn a_middle_link_that_starts_inside_a_wall_gets_out_and_never_goes_deeper() {
    let clip = bent(&[60.0, -60.0, -60.0]);
    for radius in [RADIUS, 0.005] {
        let surface = 0.5 * 60_f32.to_radians().sin() + radius - 0.02;
        let sheet = (judge::sheet(9.0, 9.0), Pose::from_parts(Vec3::Y * surface, bent(&[90.0])[0]));
        for wall in [block(Vec3::Y * (surface + 1.0), vec3(9.0, 1.0, 9.0)), sheet] {
            let mut arm = free_arm(3);
            arm.links.iter_mut().for_each(|link| link.radius = radius);
            let mut trial = Trial::new(arm, Avoidance::default()).from(clip.clone()).among([wall]);
            let depth = |points: Vec<Vec3>| {
                points.iter().map(|point| point.y + radius - surface).fold(f32::MIN, f32::max)
            };
            assert_near(depth(trial.points()), 0.02, 1e-5);
            for _ in 0..10 {
                let (before, deepest) = (trial.pose.clone(), depth(trial.points()).max(0.0));
                trial.step(Vec3::X);
                for part in 1..=8 {
                    let between = judge::blend(&before, &trial.pose, part as f32 / 8.0);
                    assert!(depth(trial.arm.points(&trial.base, &between)) <= deepest + 1e-5);
                }
            }
            assert!(depth(trial.points()) < 0.0);
            assert_close(trial.tip(), Vec3::X, 0.001);
        }
    }
}

#[test]
fn it_threads_a_window_along_the_path_that_it_reports() {
    let (mut trial, target) = (window(), vec3(1.15, 0.1, 0.0));
    let (mut planned, mut followed) = (Vec::new(), 0);
    for _ in 0..180 {
        let report = trial.step_clear(target);
        if planned.is_empty() {
            planned = report.path;
        } else if !report.path.is_empty() {
            let tip = parry3d::shape::Segment::new(trial.tip(), trial.tip());
            let legs = planned
                .windows(2)
                .map(|leg| judge::between(&tip, &parry3d::shape::Segment::new(leg[0], leg[1])));
            assert_near(legs.fold(f32::MAX, f32::min), 0.0, 0.03);
            followed += 1;
        }
    }
    assert!(followed > 3);
    assert_close(*planned.last().unwrap(), target, 0.001);
    assert_close(trial.tip(), target, 0.001);
}

#[test]
fn without_restarts_and_search_it_only_slides() {
    let mut trial = window();
    trial.limb.avoidance =
        Avoidance::Plan(Planning { restarts: false, search: false, ..Planning::default() });
    assert_eq!(trial.settle(vec3(1.15, 0.1, 0.0)).status, LimbStatus::Blocked);
    assert!(trial.tip().x < 0.8);
}

#[test]
fn a_smaller_budget_does_less_work_a_tick_and_still_arrives() {
    let busiest = |budget: u32| {
        let (mut trial, target) = (window(), vec3(1.15, 0.1, 0.0));
        trial.limb.avoidance = Avoidance::Plan(Planning { budget, patience: 60.0, ..Planning::default() });
        let works: Vec<_> = (0..900).map(|_| trial.step(target).work).collect();
        assert_close(trial.tip(), target, 0.001);
        works.into_iter().max().unwrap()
    };
    assert!(busiest(500) < 3000 && busiest(8000) > 4000);
}

#[test]
fn it_keeps_its_clearance_from_every_kind_of_shape_and_reports_it() {
    let points = [vec3(-0.2, -0.2, 0.0), vec3(0.2, -0.2, 0.2), vec3(0.2, -0.2, -0.2), Vec3::Y * 0.25];
    let solids = [
        Solid::Box { half: vec3(0.1, 0.3, 0.2) },
        Solid::sphere(0.2),
        Solid::Capsule { radius: 0.1, half_segment: 0.3 },
        Solid::Cylinder { radius: 0.15, half_height: 0.2 },
        Solid::Cone { radius: 0.2, half_height: 0.2 },
        Solid::Ellipsoid { radii: vec3(0.1, 0.3, 0.2) },
        Solid::Hull { points: points.into(), stretch: Mat3::IDENTITY },
        judge::sheet(0.3, 0.2),
    ];
    let mut dice = Dice(3);
    for solid in solids {
        let pose = Pose::from_parts(Vec3::X, Quat::from_scaled_axis(dice.direction()));
        let planning = Planning { clearance: 0.03, ..Planning::default() };
        let mut trial =
            Trial::new(free_arm(4), Avoidance::Plan(planning)).from(arch()).among([(solid.clone(), pose)]);
        let mut least = f32::MAX;
        for side in 0..6 {
            let target =
                Vec3::X + (Vec3::X * (1 - side % 2 * 2) as f32 + dice.direction() * 0.5).normalize() * 0.5;
            for _ in 0..90 {
                let (report, gap) = (trial.step_clear(target), trial.gap());
                assert_near(report.least_clearance.min(RANGE), gap, 0.001);
                least = least.min(gap);
            }
            assert_close(trial.tip(), target, 0.001);
            assert!(trial.gap() > 0.02, "it rests {} m from {solid:?}", trial.gap());
        }
        assert!((0.005..0.035).contains(&least), "it came within {least} m of {solid:?}");
    }
}

#[test]
fn the_tip_gives_up_its_clearance_for_a_target_by_a_surface() {
    let mut trial = before_plate(block(Vec3::X * 0.9, vec3(0.1, 9.0, 9.0)), Avoidance::default());
    let near = Vec3::X * (0.8 - RADIUS - 0.002);
    assert_eq!(trial.settle(near).status, LimbStatus::Reached);
    assert_close(trial.tip(), near, 0.001);
    for x in [0.8, 0.89] {
        let report = trial.settle(vec3(x, 0.1, 0.0));
        assert_eq!((report.status, report.blocker), (LimbStatus::Blocked, FIRST));
        assert_close(trial.tip(), near.with_y(0.1), 0.01);
        assert!(trial.gap() > 0.0);
    }
}

#[test]
fn a_limb_that_grows_from_a_body_keeps_the_rest_of_itself_out_of_it() {
    for sunk in [-0.02, 0.05] {
        let torso = (
            Solid::Capsule { radius: 0.2, half_segment: 0.4 },
            Pose::from_translation(Vec3::X * (sunk - 0.2)),
        );
        let mut trial = Trial::new(free_arm(3), Avoidance::default()).among([torso]);
        let (target, mut rest) = (vec3(-0.6, 0.0, 0.05), free_arm(2));
        rest.links[0].offset = Vec3::X * 0.5;
        for _ in 0..180 {
            trial.step(target);
            assert!(rest.gap(&trial.world, &trial.points()[1..], RANGE) > 0.0);
        }
        assert_close(trial.tip(), target, 0.001);
    }
}

#[test]
fn a_long_limb_does_not_pass_through_itself() {
    let (mut trial, mut dice) = (Trial::new(free_arm(6), Avoidance::default()), Dice(4));
    let mut least = f32::MAX;
    for _ in 0..20 {
        let target = dice.direction().with_z(0.0) * dice.between(0.2, 0.8);
        for _ in 0..25 {
            trial.step_clear(target);
            least = least.min(trial.gap());
        }
    }
    assert!(least < 0.02, "the targets never folded it onto itself");
}

#[test]
fn ignored_colliders_are_not_avoided() {
    let mut trial = before_plate(block(Vec3::X * 0.8, vec3(0.01, 9.0, 9.0)), Avoidance::default());
    trial.ignored = vec![ColliderIndex(0)];
    trial.settle(BEHIND);
    assert_close(trial.tip(), BEHIND, 0.001);
}

#[test]
fn it_reaches_round_a_plate_five_kilometres_out() {
    let base = Pose::from_parts(vec3(5000.0, 0.0, -3000.0), Quat::from_rotation_y(0.65));
    for (solid, pose) in plates(0.4) {
        let mut trial =
            Trial::new(free_arm(4), Avoidance::default()).from(arch()).among([(solid, base * pose)]);
        trial.base = base;
        (0..120).for_each(|_| drop(trial.step_clear(base.transform_point(BEHIND))));
        assert_close(trial.arm.points(&Pose::IDENTITY, &trial.pose)[4], BEHIND, 0.001);
    }
}

#[test]
fn a_clone_from_any_tick_steps_to_the_same_bits() {
    let (mut trial, target) = (window(), vec3(1.15, 0.1, 0.0));
    trial.limb.avoidance = Avoidance::Plan(Planning { budget: 1000, ..Planning::default() });
    let hash = |state: &LimbState| {
        let mut words = Vec::new();
        state.hash_into(&mut |more| words.extend(more));
        words as Vec<u32>
    };
    let run: Vec<_> = (0..90).map(|_| (trial.state.clone(), trial.step(target))).collect();
    assert!(run.iter().any(|(_, report)| report.status == LimbStatus::Stalled), "no clone is from a search");
    for first in (0..90).step_by(7) {
        trial.state = run[first].0.clone();
        for (state, report) in &run[first..] {
            assert_eq!(hash(&trial.state), hash(state));
            assert_eq!(&trial.step(target), report);
        }
    }
    assert_ne!(hash(&run[1].0), hash(&run[2].0));
}

#[test]
fn settling_ends_where_stepping_does() {
    let (mut settled, mut stepped, target) = (window(), window(), vec3(1.15, 0.1, 0.0));
    assert_eq!(settled.settle(target).status, LimbStatus::Reached);
    (0..600).for_each(|_| drop(stepped.step(target)));
    assert_near(judge::farthest(&settled.points(), &stepped.points()), 0.0, 0.01);
}
