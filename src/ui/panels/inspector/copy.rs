//! What a change to a spawned object reaches, and when its copy is in the world.

use egui::{Label, RichText, Ui};

use crate::analysis::copies::Copies;
use crate::editor::Intent;
use crate::sim::SceneNode;
use crate::ui::{Cx, widgets};

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let Some(id) = nodes.iter().map(|node| node.object.id).find(|id| id.is_spawned()) else { return };
    let (project, colours) = (&cx.editor.scene().project, cx.colours);
    let copies = Copies::of(project);
    let Some(copy) = copies.get(id) else { return };
    let prefab = &project.prefabs[copy.prefab].name.0;
    let reach = match copies.count(copy.prefab) {
        _ if nodes.len() > 1 => {
            "A change to a spawned object edits its prefab, and so every copy.".to_owned()
        }
        _ if id.is_spawn_root() => {
            format!("A copy of the prefab {prefab:?}. Moving it moves this spawn alone.")
        }
        1 => format!("A change here edits the prefab {prefab:?}."),
        count => format!("A change here edits the prefab {prefab:?}, and so all its {count} copies."),
    };
    egui::Frame::new().fill(colours.raised).corner_radius(4).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(RichText::new(reach).size(12.5)).wrap());
        if nodes.len() > 1 {
            return;
        }
        widgets::note(ui, format!("In the world {}.", copy.lifetime()));
        ui.horizontal_wrapped(|ui| {
            if ui.button("Go to its spawn").clicked() {
                cx.send(Intent::PauseAt(*copy.ticks().start()));
            }
            let help = "Its transform places this copy alone";
            if !id.is_spawn_root() && ui.button("Select the copy").on_hover_text(help).clicked() {
                cx.send(Intent::Select(vec![id.instance().root()]));
            }
        });
    });
}
