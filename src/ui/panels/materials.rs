//! The project's materials.

use egui::{Button, Id, ScrollArea, Ui};

use super::swatches::{colour_by, swatch_row};
use crate::editor::{Colouring, Edit, Target, edit};
use crate::parts::{Colour, Material, MaterialName};
use crate::ui::widgets::{self, fields, number};
use crate::ui::{Cx, icons};

#[derive(Default)]
pub(crate) struct Materials {
    /// By its place in the list, which a new name does not change.
    open: Option<usize>,
}

impl Materials {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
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
