//! Limits of more than half a turn, cones of any shape, and soft limits.

use super::*;

#[test]
fn a_motor_driven_door_stops_at_half_a_turn() {
    let mut sketch = Sketch::default();
    let door = sketch.body("Door", Vec3::X * 0.5, Shape::cuboid(vec3(1.0, 0.05, 2.0)), floating(10.0));
    let motor = TurnMotor { speed: 90.0, torque: 50.0, target: None };
    sketch.join(door, None, Vec3::X * -0.5, hinge(Some(TurnLimits::firm(-180.0, 180.0)), Some(motor)));
    let angles = wound_about_z(&sketch.run().track(0..=480, door));
    assert!(angles[130..].iter().all(|angle| (angle - 180.0).abs() < 0.5), "{angles:?}");
}

#[test]
fn a_hinge_stops_at_any_limit_up_to_a_whole_turn_each_way() {
    proptest!(seeded(24), |(min in -360.0_f32..-5.0, max in 100.0_f32..360.0, spin in 200.0_f32..2500.0, back: bool, timing in timing())| {
        let (mut sketch, sign) = (timed(timing), if back { -1.0 } else { 1.0 });
        let wheel = sketch.body("Wheel", Vec3::ZERO, Shape::sphere(0.5), Dynamics { spin: Vec3::Z * spin * sign, ..floating(10.0) });
        sketch.join(wheel, None, Vec3::ZERO, hinge(Some(TurnLimits::firm(min, max)), None));
        let angles = wound_about_z(&sketch.run().track(0..=timing.0 * 2, wheel));
        let (limit, substep) = (if back { min } else { max }, spin / (timing.0 * timing.1) as f32);
        prop_assert!(angles.iter().all(|angle| (min - substep..max + substep).contains(angle)), "{angles:?}");
        assert_near(*angles.last().unwrap(), limit, 0.5);
    });
}

#[test]
fn a_motor_winds_to_a_target_beyond_half_a_turn() {
    for target in [300.0, -250.0] {
        let motor = TurnMotor { speed: 180.0, target: Some(target), ..TurnMotor::default() };
        let limits = Some(TurnLimits::firm(-360.0, 360.0));
        let (mut run, ball) = joined(weighing(10.0), Vec3::ZERO, hinge(limits, Some(motor)));
        assert_near(wound_about_z(&run.track(0..=240, ball))[240], target, 0.2);
    }
}

/// A rod along X from the origin, thrown about by pushes. Gives where it points at each tick.
fn thrashed(ball: BallJoint, seed: u32) -> Vec<Quat> {
    let mut sketch = Sketch::default();
    let rod = sketch.body("Rod", Vec3::X * 0.3, Shape::cuboid(vec3(0.6, 0.1, 0.1)), floating(2.0));
    sketch.join(rod, None, Vec3::X * -0.3, JointKind::Ball(BallJoint { axis: Vec3::X, ..ball }));
    for nth in 0..16 {
        let (sin, cos) = ((seed + nth) as f32 * 2.4).sin_cos();
        let push = Push { impulse: vec3((nth as f32).sin(), cos, sin) * 3.0, ..Push::default() };
        sketch.input(nth * 30, rod, Input::Push(push));
    }
    sketch.run().track(0..=480, rod).iter().map(|state| state.pose.rotation).collect()
}

/// The angle from X, as a vector toward Y and Z, in degrees.
fn tilt(direction: Vec3) -> glam::Vec2 {
    glam::vec2(direction.y, direction.z).normalize_or_zero() * direction.angle_between(Vec3::X).to_degrees()
}

#[test]
fn a_swing_fills_its_ellipse_wherever_that_leans_and_never_leaves_it() {
    proptest!(seeded(16), |(swing in 5.0_f32..120.0, across in 5.0_f32..100.0, lean in -0.6_f32..0.6, side in -0.6_f32..0.6, seed in 0..100_u32)| {
        let (lean, lean_across) = (lean * swing, side * across);
        let cone = Some(SwingCone { toward: Vec3::Y, across: Some(across), lean, lean_across });
        let centre = Quat::from_scaled_axis(vec3(0.0, -lean_across, lean).map(f32::to_radians));
        let turns = thrashed(BallJoint { swing: Some(swing), cone, ..BallJoint::default() }, seed);
        let tilts: Vec<_> = turns.iter().map(|turn| tilt(centre.inverse() * *turn * Vec3::X)).collect();
        let fullest = |margin: f32| {
            tilts.iter().map(|tilt| (*tilt / (glam::vec2(swing, across) + margin)).length()).fold(0.0, f32::max)
        };
        prop_assert!(fullest(3.0) < 1.0 && fullest(-0.5) > 1.0, "{} and {}", fullest(3.0), fullest(-0.5));
    });
}

#[test]
fn a_weight_rests_on_each_side_of_a_leaning_ellipse() {
    for (down, across, expected) in
        [(Vec3::Y, 20.0, 75.0), (Vec3::NEG_Y, 20.0, 25.0), (Vec3::Y, 50.0, 75.0), (Vec3::NEG_Y, 50.0, 25.0)]
    {
        let mut sketch = Sketch::default();
        sketch.project.settings.gravity = down * GRAVITY;
        let ball = sketch.body("Ball", Vec3::X, Shape::sphere(0.2), Dynamics::default());
        let cone = Some(SwingCone { toward: Vec3::Y, across: Some(across), lean: 25.0, lean_across: 0.0 });
        let joint = BallJoint { axis: Vec3::X, swing: Some(50.0), cone, ..BallJoint::default() };
        sketch.join(ball, None, Vec3::NEG_X, JointKind::Ball(joint));
        let mut run = sketch.run();
        assert_near(run.position(240, ball).angle_between(Vec3::X).to_degrees(), expected, 0.3);
        assert_eq!(run.at(240, ball).status, rigyard::physics::Status::Asleep);
    }
}

#[test]
fn a_twist_limit_holds_at_a_wide_swing() {
    for (swing, limit) in [(30.0_f32, 20.0), (90.0, 20.0), (130.0, 40.0), (60.0, 250.0)] {
        let mut sketch = Sketch::default();
        let bone = Quat::from_rotation_z(swing.to_radians()) * Vec3::X;
        let ball = sketch.body(
            "Ball",
            Vec3::ZERO,
            Shape::sphere(0.5),
            Dynamics { spin: bone * 200.0, ..floating(10.0) },
        );
        sketch.object(ball).transform.rotation.z = swing;
        let joint = GeneralJoint {
            turn_x: Turning::Limited(TurnLimits::firm(-limit, limit)),
            turn_y: Turning::Free,
            turn_z: Turning::Free,
            start_turn: Vec3::Z * swing,
            ..GeneralJoint::default()
        };
        sketch.join(ball, None, Vec3::ZERO, JointKind::General(joint));
        let twist = |state: &BodyState| 2.0 * state.pose.rotation.x.atan2(state.pose.rotation.w).to_degrees();
        assert_near(most(&sketch.run().track(0..=(limit * 0.3) as Tick + 10, ball), twist), limit, 2.0);
    }
}

#[test]
fn a_soft_limit_gives_by_its_load_over_its_stiffness() {
    proptest!(seeded(12), |(mass in 0.5_f32..200.0, radius in 0.03_f32..0.5, give in 0.02_f32..0.3, timing in timing())| {
        let (stiffness, mut sketch) = (mass * GRAVITY / give, timed(timing));
        let damping = (stiffness * mass).sqrt();
        let (travel, turn) = (Some(SoftTravel { stiffness, damping }), Some(SoftTurn { stiffness, damping }));
        let kinds = [
            slider(Vec3::Y, Some(TravelLimits { min: -0.5, max: 0.5, soft: travel.clone() }), None),
            JointKind::Rope(Rope { far_anchor: Vec3::Y, length: Some(1.5), soft: travel }),
            hinge(Some(TurnLimits { min: -20.0, max: 20.0, soft: turn.clone() }), None),
            JointKind::Ball(BallJoint { axis: Vec3::X, swing: Some(20.0), soft_swing: turn, ..BallJoint::default() }),
        ];
        let mut nth = 0;
        let ids = kinds.map(|kind| {
            nth += 1;
            let awake = Dynamics { can_sleep: false, ..weighing(mass) };
            let ball = sketch.body("Ball", Vec3::Z * 2.0 * nth as f32, Shape::sphere(radius), awake);
            sketch.join(ball, None, if nth == 2 { Vec3::ZERO } else { Vec3::NEG_X }, kind);
            ball
        });
        let mut run = sketch.run();
        let [slid, hung, hinged, swung] = ids.map(|id| -run.position(timing.0 * 5, id).y);
        [slid, hung].into_iter().for_each(|sag| assert_near(sag - 0.5, give, give * 0.02));
        for angle in [hinged, swung].map(f32::asin) {
            assert_near(angle - 20_f32.to_radians(), give * angle.cos(), give * 0.02);
        }
    });
}

#[test]
fn a_soft_limit_leaves_its_range_free_and_with_no_damping_throws_a_body_back() {
    for (stiffness, least) in [(100.0, 0.97), (2000.0, 0.85), (1e5, 0.0), (1e9, 0.0)] {
        let limits = TravelLimits { min: -9.0, max: 1.0, soft: Some(SoftTravel { stiffness, damping: 0.0 }) };
        let thrown = Dynamics { velocity: Vec3::X * 2.1, ..floating(10.0) };
        let (mut run, ball) = joined(thrown, Vec3::ZERO, slider(Vec3::X, Some(limits), None));
        assert_near(run.at(27, ball).velocity.x, 2.1, 1e-4);
        let depth = most(&run.track(0..=100, ball), |state| state.pose.translation.x) - 1.0;
        assert_near(depth, 2.1 * (10.0_f32 / stiffness).sqrt(), 0.025);
        let kept = run.at(100, ball).velocity.x / -2.1;
        assert!((least - 1e-3..1.02).contains(&kept), "{kept} at {stiffness} N/m");
    }
}
