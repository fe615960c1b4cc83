//! When a rule fires, and what its wires do.

use super::*;
use crate::problems::problems_of;
use crate::tuning::verdicts;

fn firing_ticks(run: &mut Run, end: Tick) -> Vec<Tick> {
    run.timeline.seek(end);
    run.timeline.recording().firings(0).map(|firing| firing.tick).collect()
}

#[test]
fn a_route_is_started_stopped_reversed_and_returned() {
    let mut sketch = Sketch::default();
    let slider = sketch.slider();
    let script = [
        (1.0, Effect::Start),
        (3.0, Effect::Stop),
        (4.0, Effect::Reverse),
        (5.0, Effect::Start),
        (10.0, Effect::Return),
    ];
    for (delay, effect) in script {
        sketch.after(delay, [wire(slider, effect)]);
    }
    let mut run = sketch.run();
    for (second, x) in [(1, 0.0), (3, 2.0), (4, 2.0), (5, 1.0), (9, 4.0), (12, 2.0), (16, 0.0)] {
        assert_near(run.position(second * 60, slider).x, x, 0.06);
    }
}

#[test]
fn a_rule_fires_each_time_or_once_and_after_its_delay() {
    let ticks = |once, delay| {
        let (mut sketch, _) = walking(&[(Vec2::X, 90), (Vec2::NEG_X, 90)]);
        let rule = Rule { once, delay, then: vec![flag("seen", FlagChange::On)], ..Rule::default() };
        sketch.add("Beam", vec3(3.0, 1.0, 0.0), [trigger(cube(0.5)), Part::Rule(rule)]);
        firing_ticks(&mut sketch.run(), 300)
    };
    let each = ticks(false, 0.0);
    assert_eq!(each.len(), 2);
    assert_eq!(ticks(true, 0.0), each[..1]);
    assert_eq!(ticks(false, 0.5), [each[0] + 30, each[1] + 30]);
}

#[test]
fn a_flag_sets_off_another_rule_and_the_record_says_what_caused_what() {
    let mut sketch = Sketch::default();
    let slider = sketch.slider();
    let timer = sketch.after(1.0, [flag("power", FlagChange::On)]);
    let rule = Rule {
        when: Happening::Flag("power".into()),
        then: vec![wire(slider, Effect::Start)],
        ..Rule::default()
    };
    let relay = sketch.add("Relay", Vec3::ZERO, [Part::Rule(rule)]);
    let mut run = sketch.run();
    assert_near(run.position(120, slider).x, 1.0, 0.06);
    let firings: Vec<_> = run.timeline.recording().firings(0).map(|it| (it.object, it.cause)).collect();
    assert_eq!(firings, [(timer, None), (relay, Some(timer))]);
}

#[test]
fn a_loop_with_no_delay_is_cut_and_reported_and_one_with_a_delay_is_a_clock() {
    let looped = |delay| {
        let mut sketch = Sketch::default();
        let states =
            [(Happening::NoFlag("a".into()), FlagChange::On), (Happening::Flag("a".into()), FlagChange::Off)];
        let rules = states
            .map(|(when, to)| Part::Rule(Rule { when, delay, then: vec![flag("a", to)], ..Rule::default() }));
        sketch.add("Blinker", Vec3::ZERO, rules);
        let mut run = sketch.run();
        (problems_of(&mut run, 600), firing_ticks(&mut run, 600).len())
    };
    let (problems, count) = looped(0.0);
    assert!(problems.len() == 1 && count <= 110, "{count} {problems:#?}");
    assert_mentions(&problems[0].text, &["Blinker", "loop"]);
    let (problems, count) = looped(0.05);
    assert!(problems.is_empty() && count > 110, "{count} {problems:#?}");
}

#[test]
fn a_wall_is_disabled_and_enabled() {
    let (mut sketch, hero) = walking(&[(Vec2::X, 120), (Vec2::NEG_X, 180)]);
    let wall = sketch.block("Wall", vec3(2.0, 0.0, -2.0), vec3(2.5, 3.0, 2.0));
    sketch.after(1.0, [wire(wall, Effect::Disable)]);
    sketch.after(2.0, [wire(wall, Effect::Enable)]);
    let mut run = sketch.run();
    assert_near(run.position(59, hero).x, 1.68, 0.05);
    assert_near(run.position(300, hero).x, 2.82, 0.05);
}

#[test]
fn a_visitor_is_teleported() {
    let (mut sketch, hero) = walking(&[(Vec2::X, 60)]);
    let exit = sketch.add("Exit", Vec3::Z * 20.0, []);
    let then = vec![Wire::new(Recipient::Visitor, Effect::Teleport(Destination { at: Some(exit) }))];
    sketch.add(
        "Portal",
        vec3(3.0, 1.0, 0.0),
        [trigger(cube(1.0)), Part::Rule(Rule { then, ..Rule::default() })],
    );
    assert_near(sketch.run().position(120, hero).z, 20.0, 0.01);
}

#[test]
fn bodies_are_spawned_in_turn() {
    let (mut sketch, _) = walking(&[]);
    let stock = sketch.add("Stock", vec3(5.0, 3.0, 0.0), []);
    let crates = [0.0, 2.0].map(|z| sketch.body("Crate", Vec3::Z * z, cube(1.0), weighing(1.0)));
    crates.iter().for_each(|&id| sketch.object(id).parent = Some(stock));
    for delay in [1.0, 3.0, 5.0] {
        sketch.after(delay, [wire(stock, Effect::Spawn)]);
    }
    let mut run = sketch.run();
    let present = [30, 150, 270].map(|tick| crates.map(|id| run.at(tick, id).in_world()));
    assert_eq!(present, [[false, false], [true, false], [true, true]]);
    assert!(run.position(290, crates[0]).y < 0.6 && run.position(305, crates[0]).y > 2.8);
}

#[test]
fn a_motor_is_set_and_a_joint_is_broken() {
    let mut sketch = Sketch::default();
    let wheel = sketch.body("Wheel", Vec3::ZERO, cube(1.0), weighing(1.0));
    sketch.join(
        wheel,
        None,
        Vec3::ZERO,
        JointKind::Hinge(Hinge { motor: Some(Default::default()), ..Hinge::default() }),
    );
    sketch.after(1.0, [wire(wheel, Effect::SetMotor(SetMotor { speed: 200.0, target: None }))]);
    sketch.after(3.0, [wire(wheel, Effect::BreakJoints)]);
    let mut run = sketch.run();
    assert_near(run.at(170, wheel).spin.length().to_degrees(), 200.0, 2.0);
    assert!(run.position(170, wheel).y > -0.01 && run.position(240, wheel).y < -4.0);
}

#[test]
fn checks_ask_what_is_stood_on_and_what_comes_first() {
    let (mut sketch, hero) = walking(&[(Vec2::X, 180)]);
    let [near, far] = [2.0, 7.0].map(|x| sketch.block("Mat", vec3(x, 0.0, -1.0), vec3(x + 2.5, 0.05, 1.0)));
    let on = |mat| Condition { object: hero, when: Happening::StandsOn(Some(mat)) };
    let measures = [
        Measure::TimeSpent(on(near)),
        Measure::Before(on(near), on(far)),
        Measure::Before(on(far), on(near)),
    ];
    let check = |measure| Check {
        name: "Check".into(),
        measure,
        during: Span::first(3.0),
        must_be: Bound::AtLeast(0.01),
    };
    sketch.project.checks = measures.map(check).into();
    let speed = Character::default().speed;
    for (verdict, seconds) in verdicts(&sketch.scene()).iter().zip([2.5 / speed, 5.0 / speed, -5.0 / speed]) {
        assert_near(verdict.value.unwrap(), seconds, 0.12);
        assert_eq!(verdict.passed, seconds > 0.0);
    }
}
