//! A section for each part that all the selected objects have.

use egui::Ui;

use super::{ids, wide};
use crate::editor::actions::WindowAction;
use crate::editor::{Action, Edit, Form, Target, Tool, edit};
use crate::parts::field::Choice;
use crate::parts::*;
use crate::sim::SceneNode;
use crate::ui::widgets::{self, Section, capitalised, fields};
use crate::ui::{Cx, icons, menus, theme};
use crate::wording::counted;

pub fn show(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let mut materials: Vec<&MaterialName> = Vec::new();
    // The colliders of a soft body are set aside, until it is no longer soft.
    let is_used = |part: &Part| part.collider().is_none() || nodes[0].object.soft_body().is_none();
    for (which, part) in nodes[0].object.indexed_parts().filter(|(_, part)| is_used(part)) {
        let of = |node: &'_ &SceneNode| {
            node.object.part_index(which).map(|index| node.object.parts[index].clone())
        };
        if let Some(parts) = nodes.iter().map(of).collect::<Option<Vec<_>>>() {
            ui.push_id(which, |ui| section(ui, cx, nodes, which, &parts));
            let solid =
                part.collider().filter(|collider| !collider.trigger).map(|collider| &collider.material);
            let solid = solid.or(part.soft_body().map(|soft| &soft.material));
            materials.extend(
                solid.or(part.character().map(|it| &it.material)).filter(|it| !materials.contains(it)),
            );
        }
    }
    materials.into_iter().for_each(|name| _ = ui.push_id(name, |ui| material(ui, cx, nodes, name)));
}

fn section(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], which: PartRef, parts: &[Part]) {
    let scene = cx.editor.scene();
    let mut title = widgets::humanised(which.kind.name());
    if which.nth > 0 {
        title += &format!(" {}", which.nth + 1);
    }
    let tint = match &parts[0] {
        Part::Collider(collider) if collider.trigger => cx.colours.trigger,
        Part::Limb(_) | Part::Leg(_) | Part::Bone(_) | Part::Animator(_) => cx.colours.limb,
        Part::Joint(_) | Part::Probe(_) | Part::Zone(_) => cx.colours.guide,
        Part::SoftBody(_) => cx.colours.soft,
        _ => cx.colours.of_body(&scene.def, nodes[0].body),
    };
    let section =
        Section { title: &title, icon: icons::of_part(which.kind), tint, starts_open: which.nth < 3 };
    let open = section.heading(ui, |ui| {
        if widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Remove {}", title.to_lowercase())).clicked() {
            cx.send(Edit::RemovePart { objects: ids(nodes), which });
        }
    });
    if !open {
        return;
    }
    if let Part::SoftBody(_) = parts[0] {
        super::soft::tools(ui, cx);
    }
    if let Part::Character(_) = parts[0] {
        character_tools(ui, cx, nodes, which);
    }
    fields::section(ui, cx, parts, &Target::Part(ids(nodes), which));
    if matches!(parts[0], Part::Character(_) | Part::Body(Body::Kinematic(_))) {
        let (action, on) = (Action::Use(Tool::Waypoints), cx.editor.view().tool == Tool::Waypoints);
        fields::labelled(ui, "", "", 0.0, |ui| {
            menus::add(ui, cx, action, wide(ui, action.entry().label).selected(on))
        });
    }
}

fn character_tools(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], which: PartRef) {
    ui.horizontal_wrapped(|ui| {
        for action in [Action::Drive, Action::Follow, Action::Window(WindowAction::InspectMove)] {
            menus::text_button(ui, cx, action);
        }
        ui.menu_button("Presets", |ui| {
            for (name, preset) in Character::presets() {
                if !ui
                    .button(name)
                    .on_hover_text("Sets its shape, skin, step, slope limit and snap")
                    .clicked()
                {
                    continue;
                }
                let Character { shape, skin, step, slope_limit, snap, .. } = preset;
                let set = |node: &&SceneNode| {
                    let kept = node.object.character()?.clone();
                    let part = Part::Character(Character {
                        shape: shape.clone(),
                        skin,
                        step,
                        slope_limit,
                        snap,
                        ..kept
                    });
                    Some(Edit::SetPart { object: node.object.id, which, part })
                };
                cx.send(Edit::Many("apply preset", nodes.iter().filter_map(set).collect()));
            }
        });
    });
}

/// The material's own fields, here where its effect is seen.
fn material(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], name: &MaterialName) {
    let scene = cx.editor.scene();
    let Some((index, material)) = scene.project.materials.iter().enumerate().find(|(_, it)| it.name == *name)
    else {
        return;
    };
    let title = format!("Material: {name}");
    if !(Section {
        title: &title,
        icon: icons::ICON_TEXTURE,
        tint: theme::srgb(material.colour),
        starts_open: true,
    })
    .heading(ui, |_| {})
    {
        return;
    }
    let objects = scene.def.colliders.chunk_by(|a, b| a.object == b.object);
    let others = objects.filter(|own| own.iter().any(|it| it.material == index)).skip(nodes.len());
    if others.clone().next().is_some() {
        // Counted only when asked, as a large level has thousands.
        let help = |ui: &mut Ui| {
            let others = counted(others.count(), "other object", "other objects");
            ui.label(format!("A change here also reaches {others}. A copy would be the selection's alone."));
        };
        fields::labelled(ui, "Shared", "Other objects have this material too.", 0.0, |ui| {
            if ui.add(wide(ui, "Use a copy")).on_hover_ui(help).clicked() {
                let taken = |name: &str| scene.project.material(&name.into()).is_some();
                let name = MaterialName::from(&*edit::free_name(&nodes[0].object.name, taken));
                let copy = Material {
                    name: name.clone(),
                    colour: Colour::nth(scene.project.materials.len()),
                    ..material.clone()
                };
                let assign = Edit::AssignMaterial { objects: ids(nodes), material: name };
                cx.send(Edit::Many("copy material", vec![Edit::AddMaterial(copy), assign]));
            }
        });
    }
    fields::section(ui, cx, [material], &Target::Material(name.clone()));
}

pub fn add_menu(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let menu = ui.menu_button((icons::text(icons::ICON_ADD), "Add part"), |ui| {
        let is_model =
            |node: &&SceneNode| matches!(node.object.look, Some(crate::project::Look::Model { .. }));
        for &kind in
            PartKind::ALL.iter().filter(|&&kind| kind != PartKind::Animator || nodes.iter().all(is_model))
        {
            if kind == PartKind::SoftBody {
                let presets = crate::editor::softs::SoftAction::presets();
                ui.menu_button("Soft body", |ui| menus::items(ui, cx, &presets.items));
                continue;
            }
            let mut offer = |ui: &mut Ui, label: String, help: &str, part: Part| {
                if ui.button(label).on_hover_text(help.trim()).clicked() {
                    cx.send(Edit::AddPart { objects: ids(nodes), part });
                }
            };
            match &variants(kind, nodes)[..] {
                [] => offer(ui, capitalised(kind.name()), plain_help(kind), kind.blank()),
                variants => {
                    ui.menu_button(capitalised(kind.name()), |ui| {
                        variants
                            .iter()
                            .for_each(|(label, help, part)| offer(ui, label.clone(), help, part.clone()));
                    });
                }
            }
        }
    });
    menu.response.accessible_name("Add part");
}

fn plain_help(kind: PartKind) -> &'static str {
    match kind {
        PartKind::Animator => "Plays one of the model's clips",
        PartKind::Limb => "Makes this the target of a chain of bones",
        PartKind::Walker => "Makes this character walk on the legs that are under it",
        PartKind::Leg => "Makes this limb a leg of the walker above it",
        _ => "Walks, climbs steps and jumps",
    }
}

/// The ways in which a kind of part can start: a label, a tooltip and the part.
fn variants(kind: PartKind, nodes: &[&SceneNode]) -> Vec<(String, &'static str, Part)> {
    match kind {
        PartKind::Body => each_choice(Part::Body),
        PartKind::Joint => each_choice(|kind| Part::Joint(Joint { kind, ..Joint::default() })),
        PartKind::Zone => each_choice(Part::Zone),
        PartKind::Probe => each_choice(|query| Part::Probe(Probe { query, ..Probe::default() })),
        PartKind::Bone => each_choice(|joint| Part::Bone(Bone { joint, ..Bone::default() })),
        PartKind::Character
        | PartKind::SoftBody
        | PartKind::Animator
        | PartKind::Limb
        | PartKind::Walker
        | PartKind::Leg => Vec::new(),
        PartKind::Collider => {
            let mesh = nodes.iter().all(|node| node.render_mesh.is_some()).then_some(Shape::Mesh);
            let shapes = Form::ALL.map(Form::shape).into_iter().chain(mesh);
            let solid = |shape: Shape| {
                let option = &shape.options()[shape.chosen()];
                (option.name.to_owned(), option.help, Part::Collider(Collider::of(shape)))
            };
            let trigger = Part::Collider(Collider { trigger: true, ..Collider::of(Form::Box.shape()) });
            shapes
                .map(solid)
                .chain([("Trigger".to_owned(), "Reports what enters and leaves it", trigger)])
                .collect()
        }
    }
}

/// The part that `make` gives for each option of a choice.
fn each_choice<C: Choice + Default>(make: impl Fn(C) -> Part) -> Vec<(String, &'static str, Part)> {
    let variant = |(index, option): (usize, &field::ChoiceOption)| {
        let mut choice = C::default();
        choice.choose(index);
        (widgets::humanised(option.name), option.help, make(choice))
    };
    C::default().options().iter().enumerate().map(variant).collect()
}
