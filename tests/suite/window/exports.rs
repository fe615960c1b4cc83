//! The File menu's exports.

use rigyard::editor::Intent;

use super::Window;
use crate::editor::select;

#[test]
fn an_export_shows_its_report_and_a_table_has_the_plots_that_are_in_view() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::playground();
    window.command("export godot");
    window.enter(&folder.path().join("yard").display().to_string());
    assert!(window.shows("Exported yard.glb") && window.shows("Godot ignores physics materials"));
    window.click("Close");

    select(window.editor_mut(), &["Capsule"]);
    window.editor_mut().apply(Intent::PauseAt(10));
    window.settle();
    window.command("export plots as csv");
    assert!(window.shows(&format!("ticks 0 to {}", window.editor().last_tick())));
    window.enter(&folder.path().join("plots").display().to_string());
    let table = std::fs::read_to_string(folder.path().join("plots.csv")).unwrap();
    assert!(table.starts_with("tick,time,Capsule speed (m/s),Capsule height (m),Capsule impulse (N·s)\n"));
}

#[test]
fn a_clip_is_set_up_in_a_dialog_kept_in_the_project_and_changed_from_the_list() {
    let (folder, mut window) =
        (tempfile::tempdir().unwrap(), Window::of(&crate::exchange::example("Humanoid").project()));
    window.command("export clip for a game");
    window.set("Last tick", "30");
    window.set("Frame rate", "24");
    window.click("In place");
    window.click("Export…");
    window.enter(&folder.path().join("walk").display().to_string());
    assert!(window.shows("Exported walk.glb") && window.shows("0.50 s at 24 fps"));
    window.click("Close");
    window.command("saved exports");
    assert!(window.shows("of Ranger, in place, from ticks 0 to 30"));
    window.click("Change walk.glb");
    window.set("Last tick", "60");
    window.click("Export…");
    assert!(window.shows("1.00 s at 24 fps") && window.editor().scene().project.exports.len() == 1);
    window.click("Close");
    window.command("saved exports");
    window.click("Forget walk.glb");
    assert!(window.editor().scene().project.exports.is_empty());
}
