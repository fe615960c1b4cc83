//! The window: its panels through their labels, and the real thing through a display.

mod audit;
mod exports;
mod files;
mod level;
mod logic;
mod panels;
#[cfg(target_os = "linux")]
mod real;
mod recordings;
mod rigs;
mod scenery;
mod softs;
mod tuning;
mod viewport;
mod walkers;

use std::time::Instant;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use rigyard::editor::{Document, Editor};
use rigyard::examples::EXAMPLES;
use rigyard::project::{Object, Project};
use rigyard::sim::Models;
use rigyard::ui::App;

use crate::editor::{PATIENCE, named};

const SIZE: [f32; 2] = [1440.0, 900.0];

/// The app without a display, worked as a person would.
struct Window(Harness<'static, Option<App>>);

impl Window {
    fn empty() -> Self {
        let frame = |ui: &mut egui::Ui, app: &mut Option<App>| match app {
            Some(app) => {
                // Without the harness's margin, so that all is where a real window has it.
                let whole = ui.ctx().content_rect();
                let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(whole));
                ui.set_clip_rect(whole);
                app.show(ui);
            }
            None => *app = Some(App::new(ui.ctx(), None, None)),
        };
        // The dock's splitters have no names, which the accessibility check would refuse.
        let harness = Harness::builder().with_size(SIZE).with_step_dt(0.04).with_accessibility_check(false);
        let mut window = Self(harness.build_ui_state(frame, None));
        window.settle();
        window
    }

    fn of(project: &Project) -> Self {
        let mut window = Self::empty();
        window.editor_mut().show(Document::new(project.clone(), Models::of(project), None, "Test"));
        window.settle();
        window
    }

    fn playground() -> Self {
        Self::of(&EXAMPLES[0].project())
    }

    fn editor(&self) -> &Editor {
        self.0.state().as_ref().unwrap().editor()
    }

    fn editor_mut(&mut self) -> &mut Editor {
        self.0.state_mut().as_mut().unwrap().editor_mut()
    }

    fn object(&self, name: &str) -> &Object {
        &self.editor().scene().node(named(self.editor(), name)).unwrap().object
    }

    fn wait(&mut self, done: impl Fn(&Editor) -> bool) {
        let start = Instant::now();
        self.0.run_steps(2);
        while !done(self.editor()) {
            assert!(start.elapsed() < PATIENCE, "the window never got there");
            self.0.step();
        }
        self.0.run_steps(2);
    }

    fn settle(&mut self) {
        self.wait(|editor| editor.is_settled() || editor.transport().playing);
    }

    #[track_caller]
    fn rect(&self, label: &str) -> Rect {
        self.0
            .query_all_by_label(label)
            .last()
            .unwrap_or_else(|| panic!("nothing is labelled {label:?}"))
            .rect()
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center(), Modifiers::NONE);
    }

    /// Brings a panel to the front, whether or not the layout has it.
    fn panel(&mut self, name: &str) {
        let tab = format!("{name} tab");
        if self.shows(&tab) {
            return self.click(&tab);
        }
        self.command(&format!("{} panel", if name == "Pairs" { "Material pairs" } else { name }));
        assert!(self.shows(&tab));
    }

    fn click_at(&mut self, at: Pos2, modifiers: Modifiers) {
        self.button(at, true, modifiers);
        self.button(at, false, modifiers);
        self.settle();
    }

    fn right_click_at(&mut self, pos: Pos2) {
        self.0.hover_at(pos);
        self.0.step();
        for pressed in [true, false] {
            let (button, modifiers) = (PointerButton::Secondary, Modifiers::NONE);
            self.0.event(Event::PointerButton { pos, button, pressed, modifiers });
            self.0.step();
        }
        self.settle();
    }

    fn button(&mut self, pos: Pos2, pressed: bool, modifiers: Modifiers) {
        self.0.event_modifiers(Event::PointerMoved(pos), modifiers);
        self.0.event_modifiers(
            Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers },
            modifiers,
        );
        self.0.step();
    }

    /// Presses and moves, and does not let go.
    fn pull(&mut self, from: Pos2, to: Pos2) {
        self.button(from, true, Modifiers::NONE);
        for part in [0.5, 1.0] {
            self.0.hover_at(from.lerp(to, part));
            self.0.run_steps(2);
        }
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pull(from, to);
        self.button(to, false, Modifiers::NONE);
        self.settle();
    }

    fn key(&mut self, key: Key) {
        self.chord(Modifiers::NONE, key);
    }

    fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Types over what is selected, and presses Enter.
    fn enter(&mut self, text: &str) {
        self.0.event(Event::Text(text.to_owned()));
        self.0.step();
        self.key(Key::Enter);
    }

    #[track_caller]
    fn set(&mut self, field: &str, text: &str) {
        self.click(field);
        self.enter(text);
    }

    fn command(&mut self, name: &str) {
        self.chord(Modifiers::COMMAND, Key::K);
        self.enter(name);
    }

    /// The whole pixel at which a point of the world is drawn.
    fn pixel_of(&self, point: Vec3) -> Pos2 {
        let at = self.editor().lens().project(point).unwrap();
        (self.rect("Viewport").min + egui::vec2(at.x, at.y)).round()
    }
}
