//! The example project: three arms on one obstacle course.

use rigyard::examples::EXAMPLES;
use rigyard::parts::*;
use rigyard::physics::ik::LimbStatus;

use super::fixtures::*;
use super::limbs::ARRIVED;
use super::obstacles::GRAZE;
use crate::determinism::scene_of;
use crate::support::*;

const LAP: Tick = 560;

/// How one arm fares.
#[derive(Debug)]
struct Outcome {
    /// Its least gap to the post, and to the plate.
    gaps: [f32; 2],
    /// Its status and error as the target is about to leave the stop behind each.
    stops: [(LimbStatus, f32); 2],
}

fn outcome(mode: &str) -> Outcome {
    let mut run = Run::of(scene_of(EXAMPLES.iter().find(|example| example.title == "Limbs").unwrap()));
    let [limb, post, plate] =
        ["limb", "post", "plate"].map(|what| id_of(&run.scene, &format!("{mode} {what}")));
    let node = run.scene.node(limb).unwrap();
    let LimbTarget::Path(path) = &node.object.limb().unwrap().target else { panic!("the target must move") };
    let stops = [0, 2].map(|stop| node.world_from_object.transform_point3(path.waypoints[stop]));
    let reports: Vec<_> = (0..=LAP).map(|tick| run.limb(tick, limb)).collect();
    let leaving = |stop: glam::Vec3| {
        let report = reports.iter().rfind(|report| report.target.distance(stop) < 1e-5).unwrap();
        (report.status, report.tip_error)
    };
    Outcome { gaps: [post, plate].map(|it| run.least_gap(0..=LAP, limb, it)), stops: stops.map(leaving) }
}

#[test]
fn without_avoidance_the_arm_goes_through_both_obstacles() {
    let outcome = outcome("Off");
    assert!(outcome.gaps.iter().all(|&gap| gap < -0.04), "{outcome:?}");
    assert!(outcome.stops.iter().all(|stop| stop.1 < ARRIVED), "{outcome:?}");
}

#[test]
fn steering_gets_round_the_post_and_stalls_at_the_plate() {
    let outcome = outcome("Steer");
    assert!(outcome.gaps[0] > -GRAZE, "{outcome:?}");
    assert_eq!(outcome.stops.map(|stop| stop.0), [LimbStatus::Reached, LimbStatus::Stalled], "{outcome:?}");
}

#[test]
fn planning_clears_the_whole_course() {
    let outcome = outcome("Plan");
    assert!(outcome.gaps.iter().all(|&gap| gap > -GRAZE), "{outcome:?}");
    assert!(outcome.stops.iter().all(|stop| stop.1 < ARRIVED), "{outcome:?}");
}

#[test]
fn the_arms_own_clip_swings_it_to_both_sides_above_the_floor() {
    let mut sketch = robot_arm();
    sketch.animate(playing("Pick and place"));
    sketch.assert_no_problem();
    let mut run = sketch.run();
    let hands: Vec<_> = (0..432).step_by(8).map(|tick| run.joint(tick, "Finger 1")).collect();
    assert!(hands.iter().any(|hand| hand.x > 0.5) && hands.iter().any(|hand| hand.x < -0.5));
    assert!(hands.iter().all(|hand| hand.y > 0.1));
}
