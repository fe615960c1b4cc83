//! The projects that come with Rigyard.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, vec3};
use rigyard::EventKind::{CollisionEnter, JointBreak, TriggerEnter};
use rigyard::examples::EXAMPLES;
use rigyard::parts::field::{Value, rows};
use rigyard::parts::*;
use rigyard::physics::Status;
use rigyard::project::{Project, from_ron, to_ron};
use rigyard::sim::{Models, Scene};

use crate::determinism::scene_of;
use crate::problems::problems_of;
use crate::support::*;

/// That a project has each shape, and each kind of body, joint, zone and probe, but for some that are `newer`.
pub fn assert_has_every_kind(project: &Project, newer: &[&str]) {
    let mut unused = BTreeMap::<String, BTreeSet<&str>>::new();
    for row in project.parts().flat_map(rows) {
        let Value::Choice(chosen, options) = row.value else { continue };
        unused
            .entry(row.path)
            .or_insert_with(|| options.iter().map(|option| option.name).collect())
            .remove(options[chosen].name);
    }
    for path in ["body", "collider.shape", "joint.kind", "zone", "probe.query"] {
        assert!(unused[path].iter().all(|kind| newer.contains(kind)), "{path} lacks {:?}", unused[path]);
    }
}

fn example(title: &str) -> Project {
    EXAMPLES.iter().find(|example| example.title == title).unwrap().project()
}

#[test]
fn every_project_is_built_in_and_in_the_form_that_saving_writes() {
    let files: Vec<_> =
        std::fs::read_dir(repository("projects")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), EXAMPLES.len());
    for path in files {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let project = from_ron(&text).unwrap();
        assert!(to_ron(&project) == text, "{} changes when it is saved", path.display());
        assert!(EXAMPLES.iter().any(|example| example.project().objects == project.objects));
    }
}

#[test]
fn every_example_starts_clear_and_runs_half_a_minute_without_a_problem() {
    for example in EXAMPLES {
        assert_eq!(problems_of(&mut Run::of(scene_of(example)), 1800), [], "{}", example.title);
    }
}

#[test]
fn in_the_playground_the_boulder_scatters_the_crates_and_all_comes_to_rest() {
    let mut run = Run::of(scene_of(&EXAMPLES[0]));
    let [capsule, stairs, top] = ["Capsule", "Stairs", "Crate 10"].map(|name| id_of(&run.scene, name));
    assert_near(run.position(100, top).y, 2.1, 0.01);
    assert!(run.position(600, top).y < 1.0);
    assert!(run.timeline.recording().events().any(|event| (event.a, event.b) == (capsule, stairs)));
    run.timeline.seek(3600);
    let mut bodies = run.timeline.frame().bodies.iter().enumerate();
    assert!(
        bodies.all(|(index, body)| body.status == Status::Asleep || index == run.scene.def.walkers[0].body.0)
    );
}

#[test]
fn the_contraption_uses_the_whole_toolbox() {
    let project = example("Contraption");
    assert_has_every_kind(&project, &["Triangles"]);
    for preset in Material::presets() {
        assert_eq!(project.material(&preset.name), Some(&preset));
        assert!(project.parts().filter_map(Part::collider).any(|collider| collider.material == preset.name));
    }
}

#[test]
fn in_the_contraption_each_thing_sets_off_the_next() {
    let dominoes: Vec<_> = (1..=15).map(|number| format!("Domino {number}")).collect();
    let mut chain = vec![
        (CollisionEnter, "Marble", "Chute"),
        (TriggerEnter, "Gate", "Marble"),
        (CollisionEnter, "Marble", "Flap"),
        (CollisionEnter, "Marble", "Stairs"),
        (CollisionEnter, "Marble", "Domino 1"),
    ];
    chain.extend(dominoes.windows(2).map(|pair| (CollisionEnter, &*pair[0], &*pair[1])));
    chain.extend([
        (CollisionEnter, "Domino 15", "Ram"),
        (CollisionEnter, "Ram", "Crate"),
        (CollisionEnter, "Crate", "Conveyor"),
        (CollisionEnter, "Crate", "Bounce pad"),
        (CollisionEnter, "Crate", "Bell"),
        (CollisionEnter, "Crate", "Seesaw"),
        (TriggerEnter, "Breeze", "Foil ball"),
        (TriggerEnter, "Magnet", "Foil ball"),
    ]);
    // It must not hang on luck, as other processors round differently.
    for gravity in [1.0, 0.995, 1.005] {
        let mut project = example("Contraption");
        project.settings.gravity *= gravity;
        let mut run = Run::of(Scene::new(project.into(), Models::default()));
        let ball = id_of(&run.scene, "Foil ball");
        assert_close(run.position(1500, ball), vec3(4.1, 4.3, -0.1), 0.6);
        let first = |&(kind, a, b): &(_, &str, &str)| {
            let wanted = (kind, id_of(&run.scene, a), id_of(&run.scene, b));
            let event =
                run.timeline.recording().events().find(|event| (event.kind, event.a, event.b) == wanted);
            event.unwrap_or_else(|| panic!("{a} never meets {b}")).tick
        };
        let ticks: Vec<_> = chain.iter().map(first).collect();
        assert!(ticks.is_sorted(), "{ticks:?}");
    }
}

#[test]
fn without_its_marble_the_contraption_waits() {
    let mut project = example("Contraption");
    project.objects.retain(|object| object.name != "Marble");
    let mut run = Run::of(Scene::new(project.into(), Models::default()));
    for name in ["Domino 1", "Domino 15", "Crate", "Bell", "Foil ball"] {
        let id = id_of(&run.scene, name);
        assert_close(run.position(1200, id) - run.position(0, id), Vec3::ZERO, 0.05);
    }
}

#[test]
fn the_contraptions_car_breaks_through_the_barrier_and_parks() {
    let mut run = Run::of(Scene::new(example("Contraption").into(), Models::default()));
    let [car, barrier, post] = ["Chassis", "Barrier", "Barrier post"].map(|name| id_of(&run.scene, name));
    // Its wheels are driven to a number of turns.
    let distance = 2200_f32.to_radians() * 0.25;
    assert_close(run.position(1200, car) - run.position(0, car), Vec3::X * distance, 0.5);
    assert_eq!(run.at(1200, car).status, Status::Asleep);
    let broken = run.timeline.recording().events().filter(|event| event.kind == JointBreak);
    assert_eq!(broken.map(|event| (event.a, event.b)).collect::<Vec<_>>(), [(barrier, post)]);
}

#[test]
fn the_contraptions_crane_lifts_two_hundred_times_a_links_weight() {
    let mut run = Run::of(Scene::new(example("Contraption").into(), Models::default()));
    let load = id_of(&run.scene, "Load");
    assert_near(run.position(600, load).y - run.position(0, load).y, 3.5 * 25_f32.to_radians().sin(), 0.04);
    let force = rigyard::sim::series::Series::find(&run.scene.def, load, "joint_force").unwrap();
    run.timeline.seek(600);
    assert_near(force.value(run.timeline.frame()).unwrap(), 400.0 * GRAVITY, 80.0);
}

#[test]
fn the_ranger_rewinds_to_the_same_bits_across_each_change_of_mode() {
    let mut run = Run::of(scene_of(EXAMPLES.iter().find(|it| it.title == "Humanoid").unwrap()));
    let takes = run.scene.project.takes.iter().filter(|take| matches!(take.input, Input::SetRagdoll(_)));
    let changes: Vec<_> = takes.map(|take| take.start).collect();
    assert_eq!(changes.len(), 3);
    let mut hash = |tick| run.frame(tick).state_hash();
    let straight: Vec<_> = changes.iter().map(|&tick| hash(tick + 5)).collect();
    for (&tick, &expected) in changes.iter().zip(&straight).rev() {
        hash(tick - 5);
        assert_eq!(hash(tick + 5), expected, "at {tick}");
    }
}
