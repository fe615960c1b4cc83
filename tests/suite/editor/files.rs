//! Opening, saving and leaving.

use std::path::{Path, PathBuf};

use rigyard::editor::tuning::TuneAction;
use rigyard::editor::{Answer, JobKind, Loss, MoveView, Overlay, Prompt, Tool};

use super::*;
use crate::support::repository;

pub fn change(editor: &mut Editor, name: &str) {
    editor.apply(Edit::Rename { object: editor.scene().nodes[0].object.id, name: name.into() });
}

pub fn save_as(editor: &mut Editor, path: &Path) {
    editor.apply(Action::SaveAs);
    editor.apply(Intent::Answer(Answer::Typed(path.into())));
}

pub fn saved_playground() -> (Editor, PathBuf, tempfile::TempDir) {
    let (mut editor, folder) = (playground(), tempfile::tempdir().unwrap());
    change(&mut editor, "Court");
    save_as(&mut editor, &folder.path().join("mine"));
    (editor, folder.path().join("mine.ron"), folder)
}

pub fn open(editor: &mut Editor, path: &Path) {
    editor.apply(Intent::Open(path.into()));
    settle(editor);
}

#[test]
fn a_saved_example_has_its_assets_beside_it_and_reopens_to_the_same_run() {
    let (mut editor, path, folder) = saved_playground();
    assert!(folder.path().join("assets/yard.glb").is_file() && !editor.document().is_unsaved());
    let mut reopened = editor_of(&Project::default());
    open(&mut reopened, &path);
    assert_eq!(project_of(&reopened), project_of(&editor));
    assert_eq!(hash_at(&mut reopened, 200), hash_at(&mut editor, 200));
    assert_eq!(reopened.recent(), [path]);
    editor.apply(Action::Undo);
    assert_eq!(editor.scene().project.sources, reopened.scene().project.sources);
}

#[test]
fn leaving_unsaved_work_asks_first() {
    let (mut editor, path, _folder) = saved_playground();
    change(&mut editor, "Garden");
    editor.apply(Action::Quit);
    editor.apply(Intent::Answer(Answer::Cancel));
    assert!(!editor.is_quitting() && editor.document().is_unsaved());
    editor.apply(Action::Quit);
    editor.apply(Intent::Answer(Answer::Yes));
    assert!(editor.is_quitting() && std::fs::read_to_string(path).unwrap().contains("Garden"));
}

#[test]
fn a_save_that_would_lose_something_asks_first() {
    let (mut editor, path, _folder) = saved_playground();
    let commented = format!("// keep me\n{}", std::fs::read_to_string(&path).unwrap());
    std::fs::write(&path, &commented).unwrap();
    let asks = |editor: &mut Editor, expected| {
        assert!(matches!(editor.prompt(), Some(Prompt::Overwrite { loss, .. }) if *loss == expected));
        editor.apply(Intent::Answer(Answer::Cancel));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), commented);
    };
    editor.apply(Action::Save);
    asks(&mut editor, Loss::ChangesOnDisk);
    open(&mut editor, &path);
    editor.apply(Action::Save);
    assert_eq!(editor.prompt(), None, "an unchanged project is not written at all");
    change(&mut editor, "Garden");
    editor.apply(Action::Save);
    asks(&mut editor, Loss::Comments);
    save_as(&mut editor, &path);
    asks(&mut editor, Loss::AnotherFile);
}

#[test]
fn a_failed_save_keeps_the_editor_open_and_the_work_unsaved() {
    let (mut editor, folder) = (playground(), tempfile::tempdir().unwrap());
    change(&mut editor, "Court");
    editor.apply(Action::Quit);
    editor.apply(Intent::Answer(Answer::Yes));
    editor.apply(Intent::Answer(Answer::Typed(folder.path().join("no/such/folder.ron"))));
    assert!(matches!(editor.prompt(), Some(Prompt::Failure { text, .. }) if text.contains("folder.ron")));
    assert!(!editor.is_quitting() && editor.document().is_unsaved());
}

#[test]
fn a_broken_file_leaves_the_open_project_as_it_was() {
    let (mut editor, _, folder) = saved_playground();
    let before = project_of(&editor);
    for (name, contents, words) in
        [("bad.ron", "(\n  version: 1,\n  objects: 7)", "bad.ron:3:"), ("bad.glb", "glTF", "bad.glb")]
    {
        std::fs::write(folder.path().join(name), contents).unwrap();
        open(&mut editor, &folder.path().join(name));
        assert!(
            matches!(editor.prompt(), Some(Prompt::Failure { text, .. }) if text.contains(words)),
            "{:?}",
            editor.prompt()
        );
        editor.apply(Intent::Answer(Answer::Cancel));
        assert_eq!(project_of(&editor), before);
    }
}

#[test]
fn a_dropped_model_opens_over_an_example_but_asks_over_ones_own_work() {
    let prop = repository("assets/crate.glb");
    let mut editor = playground();
    editor.apply(Intent::Dropped(vec![prop.clone()]));
    settle(&mut editor);
    assert_eq!(editor.document().title(), "crate");

    let (mut editor, _, _folder) = saved_playground();
    let triangles = editor.scene().triangles();
    editor.apply(Intent::Dropped(vec![prop]));
    editor.apply(Intent::Answer(Answer::Yes));
    settle(&mut editor);
    assert_eq!(editor.sole_selection().unwrap().object.name, "crate");
    assert!(editor.scene().triangles() > triangles);
}

#[test]
fn a_model_that_is_added_while_another_is_read_does_not_replace_it() {
    let (mut editor, _, _folder) = saved_playground();
    let before = editor.scene().project.objects.len();
    for name in ["assets/crate.glb", "assets/arm.glb"] {
        editor.apply(Intent::Dropped(vec![repository(name)]));
        editor.apply(Intent::Answer(Answer::Yes));
    }
    settle(&mut editor);
    assert_eq!(editor.scene().project.objects.len(), before + 2);
}

/// What the editor shows of the open project, apart from its document.
fn project_state(editor: &Editor) -> impl PartialEq + std::fmt::Debug + use<> {
    let (view, jobs) = (editor.view(), editor.jobs());
    (
        (editor.selection().to_vec(), editor.pinned().to_vec(), editor.document().undo_label().is_some()),
        (editor.transport().playhead, editor.transport().looping, editor.last_tick(), hash(editor)),
        (editor.camera(), editor.followed(), editor.move_view()),
        (view.section, view.tool, view.brush.holder),
        (editor.baseline().is_some(), jobs.is_running(JobKind::Sweep)),
        editor.prompt().cloned(),
    )
}

#[test]
fn nothing_of_one_project_survives_opening_another_but_the_preferences_do() {
    let mut sketch = crate::support::Sketch::default();
    sketch.floor();
    let hero = sketch.add("Hero", Vec3::ZERO, [Part::Character(Character::default())]);
    // The next project has the same ids, so whatever is left over would find its object.
    let next = || Document::new(sketch.project.clone(), Models::default(), None, "Next");
    let mut editor = editor_of(&sketch.project);

    change(&mut editor, "Ground");
    select(&mut editor, &["Hero"]);
    hash_at(&mut editor, 30);
    for action in [Action::Pin, Action::Tune(TuneAction::PinBaseline), Action::Follow, Action::Section] {
        editor.apply(action);
    }
    editor.apply(Action::Copy);
    editor.apply(Intent::SetLoop(Some((5, 20))));
    editor.apply(Intent::InspectMove(Some(MoveView { character: hero, stage: 1 })));
    let mut view = editor.view().clone();
    (view.tool, view.brush.holder, view.overlays) = (Tool::DrawLimb, Some(hero), vec![Overlay::XRay]);
    editor.apply(Intent::SetView(view));
    editor.apply(Intent::SetFitSettings(FitSettings { pieces: 3, ..FitSettings::default() }));
    editor.apply(Action::SaveAs);
    let (cancelled, was_cancelled) = std::sync::mpsc::channel();
    editor.start_job(JobKind::Sweep, "Waiting".to_owned(), move |progress| {
        while !progress.is_cancelled() {
            std::thread::sleep(Duration::from_millis(1));
        }
        cancelled.send(()).unwrap();
        |_: &mut Editor| panic!("a job of the last project reached this one")
    });
    assert!(editor.prompt().is_some() && editor.baseline().is_some() && editor.followed().is_some());
    assert!(editor.pinned() == [hero] && editor.view().section.is_some());

    editor.show(next());
    was_cancelled.recv_timeout(PATIENCE).unwrap();
    settle(&mut editor);
    assert_eq!(project_state(&editor), project_state(&editor_of(&sketch.project)));
    assert_eq!((&editor.view().overlays[..], editor.fit_settings().pieces), (&[Overlay::XRay][..], 3));
    assert!(editor.clipboard().is_some());
}
