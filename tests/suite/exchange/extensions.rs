//! Files written from the KHR and OMI specifications.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use glam::vec3;
use proptest::prelude::*;
use rigyard::EventKind::{TriggerEnter, TriggerExit};
use rigyard::editor::Edit;
use rigyard::parts::field::Value as Field;
use rigyard::physics::BodyIndex;
use rigyard::project::{Project, SourcePath};

use super::*;
use crate::editor::{editor_of, named, set_part};

/// A quarter turn about Y.
const QUARTER: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];

fn khr(name: &str, at: [f32; 3], physics: Value) -> Value {
    json!({"name": name, "translation": at, "extensions": {"KHR_physics_rigid_bodies": physics}})
}

fn with(mut node: Value, key: &str, value: Value) -> Value {
    node[key] = value;
    node
}

fn shape(index: usize) -> Value {
    json!({"geometry": {"shape": index}})
}

/// Shape 0 is a unit sphere's, 1 a floor's, and the rest are given.
fn khr_file(nodes: Value, more_shapes: Value, root: Value) -> GltfSketch {
    let mut shapes = vec![json!({"type": "sphere"}), json!({"type": "box", "box": {"size": [40, 1, 40]}})];
    shapes.extend(more_shapes.as_array().unwrap().iter().cloned());
    file_of(nodes, json!({"KHR_implicit_shapes": {"shapes": shapes}, "KHR_physics_rigid_bodies": root}))
}

fn of_shape(listed: Value, scale: [f32; 3]) -> Scene {
    let node = with(khr("It", [0.0; 3], json!({"collider": shape(2)})), "scale", json!(scale));
    imported(&khr_file(json!([node]), json!([listed]), json!({})))
}

#[test]
fn each_khr_shape_has_the_size_of_the_specification() {
    let round = |kind: &str, top: f32, bottom: f32| json!({"type": kind, kind: {"height": 2, "radiusTop": top, "radiusBottom": bottom}});
    let cases = [
        (json!({"type": "box"}), [1.0, 1.0, 1.0], ""),
        (json!({"type": "sphere", "sphere": {}}), [1.0, 1.0, 1.0], ""),
        (json!({"type": "capsule", "capsule": {}}), [0.5, 1.0, 0.5], ""),
        (json!({"type": "cylinder"}), [0.5, 0.5, 0.5], ""),
        (round("capsule", 0.5, 0.5), [1.0, 3.0, 1.0], ""),
        (round("cylinder", 0.0, 1.0), [2.0, 2.0, 2.0], ""),
        (round("capsule", 0.25, 1.0), [2.0, 3.25, 2.0], "tapered capsule"),
        (round("cylinder", 0.5, 1.0), [2.0, 2.0, 2.0], "tapered cylinder"),
        (json!({"type": "plane", "plane": {"sizeX": 3, "sizeZ": 4}}), [3.0, 0.01, 4.0], "thin box"),
        (json!({"type": "plane"}), [2000.0, 1.0, 2000.0], "endless plane"),
    ];
    for (listed, size, note) in cases {
        let scene = of_shape(listed.clone(), [1.0; 3]);
        assert_close(scene.bounds.size(), size.into(), 1e-3);
        let warnings = warnings(&scene);
        assert!(warnings.contains(note) && note.is_empty() == warnings.is_empty(), "{listed}: {warnings}");
        if listed["type"] == "plane" {
            assert_near(scene.bounds.max.y, 0.0, 1e-4);
        }
    }
}

#[test]
fn a_shape_takes_its_nodes_scale_without_the_sign() {
    assert_close(of_shape(json!({"type": "box"}), [2.0, -3.0, 4.0]).bounds.size(), vec3(2.0, 3.0, 4.0), 1e-5);
    assert_close(
        of_shape(json!({"type": "sphere"}), [2.0, 1.0, 4.0]).bounds.size(),
        vec3(2.0, 1.0, 4.0),
        1e-4,
    );
    for (top, scale, tip) in [(0.0, 1.0, 1.0), (0.0, -1.0, 1.0), (0.5, 1.0, -1.0)] {
        let cone = json!({"type": "cylinder", "cylinder": {"radiusTop": top, "radiusBottom": 0.5 - top}});
        let scene = of_shape(cone, [1.0, scale, 1.0]);
        assert_close(scene.def.colliders[0].mount.pose.rotation * Vec3::Y, Vec3::Y * tip, 1e-5);
    }
    let flat = of_shape(json!({"type": "box"}), [0.0; 3]);
    assert!(flat.def.colliders.is_empty());
    assert_mentions(&warnings(&flat), &["scale of zero", "\"It\""]);
}

#[test]
fn geometry_is_a_mesh_or_a_node_and_is_not_drawn() {
    let collider = |name, geometry| khr(name, [0.0; 3], json!({"collider": {"geometry": geometry}}));
    let nodes = json!([
        collider("Triangles", json!({"mesh": 1})),
        with(collider("Hull", json!({"mesh": 1, "convexHull": true})), "mesh", json!(0)),
        with(collider("Proxy", json!({"mesh": 1})), "mesh", json!(0)),
        collider("Older", json!({"node": 5})),
        {"name": "Scenery", "mesh": 0},
        {"mesh": 0, "translation": [50, 0, 0], "children": [6]},
        {"mesh": 0, "translation": [2, 0, 0]},
    ]);
    let mut file = khr_file(nodes, json!([]), json!({}));
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2, 3, 4]);
    add_mesh(&mut file, &primitives::ramp(vec3(2.0, 3.0, 4.0)));
    let scene = imported(&file);
    let size = |name| {
        scene.def.colliders[scene.node(id_of(&scene, name)).unwrap().colliders.start].solid.bounds().size()
    };
    assert_eq!(["Triangles", "Hull", "Proxy"].map(size), [vec3(2.0, 3.0, 4.0); 3]);
    assert_eq!(size("Older"), vec3(3.0, 1.0, 1.0));
    assert!(matches!(&shapes(&scene, "Hull")[..], [Shape::Hull(hull)] if hull.points.len() == 6));
    assert_eq!((shapes(&scene, "Scenery"), scene.triangles(), warnings(&scene)), (vec![], 36, String::new()));
    for profile in PROFILES {
        let again = Exported::of(&scene, profile).scene();
        assert_eq!((again.triangles(), again.bounds), (36, scene.bounds));
    }
}

#[test]
fn a_collider_belongs_to_the_nearest_motion_and_velocities_are_in_node_space() {
    let motion =
        json!({"mass": 4, "linearVelocity": [0, 0, 2], "gravityFactor": 0, "centerOfMass": [0.25, 0, 0]});
    let nodes = json!([
        with(
            with(khr("Outer", [0.0; 3], json!({"motion": motion})), "rotation", json!(QUARTER)),
            "children",
            json!([1, 2])
        ),
        khr("Piece", [1.0, 0.0, 0.0], json!({"collider": shape(0)})),
        khr("Inner", [0.0, 5.0, 0.0], json!({"motion": {}, "collider": shape(0)})),
        khr(
            "Lift",
            [9.0, 0.0, 0.0],
            json!({"motion": {"isKinematic": true, "linearVelocity": [0, 1, 0], "angularVelocity": [0, PI, 0]}})
        ),
    ]);
    let mut run = Run::of(imported(&khr_file(nodes, json!([]), json!({}))));
    let [outer, inner, lift] = ["Outer", "Inner", "Lift"].map(|name| id_of(&run.scene, name));
    let stage = run.timeline.world().stage().clone();
    assert_eq!(run.scene.def.colliders[0].mount.body, stage.body_of(outer));
    assert_near(stage.mass(BodyIndex(0)), 4.0, 1e-5);
    assert_close(stage.centre_of_mass(BodyIndex(0)), vec3(0.25, 0.0, 0.0), 1e-5);
    assert_close(run.position(60, outer), vec3(2.0, 0.0, 0.0), 1e-3);
    assert_close(run.at(30, inner).velocity, Vec3::NEG_Y * GRAVITY * 0.5, 1e-3);
    assert_close(run.position(30, lift), vec3(9.0, 0.5, 0.0), 1e-4);
    assert_close(run.at(30, lift).pose.rotation * Vec3::Z, Vec3::X, 1e-4);
}

#[test]
fn inertia_is_kept_and_zero_is_infinite() {
    let body = |name, motion| khr(name, [0.0; 3], json!({"motion": motion, "collider": shape(0)}));
    let nodes = json!([
        body("Given", json!({"mass": 2, "inertiaDiagonal": [1, 2, 3], "inertiaOrientation": QUARTER})),
        body("Upright", json!({"inertiaDiagonal": [0, 1, 0]})),
        body("Pinned", json!({"mass": 0, "inertiaDiagonal": [0, 0, 0]})),
    ]);
    let run = Run::of(imported(&khr_file(nodes, json!([]), json!({}))));
    let (moments, axes) = run.timeline.world().stage().inertia(BodyIndex(0));
    assert_close(moments, vec3(1.0, 2.0, 3.0), 1e-5);
    assert_close(axes * Vec3::Z, Vec3::X, 1e-5);
    assert_eq!(dynamics_of(&run.scene, "Upright").lock_rotation, [true, false, true]);
    let pinned = dynamics_of(&run.scene, "Pinned");
    assert_eq!([pinned.lock_position, pinned.lock_rotation], [[true; 3]; 2]);
}

/// A floor and a sliding box of 0.1 (minimum) against 0.6 (average).
fn slide_file() -> GltfSketch {
    let made_of = |index, material| with(shape(index), "physicsMaterial", json!(material));
    let nodes = json!([
        khr("Floor", [0.0, -0.5, 0.0], json!({"collider": made_of(1, 0)})),
        khr(
            "Puck",
            [0.0, 0.1, 0.0],
            json!({"motion": {"linearVelocity": [4, 0, 0]}, "collider": made_of(2, 1)})
        ),
    ]);
    let materials = json!([
        {"name": "Ice", "staticFriction": 0.1, "dynamicFriction": 0.1, "frictionCombine": "minimum"},
        {"frictionCombine": "average"},
    ]);
    khr_file(
        nodes,
        json!([{"type": "box", "box": {"size": [1, 0.2, 1]}}]),
        json!({"physicsMaterials": materials}),
    )
}

#[test]
fn an_import_combines_materials_by_gltfs_rule() {
    let mut run = Run::of(imported(&slide_file()));
    let puck = id_of(&run.scene, "Puck");
    assert_near(-run.acceleration(10, 40, puck).x / GRAVITY, 0.35, 0.01);
}

#[test]
fn both_filters_must_allow_a_contact() {
    let filters = json!([
        {"collisionSystems": ["level"], "notCollideWithSystems": ["ghost"]},
        {"collisionSystems": ["prop"], "collideWithSystems": ["level"]},
        {"collisionSystems": ["prop"], "collideWithSystems": ["prop"]},
        {"collisionSystems": ["ghost"]},
    ]);
    let filtered = |index, filter| with(shape(index), "collisionFilter", json!(filter));
    let ball = |filter: usize| {
        khr(
            &format!("Ball {filter}"),
            [filter as f32 * 2.0, 0.5, 0.0],
            json!({"motion": {}, "collider": filtered(0, filter)}),
        )
    };
    let plain = khr("Plain", [-2.0, 0.5, 0.0], json!({"motion": {}, "collider": shape(0)}));
    let nodes = json!([
        khr("Floor", [0.0, -0.5, 0.0], json!({"collider": filtered(1, 0)})),
        ball(1),
        ball(2),
        ball(3),
        plain
    ]);
    let mut run = Run::of(imported(&khr_file(nodes, json!([]), json!({"collisionFilters": filters}))));
    let stays =
        ["Ball 1", "Ball 2", "Ball 3", "Plain"].map(|name| run.position(60, id_of(&run.scene, name)).y > 0.4);
    assert_eq!(stays, [true, false, false, true]);
}

#[test]
fn a_compound_trigger_is_entered_and_left_once() {
    let nodes = json!([
        with(khr("Zone", [0.0; 3], json!({"trigger": {"nodes": [1, 2]}})), "children", json!([1, 2])),
        khr("Upper", [0.0, 0.4, 0.0], json!({"trigger": shape(0)})),
        khr("Lower", [0.0, -0.4, 0.0], json!({"trigger": shape(0)})),
        khr("Ball", [0.0, 2.0, 0.0], json!({"motion": {}, "collider": shape(0)})),
    ]);
    let mut run = Run::of(imported(&khr_file(nodes, json!([]), json!({}))));
    assert_eq!(run.event_kinds(90), [TriggerEnter, TriggerExit]);
    assert!(run.timeline.recording().events().all(|event| run.scene.name(event.a) == "Zone"));
}

/// A frame in the world, joined to one at the origin of a ball that is 2 m along X and weighs 1 kg.
fn jointed(frame_at: f32, settings: Value) -> (Run, ObjectId) {
    let ball = khr("Ball", [2.0, 0.0, 0.0], json!({"motion": {"mass": 1}, "collider": shape(0)}));
    let nodes = json!([
        khr("Frame", [0.0; 3], json!({"joint": {"connectedNode": 2, "joint": 0}})),
        with(ball, "children", json!([2])),
        {"name": "End", "translation": [frame_at, 0, 0]},
    ]);
    let run = Run::of(imported(&khr_file(nodes, json!([]), json!({"physicsJoints": [settings]}))));
    let ball = id_of(&run.scene, "Ball");
    (run, ball)
}

fn limit(kind: &str, axes: &[u32], min: f32, max: f32) -> Value {
    json!({format!("{kind}Axes"): axes, "min": min, "max": max})
}

#[test]
fn limits_and_drives_measure_the_connected_node_from_the_joints() {
    let pinned = limit("linear", &[0, 1, 2], 0.0, 0.0);
    let hinge = [pinned.clone(), limit("angular", &[0, 1], 0.0, 0.0)];
    let (mut run, ball) =
        jointed(-2.0, json!({"limits": [hinge[0], hinge[1], limit("angular", &[2], -0.5, 1.0)]}));
    assert_close(run.position(240, ball), vec3(0.5_f32.cos(), -0.5_f32.sin(), 0.0) * 2.0, 0.02);
    assert_eq!(warnings(&run.scene), "");

    let drive = json!({"type": "angular", "mode": "force", "axis": 2, "velocityTarget": 1, "damping": 500});
    let (mut run, ball) = jointed(-2.0, json!({"limits": hinge, "drives": [drive]}));
    assert_close(run.position(60, ball), vec3(1.0_f32.cos(), 1.0_f32.sin(), 0.0) * 2.0, 0.05);
    assert_mentions(&warnings(&run.scene), &["a drive becomes a motor", "\"Frame\""]);

    // It starts 2 m along a rail from -1 to 3, and is driven past the end.
    let rail = [
        limit("linear", &[1, 2], 0.0, 0.0),
        limit("angular", &[0, 1, 2], 0.0, 0.0),
        limit("linear", &[0], -1.0, 3.0),
    ];
    let drive = json!({"type": "linear", "mode": "acceleration", "axis": 0, "velocityTarget": 2, "damping": 1e4, "maxForce": 50});
    let (mut run, ball) = jointed(0.0, json!({"limits": rail, "drives": [drive]}));
    assert_close(run.position(90, ball), Vec3::X * 3.0, 0.01);

    let (mut run, ball) = jointed(-2.0, json!({"limits": [pinned, limit("angular", &[1, 2], 0.0, 0.3)]}));
    assert_near(run.position(240, ball).angle_between(Vec3::X), 0.3, 0.02);

    let (mut run, ball) = jointed(0.0, json!({"limits": [{"linearAxes": [0, 1, 2], "max": 3}]}));
    assert_near(most(&run.track(0..=120, ball), |it| it.pose.translation.length()), 3.0, 0.02);

    let spring =
        with(with(limit("linear", &[0, 1, 2], 2.0, 2.0), "stiffness", json!(50)), "damping", json!(3));
    let (run, _) = jointed(0.0, json!({"limits": [spring]}));
    let expected = Spring { far_anchor: Vec3::ZERO, length: Some(2.0), stiffness: 50.0, damping: 3.0 };
    assert_eq!(run.scene.def.joints[0].kind, JointKind::Spring(expected));
}

#[test]
fn a_joint_lets_its_body_through_the_static_one_that_it_holds_and_no_other() {
    for (collide, falls) in [(false, true), (true, false)] {
        let joint = json!({"connectedNode": 0, "joint": 0, "enableCollision": collide});
        let nodes = json!([
            khr("Shelf", [0.0; 3], json!({"collider": shape(1)})),
            khr("Floor", [0.0, -3.0, 0.0], json!({"collider": shape(1)})),
            khr("Ball", [0.0, 1.0, 0.0], json!({"motion": {}, "collider": shape(0), "joint": joint})),
        ]);
        let scene = imported(&khr_file(
            nodes,
            json!([]),
            json!({"physicsJoints": [{"limits": [limit("linear", &[0, 1, 2], 0.0, 9.0)]}]}),
        ));
        for scene in PROFILES.map(|it| Exported::of(&scene, it).stripped().scene()).into_iter().chain([scene])
        {
            let ball = id_of(&scene, "Ball");
            assert_near(Run::of(scene).position(120, ball).y, if falls { -2.0 } else { 1.0 }, 0.01);
        }
    }
}

#[test]
fn what_cannot_be_represented_is_listed() {
    let cases = [
        (json!({"limits": [limit("linear", &[1, 2], 0.0, 1.0)]}), "none of Rigyard's has its freedoms"),
        (
            json!({"limits": [limit("linear", &[1, 2], 0.0, 0.0), limit("linear", &[0], 0.0, 3.0)]}),
            "both slides and turns",
        ),
        (json!({"limits": [limit("linear", &[0, 1, 2], 0.0, 0.0)]}), "frames start apart"),
        (json!({"limits": [limit("linear", &[0, 1, 2], 2.0, 2.0)]}), "rigid rod"),
        (
            json!({"limits": [limit("linear", &[0, 1, 2], 0.0, 3.0)], "drives": [{"type": "linear", "axis": 1}]}),
            "a drive is left out",
        ),
    ];
    for (settings, note) in cases {
        assert_mentions(&warnings(&jointed(0.0, settings).0.scene), &[note, "\"Frame\""]);
    }
    assert_mentions(&warnings(&of_shape(json!({"type": "torus"}), [1.0; 3])), &["\"torus\"", "\"It\""]);
    let negative = of_shape(json!({"type": "sphere", "sphere": {"radius": -1}}), [1.0; 3]);
    assert_mentions(&warnings(&negative), &["collider.shape.radius is -1", "\"It\""]);
}

fn omi(name: &str, extensions: Value, children: &[usize]) -> Value {
    json!({"name": name, "extensions": extensions, "children": children})
}

#[test]
fn omi_has_its_own_defaults_and_an_older_capsule() {
    let listed = json!([
        {"type": "capsule"},
        {"type": "cylinder", "cylinder": {}},
        {"type": "capsule", "capsule": {"radius": 0.25, "height": 1.5}},
        {"type": "trimesh", "trimesh": {"mesh": 0}},
    ]);
    let collider =
        |name, shape: i32| omi(name, json!({"OMI_physics_body": {"collider": {"shape": shape}}}), &[]);
    let motion = json!({"OMI_physics_body": {"motion": {"type": "dynamic", "inertiaDiagonal": [0, 0, 0]}, "collider": {"shape": -1}}});
    let nodes = json!([
        omi("Body", motion, &[1]),
        collider("Capsule", 0),
        collider("Cylinder", 1),
        collider("Older", 2),
        collider("Mesh", 3)
    ]);
    let scene = imported(&file_of(nodes, json!({"OMI_physics_shape": {"shapes": listed}})));
    assert_eq!(dynamics_of(&scene, "Body"), Dynamics { mass: Some(1.0), ..Dynamics::default() });
    let cylinder = Shape::Cylinder(Round { radius: 0.5, height: 2.0 });
    let expected = [Shape::capsule(0.5, 2.0), cylinder, Shape::capsule(0.25, 1.5), Shape::Mesh];
    assert_eq!(["Capsule", "Cylinder", "Older", "Mesh"].map(|name| shapes(&scene, name).remove(0)), expected);
    assert_eq!((scene.def.colliders.len(), scene.triangles(), warnings(&scene)), (4, 0, String::new()));
}

#[test]
fn omis_first_drafts_are_read() {
    let nodes = json!([
        with(
            omi("Crate", json!({"OMI_physics_body": {"type": "rigid", "mass": 3}}), &[1]),
            "translation",
            json!([2, 0, 0])
        ),
        omi("Box", json!({"OMI_collider": {"collider": 0}}), &[]),
        omi("Area", json!({"OMI_physics_body": {"type": "trigger"}}), &[3]),
        omi("Volume", json!({"OMI_collider": {"type": "sphere", "radius": 2}}), &[]),
        omi("Pin", json!({"OMI_physics_joint": {"nodeA": 0, "constraints": [0]}}), &[]),
    ]);
    let root = json!({
        "OMI_collider": {"colliders": [{"type": "box", "extents": [0.5, 0.25, 0.5]}]},
        "OMI_physics_joint": {"constraints": [{"linearAxes": [0, 1, 2]}]},
    });
    let mut run = Run::of(imported(&file_of(nodes, root)));
    assert_eq!(dynamics_of(&run.scene, "Crate").mass, Some(3.0));
    assert_eq!(shapes(&run.scene, "Box"), [Shape::cuboid(vec3(1.0, 0.5, 1.0))]);
    assert!(object(&run.scene, "Area").colliders().next().unwrap().trigger);
    let at = run.position(40, id_of(&run.scene, "Crate"));
    assert!(at.y < -1.0 && (at.length() - 2.0).abs() < 0.01, "{at}");
}

#[test]
fn imported_parts_are_edited_like_any_and_the_rest_follows_the_file() {
    let mut file = slide_file();
    let (_folder, path) = file.file();
    // As a prop: the project is given the materials that its nodes use.
    let mut editor = editor_of(&Project::of_model(SourcePath::file(&path)));
    editor.apply(set_part(named(&editor, "Puck"), PartKind::Body, "body.gravity_factor", Field::Number(0.5)));
    editor.apply(Edit::RenameMaterial { from: "Ice".into(), to: "Rink".into() });
    assert_eq!(editor.take_notices(), []);
    let scene = editor.scene().clone();
    assert_eq!(dynamics_of(&scene, "Puck").gravity_factor, 0.5);
    assert_eq!(scene.def.materials[scene.def.colliders[0].material].name, "Rink".into());
    assert!(scene.project.material(&"Ice".into()).is_none());

    let made_of_new = with(shape(0), "physicsMaterial", json!(2));
    file.json["nodes"].as_array_mut().unwrap().push(khr(
        "New",
        [0.0, 5.0, 0.0],
        json!({"motion": {}, "collider": made_of_new}),
    ));
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    file.json["extensions"]["KHR_physics_rigid_bodies"]["physicsMaterials"]
        .as_array_mut()
        .unwrap()
        .push(json!({"restitution": 0.9}));
    std::fs::write(&path, file.glb()).unwrap();
    let again = Sketch { project: (*scene.project).clone() }.scene();
    assert_eq!((again.def.bodies.len(), dynamics_of(&again, "Puck").gravity_factor), (2, 0.5));
    assert_eq!(again.def.materials[again.def.colliders[2].material].bounce, 0.9);
}

#[test]
fn deleting_what_an_imported_joint_holds_leaves_the_joint_editable() {
    let nodes = json!([
        khr("Post", [0.0; 3], json!({"collider": shape(0)})),
        khr("Door", [0.0; 3], json!({"motion": {}, "joint": {"connectedNode": 0, "joint": 0}})),
    ]);
    let file = khr_file(
        nodes,
        json!([]),
        json!({"physicsJoints": [{"limits": [limit("linear", &[0, 1, 2], 0.0, 0.0)]}]}),
    );
    let (_folder, sketch) = file.sketch();
    let mut editor = editor_of(&sketch.project);
    editor.apply(Edit::Delete(vec![named(&editor, "Post")]));
    editor.apply(set_part(named(&editor, "Door"), PartKind::Joint, "joint.collide", Field::Flag(true)));
    assert_eq!(editor.take_notices(), []);
    assert!(editor.scene().def.joints[0].collide);
}

fn leaves(value: &Value, path: String, found: &mut Vec<String>) {
    found.push(path.clone());
    value
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, field)| leaves(field, format!("{path}/{key}"), found));
    value
        .as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(at, item)| leaves(item, format!("{path}/{at}"), found));
}

#[test]
fn no_damage_to_physics_or_extras_gives_a_panic_or_a_project_that_cannot_be_saved() {
    let scene = super::round_trips::mechanisms().scene();
    let files = PROFILES
        .into_iter()
        .flat_map(|profile| [Exported::of(&scene, profile), Exported::of(&scene, profile).stripped()]);
    let junk = [
        json!(null),
        json!(-1),
        json!(0),
        json!(3),
        json!(1e30),
        json!(-1e39),
        json!("x"),
        json!([]),
        json!({}),
        json!([0, 0, 0]),
    ];
    for file in files {
        let (whole, mut places) = (file.json(), Vec::new());
        ["nodes", "extensions", "scenes"]
            .into_iter()
            .for_each(|key| leaves(&whole[key], format!("/{key}"), &mut places));
        places.retain(|place| place.contains("extensions") || place.contains("extras"));
        proptest!(seeded(60), |(changes in prop::collection::vec((0..places.len(), 0..junk.len()), 1..6))| {
            let mut json = whole.clone();
            for (place, value) in changes {
                json.pointer_mut(&places[place]).into_iter().for_each(|it| *it = junk[value].clone());
            }
            std::fs::write(&file.path, json.to_string()).unwrap();
            let Ok((project, models, _)) = rigyard::sim::open(&file.path) else { return Ok(()) };
            let scene = Scene::new(project.into(), models);
            // With every node as an object, so that its parts are checked too.
            let objects = scene.nodes.iter().map(|node| node.object.clone()).collect();
            prop_assert_eq!(Project { objects, overrides: Vec::new(), ..(*scene.project).clone() }.validate(), Ok(()));
            Run::of(scene).timeline.seek(1);
        });
    }
}

#[test]
#[ignore = "needs RIGYARD_CORPUS"]
fn omis_examples_in_the_corpus_behave_as_they_are_named() {
    let run = |path: &str| Run::of(open(&crate::corpus::corpus().join("physics/omi").join(path)));
    let mut pit = run("OMI_physics_body/complex/ball_pit.gltf");
    pit.timeline.seek(120);
    assert_eq!(
        pit.timeline
            .frame()
            .bodies
            .iter()
            .filter(|ball| (0.54..0.56).contains(&ball.pose.translation.y))
            .count(),
        5
    );

    let mut slider = run("OMI_physics_joint/slider_ball.gltf");
    let track = slider.track(0..=240, id_of(&slider.scene, "Ball"));
    assert_near(most(&track, |it| it.pose.translation.x), 1.0, 0.02);
    assert!(most(&track, |it| it.pose.translation.y.abs()) < 0.01);

    for (name, joints) in [
        ("hanging_rope", 3),
        ("pendulum_balls", 3),
        ("rope_railing", 6),
        ("simple_joint", 1),
        ("weld_joint", 1),
    ] {
        let mut run = run(&format!("OMI_physics_joint/{name}.gltf"));
        assert_eq!(
            run.scene.def.joints.iter().filter(|joint| joint.acts(&run.scene.def)).count(),
            joints,
            "{name}"
        );
        run.timeline.seek(120);
        assert!(
            run.timeline.frame().bodies.iter().all(|body| body.pose.translation.length() < 3.0),
            "{name}"
        );
    }
    let both = run("omi-godot/collider_trigger_same_node.gltf");
    assert_eq!(both.scene.def.colliders.iter().map(|it| it.trigger).collect::<Vec<_>>(), [false, true]);
    assert_close(run("omi-godot/capsule_collider.gltf").scene.bounds.size(), vec3(1.0, 2.0, 1.0), 1e-6);
}
