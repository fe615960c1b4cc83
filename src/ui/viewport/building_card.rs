//! The cards of the tools that build a level, and of isolation.

use egui::{Button, Ui};

use crate::editor::level::drawing::Drawn;
use crate::editor::level::{LevelAction, LevelTool};
use crate::editor::{Action, Intent, Tool};
use crate::parts::quantity::{POSITION, Quantity, SIZE};
use crate::ui::widgets::number;
use crate::ui::{Cx, menus};
use crate::wording::counted;

const COUNT: Quantity = Quantity { unit: "", min: 1.0, max: 1000.0, step: 0.05 };
const FIELD_WIDTH: f32 = 64.0;

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    let (mut view, card) = (cx.editor.view().clone(), cx.colours.card());
    let field = |ui: &mut Ui, name: &str, value: &mut f32, quantity| {
        *value = number::clamped(ui, name, *value, quantity, FIELD_WIDTH).unwrap_or(*value);
    };
    match view.tool {
        Tool::Level(LevelTool::Draw(Drawn::Wall | Drawn::Room)) => {
            card.show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.label("Height");
                    field(ui, "Wall height", &mut view.building.wall_height, Quantity { min: 0.05, ..SIZE });
                    ui.label("Thickness");
                    field(
                        ui,
                        "Wall thickness",
                        &mut view.building.wall_thickness,
                        Quantity { min: 0.02, ..SIZE },
                    );
                })
            });
        }
        Tool::Level(LevelTool::Array) => {
            card.show(ui, |ui| {
                let array = &mut view.building.array;
                for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
                    ui.horizontal(|ui| {
                        ui.colored_label(cx.colours.axes[axis], egui::RichText::new(letter).monospace());
                        let mut count = array.counts[axis] as f32;
                        field(ui, &format!("Count {letter}"), &mut count, COUNT);
                        array.counts[axis] = count.round() as u32;
                        ui.weak("every");
                        field(
                            ui,
                            &format!("Step {letter}"),
                            &mut array.steps[axis],
                            Quantity { min: -1e4, max: 1e4, ..POSITION },
                        );
                    });
                }
                let label = format!("Add {}", counted(array.copies(), "copy", "copies"));
                menus::add(ui, cx, Action::Level(LevelAction::MakeArray), Button::new(label).selected(true));
            });
        }
        Tool::Level(LevelTool::PlacePrefab(prefab))
            if let Some(placed) = cx.editor.scene().project.placed.get(prefab) =>
        {
            card.show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.strong(placed.path.stem());
                    ui.weak(counted(placed.instances.len(), "instance", "instances"));
                    menus::add(ui, cx, Action::Level(LevelAction::TurnPlaced), Button::new("Turn 90°"));
                })
            });
        }
        _ => {}
    }
    if cx.editor.set_aside().is_some() {
        card.show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label("Isolated");
                menus::add(ui, cx, Action::Level(LevelAction::Isolate), Button::new("Show the rest"));
            })
        });
    }
    if view != *cx.editor.view() {
        cx.send(Intent::SetView(view));
    }
}
