//! Joints that break.

use super::*;

fn breakable(sketch: &mut Sketch, id: ObjectId, joint: Joint) {
    sketch.object(id).parts.push(Part::Joint(joint));
}

fn breaks(run: &mut Run, tick: Tick) -> Vec<(Tick, ObjectId, ObjectId)> {
    run.timeline.seek(tick);
    let events = run.timeline.recording().events().filter(|event| event.kind == EventKind::JointBreak);
    events.map(|event| (event.tick, event.a, event.b)).collect()
}

#[test]
fn a_joint_breaks_once_and_only_above_its_force_or_its_torque() {
    proptest!(seeded(16), |(mass in 0.1_f32..1000.0, arm in 0.2_f32..3.0, by_torque: bool, timing in timing())| {
        for (share, holds) in [(1.03, true), (0.97, false)] {
            let (mut sketch, weight) = (timed(timing), mass * GRAVITY * share);
            let block = sketch.body("Block", Vec3::ZERO, cube(0.4), weighing(mass));
            let (break_force, break_torque) = if by_torque { (None, Some(weight * arm)) } else { (Some(weight), None) };
            breakable(&mut sketch, block, Joint { anchor: Vec3::X * arm, break_force, break_torque, ..Joint::default() });
            let mut run = sketch.run();
            prop_assert_eq!(breaks(&mut run, timing.0), if holds { vec![] } else { vec![(1, block, block)] });
            let state = joint_at(&mut run, timing.0, block);
            prop_assert_eq!((state.is_broken, state.force == 0.0), (!holds, !holds));
            assert_near(run.at(timing.0, block).velocity.y, if holds { 0.0 } else { -GRAVITY }, 0.35);
        }
    });
}

#[test]
fn a_blow_goes_on_through_what_it_breaks() {
    proptest!(seeded(12), |(speed in 3.0_f32..12.0, gap in 0.5_f32..1.0, timing in timing())| {
        for (strength, holds) in [(50.0, false), (1e7, true)] {
            let mut sketch = timed(timing);
            let plank = sketch.body("Plank", Vec3::ZERO, Shape::cuboid(vec3(0.2, 1.0, 1.0)), floating(5.0));
            let thrown = Dynamics { velocity: Vec3::X * speed, ..floating(50.0) };
            let ball = sketch.body("Ball", Vec3::NEG_X * gap, Shape::sphere(0.3), thrown);
            breakable(&mut sketch, plank, Joint { break_force: Some(strength), ..Joint::default() });
            let mut run = sketch.run();
            let momentum = run.at(timing.0, ball).velocity.x * 50.0 + run.at(timing.0, plank).velocity.x * 5.0;
            match holds {
                true => prop_assert!(momentum < 1.0 && breaks(&mut run, timing.0).is_empty()),
                false => assert_near(momentum, speed * 50.0, speed),
            }
        }
    });
}

#[test]
fn bodies_collide_again_once_their_joint_has_broken() {
    for body in [Body::Static, Body::Kinematic(Kinematics { route: None, turn: None, parked: false })] {
        let mut sketch = Sketch::default();
        let floor = sketch.floor();
        sketch.object(floor).parts.push(Part::Body(body));
        let block = sketch.body("Block", Vec3::Y * 0.505, cube(1.0), weighing(10.0));
        breakable(
            &mut sketch,
            block,
            Joint { to: Some(floor), break_force: Some(200.0), ..Joint::default() },
        );
        sketch.input(100, block, Input::Push(Push { impulse: Vec3::NEG_Y * 10.0, ..Push::default() }));
        let mut run = sketch.run();
        assert_eq!(breaks(&mut run, 200), [(101, block, floor)]);
        assert_near(run.position(200, block).y, 0.5, 0.005);
    }
}

#[test]
fn a_rewind_mends_a_joint_and_breaks_it_again_to_the_same_bits() {
    let (mut sketch, mut last) = (Sketch::default(), None);
    for nth in 0..4 {
        let link = sketch.body(
            "Link",
            Vec3::X * (0.25 + nth as f32 * 0.5),
            Shape::cuboid(vec3(0.5, 0.1, 0.1)),
            weighing(2.0),
        );
        let kind = JointKind::Ball(BallJoint {
            axis: Vec3::X,
            swing: Some(100.0),
            cone: Some(SwingCone { toward: Vec3::Y, across: Some(20.0), ..SwingCone::default() }),
            twist: Some(TurnLimits::firm(-10.0, 10.0)),
            drive: Some(BallDrive {
                stiffness: 1.0,
                damping: 0.1,
                torque: Some(1.0),
                ..BallDrive::default()
            }),
            ..BallJoint::default()
        });
        let (to, break_force) = (last.replace(link), (nth == 1).then_some(90.0));
        breakable(
            &mut sketch,
            link,
            Joint { kind, to, anchor: Vec3::X * -0.25, break_force, ..Joint::default() },
        );
    }
    let mut run = sketch.run();
    let [(tick, link, _)] = breaks(&mut run, 120)[..] else { panic!("not one joint broke") };
    let straight = run.timeline.frame().clone();
    for back in [tick - 1, tick, 90] {
        assert_eq!(joint_at(&mut run, back, link).is_broken, back >= tick);
        run.timeline.seek(120);
        assert_eq!(*run.timeline.frame(), straight);
    }
}
