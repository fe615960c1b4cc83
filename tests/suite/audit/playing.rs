//! The audit with doors, keys and lifts: what can be finished, and what cannot.

use std::sync::Arc;

use glam::{Vec3, vec3};
use proptest::prelude::*;
use rigyard::analysis::audit::AuditReport;
use rigyard::editor::LogicPiece;
use rigyard::parts::*;
use rigyard::physics::EventKind;
use rigyard::sim::Scene;

use super::judge::*;
use crate::support::*;

fn vault(edit: impl FnOnce(&mut Sketch)) -> Scene {
    let mut sketch = Sketch { project: (*open(&repository("projects/vault.ron")).project).clone() };
    sketch.project.audit.walkers = 20;
    edit(&mut sketch);
    sketch.scene()
}

fn shift(sketch: &mut Sketch, name: &str, by: Vec3) {
    sketch.object(sketch.named(name)).transform.position += by;
}

fn finish_tick(run: &mut Run, end: Tick) -> Option<Tick> {
    run.timeline.seek(end);
    run.timeline.recording().events().find(|event| event.kind == EventKind::Finish).map(|event| event.tick)
}

/// That there is a take, and that it finishes the level when it says, in a project that was saved and opened.
#[track_caller]
fn assert_finishes(scene: &Scene, report: &AuditReport) {
    let [finish] = &report.finishes[..] else { panic!("{:#?}", listed(report)) };
    let (project, _) = finish.replay.staged_in(scene, &report.subject.character);
    let project = rigyard::project::from_ron(&rigyard::project::to_ron(&project)).unwrap();
    let mut run = Run::of(Scene::new(Arc::new(project), scene.models.clone()));
    assert_eq!(finish_tick(&mut run, finish.replay.tick + 60), Some(finish.replay.tick));
}

#[test]
fn the_vault_is_finished_by_its_own_take_and_by_the_audit_and_its_pit_is_no_leak() {
    let scene = vault(|_| {});
    assert!(finish_tick(&mut Run::of(vault(|_| {})), 1800).is_some());
    let report = audit(&scene);
    assert_eq!(listed(&report), [""; 0]);
    assert_finishes(&scene, &report);
}

#[test]
fn a_jump_that_is_too_wide_is_reported_with_how_much() {
    let widened = |by: f32| vault(|sketch| shift(sketch, "Far side", Vec3::X * by));
    let scene = widened(2.2);
    let report = audit(&scene);
    let finding = only(&report, FindingKind::Unreachable);
    assert_mentions(&finding.text, &["Goal", "a gap of 5.", "cm too wide"]);
    assert_near(finding.position.x, 2.0, 0.6);
    assert_reproduces(&scene, &report, finding);
    let excess: f32 = finding.text.rsplit(' ').nth(3).unwrap().parse().unwrap();
    let scene = widened(2.2 - excess / 100.0 - 0.15);
    assert_finishes(&scene, &audit(&scene));
}

#[test]
fn a_key_behind_its_own_door_is_named() {
    let report = audit(&vault(|sketch| shift(sketch, "Key", Vec3::X * 12.5)));
    assert_mentions(&only(&report, FindingKind::Unreachable).text, &["\"Key\"", "beyond \"Gate\""]);
}

#[test]
fn a_one_way_drop_before_the_key_is_a_dead_end() {
    let scene = vault(|sketch| shift(sketch, "Far side", Vec3::Y * -1.6));
    let report = audit(&scene);
    let finding = only(&report, FindingKind::DeadEnd);
    assert_mentions(&finding.text, &["without the flag \"key\"", "no longer finish"]);
    assert_reproduces(&scene, &report, finding);
    assert_finishes(&scene, &report);
}

#[test]
fn the_check_is_played_anew_after_an_edit() {
    let verdict = |by: f32| {
        let scene = vault(|sketch| {
            sketch.project.checks.truncate(1);
            shift(sketch, "Far side", Vec3::X * by);
        });
        crate::tuning::verdicts(&scene).remove(0)
    };
    assert!(verdict(0.5).passed);
    let failed = verdict(2.2);
    assert!(!failed.passed && format!("{failed:?}").contains("too wide"), "{failed:?}");
}

/// What lies between two rooms of a row.
#[derive(Clone, Copy, Debug)]
enum Barrier {
    /// Its key is this many rooms before the one that it leads into. At 0, the key is behind it.
    Lock(usize),
    AutomaticDoor,
    /// Over a kill volume, and this many metres wide.
    Pit(f32),
    Lift,
    /// Too deep to climb back.
    Drop,
}

const ROOM: f32 = 5.0;
const EASY_JUMP: f32 = 3.5;

/// A sealed row of rooms along -Z, with a player in the first and a goal in the last.
fn row_of_rooms(barriers: &[Barrier]) -> Sketch {
    let (mut sketch, mut edge, mut rooms) = (Sketch::default(), Vec3::ZERO, Vec::new());
    sketch.add("Hero", vec3(0.0, 0.0, -1.0), [Part::Character(Character::fresh())]);
    let mut keys = Vec::new();
    for nth in 0..=barriers.len() {
        sketch.block("Floor", vec3(-2.0, -20.0, edge.z - ROOM), edge.with_x(2.0));
        rooms.push(edge - Vec3::Z * ROOM * 0.5);
        edge.z -= ROOM;
        let Some(&barrier) = barriers.get(nth) else { break };
        if let Barrier::Lock(_) | Barrier::AutomaticDoor = barrier {
            for (from, to, low) in [(-2.0, -0.8, 0.0), (0.8, 2.0, 0.0), (-0.8, 0.8, 2.4)] {
                sketch.block("Wall", edge + vec3(from, low, -0.25), vec3(to, 20.0, edge.z + 0.25));
            }
        }
        match barrier {
            Barrier::Lock(back) => {
                sketch.logic_piece(LogicPiece::KeyAndLock, edge);
                keys.push((sketch.named("Key"), (nth + 1).saturating_sub(back), edge));
            }
            Barrier::AutomaticDoor => _ = sketch.logic_piece(LogicPiece::AutomaticDoor, edge),
            Barrier::Pit(width) => {
                let volume = sketch.logic_piece(LogicPiece::KillVolume, edge - vec3(0.0, 4.0, width * 0.5));
                sketch.edit_collider(volume, |it| it.shape = Shape::cuboid(vec3(4.0, 1.0, width)));
                edge.z -= width;
            }
            Barrier::Lift => {
                sketch.logic_piece(LogicPiece::CalledLift, edge + Vec3::Z * 0.95);
                edge.y += 3.15;
            }
            Barrier::Drop => edge.y -= 2.5,
        }
    }
    for (key, room, lock) in keys {
        sketch.object(key).transform.position = rooms[room] + vec3(1.6, 0.0, 0.5) - lock;
    }
    sketch.logic_piece(LogicPiece::Goal, edge + vec3(-1.4, 0.0, 0.6));
    for (min, max) in [
        ([-3.0, edge.z], [-2.0, 0.0]),
        ([2.0, edge.z], [3.0, 0.0]),
        ([-3.0, 0.0], [3.0, 1.0]),
        ([-3.0, edge.z - 1.0], [3.0, edge.z]),
    ] {
        sketch.block("Bound", vec3(min[0], -20.0, min[1]), vec3(max[0], 20.0, max[1]));
    }
    sketch.project.audit.walkers = 5;
    sketch
}

/// The kinds of finding that a row must have.
fn known_answer(barriers: &[Barrier]) -> Vec<FindingKind> {
    if barriers
        .iter()
        .any(|it| matches!(it, Barrier::Lock(0)) || matches!(it, &Barrier::Pit(width) if width > EASY_JUMP))
    {
        return vec![FindingKind::Unreachable];
    }
    // A fall into any pit that is within reach leads back to the start.
    let strands = |(nth, barrier): (usize, &Barrier)| {
        let &Barrier::Lock(back) = barrier else { return false };
        let between = &barriers[(nth + 1).saturating_sub(back)..nth];
        between
            .iter()
            .rev()
            .take_while(|it| !matches!(it, Barrier::Pit(_)))
            .any(|it| matches!(it, Barrier::Drop))
    };
    Vec::from_iter(barriers.iter().enumerate().any(strands).then_some(FindingKind::DeadEnd))
}

fn barrier() -> impl Strategy<Value = Barrier> {
    prop_oneof![
        5 => (1..4_usize).prop_map(Barrier::Lock),
        1 => Just(Barrier::Lock(0)),
        2 => Just(Barrier::AutomaticDoor),
        3 => (1.0..EASY_JUMP).prop_map(Barrier::Pit),
        1 => (6.0..8.0_f32).prop_map(Barrier::Pit),
        2 => Just(Barrier::Lift),
        4 => Just(Barrier::Drop),
    ]
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(16) })]

    #[test]
    fn a_row_of_rooms_gets_the_answer_that_it_was_built_to_have(barriers in prop::collection::vec(barrier(), 1..5)) {
        let scene = row_of_rooms(&barriers).scene();
        let (report, expected) = (audit(&scene), known_answer(&barriers));
        // A drop makes a trap of what follows it, unless that leads back or to the goal.
        let can_trap = expected == [FindingKind::Unreachable] && barriers.iter().any(|it| matches!(it, Barrier::Drop));
        let kinds = report.findings.iter().map(|it| it.kind);
        let mut kinds: Vec<_> = kinds.filter(|&it| !can_trap || it != FindingKind::Trap).collect();
        kinds.dedup();
        prop_assert_eq!(&kinds, &expected, "{:#?}", listed(&report));
        if expected != [FindingKind::Unreachable] {
            assert_finishes(&scene, &report);
        }
    }
}

#[test]
fn a_goal_behind_a_wall_names_the_wall() {
    let mut sketch = Sketch::default();
    sketch.block("Floor", vec3(-4.0, -1.0, -2.0), vec3(4.0, 0.0, 2.0));
    sketch.block("Bulkhead", vec3(0.0, -20.0, -20.0), vec3(0.2, 20.0, 20.0));
    sketch.add("Hero", vec3(-2.0, 0.0, 0.0), [Part::Character(Character::default())]);
    sketch.logic_piece(LogicPiece::Goal, vec3(2.0, 0.0, 0.0));
    sketch.project.audit.walkers = 5;
    let report = audit(&sketch.scene());
    let finding = report.findings.iter().find(|it| it.kind == FindingKind::Unreachable).unwrap();
    assert_mentions(&finding.text, &["Goal", "Bulkhead"]);
}
