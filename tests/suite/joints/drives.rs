//! Drives, against the equation of a spring and a damper.

use super::*;

fn driven_hinge(drive: TurnDrive) -> JointKind {
    JointKind::Hinge(Hinge { axis: Vec3::Z, drive: Some(drive), ..Hinge::default() })
}

fn driven_ball(drive: BallDrive) -> JointKind {
    JointKind::Ball(BallJoint { drive: Some(drive), ..BallJoint::default() })
}

/// The share of a step in its target that an oscillator has made, for a damping ratio under 1.
fn step_response(frequency: f32, ratio: f32, time: f32) -> f32 {
    let damped = frequency * (1.0 - ratio * ratio).sqrt();
    let (sin, cos) = (damped * time).sin_cos();
    1.0 - (-ratio * frequency * time).exp() * (cos + sin * ratio * frequency / damped)
}

#[test]
fn a_drive_answers_a_step_as_an_oscillator_does_on_any_arm() {
    let cases = (0.1_f32..500.0, 0.02_f32..0.5, 0.0_f32..2.0, 2.0_f32..10.0, 0.0_f32..0.9, timing());
    proptest!(seeded(24), |((mass, radius, arm, frequency, ratio, timing) in cases, per_mass: bool)| {
        let mode = if per_mass { DriveMode::Acceleration } else { DriveMode::Force };
        let gains = |inertia: f32| [frequency * frequency, 2.0 * ratio * frequency].map(|it| if per_mass { it } else { it * inertia });
        let [stiffness, damping] = gains(mass * (0.4 * radius * radius + arm * arm));
        let turn = TurnDrive { target: 40.0, stiffness, damping, mode, ..TurnDrive::default() };
        let pose = BallDrive { target: Vec3::Z * 40.0, stiffness, damping, mode, ..BallDrive::default() };
        let [stiffness, damping] = gains(mass);
        let slide = SlideDrive { target: 0.4, stiffness, damping, mode, ..SlideDrive::default() };
        let slider = JointKind::Slider(Slider { axis: Vec3::Y, drive: Some(slide), ..Slider::default() });
        for kind in [driven_hinge(turn), driven_ball(pose), slider] {
            let (mut sketch, slides) = (timed(timing), matches!(kind, JointKind::Slider(_)));
            let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(radius), floating(mass));
            sketch.join(ball, None, Vec3::NEG_X * arm, kind.clone());
            for (tick, state) in sketch.run().track(0..=timing.0, ball).iter().enumerate() {
                let made = if slides { state.pose.translation.y / 0.4 } else { degrees_about_z(state) / 40.0 };
                let expected = step_response(frequency, ratio, tick as f32 / timing.0 as f32);
                prop_assert!((made - expected).abs() < 0.04, "{made}, not {expected}, at tick {tick} of {kind:?}");
            }
        }
    });
}

#[test]
fn a_drive_sags_by_its_load_over_its_stiffness() {
    proptest!(seeded(16), |(mass in 0.1_f32..500.0, radius in 0.02_f32..0.5, sag in 0.002_f32..0.3, timing in timing())| {
        let stiffness = mass * GRAVITY * sag.cos() / sag;
        let damping = 2.0 * (stiffness * mass).sqrt();
        let turn = TurnDrive { stiffness, damping, ..TurnDrive::default() };
        for kind in [driven_hinge(turn), driven_ball(BallDrive { stiffness, damping, ..BallDrive::default() })] {
            let mut sketch = timed(timing);
            let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(radius), Dynamics { can_sleep: false, ..weighing(mass) });
            sketch.join(ball, None, Vec3::NEG_X, kind);
            assert_near(-sketch.run().position(timing.0 * 3, ball).y.asin(), sag, sag * 0.02);
        }
    });
}

#[test]
fn each_drive_of_an_arm_sags_by_what_lies_beyond_it() {
    let (mut sketch, stiffness) = (Sketch::default(), 2000.0);
    let mut last = None;
    let links = [0.25, 0.75, 1.25].map(|x| {
        let link = sketch.body("Link", Vec3::X * x, Shape::cuboid(vec3(0.5, 0.1, 0.1)), weighing(3.0));
        let drive = BallDrive { stiffness, damping: 60.0, ..BallDrive::default() };
        sketch.join(link, last.replace(link), Vec3::X * -0.25, driven_ball(drive));
        link
    });
    let (mut run, mut expected) = (sketch.run(), 0.0);
    for (link, beyond) in links.into_iter().zip([3.0, 2.0, 1.0]) {
        expected -= (3.0 * beyond * GRAVITY * beyond * 0.25 / stiffness).to_degrees();
        assert_near(degrees_about_z(&run.at(300, link)), expected, expected.abs() * 0.02);
    }
}

#[test]
fn a_drive_with_no_damping_keeps_swinging() {
    let drive = TurnDrive { target: 20.0, stiffness: 100.0, damping: 0.0, ..TurnDrive::default() };
    let (mut run, ball) = joined(floating(10.0), Vec3::ZERO, driven_hinge(drive));
    assert_near(most(&run.track(1100..=1200, ball), degrees_about_z), 40.0, 1.0);
}

#[test]
fn a_drive_winds_up_over_many_turns() {
    let drive = TurnDrive { target: 900.0, stiffness: 16.0, damping: 8.0, ..TurnDrive::default() };
    let (mut run, ball) = joined(floating(10.0), Vec3::ZERO, driven_hinge(drive));
    let angles = wound_about_z(&run.track(0..=300, ball));
    // Critically damped at 4 rad/s.
    assert_near(angles[30], 900.0 * (1.0 - 3.0 * (-2.0_f32).exp()), 10.0);
    assert_near(angles[300], 900.0, 0.1);
}

#[test]
fn a_damper_closes_on_its_speed_and_keeps_a_slow_body_awake() {
    for speed in [0.5, 200.0] {
        let drive = TurnDrive { speed, stiffness: 0.0, damping: 2.0, ..TurnDrive::default() };
        let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, driven_hinge(drive));
        for (tick, share) in [(30, 1.0 - (-1.0_f32).exp()), (600, 1.0)] {
            assert_near(run.at(tick, ball).spin.z.to_degrees(), speed * share, speed * 0.01);
        }
    }
}

#[test]
fn a_drive_exerts_no_more_than_its_strength() {
    let axis = vec3(2.0, -1.0, 2.0) / 3.0;
    let (stiffness, torque) = (1e4, Some(0.5));
    let turn = TurnDrive { target: 170.0, stiffness, torque, ..TurnDrive::default() };
    let target = degrees_from_quat(Quat::from_axis_angle(axis, 2.5));
    let pose = BallDrive { target, stiffness, torque, ..BallDrive::default() };
    for (kind, axis) in [(driven_hinge(turn), Vec3::Z), (driven_ball(pose), axis)] {
        let (mut run, ball) = joined(floating(10.0), Vec3::ZERO, kind);
        assert_close(run.at(60, ball).spin, axis * 0.5 / INERTIA, 0.01);
    }
    let slide = SlideDrive { target: 5.0, force: Some(10.0 * GRAVITY + 10.0), ..SlideDrive::default() };
    let kind = JointKind::Slider(Slider { axis: Vec3::Y, drive: Some(slide), ..Slider::default() });
    let (mut run, ball) = joined(weighing(10.0), Vec3::NEG_X * 2.0, kind);
    assert_close(run.acceleration(0, 60, ball), Vec3::Y, 0.01);
}

#[test]
fn a_ball_drive_turns_one_free_body_against_another_to_any_pose() {
    proptest!(seeded(12), |(target in prop::array::uniform3(-170.0_f32..170.0), axis in prop::array::uniform3(0.1_f32..1.0))| {
        let mut sketch = Sketch::default();
        let trunk = sketch.body("Trunk", Vec3::ZERO, cube(0.4), floating(20.0));
        let arm = sketch.body("Arm", Vec3::X * 0.5, Shape::cuboid(vec3(0.6, 0.05, 0.05)), floating(2.0));
        let drive = BallDrive { target: target.into(), damping: 20.0, mode: DriveMode::Acceleration, ..BallDrive::default() };
        let joint = BallJoint { axis: axis.into(), drive: Some(drive), ..BallJoint::default() };
        sketch.join(arm, Some(trunk), Vec3::X * -0.3, JointKind::Ball(joint));
        let mut run = sketch.run();
        let (trunk, arm) = (run.at(180, trunk), run.at(180, arm));
        let turn = trunk.pose.rotation.inverse() * arm.pose.rotation;
        assert_near(turn.angle_between(quat_from_degrees(target.into())), 0.0, 0.01);
        assert_close(trunk.velocity * 20.0 + arm.velocity * 2.0, Vec3::ZERO, 0.01);
    });
}
