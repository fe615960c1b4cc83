//! The editor without its window.

mod driving;
mod edits;
mod files;
mod handles;
pub mod history;
mod inputs;
mod limbs;
mod playback;
pub mod recordings;
pub mod recovery;
pub mod reloading;
pub mod softs;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec3;
use rigyard::editor::{Action, Document, Edit, Editor, Intent, Target};
use rigyard::examples::EXAMPLES;
use rigyard::parts::field::Value;
use rigyard::parts::*;
use rigyard::project::Project;
use rigyard::sim::Models;

/// Long enough for any machine. It only stops a hang from lasting for ever.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn editor_of(project: &Project) -> Editor {
    let mut editor = Editor::new(Arc::new(|| {}), Vec::new());
    editor.show(Document::new(project.clone(), Models::of(project), None, "Test"));
    settle(&mut editor);
    editor
}

pub fn playground() -> Editor {
    editor_of(&EXAMPLES[0].project())
}

#[track_caller]
pub fn wait(editor: &mut Editor, done: impl Fn(&Editor) -> bool) {
    let start = Instant::now();
    editor.poll();
    while !done(editor) {
        assert!(start.elapsed() < PATIENCE, "the editor never got there");
        std::thread::sleep(Duration::from_millis(1));
        editor.poll();
    }
}

#[track_caller]
pub fn settle(editor: &mut Editor) {
    wait(editor, Editor::is_settled);
}

pub fn hash(editor: &Editor) -> u64 {
    editor.run().unwrap().moment.frame.state_hash()
}

pub fn hash_at(editor: &mut Editor, tick: Tick) -> u64 {
    editor.apply(Intent::PauseAt(tick));
    wait(editor, Editor::is_caught_up);
    hash(editor)
}

#[track_caller]
pub fn named(editor: &Editor, name: &str) -> ObjectId {
    crate::support::id_of(editor.scene(), name)
}

pub fn select(editor: &mut Editor, names: &[&str]) {
    editor.apply(Intent::Select(names.iter().map(|name| named(editor, name)).collect()));
}

/// Where an object is at the playhead.
pub fn place_of(editor: &Editor, id: ObjectId) -> Vec3 {
    editor.staging().origin(editor.scene().node(id).unwrap())
}

pub fn set_part(object: ObjectId, kind: PartKind, path: &str, value: Value) -> Edit {
    Edit::SetField { target: Target::Part(vec![object], PartRef { kind, nth: 0 }), path: path.into(), value }
}

pub fn project_of(editor: &Editor) -> Project {
    (*editor.scene().project).clone()
}

pub fn undo_all(editor: &mut Editor) -> usize {
    std::iter::from_fn(|| editor.document().undo_label().is_some().then(|| editor.apply(Action::Undo)))
        .count()
}
