//! Marks that hide nothing new, reach that needs no luck, and blockers that leave ways open.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec3};
use rigyard::analysis::Progress;
use rigyard::analysis::audit::{self, Marking, ReportExtras};
use rigyard::parts::*;
use rigyard::project::{Project, ProjectFile};
use rigyard::sim::Scene;

use super::judge::*;
use crate::cli::rigyard;
use crate::support::*;

fn edited(scene: &Scene, edit: impl FnOnce(&mut Project)) -> Scene {
    let mut project = (*scene.project).clone();
    edit(&mut project);
    Scene::new(Arc::new(project), scene.models.clone())
}

/// A walled yard of 12 m by 6 m whose south wall has a gap between two values of X.
fn yard(gap: [f32; 2]) -> Sketch {
    let mut sketch = Sketch::default();
    sketch.block("Floor", vec3(-6.0, -1.0, -3.0), vec3(6.0, 0.0, 3.0));
    let walls = [([-7.0, -4.0], [7.0, -3.0]), ([-7.0, -3.0], [-6.0, 3.0]), ([6.0, -3.0], [7.0, 3.0])];
    for (min, max) in walls.into_iter().chain([([-7.0, 3.0], [gap[0], 3.2]), ([gap[1], 3.0], [7.0, 3.2])]) {
        sketch.block("Wall", vec3(min[0], 0.0, min[1]), vec3(max[0], 3.0, max[1]));
    }
    (sketch.project.audit.start, sketch.project.audit.walkers) = (Some(AuditStart::default()), 10);
    sketch
}

#[test]
fn a_mark_holds_for_any_seed_and_not_once_its_finding_grows_or_moves() {
    let marks = [only(&audit(&yard([-1.0, 1.0]).scene()), FindingKind::Leak).mark()];
    let marking = |gap, seed| {
        let mut sketch = yard(gap);
        sketch.project.audit.seed = seed;
        only(&audit(&sketch.scene()), FindingKind::Leak).marking(&marks)
    };
    assert_eq!([2, 3, 4].map(|seed| marking([-1.0, 1.0], seed)), [Marking::Covered; 3]);
    assert_eq!([[-1.0, 3.0], [0.5, 2.5]].map(|gap| marking(gap, 1)), [Marking::Outgrown; 2]);
    assert_eq!(marking([3.5, 5.5], 1), Marking::Unmarked);
}

#[test]
fn an_old_mark_warns_with_its_size_and_a_new_one_fails_when_a_wall_is_deleted() {
    let old = open(&repository("tests/faults/intended_hides_leak.ron"));
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| rigyard(folder.path(), &line.split(' ').collect::<Vec<_>>());
    let save = |project: &Project| _ = ProjectFile::save(project, &folder.path().join("level.ron")).unwrap();
    let mut sketch = Sketch { project: (*old.project).clone() };
    sketch.project.checks.retain(|check| matches!(check.measure, Measure::Findings(_)));
    sketch.project.checks[0].measure =
        Measure::Findings(Findings { kind: Some(FindingKind::Leak), start: None });
    sketch.project.audit.walkers = 20;
    save(&sketch.project);
    let loose = run("check level.ron");
    assert_eq!(loose.status, 0, "{}", loose.out);
    assert_mentions(&(loose.out + &loose.errors), &["has only a point", "now covers 2", "--accept"]);

    let wall = sketch.block("Wall", vec3(-10.0, 0.0, 5.0), vec3(10.0, 3.0, 5.5));
    save(&sketch.project);
    assert_eq!(run("audit level.ron --accept level.ron --force").status, 0);
    let fixed = run("check level.ron");
    assert!(fixed.status == 0 && !(fixed.out + &fixed.errors).contains("only a point"));

    let mut project = (*open(&folder.path().join("level.ron")).project).clone();
    project.objects.retain(|object| object.id != wall);
    save(&project);
    assert_eq!(run("check level.ron").status, 1);
}

#[test]
fn with_no_walkers_it_gets_onto_the_wall_tops_and_shows_the_jumps() {
    let scene = edited(&open(&repository("tests/faults/escape_over_walls.ron")), |it| it.audit.walkers = 0);
    let report = audit(&scene);
    let over = report.findings.iter().find(|it| it.route.iter().any(|feet| feet.y > 2.9));
    let over = over.unwrap_or_else(|| panic!("{:#?}", listed(&report)));
    assert!(report.reached_area > 197.0 && !over.jumps.is_empty(), "{}", report.summary());
    assert_close(over.route[0], report.start.feet, 0.1);
    assert!(over.route.windows(2).all(|leg| leg[0].distance(leg[1]) < 0.7));
    assert_reproduces(&scene, &report, over);
}

#[test]
fn block_adds_separate_walls_and_leaves_a_jump_to_a_platform_open() {
    let mut sketch = yard([-5.0, 5.0]);
    let platform = sketch.block("Platform", vec3(-1.5, -1.0, 5.5), vec3(1.5, 0.0, 9.5));
    let scene = sketch.scene();
    let report = audit(&scene);
    let mends: Vec<_> = report.findings.iter().map(|it| it.mend(&scene, &Progress::default())).collect();
    assert!(mends.iter().any(|it| it.spares_a_way), "{:#?}", listed(&report));
    let objects: Vec<_> = mends.iter().flat_map(|it| &it.objects).collect();
    assert!(objects.len() > 3 && objects.iter().all(|it| it.colliders().count() <= 1));
    let after = audit(&edited(&blocked(&scene, &report.findings), |it| it.audit.goal = Some(platform)));
    assert_eq!(after.finishes.len(), 1, "{:#?}", listed(&after));
}

#[test]
fn a_new_character_jumps_as_high_from_a_ramp_as_from_the_level_and_an_old_one_keeps_its_boost() {
    let rise = |character: Character| {
        let (mut sketch, mut drive) = (Sketch::default(), Drive::default());
        sketch.floor();
        sketch.blockout("Ramp", vec3(0.0, 1.0, -4.0), Piece::Ramp(Block { size: vec3(3.0, 2.0, 4.0) }));
        let hero = sketch.add("Hero", Vec3::ZERO, [Part::Character(character)]);
        let ahead = Steer { direction: Vec2::NEG_Y, ..Steer::default() };
        drive.hold(ahead, 70);
        drive.hold(Steer { jump: true, ..ahead }, 1);
        drive.hold(ahead, 60);
        sketch.input(0, hero, Input::Drive(drive));
        let track = sketch.run().track(70..=130, hero);
        most(&track, |it| it.pose.translation.y) - track[0].pose.translation.y
    };
    assert_near(rise(Character::fresh()), Character::default().jump.powi(2) / (2.0 * GRAVITY), 0.06);
    assert!(rise(Character::default()) > 1.5);
}

#[test]
fn a_vast_floor_is_audited_in_few_moves_and_says_what_was_left_out() {
    let mut sketch = Sketch::default();
    sketch.blockout("Floor", Vec3::ZERO, Piece::Box(Block { size: vec3(10_000.0, 1.0, 10_000.0) }));
    let report = audit(&sketch.scene());
    only(&report, FindingKind::Leak);
    assert!(report.moves < 8_000_000 && !report.omissions.is_empty(), "{}", report.summary());
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn on_the_corpus_the_area_hangs_neither_on_the_seed_nor_on_the_number_of_walkers() {
    let levels = [
        "avian_character_controller_demo",
        "recast_nav_test",
        "fantasy_game_inn",
        "godot_occlusion_room",
        "sauerbraten_zdm2",
        "ld57_submarine",
    ];
    let runs = [(1, 200), (1, 2000), (2, 200), (3, 200), (4, 200), (5, 200)];
    let (levels, runs) = if is_exhaustive() { (&levels[..], &runs[..]) } else { (&levels[..3], &runs[..3]) };
    for name in levels {
        let scene = open(&crate::corpus::corpus().join(format!("levels/{name}.glb")));
        let area = |&(seed, walkers): &_| {
            let settings = AuditSettings { seed, walkers, ..AuditSettings::default() };
            audit::run(&scene, &settings, ReportExtras::default(), &Progress::default()).unwrap().reached_area
        };
        let areas: Vec<_> = runs.iter().map(area).collect();
        assert!(areas.iter().all(|a| areas.iter().all(|b| *a <= b * 1.02)), "{name}: {areas:?}");
    }
}
