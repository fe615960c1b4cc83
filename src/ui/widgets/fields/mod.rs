//! The rows of any settings: a label, a field with its unit, and a reset. One editor for each type of
//! value serves every part.

mod lists;
mod values;

use egui::{Align, Layout, Rect, Sense, Ui, UiBuilder, vec2};

pub(crate) use lists::{choose, object};
use values::{editor, point_list};

use super::number::Change;
use super::{humanised, paint_text, small_icon};
use crate::analysis::knob::{FieldElement, Knob};
use crate::editor::{Edit, Intent, Target};
use crate::parts::field::{Row, Section, Value, rows};
use crate::ui::theme::{self, ROW};
use crate::ui::{Cx, icons, offers};

/// The number fields that a row has drawn, for their right-click menus.
type Numbers = Vec<(egui::Response, FieldElement)>;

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
    "ragdoll.drop_test.throws",
    "ragdoll.drop_test.seed",
    "ragdoll.drop_test.gap",
    "ragdoll.drop_test.past_limit",
    "ragdoll.drop_test.overlap",
    "ragdoll.drop_test.settling",
    "soft_body.drag",
    "soft_body.air",
    "soft_body.gusts",
    "soft_body.gravity_factor",
    "soft_body.velocity",
    "soft_body.layer",
    "spring_chain.pull",
    "spring_chain.pull.direction",
    "spring_chain.centre",
    "spring_chain.gusts",
    "spring_chain.end",
    "spring_chain.contact",
    "spring_chain.keep_overlap",
    "spring_chain.body",
    "spring_chain.layer",
    "joint.kind.start_travel",
    "joint.kind.start_turn",
    "collider.offset",
    "collider.rotation",
    "collider.margin",
    "material.friction_combine",
    "material.bounce_combine",
    "material.colour",
];

/// Shows the first of some like sections, and edits them all.
pub(crate) fn section<'a, S: Section + Clone + 'a>(
    ui: &mut Ui,
    cx: &mut Cx,
    all: impl IntoIterator<Item = &'a S>,
    target: &Target,
) {
    let all: Vec<_> = all.into_iter().take(MOST_COMPARED).collect();
    let Some(first) = all.first().map(|&first| rows(first)) else { return };
    let is_rare = |row: &Row| RARELY_USED.contains(&row.path.as_str());
    // A spring collider's chains have a menu among its tools.
    let has_field = |row: &Row| row.name != "name" && row.path != "spring_collider.only";
    some_of(ui, cx, all.iter().copied(), target, |row| has_field(row) && !is_rare(row));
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
    let listing = |count: usize| {
        format!("More: {}{}", names[..count].join(", "), if count < names.len() { "…" } else { "" })
    };
    let fits = |text: &String| super::name_width(ui, text) < rect.width() - 24.0;
    let text = if open {
        "Less".to_owned()
    } else {
        (1..=names.len().min(4)).rev().map(listing).find(fits).unwrap_or_else(|| listing(1))
    };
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
pub(crate) fn some_of<'a, S: Section + Clone + 'a>(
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
        let top = ui.cursor().left_top();
        let change = field(ui, cx, row, &theirs, &mut numbers);
        for (response, element) in numbers {
            // A lone number's label opens its menu too.
            let is_asked_on_label = element == FieldElement::Whole
                && ui.input(|input| input.pointer.secondary_clicked())
                && ui.rect_contains_pointer(Rect::from_min_max(top, response.rect.left_bottom()));
            let menu = egui::Popup::context_menu(&response);
            let menu = if is_asked_on_label { menu.open_memory(Some(true.into())) } else { menu };
            menu.show(|ui| offers::of_number(ui, cx, Knob::new(target.clone(), row, element)));
        }
        match change {
            Some(Change::Dragged(value)) => cx.send(Intent::Preview(edit(value))),
            Some(Change::Set(value)) => cx.send(edit(value)),
            None => {}
        }
    }
}

/// Lays out one row, and gives `add` the field's column. The second value is where a reset goes.
pub(crate) fn labelled<T>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    indent: f32,
    add: impl FnOnce(&mut Ui) -> T,
) -> (T, Rect) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    let split = rect.left() + (rect.width() * 0.39).clamp(84.0, 170.0);
    let name = rect.with_min_x(rect.left() + 4.0 + indent).with_max_x(split - 4.0);
    super::paint_label(
        ui.painter(),
        name,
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
pub(crate) fn readout(ui: &mut Ui, label: &str, help: &str, value: impl Into<String>) {
    labelled(ui, label, help, 0.0, |ui| ui.add(egui::Label::new(value.into()).truncate()));
}

/// One row. `others` are the values that the rest of the selection has.
pub(crate) fn field(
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
