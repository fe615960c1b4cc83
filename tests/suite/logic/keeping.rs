//! Logic is saved, undone, rewound and exported like all else.

use rigyard::editor::{Action, AddItem, Edit};
use rigyard::exchange::gltf::{self, Profile};
use rigyard::project::{Project, from_ron, to_ron};

use super::*;
use crate::editor::*;
use crate::problems::problems_of;

#[test]
fn every_piece_is_added_saved_and_undone() {
    let mut editor = editor_of(&Project::default());
    for piece in LogicPiece::ALL {
        editor.apply(Action::Add(AddItem::Logic(piece)));
        settle(&mut editor);
    }
    let project = project_of(&editor);
    assert_eq!(from_ron(&to_ron(&project)).unwrap(), project);
    let problems = rigyard::analysis::problems::in_scene(editor.scene());
    assert!(
        problems.len() == 1 && problems[0].text.contains("Nothing starts \"Sliding door\""),
        "{problems:#?}"
    );
    assert_eq!(undo_all(&mut editor), LogicPiece::ALL.len());
    settle(&mut editor);
    assert_eq!(project_of(&editor), Project::default());
}

#[test]
fn a_wire_to_a_deleted_object_is_a_problem_until_that_is_undone() {
    let mut sketch = Sketch::default();
    let slider = sketch.slider();
    sketch.after(1.0, [wire(slider, Effect::Start)]);
    let mut editor = editor_of(&sketch.project);
    editor.apply(Edit::Delete(vec![slider]));
    settle(&mut editor);
    let saved = Sketch { project: from_ron(&to_ron(&project_of(&editor))).unwrap() };
    let problems = problems_of(&mut saved.run(), 120);
    assert_eq!(problems.len(), 1, "{problems:#?}");
    assert_mentions(&problems[0].text, &["Timer", "deleted"]);
    undo_all(&mut editor);
    settle(&mut editor);
    assert_eq!(project_of(&editor), sketch.project);
}

#[test]
fn the_vault_is_the_same_at_each_tick_however_that_is_come_to() {
    let mut run = Run::of(open(&repository("projects/vault.ron")));
    let mut state = |tick| {
        run.timeline.seek(tick);
        let frame = run.timeline.frame();
        (frame.state_hash(), frame.flags.clone(), frame.firings.clone())
    };
    let forward: Vec<_> = (0..900).map(&mut state).collect();
    assert!(forward.iter().filter(|it| !it.2.is_empty()).count() > 4);
    for tick in (0..900).rev().step_by(13) {
        assert_eq!(state(tick), forward[tick as usize], "{tick}");
    }
}

#[test]
fn each_export_says_that_engines_ignore_logic_and_keeps_it_for_rigyard() {
    let (scene, folder) = (open(&repository("projects/vault.ron")), tempfile::tempdir().unwrap());
    let path = folder.path().join("vault.glb");
    let notes = |profile| format!("{:?}", gltf::export(&scene, profile, &path).unwrap().notes);
    assert_mentions(&notes(Profile::Unreal), &["the rule part"]);
    for profile in [Profile::Khr, Profile::Godot] {
        assert_mentions(&notes(profile), &["logic", "Plate"]);
        let back = open(&path);
        assert_eq!(back.def.rules.len(), scene.def.rules.len());
        assert_eq!(rigyard::analysis::problems::in_scene(&back), []);
    }
}
