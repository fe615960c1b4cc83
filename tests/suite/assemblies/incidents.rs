//! A blow-up is never silent, and a sound run raises no alarm.

use glam::{Vec3, vec3};
use rigyard::analysis::problems::{Fix, Problem};
use rigyard::editor::Intent;
use rigyard::parts::*;
use rigyard::project::ProjectFile;

use super::fixtures::*;
use crate::problems::problems_of;
use crate::support::*;

/// Those that happened at a tick.
fn incidents(sketch: &Sketch, ticks: Tick) -> Vec<Problem> {
    problems_of(&mut sketch.run(), ticks).into_iter().filter(|problem| problem.tick.is_some()).collect()
}

#[track_caller]
fn first(sketch: &Sketch, ticks: Tick, words: &[&str]) -> Problem {
    let found = incidents(sketch, ticks);
    let problem = found.iter().find(|it| it.text.contains(words[0])).unwrap_or_else(|| panic!("{found:#?}"));
    assert_mentions(&problem.text, words);
    assert_mentions(&problem.text, &[&format!("at tick {}:", problem.tick.unwrap())]);
    problem.clone()
}

/// As the problem's button does it.
fn mended(sketch: &Sketch, problem: Problem) -> Sketch {
    let mut editor = crate::editor::editor_of(&sketch.project);
    editor.apply(Intent::Mend(problem.fix.unwrap()));
    Sketch { project: (*editor.scene().project).clone() }
}

fn mover(to: Vec3, speed: f32) -> Part {
    let route = Route { waypoints: vec![to], speed, wait: 0.0, repeat: Repeat::Once, ease: false };
    Part::Body(Body::Kinematic(Kinematics { route: Some(route), turn: None, parked: false }))
}

fn overloaded_chain() -> Sketch {
    let mut sketch = Sketch::default();
    Chain { links: 4, ratio: 1e5, ..Chain::default() }.add(&mut sketch, None);
    sketch
}

#[test]
fn a_load_that_no_chain_could_bear_is_named_and_heavier_links_mend_it() {
    let sketch = overloaded_chain();
    let problem = first(&sketch, 60, &["apart", "The joint of", "\"Load\" is 100000 times"]);
    assert!(matches!(&problem.fix, Some(Fix::SetMasses { objects, mass: 5000.0 }) if objects.len() == 3));
    assert_eq!(problems_of(&mut mended(&sketch, problem).run(), 60), []);
}

#[test]
fn a_kinematic_body_that_tears_a_chain_is_named_once() {
    let mut sketch = Sketch::default();
    let winch = sketch.add("Winch", Vec3::ZERO, [mover(Vec3::Y * 3.0, 1.0)]);
    let load = Chain { links: 4, ..Chain::default() }.add(&mut sketch, Some(winch))[3];
    sketch.join(load, None, Vec3::ZERO, ball());
    let problem = first(&sketch, 120, &["apart", "\"Winch\" forced it"]);
    assert!(problem.tick < Some(15) && problem.objects.contains(&winch));
    assert_eq!(incidents(&sketch, 120).len(), 1);
}

#[test]
fn joined_bodies_that_fight_their_own_contact_are_told_to_stop_colliding() {
    let mut sketch = Sketch::default();
    sketch.project.settings.gravity = Vec3::ZERO;
    let hull = sketch.body("Hull", Vec3::ZERO, cube(1.0), massed(1.0));
    let turret = sketch.body("Turret", vec3(0.5, 0.2, 0.1), cube(1.0), massed(1.0));
    sketch.object(turret).parts.push(Part::Joint(Joint {
        to: Some(hull),
        collide: true,
        ..Joint::default()
    }));
    let problem = problems_of(&mut sketch.run(), 120).remove(0);
    assert_mentions(&problem.text, &["\"Turret\" starts 50 cm inside \"Hull\"", "fight their joint"]);
    assert_eq!(problem.fix, Some(Fix::StopColliding { object: turret, nth: 0 }));
    assert_eq!(problems_of(&mut mended(&sketch, problem).run(), 120), []);
}

#[test]
fn energy_from_nowhere_is_reported() {
    // Links whose least inertia is askew are not conditioned, and Rapier spins them up.
    let mut sketch = Sketch::default();
    let inertia = Some(Inertia { moments: vec3(0.0001, 0.003, 0.003), rotation: Vec3::Z * 40.0 });
    let link = Dynamics { inertia, velocity: Vec3::Z * 0.1, ..massed(1.0) };
    Chain { degrees: 90.0, link, ..Chain::default() }.add(&mut sketch, None);
    let problem = first(&sketch, 600, &["J from nowhere"]);
    let mut run = sketch.run();
    let tick = problem.tick.unwrap();
    let lowest = (0..tick).map(|tick| run.energy(tick)).fold(f32::MAX, f32::min);
    assert!(run.energy(tick) > lowest + 40.0);
}

#[test]
fn a_bullet_that_passes_through_a_moving_plate_is_made_continuous() {
    let mut sketch = Sketch::default();
    let bullet = sketch.body("Bullet", Vec3::ZERO, Shape::sphere(0.02), drifting(Vec3::X * 100.0));
    sketch.body("Plate", Vec3::X * 4.0, Shape::cuboid(vec3(0.02, 2.0, 2.0)), drifting(Vec3::ZERO));
    let problem = first(&sketch, 10, &["\"Bullet\" passed through \"Plate\"", "100 m/s"]);
    assert_eq!((problem.tick, &problem.fix), (Some(3), &Some(Fix::MakeContinuous { object: bullet })));
    let sketch = mended(&sketch, problem);
    assert_eq!(incidents(&sketch, 10), []);
    assert!(sketch.run().at(10, bullet).velocity.x < 60.0);
}

#[test]
fn a_fast_blade_that_misses_a_sleeping_ball_is_mended_by_shorter_ticks() {
    let mut sketch = Sketch::default();
    sketch.add(
        "Blade",
        Vec3::NEG_X * 12.15,
        [mover(Vec3::X * 13.0, 18.0), collider(Shape::cuboid(vec3(0.02, 2.0, 2.0)))],
    );
    let ball = sketch.body("Ball", Vec3::ZERO, Shape::sphere(0.08), drifting(Vec3::ZERO));
    let problem = first(&sketch, 60, &["\"Ball\" passed through \"Blade\"", "18 m/s"]);
    assert_eq!(problem.fix, Some(Fix::SetTickRate { rate: 240 }));
    assert!(mended(&sketch, problem).run().position(240, ball).x > 0.5);
}

#[test]
fn a_press_that_slowly_crushes_a_crate_is_named() {
    for (thickness, words) in [(2.0, "\"Crate\" was stuck inside"), (0.02, "\"Crate\" passed through")] {
        let mut sketch = Sketch::default();
        sketch.floor();
        sketch.body("Crate", Vec3::Y * 0.2, cube(0.4), massed(1.0));
        let plate = collider(Shape::cuboid(vec3(9.0, thickness, 9.0)));
        sketch.add("Press", Vec3::Y * (0.5 + thickness * 0.5), [mover(Vec3::NEG_Y * 0.6, 0.5), plate]);
        first(&sketch, 150, &[words, "\"Press\" forced it"]);
    }
}

#[test]
fn what_is_meant_to_go_through_or_to_be_driven_raises_no_alarm() {
    let mut sketch = Sketch::default();
    let floor = sketch.floor();
    let ghosts = sketch.ghost_layer();
    let fast = Dynamics { velocity: Vec3::NEG_Y * 80.0, ..massed(1.0) };
    let ghost = sketch.body("Ghost", Vec3::Y * 3.0, Shape::sphere(0.1), fast);
    sketch.edit_collider(ghost, |collider| collider.layer = ghosts.clone());
    sketch.body("Stone", vec3(3.0, 9.0, 0.0), cube(0.1), fast);
    sketch.add("Gate", vec3(3.0, 5.0, 0.0), [trigger(cube(0.5))]);
    let sent = sketch.body("Sent", vec3(6.0, 0.5, 0.0), cube(1.0), massed(1.0));
    sketch.input(10, sent, Input::Teleport(Teleport::to(vec3(6.0, -3.0, 0.0))));
    let kicked = sketch.body("Kicked", vec3(9.0, 0.5, 0.0), cube(1.0), massed(1.0));
    sketch.input(10, kicked, Input::Push(Push { impulse: Vec3::Z * 20.0, off_centre: None }));
    let pad = Part::Zone(Zone::BouncePad(BouncePad { launch: Vec3::Y * 15.0 }));
    sketch.add("Pad", vec3(12.0, 0.0, 0.0), [collider(cube(1.0)), pad]);
    sketch.body("Bounced", vec3(12.0, 1.2, 0.0), Shape::sphere(0.5), massed(1.0));
    // A seesaw throws a light ball faster than the heavy one fell.
    let plank = sketch.body("Plank", vec3(20.0, 1.0, 0.0), Shape::cuboid(vec3(6.0, 0.1, 1.0)), massed(5.0));
    sketch.join(plank, Some(floor), Vec3::ZERO, hinge(Vec3::Z));
    sketch.body("Light", vec3(22.8, 1.25, 0.0), Shape::sphere(0.2), massed(0.5));
    sketch.body(
        "Heavy",
        vec3(19.0, 1.6, 0.0),
        cube(0.5),
        Dynamics { velocity: Vec3::NEG_Y * 6.0, ..massed(40.0) },
    );
    assert_eq!(incidents(&sketch, 150), []);
}

#[test]
fn an_incident_is_forgotten_with_the_take_that_led_to_it() {
    let mut sketch = Sketch::default();
    let bullet = sketch.body("Bullet", Vec3::ZERO, Shape::sphere(0.02), drifting(Vec3::ZERO));
    sketch.body("Plate", Vec3::X * 4.0, Shape::cuboid(vec3(0.02, 2.0, 2.0)), drifting(Vec3::ZERO));
    sketch.input(40, bullet, Input::Push(Push { impulse: Vec3::X * 100.0, off_centre: None }));
    let mut run = sketch.run();
    for _ in 0..2 {
        assert_eq!(problems_of(&mut run, 90).len(), 1);
    }
    run.timeline.set_takes(Vec::new());
    assert_eq!(problems_of(&mut run, 90), []);
}

#[test]
fn the_run_command_warns_of_a_blow_up_and_lists_it() {
    let folder = tempfile::tempdir().unwrap();
    ProjectFile::save(&overloaded_chain().project, &folder.path().join("a.ron")).unwrap();
    let run = |ticks| crate::cli::rigyard(folder.path(), &["run", "a.ron", "--json", "--ticks", ticks]);
    assert_eq!(run("0").json()["problems"], serde_json::json!([]));
    let outcome = run("60");
    let text = outcome.json()["problems"][0].as_str().unwrap().to_owned();
    assert_mentions(&text, &["The joint of", "at tick"]);
    assert_mentions(&outcome.errors, &[&format!("warning: {text}")]);
}
