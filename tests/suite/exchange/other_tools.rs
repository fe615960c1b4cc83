//! Files that another tool has written again, and projects that a person has typed.

use rigyard::analysis::problems::Fix;
use rigyard::editor::Intent;
use rigyard::project::{Look, ProjectFile, from_ron};

use super::*;
use crate::editor::editor_of;

/// A hidden cube that collides by its triangles, and a ball that is drawn.
pub fn hidden_cube() -> (TempDir, Sketch) {
    let (folder, mut sketch) = file_of(json!([{"name": "Cube", "mesh": 0}]), json!({})).sketch();
    let source = sketch.project.sources[0].id;
    sketch.project.objects.clear();
    let cube = sketch.add("Blocker", Vec3::ZERO, [collider(Shape::Mesh)]);
    (sketch.object(cube).look, sketch.object(cube).hidden) =
        (Some(Look::Node { source, node: "Cube".into() }), true);
    let ball = sketch.body("Zed", Vec3::Y * 3.0, Shape::sphere(0.1), Dynamics::default());
    sketch.object(ball).look = Some(Look::Painted(Painted::default()));
    (folder, sketch)
}

/// As Blender does: drops the first mesh, which no node draws, and numbers the rest again.
fn without_first_mesh(json: &mut Value) {
    json["meshes"].as_array_mut().unwrap().remove(0);
    for mesh in json["nodes"].as_array_mut().unwrap().iter_mut().filter_map(|node| node.get_mut("mesh")) {
        *mesh = (mesh.as_u64().unwrap() - 1).into();
    }
    json["asset"]["generator"] = json!("Another tool");
}

#[test]
fn a_mesh_that_is_not_drawn_outlasts_a_tool_that_drops_it() {
    let (_folder, sketch) = hidden_cube();
    let again = Exported::of(&sketch.scene(), Profile::Khr).changed(without_first_mesh).scene();
    let cube = again.node(id_of(&again, "Blocker")).unwrap();
    assert_eq!((cube.render_mesh.as_ref().unwrap().whole.triangles.len(), cube.visible), (12, false));
    assert_close(cube.bounds.size(), Vec3::ONE, 1e-6);
    assert_eq!(warnings(&again), "");
}

#[test]
fn an_index_of_the_first_release_is_trusted_only_until_another_tool_writes_the_file() {
    let (_folder, sketch) = hidden_cube();
    let older = Exported::of(&sketch.scene(), Profile::Khr)
        .with_extras("/nodes/0", |extras| extras["shelved"]["mesh"] = json!(0));
    let triangles = |scene: &Scene| {
        scene.node(id_of(scene, "Blocker")).unwrap().render_mesh.as_ref().map(|it| it.whole.triangles.len())
    };
    assert_eq!(triangles(&older.scene()), Some(12));
    let again = older.changed(without_first_mesh).scene();
    assert_eq!(triangles(&again), None);
    assert_mentions(&warnings(&again), &["dropped by the tool", "\"Blocker\""]);
}

#[test]
fn damage_to_the_extras_of_a_node_costs_only_that_node() {
    let mut sketch = Sketch::default();
    for name in ["Mangled", "Negative", "Sound"] {
        sketch.add(name, Vec3::ZERO, [trigger(Shape::sphere(2.0)), Part::Zone(Zone::default())]);
    }
    let again = Exported::of(&sketch.scene(), Profile::Khr)
        .changed(|json| json["nodes"][0]["extras"]["rigyard"] = json!("{'id': 1}"))
        .with_extras("/nodes/1", |extras| {
            extras["parts"][0]["Collider"]["shape"]["Sphere"]["radius"] = json!(-1)
        })
        .scene();
    assert_eq!(object(&again, "Sound").parts, sketch.project.objects[2].parts);
    assert_mentions(&warnings(&again), &["not JSON", "\"Mangled\"", "radius is -1", "\"Negative\""]);
}

#[test]
fn one_name_that_switches_off_all_other_collision_is_a_problem_with_a_fix() {
    let node = |name: &str, side: f32| json!({"name": name, "mesh": 0, "scale": [side, 1, side]});
    let (_folder, sketch) =
        file_of(json!([node("Floor", 20.0), node("Wall", 9.0), node("Marble_col", 1.0)]), json!({})).sketch();
    let mut editor = editor_of(&sketch.project);
    let [problem] = &problems::in_scene(editor.scene())[..] else { panic!("{}", warnings(editor.scene())) };
    assert_mentions(
        &problem.text,
        &["\"Marble_col\"", "switches off all other collision", "2 meshes", "\"Floor\""],
    );
    let fix @ Fix::AddColliders { .. } = problem.fix.clone().unwrap() else { panic!("{problem:?}") };
    editor.apply(Intent::Mend(fix));
    assert_eq!((editor.scene().def.colliders.len(), warnings(editor.scene())), (3, String::new()));

    let meant = file_of(
        json!([node("Floor-col", 20.0), node("Wall-col", 9.0), node("Vase", 1.0), node("Rug", 3.0)]),
        json!({}),
    );
    assert_eq!(warnings(&imported(&meant)), "");
}

#[test]
fn a_slip_in_a_typed_project_is_named_at_its_place() {
    let object = |text: &str| format!("objects: [(id: 1, name: \"A\", {text})]");
    let cases = [
        (object("parts: [Body(Dynamic(mass: 0,6))]"), "0,6", "write `0.6`"),
        (object("parts: [Body(Dynamic(mass: 12,5, gravity_factor: 1))]"), "12,5", "write `12.5`"),
        (object("transform: (position: (0, 1,25, 0))"), "1,25", "write `1.25`"),
        (object("parts: [Body(Dynamic), Collider()]"), "Dynamic", "write `Dynamic()`"),
        (object("parts: [Collider]"), "Collider", "write `Collider()`"),
        ("settings: (tick_rate: 60.0)".to_owned(), "60.0", "whole number"),
        ("sources: [(id: 1.0, path: \"a.glb\")]".to_owned(), "1.0", "write `1`"),
        (r#"sources: [(id: 1, path: "..\assets\crate.glb")]"#.to_owned(), "\"..", "backslash"),
    ];
    for (field, slip, words) in cases {
        let text = format!("(version: 1, {field})");
        let error = from_ron(&text).unwrap_err();
        assert_mentions(&error.cause, &[words]);
        assert_eq!(error.column, text.find(slip).unwrap() + 1, "{text}");
    }
}

#[test]
fn a_backslash_that_spells_an_escape_is_read_as_meant() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("art")).unwrap();
    std::fs::copy(repository("assets/crate.glb"), folder.path().join("art/tree.glb")).unwrap();
    std::fs::write(folder.path().join("a.ron"), r#"(version: 1, sources: [(id: 1, path: "art\tree.glb")])"#)
        .unwrap();
    assert_eq!(
        ProjectFile::open(&folder.path().join("a.ron")).unwrap().project.sources[0].path.file_name(),
        "tree.glb"
    );
}
