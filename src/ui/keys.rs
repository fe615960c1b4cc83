//! Turns key presses into the actions of the table.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Popup};

use super::Cx;
use crate::editor::actions::WindowAction;
use crate::editor::{Action, Intent};

/// How much of the keyboard the viewport needs for itself.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Claim {
    None,
    /// A tool is waiting for a click. Escape puts it away, and Enter may finish it.
    Escape,
    /// A drag, a flight or a drive is under way.
    All,
}

pub(crate) struct Keys {
    bindings: Vec<(KeyboardShortcut, Action)>,
    /// egui lets go of a field or a menu on Escape before we see the key, so ask the frame before.
    was_taken: bool,
}

fn parse(chord: &str) -> Option<KeyboardShortcut> {
    let mut modifiers = Modifiers::NONE;
    modifiers.command = chord.contains("Ctrl+");
    modifiers.shift = chord.contains("Shift+");
    Some(KeyboardShortcut::new(modifiers, Key::from_name(chord.rsplit('+').next()?)?))
}

/// An action's keys, as this system writes them.
pub(crate) fn text(action: Action) -> String {
    let keys = action.entry().keys.first().copied().unwrap_or_default();
    if cfg!(target_os = "macos") { keys.replace("Ctrl", "Cmd") } else { keys.to_owned() }
}

impl Default for Keys {
    fn default() -> Self {
        let bound = |action: Action| {
            action.entry().keys.iter().filter_map(move |chord| Some((parse(chord)?, action)))
        };
        Self { bindings: Action::all().into_iter().flat_map(bound).collect(), was_taken: false }
    }
}

impl Keys {
    /// Gives what was typed after the palette's key. In a slow frame that may be a whole command.
    pub(crate) fn read(&self, ctx: &Context, cx: &mut Cx, claim: Claim) -> Vec<Event> {
        if cx.editor.document().in_gesture() {
            if ctx.input(|input| input.key_pressed(Key::Escape)) {
                cx.send(Intent::Cancel);
                ctx.stop_dragging();
            }
            return Vec::new();
        }
        if self.was_taken || claim == Claim::All {
            return Vec::new();
        }
        // One who has tabbed to a button means to press it.
        let has_focus = ctx.memory(|memory| memory.focused().is_some());
        let left_alone = |key| match key {
            Key::Escape => claim == Claim::Escape,
            Key::Enter => has_focus || claim == Claim::Escape,
            Key::Space => has_focus,
            _ => false,
        };
        let opens_palette = |event: &Event| {
            matches!(*event, Event::Key { key, pressed: true, modifiers, .. }
        if self.action(key, modifiers) == Some(Action::Window(WindowAction::Palette)))
        };
        ctx.input_mut(|input| {
            let opened = input.events.iter().position(opens_palette);
            let ahead = opened.map_or_else(Vec::new, |at| take_typing(&mut input.events, at + 1));
            input.events.retain(|event| {
                let intent = match event {
                    Event::Copy => Some(Action::Copy.into()),
                    Event::Cut => Some(Action::Cut.into()),
                    Event::Paste(text) => Some(Intent::Paste(text.clone())),
                    &Event::Key { key, pressed: true, repeat, modifiers, .. } if !left_alone(key) => self
                        .action(key, modifiers)
                        .filter(|&action| !repeat || repeats(action))
                        .map(Intent::Do),
                    _ => None,
                };
                intent.map(|intent| cx.send(intent)).is_none()
            });
            ahead
        })
    }

    fn action(&self, key: Key, modifiers: Modifiers) -> Option<Action> {
        let fits =
            |chord: &KeyboardShortcut| chord.logical_key == key && modifiers.matches_exact(chord.modifiers);
        self.bindings.iter().find(|(chord, _)| fits(chord)).map(|&(_, action)| action)
    }

    pub(crate) fn end_frame(&mut self, ctx: &Context) {
        self.was_taken = ctx.text_edit_focused() || Popup::is_any_open(ctx);
    }
}

/// Takes the keyboard's events out, from an index on.
pub(crate) fn take_typing(events: &mut Vec<Event>, from: usize) -> Vec<Event> {
    events.extract_if(from.., |event| matches!(event, Event::Key { .. } | Event::Text(_))).collect()
}

/// Whether holding its key down does it again.
fn repeats(action: Action) -> bool {
    matches!(action, Action::Step(_) | Action::Undo | Action::Redo)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_in_the_table_is_a_real_key_and_has_one_action() {
        let mut taken = std::collections::HashSet::new();
        for chord in Action::all().into_iter().flat_map(|action| action.entry().keys) {
            assert!(taken.insert(parse(chord).expect(chord)), "{chord} has two actions");
        }
    }
}
