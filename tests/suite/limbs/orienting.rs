//! A tip that must have the target's rotation as well as its place.

use glam::{Quat, Vec3, vec3};
use rigyard::parts::*;
use rigyard::physics::ik::LimbStatus;

use super::judge::{Arm, Dice};
use super::panda;
use super::trial::*;
use crate::support::{assert_close, assert_near};

const AXES: [Vec3; 6] = [Vec3::X, Vec3::Z, Vec3::Z, Vec3::X, Vec3::Z, Vec3::X];
const RANGES: [[f32; 2]; 6] =
    [[-170.0, 170.0], [-110.0, 110.0], [-20.0, 130.0], [-190.0, 190.0], [-100.0, 100.0], [-120.0, 300.0]];

/// An industrial arm of six hinges, whose last two share a point. It has no freedom to spare.
fn robot() -> Arm {
    let mut robot = arm(AXES.iter().zip(RANGES).map(|(&axis, [min, max])| hinge(axis, min, max)));
    for (link, length) in robot.links.iter_mut().zip([0.0, 0.3, 0.5, 0.2, 0.3, 0.0]) {
        link.offset = Vec3::X * length;
    }
    Arm { tip: Vec3::X * 0.15, ..robot }
}

fn any_pose(dice: &mut Dice) -> Vec<Quat> {
    let turn = |(&axis, [min, max]): (&Vec3, [f32; 2])| {
        Quat::from_axis_angle(axis, dice.between(min, max).to_radians())
    };
    AXES.iter().zip(RANGES).map(turn).collect()
}

fn orienting(arm: Arm, avoidance: Avoidance) -> Trial {
    let mut trial = Trial::new(arm, avoidance);
    trial.limb.orient_tip = true;
    trial
}

fn degrees_left(trial: &Trial) -> f32 {
    degrees_between(trial.pose.iter().product(), trial.orientation.unwrap())
}

#[test]
fn an_arm_with_no_freedom_to_spare_finds_poses_that_local_steps_do_not() {
    let solids =
        [block(vec3(0.7, 0.5, 0.0), vec3(0.05, 0.2, 0.4)), block(vec3(0.5, -0.3, 0.5), Vec3::splat(0.15))];
    let local = Planning { restarts: false, search: false, ..Planning::default() };
    let (mut dice, mut tried, mut solved) = (Dice(11), 0, [0; 2]);
    while tried < 16 {
        let goal = any_pose(&mut dice);
        let mut trials = [Planning::default(), local.clone()]
            .map(|it| orienting(robot(), Avoidance::Plan(it)).among(solids.clone()));
        let points = robot().points(&trials[0].base, &goal);
        if robot().links.iter().zip(points.windows(2)).any(|(link, ends)| {
            let axis = parry3d::shape::Segment::new(ends[0], ends[1]);
            super::judge::distance_to_world(&trials[0].world, &axis, RANGE) < link.radius + 0.02
        }) {
            continue;
        }
        tried += 1;
        for (trial, solved) in trials.iter_mut().zip(&mut solved) {
            trial.orientation = Some(goal.iter().product());
            if (0..150).any(|_| trial.step(points[6]).status == LimbStatus::Reached) {
                assert_close(trial.tip(), points[6], 0.001);
                assert_near(degrees_left(trial), 0.0, 0.2);
                *solved += 1;
            }
        }
    }
    assert!(solved[0] == tried && solved[1] < tried * 3 / 4, "{solved:?} of {tried}");
}

#[test]
fn a_tip_that_is_on_its_point_turns_the_long_way_round_a_limit() {
    for avoidance in [Avoidance::default(), Avoidance::Off] {
        let mut trial = orienting(arm([hinge(Vec3::X, -100.0, 250.0)]), avoidance);
        // The short way there is past the lower limit.
        trial.orientation = Some(Quat::from_rotation_x(-130_f32.to_radians()));
        let report = trial.settle(Vec3::X * 0.4999);
        assert_eq!(report.status, LimbStatus::Reached);
        assert_near(report.links[0].angle, 230.0, 0.2);
    }
}

#[test]
fn a_rotation_that_cannot_be_had_leaves_the_tip_still_on_its_point_and_says_how_far_off() {
    // It bends only about Z, so a turn about Y is all left over.
    let flat = arm([0; 3].map(|_| hinge(Vec3::Z, -150.0, 150.0)));
    for mut trial in Trial::in_each_mode(&flat) {
        (trial.limb.orient_tip, trial.limb.stiffness) = (true, 0.0);
        trial.orientation = Some(Quat::from_rotation_z(0.5) * Quat::from_rotation_y(40_f32.to_radians()));
        let target = vec3(0.9, 0.6, 0.0);
        assert_eq!(trial.settle(target).status, LimbStatus::PointOnly);
        (0..240).for_each(|_| _ = trial.step(target));
        let rested = trial.pose.clone();
        for _ in 0..200 {
            let report = trial.step(target);
            assert_eq!(report.status, LimbStatus::PointOnly);
            assert_near(report.angle_error, 40.0, 0.1);
            assert!(report.work < 500, "it is still searching");
        }
        assert_close(trial.tip(), target, 0.001);
        assert_near(degrees_left(&trial), 40.0, 0.1);
        assert_near(widest_turn(&rested, &trial.pose), 0.0, 0.1);
    }
}

#[test]
fn a_point_behind_a_plate_is_still_planned_for_when_its_rotation_is_hopeless() {
    let flat = arm([0; 4].map(|_| hinge(Vec3::Z, -150.0, 150.0)));
    let mut trial = orienting(flat, Avoidance::default()).from(arch()).among([plates(0.6)[0].clone()]);
    trial.orientation = Some(Quat::from_rotation_y(1.0));
    let statuses: Vec<_> = (0..240).map(|_| trial.step_clear(Vec3::X * 1.1).status).collect();
    assert_eq!(statuses.last(), Some(&LimbStatus::PointOnly));
    assert_close(trial.tip(), Vec3::X * 1.1, 0.001);
}

#[test]
fn a_target_that_jumps_in_every_tick_is_tracked() {
    let mut trial = orienting(free_arm(3), Avoidance::default()).from(bent(&[30.0, -60.0, 30.0]));
    trial.limb.speed_limit = None;
    for tick in 0..30 {
        let turn = Quat::from_rotation_y(tick as f32 * 0.25);
        trial.orientation = Some(turn);
        trial.step(turn * Vec3::X);
        assert!(tick < 2 || trial.tip().distance(turn * Vec3::X) < 0.001, "at tick {tick}");
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn a_sample_of_the_corpus_s_panda_problems_is_solved_with_nothing_entered() {
    let (limb, problems) = (Limb { orient_tip: true, ..Limb::default() }, panda::problems(5).unwrap());
    assert_eq!(
        problems.iter().map(panda::Problem::scene).collect::<std::collections::BTreeSet<_>>().len(),
        7
    );
    let failed = problems.iter().filter(|problem| !problem.attempt(&limb, |tick| tick()).is_solved());
    assert_eq!(Vec::from_iter(failed.map(|problem| &problem.name)), Vec::<&String>::new());
}
