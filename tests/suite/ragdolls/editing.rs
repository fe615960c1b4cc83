//! Trying a ragdoll out in the editor.

use glam::Vec3;
use rigyard::editor::ragdolls::RagdollAction;
use rigyard::editor::{Action, Intent};
use rigyard::geometry::Ray;
use rigyard::parts::*;

use super::fixtures::*;
use crate::editor::{editor_of, settle};
use crate::support::*;

#[test]
fn a_poke_is_a_take_that_powers_the_ragdoll_and_moves_it() {
    let mut editor = editor_of(&doll().project);
    let head = bone(editor.scene(), |rig| rig.head);
    let at = Vec3::from(editor.scene().node(head).unwrap().world_from_object.translation) + Vec3::Y * 0.08;
    editor.apply(Intent::Seek(12));
    settle(&mut editor);
    editor.apply(Intent::Poke(Ray { origin: at + Vec3::Z * 3.0, direction: Vec3::NEG_Z }));
    let project = (*editor.scene().project).clone();
    assert_eq!(
        project.takes.iter().map(|it| (it.object, it.start)).collect::<Vec<_>>(),
        [(DOLL, 12), (head, 12)]
    );
    let mut run = Sketch { project }.run();
    assert!(run.bone_at(18, head).z < run.bone_at(12, head).z - 0.02);
    editor.apply(Action::Undo);
    assert_eq!(editor.scene().project.takes, []);
}

#[test]
fn a_finding_loads_its_throw_and_unloads_it_again() {
    let mut sketch = doll();
    sketch.tune_doll(|it| it.drop_test = DropTest { throws: 1, gap: 0.0, ..it.drop_test });
    let mut editor = editor_of(&sketch.project);
    editor.apply(Intent::Select(vec![DOLL]));
    editor.apply(Action::Ragdoll(RagdollAction::DropTest));
    settle(&mut editor);
    let worst = editor.drop_findings()[0].worst.clone();
    editor.apply(Intent::ShowDropFinding(0));
    settle(&mut editor);
    assert_eq!(editor.run().unwrap().moment.frame.ragdolls[0].joint_gap.0, worst.amount);
    // What is changed meanwhile is kept.
    editor.apply(rigyard::editor::Edit::Rename { object: DOLL, name: "Kept".into() });
    editor.apply(Action::Ragdoll(RagdollAction::UnloadThrow));
    sketch.object(DOLL).name = "Kept".into();
    assert_eq!(*editor.scene().project, sketch.project);
}
