//! One frame of the window: input, panels, then the intents that they queued.

use std::sync::Arc;

use egui::{CentralPanel, Context, Frame, Panel, Ui, ViewportCommand};

use super::dialogs::Dialogs;
use super::dock::Dock;
use super::keys::Keys;
use super::launch::Script;
use super::palette::Palette;
use super::status::Toasts;
use super::theme::{self, Colours};
use super::{Cx, menus, status};
use crate::editor::actions::WindowAction;
use crate::editor::{Action, Editor, Intent};

pub struct App {
    editor: Editor,
    dock: Dock,
    keys: Keys,
    palette: Palette,
    dialogs: Dialogs,
    toasts: Toasts,
    script: Option<Script>,
    title: String,
    /// Kept for saving, which is given no context.
    is_light: bool,
}

impl App {
    /// Call it before the first frame. Without `gl` all works but the viewport's picture.
    pub fn new(
        ctx: &Context,
        storage: Option<&dyn eframe::Storage>,
        gl: Option<Arc<eframe::glow::Context>>,
    ) -> Self {
        theme::install(ctx);
        if recall(storage, "light") == Some(true) {
            ctx.set_theme(egui::Theme::Light);
        }
        let repaint = ctx.clone();
        let waker = Arc::new(move || repaint.request_repaint());
        let mut editor = Editor::new(waker, recall(storage, "recent").unwrap_or_default());
        editor.apply(Intent::SetView(recall(storage, "view").unwrap_or_default()));
        Self {
            editor,
            dialogs: Dialogs::default(),
            dock: Dock::new(recall(storage, "layouts"), gl),
            keys: Keys::default(),
            palette: Palette::default(),

            toasts: Toasts::default(),
            script: None,
            title: String::new(),
            is_light: false,
        }
    }

    pub(super) fn start(&mut self, script: Script) {
        self.dock.panels.viewport.welcome = script.wants_welcome();
        self.script = Some(script);
    }

    pub fn editor(&self) -> &Editor {
        &self.editor
    }

    /// What the viewport drew in the last frame.
    pub fn picture(&self) -> Option<&crate::render::DrawList> {
        self.dock.panels.viewport.picture.as_deref()
    }

    pub fn editor_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let ctx = &ui.ctx().clone();
        self.editor.poll();
        if let Some(script) = &mut self.script {
            script.advance(ctx, &mut self.editor);
        }
        let mut intents = Vec::new();
        let cx = &mut Cx { editor: &self.editor, colours: Colours::of(ctx), intents: &mut intents };
        let viewport = &self.dock.panels.viewport;
        let is_modal = cx.editor.prompt().is_some()
            || self.palette.is_open()
            || self.dialogs.key_list
            || self.dialogs.rename.is_some();
        if !is_modal {
            self.palette.typed_ahead.extend(self.keys.read(ctx, cx, viewport.keyboard()));
        }
        read_window_events(ctx, cx);

        let bar = Frame::new().fill(cx.colours.chrome).inner_margin(egui::Margin::symmetric(8, 4));
        Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| menus::bar(ui, cx));
        Panel::bottom("status")
            .frame(bar)
            .show_separator_line(false)
            .show(ui, |ui| status::bar(ui, cx, viewport.hint()));
        CentralPanel::no_frame().show(ui, |ui| self.dock.show(ui, cx));
        self.palette.show(ctx, cx);
        self.dialogs.show(ctx, cx);
        // Whatever widget began a gesture, letting go ends it.
        if cx.editor.document().in_gesture() && !ctx.input(|input| input.pointer.any_down()) {
            cx.send(Intent::Commit);
        }
        self.keys.end_frame(ctx);

        self.apply(ctx, intents);
        self.toasts.show(ctx, self.editor.take_notices(), self.dock.panels.viewport.rect());
        self.update_window(ctx);
    }

    fn apply(&mut self, ctx: &Context, intents: Vec<Intent>) {
        if !intents.is_empty() {
            ctx.request_repaint();
        }
        for intent in intents {
            let action = if let Intent::Do(action) = intent { Some(action) } else { None };
            let is_possible = action.is_some_and(|action| self.editor.why_disabled(action).is_none());
            if !matches!(intent, Intent::SetViewportSize(_) | Intent::SetCamera(_) | Intent::ListColliders(_))
            {
                self.dock.panels.viewport.welcome = action == Some(Action::Window(WindowAction::Welcome));
            }
            if let Some(tab) = crate::editor::Panel::answering(&intent) {
                self.dock.reveal(tab);
            }
            self.editor.apply(intent);
            match action.filter(|_| is_possible) {
                Some(Action::Copy | Action::Cut) => {
                    ctx.copy_text(self.editor.clipboard().unwrap_or_default().to_owned())
                }
                Some(Action::Export(_)) => {
                    let (objects, plots) = self.dock.panels.plots.in_view(&self.editor);
                    self.editor.choose_plots(objects, plots);
                }
                // What it said may no longer be so.
                Some(Action::Undo | Action::Redo) => self.toasts = Toasts::default(),
                Some(Action::Collision(crate::editor::collision::CollisionAction::AddRule)) => {
                    self.dock.panels.collision.shows_rules = true
                }
                Some(Action::Rename) if self.editor.selection().len() == 1 => self.dock.rename(&self.editor),
                Some(Action::Rename | Action::Level(crate::editor::level::LevelAction::RenameAll)) => {
                    self.dialogs.rename = Some(super::dialogs::rename::BatchRename::open());
                }
                Some(Action::Window(WindowAction::Palette)) => self.palette.open(),
                Some(Action::Window(WindowAction::KeyList)) => self.dialogs.key_list = true,
                Some(Action::Window(WindowAction::ResetLayout)) => self.dock.reset(),

                Some(Action::Window(WindowAction::InspectMove)) => {
                    self.dock.reveal(crate::editor::Panel::Move)
                }
                Some(Action::Window(WindowAction::SwitchTheme)) => {
                    ctx.set_theme(egui::Theme::from_dark_mode(ctx.theme() == egui::Theme::Light));
                }
                _ => {}
            }
        }
    }

    fn update_window(&mut self, ctx: &Context) {
        let document = self.editor.document();
        let title = format!("{}{} - Rigyard", document.title(), if document.is_unsaved() { "*" } else { "" });
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if self.editor.is_quitting() {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        } else if ctx.input(|input| input.viewport().close_requested()) {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        }
    }
}

fn read_window_events(ctx: &Context, cx: &mut Cx) {
    let dropped: Vec<_> =
        ctx.input(|input| input.raw.dropped_files.iter().map(|it| it.path().to_owned()).collect());
    if !dropped.is_empty() && cx.editor.prompt().is_none() {
        cx.send(Intent::Dropped(dropped));
    }
    if ctx.input(|input| input.viewport().close_requested()) && !cx.editor.is_quitting() {
        cx.send(Action::Quit);
    }
}

fn recall<T: serde::de::DeserializeOwned>(storage: Option<&dyn eframe::Storage>, key: &str) -> Option<T> {
    eframe::get_value(storage?, key)
}

impl eframe::App for App {
    /// This is all that runs while the window is minimised, and it can be closed from the taskbar then.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        if !ctx.input(|input| input.viewport().close_requested()) || self.editor.is_quitting() {
            return;
        }
        self.editor.apply(Action::Quit);
        if !self.editor.is_quitting() {
            let show = [ViewportCommand::Minimized(false), ViewportCommand::Focus];
            [ViewportCommand::CancelClose].into_iter().chain(show).for_each(|it| ctx.send_viewport_cmd(it));
            ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.dialogs.owned.get_or_insert_with(|| rfd::AsyncFileDialog::new().set_parent(frame));
        self.is_light = ui.ctx().theme() == egui::Theme::Light;
        self.show(ui);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, "layouts", self.dock.layouts());
        eframe::set_value(storage, "view", self.editor.view());
        eframe::set_value(storage, "recent", &self.editor.recent());
        eframe::set_value(storage, "light", &self.is_light);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.dock.panels.viewport.release_gpu();
    }
}
