//! Lost work, missing files and lost nodes, as the window offers them.

use serde_json::json;

use super::*;
use crate::editor::recovery::lose_an_edit;
use crate::editor::reloading::{Studio, cubes};

fn showing(studio: &Studio) -> Window {
    let mut window = Window::empty();
    window.editor_mut().apply(rigyard::editor::Intent::Open(studio.folder.path().join("a.ron")));
    window.settle();
    window
}

#[test]
fn lost_work_is_listed_and_discarded_or_recovered() {
    let root = tempfile::tempdir().unwrap();
    let _both = [lose_an_edit(root.path()), lose_an_edit(root.path())];
    let mut window = Window::empty();
    window.editor_mut().autosave_in(root.path().into());
    window.settle();
    window.click("Later");
    assert!(!window.shows("Recover unsaved work?"));
    window.command("recover unsaved");
    window.click("Discard");
    window.click("Recover");
    assert!(window.editor().document().is_unsaved() && window.object("Lost").look.is_some());
    assert_eq!(std::fs::read_dir(root.path()).unwrap().count(), 1);
}

#[test]
fn a_missing_file_has_a_banner_whose_button_proposes_where_it_went() {
    let studio = Studio::new();
    std::fs::create_dir(studio.folder.path().join("art")).unwrap();
    std::fs::rename(&studio.level, studio.folder.path().join("art/level.glb")).unwrap();
    let mut window = showing(&studio);
    assert!(window.shows("level.glb is missing"));
    window.click("Find the file…");
    window.click("Use this file");
    assert!(!window.shows("is missing") && window.editor().scene().triangles() == 12);
}

#[test]
fn the_changes_of_a_lost_node_are_given_to_another_in_the_inspector() {
    let studio = Studio::new();
    let nodes = json!([{"name": "Floor", "mesh": 0}, {"name": "Thing.001", "mesh": 0}]);
    std::fs::write(&studio.level, cubes(1.1, nodes, json!([0, 1]))).unwrap();
    let mut window = showing(&studio);
    window.click("New name of Thing");
    window.click("It is now Thing.001");
    assert_eq!(
        window.object("Thing.001").colliders().next().unwrap().shape,
        rigyard::parts::Shape::sphere(0.5)
    );
    assert!(!window.shows("no longer in the file"));
}

#[test]
fn the_path_box_stays_up_with_the_reason_when_a_path_does_not_serve() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::empty());
    let path = |name: &str| folder.path().join(name).display().to_string();
    std::fs::write(path("broken.ron"), "(version: 1, settings: (tick_rate: 60.0))").unwrap();
    std::fs::write(path("sound.ron"), "(version: 1)").unwrap();
    window.chord(Modifiers::COMMAND, Key::O);
    for (name, reason) in
        [("missing.ron", "There is no file"), ("broken.ron", "whole number"), ("", "is a folder")]
    {
        window.enter(&path(name));
        assert!(window.shows(reason) && window.shows("Path"), "{name}");
        window.chord(Modifiers::COMMAND, Key::A);
    }
    window.enter(&path("sound.ron"));
    assert!(window.editor().prompt().is_none() && window.editor().document().title() == "sound");
}
