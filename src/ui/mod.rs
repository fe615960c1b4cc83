//! The window. Panels read the editor and queue intents, which the app applies after each frame.

mod app;
mod dialogs;
mod dock;
mod icons;
mod keys;
mod launch;
mod menus;
mod offers;
mod palette;
mod panels;
mod part_style;
mod status;
mod take_menu;
mod take_style;
mod theme;
mod viewport;
mod widgets;

pub use app::App;
pub use dialogs::serve_file_dialog;
pub use launch::{Launch, LaunchError, run};

use crate::editor::{Editor, Intent};
use crate::parts::ObjectId;
use theme::Colours;

/// What a panel is given: a view of the editor, and the queue of intents.
struct Cx<'a> {
    editor: &'a Editor,
    colours: &'static Colours,
    intents: &'a mut Vec<Intent>,
}

impl Cx<'_> {
    fn send(&mut self, intent: impl Into<Intent>) {
        self.intents.push(intent.into());
    }

    /// Selects what was clicked. With `adding`, it joins or leaves the selection.
    fn click(&mut self, object: ObjectId, adding: bool) {
        let mut selection = if adding { self.editor.selection().to_vec() } else { Vec::new() };
        match selection.iter().position(|&other| other == object) {
            Some(index) => _ = selection.remove(index),
            None => selection.push(object),
        }
        self.send(Intent::Select(selection));
    }
}
