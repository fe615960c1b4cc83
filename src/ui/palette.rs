//! Finds an action by typing part of its name.

use egui::{Align2, Button, Context, Event, Id, Key, Modal, Modifiers, TextEdit, vec2};

use super::{Cx, keys, menus};
use crate::editor::Action;

const SHOWN: usize = 12;

#[derive(Default)]
pub(crate) struct Palette {
    /// `None` while it is closed.
    query: Option<String>,
    chosen: usize,
    /// Keys that came before the field was there to take them.
    pub typed_ahead: Vec<Event>,
}

impl Palette {
    pub(crate) fn open(&mut self) {
        (self.query, self.chosen) = (Some(String::new()), 0);
    }

    pub(crate) fn is_open(&self) -> bool {
        self.query.is_some()
    }

    pub(crate) fn show(&mut self, ctx: &Context, cx: &mut Cx) {
        let Some(query) = &mut self.query else { return };
        let id = Id::unique("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 90.0));
        let modal = Modal::new(id).area(area).show(ctx, |ui| {
            ui.set_width(460.0);
            let is_listening = !ui.is_sizing_pass() && ui.memory(|memory| memory.has_focus(id.with("query")));
            if !is_listening {
                ctx.request_repaint();
            }
            ctx.input_mut(|input| {
                self.typed_ahead.extend(keys::take_typing(&mut input.events, 0));
                if is_listening {
                    input.events.append(&mut self.typed_ahead);
                }
            });
            let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
            let (up, down, enter) = (pressed(Key::ArrowUp), pressed(Key::ArrowDown), pressed(Key::Enter));
            let field = TextEdit::singleline(query).id(id.with("query")).hint_text("Type an action");
            ui.memory_mut(|memory| memory.request_focus(id.with("query")));
            if ui
                .add(field.desired_width(f32::INFINITY).margin(vec2(8.0, 6.0)))
                .accessible_name("Action name")
                .changed()
            {
                self.chosen = 0;
            }
            ui.add_space(4.0);
            let found = matching(query);
            self.chosen =
                (self.chosen + usize::from(down)).saturating_sub(usize::from(up)).min(found.len().max(1) - 1);
            if found.is_empty() {
                ui.weak("No action has those words in its name");
            }
            let mut done = false;
            for (index, &action) in
                found.iter().enumerate().skip(self.chosen.saturating_sub(SHOWN - 1)).take(SHOWN)
            {
                let button = Button::selectable(index == self.chosen, action.entry().label);
                let aside = cx.editor.why_disabled(action).map_or_else(|| keys::text(action), str::to_owned);
                done |= menus::add(ui, cx, action, button.shortcut_text(aside).min_size(vec2(460.0, 26.0)))
                    .clicked();
            }
            done || found.get(self.chosen).filter(|_| enter).map(|&action| cx.send(action)).is_some()
        });
        if modal.inner || modal.should_close() {
            self.query = None;
            ctx.memory_mut(|memory| memory.surrender_focus(id.with("query")));
        }
    }
}

/// The actions with all the words in their label, then those with them in their tooltip.
fn matching(query: &str) -> Vec<Action> {
    let query = query.to_lowercase();
    let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));

    let rank = |action: Action| {
        let (label, help) = (action.entry().label.to_lowercase(), action.entry().help.to_lowercase());
        let fits =
            [label == query, label.starts_with(&query), has_all(&label), has_all(&format!("{label} {help}"))];
        Some((fits.iter().position(|&fits| fits)?, action))
    };
    let mut found: Vec<_> = Action::all().into_iter().filter_map(rank).collect();
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, action)| action).collect()
}
