//! The Audit panel and its pins.

use rigyard::analysis::audit::REPLAY_NAME;
use rigyard::editor::auditing::AuditAction;
use rigyard::editor::{Action, Edit, JobKind};
use rigyard::parts::*;

use super::*;
use crate::audit::buildings::{Fault, Plan};
use crate::editor::{place_of, project_of, undo_all};
use crate::support::*;

fn audited(fault: Fault) -> Window {
    let mut window = Window::of(&Plan::room(Some(fault)).build().project);
    window.click("Audit tab");
    window.click("Audit the level");
    assert_eq!(window.editor().open_findings(), 1);
    window
}

impl Window {
    fn click_finding(&mut self) {
        let finding = &self.editor().auditing().findings()[0];
        let row = self.0.query_all_by_label_contains(&finding.text).next().unwrap().rect();
        self.click_at(row.left_center() + egui::vec2(100.0, 0.0), Modifiers::NONE);
    }
}

#[test]
fn a_pin_loads_a_take_to_step_through_and_unloading_leaves_the_project_as_it_was() {
    let mut window = audited(Fault::Lip);
    let before = project_of(window.editor());
    window.click("Snag pin");
    window.key(Key::N);
    let (editor, finding) = (window.editor(), &window.editor().auditing().findings()[0]);
    assert_close(editor.camera().pivot, finding.position, 0.5);
    assert_close(place_of(editor, named(editor, REPLAY_NAME)), finding.position, 1.0);
    assert_eq!(editor.scene().project.takes.len(), 1);
    assert!(!editor.auditing().is_stale);

    window.click("Inspect move");
    assert!(window.shows("Lip"));
    window.click("Audit tab");
    window.click("Unload take");
    assert_eq!(project_of(window.editor()), before);
    assert!(!window.editor().document().is_unsaved() && window.editor().document().undo_label().is_none());
}

#[test]
fn a_fix_audits_again_and_undoing_it_puts_the_audit_out_of_date() {
    for (fault, fix) in [(Fault::Hole, "Block"), (Fault::Stray, "Remove collider")] {
        let mut window = audited(fault);
        window.click_finding();
        window.click(fix);
        assert!(window.shows("No findings") && !window.shows("Out of date"));
        assert_eq!(undo_all(window.editor_mut()), 1);
        window.settle();
        assert!(window.shows("Out of date"));
    }
}

#[test]
fn a_mark_is_saved_outlasts_a_new_audit_and_can_be_taken_back() {
    let mut window = audited(Fault::Pit);
    window.click_finding();
    window.click("Intended");
    let project =
        rigyard::project::from_ron(&rigyard::project::to_ron(&project_of(window.editor()))).unwrap();
    assert_eq!(project.audit.intended[0].kind, FindingKind::Trap);
    assert!(project.takes.is_empty());
    window.click("Audit again");
    assert!(window.shows("All the findings are intended"));
    window.click_finding();
    window.click("Intended");
    assert_eq!(window.editor().open_findings(), 1);
}

#[test]
fn a_take_that_was_edited_after_is_still_unloaded_whole() {
    let mut sketch = Plan::room(Some(Fault::Hole)).build();
    let cover = sketch.body("Cover", Vec3::Y * 0.1, Shape::cuboid(glam::vec3(2.5, 0.2, 2.5)), weighing(9.0));
    let mut window = Window::of(&sketch.project);
    window.command("Audit the level");
    window.key(Key::N);
    assert_eq!(window.editor().scene().project.takes.len(), 2);
    window.editor_mut().apply(Edit::Rename { object: cover, name: "Lid".to_owned() });
    window.click("Unload take");
    sketch.object(cover).name = "Lid".to_owned();
    assert_eq!(project_of(window.editor()), sketch.project);
}

#[test]
fn a_bad_start_is_explained_and_an_audit_can_be_cancelled() {
    let mut sketch = Plan::room(None).build();
    sketch.project.audit.walkers = 100_000;
    let mut window = Window::of(&sketch.project);
    window.click("Audit tab");
    window.editor_mut().apply(Action::Audit(AuditAction::Run));
    window.0.run_steps(2);
    window.click("Cancel audit");
    assert!(
        !window.editor().jobs().is_running(JobKind::Audit) && window.editor().auditing().outcome.is_none()
    );

    let start = Some(AuditStart { at: Vec3::splat(40.0) });
    window.editor_mut().apply(Edit::SetAudit(AuditSettings { start, ..AuditSettings::default() }));
    window.click("Audit the level");
    assert!(window.shows("over nothing"));
}
