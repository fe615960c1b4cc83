//! The project's layers, and the matrix of which collide.

use egui::{Button, Grid, Id, ScrollArea, Ui};

use super::swatches::{colour_by, swatch_row};
use crate::editor::{Colouring, Edit, Target, edit};
use crate::parts::{Layer, LayerName};
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons};
use crate::wording::counted;

#[derive(Default)]
pub(crate) struct Layers {
    open: Option<usize>,
}

impl Layers {
    pub(crate) fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let scene = cx.editor.scene();
        let layers = &scene.project.layers;
        ui.horizontal(|ui| {
            let new =
                ui.add_enabled(layers.len() < Layer::MAX, Button::new((icons::text(icons::ICON_ADD), "New")));
            if new
                .accessible_name("New layer")
                .on_disabled_hover_text("A project has at most 32 layers")
                .clicked()
            {
                let name = edit::free_name("Layer", |name| scene.project.layer(&name.into()).is_some());
                cx.send(Edit::AddLayer(name.as_str().into()));
                self.open = Some(layers.len());
            }
            colour_by(ui, cx, Colouring::Layer);
        });
        let width = ui.available_width();
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(width);
            ui.spacing_mut().item_spacing.y = 1.0;
            matrix(ui, cx, layers);
            ui.separator();
            for (index, layer) in layers.iter().enumerate() {
                let count = scene.def.colliders.iter().filter(|it| usize::from(it.layer) == index).count();
                let open = self.open == Some(index);
                let row = swatch_row(ui, cx, &layer.name.0, layer.colour, &count.to_string(), open);
                row.widget_info(|| {
                    egui::WidgetInfo::labeled(
                        egui::accesskit::Role::Button,
                        true,
                        format!("{} layer", layer.name),
                    )
                });
                if row.on_hover_text(counted(count, "collider", "colliders")).clicked() {
                    self.open = (!open).then_some(index);
                }
                if open {
                    ui.push_id(index, |ui| details(ui, cx, layer));
                }
            }
        });
    }
}

/// Columns are numbered, as names would not fit above them.
fn matrix(ui: &mut Ui, cx: &mut Cx, layers: &[Layer]) {
    Grid::new("matrix").min_col_width(16.0).min_row_height(18.0).spacing([2.0, 0.0]).show(ui, |ui| {
        ui.spacing_mut().interact_size = egui::vec2(16.0, 18.0);
        ui.weak("Collides with  ");
        for (index, layer) in layers.iter().enumerate() {
            ui.label(format!(" {}", index + 1)).on_hover_text(&*layer.name.0);
        }
        ui.end_row();
        for (index, a) in layers.iter().enumerate() {
            ui.label(format!("{}  {}  ", index + 1, a.name));
            for b in &layers[..=index] {
                let (mut meet, name) = (a.meets(b), format!("{} with {}", a.name, b.name));
                if ui
                    .add(egui::Checkbox::without_text(&mut meet))
                    .accessible_name(&name)
                    .on_hover_text(name)
                    .changed()
                {
                    cx.send(Edit::SetLayersMeet { layers: [a.name.clone(), b.name.clone()], meet });
                }
            }
            ui.end_row();
        }
    });
}

fn details(ui: &mut Ui, cx: &mut Cx, layer: &Layer) {
    let name = &layer.name;
    let is_default = *name == LayerName::default();
    ui.spacing_mut().item_spacing.y = 3.0;
    if !is_default {
        let field = |ui: &mut Ui| widgets::name_field(ui, Id::unique(("layer", name)), &name.0, "Layer name");
        if let Some(new) = fields::labelled(ui, "Name", "", 0.0, field).0 {
            cx.send(Edit::RenameLayer { from: name.clone(), to: new.as_str().into() });
        }
    }
    // The matrix shows what it ignores, from both sides.
    fields::some_of(ui, cx, [layer], &Target::Layer(name.clone()), |row| row.name == "colour");
    ui.horizontal(|ui| {
        let objects = cx.editor.selection().to_vec();
        let assign = ui.add_enabled(!objects.is_empty(), Button::new("Put selection on it"));
        if assign.on_disabled_hover_text("Select something first").clicked() {
            cx.send(Edit::AssignLayer { objects, layer: name.clone() });
        }
        if !is_default
            && ui.button("Remove").on_hover_text("What is on it moves to the default layer").clicked()
        {
            cx.send(Edit::RemoveLayer(name.clone()));
        }
    });
    ui.add_space(4.0);
}
