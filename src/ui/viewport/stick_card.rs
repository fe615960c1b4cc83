//! The card of stick-mesh mode: its tools, their settings, and what can be done to the selected points.

use egui::{Align, Layout, Ui};

use super::picture::sticks::{full_strain, shade};
use crate::editor::softs::{Brush, Mark, SoftAction, StickMesh, StickTool};
use crate::editor::{Action, Intent, Overlay, Tool};
use crate::parts::Level;
use crate::parts::quantity::Quantity;
use crate::ui::widgets::number::{self, Change, Number};
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons, menus};
use crate::wording::counted;

const WIDTH: f32 = 272.0;
const RADIUS: Quantity = Quantity { unit: "px", min: 4.0, max: 300.0, step: 0.5 };
const STRENGTH: Quantity = Quantity { unit: "", min: 0.01, max: 1.0, step: 0.005 };
const PAINT: Quantity = Quantity { unit: "×", min: 1e-4, max: 1e4, step: 0.05 };
const DISTANCE: Quantity = Quantity { unit: "m", min: 0.0, max: 1e6, step: 0.002 };
const LENGTH: Quantity = Quantity { unit: "×", min: 0.0, max: 10.0, step: 0.002 };

/// Draws nothing outside the mode.
pub(crate) fn show(ui: &mut Ui, cx: &mut Cx) {
    let Some(mesh) = cx.editor.stick_mesh() else { return };
    cx.colours.card().show(ui, |ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        ui.horizontal(|ui| {
            ui.strong(mesh.tool.text().0);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                menus::add(ui, cx, Action::Soft(SoftAction::StickMode), egui::Button::new("Done"));
            });
        });
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x = 4.0;
            StickTool::ALL
                .into_iter()
                .for_each(|it| _ = menus::icon_button(ui, cx, Action::Use(Tool::Sticks(it))));
        });
        let mut view = cx.editor.view().clone();
        settings(ui, cx, &mesh, &mut view.brush);
        if view != *cx.editor.view() {
            cx.send(Intent::SetView(view));
        }
        if !mesh.selected.is_empty() {
            ui.separator();
            selection(ui, cx, &mesh);
        }
    });
}

/// Of a worn cloth, in metres. Never zero, as shares are worked out from it.
fn greatest_distance(mesh: &StickMesh) -> f32 {
    mesh.shape.soft_mesh.recipe.settings.worn.as_ref().map_or(1.0, |worn| worn.max_distance.max(1e-6))
}

fn settings(ui: &mut Ui, cx: &Cx, mesh: &StickMesh, brush: &mut Brush) {
    let mut row = |label: &str, help: &str, value: &mut f32, quantity| {
        let name = format!("Brush {}", label.to_lowercase());
        let field = |ui: &mut Ui| number::clamped(ui, &name, *value, quantity, ui.available_width());
        *value = fields::labelled(ui, label, help, 0.0, field).0.unwrap_or(*value);
    };
    if mesh.tool.is_brush() {
        row("Radius", "The size of the brush in the picture.", &mut brush.radius, RADIUS);
    }
    if mesh.tool == StickTool::Distance {
        let greatest = greatest_distance(mesh);
        let mut metres = brush.distance * greatest;
        let help =
            "How far a point may stray from its skinned place. Max distance, in the inspector, scales all.";
        row("Distance", help, &mut metres, Quantity { max: greatest, ..DISTANCE });
        if metres != brush.distance * greatest {
            brush.distance = metres / greatest;
        }
        row(
            "Strength",
            "How much of the way to the distance one stroke goes.",
            &mut brush.strength,
            STRENGTH,
        );
    } else if let StickTool::Stiffness | StickTool::Mass = mesh.tool {
        let factor = if mesh.tool == StickTool::Mass { &mut brush.mass } else { &mut brush.stiffness };
        row(
            "Factor",
            "What it paints. Above 1 is more than the rest of the body, and below 1 less.",
            factor,
            PAINT,
        );
        row("Strength", "How much of the way to the factor one stroke goes.", &mut brush.strength, STRENGTH);
    } else if mesh.tool == StickTool::Pin || !mesh.selected.is_empty() {
        let help = "The world, a body or a bone. Any of them can be dropped here from the outliner.";
        let field = |ui: &mut Ui| fields::object(ui, cx, "Pin to", "pinned_to", brush.holder);
        brush.holder = fields::labelled(ui, "Pin to", help, 0.0, field).0.unwrap_or(brush.holder);
    }
    if !mesh.tool.is_brush() {
        ui.checkbox(&mut brush.inner_sticks, "Show bend and bracing sticks");
    }
}

fn selection(ui: &mut Ui, cx: &mut Cx, mesh: &StickMesh) {
    let Ok(cooked_mesh) = mesh.shape.soft_mesh.cooked() else { return };
    let marks = &cooked_mesh.marks;
    let lengths: Vec<_> =
        mesh.selected_sticks().map(|ends| marks.lengths.get(&ends).copied().unwrap_or(1.0)).collect();
    let counts = [counted(mesh.selected.len(), "point", "points"), counted(lengths.len(), "stick", "sticks")];
    widgets::note(ui, format!("{} and {} selected", counts[0], counts[1]));
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 5.0;
        for action in SoftAction::ON_POINTS.map(Action::Soft) {
            menus::text_button(ui, cx, action).accessible_name(action.entry().label);
        }
    });
    if cooked_mesh.worn.is_some() {
        menus::text_button(ui, cx, Action::Soft(SoftAction::Loosen));
    }
    let factors = |levels: &std::collections::BTreeMap<u32, Level>| {
        let factor = |point| levels.get(point).map_or(1.0, |level| crate::parts::two_figures(level.factor()));
        mesh.selected.iter().map(factor).collect::<Vec<_>>()
    };
    let mut row =
        |label: &str, help: &str, values: Vec<f32>, quantity: Quantity, mark: &dyn Fn(f32) -> Mark| {
            let Some(&value) = values.first() else { return };
            let (name, mixed) =
                (&format!("Selected {}", label.to_lowercase()), values.iter().any(|&it| it != value));
            let number = Number { value, quantity, name, mixed, shows_unit: true };
            let change =
                fields::labelled(ui, label, help, 0.0, |ui| number.show(ui, ui.available_width()).1).0;
            let edit = |new: f32| {
                cx.editor.marked(mark(new.clamp(quantity.min, quantity.max))).filter(|_| new.is_finite())
            };
            cx.intents.extend(match change {
                Some(Change::Dragged(new)) => edit(new).map(Intent::Preview),
                Some(Change::Set(new)) => edit(new).map(Intent::Edit),
                None => None,
            });
        };
    if cooked_mesh.worn.is_some() {
        let greatest = greatest_distance(mesh);
        let metres =
            mesh.selected.iter().map(|it| marks.distance.get(it).map_or(0.0, |share| share * greatest));
        let (help, range) = ("How far they may stray from the skin.", Quantity { max: greatest, ..DISTANCE });
        row("Distance", help, metres.collect(), range, &|metres| Mark::Distance(metres / greatest));
    }
    row(
        "Stiffness",
        "Multiplies the stiffness of their sticks.",
        factors(&marks.stiffness),
        PAINT,
        &Mark::Stiffness,
    );
    row("Mass", "Multiplies their share of the body's mass.", factors(&marks.mass), PAINT, &Mark::Mass);
    row(
        "Rest length",
        "Below 1 the sticks between them gather; above, they ruffle.",
        lengths,
        LENGTH,
        &Mark::Length,
    );
}

/// The key to the colours of strain, while that overlay is on.
pub(crate) fn strain_key(ui: &mut Ui, cx: &Cx) {
    let scene = cx.editor.scene();
    let soft = cx.editor.selected_soft().and_then(|it| scene.soft(it)).or(scene.def.soft_bodies.first());
    let Some(soft) = soft.filter(|_| cx.editor.view().shows(Overlay::Strain)) else { return };
    let percent = number::short(full_strain(soft.settings()) * 100.0);
    cx.colours.card().show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(format!("Strain of {}", scene.name(soft.object)));
            for (share, text) in
                [(-1.0, format!("−{percent}%")), (0.0, "0".to_owned()), (1.0, format!("+{percent}%"))]
            {
                ui.label(icons::text(icons::ICON_CIRCLE).size(11.0).color(shade(cx, share)));
                ui.label(text);
            }
        });
    });
}
