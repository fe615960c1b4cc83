//! What each pair of materials comes to.

use egui::{Grid, RichText, ScrollArea, Ui};

use crate::parts::Material;
use crate::parts::field::Choice;
use crate::ui::widgets::{self, number};
use crate::ui::{Cx, icons, theme};

pub(crate) fn material_pairs(ui: &mut Ui, cx: &mut Cx) {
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
