//! The force and the torque that joints report, against statics and momentum.

use super::*;

#[test]
fn each_joint_of_a_chain_bears_what_hangs_under_it_asleep_too() {
    proptest!(seeded(8), |(masses in prop::collection::vec(1.0_f32..4.0, 1..6), timing in timing())| {
        let (mut sketch, mut last) = (timed(timing), None);
        let add = |(nth, &mass): (usize, &f32)| {
            let link = sketch.body("Link", Vec3::NEG_Y * nth as f32, cube(0.5), weighing(mass));
            sketch.join(link, last.replace(link), Vec3::Y * 0.5, JointKind::Ball(BallJoint::default()));
            link
        };
        let links: Vec<_> = masses.iter().enumerate().map(add).collect();
        let mut run = sketch.run();
        for (nth, &link) in links.iter().enumerate() {
            let (state, weight) = (joint_at(&mut run, timing.0 * 4, link), masses[nth..].iter().sum::<f32>() * GRAVITY);
            assert_near(state.force, weight, weight * 0.01);
            prop_assert_eq!(state.torque, 0.0);
        }
    });
}

#[test]
fn a_bracket_bears_its_own_moment_and_that_of_what_lies_on_it() {
    let mut sketch = Sketch::default();
    let shelf = sketch.body("Shelf", Vec3::X, Shape::cuboid(vec3(2.0, 0.1, 1.0)), weighing(10.0));
    sketch.join(shelf, None, Vec3::NEG_X, JointKind::Fixed);
    sketch.body("Box", vec3(1.5, 0.25, 0.0), cube(0.4), weighing(4.0));
    let state = joint_at(&mut sketch.run(), 120, shelf);
    assert_near(state.force, 14.0 * GRAVITY, 1.0);
    assert_near(state.torque, (10.0 + 4.0 * 1.5) * GRAVITY, 1.5);
}

#[test]
fn a_pendulum_that_falls_from_level_pulls_with_three_times_its_weight() {
    let mut sketch = Sketch::default();
    let bob = sketch.body("Bob", Vec3::ZERO, Shape::sphere(0.2), weighing(2.0));
    sketch.join(
        bob,
        None,
        Vec3::ZERO,
        JointKind::Rope(Rope { far_anchor: Vec3::X * 2.0, ..Rope::default() }),
    );
    let mut run = sketch.run();
    let greatest = (0..70).map(|tick| joint_at(&mut run, tick, bob).force).fold(0.0, f32::max);
    assert_near(greatest, 6.0 * GRAVITY, 1.0);
}

#[test]
fn a_motor_reports_the_torque_that_spins_its_wheel_up() {
    let motor = TurnMotor { speed: 720.0, torque: 2.0, target: None };
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, hinge(None, Some(motor)));
    assert_near(joint_at(&mut run, 30, ball).torque, 2.0, 0.02);
}

#[test]
fn a_jerk_counts_in_full_whichever_substep_it_falls_in() {
    for slack in [0.1, 0.112, 0.125, 0.137] {
        let rope = Rope { far_anchor: Vec3::NEG_X, length: Some(1.0 + slack), soft: None };
        let thrown = Dynamics { velocity: Vec3::X * 3.0, ..floating(10.0) };
        let (mut run, ball) = joined(thrown, Vec3::ZERO, JointKind::Rope(rope));
        assert_near((0..10).map(|tick| joint_at(&mut run, tick, ball).force / 60.0).sum(), 30.0, 0.3);
    }
}

#[test]
fn two_ropes_share_a_weight_by_their_angle() {
    for half_span in [0.5_f32, 1.0, 3.0] {
        let mut sketch = Sketch::default();
        let sign = sketch.body("Sign", Vec3::ZERO, cube(0.5), weighing(10.0));
        for side in [-half_span, half_span] {
            let rope = Rope { far_anchor: vec3(side, 1.0, 0.0), ..Rope::default() };
            sketch.join(sign, None, Vec3::ZERO, JointKind::Rope(rope));
        }
        let tension = 5.0 * GRAVITY * half_span.hypot(1.0);
        assert_near(joint_at(&mut sketch.run(), 120, sign).force, tension, tension * 0.03);
    }
}

#[test]
fn a_body_with_a_locked_axis_loads_its_hinge_and_its_limit_like_any_other() {
    let held = Dynamics { lock_rotation: [true, false, false], can_sleep: false, ..weighing(10.0) };
    for kind in [JointKind::Fixed, hinge(Some(TurnLimits::firm(0.0, 90.0)), None)] {
        let (mut run, ball) = joined(held, vec3(-2.0, 0.5, 0.0), kind);
        let state = joint_at(&mut run, 60, ball);
        assert_near(state.force, 10.0 * GRAVITY, 1.0);
        assert_near(state.torque, 20.0 * GRAVITY, 2.0);
    }
}
