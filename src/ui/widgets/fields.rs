//! The rows of any settings: a label, a field with its unit, and a reset. One editor for each type of
//! value serves every part.

use egui::{Align, Button, ComboBox, Layout, Rect, Sense, Ui, UiBuilder, vec2};
use glam::Vec3;

use super::number::{Change, Number};
use super::{humanised, paint_text, small_icon};
use crate::analysis::sweep::{Element, Knob};
use crate::editor::{Edit, Intent, Target};
use crate::parts::field::{Row, Section, Value, rows};
use crate::parts::{Colour, LayerName, ObjectId};
use crate::ui::theme::{self, ROW};
use crate::ui::{Cx, icons, offers};
use crate::wording::counted;

/// The number fields that a row has drawn, for their right-click menus.
type Numbers = Vec<(egui::Response, Element)>;

const RESET_WIDTH: f32 = 20.0;
const GAP: f32 = 3.0;
/// Of a large selection, only this many are compared to find the fields that differ.
const MOST_COMPARED: usize = 64;
/// These start folded, so that a body's shape, mass and bounce fit in one view.
const RARELY_USED: &[&str] = &[
    "limb.root",
    "limb.tip",
    "limb.tip_offset",
    "limb.layer",
    "body.centre_of_mass",
    "body.inertia",
    "body.inertia.moments",
    "body.inertia.rotation",
    "body.linear_damping",
    "body.angular_damping",
    "body.gravity_factor",
    "body.spin",
    "body.lock_position",
    "body.lock_rotation",
    "body.continuous",
    "body.can_sleep",
    "soft_body.drag",
    "soft_body.air",
    "soft_body.gusts",
    "soft_body.gravity_factor",
    "soft_body.velocity",
    "soft_body.layer",
    "collider.offset",
    "collider.rotation",
    "collider.margin",
    "material.friction_combine",
    "material.bounce_combine",
    "material.colour",
];

/// Shows the first of some like sections, and edits them all.
pub fn section<'a, S: Section + Clone + 'a>(
    ui: &mut Ui,
    cx: &mut Cx,
    all: impl IntoIterator<Item = &'a S>,
    target: &Target,
) {
    let all: Vec<_> = all.into_iter().take(MOST_COMPARED).collect();
    let Some(first) = all.first().map(|&first| rows(first)) else { return };
    let is_rare = |row: &Row| RARELY_USED.contains(&row.path.as_str());
    some_of(ui, cx, all.iter().copied(), target, |row| row.name != "name" && !is_rare(row));
    let rare: Vec<_> = first.iter().filter(|row| is_rare(row)).collect();
    if !rare.is_empty() && fold(ui, &rare) {
        some_of(ui, cx, all, target, is_rare);
    }
}

/// The line that stands for some folded rows, and names them. Says whether they are shown.
fn fold(ui: &mut Ui, rows: &[&Row]) -> bool {
    let section = rows[0].path.split('.').next().unwrap_or_default();
    let (id, colours) = (egui::Id::unique(("fold", section)), theme::Colours::of(ui.ctx()));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW - 4.0), Sense::click());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("More {section} settings"))
    });
    let open = ui.data(|data| data.get_temp(id)).unwrap_or(false) != response.clicked();
    ui.data_mut(|data| data.insert_temp(id, open));
    // Those that are set come first, so that nothing in effect is out of sight.
    let (set, unset): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.value != row.default);
    let names: Vec<_> = set.iter().chain(&unset).map(|row| row.name.replace('_', " ")).collect();
    let text = if open { "Less".to_owned() } else { format!("More: {}", names.join(", ")) };
    let ink = if response.hovered() {
        colours.strong
    } else if set.is_empty() || open {
        colours.weak
    } else {
        colours.accent
    };
    let chevron = if open { icons::ICON_EXPAND_LESS } else { icons::ICON_EXPAND_MORE };
    icons::paint(ui.painter(), rect.left_center() + vec2(10.0, 0.0), chevron, ink);
    paint_text(ui.painter(), rect.with_min_x(rect.left() + 20.0), Align::Min, &text, ink);
    open
}

/// The same, for the rows that are `wanted`, with none folded away.
pub fn some_of<'a, S: Section + Clone + 'a>(
    ui: &mut Ui,
    cx: &mut Cx,
    all: impl IntoIterator<Item = &'a S>,
    target: &Target,
    wanted: impl Fn(&Row) -> bool,
) {
    let mut all = all.into_iter().take(MOST_COMPARED).map(rows);
    let Some(first) = all.next() else { return };
    let others: Vec<Vec<Row>> = all.collect();
    for row in first.iter().filter(|row| wanted(row)) {
        let theirs: Vec<_> = others
            .iter()
            .filter_map(|rows| rows.iter().find(|it| it.path == row.path))
            .map(|it| &it.value)
            .collect();
        let edit = |value| Edit::SetField { target: target.clone(), path: row.path.clone(), value };
        let mut numbers = Numbers::new();
        let change = field(ui, cx, row, &theirs, &mut numbers);
        for (response, element) in numbers {
            response.context_menu(|ui| offers::of_number(ui, cx, Knob::new(target.clone(), row, element)));
        }
        match change {
            Some(Change::Dragged(value)) => cx.send(Intent::Preview(edit(value))),
            Some(Change::Set(value)) => cx.send(edit(value)),
            None => {}
        }
    }
}

/// Lays out one row, and gives `add` the field's column. The second value is where a reset goes.
pub fn labelled<T>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    indent: f32,
    add: impl FnOnce(&mut Ui) -> T,
) -> (T, Rect) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    let split = rect.left() + (rect.width() * 0.39).clamp(84.0, 170.0);
    let name = rect.with_min_x(rect.left() + 4.0 + indent).with_max_x(split - 4.0);
    paint_text(
        ui.painter(),
        name,
        Align::Min,
        label,
        ui.visuals().weak_text_color().lerp_to_gamma(ui.visuals().text_color(), 0.55),
    );
    if !help.is_empty() {
        ui.interact(name, ui.next_auto_id().with("help"), Sense::hover()).on_hover_ui(|ui| {
            ui.strong(label);
            ui.label(help);
        });
    }
    let column = rect.with_min_x(split).with_max_x((rect.right() - RESET_WIDTH).max(split + 1.0));
    let mut inner =
        ui.new_child(UiBuilder::new().max_rect(column).layout(Layout::left_to_right(Align::Center)));
    inner.spacing_mut().item_spacing.x = GAP;
    inner.spacing_mut().button_padding.x = 5.0;
    (add(&mut inner), rect.with_min_x(column.right()))
}

/// A value that can be read but not set.
pub fn readout(ui: &mut Ui, label: &str, help: &str, value: impl Into<String>) {
    labelled(ui, label, help, 0.0, |ui| ui.add(egui::Label::new(value.into()).truncate()));
}

/// One row. `others` are the values that the rest of the selection has.
pub fn field(
    ui: &mut Ui,
    cx: &Cx,
    row: &Row,
    others: &[&Value],
    numbers: &mut Numbers,
) -> Option<Change<Value>> {
    let depth = row.path.matches('.').count();
    let mut label = if depth == 0 { "Kind".to_owned() } else { humanised(row.name) };
    let name = humanised(&row.path.replace('.', " "));
    let mut help = row.help.replace("  ", " ");
    match &row.value {
        Value::Vector(_) | Value::Points(_) if !row.quantity.unit.is_empty() => {
            label += &format!(" ({})", row.quantity.unit)
        }
        Value::Choice(index, options) => {
            help = format!("{help}\n{}", options[*index].help.trim()).trim().to_owned()
        }
        _ => {}
    }
    let indent = 8.0 * depth.saturating_sub(1) as f32;
    let (mut change, reset) =
        labelled(ui, &label, &help, indent, |ui| editor(ui, cx, row, &name, others, numbers));
    let mut reset = ui.new_child(UiBuilder::new().max_rect(reset));
    let resets = row.value != row.default && !matches!(row.value, Value::Cloud(_) | Value::Clouds(_));
    if resets && small_icon(&mut reset, icons::ICON_UNDO, &format!("Reset {}", name.to_lowercase())).clicked()
    {
        change = Some(Change::Set(row.default.clone()));
    }
    if let Value::Points(points) = &row.value {
        change = point_list(ui, cx, row, points, indent + 8.0, numbers).or(change);
    }
    change
}

fn editor(
    ui: &mut Ui,
    cx: &Cx,
    row: &Row,
    name: &str,
    others: &[&Value],
    numbers: &mut Numbers,
) -> Option<Change<Value>> {
    let (width, project) = (ui.available_width(), &cx.editor.scene().project);
    let mixed = others.iter().any(|&other| *other != row.value);
    let mut number = |ui: &mut Ui, value| {
        let number = Number { value, quantity: row.quantity, name, mixed, shows_unit: true };
        let (response, change) = number.show(ui, ui.available_width());
        numbers.push((response, Element::Whole));
        change
    };
    let list = |ui: &mut Ui, current: String, options: Vec<(String, &str, Value)>| {
        choose(ui, name, if mixed { "—".to_owned() } else { current }, &row.value, options).map(Change::Set)
    };
    match &row.value {
        Value::Number(value) => Some(number(ui, *value)?.map(Value::Number)),
        Value::Count(count) => Some(number(ui, *count as f32)?.map(|new| Value::Count(new.round() as u32))),
        Value::MaybeNumber(value) => {
            let mut on = value.is_some();
            if ui.checkbox(&mut on, "").accessible_name(format!("Set {}", name.to_lowercase())).changed() {
                let start = if row.quantity.unit == "°" {
                    90.0
                } else if row.quantity.unit == "kg" {
                    10.0
                } else {
                    1.0
                };
                return Some(Change::Set(Value::MaybeNumber(on.then_some(start))));
            }
            Some(number(ui, (*value)?)?.map(|new| Value::MaybeNumber(Some(new))))
        }
        Value::Flag(on) => {
            let mut on = *on;
            let flag =
                ui.add(egui::Checkbox::without_text(&mut on).indeterminate(mixed)).accessible_name(name);
            flag.changed().then_some(Change::Set(Value::Flag(on)))
        }
        Value::Vector(vector) => {
            let differs = |axis: usize| {
                others.iter().any(|it| matches!(it, Value::Vector(it) if it[axis] != vector[axis]))
            };
            let drawn = |response, axis| numbers.push((response, Element::Axis(axis)));
            Some(
                vector_fields(ui, cx, row, name, *vector, differs, drawn)?
                    .map(|(axis, new)| Value::Component(axis, new)),
            )
        }
        Value::Axes(axes) => {
            let mut new = *axes;
            for (on, axis) in new.iter_mut().zip(["X", "Y", "Z"]) {
                let button = Button::new(("", egui::Atom::grow(), axis, egui::Atom::grow())).selected(*on);
                *on ^= ui
                    .add(button.min_size(vec2((width - 2.0 * GAP) / 3.0, ROW)))
                    .accessible_name(format!("{name} {axis}"))
                    .clicked();
            }
            (new != *axes).then_some(Change::Set(Value::Axes(new)))
        }
        Value::Colour(Colour(rgb)) => {
            let mut rgb = *rgb;
            ui.spacing_mut().interact_size.x = width;
            let changed = ui.color_edit_button_srgb(&mut rgb).accessible_name(name).changed();
            let how = if ui.input(|input| input.pointer.any_down()) { Change::Dragged } else { Change::Set };
            changed.then(|| how(Value::Colour(Colour(rgb))))
        }
        Value::Choice(index, options) => {
            let all = options
                .iter()
                .enumerate()
                .map(|(at, it)| (humanised(it.name), it.help.trim(), Value::Choice(at, options)));
            list(ui, humanised(options[*index].name), all.collect())
        }
        Value::Material(current) => {
            let all = project
                .materials
                .iter()
                .map(|it| (it.name.to_string(), "", Value::Material(it.name.clone())));
            list(ui, current.to_string(), all.collect())
        }
        Value::Layer(current) => {
            let all =
                project.layers.iter().map(|it| (it.name.to_string(), "", Value::Layer(it.name.clone())));
            list(ui, current.to_string(), all.collect())
        }
        Value::Clip(current) => {
            let model = cx.editor.selection().first().and_then(|&id| cx.editor.scene().model_of(id));
            let clips = model.map_or(&[][..], |model| &model.clips);
            let option = |clip: &std::sync::Arc<crate::geometry::Clip>| {
                (format!("{} ({:.2} s)", clip.name, clip.duration), "", Value::Clip((*clip.name).into()))
            };
            let first = clips.first().map_or("The model has none", |clip| &clip.name);
            list(
                ui,
                if current.0.is_empty() { first } else { &current.0 }.to_owned(),
                clips.iter().map(option).collect(),
            )
        }
        Value::Layers(chosen) => layer_set(ui, cx, name, chosen).map(|new| Change::Set(Value::Layers(new))),
        Value::Object(current) => {
            object(ui, cx, name, row.name, *current).map(|new| Change::Set(Value::Object(new)))
        }
        Value::Points(points) => {
            let step = if let [.., a, b] = points[..] { b - a } else { Vec3::X };
            let next = points.last().copied().unwrap_or_default() + step;
            let more = ui.add(Button::new("Add a point").min_size(vec2(width, ROW))).clicked();
            more.then(|| {
                Change::Set(Value::Points([&points[..], &[crate::parts::rounded(next, 1e3)]].concat()))
            })
        }
        Value::Cloud(points) => no_change(ui.weak(counted(points.len(), "point", "points"))),
        Value::Clouds(clouds) => {
            let points = counted(clouds.iter().map(|cloud| cloud.len()).sum(), "point", "points");
            no_change(ui.weak(format!("{}, {points}", counted(clouds.len(), "hull", "hulls"))))
        }
        Value::Component(..) => None,
    }
}

fn no_change(_: egui::Response) -> Option<Change<Value>> {
    None
}

fn vector_fields(
    ui: &mut Ui,
    cx: &Cx,
    row: &Row,
    name: &str,
    vector: Vec3,
    differs: impl Fn(usize) -> bool,
    mut drawn: impl FnMut(egui::Response, usize),
) -> Option<Change<(usize, f32)>> {
    let width = ((ui.available_width() - 2.0 * GAP) / 3.0).floor();
    let mut change = None;
    for (axis, letter) in ["X", "Y", "Z"].into_iter().enumerate() {
        let name = &format!("{name} {letter}");
        let number = Number {
            value: vector[axis],
            quantity: row.quantity,
            name,
            mixed: differs(axis),
            shows_unit: false,
        };
        let (response, new) = number.show(ui, width);
        let stripe = Rect::from_min_size(response.rect.left_top() + vec2(0.0, 4.0), vec2(2.0, ROW - 8.0));
        ui.painter().rect_filled(stripe, 1, cx.colours.axes[axis]);
        drawn(response, axis);
        change = new.map(|new| new.map(|new| (axis, new))).or(change);
    }
    change
}

fn point_list(
    ui: &mut Ui,
    cx: &Cx,
    row: &Row,
    points: &[Vec3],
    indent: f32,
    numbers: &mut Numbers,
) -> Option<Change<Value>> {
    let mut change = None;
    for (index, &point) in points.iter().enumerate() {
        let (name, mut new) = (format!("Point {}", index + 1), points.to_vec());
        let drawn = |response, axis| numbers.push((response, Element::Point(index, axis)));
        let (moved, end) =
            labelled(ui, &name, "", indent, |ui| vector_fields(ui, cx, row, &name, point, |_| false, drawn));
        let remove = format!("Remove point {}", index + 1);
        if small_icon(&mut ui.new_child(UiBuilder::new().max_rect(end)), icons::ICON_CLOSE, &remove).clicked()
        {
            new.remove(index);
            change = Some(Change::Set(Value::Points(new)));
        } else if let Some(moved) = moved {
            change = Some(moved.map(|(axis, value)| {
                new[index][axis] = value;
                Value::Points(new)
            }));
        }
    }
    change
}

fn combo(ui: &Ui, name: &str, text: String) -> ComboBox<'static> {
    ComboBox::from_id_salt((name, ui.next_auto_id()))
        .selected_text(text)
        .width(ui.available_width())
        .truncate()
}

pub fn choose<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    text: String,
    current: &T,
    options: Vec<(String, &str, T)>,
) -> Option<T> {
    let shown = combo(ui, name, text).show_ui(ui, |ui| {
        let mut chosen = None;
        for (label, help, value) in options {
            let option = ui.selectable_label(value == *current, label);
            if if help.is_empty() { option } else { option.on_hover_text(help) }.clicked() {
                chosen = Some(value);
            }
        }
        chosen
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

fn layer_set(ui: &mut Ui, cx: &Cx, name: &str, chosen: &[LayerName]) -> Option<Vec<LayerName>> {
    let names: Vec<_> = chosen.iter().map(LayerName::to_string).collect();
    let text = if names.is_empty() { "Nothing".to_owned() } else { names.join(", ") };
    let mut new = chosen.to_vec();
    let list = combo(ui, name, text).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show_ui(
        ui,
        |ui| {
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
        },
    );
    list.response.accessible_name(name);
    (new != chosen).then_some(new)
}

/// Lists the objects that suit a field. Any other can be dropped on it from the outliner.
pub fn object(
    ui: &mut Ui,
    cx: &Cx,
    name: &str,
    field: &str,
    current: Option<ObjectId>,
) -> Option<Option<ObjectId>> {
    let scene = cx.editor.scene();
    let is_pin = field.contains("pinned_to");
    let nothing = match field {
        "character" => "Automatic",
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
        "root" | "tip" => crate::editor::limbs::is_bone(node),
        "follows" => node.object.parts.iter().any(|part| part.limb().is_some()),
        _ => node.origin.is_none() || node.bone.is_some(),
    };
    let suited = scene
        .nodes
        .iter()
        .filter(suits)
        .map(|node| node.object.id)
        .filter(|id| field == "character" || !cx.editor.selection().contains(id));
    let options = std::iter::once(None).chain(suited.map(Some)).map(|id| (label(id), "", id)).collect();
    let target = ui.interact(ui.max_rect(), ui.next_auto_id().with("drop"), Sense::hover());
    let dropped = target.dnd_release_payload::<Vec<ObjectId>>().map(|objects| objects.first().copied());
    choose(ui, name, label(current), &current, options).or(dropped)
}
