//! Edits to the parts that a file brought.

use rigyard::editor::Edit;
use rigyard::parts::field::Value as Field;
use rigyard::project::{Project, SourcePath};

use super::*;
use crate::editor::{editor_of, named, set_part};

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

#[test]
fn a_node_that_is_reverted_brings_back_the_material_that_was_removed() {
    let (_folder, path) = slide_file().file();
    let mut editor = editor_of(&Project::of_model(SourcePath::file(&path)));
    let owner = editor.scene().def.colliders[0].object;
    editor.apply(Edit::RemoveMaterial("Ice".into()));
    assert!(editor.scene().project.material(&"Ice".into()).is_none());
    editor.apply(Edit::Revert(vec![owner]));
    let def = &editor.scene().def;
    assert_eq!(def.materials[def.colliders[0].material].name, "Ice".into());
}
