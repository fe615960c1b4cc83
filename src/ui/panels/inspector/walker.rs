//! What a walker is doing, and short ways to its legs.

use egui::{Label, RichText, Ui};

use super::heading;
use crate::analysis::walkers::describe;
use crate::editor::{Action, Intent, Overlay, Tool};
use crate::sim::SceneNode;
use crate::ui::widgets::{self, fields, number};
use crate::ui::{Cx, icons, menus};

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
    let (Some(walker), Some(run)) = (cx.editor.selected_walker(), cx.editor.run()) else { return };
    if !heading(ui, cx, "Walking", icons::ICON_FOOTPRINT) {
        return;
    }
    let status = walker.report.status;
    let words = RichText::new(describe(&run.scene, walker.def, walker.report));
    // One whole line, so that the reason fits and the fields below keep still during play.
    ui.horizontal(|ui| {
        ui.add_space(4.0);
        ui.add(Label::new(words.color(cx.colours.of_walker_status(status))).truncate())
    });
    let help = "The fastest that its gait carries it. Longer or quicker steps raise it.";
    fields::readout(ui, "Top speed", help, format!("{} m/s", number::short(walker.def.top_speed())));
    ui.horizontal_wrapped(|ui| {
        let legs =
            walker.def.legs.iter().enumerate().map(|(index, leg)| (leg.object, walker.def.mark(index)));
        for (id, label) in [(walker.def.object, "Body".to_owned())].into_iter().chain(legs) {
            let name = run.scene.name(id);
            let chip = widgets::chip(ui, id == node.object.id, &label).on_hover_text(name);
            if chip.accessible_name(format!("Select {name}")).clicked() {
                cx.send(Intent::Select(vec![id]));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        for action in [Action::Use(Tool::Waypoints), Action::Show(Overlay::Footholds)] {
            menus::text_button(ui, cx, action);
        }
    });
}
