//! The project's rules, a line each.

use egui::{Align, Id, Layout, ScrollArea, Ui, vec2};

use crate::editor::actions::fit_text;
use crate::editor::collision::CollisionAction;
use crate::editor::{Action, Edit, Intent};
use crate::parts::quantity::SIZE;
use crate::parts::{FitKind, FitSettings};
use crate::project::{CollisionRule, RuleCollision};
use crate::ui::theme::ROW;
use crate::ui::widgets::fields::choose;
use crate::ui::widgets::number::{self, Change, Number};
use crate::ui::{Cx, icons, menus, widgets};

/// Each title, its help and its share of the width.
const COLUMNS: [(&str, &str, f32); 8] = [
    (
        "Name",
        "A pattern for the node's name: * stands for any letters, and ? for one. With a / it is for its path",
        1.5,
    ),
    (
        "Source material",
        "A pattern for its material in the file. With no collision, only those faces are left out",
        1.4,
    ),
    ("Under (m)", "Only nodes whose longest side is less than this", 0.9),
    ("Over (m)", "Only nodes whose longest side is more than this", 0.9),
    ("Collision", "What it gets. For each column, the first rule that says something wins", 1.5),
    ("Within (m)", "The tolerance of its fit, in place of the level's", 0.95),
    ("Material", "Its friction and bounce", 1.2),
    ("Layer", "What it can touch", 1.2),
];
/// For the count of nodes, and the buttons.
const END_WIDTH: f32 = 100.0;
const GAP: f32 = 4.0;
const UNSET: &str = "—";

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    let scene = cx.editor.scene();
    let total: f32 = COLUMNS.iter().map(|column| column.2).sum();
    let room = (ui.available_width() - END_WIDTH - GAP * 10.0).max(400.0);
    let widths = COLUMNS.map(|column| (room * column.2 / total).floor());
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, 3.0);
        if scene.project.rules.is_empty() {
            widgets::note(ui, "A rule gives glTF nodes no collision, or a fit, a material and a layer. It applies again to each new export, and a hand edit wins over it.");
        } else {
            ui.horizontal(|ui| {
                for ((title, help, _), width) in COLUMNS.into_iter().zip(widths) {
                    cell(ui, width, |ui| ui.add(egui::Label::new(egui::RichText::new(title).weak()).truncate()).on_hover_text(help));
                }
            });
        }
        for at in 0..scene.project.rules.len() {
            ui.push_id(at, |ui| ui.horizontal(|ui| line(ui, cx, at, widths)));
        }
        ui.horizontal(|ui| {
            menus::text_button(ui, cx, Action::Collision(CollisionAction::AddRule));
            level_fit(ui, cx);
        });
    });
}

fn cell<T>(ui: &mut Ui, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let (rect, _) = ui.allocate_exact_size(vec2(width, ROW), egui::Sense::hover());
    add(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}

/// A length that may be left empty.
fn length(ui: &mut Ui, cx: &mut Cx, name: &str, at: usize, old: Option<f32>) -> Option<f32> {
    let text = old.map(|it| it.to_string()).unwrap_or_default();
    match widgets::name_field(
        ui,
        Id::unique(("rule", name, at)),
        &text,
        &format!("{name} of rule {}", at + 1),
    ) {
        None => old,
        Some(text) if text.is_empty() => None,
        Some(text) => number::parse(&text, "m").map(|it| it as f32).or_else(|| {
            cx.send(Intent::Complain(format!("{text:?} is no number of metres")));
            old
        }),
    }
}

fn collision_name(collision: Option<RuleCollision>) -> (&'static str, &'static str) {
    match collision {
        None => (UNSET, "Leaves it to the later rules"),
        Some(RuleCollision::Off) => ("None", "Things pass through it"),
        Some(RuleCollision::AsInFile) => {
            ("As in the file", "Most often the drawn triangles. No level fit changes it")
        }
        Some(RuleCollision::Fit(kind)) => fit_text(kind),
    }
}

fn named<T: Clone + PartialEq + ToString>(
    ui: &mut Ui,
    name: &str,
    chosen: &mut Option<T>,
    all: impl Iterator<Item = T>,
) {
    let label = |it: &Option<T>| it.as_ref().map_or(UNSET.to_owned(), T::to_string);
    let options = std::iter::once(None).chain(all.map(Some)).map(|it| (label(&it), "", it));
    if let Some(new) = choose(ui, name, label(chosen), chosen, options) {
        *chosen = new;
    }
}

fn line(ui: &mut Ui, cx: &mut Cx, at: usize, widths: [f32; 8]) {
    let scene = cx.editor.scene();
    let (project, mut rules) = (&scene.project, scene.project.rules.clone());
    let CollisionRule {
        name,
        source_material,
        smaller_than,
        larger_than,
        collision,
        tolerance,
        material,
        layer,
    } = &mut rules[at];
    let label = |column: &str| format!("{column} of rule {}", at + 1);
    for (column, text) in [name, source_material].into_iter().enumerate() {
        let field = |ui: &mut Ui| {
            widgets::name_field(ui, Id::unique(("rule", column, at)), text, &label(COLUMNS[column].0))
        };
        *text = cell(ui, widths[column], field).unwrap_or(text.clone());
    }
    *smaller_than = cell(ui, widths[2], |ui| length(ui, cx, "Under", at, *smaller_than));
    *larger_than = cell(ui, widths[3], |ui| length(ui, cx, "Over", at, *larger_than));
    cell(ui, widths[4], |ui| {
        use FitKind::*;
        let fits = [Best, Box, Sphere, Capsule, Cylinder, Hull, Compound, Decomposition, Simplified]
            .map(RuleCollision::Fit);
        let all =
            [None, Some(RuleCollision::Off), Some(RuleCollision::AsInFile)].into_iter().chain(fits.map(Some));
        let options = all.map(|it| (collision_name(it).0.to_owned(), collision_name(it).1, it));
        *collision =
            choose(ui, &label("Collision"), collision_name(*collision).0.to_owned(), collision, options)
                .unwrap_or(*collision);
    });
    *tolerance = cell(ui, widths[5], |ui| length(ui, cx, "Tolerance", at, *tolerance));
    cell(ui, widths[6], |ui| {
        named(ui, &label("Material"), material, project.materials.iter().map(|it| it.name.clone()))
    });
    cell(ui, widths[7], |ui| {
        named(ui, &label("Layer"), layer, project.layers.iter().map(|it| it.name.clone()))
    });

    let meets = |node: &&crate::sim::SceneNode| {
        node.origin
            .as_ref()
            .and_then(|it| it.ruling.as_ref())
            .is_some_and(|ruling| ruling.rules.contains(&at))
    };
    let met = scene.nodes.iter().filter(meets).map(|node| node.object.id);
    let count = egui::Button::new(met.clone().count().to_string()).min_size(vec2(46.0, ROW));
    if ui.add(count).on_hover_text("The nodes that it meets. Click to select them").clicked() {
        cx.send(Intent::Select(met.collect()));
    }
    if widgets::small_icon(ui, icons::ICON_EXPAND_LESS, &format!("Move rule {} up", at + 1)).clicked() {
        rules.swap(at, at.saturating_sub(1));
    }
    if widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Remove rule {}", at + 1)).clicked() {
        rules.remove(at);
    }
    if rules != project.rules {
        cx.send(Edit::SetRules(rules));
    }
}

/// The last rule, which stands for all the nodes that no other speaks of.
fn level_fit(ui: &mut Ui, cx: &mut Cx) {
    let fit = &cx.editor.scene().project.level_fit;
    let mut is_on = fit.is_some();
    if ui.checkbox(&mut is_on, "All the rest get their best fit").changed() {
        cx.send(match is_on {
            true => Intent::Do(Action::Collision(CollisionAction::FitLevel)),
            false => Edit::SetLevelFit(None).into(),
        });
    }
    let Some(fit) = fit else { return };
    ui.weak("within");
    let field = Number {
        value: fit.tolerance,
        quantity: SIZE,
        name: "Level tolerance",
        mixed: false,
        shows_unit: true,
    };
    match field
        .show(ui, 70.0)
        .1
        .map(|it| it.map(|tolerance| Edit::SetLevelFit(Some(FitSettings { tolerance, ..fit.clone() }))))
    {
        Some(Change::Dragged(edit)) => cx.send(Intent::Preview(edit)),
        Some(Change::Set(edit)) => cx.send(edit),
        None => {}
    }
}
