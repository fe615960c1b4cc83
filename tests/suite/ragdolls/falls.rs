//! Limp falls, and the drop test.

use std::sync::Arc;

use glam::Vec3;
use rigyard::analysis::ragdoll::drop_test::{self, DropFault};
use rigyard::analysis::{Progress, checks};
use rigyard::parts::*;
use rigyard::physics::Status;

use super::fixtures::*;
use super::judge::*;
use crate::support::*;

const SIZE: f32 = 1.75;

#[test]
fn on_a_floor_it_holds_together_and_falls_asleep() {
    let mut run = doll().over_floor(SIZE).run();
    let fall = fall(&mut run, 5.0, SIZE);
    fall.assert_sound("on a floor");
    assert!(fall.descent > 1.4 && fall.after_touch < 2.0, "{fall:?}");
    assert!(run.timeline.frame().bodies.iter().all(|body| body.status == Status::Asleep));
    assert_eq!(run.timeline.recording().incidents().len(), 0);
}

#[test]
fn down_stairs_it_holds_together_at_any_tick_rate() {
    for rate in [30, 60, 120] {
        let mut sketch = doll();
        sketch.project.settings.tick_rate = rate;
        let fall = fall(&mut sketch.over_stairs(SIZE).run(), 5.0, SIZE);
        fall.assert_sound(&format!("{rate} Hz"));
        assert!(fall.descent > 1.5, "{fall:?}");
    }
}

#[test]
fn friction_and_damping_each_slow_a_limp_arm() {
    let drop = |friction: f32, damping: f32| {
        let mut sketch = doll();
        let scene =
            sketch.tune_doll(|it| (it.joint_friction, it.joint_damping) = (friction, damping)).scene();
        let mut run = sketch.switch(0, left(&scene, LimbKind::Arm, 0), RagdollMode::Limp).run();
        run.bone_at(0, left(&scene, LimbKind::Arm, 1)).y - run.bone_at(12, left(&scene, LimbKind::Arm, 1)).y
    };
    let [free, rubbing, damped] = [drop(0.0, 0.0), drop(1.0, 0.0), drop(0.0, 30.0)];
    assert!(free > 0.03 && rubbing.max(damped) < free * 0.7, "{free} {rubbing} {damped}");
}

#[test]
fn standing_it_collapses() {
    let fall = fall(&mut doll().switch(0, DOLL, RagdollMode::Limp).run(), 4.0, SIZE);
    fall.assert_sound("standing");
    assert!(fall.descent > 0.55, "{fall:?}");
}

#[test]
fn a_limb_whose_joint_breaks_falls_off_and_the_rest_walks_on() {
    let mut sketch = doll();
    let scene = sketch.walking(1.4).switch(0, DOLL, POWERED).scene();
    let (arm, hips) = (left(&scene, LimbKind::Arm, 0), bone(&scene, |rig| rig.hips));
    let change = Arc::make_mut(sketch.project.overrides.iter_mut().find(|it| it.id == arm).unwrap());
    for part in change.parts.iter_mut().flatten() {
        if let Part::Joint(joint) = part {
            joint.break_force = Some(500.0);
        }
    }
    sketch.input(20, arm, Input::Push(Push { impulse: Vec3::X * 25.0, off_centre: None }));
    let mut run = sketch.run();
    assert!(run.bone_at(19, arm).y > 1.2 && run.bone_at(100, arm).y < 0.3 && run.bone_at(100, hips).y > 0.8);
}

#[test]
fn the_drop_test_passes_the_defaults_and_can_be_a_check() {
    let mut sketch = doll();
    let check = Check {
        name: "Drops".into(),
        measure: Measure::DropFindings(DOLL),
        during: Span::default(),
        must_be: Bound::AtMost(0.0),
    };
    sketch.project.checks.push(check);
    let verdict = |sketch: &Sketch| {
        let run = sketch.run();
        checks::judge(&run.scene, run.timeline.world().cooked(), &Progress::default()).unwrap().remove(0)
    };
    let passed = verdict(sketch.tune_doll(|it| it.drop_test.throws = 3));
    assert!(passed.passed, "{passed:?}");
    let failed =
        verdict(sketch.tune_doll(|it| it.drop_test = DropTest { throws: 1, gap: 1e-5, ..it.drop_test }));
    assert!(!failed.passed && failed.says.contains("apart"), "{failed:?}");
}

#[test]
fn a_findings_replay_shows_the_very_fault() {
    let mut sketch = doll();
    let strict = DropTest { throws: 2, gap: 0.0, past_limit: 0.0, settling: 0.0, ..DropTest::default() };
    sketch.walking(1.4).switch(5, DOLL, POWERED).tune_doll(|it| it.drop_test = strict);
    let report = drop_test::run(&sketch.scene(), DOLL, &Progress::default()).unwrap().unwrap();
    let findings = report.findings();
    let of = |fault| findings.iter().find(|it| it.worst.fault == fault).map(|it| it.worst.clone());
    assert!(of(DropFault::SlowToSettle).is_some() && of(DropFault::LimitBroken).is_some());
    let apart = of(DropFault::JointApart).unwrap();
    sketch.project.objects.extend(report.ground.iter().cloned().map(Arc::new));
    sketch.project.takes.extend(report.throws[apart.throw].takes.iter().cloned());
    assert_eq!(sketch.run().doll(apart.tick).joint_gap.0, apart.amount);
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn the_corpus_ragdoll_that_was_joined_by_hand_and_crept_lies_still() {
    let mut run = Run::of(open(&crate::corpus::corpus().join("../faults/rigs/ragdoll_creeps.ron")));
    let fall = fall(&mut run, 14.0, 1.8);
    assert!(fall.settling < 2.0, "{fall:?}");
}
