//! Each kind of joint, with its limits and motors.

mod breaking;
mod drives;
mod general;
mod limits;
mod loads;

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};
use proptest::prelude::*;
use rigyard::parts::*;
use rigyard::physics::{BodyState, EventKind, JointState};

use crate::support::*;

/// One ball of radius 0.5 m, joined to the world at `anchor`.
fn joined(dynamics: Dynamics, anchor: Vec3, kind: JointKind) -> (Run, ObjectId) {
    let mut sketch = Sketch::default();
    let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(0.5), dynamics);
    sketch.join(ball, None, anchor, kind);
    (sketch.run(), ball)
}

/// That of a ball of 10 kg, in kg·m².
const INERTIA: f32 = 0.4 * 10.0 * 0.25;

fn hinge(limits: Option<TurnLimits>, motor: Option<TurnMotor>) -> JointKind {
    JointKind::Hinge(Hinge { axis: Vec3::Z, limits, motor, drive: None })
}

fn degrees_about_z(state: &BodyState) -> f32 {
    (state.pose.rotation * Vec3::X).truncate().to_angle().to_degrees()
}

/// The same at each tick of a track, with its whole turns.
fn wound_about_z(track: &[BodyState]) -> Vec<f32> {
    let mut wound = 0.0;
    let follow = |state| {
        wound += (degrees_about_z(state) - wound + 180.0_f32).rem_euclid(360.0) - 180.0;
        wound
    };
    track.iter().map(follow).collect()
}

/// A tick rate and a number of substeps.
fn timing() -> impl Strategy<Value = (u32, u32)> {
    prop::sample::select(vec![(60, 4), (30, 8), (120, 2), (50, 6), (240, 4)])
}

fn timed((tick_rate, substeps): (u32, u32)) -> Sketch {
    let mut sketch = Sketch::default();
    (sketch.project.settings.tick_rate, sketch.project.settings.substeps) = (tick_rate, substeps);
    sketch
}

/// With no gravity or damping, and never asleep.
fn floating(mass: f32) -> Dynamics {
    Dynamics { gravity_factor: 0.0, can_sleep: false, ..weighing(mass) }
}

/// Of an object's first joint.
fn joint_at(run: &mut Run, tick: Tick, id: ObjectId) -> JointState {
    run.timeline.seek(tick);
    run.timeline.frame().joints[run.scene.def.joints.iter().position(|it| it.object == id).unwrap()]
}

/// The mean time between upward crossings of zero, in seconds.
fn period(track: &[BodyState], measure: impl Fn(&BodyState) -> f32) -> f32 {
    let crossings: Vec<_> =
        (1..track.len()).filter(|&i| measure(&track[i - 1]) < 0.0 && measure(&track[i]) >= 0.0).collect();
    (crossings[crossings.len() - 1] - crossings[0]) as f32 / (crossings.len() - 1) as f32 / 60.0
}

#[test]
fn a_weld_makes_two_bodies_move_as_one_and_keeps_their_momentum() {
    let mut sketch = Sketch::default();
    let a = sketch.body("A", Vec3::ZERO, cube(1.0), drifting(Vec3::X * 4.0));
    let b = sketch.body("B", Vec3::X * 2.0, cube(1.0), Dynamics { mass: Some(3.0), ..drifting(Vec3::ZERO) });
    sketch.object(b).transform.rotation = vec3(10.0, 20.0, 30.0);
    sketch.join(b, Some(a), Vec3::ZERO, JointKind::Fixed);
    let mut run = sketch.run();
    let mut relative = |tick| run.at(tick, a).pose.inv_mul(&run.at(tick, b).pose);
    let (start, end) = (relative(0), relative(120));
    assert_close(end.translation, start.translation, 1e-3);
    assert!(end.rotation.angle_between(start.rotation) < 2e-3);
    assert_close(run.at(120, b).velocity, Vec3::X, 1e-3);
}

#[test]
fn a_hinged_pendulum_has_the_period_of_the_formula() {
    let (mut run, ball) =
        joined(Dynamics { velocity: Vec3::X * 0.4, ..weighing(10.0) }, Vec3::Y * 2.0, hinge(None, None));
    let track = run.track(0..=900, ball);
    let expected = TAU * ((INERTIA + 10.0 * 4.0) / (10.0 * GRAVITY * 2.0)).sqrt();
    assert_near(period(&track, |state| state.pose.translation.x), expected, 0.02);
    assert!(most(&track, |state| (state.pose.translation.distance(Vec3::Y * 2.0) - 2.0).abs()) < 1e-3);
}

#[test]
fn a_hinge_turns_about_its_own_axis_only() {
    let mut sketch = Sketch::default();
    let wheel = sketch.body(
        "Wheel",
        Vec3::ZERO,
        Shape::sphere(0.5),
        Dynamics { spin: Vec3::splat(90.0), ..weighing(1.0) },
    );
    sketch.object(wheel).transform.rotation.y = 90.0;
    sketch.join(wheel, None, Vec3::ZERO, hinge(None, None));
    assert_close(sketch.run().at(60, wheel).spin, Vec3::X * 90_f32.to_radians(), 0.01);
}

#[test]
fn a_hinge_stops_at_each_limit() {
    for (spin, limit) in [(200.0, 150.0), (-200.0, -20.0)] {
        let limits = Some(TurnLimits::firm(-20.0, 150.0));
        let (mut run, ball) =
            joined(Dynamics { spin: Vec3::Z * spin, ..weighing(10.0) }, Vec3::ZERO, hinge(limits, None));
        let farthest = most(&run.track(0..=90, ball), |state| degrees_about_z(state) * spin.signum());
        assert_near(farthest * spin.signum(), limit, 1.0);
    }
}

#[test]
fn a_hinge_motor_speeds_up_with_its_torque_and_holds_its_speed() {
    for speed in [360.0, -360.0] {
        let motor = TurnMotor { speed, torque: 2.0, target: None };
        let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, hinge(None, Some(motor)));
        assert_near(run.at(60, ball).spin.z, 2.0 / INERTIA * speed.signum(), 0.02);
        assert_near(run.at(400, ball).spin.z.to_degrees(), speed, 1.0);
    }
}

#[test]
fn a_slow_motor_does_not_fall_asleep() {
    let motor = TurnMotor { speed: 0.5, ..TurnMotor::default() };
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, hinge(None, Some(motor)));
    assert_near(degrees_about_z(&run.at(600, ball)), 5.0, 0.05);
}

#[test]
fn a_motor_lifts_an_arm_only_if_its_torque_is_enough() {
    let needed = 10.0 * GRAVITY;
    for (share, lifts) in [(1.1, true), (0.9, false)] {
        let motor = TurnMotor { speed: 20.0, torque: needed * share, target: None };
        let (mut run, ball) = joined(weighing(10.0), Vec3::NEG_X, hinge(None, Some(motor)));
        assert_eq!(run.position(40, ball).y > 0.0, lifts);
    }
}

#[test]
fn a_brake_holds_a_loaded_arm() {
    let motor = TurnMotor { speed: 0.0, ..TurnMotor::default() };
    let (mut run, ball) =
        joined(Dynamics { can_sleep: false, ..weighing(10.0) }, Vec3::NEG_X, hinge(None, Some(motor)));
    assert_near(degrees_about_z(&run.at(600, ball)), 0.0, 1.5);
    assert_near(degrees_about_z(&run.at(60, ball)), degrees_about_z(&run.at(600, ball)), 0.01);
}

#[test]
fn a_hinge_motor_travels_to_its_target_at_its_speed_and_holds_it_under_load() {
    for target in [90.0, -170.0, 170.0] {
        let motor = TurnMotor { speed: 45.0, torque: 1000.0, target: Some(target) };
        let (mut run, ball) = joined(weighing(10.0), Vec3::NEG_X, hinge(None, Some(motor)));
        assert_near(degrees_about_z(&run.at(60, ball)), 45.0 * target.signum(), 1.5);
        assert_near(degrees_about_z(&run.at(330, ball)), target, 0.2);
    }
}

fn slider(axis: Vec3, limits: Option<TravelLimits>, motor: Option<SlideMotor>) -> JointKind {
    JointKind::Slider(Slider { axis, limits, motor, drive: None })
}

#[test]
fn a_slider_runs_down_its_rail_and_stops_at_each_limit() {
    for (axis, stop) in [(vec3(3.0, -4.0, 0.0), 2.0), (vec3(3.0, 4.0, 0.0), -1.0)] {
        let limits = Some(TravelLimits::firm(-1.0, 2.0));
        let spun = Dynamics { spin: Vec3::splat(90.0), ..weighing(10.0) };
        let (mut run, ball) = joined(spun, Vec3::ZERO, slider(axis, limits, None));
        let along = axis.normalize();
        assert_close(run.acceleration(5, 20, ball), along * along.dot(Vec3::NEG_Y * GRAVITY), 0.02);
        assert_close(run.position(180, ball), along * stop, 0.005);
        assert!(run.at(180, ball).pose.rotation.is_near_identity());
    }
}

#[test]
fn a_slider_motor_is_limited_by_its_force_and_then_by_its_speed() {
    let motor = SlideMotor { speed: 2.0, force: 10.0 * GRAVITY + 20.0, target: None };
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, slider(Vec3::Y, None, Some(motor)));
    assert_close(run.acceleration(5, 35, ball), Vec3::Y * 2.0, 0.02);
    assert_close(run.at(120, ball).velocity, Vec3::Y * 2.0, 0.01);
}

#[test]
fn a_slider_motor_travels_to_its_target_at_its_speed() {
    let motor = SlideMotor { speed: 1.0, target: Some(-3.0), ..SlideMotor::default() };
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, slider(Vec3::Y, None, Some(motor)));
    assert_near(run.position(120, ball).y, -2.0, 0.02);
    assert_near(run.position(300, ball).y, -3.0, 0.002);
}

#[test]
fn a_ball_joint_keeps_its_point_and_swings_no_farther_than_its_cone() {
    for push in [Vec3::X, Vec3::NEG_Z, vec3(-0.6, 0.0, 0.8)] {
        for (swing, expected) in [(Some(30.0), 30.0..31.5), (None, 60.0..90.0)] {
            let kind = JointKind::Ball(BallJoint { swing, ..BallJoint::default() });
            let (mut run, ball) = joined(Dynamics { velocity: push * 4.0, ..weighing(10.0) }, Vec3::Y, kind);
            let track = run.track(0..=90, ball);
            let widest = most(&track, |state| {
                (state.pose.translation - Vec3::Y).angle_between(Vec3::NEG_Y).to_degrees()
            });
            assert!(expected.contains(&(widest + 0.5)), "{widest}° toward {push}");
            assert!(most(&track, |state| state.pose.transform_point(Vec3::Y).distance(Vec3::Y)) < 0.003);
        }
    }
}

#[test]
fn a_ball_joint_twists_no_farther_than_its_limits() {
    for (spin, limit) in [(200.0, 40.0), (-200.0, -10.0)] {
        let twist = Some(TurnLimits::firm(-10.0, 40.0));
        let kind =
            JointKind::Ball(BallJoint { axis: Vec3::Z, swing: Some(45.0), twist, ..BallJoint::default() });
        let (mut run, ball) = joined(Dynamics { spin: Vec3::Z * spin, ..weighing(10.0) }, Vec3::ZERO, kind);
        let farthest = most(&run.track(0..=60, ball), |state| degrees_about_z(state) * spin.signum());
        assert_near(farthest * spin.signum(), limit, 1.0);
    }
}

#[test]
fn a_spring_stretches_and_swings_as_hooke_says() {
    let spring = |damping| {
        JointKind::Spring(Spring { far_anchor: Vec3::Y * 2.0, length: None, stiffness: 200.0, damping })
    };
    let stretch = 10.0 * GRAVITY / 200.0;
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, spring(80.0));
    assert_near(run.position(400, ball).y, -stretch, 0.005);
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, spring(0.0));
    let track = run.track(0..=600, ball);
    assert_near(
        period(&track, |state| state.pose.translation.y + stretch),
        TAU * (10.0_f32 / 200.0).sqrt(),
        0.01,
    );
}

#[test]
fn a_spring_pushes_out_to_its_length() {
    let kind =
        JointKind::Spring(Spring { far_anchor: Vec3::X, length: Some(3.0), stiffness: 50.0, damping: 10.0 });
    let (mut run, ball) = joined(drifting(Vec3::ZERO), Vec3::ZERO, kind);
    assert_close(run.position(300, ball), Vec3::NEG_X * 2.0, 0.01);
}

#[test]
fn a_rope_is_slack_until_its_length() {
    let (mut run, ball) = joined(
        weighing(10.0),
        Vec3::ZERO,
        JointKind::Rope(Rope { far_anchor: Vec3::Y, length: Some(3.0), soft: None }),
    );
    assert_close(run.acceleration(0, 30, ball), Vec3::NEG_Y * GRAVITY, 0.01);
    assert_near(run.position(180, ball).y, -2.0, 0.005);
}

#[test]
fn a_rope_follows_the_body_at_its_far_end() {
    let mut sketch = Sketch::default();
    let route = Route { repeat: Repeat::Once, ..Route::default() };
    let crane = sketch.add(
        "Crane",
        Vec3::Y * 4.0,
        [Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }))],
    );
    let load = sketch.body("Load", Vec3::ZERO, cube(1.0), weighing(10.0));
    sketch.join(
        load,
        Some(crane),
        Vec3::Y * 0.5,
        JointKind::Rope(Rope { far_anchor: Vec3::NEG_Y, length: None, soft: None }),
    );
    assert_close(sketch.run().position(240, load), Vec3::Y * 2.0, 0.005);
}

#[test]
fn joined_bodies_collide_only_if_the_joint_says_so() {
    for collide in [false, true] {
        let mut sketch = Sketch::default();
        let a = sketch.body("A", Vec3::ZERO, cube(1.0), drifting(Vec3::X * 3.0));
        let b = sketch.body("B", Vec3::X * 2.0, cube(1.0), drifting(Vec3::ZERO));
        let joint = Joint { kind: slider(Vec3::X, None, None), to: Some(a), collide, ..Joint::default() };
        sketch.object(b).parts.push(Part::Joint(joint));
        assert_eq!(sketch.run().event_kinds(60).contains(&EventKind::CollisionEnter), collide);
    }
}
