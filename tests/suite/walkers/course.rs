//! The example project: stairs, a moving platform, a ramp, rubble and a narrow door.

use std::sync::{Arc, LazyLock};

use rigyard::examples::EXAMPLES;
use rigyard::physics::gait::{Hindrance, WalkerStatus};
use rigyard::project::Project;

use super::judge::MOST_DEPTH;
use super::*;

const TICKS: Tick = 1800;

pub fn course() -> Project {
    EXAMPLES.iter().find(|example| example.title == "Walker").unwrap().project()
}

static WALK: LazyLock<Walk> = LazyLock::new(|| Sketch { project: course() }.walk(TICKS));

/// The ticks at which every foot is on an object, or stepping to it.
fn ticks_on(name: &str) -> Vec<usize> {
    let is_it =
        |it: rigyard::physics::ColliderIndex| WALK.scene.name(WALK.scene.def.colliders[it.0].object) == name;
    let is_on =
        |tick: &usize| WALK.report(*tick).feet.iter().all(|foot| foot.ground.is_some_and(|it| is_it(it.0)));
    (0..=WALK.last()).filter(is_on).collect()
}

#[test]
fn the_scarab_arrives_by_way_of_every_obstacle() {
    assert_close(WALK.end(), vec3(-3.4, 0.0, 4.2), 0.1);
    for name in ["Stairs", "Platform", "Ramp"] {
        assert!(!ticks_on(name).is_empty(), "it never stood on the {name}");
    }
    let holds = WALK.reports().flat_map(|report| &report.feet).filter_map(|foot| foot.ground);
    let names: std::collections::BTreeSet<_> =
        holds.map(|it| WALK.scene.name(WALK.scene.def.colliders[it.0.0].object)).collect();
    assert!(names.iter().filter(|name| name.starts_with("Rock")).count() >= 4, "{names:?}");
}

#[test]
fn on_the_course_feet_stay_put_and_legs_stay_clear_and_smooth() {
    WALK.assert_sound();
    let planted = (0..=WALK.last()).map(|tick| (0..6).filter(|&leg| WALK.is_planted(tick, leg)).count());
    assert!(planted.min() >= Some(3), "a tripod is always down");
}

#[test]
fn with_avoidance_off_legs_go_into_the_course() {
    let mut project = course();
    for part in project.objects.iter_mut().flat_map(|object| &mut Arc::make_mut(object).parts) {
        if let Part::Limb(limb) = part {
            limb.avoidance = Avoidance::Off;
        }
    }
    let walk = Sketch { project }.walk(TICKS);
    let depth = walk.depth();
    assert!(walk.end().z > 4.0, "it must get as far as the door: {}", walk.status(walk.last()));
    assert!(depth > MOST_DEPTH * 5.0, "{depth} m");
}

#[test]
fn at_the_end_it_stands_with_its_feet_still() {
    assert_eq!(WALK.status(WALK.last()), "Standing");
    for leg in 0..6 {
        for tick in WALK.last() - 120..WALK.last() {
            assert_close(WALK.tip(tick, leg), WALK.tip(WALK.last(), leg), 1e-4);
        }
    }
}

#[test]
fn it_waits_at_the_platforms_edge_and_its_feet_ride_along() {
    let is_waiting = |tick: &usize| matches!(WALK.report(*tick).status, WalkerStatus::Stopped(_));
    let waits: Vec<_> = ticks_on("Platform").into_iter().filter(is_waiting).collect();
    let carried = WALK.tip(waits[waits.len() - 1], 1).x - WALK.tip(waits[0], 1).x;
    assert!(carried > 1.0, "it was carried {carried} m");
}

#[test]
fn its_body_takes_the_ramps_slope_and_the_stairs_without_a_jolt() {
    let ramp = ticks_on("Ramp");
    let up = WALK.report(ramp[ramp.len() * 3 / 4]).body_pose.rotation * Vec3::Y;
    assert_near(up.z / up.y, 0.9 / 2.6 * WALK.def().settings.tilt, 0.04);
    let heights: Vec<_> = WALK.reports().map(|report| report.body_pose.translation.y).collect();
    let jolt = heights.windows(3).map(|it| (it[0] + it[2] - it[1] * 2.0).abs()).fold(0.0, f32::max);
    assert!(jolt < 0.008, "{jolt} m in a tick, on stairs of 0.15 m");
}

#[test]
fn it_draws_its_legs_in_for_the_door_and_spreads_them_again() {
    let width = |tick: usize| {
        (WALK.tip(tick, 1) - WALK.tip(tick, 4)).with_y(0.0).dot(WALK.pose(tick).rotation * Vec3::X)
    };
    let in_door = (900..WALK.last()).find(|&tick| WALK.pose(tick).translation.x < -1.9).unwrap();
    assert_eq!(WALK.report(in_door).status, WalkerStatus::Slowed(Hindrance::Narrow));
    assert!(width(0) > 1.4 && width(in_door) < 0.95 && width(WALK.last()) > 1.25);
}
