//! Work that an editor never saved, and faults in its workers.

use std::fs;
use std::path::{Path, PathBuf};

use rigyard::editor::{Answer, JobKind, Loss, Prompt};
use rigyard::project::ProjectFile;
use rigyard::project::autosave::Lost;

use super::files::{change, open, save_as};
use super::reloading::Studio;
use super::*;
use crate::support::{Sketch, assert_mentions, weighing};

fn started(root: &Path) -> Editor {
    let mut editor = editor_of(&Project::default());
    editor.autosave_in(root.into());
    editor.poll();
    editor
}

/// The files under `root` that hold some text.
pub fn copies_with(root: &Path, text: &str) -> Vec<PathBuf> {
    let copies =
        fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path().join("unsaved.ron"));
    copies.filter(|copy| fs::read_to_string(copy).is_ok_and(|all| all.contains(text))).collect()
}

fn offered(editor: &Editor) -> Vec<Lost> {
    if let Some(Prompt::Recover(lost)) = editor.prompt() { lost.clone() } else { Vec::new() }
}

fn recover(editor: &mut Editor, lost: &Lost) {
    editor.apply(Intent::Answer(Answer::Recover(lost.clone())));
    settle(editor);
}

/// Leaves one edit to a saved project behind, as an editor does that is given no chance to ask.
pub fn lose_an_edit(root: &Path) -> (Project, PathBuf, tempfile::TempDir) {
    let Studio { mut editor, folder, .. } = Studio::new();
    editor.autosave_in(root.into());
    ["Lost at first", "Lost"].into_iter().for_each(|name| change(&mut editor, name));
    (project_of(&editor), folder.path().join("a.ron"), folder)
}

#[test]
fn lost_edits_come_back_unsaved_in_their_own_project_and_go_once_saved() {
    let root = tempfile::tempdir().unwrap();
    let (lost, path, _folder) = lose_an_edit(root.path());
    let on_disk = ProjectFile::open(&path).unwrap();
    let mut editor = started(root.path());
    let offer = offered(&editor).remove(0);
    recover(&mut editor, &offer);
    assert!(project_of(&editor) == lost && editor.document().is_unsaved() && !on_disk.changed_on_disk());

    // A second crash, before any new edit, loses nothing either.
    drop(editor);
    let mut editor = started(root.path());
    let [offer] = &offered(&editor)[..] else { panic!("one copy is offered") };
    recover(&mut editor, offer);
    editor.apply(Action::Undo);
    assert_eq!(project_of(&editor), on_disk.project);
    editor.apply(Action::Redo);
    editor.apply(Action::Save);
    assert_eq!(ProjectFile::open(&path).unwrap().project, lost);
    drop(editor);
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn an_example_that_was_never_saved_comes_back_with_its_models() {
    let root = tempfile::tempdir().unwrap();
    let mut editor = playground();
    editor.autosave_in(root.path().into());
    change(&mut editor, "Court");
    let run = hash_at(&mut editor, 30);
    drop(editor);
    let mut editor = started(root.path());
    let offer = offered(&editor).remove(0);
    recover(&mut editor, &offer);
    assert_eq!((hash_at(&mut editor, 30), editor.document().title().as_str()), (run, "Test"));
    assert!(editor.document().is_unsaved() && editor.document().file().is_none());
}

#[test]
fn two_editors_keep_their_own_copies_and_only_that_of_a_dead_one_is_offered() {
    let (root, Studio { folder, .. }) = (tempfile::tempdir().unwrap(), Studio::new());
    let [first, mut second] = ["First", "Second"].map(|name| {
        let mut editor = started(root.path());
        assert_eq!(editor.prompt(), None, "a running editor's work is not lost");
        open(&mut editor, &folder.path().join("a.ron"));
        change(&mut editor, name);
        wait(&mut editor, |_| !copies_with(root.path(), name).is_empty());
        editor
    });
    drop(first);
    second.apply(Action::Recover);
    let mut third = started(root.path());
    let [offer] = &offered(&third)[..] else { panic!("one copy is offered") };
    assert_eq!(offered(&second), std::slice::from_ref(offer));
    recover(&mut third, offer);
    named(&third, "First");

    second.apply(Intent::Answer(Answer::Discard(offer.clone())));
    assert_mentions(&second.take_notices()[0].text, &["another editor"]);
    // The third's writer may have made a copy of its own just before it took over the first's.
    wait(&mut third, |_| ["First", "Second"].map(|name| copies_with(root.path(), name).len()) == [1, 1]);
}

#[test]
fn work_that_is_given_up_on_purpose_is_not_offered_and_later_keeps_the_rest() {
    let root = tempfile::tempdir().unwrap();
    let _lost = lose_an_edit(root.path());
    for leave in [Action::Quit, Action::New] {
        let mut editor = started(root.path());
        assert_eq!(offered(&editor).len(), 1);
        editor.apply(Intent::Answer(Answer::Cancel));
        editor.apply(Edit::AddLayer("Given up".into()));
        wait(&mut editor, |_| !copies_with(root.path(), "Given up").is_empty());
        editor.apply(leave);
        editor.apply(Intent::Answer(Answer::No));
    }
    let mut editor = started(root.path());
    editor.apply(Intent::Answer(Answer::Discard(offered(&editor).remove(0))));
    assert!(editor.prompt().is_none() && copies_with(root.path(), "").is_empty());
}

#[test]
fn recovered_work_asks_before_it_overwrites_a_file_that_changed_meanwhile() {
    let root = tempfile::tempdir().unwrap();
    let (_, path, _folder) = lose_an_edit(root.path());
    fs::write(&path, "(version: 1)").unwrap();
    let mut editor = started(root.path());
    let offer = offered(&editor).remove(0);
    recover(&mut editor, &offer);
    editor.apply(Action::Save);
    assert!(matches!(editor.prompt(), Some(Prompt::Overwrite { loss: Loss::ChangesOnDisk, .. })));
}

#[test]
fn a_copy_that_does_not_open_is_named_and_kept() {
    let root = tempfile::tempdir().unwrap();
    let _lost = lose_an_edit(root.path());
    fs::write(&copies_with(root.path(), "Lost")[0], "(version: 99)").unwrap();
    let mut editor = started(root.path());
    let offer = offered(&editor).remove(0);
    recover(&mut editor, &offer);
    assert!(matches!(editor.prompt(), Some(Prompt::Failure { text, .. }) if text.contains("unsaved.ron:1:")));
    assert_eq!(Lost::all(root.path()).len(), 1);
}

#[test]
fn an_autosave_that_fails_says_so_and_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let root = crate::gltf::write(folder.path(), "recovery", "a file is in the way");
    let mut editor = started(&root);
    editor.apply(Edit::AddLayer("Kept".into()));
    assert_mentions(&complaint(&mut editor), &["Cannot autosave", "recovery"]);
    fs::remove_file(&root).unwrap();
    wait(&mut editor, |_| !copies_with(&root, "Kept").is_empty());
}

fn complaint(editor: &mut Editor) -> String {
    let start = Instant::now();
    loop {
        editor.poll();
        if let Some(notice) = editor.take_notices().into_iter().find(|notice| notice.is_error) {
            return notice.text;
        }
        assert!(start.elapsed() < PATIENCE, "the editor never complained");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_panic_in_a_job_or_the_simulation_leaves_the_editor_able_to_save_and_go_on() {
    let (mut sketch, folder) = (Sketch::default(), tempfile::tempdir().unwrap());
    sketch.floor();
    sketch.body("Ball", Vec3::Y * 0.4, Shape::sphere(0.5), weighing(1.0));
    // No edit or file can leave a project without materials, and the solver relies on that.
    sketch.project.materials.clear();
    let mut editor = editor_of(&Project::default());
    editor.show(Document::new(sketch.project.clone(), Models::default(), None, "Test"));
    assert_mentions(&complaint(&mut editor), &["simulation stopped"]);
    editor
        .start_job(JobKind::Fit, "Fitting".to_owned(), |_| -> fn(&mut Editor) { panic!("a fault in a job") });
    assert_mentions(&complaint(&mut editor), &["Fitting stopped"]);

    save_as(&mut editor, &folder.path().join("a.ron"));
    assert_eq!(
        ProjectFile::open(&folder.path().join("a.ron")).unwrap().project.objects,
        sketch.project.objects
    );
    editor.apply(Edit::AddMaterial(Material::named(MaterialName::default())));
    hash_at(&mut editor, 10);
    assert_eq!(editor.run().unwrap().moment.frame.tick, 10);
}
