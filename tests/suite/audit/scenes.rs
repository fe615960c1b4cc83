//! What is a finding and what is not, where an audit starts, and what it promises about its result.

use glam::{Vec3, vec3};
use rigyard::analysis::Progress;
use rigyard::analysis::audit::{self, AuditError, ReportExtras, StartReason};
use rigyard::geometry::Bounds;
use rigyard::parts::*;
use rigyard::project::Look;

use super::buildings::{Fault, PIT_DEPTH, Plan};
use super::judge::*;
use crate::support::*;

fn block(sketch: &mut Sketch, name: &str, centre: Vec3, size: Vec3) -> ObjectId {
    sketch.blockout(name, centre, Piece::Box(Block { size }))
}

fn room(fault: Option<Fault>) -> Sketch {
    Plan { angle: 0.0, ..Plan::room(fault) }.build()
}

fn starting(mut sketch: Sketch, at: Vec3) -> Result<audit::AuditReport, AuditError> {
    sketch.project.audit.start = Some(AuditStart { at });
    try_audit(&sketch.scene())
}

/// A floor whose top is at y = 0, with nothing round it.
fn plate(side: f32) -> Sketch {
    let mut sketch = Sketch::default();
    block(&mut sketch, "Plate", Vec3::NEG_Y * 0.1, vec3(side, 0.2, side));
    sketch.project.audit.walkers = 4;
    sketch
}

#[test]
fn an_open_edge_is_one_leak_and_a_wall_round_it_mends_it() {
    let mut sketch = plate(7.0);
    sketch.object(ObjectId(1)).transform.rotation.y = 37.0;
    let scene = sketch.scene();
    let report = audit(&scene);
    assert_reproduces(&scene, &report, only(&report, FindingKind::Leak));
    assert_near(report.reached_area, 49.0, 3.0);
    assert_sound(&blocked(&scene, &report.findings));
}

#[test]
fn a_wall_holds_the_character_in_only_if_it_cannot_jump_it() {
    // The jump is 4.5² / 2g = 1.03 m, and a round foot gets over a little more.
    for (height, leaks) in [(0.95, true), (1.3, false)] {
        let mut sketch = plate(4.4);
        for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
            let size = (Vec3::splat(4.4) - side.abs() * 4.2).with_y(height);
            block(&mut sketch, "Wall", (side * 2.1).with_y(height * 0.5), size);
        }
        let report = starting(sketch, Vec3::ZERO).unwrap();
        assert_eq!(report.findings.len(), usize::from(leaks), "{height}: {:?}", listed(&report));
    }
}

#[test]
fn a_run_up_a_ramp_clears_a_wall_that_no_standing_jump_does() {
    // The ramp lifts it at 2.5 m/s, so it rises (4.5 + 2.5)² / 2g = 2.5 m from the top, and not 1 m.
    let mut sketch = room(None);
    sketch.project.objects.retain(|object| object.name != "Roof");
    sketch.project.audit.walkers = 0;
    let ramp =
        sketch.blockout("Ramp", vec3(0.0, 0.5, -1.0), Piece::Ramp(Block { size: vec3(1.5, 1.0, 2.0) }));
    let scene = sketch.scene();
    let report = audit(&scene);
    assert_reproduces(&scene, &report, only(&report, FindingKind::Leak));
    sketch.object(ramp).look = Some(Look::Blockout(Blockout::default()));
    assert_sound(&sketch.scene());
}

#[test]
fn a_wall_that_is_only_drawn_is_where_the_leak_is_though_the_ground_goes_on() {
    let mut sketch = room(Some(Fault::Breach));
    block(&mut sketch, "Yard", vec3(0.0, -0.1, 6.3), vec3(3.0, 0.2, 4.0));
    let door = block(&mut sketch, "Door", vec3(0.0, 1.1, 4.15), vec3(1.2, 2.2, 0.05));
    sketch.object(door).parts.clear();
    let scene = sketch.scene();
    let report = audit(&scene);
    let leak = only(&report, FindingKind::Leak);
    assert_close(leak.position, vec3(0.0, 0.0, 4.15), 0.3);
    assert_reproduces(&scene, &report, leak);
    assert_near(report.maps.as_ref().unwrap().intangible.bounds().centre().z, 4.15, 0.05);
    assert_sound(&blocked(&scene, &report.findings));
}

#[test]
fn a_pit_is_no_trap_with_a_block_to_jump_from_or_a_lift_or_a_higher_jump() {
    let mut with_block = room(Some(Fault::Pit));
    block(&mut with_block, "Block", vec3(0.55, 0.5 - PIT_DEPTH, 0.0), vec3(0.2, 1.0, 1.0));
    assert_sound(&with_block.scene());

    let mut with_lift = room(Some(Fault::Pit));
    let lift = block(&mut with_lift, "Lift", Vec3::Y * (0.05 - PIT_DEPTH), vec3(1.2, 0.1, 1.2));
    let rises = Kinematics { route: Some(Route::default()), turn: None, parked: false };
    with_lift.object(lift).parts.push(Part::Body(Body::Kinematic(rises)));
    let report = audit(&with_lift.scene());
    assert_eq!(listed(&report), [""; 0]);
    assert_eq!(report.omissions, [""; 0]);

    let mut with_athlete = room(Some(Fault::Pit));
    with_athlete.object(ObjectId(1)).transform.position.y += 0.9;
    block(&mut with_athlete, "Attic", Vec3::Y * 3.5, vec3(8.6, 1.0, 8.6));
    let athlete = Character { jump: (2.0 * GRAVITY * (PIT_DEPTH + 0.1)).sqrt(), ..Character::default() };
    with_athlete.add("Athlete", vec3(3.0, 0.0, 3.0), [Part::Character(athlete)]);
    assert_sound(&with_athlete.scene());
}

#[test]
fn steps_furniture_boundaries_and_loose_things_are_no_snags() {
    let mut sketch = room(None);
    block(&mut sketch, "Step", vec3(-2.5, 0.14, -2.5), vec3(2.0, 0.28, 2.0));
    block(&mut sketch, "Bench", vec3(2.0, 0.25, -2.0), vec3(2.0, 0.5, 0.4));
    block(&mut sketch, "Stone", vec3(0.0, 0.17, 0.0), Vec3::splat(0.34));
    let table = block(&mut sketch, "Table", vec3(-2.0, 0.4, 1.0), vec3(1.0, 0.8, 1.0));
    sketch.object(table).parts = vec![collider(Shape::cuboid(vec3(1.3, 0.8, 1.3)))];
    sketch.add("Boundary", vec3(0.0, 1.5, 2.5), [collider(Shape::cuboid(vec3(8.0, 3.0, 0.1)))]);
    sketch.add("Zone", vec3(2.0, 1.0, 1.0), [trigger(cube(1.0))]);
    sketch.body("Crate", vec3(1.0, 0.5, 1.0), cube(1.0), weighing(500.0));
    let ghost = sketch.add("Ghost", vec3(0.0, 1.0, -2.0), [collider(cube(0.5))]);
    let layer = sketch.ghost_layer();
    sketch.edit_collider(ghost, |collider| collider.layer = layer.clone());
    let report = starting(sketch, vec3(3.0, 0.0, 0.0)).unwrap();
    assert_eq!(listed(&report), [""; 0]);

    let maps = report.maps.unwrap();
    let indoors = Bounds::of(maps.cut_off.positions.iter().copied().filter(|point| point.y < 1.0));
    assert!(indoors.min.z > 2.3 && maps.reachable.bounds().max.z < 2.7, "{indoors:?}");
    let undrawn = |near: Vec3| maps.undrawn.positions.iter().any(|point| point.distance(near) < 0.3);
    assert!(undrawn(vec3(0.0, 1.0, 2.45)) && undrawn(vec3(-1.35, 0.4, 1.0)));
    assert!(!undrawn(vec3(2.0, 0.25, -1.8)) && maps.intangible.triangles.is_empty());
}

#[test]
fn a_low_sill_is_a_snag_only_to_a_character_that_cannot_step() {
    let mut sketch = room(None);
    block(&mut sketch, "Sill", Vec3::Y * 0.09, vec3(3.0, 0.18, 0.1));
    assert_sound(&sketch.scene());
    sketch.add(
        "Hero",
        vec3(2.0, 0.0, 2.0),
        [Part::Character(Character { step: 0.0, ..Character::default() })],
    );
    assert_mentions(&only(&audit(&sketch.scene()), FindingKind::Snag).text, &["0.18 m", "Sill"]);
}

#[test]
fn a_gap_is_a_crack_only_if_it_is_wide_enough_and_things_fall_through() {
    let mut narrow = room(Some(Fault::Slit));
    narrow.project.audit.least_crack = 0.25;
    assert_sound(&narrow.scene());
    narrow.project.audit.least_crack = 0.2;
    assert_mentions(&only(&audit(&narrow.scene()), FindingKind::Crack).text, &["22 cm"]);

    let mut groove = room(Some(Fault::Slit));
    block(&mut groove, "Gutter", Vec3::NEG_Y * 0.3, vec3(2.0, 0.2, 1.0));
    assert_sound(&groove.scene());
}

#[test]
fn with_no_start_it_takes_the_character_or_else_the_floor_and_not_the_larger_roof() {
    let mut sketch = room(None);
    sketch.project.audit.start = None;
    block(&mut sketch, "Eaves", Vec3::Y * 3.3, vec3(16.0, 0.2, 16.0));
    let start = audit(&sketch.scene()).start;
    assert_eq!(start.reason, StartReason::LargestFloor);
    assert_close(start.feet, Vec3::ZERO, 1.5);

    sketch.add("Hero", vec3(1.0, 0.5, 2.0), [Part::Character(Character::default())]);
    let report = audit(&sketch.scene());
    assert_mentions(&report.summary(), &["\"Hero\"", "where it stands"]);
    assert_close(report.start.feet, vec3(1.0, 0.0, 2.0), 1e-3);
}

#[test]
fn a_start_may_be_on_the_floor_or_anywhere_above_it() {
    for at in [vec3(1.0, 0.0, 1.0), vec3(1.0, 2.8, 1.0), vec3(3.8, 0.9, 1.0)] {
        assert_close(starting(room(None), at).unwrap().start.feet, at.with_y(0.0), 0.15);
    }
}

#[test]
fn what_cannot_be_audited_gets_an_error_that_says_why() {
    let refusal = |sketch, at| starting(sketch, at).err().unwrap().to_string();
    assert_mentions(&refusal(room(None), vec3(4.15, 1.0, 0.0)), &["inside \"East\""]);
    assert_mentions(&refusal(room(None), vec3(30.0, 1.0, 0.0)), &["over nothing"]);
    assert_mentions(&refusal(Sketch::default(), Vec3::ZERO), &["no floor"]);

    // Triangles have no inside, but the character cannot stand astride them.
    let mut hollow = room(None);
    hollow.blockout("Stairs", Vec3::Y * 0.72, Piece::Stairs(Stairs::default()));
    assert_mentions(&refusal(hollow, vec3(0.0, 0.1, -0.5)), &["inside \"Stairs\""]);

    let mut weightless = room(None);
    weightless.project.settings.gravity = Vec3::ZERO;
    assert_mentions(&refusal(weightless, Vec3::ZERO), &["settings.gravity"]);

    let mut statue = room(None);
    statue.add("Statue", Vec3::ZERO, [Part::Character(Character { speed: 0.0, ..Character::default() })]);
    assert_mentions(&refusal(statue, Vec3::ZERO), &["Statue", "character.speed"]);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads_and_only_the_walks_follow_the_seed() {
    let mut sketch = Plan::room(Some(Fault::Hole)).build();
    let on = |threads: usize, sketch: &Sketch| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let report = pool.install(|| audit(&sketch.scene()));
        (report.findings, report.paths, report.moves, report.places)
    };
    let alone = on(1, &sketch);
    assert!(alone == on(5, &sketch));
    sketch.project.audit.seed += 1;
    let reseeded = on(2, &sketch);
    assert_ne!(alone.1, reseeded.1);
    assert_close(alone.0[0].position, reseeded.0[0].position, 0.2);
}

#[test]
fn open_ground_is_crossed_coarsely_and_a_hole_far_out_in_it_is_still_found() {
    let ground = |side: f32| {
        let (mut sketch, hole) = (Sketch::default(), vec3(side * 0.31, 0.0, side * -0.2));
        let mut slab = |from: [f32; 2], to: [f32; 2]| {
            let (from, to) = (vec3(from[0], -1.0, from[1]), vec3(to[0], 0.0, to[1]));
            block(&mut sketch, "Ground", from.midpoint(to), to - from);
        };
        let half = side * 0.5;
        slab([-half, -half], [hole.x - 0.5, half]);
        slab([hole.x + 0.5, -half], [half, half]);
        slab([hole.x - 0.5, -half], [hole.x + 0.5, hole.z - 0.5]);
        slab([hole.x - 0.5, hole.z + 0.5], [hole.x + 0.5, half]);
        sketch.project.audit.walkers = 0;
        (audit(&sketch.scene()), hole)
    };
    let ((small, _), (large, hole)) = (ground(30.0), ground(120.0));
    assert_eq!(large.findings.len(), 2, "{:?}", listed(&large));
    assert_close(large.findings[1].position, hole, 0.5);
    assert_near(large.reached_area, 120.0 * 120.0, 200.0);
    assert_mentions(&large.omissions.concat(), &["open ground"]);
    // Sixteen times the area has four times the edges.
    assert!(large.moves < small.moves * 6, "{} against {}", large.moves, small.moves);
}

#[test]
fn hiding_a_wall_in_the_editor_changes_nothing() {
    let mut sketch = room(None);
    let post = sketch.add("Post", Vec3::Y, [collider(Shape::cuboid(vec3(0.4, 2.0, 0.4)))]);
    (sketch.object(post).look, sketch.object(post).hidden) = (Some(Look::Painted(Painted::default())), true);
    assert_sound(&sketch.scene());
}

#[test]
fn a_take_clears_whatever_loose_thing_is_in_its_way() {
    let mut sketch = room(Some(Fault::Hole));
    sketch.body("Cover", Vec3::Y * 0.1, Shape::cuboid(vec3(2.5, 0.2, 2.5)), weighing(900.0));
    let scene = sketch.scene();
    let report = audit(&scene);
    assert_reproduces(&scene, &report, only(&report, FindingKind::Leak));
}

#[test]
fn a_cancelled_audit_gives_no_report() {
    let (scene, progress) = (room(None).scene(), Progress::default());
    progress.cancel();
    let outcome = audit::run(&scene, &scene.project.audit, ReportExtras::default(), &progress);
    assert_eq!(outcome.err(), Some(AuditError::Cancelled));
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn on_the_corpus_the_lists_are_short_and_every_take_reproduces_its_finding() {
    let levels =
        ["avian_character_controller_demo", "recast_nav_test", "fantasy_game_inn", "godot_occlusion_room"];
    for name in levels.into_iter().chain(["sauerbraten_zdm2", "ld57_submarine"]) {
        let scene = open(&crate::corpus::corpus().join(format!("levels/{name}.glb")));
        let report = audit(&scene);
        assert!(report.findings.len() <= 10 && report.reached_area > 50.0, "{name}: {:#?}", listed(&report));
        report.findings.iter().for_each(|finding| assert_reproduces(&scene, &report, finding));
    }
}
