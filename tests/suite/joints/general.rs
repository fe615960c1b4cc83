//! The joint with six axes.

use super::*;

#[test]
fn each_axis_is_locked_limited_or_free_whatever_the_others_are() {
    proptest!(seeded(40), |(choices in prop::array::uniform6(0..3_u8), axis in 0..6_usize, back: bool, rotation in prop::array::uniform3(-180.0_f32..180.0))| {
        let travel = |axis: usize| [Travel::Locked, Travel::Limited(TravelLimits::firm(-0.2, 0.4)), Travel::Free][choices[axis] as usize].clone();
        let turning = |axis: usize| {
            let limits = TurnLimits::firm(-0.2_f32.to_degrees(), 0.4_f32.to_degrees());
            [Turning::Locked, Turning::Limited(limits), Turning::Free][choices[axis] as usize].clone()
        };
        let ([x, y, z], [turn_x, turn_y, turn_z]) = ([0, 1, 2].map(travel), [3, 4, 5].map(turning));
        let joint = GeneralJoint { rotation: rotation.into(), x, y, z, turn_x, turn_y, turn_z, ..GeneralJoint::default() };
        let sign = if back { -1.0 } else { 1.0 };
        let along = quat_from_degrees(rotation.into()) * Vec3::AXES[axis % 3];
        let (velocity, spin) = if axis < 3 { (along * sign, Vec3::ZERO) } else { (Vec3::ZERO, along * sign) };
        let thrown = Dynamics { velocity, spin: spin.map(f32::to_degrees), ..floating(10.0) };
        let (mut run, ball) = joined(thrown, Vec3::ZERO, JointKind::General(joint));
        let pose = run.at(60, ball).pose;
        let expected = along * [0.0, sign.clamp(-0.2, 0.4), sign][choices[axis] as usize];
        let (moved, turned) = if axis < 3 { (expected, Vec3::ZERO) } else { (Vec3::ZERO, expected) };
        assert_close(pose.translation, moved, 0.01);
        assert_close(pose.rotation.to_scaled_axis(), turned, 0.01);
    });
}

#[test]
fn a_wheel_steers_and_rides_on_its_spring_however_fast_it_spins() {
    for (speed, steer, reached) in
        [(0.0, 20.0, 20.0), (400.0, -20.0, -20.0), (2000.0, 20.0, 20.0), (2000.0, 60.0, 30.0)]
    {
        let mut sketch = Sketch::default();
        let wheel = sketch.body("Wheel", Vec3::ZERO, Shape::sphere(0.3), weighing(20.0));
        let joint = GeneralJoint {
            y: Travel::Limited(TravelLimits::firm(-0.3, 0.3)),
            turn_x: Turning::Free,
            turn_y: Turning::Limited(TurnLimits::firm(-30.0, 30.0)),
            drive_y: Some(SlideDrive { stiffness: 2000.0, damping: 300.0, ..SlideDrive::default() }),
            drive_turn_x: Some(TurnDrive { speed, stiffness: 0.0, damping: 5.0, ..TurnDrive::default() }),
            drive_turn_y: Some(TurnDrive {
                target: steer,
                stiffness: 500.0,
                damping: 50.0,
                ..TurnDrive::default()
            }),
            ..GeneralJoint::default()
        };
        sketch.join(wheel, None, Vec3::ZERO, JointKind::General(joint));
        let axle = Quat::from_rotation_y(f32::to_radians(reached)) * Vec3::X;
        for state in sketch.run().track(200..=240, wheel) {
            assert_close(state.pose.rotation * Vec3::X, axle, 0.01);
            assert_near(state.spin.dot(axle).to_degrees(), speed, speed * 0.02 + 0.1);
            assert_close(state.pose.translation, Vec3::NEG_Y * 20.0 * GRAVITY / 2000.0, 0.002);
        }
    }
}

#[test]
fn a_distance_stays_between_its_two_limits() {
    let ring = Some(TravelLimits::firm(0.5, 2.0));
    let tube = GeneralJoint { radius: ring.clone(), ..GeneralJoint::free() };
    let shell = GeneralJoint { distance: ring, ..GeneralJoint::free() };
    for (joint, drift) in [(tube, 1.0), (shell, 0.0)] {
        for (speed, end) in [(-2.0, 0.5), (2.0, 2.0)] {
            let joint = GeneralJoint { start_travel: Vec3::Y, ..joint.clone() };
            let thrown = Dynamics { velocity: vec3(drift, speed, 0.0), ..floating(10.0) };
            let (mut run, ball) = joined(thrown, Vec3::ZERO, JointKind::General(joint));
            assert_close(run.position(120, ball), vec3(drift * 2.0, end - 1.0, 0.0), 0.01);
        }
    }
}

#[test]
fn a_rod_keeps_its_length_as_it_falls_over_the_top() {
    let distance = Some(TravelLimits::firm(1.0, 1.0));
    let rod = GeneralJoint { distance, start_travel: vec3(0.6, 0.8, 0.0), ..GeneralJoint::free() };
    let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, JointKind::General(rod));
    let track = run.track(0..=120, ball);
    assert!(most(&track, |it| (it.pose.translation.distance(vec3(-0.6, -0.8, 0.0)) - 1.0).abs()) < 0.002);
    assert_near(most(&track, |it| it.velocity.length()), (2.0 * GRAVITY * 1.8).sqrt(), 0.2);
}

#[test]
fn limits_that_cross_are_refused_by_name() {
    let crossed = [
        (
            GeneralJoint { turn_z: Turning::Limited(TurnLimits::firm(5.0, 1.0)), ..GeneralJoint::free() },
            "joint.kind.turn_z.min",
        ),
        (
            GeneralJoint { radius: Some(TravelLimits::firm(-2.0, -1.0)), ..GeneralJoint::free() },
            "joint.kind.radius.max",
        ),
    ];
    for (joint, field) in crossed {
        let mut sketch = Sketch::default();
        let ball = sketch.body("Ball", Vec3::ZERO, cube(1.0), weighing(1.0));
        sketch.join(ball, None, Vec3::ZERO, JointKind::General(joint));
        assert_mentions(&sketch.project.validate().unwrap_err().to_string(), &["Ball", field]);
    }
}

#[test]
fn a_car_on_sprung_wheels_keeps_its_height_and_its_line_at_the_speed_of_its_drives() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let car = sketch.body("Car", Vec3::Y * 0.5, Shape::cuboid(vec3(1.0, 0.3, 2.0)), weighing(200.0));
    for (x, z) in [(0.7, 0.8), (-0.7, 0.8), (0.7, -0.8), (-0.7, -0.8)] {
        let wheel = sketch.body("Wheel", vec3(x, 0.3, z), Shape::sphere(0.3), weighing(15.0));
        let joint = GeneralJoint {
            y: Travel::Limited(TravelLimits::firm(-0.1, 0.1)),
            turn_x: Turning::Free,
            drive_y: Some(SlideDrive { stiffness: 1e4, damping: 800.0, ..SlideDrive::default() }),
            drive_turn_x: Some(TurnDrive {
                speed: 1800.0,
                stiffness: 0.0,
                torque: Some(60.0),
                ..TurnDrive::default()
            }),
            ..GeneralJoint::default()
        };
        sketch.join(wheel, Some(car), Vec3::ZERO, JointKind::General(joint));
    }
    let state = sketch.run().at(420, car);
    assert_close(state.velocity, Vec3::Z * 1800_f32.to_radians() * 0.3, 0.1);
    assert_near(state.pose.translation.y, 0.5 - 50.0 * GRAVITY / 1e4, 0.005);
    assert_near(state.pose.translation.x, 0.0, 0.3);
}
