//! The prefab that the selection is an instance of, and what that instance overrides.

use egui::{Align, Button, Label, Layout, Ui};

use crate::editor::edit::PrefabEdit;
use crate::editor::level::LevelAction;
use crate::editor::level::prefabs::{Difference, instance_over};
use crate::editor::{Action, Edit};
use crate::sim::SceneNode;
use crate::ui::widgets::{self, SectionHeading};
use crate::ui::{Cx, icons, menus};
use crate::wording::counted;

const MOST_LISTED: usize = 12;

pub(super) fn show(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let scene = cx.editor.scene();
    let Some(found) = instance_over(scene, nodes[0].object.id) else { return };
    let title = format!("Prefab: {}", found.placed.path.file_name());
    if !(SectionHeading {
        title: &title,
        icon: icons::ICON_WIDGETS,
        tint: cx.colours.accent,
        starts_open: true,
    })
    .heading(ui, |_| {})
    {
        return;
    }
    let (root, differences) = (found.instance.root, found.differences(scene));
    let overrides = counted(differences.len(), "override", "overrides");
    widgets::note(
        ui,
        format!("{:?} is one of {}, and has {overrides}.", scene.name(root), found.placed.instances.len()),
    );
    for difference in differences.iter().take(MOST_LISTED) {
        let text = match difference {
            Difference::Field(id, path) => {
                // The names of choices say nothing that the fields after them do not.
                let is_said = |&(at, key): &(usize, &String)| {
                    if at == 0 { path.len() == 1 } else { at == 1 || !key.starts_with(char::is_uppercase) }
                };
                let words: Vec<_> = path
                    .iter()
                    .enumerate()
                    .filter(is_said)
                    .map(|(_, key)| widgets::humanised(key).to_lowercase())
                    .collect();
                format!("{}: {}", scene.name(*id), words.join(" "))
            }
            Difference::Node(name) => format!("{name}: changed"),
            Difference::Added(id) => format!("{}: added", scene.name(*id)),
            Difference::Deleted(name) => format!("{name}: deleted"),
        };
        ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 20.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                if let Difference::Field(id, path) = difference {
                    let field = Some((*id, path.clone()));
                    if widgets::small_icon(ui, icons::ICON_UNDO, &format!("Revert {text}")).clicked() {
                        cx.send(Edit::Prefab(PrefabEdit::Revert { root, field: field.clone() }));
                    }
                    if widgets::small_icon(ui, icons::ICON_PUBLISH, &format!("Apply {text} to the prefab"))
                        .clicked()
                    {
                        cx.send(Edit::Prefab(PrefabEdit::Apply { root, field }));
                    }
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(egui::RichText::new(&text).color(cx.colours.accent)).truncate())
                });
            },
        );
    }
    if differences.len() > MOST_LISTED {
        widgets::note(ui, format!("And {} more.", differences.len() - MOST_LISTED));
    }
    ui.horizontal_wrapped(|ui| {
        use LevelAction::*;
        ui.spacing_mut().item_spacing.x = 3.0;
        let actions = [
            (ApplyPrefab, "Apply to prefab"),
            (RevertPrefab, "Revert"),
            (PlaceAgain, "Place more"),
            (UnpackPrefab, "Unpack"),
            (OpenPrefab, "Open"),
        ];
        actions
            .into_iter()
            .for_each(|(action, label)| _ = menus::add(ui, cx, Action::Level(action), Button::new(label)));
    });
}
