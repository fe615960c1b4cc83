//! The editor for each type of value.

use egui::{Button, Rect, Ui, UiBuilder, vec2};
use glam::Vec3;

use super::lists::{choose, layer_set, object};
use super::{GAP, Numbers, labelled};
use crate::analysis::knob::FieldElement;
use crate::parts::Colour;
use crate::parts::field::{Row, Value};
use crate::ui::theme::ROW;
use crate::ui::widgets::number::{Change, Number};
use crate::ui::widgets::{humanised, small_icon};
use crate::ui::{Cx, icons};
use crate::wording::counted;

pub(super) fn editor(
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
        numbers.push((response, FieldElement::Whole));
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
            let drawn = |response, axis| numbers.push((response, FieldElement::Axis(axis)));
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

pub(super) fn point_list(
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
        let drawn = |response, axis| numbers.push((response, FieldElement::Point(index, axis)));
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
