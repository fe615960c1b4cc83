//! Fields that drop down a list to choose from.

use egui::{ComboBox, Sense, Ui};

use crate::parts::{InstanceId, LayerName, ObjectId};
use crate::ui::widgets::names::{ListSearch, elided};
use crate::ui::{Cx, theme};

fn combo(ui: &Ui, name: &str, text: String) -> ComboBox<'static> {
    let spacing = ui.spacing();
    let room =
        ui.available_width() - spacing.icon_width - spacing.icon_spacing - spacing.button_padding.x * 2.0;
    ComboBox::from_id_salt((name, ui.next_auto_id()))
        .selected_text(elided(ui, &text, &egui::TextStyle::Button.resolve(ui.style()), room - 4.0))
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .width(ui.available_width())
        .truncate()
}

/// The options are read only while the list is open. Each is a label, its help and its value.
pub(crate) fn choose<'a, T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    text: String,
    current: &T,
    options: impl IntoIterator<Item = (String, &'a str, T)>,
) -> Option<T> {
    let shown = combo(ui, name, text).show_ui(ui, |ui| {
        let (mut chosen, options) = (None, Vec::from_iter(options));
        // As tall as the whole list, so that it does not shrink for good under a search.
        ui.set_min_height(
            (options.len() as f32 * ui.spacing().interact_size.y).min(ui.spacing().combo_height),
        );
        let search = ListSearch::show(ui, options.len());
        for (nth, (label, help, value)) in options.into_iter().filter(|it| search.matches(&it.0)).enumerate()
        {
            let option = ui.selectable_label(value == *current, label);
            if if help.is_empty() { option } else { option.on_hover_text(help) }.clicked()
                || (search.is_entered && nth == 0)
            {
                chosen = Some(value);
                ui.close();
            }
        }
        chosen
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

pub(super) fn layer_set(ui: &mut Ui, cx: &Cx, name: &str, chosen: &[LayerName]) -> Option<Vec<LayerName>> {
    let names: Vec<_> = chosen.iter().map(LayerName::to_string).collect();
    let text = if names.is_empty() { "Nothing".to_owned() } else { names.join(", ") };
    let mut new = chosen.to_vec();
    let list = combo(ui, name, text).show_ui(ui, |ui| {
        for layer in &cx.editor.scene().project.layers {
            let mut on = chosen.contains(&layer.name);
            if ui
                .checkbox(&mut on, egui::RichText::new(&*layer.name.0).color(theme::srgb(layer.colour)))
                .changed()
            {
                new.retain(|other| *other != layer.name);
                new.extend(on.then(|| layer.name.clone()));
            }
        }
    });
    list.response.accessible_name(name);
    (new != chosen).then_some(new)
}

/// Lists the objects that suit a field. Any other can be dropped on it from the outliner.
pub(crate) fn object(
    ui: &mut Ui,
    cx: &Cx,
    name: &str,
    field: &str,
    current: Option<ObjectId>,
) -> Option<Option<ObjectId>> {
    let scene = cx.editor.scene();
    let (is_pin, is_of_audit) = (field.contains("pinned_to"), matches!(field, "character" | "goal"));
    let nothing = match field {
        "character" | "goal" => "Automatic",
        _ if field == "to" || is_pin => "The world",
        _ => "None",
    };
    let is_body = |node: &crate::sim::SceneNode| {
        node.body.is_some_and(|body| scene.def.bodies[body.0].object == node.object.id)
    };
    let label = |id: Option<ObjectId>| id.map_or(nothing, |id| scene.name(id)).to_owned();
    let suits = |node: &&crate::sim::SceneNode| match field {
        "to" => is_body(node),
        _ if is_pin => is_body(node) || crate::editor::limbs::is_bone(node),
        "character" => node.object.character().is_some(),
        "goal" => {
            node.object.colliders().next().is_some()
                && node.object.character().is_none()
                && (node.origin.is_none() || node.active().is_some())
        }
        "root" | "tip" => crate::editor::limbs::is_bone(node),
        "follows" => node.object.parts.iter().any(|part| part.limb().is_some()),
        _ => node.origin.is_none() || node.bone.is_some(),
    };
    // The level and each spawned copy can refer only to their own objects.
    let owner = cx.editor.selection().first().filter(|_| !is_of_audit);
    let instance = owner.map_or(InstanceId::LEVEL, |id| id.instance());
    let suited = scene
        .nodes
        .iter()
        .filter(|node| node.object.id.instance() == instance && !node.object.id.is_spawn_root())
        .filter(suits)
        .map(|node| node.object.id)
        .filter(|id| is_of_audit || field == "at" || !cx.editor.selection().contains(id));
    let options = std::iter::once(None).chain(suited.map(Some)).map(|id| (label(id), "", id));
    let target = ui.interact(ui.max_rect(), ui.next_auto_id().with("drop"), Sense::hover());
    let dropped = target.dnd_release_payload::<Vec<ObjectId>>().map(|objects| objects.first().copied());
    choose(ui, name, label(current), &current, options).or(dropped)
}
