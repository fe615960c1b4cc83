//! Export, import and run again.

use std::sync::Arc;

use glam::vec3;
use rigyard::editor::{Edit, Target};
use rigyard::examples::EXAMPLES;
use rigyard::parts::field::Value as Field;
use rigyard::project::{Look, Project, SourcePath};

use super::*;
use crate::determinism::scene_of;
use crate::editor::{editor_of, named};

const TWO_SECONDS: Tick = 120;

/// The name and place of each body, bone and soft body.
fn places(scene: Scene) -> Vec<(String, Vec3)> {
    let mut run = Run::of(scene);
    run.timeline.seek(TWO_SECONDS);
    let (def, frame) = (&run.scene.def, run.timeline.frame());
    let bodies =
        def.bodies.iter().zip(frame.bodies.iter()).map(|(def, state)| (def.object, state.pose.translation));
    let bones = def
        .rigs
        .bones
        .iter()
        .zip(frame.rigs.bones())
        .map(|(def, state)| (def.object, state.translation.into()));
    let softs = frame.soft_bodies.beside(&def.soft_bodies).map(|(def, state)| (def.object, state.centre));
    let all = bodies.chain(bones).chain(softs).map(|(id, at)| (run.scene.name(id).to_owned(), at));
    all.filter(|(name, _)| !name.ends_with(" units")).collect()
}

#[track_caller]
fn assert_same_places(label: &str, actual: &[(String, Vec3)], expected: &[(String, Vec3)]) {
    let names = |places: &[(String, Vec3)]| places.iter().map(|it| it.0.clone()).collect::<Vec<_>>();
    assert_eq!(names(actual), names(expected), "{label}");
    let gaps = actual.iter().zip(expected).map(|((name, a), (_, b))| (name, a.distance(*b)));
    let far: Vec<_> = gaps.filter(|(_, gap)| gap.is_nan() || *gap > 0.001).collect();
    assert!(far.is_empty(), "{label}: {far:?}");
}

#[test]
fn every_example_comes_back_from_its_export_and_runs_the_same() {
    let every_field = ("Every field", open(&repository("tests/formats/format-1.ron")));
    let scenes = EXAMPLES.iter().map(|example| (example.title, scene_of(example))).chain([every_field]);
    for ((title, scene), profile) in scenes.zip(PROFILES.into_iter().cycle()) {
        let again = Exported::of(&scene, profile).scene();
        let kinds = |scene: &Scene| {
            scene.nodes.iter().flat_map(|it| it.object.parts.iter().map(Part::kind)).collect::<Vec<_>>()
        };
        assert_eq!((kinds(&again), again.triangles()), (kinds(&scene), scene.triangles()), "{title}");
        assert_eq!(
            (&again.project.takes, &again.def.materials),
            (&scene.project.takes, &scene.def.materials)
        );
        assert_eq!(warnings(&again), "");
        assert_eq!(again.project.checks, scene.project.checks);
        assert!(
            scene.project.watched_objects().into_iter().all(|id| again.name(id) == scene.name(id)),
            "{title}"
        );
        assert_same_places(title, &places(again), &places(scene));
    }
}

/// Two instances of one skinned, animated model at a unit scale, one of them with a joint deleted.
pub fn troupe(model: &Path, scale: f32) -> Scene {
    let mut project = Project::of_model(SourcePath::file(model));
    project.sources[0].scale = scale;
    let first = Arc::make_mut(&mut project.objects[0]);
    first.parts.push(Part::Animator(Animator::default()));
    let mut second = Object { id: ObjectId(2), transform: Transform::at(Vec3::X * 3.0), ..first.clone() };
    second.parts = vec![Part::Animator(Animator { speed: 0.37, ..Animator::default() })];
    project.objects.push(second.into());
    let scene = Sketch { project }.scene();
    let joint = scene.nodes.iter().rfind(|node| node.is_joint).unwrap().object.id;
    Scene::new(Edit::Delete(vec![joint]).apply(&scene).unwrap().project.into(), scene.models)
}

#[test]
fn each_instance_keeps_its_own_clip_and_its_skin() {
    let skins = |scene: Scene| {
        let mut run = Run::of(scene);
        run.timeline.seek(50);
        let surfaces =
            run.scene.nodes.iter().filter_map(|it| run.scene.posed_surfaces(it, Some(run.timeline.frame())));
        surfaces.flatten().flat_map(|surface| surface.mesh.positions.clone()).collect::<Vec<_>>()
    };
    let scene = troupe(&repository("assets/arm.glb"), 0.5);
    let again = Exported::of(&scene, Profile::Khr).scene();
    let [actual, expected] = [again, scene].map(skins);
    assert!(actual.len() == expected.len() && expected.len() > 100);
    actual.into_iter().zip(expected).for_each(|(actual, expected)| assert_close(actual, expected, 1e-4));
}

/// Each kind of shape, body and joint, far enough apart that nothing is chaotic.
pub fn mechanisms() -> Sketch {
    let mut sketch = Sketch::default();

    sketch.floor();
    let mut row = 0.0;
    let mut next = |height: f32| {
        row += 5.0;
        vec3(row - 60.0, height, 0.0)
    };
    let usual = Dynamics::default();
    let round = Round { radius: 0.4, height: 1.0 };
    let forms = [
        cube(1.0),
        Shape::sphere(0.3),
        Shape::Capsule(round.clone()),
        Shape::Cylinder(round.clone()),
        Shape::Cone(round),
        Shape::Hull(Hull::default()),
    ];
    for (index, shape) in forms.into_iter().enumerate() {
        let id = sketch.body(&format!("Shape {index}"), next(0.9), shape, usual);
        sketch.object(id).transform.scale = Vec3::splat(if index % 2 == 0 { 1.0 } else { 1.25 });
        sketch.object(id).look = Some(Look::Painted(Painted::default()));
    }
    let puck = sketch.body(
        "Puck",
        next(0.1),
        Shape::cuboid(vec3(1.0, 0.2, 1.0)),
        Dynamics { velocity: Vec3::Z * 3.0, ..usual },
    );
    sketch.object(puck).transform.rotation.y = 30.0;
    sketch.make_of(puck, Material::presets()[0].clone());
    let ball = sketch.body("Ball", next(2.0), Shape::sphere(0.2), usual);
    sketch.make_of(ball, Material::presets()[1].clone());
    sketch.edit_collider(ball, |collider| collider.margin = 0.05);
    let (ghost, layer) = (sketch.body("Ghost", next(1.0), cube(1.0), usual), sketch.ghost_layer());
    sketch.edit_collider(ghost, |collider| collider.layer = layer.clone());
    let gate = sketch.add(
        "Gate",
        sketch.project.objects.last().unwrap().transform.position,
        [trigger(cube(1.0)), trigger(Shape::sphere(1.0))],
    );
    sketch.object(gate).hidden = true;

    // A tumbling compound under a parent that is scaled, turned and mirrored.
    let shelf = sketch.add("Shelf", next(40.0), []);
    sketch.object(shelf).transform = Transform {
        rotation: vec3(0.0, 20.0, 10.0),
        scale: vec3(-3.0, 1.0, 1.0),
        ..sketch.object(shelf).transform
    };
    let tumbling =
        Dynamics { spin: vec3(40.0, 90.0, 0.0), centre_of_mass: Vec3::Y * 0.2, gravity_factor: 0.5, ..usual };
    let compound = sketch.body("Compound", Vec3::X, cube(0.5), tumbling);
    (sketch.object(compound).parent, sketch.object(compound).transform.rotation.y) = (Some(shelf), 45.0);
    let piece = sketch.blockout("Piece", Vec3::Y, Piece::Ramp(Block::default()));
    sketch.object(piece).parent = Some(compound);
    let anchored = sketch.add("Anchored", Vec3::NEG_Y * 5.0, [Part::Body(Body::Static), collider(cube(0.1))]);
    (sketch.object(anchored).parent, sketch.object(anchored).transform.position.z) = (Some(compound), 9.0);

    let stairs = sketch.blockout("Stairs", next(0.72), Piece::Stairs(Stairs::default()));
    sketch.object(stairs).transform.scale = vec3(-2.0, 1.0, 3.0);
    sketch.body(
        "Upstairs",
        sketch.project.objects.last().unwrap().transform.position + vec3(0.0, 1.0, -2.9),
        cube(0.3),
        usual,
    );
    let locks = Dynamics {
        lock_position: [false, true, false],
        lock_rotation: [true, false, true],
        velocity: Vec3::Z,
        spin: Vec3::Y * 50.0,
        ..usual
    };
    sketch.body("Locked", next(3.0), cube(1.0), locks);
    let turn = Turn { axis: vec3(1.0, 1.0, 0.0), ..Turn::default() };
    sketch.add(
        "Turner",
        next(5.0),
        [
            Part::Body(Body::Kinematic(Kinematics { route: None, turn: Some(turn), parked: false })),
            collider(cube(1.0)),
        ],
    );

    let limits = Some(TurnLimits::firm(-20.0, 70.0));
    let kinds = [
        JointKind::Fixed,
        JointKind::Hinge(Hinge { axis: Vec3::Z, limits, motor: None, drive: None }),
        JointKind::Hinge(Hinge {
            axis: Vec3::Y,
            limits: None,
            motor: Some(TurnMotor::default()),
            drive: None,
        }),
        JointKind::Ball(BallJoint { axis: Vec3::X, swing: Some(25.0), ..BallJoint::default() }),
        JointKind::Slider(Slider {
            axis: vec3(0.0, 1.0, 1.0),
            limits: Some(TravelLimits::firm(-0.5, 2.0)),
            motor: None,
            drive: None,
        }),
        JointKind::Spring(Spring { far_anchor: vec3(-1.0, 1.0, 0.0), ..Spring::default() }),
        JointKind::Rope(Rope { far_anchor: vec3(-1.0, 1.0, 0.0), length: Some(1.2), soft: None }),
        JointKind::Hinge(Hinge {
            axis: Vec3::Z,
            limits: Some(TurnLimits { min: -300.0, max: 250.0, soft: Some(SoftTurn::default()) }),
            motor: None,
            drive: Some(TurnDrive {
                target: 330.0,
                stiffness: 400.0,
                damping: 100.0,
                ..TurnDrive::default()
            }),
        }),
        JointKind::Ball(BallJoint {
            axis: Vec3::X,
            swing: Some(40.0),
            cone: Some(SwingCone { toward: Vec3::Y, across: None, lean: 15.0, lean_across: 0.0 }),
            ..BallJoint::default()
        }),
        JointKind::General(GeneralJoint {
            rotation: vec3(10.0, 20.0, 30.0),
            y: Travel::Limited(TravelLimits::firm(-0.2, 0.1)),
            turn_x: Turning::Free,
            turn_z: Turning::Limited(TurnLimits::firm(-15.0, 40.0)),
            drive_turn_x: Some(TurnDrive { target: 30.0, torque: Some(900.0), ..TurnDrive::default() }),
            start_travel: Vec3::Y * 0.05,
            ..GeneralJoint::default()
        }),
    ];
    for (index, kind) in kinds.into_iter().enumerate() {
        let id = sketch.body(&format!("Jointed {index}"), next(6.0), cube(0.4), usual);
        sketch.join(id, None, Vec3::NEG_X, kind);
    }
    sketch
}

#[test]
fn rigid_bodies_run_the_same_with_and_without_extras() {
    let sketch = mechanisms();
    let expected = places(sketch.scene());
    for profile in PROFILES {
        let exported = Exported::of(&sketch.scene(), profile);
        let again = exported.scene();
        for original in &sketch.project.objects {
            let back = object(&again, &original.name);
            assert_eq!(
                (back.transform, back.hidden, &back.look, &back.parts),
                (original.transform, original.hidden, &original.look, &original.parts)
            );
        }
        assert_eq!(again.nodes.len(), sketch.project.objects.len() + 1);
        assert_same_places(&format!("{profile:?}"), &places(again), &expected);
        // The report says that Godot's cone is a hull, which lands a little differently.
        let [stripped, expected] =
            [places(exported.stripped().scene()), expected.clone()].map(|mut places| {
                places.retain(|(name, _)| profile == Profile::Khr || name != "Shape 4");
                places
            });
        assert_same_places(&format!("{profile:?}, stripped"), &stripped, &expected);
    }
}

#[test]
fn another_gravity_goes_into_each_bodys_factor() {
    let mut sketch = Sketch::default();
    sketch.project.settings.gravity.y = -1.62;
    sketch.body("Hammer", Vec3::ZERO, cube(0.2), Dynamics::default());
    let again = Exported::of(&sketch.scene(), Profile::Khr).stripped().scene();
    assert_near(places(again)[0].1.y, -1.62 * 2.0, 0.01);
}

#[test]
fn every_body_and_shape_is_at_unit_scale_and_godots_shapes_are_straight_under_theirs() {
    for (profile, extension) in PROFILES.into_iter().zip(["KHR_physics_rigid_bodies", "OMI_physics_body"]) {
        let file =
            Exported::by("out.glb", |path| gltf::export(&mechanisms().scene(), profile, path).unwrap());
        let read = reader::Reader::open(&file.path);
        let nodes = read.json["nodes"].as_array().unwrap();
        for (index, node) in
            nodes.iter().enumerate().filter(|(_, node)| node["extensions"][extension].is_object())
        {
            let axes = glam::Mat3::from_mat4(read.world(index, None));
            assert!(
                (axes * axes.transpose()).abs_diff_eq(glam::Mat3::IDENTITY, 1e-4) && axes.determinant() > 0.0,
                "{node}"
            );
            if profile == Profile::Godot {
                assert!(node["mesh"].is_null(), "{node}");
                let above = read.parents[index]
                    .map_or(&Value::Null, |parent| &nodes[parent]["extensions"][extension]);
                assert!(
                    node["extensions"][extension]["collider"].is_null() || above["motion"].is_object(),
                    "{node}"
                );
                assert!(
                    node["extensions"][extension]["trigger"]["shape"].is_null()
                        || above["trigger"].is_object(),
                    "{node}"
                );
            }
        }
        let shapes = if profile == Profile::Khr { "KHR_implicit_shapes" } else { "OMI_physics_shape" };
        let capsule = read.json["extensions"][shapes]["shapes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["type"] == "capsule");
        let height = capsule.unwrap()["capsule"]["height"].as_f64().unwrap() as f32;
        assert_near(height, if profile == Profile::Khr { 0.2 } else { 1.0 }, 1e-6);
    }
}

#[test]
fn the_report_names_what_the_target_will_ignore_or_change() {
    let mut sketch = Sketch::default();
    let floor = sketch.floor();
    let crate_ = sketch.body("Crate", Vec3::Y, cube(1.0), Dynamics::default());
    let notes = Exported::of(&sketch.scene(), Profile::Khr).notes();
    assert!(notes.lines().count() == 1 && notes.contains("Custom Properties"), "{notes}");

    let grip = |friction, friction_combine| Material {
        static_friction: friction,
        dynamic_friction: friction,
        friction_combine,
        ..Material::default()
    };
    sketch.make_of(floor, grip(0.1, Combine::Minimum));
    sketch.make_of(crate_, grip(0.6, Combine::Average));
    sketch.join(crate_, None, Vec3::ZERO, JointKind::Fixed);
    sketch.add("Hero", Vec3::X * 3.0, [Part::Character(Character::default())]);
    sketch.add("Fan", Vec3::X * 6.0, [trigger(cube(1.0)), Part::Zone(Zone::default())]);
    let [khr, godot] = PROFILES.map(|profile| Exported::of(&sketch.scene(), profile).notes());
    assert_mentions(&khr, &["friction 0.100 becomes 0.350", "character", "\"Hero\"", "zone", "\"Fan\""]);
    assert_mentions(
        &godot,
        &["Godot ignores joints", "\"Crate\"", "Godot ignores physics materials", "\"Hero\""],
    );
    assert!(!khr.contains("joints"));
}

#[test]
fn what_another_tool_does_to_an_export_is_kept() {
    let mut sketch = Sketch::default();
    let block = sketch.blockout("Block", Vec3::Y, Piece::default());
    sketch.object(block).transform.scale = Vec3::splat(2.0);
    sketch.object(block).parts.push(dynamic(Dynamics::default()));
    let exported = Exported::of(&sketch.scene(), Profile::Khr)
        .changed(|json| json["nodes"][0]["translation"] = json!([5, 6, 7]));
    let scene = exported.scene();
    assert_eq!(
        object(&scene, "Block").transform,
        Transform { scale: Vec3::splat(2.0), ..Transform::at(vec3(5.0, 6.0, 7.0)) }
    );

    // It is a blockout still.
    let mut editor = editor_of(&scene.project);
    let target = Target::Look(vec![named(&editor, "Block")]);
    editor.apply(Edit::SetField {
        target,
        path: "blockout.piece.size".into(),
        value: Field::Vector(Vec3::ONE),
    });
    assert_close(editor.scene().bounds.size(), Vec3::splat(2.0), 1e-5);

    let newer = exported.with_extras("/scenes/0", |extras| extras["version"] = json!(999)).scene();
    assert_mentions(&warnings(&newer), &["a newer Rigyard"]);
    assert_eq!((newer.def.bodies.len(), newer.def.colliders.len()), (1, 1));
}

#[test]
fn a_source_is_never_written_over() {
    let file = GltfSketch::of_mesh(&primitives::cuboid(Vec3::ONE));
    let folder = tempfile::tempdir().unwrap();
    let (level, data) = (folder.path().join("level.gltf"), folder.path().join("data.bin"));
    std::fs::write(&level, file.text("data.bin")).unwrap();
    std::fs::write(&data, &file.buffer).unwrap();
    for name in ["level.gltf", "data.gltf"] {
        let error = gltf::export(&open(&level), Profile::Khr, &folder.path().join(name)).unwrap_err();
        assert_mentions(&error.to_string(), &["is a source of this project"]);
    }
    assert_eq!(
        (std::fs::read(data).unwrap(), std::fs::read_dir(folder.path()).unwrap().count()),
        (file.buffer, 2)
    );
}
