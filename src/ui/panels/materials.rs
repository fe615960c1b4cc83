//! The project's materials, and what each pair of them comes to.

use egui::{Align, Button, Color32, Grid, Id, Response, RichText, ScrollArea, Sense, Ui, vec2};

use crate::editor::{Action, Colouring, Edit, Target, edit};
use crate::parts::field::Choice;
use crate::parts::{Colour, Material, MaterialName};
use crate::ui::theme::{self, ROW};
use crate::ui::widgets::{self, fields, number};
use crate::ui::{Cx, icons, menus};

#[derive(Default)]
pub struct Materials {
    /// By its place in the list, which a new name does not change.
    open: Option<usize>,
}

/// A row of a list of named, coloured things.
pub(super) fn swatch_row(
    ui: &mut Ui,
    cx: &Cx,
    name: &str,
    colour: Colour,
    aside: &str,
    open: bool,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click_and_drag());
    let fill = if open {
        cx.colours.accent_fill
    } else if response.hovered() {
        cx.colours.raised
    } else {
        Color32::TRANSPARENT
    };
    ui.painter().rect_filled(rect, 3, fill);
    ui.painter().circle_filled(rect.left_center() + vec2(11.0, 0.0), 5.5, theme::srgb(colour));
    let split = rect.right() - 70.0;
    widgets::paint_text(
        ui.painter(),
        rect.with_min_x(rect.left() + 24.0).with_max_x(split),
        Align::Min,
        name,
        cx.colours.text,
    );
    widgets::paint_text(
        ui.painter(),
        rect.with_min_x(split - 10.0).shrink2(vec2(5.0, 0.0)),
        Align::Max,
        aside,
        cx.colours.weak,
    );
    response
}

/// The switch that colours the level by one thing.
pub(super) fn colour_by(ui: &mut Ui, cx: &mut Cx, colouring: Colouring) {
    let on = cx.editor.view().colouring == colouring;
    let action = Action::Colour(if on { Colouring::Look } else { colouring });
    menus::add(ui, cx, action, Button::selectable(on, "Colour the level"));
}

impl Materials {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let project = &cx.editor.scene().project;
        ui.horizontal(|ui| {
            let menu = ui.menu_button((icons::text(icons::ICON_ADD), "New"), |ui| {
                let blank = Material {
                    colour: Colour::nth(project.materials.len()),
                    ..Material::named("Material".into())
                };
                for material in Material::presets().into_iter().chain([blank]) {
                    if ui.button(&*material.name.0).clicked() {
                        let name = edit::free_name(&material.name.0, |name| {
                            project.material(&name.into()).is_some()
                        });
                        cx.send(Edit::AddMaterial(Material { name: name.as_str().into(), ..material }));
                        self.open = Some(project.materials.len());
                    }
                }
            });
            menu.response.accessible_name("New material");
            colour_by(ui, cx, Colouring::Material);
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, material) in project.materials.iter().enumerate() {
                let [friction, bounce] = [material.dynamic_friction, material.bounce].map(number::short);
                let open = self.open == Some(index);
                let row = swatch_row(
                    ui,
                    cx,
                    &material.name.0,
                    material.colour,
                    &format!("{friction} · {bounce}"),
                    open,
                );
                row.widget_info(|| {
                    egui::WidgetInfo::labeled(
                        egui::accesskit::Role::Button,
                        true,
                        format!("{} material", material.name),
                    )
                });
                row.dnd_set_drag_payload(material.name.clone());
                let tip = format!(
                    "Friction {friction}, bounce {bounce}.\nDrag it onto an object, or click to edit it."
                );
                if row.on_hover_text(tip).clicked() {
                    self.open = (!open).then_some(index);
                }
                if open {
                    ui.push_id(index, |ui| details(ui, cx, material));
                }
            }
        });
        if let Some(name) = egui::DragAndDrop::payload::<MaterialName>(ui.ctx()) {
            let tip = egui::Tooltip::always_open(
                ui.ctx().clone(),
                ui.layer_id(),
                Id::unique("dragged material"),
                egui::PopupAnchor::Pointer,
            );
            tip.gap(14.0).show(|ui| ui.add(egui::Label::new(&*name.0).extend()));
        }
    }
}

fn details(ui: &mut Ui, cx: &mut Cx, material: &Material) {
    let name = &material.name;
    let is_default = *name == MaterialName::default();
    ui.spacing_mut().item_spacing.y = 3.0;
    if !is_default {
        let field =
            |ui: &mut Ui| widgets::name_field(ui, Id::unique(("material", name)), &name.0, "Material name");
        if let Some(new) = fields::labelled(ui, "Name", "", 0.0, field).0 {
            cx.send(Edit::RenameMaterial { from: name.clone(), to: new.as_str().into() });
        }
    }
    fields::section(ui, cx, [material], &Target::Material(name.clone()));
    ui.horizontal(|ui| {
        let objects = cx.editor.selection().to_vec();
        let assign = ui.add_enabled(!objects.is_empty(), Button::new("Put on selection"));
        if assign.on_disabled_hover_text("Select something first").clicked() {
            cx.send(Edit::AssignMaterial { objects, material: name.clone() });
        }
        if !is_default && ui.button("Remove").on_hover_text("What has it gets the default material").clicked()
        {
            cx.send(Edit::RemoveMaterial(name.clone()));
        }
    });
    ui.add_space(4.0);
}

pub fn material_pairs(ui: &mut Ui, cx: &mut Cx) {
    let project = &cx.editor.scene().project;
    let priority = project.settings.combine_priority;
    widgets::note(
        ui,
        format!(
            "Static / dynamic friction, then bounce, under the {} priority of the World settings.",
            priority.chosen_name()
        ),
    );
    let title = |ui: &mut Ui, material: &Material| {
        ui.horizontal(|ui| {
            ui.label(icons::text(icons::ICON_CIRCLE).size(11.0).color(theme::srgb(material.colour)));
            ui.strong(&*material.name.0);
        });
    };
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        Grid::new("pairs").striped(true).spacing([22.0, 0.0]).show(ui, |ui| {
            ui.label("");
            project.materials.iter().for_each(|material| title(ui, material));
            ui.end_row();
            for a in &project.materials {
                title(ui, a);
                for b in &project.materials {
                    let pair = a.paired(b, priority);
                    let [rest, slide, bounce] = [pair.static_friction, pair.dynamic_friction, pair.bounce].map(number::short);
                    let friction = priority.winner(a.friction_combine, b.friction_combine).chosen_name();
                    let bouncing = priority.winner(a.bounce_combine, b.bounce_combine).chosen_name();
                    let slope = pair.static_friction.atan().to_degrees();
                    ui.label(RichText::new(format!("{rest} / {slide} · {bounce}"))).on_hover_text(format!(
                        "{} on {}\nFriction: {friction}. It holds on slopes up to {slope:.0}°.\nBounce: {bouncing}.",
                        a.name, b.name
                    ));
                }
                ui.end_row();
            }
        });
    });
}
