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
