//! The tools of spring chains and spring colliders.

use egui::Ui;

use super::wide;
use crate::editor::{Edit, Intent};
use crate::parts::{Part, PartRef, SpringCollider};
use crate::sim::SceneNode;
use crate::ui::Cx;
use crate::ui::widgets::fields;
use crate::wording::counted;

pub(super) fn chain_tools(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], _: PartRef) {
    let def = &cx.editor.scene().def;
    let Some(spring) = def.spring_of(nodes[0].object.id).map(|row| &def.springs[row]) else { return };
    if spring.roots.len() > 1 && nodes.len() == 1 {
        let label = format!("Select all {}", spring.roots.len());
        fields::labelled(
            ui,
            "Tied",
            "These chains swing as one. Selected together, they are edited together.",
            0.0,
            |ui| {
                if ui.add(wide(ui, &label)).clicked() {
                    cx.send(Intent::Select(spring.roots.clone()));
                }
            },
        );
    }
}

/// Chooses the chains that meet it.
pub(super) fn collider_tools(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], which: PartRef) {
    let (scene, [node]) = (cx.editor.scene(), nodes) else { return };
    let object = &node.object;
    let Some(collider) = object.part_index(which).and_then(|at| object.parts[at].spring_collider()) else {
        return;
    };
    let set = |only| Edit::SetPart {
        object: object.id,
        which,
        part: Part::SpringCollider(SpringCollider { only, ..collider.clone() }),
    };
    let label = match collider.only.len() {
        0 => "All of its wearer's".to_owned(),
        count => counted(count, "chain", "chains"),
    };
    fields::labelled(ui, "Met by", "The spring chains that collide with it.", 0.0, |ui| {
        ui.menu_button(label, |ui| {
            if ui.selectable_label(collider.only.is_empty(), "All of its wearer's").clicked() {
                cx.send(set(Vec::new()));
            }
            let roots = scene.def.springs.iter().flat_map(|spring| &spring.roots);
            egui::ScrollArea::vertical().show(ui, |ui| {
                for &root in roots.filter(|root| root.instance() == object.id.instance()) {
                    let mut meets = collider.only.contains(&root);
                    if ui.checkbox(&mut meets, scene.name(root)).changed() {
                        let others = collider.only.iter().copied().filter(|&it| it != root);
                        cx.send(set(others.chain(meets.then_some(root)).collect()));
                    }
                }
            });
        });
    });
}
