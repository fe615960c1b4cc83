//! Files written from the specifications: here KHR's.

mod damage;
mod editing;
mod joints;
mod omi;

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use glam::vec3;
use rigyard::EventKind::{TriggerEnter, TriggerExit};
use rigyard::physics::BodyIndex;

use super::*;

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
    let cooked = run.timeline.world().cooked().clone();
    assert_eq!(run.scene.def.colliders[0].mount.body, cooked.body_of(outer));
    assert_near(cooked.mass(BodyIndex(0)), 4.0, 1e-5);
    assert_close(cooked.centre_of_mass(BodyIndex(0)), vec3(0.25, 0.0, 0.0), 1e-5);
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
    let (moments, axes) = run.timeline.world().cooked().inertia(BodyIndex(0));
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
    // It lags by the impulse of its weight and its inertia, over the damping.
    let angle = 1.0 - (2.0 * GRAVITY * 0.85 + 4.1) / 500.0;
    assert_close(run.position(60, ball), vec3(angle.cos(), angle.sin(), 0.0) * 2.0, 0.01);
    assert_eq!(warnings(&run.scene), "");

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
        (json!({"limits": [limit("linear", &[0, 1, 2], 0.0, 0.0)]}), "frames start apart"),
        (json!({"limits": [limit("angular", &[0, 1, 2], 0.0, 1.0)]}), "whole angle"),
        (json!({"drives": [{"type": "linear", "axis": 3, "damping": 1}]}), "a drive is left out"),
    ];
    for (settings, note) in cases {
        assert_mentions(&warnings(&jointed(0.0, settings).0.scene), &[note, "\"Frame\""]);
    }
    assert_mentions(&warnings(&of_shape(json!({"type": "torus"}), [1.0; 3])), &["\"torus\"", "\"It\""]);
    let negative = of_shape(json!({"type": "sphere", "sphere": {"radius": -1}}), [1.0; 3]);
    assert_mentions(&warnings(&negative), &["collider.shape.radius is -1", "\"It\""]);
}
