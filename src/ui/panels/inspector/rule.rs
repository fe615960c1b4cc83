//! A rule: what it waits for, and its wires.

use egui::{Align, Layout, RichText, Sense, Ui};

use super::{ids, wide};
use crate::analysis::wires;
use crate::editor::{Action, Edit, Intent, Target, Tool};
use crate::parts::field::{Section, rows};
use crate::parts::*;
use crate::sim::{Scene, SceneNode};
use crate::ui::widgets::number::Change;
use crate::ui::widgets::{self, fields, measures};
use crate::ui::{Cx, icons, menus};

pub(super) fn form(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], which: PartRef, parts: &[Part]) {
    let target = Target::Part(ids(nodes), which);
    let settings = |ui: &mut Ui, cx: &mut Cx, names: &[&str]| {
        fields::some_of(ui, cx, parts, &target, |row| {
            row.path.strip_prefix("rule.").is_some_and(|name| names.contains(&name))
        });
    };
    let ([node], Some(rule)) = (nodes, parts[0].rule()) else {
        return settings(ui, cx, &["by", "delay", "once", "linger"]);
    };
    let (scene, object) = (cx.editor.scene(), node.object.id);
    let when = measures::happening(ui, scene, &Condition { object, when: rule.when.clone() });
    let mut change = when.map(|it| it.map(|when| Rule { when, ..rule.clone() }));
    if rule.when.clone().other_mut().is_some_and(|other| other.is_none()) {
        settings(ui, cx, &["by", "each_visitor"]);
    }
    settings(ui, cx, &["once"]);

    let flag = scene
        .def
        .rules
        .iter()
        .flat_map(|it| it.rule.flags())
        .next()
        .map_or_else(|| "flag".into(), FlagName::clone);
    let condition = Condition { object: ObjectId::NONE, when: Happening::Flag(flag) };
    let says = |it: &Condition| crate::analysis::checks::words::condition(scene, it);
    let only_if = list(ui, ["Only if", "condition"], &rule.only_if, condition, says, |ui, it| {
        measures::titled_condition(ui, scene, "It is so that", it)
    });
    change = change.or(only_if.map(|it| it.map(|only_if| Rule { only_if, ..rule.clone() })));
    for (branch, title, delay) in
        [(Branch::Then, "Then", "delay"), (Branch::Afterward, "Afterward", "linger")]
    {
        let says = |wire: &Wire| {
            wires::effect(scene, &wire.does, wire.target(object).map_or("the visitor", |it| scene.name(it)))
        };
        let new = Wire::new(Recipient::Itself, Effect::SetFlag(SetFlag::default()));
        let wires =
            list(ui, [title, "wire"], rule.branch(branch), new, says, |ui, it| wire(ui, cx, object, it));
        let with = |wires| {
            if branch == Branch::Then {
                Rule { then: wires, ..rule.clone() }
            } else {
                Rule { afterward: wires, ..rule.clone() }
            }
        };
        change = change.or(wires.map(|it| it.map(with)));
        if !rule.branch(branch).is_empty() {
            settings(ui, cx, &[delay]);
        }
    }
    let (action, on) = (Action::Use(Tool::Wire), cx.editor.view().tool == Tool::Wire);
    fields::labelled(ui, "", "", 0.0, |ui| menus::add(ui, cx, action, wide(ui, "Drag a wire").selected(on)));
    match change.map(|it| it.map(|rule| Edit::SetPart { object, which, part: Part::Rule(rule) })) {
        Some(Change::Dragged(edit)) => cx.send(Intent::Preview(edit)),
        Some(Change::Set(edit)) => cx.send(edit),
        None => {}
    }
}

/// A heading with a button to add an item, and a line for each that opens to its rows.
fn list<T: Clone>(
    ui: &mut Ui,
    [title, noun]: [&str; 2],
    items: &[T],
    new: T,
    says: impl Fn(&T) -> String,
    mut rows: impl FnMut(&mut Ui, &T) -> Option<Change<T>>,
) -> Option<Change<Vec<T>>> {
    let id = ui.scope_id().with(title);
    let (mut open, mut change): (Option<usize>, _) = (ui.data(|data| data.get_temp(id)).flatten(), None);
    line(ui, |ui| {
        if widgets::small_icon(ui, icons::ICON_ADD, &format!("Add a {noun} under {title}")).clicked() {
            (open, change) = (Some(items.len()), Some(Change::Set([items, &[new]].concat())));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.label(RichText::new(title).strong()));
    });
    for (at, item) in items.iter().enumerate() {
        let text = widgets::capitalised(&says(item));
        line(ui, |ui| {
            if widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Remove: {text}")).clicked() {
                (open, change) = (None, Some(Change::Set([&items[..at], &items[at + 1..]].concat())));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let chevron = icons::text(if open == Some(at) {
                    icons::ICON_EXPAND_MORE
                } else {
                    icons::ICON_CHEVRON_RIGHT
                });
                if ui
                    .add(egui::Button::selectable(false, (chevron.weak(), text.as_str())).truncate())
                    .accessible_name(&text)
                    .clicked()
                {
                    open = Some(at).filter(|_| open != Some(at));
                }
            });
        });
        if let Some(changed) =
            (open == Some(at)).then(|| ui.push_id((title, at), |ui| rows(ui, item)).inner).flatten()
        {
            change = Some(changed.map(|new| [&items[..at], &[new], &items[at + 1..]].concat()));
        }
    }
    ui.data_mut(|data| data.insert_temp(id, open));
    change
}

fn line(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(
        egui::vec2(ui.available_width(), crate::ui::theme::ROW),
        Layout::right_to_left(Align::Center),
        add,
    );
}

fn wire(ui: &mut Ui, cx: &mut Cx, own: ObjectId, old: &Wire) -> Option<Change<Wire>> {
    let (scene, mut change) = (cx.editor.scene(), None);
    for mut row in rows(old).into_iter().filter(|row| row.path != "wire.to") {
        if let (field::Value::Clip(clip), Some(skeleton)) =
            (&row.value, old.target(own).and_then(|it| scene.skeleton_under(it)))
        {
            let clips = skeleton.clips.iter().map(|it| (it.name.to_string(), "", ClipName::from(&*it.name)));
            let text = if clip.0.is_empty() { "The first".to_owned() } else { clip.to_string() };
            let chosen = fields::labelled(ui, "Clip", row.help, 8.0, |ui| {
                fields::choose(ui, "Clip", text, clip, clips)
            })
            .0;
            change = chosen.map(|it| Change::Set(with(old, &row.path, &field::Value::Clip(it)))).or(change);
            continue;
        }
        // Another effect starts from its own defaults, and is no reset.
        if row.path == "wire.does" {
            row.default = row.value.clone();
        }
        change = fields::field(ui, cx, &row, &[], &mut Vec::new())
            .map(|it| it.map(|value| with(old, &row.path, &value)))
            .or(change);
    }
    match &old.does {
        Effect::SetFlag(set) => {
            let renamed =
                |name| Wire { does: Effect::SetFlag(SetFlag { name, ..set.clone() }), ..old.clone() };
            measures::flag(ui, scene, &set.name).map(renamed).map(Change::Set).or(change)
        }
        _ => recipient(ui, scene, own, old).map(|to| Change::Set(Wire { to, ..old.clone() })).or(change),
    }
}

fn with(old: &Wire, path: &str, value: &field::Value) -> Wire {
    let mut new = old.clone();
    new.set(path, value).map_or_else(|_| old.clone(), |()| new)
}

/// Lists the objects that the effect suits. Any other can be dropped on it from the outliner.
fn recipient(ui: &mut Ui, scene: &Scene, own: ObjectId, wire: &Wire) -> Option<Recipient> {
    let label = |to: Recipient| match to {
        Recipient::Itself => "Itself".to_owned(),
        Recipient::Visitor => "The visitor".to_owned(),
        Recipient::Object(object) => scene.name(object).to_owned(),
    };
    let suits = |node: &&SceneNode| {
        let id = node.object.id;
        let is_able = || {
            (wire.does.displaces() && node.origin.is_none())
                || (node.active().is_some() || node.origin.is_none())
                    && wires::lack(scene, &wire.does, id).is_none()
        };
        id != own && id.instance() == own.instance() && !id.is_spawn_root() && is_able()
    };
    let objects = scene.nodes.iter().filter(suits).map(|node| Recipient::Object(node.object.id));
    let options =
        [Recipient::Itself, Recipient::Visitor].into_iter().chain(objects).map(|to| (label(to), "", to));
    let help = "The object that it acts on. The visitor is whatever set the rule off.";
    fields::labelled(ui, "To", help, 0.0, |ui| {
        let dropped = ui
            .interact(ui.max_rect(), ui.next_auto_id().with("drop"), Sense::hover())
            .dnd_release_payload::<Vec<ObjectId>>();
        fields::choose(ui, "Wire to", label(wire.to), &wire.to, options)
            .or(dropped.and_then(|it| it.first().copied().map(Recipient::Object)))
    })
    .0
}
