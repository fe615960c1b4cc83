//! The settings of the selection, or of the project when nothing is selected.

mod add_part;
mod copy;
mod fit;
mod live;
mod lost_nodes;
mod parts;
mod prefab;
mod project;
mod ragdoll;
mod rig;
mod roles;
mod rule;
mod soft;
mod springs;
mod walker;

use egui::{Button, Id, ScrollArea, Ui};

use crate::editor::{Edit, Target};
use crate::parts::{ObjectId, Painted};
use crate::project::Look;
use crate::sim::SceneNode;
use crate::ui::Cx;
use crate::ui::icons::{self, Icon};
use crate::ui::part_style::icon_of_node;
use crate::ui::widgets::{self, SectionHeading, fields, number};
use crate::wording::counted;

pub(crate) fn inspector(ui: &mut Ui, cx: &mut Cx) {
    let (scene, selection) = (cx.editor.scene(), cx.editor.selection());
    let nodes: Vec<&SceneNode> = selection.iter().filter_map(|&id| scene.node(id)).collect();
    // A number that is half typed must not land on the next selection.
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 4.0);
        ui.push_id(selection, |ui| {
            if nodes.is_empty() {
                return project::show(ui, cx);
            }
            header(ui, cx, &nodes);
            copy::show(ui, cx, &nodes);
            prefab::show(ui, cx, &nodes);
            if nodes.len() == 2 {
                live::explanation(ui, cx);
            }
            if heading(ui, cx, "Transform", icons::ICON_OPEN_WITH) {
                let transforms = nodes.iter().map(|node| &node.object.transform);
                fields::section(ui, cx, transforms, &Target::Transform(selection.to_vec()));
                if let [node] = nodes[..] {
                    world_position(ui, cx, node);
                }
            }
            if let [node] = nodes[..] {
                walker::show(ui, cx, node);
                rig::show(ui, cx, node);
                ragdoll::show(ui, cx, node);
            }
            parts::show(ui, cx, &nodes);
            look(ui, cx, &nodes);
            fit::show(ui, cx);
            if let [node] = nodes[..] {
                live::show(ui, cx, node);
            }
        });
    });
}

/// Where an object is in the world, if that is not its own position.
fn world_position(ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
    use crate::parts::field::{Row, Value};
    if node.world_from_parent == glam::Affine3A::IDENTITY {
        return;
    }
    let at = crate::parts::rounded(node.world_from_object.translation.into(), 1e4);
    let row = Row {
        path: "transform.in_world".to_owned(),
        name: "in_world",
        help: "Where it starts in the world, whatever its parents.",
        quantity: crate::parts::quantity::POSITION,
        value: Value::Vector(at),
        default: Value::Vector(at),
    };
    let moved = |value| {
        let Value::Component(axis, to) = value else { return Edit::SetTransforms(Vec::new()) };
        Edit::SetTransforms(vec![crate::editor::poses::shifted(
            node,
            glam::Vec3::AXES[axis] * (to - at[axis]),
        )])
    };
    match fields::field(ui, cx, &row, &[], &mut Vec::new()).map(|change| change.map(moved)) {
        Some(number::Change::Dragged(edit)) => cx.send(crate::editor::Intent::Preview(edit)),
        Some(number::Change::Set(edit)) => cx.send(edit),
        None => {}
    }
}

/// A plain section's heading. Says whether it is open.
fn heading(ui: &mut Ui, cx: &Cx, title: &str, icon: Icon) -> bool {
    SectionHeading { title, icon, tint: cx.colours.weak, starts_open: true }.heading(ui, |_| {})
}

fn ids(nodes: &[&SceneNode]) -> Vec<ObjectId> {
    nodes.iter().map(|node| node.object.id).collect()
}

fn header(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if nodes.iter().all(|node| !node.object.id.is_spawn_root()) {
                add_part::menu(ui, cx, nodes);
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                let [node] = nodes else {
                    ui.strong(counted(nodes.len(), "object", "objects"));
                    return;
                };
                let (icon, tint) = icon_of_node(cx.editor.scene(), node, cx.colours);
                ui.label(icons::text(icon).color(tint));
                if let Some(name) =
                    widgets::name_field(ui, Id::unique(("name", node.object.id)), &node.object.name, "Name")
                {
                    cx.send(Edit::Rename { object: node.object.id, name });
                }
            });
        });
    });
}

fn look(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let looks = || nodes.iter().filter_map(|node| node.object.look.as_ref());
    let kind = |node: &&SceneNode| node.object.look.as_ref().map(std::mem::discriminant);
    let has_shape = |node: &&SceneNode| node.origin.is_none() && !node.colliders.is_empty();
    let alike = nodes.iter().all(|node| kind(node) == kind(&nodes[0]));
    if !alike
        || (looks().next().is_none() && !nodes.iter().all(has_shape))
        || !heading(ui, cx, "Look", icons::ICON_PALETTE)
    {
        return;
    }
    let (scene, target) = (cx.editor.scene(), Target::Look(ids(nodes)));
    match looks().next() {
        Some(Look::Blockout(_)) => {
            fields::section(
                ui,
                cx,
                looks().filter_map(|it| if let Look::Blockout(it) = it { Some(it) } else { None }),
                &target,
            );
        }
        None | Some(Look::Painted(_)) => {
            let mut drawn = looks().next().is_some();
            let help = "Draws its solid colliders as a painted object. Without it they are unseen in a game.";
            if fields::labelled(ui, "Painted", help, 0.0, |ui| {
                ui.checkbox(&mut drawn, "").accessible_name("Painted")
            })
            .0
            .changed()
            {
                cx.send(Edit::SetLook {
                    objects: ids(nodes),
                    look: drawn.then(|| Look::Painted(Painted::default())),
                });
            }
            fields::section(
                ui,
                cx,
                looks().filter_map(|it| if let Look::Painted(it) = it { Some(it) } else { None }),
                &target,
            );
        }
        Some(Look::Model { source }) if nodes.len() == 1 => project::source(ui, cx, *source),
        Some(_) => {
            let triangles = nodes
                .iter()
                .filter_map(|node| node.render_mesh.as_ref())
                .map(|it| it.whole.triangles.len())
                .sum();
            fields::readout(
                ui,
                "Mesh",
                "The glTF file gives it, and is never changed.",
                counted(triangles, "triangle", "triangles"),
            );
        }
    }
    if let [node] = nodes
        && let Some(bounds) = scene.subtree_bounds(node.object.id).non_empty()
    {
        let [x, y, z] = bounds.size().to_array().map(number::short);
        fields::readout(
            ui,
            "Extent",
            "Its size along the world's axes, with every scale applied.",
            format!("{x} × {y} × {z} m"),
        );
    }
}

/// A button as wide as what is left of its row.
fn wide<'a>(ui: &Ui, label: impl egui::IntoAtoms<'a>) -> Button<'a> {
    Button::new(label).min_size(egui::vec2(ui.available_width(), 0.0)).truncate()
}
