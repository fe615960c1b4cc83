//! A rig's roles on a diagram of its skeleton, where they are corrected.

use egui::{Color32, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::Vec3;

use crate::analysis::rig::{Pick, left_of, missing};
use crate::editor::limbs::is_bone;
use crate::editor::{Edit, Intent};
use crate::parts::{LimbKind, ObjectId, Part, PartKind, PartRef, Rig, Role, Side};
use crate::sim::{Scene, SceneNode};
use crate::ui::Cx;
use crate::ui::theme::Colours;
use crate::ui::widgets::{self, fields};

const HEIGHT: f32 = 190.0;
/// A click this many points from a joint picks it.
const REACH: f32 = 12.0;

/// One bone of the diagram.
struct Dot {
    id: ObjectId,
    role: Option<Role>,
    at: Pos2,
    /// The dot that it hangs from.
    above: Option<usize>,
}

/// `model` shows the rig, and `selected` is the model or anything of it.
pub(super) fn show(ui: &mut Ui, cx: &mut Cx, model: ObjectId, rig: &Rig, selected: &SceneNode) {
    let scene = cx.editor.scene();
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, "Roles diagram"));
    let dots = dots(scene, model, rig, rect.shrink(14.0));
    // A joint with a role wins over the fingers and helpers that crowd round it.
    let gap = |dot: &Dot, to: Pos2| dot.at.distance(to) + if dot.role.is_some() { 0.0 } else { 2.0 };
    let hovered = response.hover_pos().and_then(|to| {
        dots.iter().filter(|dot| gap(dot, to) < REACH).min_by(|a, b| gap(a, to).total_cmp(&gap(b, to)))
    });
    paint(ui, cx.colours, rig, &dots, rect, [Some(selected.object.id), hovered.map(|dot| dot.id)]);
    if let Some(dot) = hovered {
        if response.clicked() {
            cx.send(Intent::Select(vec![dot.id]));
        }
        let role = dot.role.map_or("No role".to_owned(), |role| rig.role_name(role));
        response.on_hover_text_at_pointer(format!("{role}\n{}", scene.name(dot.id)));
    }
    let lacking = missing(rig);
    if !lacking.is_empty() {
        let text =
            format!("It has no {}. If it should, click that bone and pick its role.", lacking.join(", no "));
        ui.add(egui::Label::new(egui::RichText::new(text).size(12.5).color(cx.colours.warning)).wrap());
    }
    if !is_bone(selected) {
        return widgets::note(ui, "Click a joint to see or correct its role.");
    }
    let (bone, help) =
        (selected.object.id, "What this bone is to the body. Actions that rig the model go by it.");
    if let Some(pick) = fields::labelled(ui, "Role", help, 0.0, |ui| menu(ui, rig, bone)).0 {
        let (which, part) =
            (PartRef { kind: PartKind::Rig, nth: 0 }, Part::Rig(pick.given(scene, rig, bone)));
        cx.send(Edit::Many("set role", vec![Edit::SetPart { object: model, which, part }]));
    }
}

fn menu(ui: &mut Ui, rig: &Rig, bone: ObjectId) -> Option<Pick> {
    let (current, mut chosen) = (Pick::of(rig, bone), None);
    let mut offer = |ui: &mut Ui, pick: Pick| {
        if ui.selectable_label(pick == current, widgets::capitalised(&pick.name(rig))).clicked() {
            chosen = Some(pick);
        }
    };
    let button = super::wide(ui, rig.role(bone).map_or("None".to_owned(), |role| rig.role_name(role)));
    let (response, _) = egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| {
        Pick::PLAIN.into_iter().for_each(|pick| offer(ui, pick));
        ui.separator();
        for limb in 0..rig.limbs.len() {
            ui.menu_button(rig.limb_name(limb), |ui| {
                Pick::in_limb(rig, limb).for_each(|pick| offer(ui, pick))
            });
        }
        ui.menu_button("Start a limb", |ui| {
            for kind in [LimbKind::Arm, LimbKind::Leg, LimbKind::Wing] {
                [Side::Left, Side::Right].into_iter().for_each(|side| offer(ui, Pick::NewLimb(kind, side)));
            }
        });
    });
    response.accessible_name("Role");
    chosen
}

/// An upright rig is seen from the front, and a long one from above and beside, so that no limb hides another.
fn dots(scene: &Scene, model: ObjectId, rig: &Rig, within: Rect) -> Vec<Dot> {
    let roles: std::collections::HashMap<_, _> = rig.bones().map(|(role, id)| (id, role)).collect();
    let place = |node: &SceneNode| Vec3::from(node.world_from_object.translation);
    // Control bones are outside the body's tree, and would hide it.
    let is_shown = |node: &&SceneNode| {
        let in_body = || scene.lineage(node.object.id).any(|it| roles.contains_key(&it.object.id));
        node.is_joint && (rig.hips.is_none() || in_body())
    };
    let nodes: Vec<_> = scene.subtree(model).iter().filter(is_shown).collect();
    let own_left = || scene.node(model).map_or(Vec3::X, |node| node.stance().rotation * Vec3::X);
    let left = left_of(scene, rig).unwrap_or_else(own_left);
    let front = left.cross(Vec3::Y).normalize_or(Vec3::Z);
    let extent = |axis: Vec3| {
        egui::Rangef::new(
            nodes.iter().map(|it| place(it).dot(axis)).fold(f32::MAX, f32::min),
            nodes.iter().map(|it| place(it).dot(axis)).fold(f32::MIN, f32::max),
        )
    };
    let (right, down) = match extent(Vec3::Y).span() > extent(front).span() {
        true => (left + front * 0.15, Vec3::NEG_Y + front * 0.15),
        false => (front * 0.9 + left * 0.45, Vec3::NEG_Y * 0.8 - left * 0.5 + front * 0.12),
    };
    let all = Rect::from_x_y_ranges(extent(right), extent(down));
    let scale = (within.size() / all.size().max(vec2(1e-6, 1e-6))).min_elem();
    let index = |id: ObjectId| nodes.iter().position(|it| it.object.id == id);
    let dot = |node: &&SceneNode| {
        let (id, at) = (node.object.id, Pos2::new(place(node).dot(right), place(node).dot(down)));
        let nearest_of_trunk = || {
            let trunk = rig.trunk().filter_map(|(_, id)| index(id)).filter(|_| rig.hips != Some(id));
            trunk.min_by(|&a, &b| {
                place(nodes[a]).distance(place(node)).total_cmp(&place(nodes[b]).distance(place(node)))
            })
        };
        let above = scene.lineage(id).skip(1).find_map(|it| index(it.object.id));
        let role = roles.get(&id).copied();
        let above = above.or_else(|| nearest_of_trunk().filter(|_| role != Some(Role::Helper)));
        Dot { id, role, at: within.center() + (at - all.center()) * scale, above }
    };
    nodes.iter().map(dot).collect()
}

fn paint(
    ui: &Ui,
    colours: &Colours,
    rig: &Rig,
    dots: &[Dot],
    rect: Rect,
    [selected, hovered]: [Option<ObjectId>; 2],
) {
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, colours.well);
    let look = |dot: &Dot| -> (Color32, f32) {
        match dot.role {
            None => (colours.weak.gamma_multiply(0.5), 1.5),
            Some(Role::Twist | Role::Helper) => (colours.weak, 2.5),
            Some(Role::Limb { limb, .. }) => {
                (colours.series[usize::from(rig.limbs[limb].side == Side::Right)], 3.5)
            }
            Some(Role::Hips | Role::Head) => (colours.strong, 5.5),
            Some(Role::Spine(_) | Role::Neck(_) | Role::Tail(_)) => (colours.text, 3.5),
        }
    };
    let mut in_order: Vec<_> = dots.iter().collect();
    in_order.sort_by_key(|dot| dot.role.is_some());
    for dot in &in_order {
        let (colour, radius) = look(dot);
        dot.above.inspect(|&above| {
            _ = painter.line_segment(
                [dots[above].at, dot.at],
                Stroke::new(radius.min(3.5) * 0.55, colour.gamma_multiply(0.7)),
            )
        });
    }
    for dot in in_order {
        let (colour, radius) = look(dot);
        painter.circle_filled(dot.at, radius, colour);
        if [selected, hovered].contains(&Some(dot.id)) {
            let ring = if selected == Some(dot.id) { colours.selected } else { colours.strong };
            painter.circle_stroke(dot.at, radius + 3.5, Stroke::new(1.5, ring));
        }
    }
    let font = egui::FontId::proportional(11.5);
    for (nth, side) in ["Left", "Right"].into_iter().enumerate().filter(|_| !rig.limbs.is_empty()) {
        let at = rect.left_bottom() + vec2(8.0, -34.0 + 14.0 * nth as f32);
        painter.text(at, egui::Align2::LEFT_TOP, side, font.clone(), colours.series[nth]);
    }
}
