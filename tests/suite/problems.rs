//! Each live problem: it shows when it should, not otherwise, and its fix cures it.

use glam::{Vec3, vec3};
use rigyard::analysis::Progress;
use rigyard::analysis::fit::{self, FitCache};
use rigyard::analysis::problems::{self, Fix, Problem, Severity};
use rigyard::geometry::primitives;
use rigyard::parts::*;
use rigyard::physics::Status;
use rigyard::project::Override;
use rigyard::sim::{Models, Scene};

use crate::gltf_files::GltfSketch;
use crate::support::*;

pub fn problems_of(run: &mut Run, ticks: Tick) -> Vec<Problem> {
    run.timeline.seek(0);
    let mut found = problems::in_scene(&run.scene);
    found.extend(problems::at_start(&run.scene, run.timeline.world().collision()));
    run.timeline.seek(ticks);
    found.extend(problems::during_run(&run.scene, run.timeline.world().cooked(), run.timeline.recording()));
    found
}

#[track_caller]
fn only_problem(sketch: &Sketch, ticks: Tick, words: &[&str]) -> Problem {
    let found = problems_of(&mut sketch.run(), ticks);
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_mentions(&found[0].text, words);
    found[0].clone()
}

#[track_caller]
fn assert_sound(sketch: &Sketch, ticks: Tick) {
    assert_eq!(problems_of(&mut sketch.run(), ticks), []);
}

fn refit(sketch: &mut Sketch, problem: Problem) {
    let Some(Fix::Refit { object }) = problem.fix else { panic!("{problem:?}") };
    let (settings, cache) = (FitSettings::default(), FitCache::default());
    for (id, colliders) in
        fit::colliders(&sketch.scene(), &[object], FitKind::Best, &settings, &cache, &Progress::default())
    {
        sketch.object(id).parts.retain(|part| part.collider().is_none());
        sketch.object(id).parts.extend(colliders.into_iter().map(Part::Collider));
    }
}

#[test]
fn a_body_that_starts_inside_another_is_moved_clear() {
    for other in [None, Some(dynamic(drifting(Vec3::ZERO)))] {
        let mut sketch = Sketch::default();
        sketch.add("Wall", Vec3::ZERO, other.into_iter().chain([collider(cube(2.0))]));
        let ball = sketch.body("Ball", Vec3::X * 1.3, Shape::sphere(0.5), drifting(Vec3::ZERO));
        let problem = only_problem(&sketch, 0, &["\"Ball\" starts 20 cm inside \"Wall\""]);
        assert_eq!(problem.fix, Some(Fix::Separate { object: ball, by: Vec3::X * 0.201 }));
        sketch.object(ball).transform.position.x += 0.201;
        assert_sound(&sketch, 0);
    }
}

#[test]
fn overlaps_that_cannot_collide_are_no_problem() {
    let mut sketch = Sketch::default();
    let layer = sketch.ghost_layer();
    let a = sketch.body("A", Vec3::ZERO, cube(1.0), weighing(1.0));
    let joined = sketch.body("Joined", Vec3::X * 0.5, cube(1.0), weighing(1.0));
    sketch.join(joined, Some(a), Vec3::ZERO, JointKind::Fixed);
    let ghost = sketch.body("Ghost", Vec3::ZERO, cube(1.0), weighing(1.0));
    sketch.edit_collider(ghost, |collider| collider.layer = layer.clone());
    sketch.add("Trigger", Vec3::ZERO, [trigger(cube(3.0))]);
    assert_sound(&sketch, 0);
}

#[test]
fn a_dynamic_triangle_mesh_is_refitted() {
    let mut sketch = Sketch::default();
    let stairs =
        sketch.blockout("Stairs", Vec3::ZERO, Piece::Stairs(Stairs { steps: 2, ..Stairs::default() }));
    assert_sound(&sketch, 0);
    sketch.object(stairs).parts.push(dynamic(Dynamics::default()));
    let problem = only_problem(&sketch, 0, &["\"Stairs\"", "triangle mesh"]);
    refit(&mut sketch, problem);
    assert_sound(&sketch, 0);
}

#[test]
fn a_collider_far_from_its_mesh_or_missing_from_a_body_is_refitted() {
    let astray = Part::Collider(Collider { offset: Vec3::X * 5.0, ..Collider::of(cube(1.0)) });
    for (part, words) in [(astray, "3.50 m away"), (dynamic(Dynamics::default()), "no solid collider")] {
        let mut sketch = Sketch::default();
        let block = sketch.blockout("Block", Vec3::ZERO, Piece::default());
        sketch.object(block).parts = vec![part];
        let problem = only_problem(&sketch, 0, &["\"Block\"", words]);
        refit(&mut sketch, problem);
        assert_sound(&sketch, 0);
    }
}

#[test]
fn an_extreme_mass_ratio_shows_once_the_bodies_meet() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let light = sketch.body("Egg", Vec3::Y * 0.5, cube(1.0), weighing(1.0));
    sketch.body("Anvil", Vec3::Y * 2.0, cube(1.0), weighing(500.0));
    assert_sound(&sketch, 5);
    let problem = only_problem(&sketch, 60, &["\"Egg\"", "\"Anvil\"", "500 times"]);
    assert_eq!(problem.fix, Some(Fix::SetMass { object: light, mass: 25.0 }));
    sketch.object(light).parts[0] = dynamic(weighing(25.0));
    assert_sound(&sketch, 60);
}

#[test]
fn a_body_that_falls_past_the_level_or_floats_away_has_left_the_world() {
    for (at, gravity_factor, words) in [(Vec3::X * 200.0, 1.0, "fell"), (Vec3::Y, -20.0, "rose")] {
        let mut sketch = Sketch::default();
        sketch.floor();
        sketch.body("Ball", at, Shape::sphere(0.5), Dynamics { gravity_factor, ..Dynamics::default() });
        assert_sound(&sketch, 60);
        only_problem(&sketch, 200, &["\"Ball\" left the world", words]);
    }
}

#[test]
fn a_body_that_stops_being_finite_is_frozen_and_the_rest_runs_on() {
    let mut sketch = Sketch::default();
    sketch.floor();
    let broken = sketch.body(
        "Broken",
        Vec3::Y * 5.0,
        cube(1.0),
        Dynamics { gravity_factor: f32::NAN, ..weighing(1.0) },
    );
    let sound = sketch.body("Sound", vec3(5.0, 2.0, 0.0), cube(1.0), weighing(1.0));
    // No valid project does this on demand, so this one is not validated.
    let mut run = Run::of(Scene::new(sketch.project.into(), Models::default()));
    let state = run.at(120, broken);
    assert_eq!(state.status, Status::Frozen);
    assert!(state.pose.is_finite() && state.velocity.is_finite());
    assert_near(run.position(120, sound).y, 0.5, 0.005);
    assert_mentions(&problems_of(&mut run, 120)[0].text, &["\"Broken\" was frozen"]);
}

#[test]
fn a_zone_with_the_wrong_kind_of_collider_does_nothing() {
    let cases = [
        (Zone::Wind(Wind::default()), collider(cube(1.0)), true),
        (Zone::Conveyor(Conveyor::default()), trigger(cube(1.0)), false),
    ];
    for (zone, part, trigger) in cases {
        let mut sketch = Sketch::default();
        let object = sketch.add("Zone", Vec3::ZERO, [part, Part::Zone(zone)]);
        assert_eq!(
            only_problem(&sketch, 0, &["does nothing"]).fix,
            Some(Fix::SetTrigger { object, trigger })
        );
        sketch.edit_collider(object, |collider| collider.trigger = trigger);
        assert_sound(&sketch, 0);
    }
}

#[test]
fn a_joint_with_no_dynamic_end_holds_nothing() {
    let mut sketch = Sketch::default();
    let object = sketch.add("Door", Vec3::ZERO, [collider(cube(1.0))]);
    sketch.join(object, None, Vec3::ZERO, JointKind::Hinge(Hinge::default()));
    assert_eq!(only_problem(&sketch, 0, &["\"Door\" holds nothing"]).fix, Some(Fix::MakeDynamic { object }));
    sketch.object(object).parts.push(dynamic(Dynamics::default()));
    assert_sound(&sketch, 0);
}

#[test]
fn a_collider_with_nothing_to_it_is_an_error() {
    let line = Shape::Hull(Hull { points: [Vec3::ZERO, Vec3::X].into() });
    for (shape, words) in [(Shape::Mesh, "no mesh"), (line, "no extent")] {
        let mut sketch = Sketch::default();
        sketch.add("Empty", Vec3::ZERO, [collider(shape)]);
        assert_eq!(only_problem(&sketch, 1, &["\"Empty\"", words]).severity, Severity::Error);
    }
}

#[test]
fn a_level_in_centimetres_is_rescaled() {
    let (_folder, mut sketch) =
        GltfSketch::of_mesh(&primitives::cuboid(vec3(2000.0, 300.0, 1500.0))).sketch();
    let source = sketch.project.sources[0].id;
    assert_eq!(only_problem(&sketch, 0, &["centimetre"]).fix, Some(Fix::Rescale { source, scale: 0.01 }));
    sketch.project.sources[0].scale = 0.01;
    assert_sound(&sketch, 0);
    assert_close(sketch.scene().subtree_bounds(ObjectId(1)).size(), vec3(20.0, 3.0, 15.0), 1e-3);
}

#[test]
fn a_level_far_from_the_origin_is_recentred() {
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(vec3(20.0, 3.0, 20.0)));
    file.json["nodes"][0]["translation"] = serde_json::json!([50_000, 0, 0]);
    let (_folder, mut sketch) = file.sketch();
    let by = Vec3::NEG_X * 50_000.0;
    assert_eq!(only_problem(&sketch, 0, &["50 km"]).fix, Some(Fix::Recentre { by }));
    sketch.object(ObjectId(1)).transform.position = by;
    assert_sound(&sketch, 0);
}

#[test]
fn a_change_follows_its_node_to_a_new_parent_and_is_kept_when_the_node_goes() {
    let mut file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
    let (folder, mut sketch) = file.sketch();
    let scene = sketch.scene();
    let node = scene.node(id_of(&scene, "Thing")).unwrap();
    let origin = node.origin.as_ref().unwrap();
    let edited =
        rigyard::project::Object { parts: vec![collider(Shape::sphere(0.5))], ..(*node.object).clone() };
    sketch
        .project
        .overrides
        .push(Override::between(&origin.base, &edited, origin.instance, origin.path.clone()).into());
    let mut export = |nodes| {
        file.json["nodes"] = nodes;
        std::fs::write(folder.path().join("level.glb"), file.glb()).unwrap();
    };

    export(serde_json::json!([{"name": "Group", "children": [1]}, {"name": "Thing", "mesh": 0}]));
    assert_sound(&sketch, 0);
    assert_eq!(sketch.scene().node(edited.id).unwrap().object.parts, edited.parts);
    export(serde_json::json!([{"name": "Other", "mesh": 0}]));
    assert_eq!(
        only_problem(&sketch, 0, &["\"Thing\"", "no longer"]).fix,
        Some(Fix::DropOverride { id: edited.id })
    );
    drop(folder);
    assert!(matches!(only_problem(&sketch, 0, &["Cannot open", "level.glb"]).fix, Some(Fix::Relink { .. })));
}
