//! A section for each part that all the selected objects have.

use egui::Ui;

use super::{ids, wide};
use crate::editor::actions::WindowAction;
use crate::editor::{Action, Edit, Target, Tool, edit};
use crate::parts::*;
use crate::sim::SceneNode;
use crate::ui::part_style::PartStyle;
use crate::ui::widgets::{self, SectionHeading, fields};
use crate::ui::{Cx, icons, menus, theme};
use crate::wording::counted;

type ShowTools = fn(&mut Ui, &mut Cx, &[&SceneNode], PartRef);

/// What the inspector shows of a part, besides its fields.
#[derive(Default)]
struct PartExtras<'a> {
    /// Above the fields.
    tools: Option<ShowTools>,
    /// Whether a button to draw waypoints follows the fields.
    has_route: bool,
    /// The material whose own fields are shown after all the parts.
    material: Option<&'a MaterialName>,
}

impl<'a> PartExtras<'a> {
    fn of(part: &'a Part) -> Self {
        let none = Self::default();
        match part {
            Part::Body(body) => Self { has_route: matches!(body, Body::Kinematic(_)), ..none },
            Part::Collider(it) => Self { material: (!it.trigger).then_some(&it.material), ..none },
            Part::Character(it) => {
                Self { tools: Some(character_tools), has_route: true, material: Some(&it.material) }
            }
            Part::SoftBody(it) => Self {
                tools: Some(|ui, cx, _, _| super::soft::tools(ui, cx)),
                material: Some(&it.material),
                ..none
            },
            Part::SpringChain(_) => Self { tools: Some(super::springs::chain_tools), ..none },
            Part::SpringCollider(_) => Self { tools: Some(super::springs::collider_tools), ..none },
            Part::SpringBone(_) => none,
            Part::Joint(_)
            | Part::Zone(_)
            | Part::Probe(_)
            | Part::Rule(_)
            | Part::Walker(_)
            | Part::Leg(_)
            | Part::Feet(_)
            | Part::LookAt(_)
            | Part::Rig(_)
            | Part::SkinCapsule(_)
            | Part::BodyReach(_)
            | Part::Animator(_)
            | Part::Limb(_)
            | Part::Ragdoll(_)
            | Part::RagdollBody(_)
            | Part::Bone(_) => none,
        }
    }
}

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let mut materials: Vec<&MaterialName> = Vec::new();
    // The colliders of a soft body are set aside, until it is no longer soft.
    let is_used = |part: &Part| part.collider().is_none() || nodes[0].object.soft_body().is_none();
    // While colliders are edited by hand, only the picked ones have sections.
    let picked = cx.editor.shaping().filter(|it| !it.pieces.is_empty()).map(|shaping| {
        let all = crate::analysis::fit::pieces::of(&nodes[0].object);
        shaping.pieces.iter().filter_map(|&at| Some(all.get(at)?.0)).collect::<Vec<_>>()
    });
    let is_shown = |which: &PartRef| {
        which.kind != PartKind::Collider || picked.as_ref().is_none_or(|it| it.contains(&which.nth))
    };
    for (which, part) in
        nodes[0].object.indexed_parts().filter(|(which, part)| is_used(part) && is_shown(which))
    {
        let of = |node: &'_ &SceneNode| {
            node.object.part_index(which).map(|index| node.object.parts[index].clone())
        };
        if let Some(parts) = nodes.iter().map(of).collect::<Option<Vec<_>>>() {
            ui.push_id(which, |ui| section(ui, cx, nodes, which, &parts));
            materials.extend(PartExtras::of(part).material.filter(|it| !materials.contains(it)));
        }
    }
    materials.into_iter().for_each(|name| _ = ui.push_id(name, |ui| material(ui, cx, nodes, name)));
}

/// With this many kinds of part, such as a rigged character has, the sections start folded, so that all are in view.
fn is_crowded(node: &SceneNode) -> bool {
    node.object.indexed_parts().filter(|(which, _)| which.nth == 0).count() > 3
}

fn section(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode], which: PartRef, parts: &[Part]) {
    let scene = cx.editor.scene();
    let mut title = widgets::humanised(which.kind.name());
    if which.nth > 0 {
        title += &format!(" {}", which.nth + 1);
    }
    let (style, trigger) =
        (PartStyle::of(which.kind, cx.colours), parts[0].collider().filter(|it| it.trigger));
    let tint = trigger.map(|_| cx.colours.trigger).or(style.tint);
    let tint = tint.unwrap_or_else(|| cx.colours.of_body(&scene.def, nodes[0].body));
    let section = SectionHeading {
        title: &title,
        icon: style.icon,
        tint,
        starts_open: (which.nth < 3 && !is_crowded(nodes[0])) || cx.editor.shaping().is_some(),
    };
    let open = section.heading(ui, |ui| {
        if widgets::small_icon(ui, icons::ICON_CLOSE, &format!("Remove {}", title.to_lowercase())).clicked() {
            cx.send(Edit::RemovePart { objects: ids(nodes), which });
        }
    });
    if !open {
        return;
    }
    let PartExtras { tools, has_route, .. } = PartExtras::of(&parts[0]);
    if let Some(tools) = tools {
        tools(ui, cx, nodes, which);
    }
    match which.kind {
        PartKind::Rule => super::rule::form(ui, cx, nodes, which, parts),
        // Its bones are on the diagram.
        PartKind::Rig => fields::some_of(ui, cx, parts, &Target::Part(ids(nodes), which), |row| {
            matches!(row.name, "limits" | "mirror")
        }),
        _ => fields::section(ui, cx, parts, &Target::Part(ids(nodes), which)),
    }
    if has_route {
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
    if !(SectionHeading {
        title: &title,
        icon: icons::ICON_TEXTURE,
        tint: theme::srgb(material.colour),
        starts_open: !is_crowded(nodes[0]),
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
