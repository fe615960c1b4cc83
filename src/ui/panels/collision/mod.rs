//! Every collider with its cost and its fit, and the rules that give the art its collision.

mod rules;

use std::cmp::Ordering;
use std::sync::Arc;

use egui::{Align, Button, Layout, RichText, Ui};

use crate::analysis::fit::listing::ListedCollider;
use crate::analysis::fit::pieces;
use crate::editor::collision::{self, CollisionAction, Shaping, ShapingTool};
use crate::editor::{Action, Intent};
use crate::parts::quantity::Quantity;
use crate::sim::Scene;
use crate::ui::widgets::number::{Change, Number};
use crate::ui::widgets::table::{self, Column, Line};
use crate::ui::{Cx, icons, menus, widgets};
use crate::wording::counted;

const COLUMNS: [Column; 6] = [
    Column::text("Object", 3.0),
    Column::text("Shape", 1.6),
    Column::text("Set by", 1.4),
    Column::number("Triangles", 1.4),
    Column::number("Gap", 1.3),
    Column::number("Overhang", 1.4),
];
const BUDGET: Quantity = Quantity { unit: "", min: 0.0, max: 1e8, step: 20.0 };

pub(crate) struct CollisionPanel {
    pub shows_rules: bool,
    /// The column that the list is sorted by, and whether it is the other way round.
    order: (usize, bool),
    sorted: Option<Sorted>,
}

struct Sorted {
    list: Arc<[ListedCollider]>,
    order: (usize, bool),
    places: Vec<usize>,
    triangles: usize,
}

impl Default for CollisionPanel {
    fn default() -> Self {
        Self { shows_rules: false, order: (3, false), sorted: None }
    }
}

/// Where an object's colliders come from.
fn set_by(scene: &Scene, row: &ListedCollider) -> String {
    let Some(node) = scene.node(row.object) else { return String::new() };
    match (node.ruling(), &node.origin) {
        (Some(ruling), _) if !ruling.rules.is_empty() => format!("Rule {}", ruling.rules[0] + 1),
        (Some(ruling), _) if ruling.request.is_some() => "Level fit".to_owned(),
        (_, Some(origin)) if origin.base.parts == node.object.parts => "File".to_owned(),
        _ => "Hand".to_owned(),
    }
}

/// Names go from A, and numbers from the greatest.
fn compared(scene: &Scene, column: usize, a: &ListedCollider, b: &ListedCollider) -> Ordering {
    let errors = |it: &ListedCollider| it.error.map_or([-1.0; 2], |error| [error.gap, error.overhang]);
    match column {
        0 => scene.name(a.object).cmp(scene.name(b.object)),
        1 => a.shape.cmp(b.shape),
        2 => set_by(scene, a).cmp(&set_by(scene, b)),
        3 => b.triangles.cmp(&a.triangles),
        _ => errors(b)[column - 4].total_cmp(&errors(a)[column - 4]),
    }
}

impl CollisionPanel {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let scene = cx.editor.scene();
        if let Some(list) = cx.editor.listed_colliders()
            && !self.sorted.as_ref().is_some_and(|it| Arc::ptr_eq(&it.list, list) && it.order == self.order)
        {
            let (mut places, (column, is_reversed)) = (Vec::from_iter(0..list.len()), self.order);
            places.sort_by(|&a, &b| {
                let order = compared(scene, column, &list[a], &list[b]);
                if is_reversed { order.reverse() } else { order }
            });
            let triangles = list.iter().map(|row| row.triangles).sum();
            self.sorted = Some(Sorted { list: list.clone(), order: self.order, places, triangles });
        }
        ui.horizontal(|ui| {
            let rules = format!("Rules ({})", scene.project.rules.len());
            for (shows_rules, label) in [(false, "Colliders"), (true, &*rules)] {
                if widgets::chip(ui, self.shows_rules == shows_rules, label).clicked() {
                    self.shows_rules = shows_rules;
                }
            }
            menus::text_button(ui, cx, Action::Collision(CollisionAction::FitLevel));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.totals(ui, cx));
        });
        if self.shows_rules { rules::show(ui, cx) } else { self.list(ui, cx) }
    }

    fn totals(&self, ui: &mut Ui, cx: &mut Cx) {
        let (scene, Some(sorted)) = (cx.editor.scene(), &self.sorted) else { return };
        let budget = collision::budget(&scene.project);
        if let Some(most) = budget {
            if widgets::small_icon(ui, icons::ICON_CLOSE, "Remove the budget").clicked() {
                cx.send(collision::set_budget(scene, None));
            }
            let field = Number {
                value: most as f32,
                quantity: BUDGET,
                name: "Triangle budget",
                mixed: false,
                shows_unit: false,
            };
            match field
                .show(ui, 70.0)
                .1
                .map(|it| it.map(|most| collision::set_budget(scene, Some(most as usize))))
            {
                Some(Change::Dragged(edit)) => cx.send(Intent::Preview(edit)),
                Some(Change::Set(edit)) => cx.send(edit),
                None => {}
            }
            ui.weak("of");
        } else if ui
            .add(Button::new("Set a budget"))
            .on_hover_text("Adds a check that fails when there are more triangles")
            .clicked()
        {
            cx.send(collision::set_budget(
                scene,
                Some(widgets::round_step(sorted.triangles.max(1000) as f64) as usize),
            ));
        }
        let ink = if budget.is_some_and(|most| sorted.triangles > most) {
            cx.colours.problem
        } else {
            cx.colours.strong
        };
        ui.label(RichText::new(counted(sorted.triangles, "triangle", "triangles")).color(ink));
        ui.add(
            egui::Label::new(RichText::new(counted(sorted.list.len(), "collider ·", "colliders ·")).weak())
                .truncate(),
        );
    }

    fn list(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (editor, colours, scene) = (cx.editor, cx.colours, cx.editor.scene());
        let Some(Sorted { list, places, .. }) =
            self.sorted.as_ref().filter(|_| editor.listed_colliders().is_some())
        else {
            return widgets::empty(ui, icons::ICON_FIT_SCREEN, "Measuring the colliders…");
        };
        if list.is_empty() {
            return widgets::empty(
                ui,
                icons::ICON_FIT_SCREEN,
                "Nothing collides. Open a glTF level, or use the Add menu.",
            );
        }
        let tolerance = scene.project.level_fit.as_ref().unwrap_or(editor.fit_settings()).tolerance;
        let selected: std::collections::HashSet<_> = editor.selection().iter().collect();
        let line = |at: usize| {
            let row = &list[places[at]];
            let is_one_of_many =
                scene.node(row.object).is_some_and(|it| it.object.colliders().nth(1).is_some());
            let name = scene.name(row.object).to_owned()
                + &if is_one_of_many { format!(" · {}", row.nth + 1) } else { String::new() };
            let [gap, overhang] = row.error.map_or([const { String::new() }; 2], |it| {
                [it.gap, it.overhang].map(|metres| format!("{:.1} cm", metres * 100.0))
            });
            let tint = match row.error {
                _ if row.is_trigger => colours.trigger,
                Some(it) if it.gap.max(it.overhang) > tolerance * 1.05 => colours.warning,
                _ => colours.of_body(&scene.def, scene.node(row.object).and_then(|node| node.body)),
            };
            let cells =
                [name, row.shape.to_owned(), set_by(scene, row), row.triangles.to_string(), gap, overhang];
            Line { cells, tint, highlighted: selected.contains(&row.object) }
        };
        if let Some(column) = table::sorting(ui, &COLUMNS, self.order) {
            self.order = (column, self.order == (column, false));
        }
        let current = editor
            .sole_selection()
            .and_then(|node| places.iter().position(|&at| list[at].object == node.object.id));
        for (at, response) in table::rows(ui, &COLUMNS, places.len(), current, line) {
            let row = &list[places[at]];
            if response.clicked() {
                cx.click(row.object, ui.input(|input| input.modifiers.command || input.modifiers.shift));
            }
            if let Some(node) = scene.node(row.object).filter(|_| response.double_clicked()) {
                let picked =
                    pieces::of(&node.object).into_iter().enumerate().filter(|(_, piece)| piece.0 == row.nth);
                let pieces = picked.map(|(at, _)| at).collect();
                cx.send(Action::Frame);
                cx.send(Intent::Shape(Shaping { pieces, ..Shaping::of(row.object, ShapingTool::Pieces) }));
            }
        }
    }
}
