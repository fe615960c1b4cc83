//! Godot's suffixes and Unreal's prefixes.

use glam::vec3;
use rigyard::editor::Action;

use super::*;
use crate::editor::editor_of;

fn of_names(names: &[&str]) -> Scene {
    imported(&file_of(names.iter().map(|name| json!({"name": name, "mesh": 0})).collect(), json!({})))
}

fn is_drawn(scene: &Scene, name: &str) -> bool {
    let node = scene.node(id_of(scene, name)).unwrap();
    node.visible && !node.render_mesh.as_ref().unwrap().surfaces.is_empty()
}

#[test]
fn each_of_godots_suffixes_does_what_it_does_there() {
    let cases = [
        ("Wall-col", "Mesh", true),
        ("Wall_COL.001", "Mesh", true),
        ("Wall$convcol", "Hull", true),
        ("Wall-colonly", "Mesh", false),
        ("Wall-convcolonly", "Hull", false),
        ("Crate-rigid", "Hull", true),
        ("Guide-noimp", "", false),
        ("Walk-navmesh", "", false),
        ("Protocol", "", true),
        ("Wall-column", "", true),
    ];
    let scene = of_names(&cases.map(|case| case.0));
    for (name, shape, drawn) in cases {
        let found: String = shapes(&scene, name).iter().map(|it| format!("{it:?}")[..4].to_owned()).collect();
        assert_eq!((found.as_str(), is_drawn(&scene, name)), (shape, drawn), "{name}");
    }
    assert_eq!(
        scene.def.bodies.iter().map(|body| scene.name(body.object)).collect::<Vec<_>>(),
        ["Crate-rigid"]
    );
    assert_eq!(scene.triangles(), 12 * cases.len());
    assert_mentions(&warnings(&scene), &["-navmesh", "\"Walk-navmesh\""]);

    for profile in PROFILES {
        let exported = Exported::of(&scene, profile);
        let again = exported.scene();
        for (name, _, drawn) in cases {
            assert_eq!(
                (&object(&again, name).parts, is_drawn(&again, name)),
                (&object(&scene, name).parts, drawn)
            );
        }
        let stripped = exported.stripped().scene();
        assert_eq!(
            (stripped.def.colliders.len(), stripped.def.bodies.len(), stripped.triangles()),
            (6, 1, 12 * 6)
        );
    }
}

#[test]
fn with_no_name_that_asks_for_collision_every_mesh_collides() {
    let scene = of_names(&["Floor", "Steering_wheel", "Guide-noimp"]);
    assert_eq!((scene.def.colliders.len(), warnings(&scene)), (2, String::new()));
    let (_folder, sketch) = file_of(json!([{"name": "Guide-noimp", "mesh": 0}]), json!({})).sketch();
    let mut editor = editor_of(&sketch.project);
    editor.apply(Action::ShowAll);
    assert!(is_drawn(editor.scene(), "Guide-noimp"));
}

#[test]
fn unreals_collision_meshes_become_colliders_of_the_mesh_that_they_name() {
    let lying = glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    let nodes = json!([
        {"name": "Statue_01", "mesh": 0, "translation": [10, 0, 0]},
        {"name": "UCX_Statue_01_00", "mesh": 0, "translation": [10, 1, 0]},
        {"name": "UBX_Statue_01_01", "mesh": 0, "translation": [10, 2, 0], "scale": [1, 2, 3]},
        {"name": "USP_Statue_01", "mesh": 1, "translation": [10, 4, 0]},
        {"name": "UCP_Statue_01_02.001", "mesh": 2, "translation": [10, 6, 0], "rotation": lying},
        {"name": "Statue", "mesh": 0},
        {"name": "UCX_Gone_01", "mesh": 0},
    ]);
    let mut file = file_of(nodes, json!({}));
    add_mesh(&mut file, &primitives::capsule(0.75, 0.0));
    add_mesh(&mut file, &primitives::capsule(0.25, 0.5));
    let scene = imported(&file);
    let [Shape::Hull(_), Shape::Box(_), Shape::Sphere(_), Shape::Capsule(_)] =
        shapes(&scene, "Statue_01")[..]
    else {
        panic!("{:?}", shapes(&scene, "Statue_01"));
    };
    let expected =
        [(1.0, Vec3::ONE), (2.0, vec3(1.0, 2.0, 3.0)), (4.0, Vec3::splat(1.5)), (6.0, vec3(1.5, 0.5, 0.5))];
    for (collider, (height, size)) in scene.def.colliders.iter().zip(expected) {
        let bounds = collider.solid.bounds().transformed(&rigyard::geometry::affine(&collider.mount.pose));
        assert_close(bounds.centre(), vec3(10.0, height, 0.0), 0.01);
        assert_close(bounds.size(), size, 0.02);
    }
    assert!(
        is_drawn(&scene, "Statue_01")
            && !is_drawn(&scene, "USP_Statue_01")
            && !is_drawn(&scene, "UCX_Gone_01")
    );
    assert_eq!((shapes(&scene, "Statue").len(), shapes(&scene, "UCX_Gone_01").len()), (0, 1));
    assert_mentions(&warnings(&scene), &["named after no mesh", "\"UCX_Gone_01\""]);
}
