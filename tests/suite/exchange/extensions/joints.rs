//! KHR's joints and drives, each against what the specification says it does.

use glam::Quat;
use proptest::prelude::*;

use super::*;

/// A ball of 1 kg and 0.1 kg·m² at the origin, whose own frame is joined to one that is turned in the world.
fn thrown(frame: Quat, motion: Value, settings: &Value) -> (Run, ObjectId) {
    let body = json!({"motion": with(with(motion, "mass", json!(1)), "gravityFactor", json!(0)), "collider": shape(0)});
    let nodes = [
        khr("Frame", [0.0; 3], json!({"joint": {"connectedNode": 1, "joint": 0}})),
        khr("Ball", [0.0; 3], body),
    ];
    let nodes = nodes.map(|node| with(node, "rotation", json!(frame.to_array())));
    let scene = imported(&khr_file(json!(nodes), json!([]), json!({"physicsJoints": [settings]})));
    assert_eq!(warnings(&scene), "", "{settings}");
    let ball = id_of(&scene, "Ball");
    (Run::of(scene), ball)
}

fn soft(limit: Value, stiffness: f32, damping: f32) -> Value {
    with(with(limit, "stiffness", json!(stiffness)), "damping", json!(damping))
}

#[test]
fn a_drive_that_only_damps_slows_a_wheel_and_does_not_lock_it() {
    let drive = json!({"type": "angular", "mode": "acceleration", "axis": 0, "velocityTarget": 0, "stiffness": 0, "damping": 0.15});
    let limits = [limit("linear", &[0, 1, 2], 0.0, 0.0), limit("angular", &[1, 2], 0.0, 0.0)];
    let (mut run, ball) = thrown(
        Quat::IDENTITY,
        json!({"angularVelocity": [5, 0, 0]}),
        &json!({"limits": limits, "drives": [drive]}),
    );
    assert_near(run.at(60, ball).spin.x.to_degrees(), (5.0 * (-0.15_f32).exp()).to_degrees(), 0.5);
}

#[test]
fn any_mix_of_limits_and_a_drive_acts_on_the_axis_that_it_names_before_and_after_an_export() {
    proptest!(seeded(40), |(choices in prop::array::uniform6(0..4_u8), axis in 0..6_usize, target in prop::sample::select(vec![-0.6_f32, 0.3, 0.7]))| {
        let kind = |axis: usize| if axis < 3 { "linear" } else { "angular" };
        let range = |axis: usize, min, max| limit(kind(axis), &[axis as u32 % 3], min, max);
        let limits = (0..6).filter_map(|axis| match choices[axis] {
            0 => Some(range(axis, 0.0, 0.0)),
            1 => Some(range(axis, -0.2, 0.4)),
            2 => Some(soft(range(axis, -0.2, 0.4), 30.0, 1.0)),
            _ => None,
        });
        let damping = if axis < 3 { 7.0 } else { 2.0 };
        let drive = json!({"type": kind(axis), "mode": "force", "axis": axis % 3, "positionTarget": target, "stiffness": 10, "damping": damping});
        let frame = Quat::from_scaled_axis(vec3(0.4, -0.9, 0.3));
        let (run, _) = thrown(frame, json!({}), &json!({"limits": limits.collect::<Vec<_>>(), "drives": [drive]}));
        let stop = target.clamp(-0.2, 0.4);
        let expected = Vec3::AXES[axis % 3] * [0.0, stop, (target + 3.0 * stop) / 4.0, target][choices[axis] as usize];
        for scene in [Exported::of(&run.scene, Profile::Khr).stripped().scene(), run.scene] {
            let ball = id_of(&scene, "Ball");
            let pose = Run::of(scene).at(200, ball).pose;
            let (moved, turned) = if axis < 3 { (expected, Vec3::ZERO) } else { (Vec3::ZERO, expected) };
            assert_close(frame.inverse() * pose.translation, moved, 0.02);
            assert_close((frame.inverse() * pose.rotation).to_scaled_axis(), turned, 0.02);
        }
    });
}

#[test]
fn limits_on_several_axes_make_a_tube_a_sphere_and_a_cone_about_any_axis() {
    for axis in 0..3_u32 {
        let others = [(axis + 1) % 3, (axis + 2) % 3];
        let (along, out) = (
            Vec3::AXES[axis as usize],
            Vec3::AXES[others[0] as usize] * 0.6 + Vec3::AXES[others[1] as usize] * 0.8,
        );
        let limits = [limit("linear", &others, 0.0, 0.5), limit("angular", &others, 0.0, 0.3)];
        let motion = json!({"linearVelocity": (along + out).to_array(), "angularVelocity": out.to_array()});
        let (mut run, ball) = thrown(Quat::IDENTITY, motion, &json!({"limits": limits}));
        let pose = run.at(120, ball).pose;
        assert_close(pose.translation, along * 2.0 + out * 0.5, 0.01);
        assert_close(pose.rotation.to_scaled_axis(), out * 0.3, 0.01);

        let limits = [limit("linear", &[axis], 0.0, 0.0), limit("linear", &[0, 1, 2], 0.0, 1.5)];
        let motion = json!({"linearVelocity": (along + out).to_array()});
        let (mut run, ball) = thrown(Quat::IDENTITY, motion, &json!({"limits": limits}));
        assert_close(run.position(120, ball), out * 1.5, 0.01);
    }
}

#[test]
fn a_firm_limit_stands_behind_a_soft_one_on_the_same_axis() {
    let limits = [soft(limit("linear", &[1], -0.1, 0.1), 4.0, 0.0), limit("linear", &[1], -0.5, 0.5)];
    for (speed, farthest) in [(0.4, 0.3), (3.0, 0.5)] {
        let (mut run, ball) =
            thrown(Quat::IDENTITY, json!({"linearVelocity": [0, speed, 0]}), &json!({"limits": limits}));
        assert_near(most(&run.track(0..=90, ball), |it| it.pose.translation.y), farthest, 0.013);
    }
}

#[test]
fn frames_that_start_apart_keep_their_limits_where_the_file_has_them() {
    // The ball starts 2 m along a rail that it may also turn on.
    let limits = [
        limit("linear", &[1, 2], 0.0, 0.0),
        limit("angular", &[1, 2], 0.0, 0.0),
        limit("linear", &[0], 0.0, 3.0),
    ];
    let drive = json!({"type": "linear", "mode": "force", "axis": 0, "velocityTarget": 2, "damping": 50});
    let (mut run, ball) = jointed(0.0, json!({"limits": limits, "drives": [drive]}));
    assert_close(run.position(90, ball), Vec3::X * 3.0, 0.01);

    let (mut run, ball) = jointed(0.0, json!({"limits": [limit("linear", &[0, 1, 2], 2.0, 2.0)]}));
    assert!(most(&run.track(0..=120, ball), |it| (it.pose.translation.length() - 2.0).abs()) < 0.002);
}

#[test]
fn locks_become_a_bodys_own_only_where_they_hold_its_centre() {
    let limits = [limit("linear", &[0, 1], 0.0, 0.0), limit("angular", &[0, 1], 0.0, 0.0)];
    let (mut run, ball) = jointed(-2.0, json!({"limits": limits}));
    assert_near(most(&run.track(0..=60, ball), |it| -it.pose.translation.y), 2.0, 0.01);
}

#[test]
fn an_export_says_what_it_loses_of_a_joint_and_keeps_the_rest() {
    let mut sketch = Sketch::default();
    let arm =
        sketch.body("Arm", Vec3::X, Shape::sphere(0.2), Dynamics { gravity_factor: 0.0, ..weighing(1.0) });
    let kind = JointKind::Ball(BallJoint {
        axis: Vec3::X,
        swing: Some(60.0),
        cone: Some(SwingCone { toward: Vec3::Z, across: Some(20.0), ..SwingCone::default() }),
        drive: Some(BallDrive { target: Vec3::Z * 50.0, damping: 20.0, ..BallDrive::default() }),
        ..BallJoint::default()
    });
    sketch.object(arm).parts.push(Part::Joint(Joint {
        kind,
        anchor: Vec3::NEG_X,
        break_force: Some(1e4),
        ..Joint::default()
    }));
    let exported = Exported::of(&sketch.scene(), Profile::Khr);
    assert_mentions(&exported.notes(), &["elliptical cone", "ball joint's drive", "what breaks a joint"]);
    for scene in [exported.stripped().scene(), sketch.scene()] {
        let arm = id_of(&scene, "Arm");
        assert_close(
            Run::of(scene).position(180, arm),
            Quat::from_rotation_z(20_f32.to_radians()) * Vec3::X,
            0.01,
        );
    }
}
