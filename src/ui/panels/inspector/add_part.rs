//! The menu that adds a part to the selected objects.

use egui::Ui;

use super::ids;
use crate::editor::actions::Menu;
use crate::editor::softs::SoftAction;
use crate::editor::{Edit, Form};
use crate::parts::field::Choice;
use crate::parts::*;
use crate::project::Look;
use crate::sim::SceneNode;
use crate::ui::widgets::{self, capitalised};
use crate::ui::{Cx, icons, menus};

/// How the menu offers a kind of part.
enum Offer {
    /// It does not suit the selection.
    Withheld,
    /// One item, with its tooltip, that adds the part with its default settings.
    Blank(&'static str),
    /// The ways in which it can start, each with a label and a tooltip.
    Variants(Vec<(String, &'static str, Part)>),
    Actions(Menu),
}

pub(crate) fn menu(ui: &mut Ui, cx: &mut Cx, nodes: &[&SceneNode]) {
    let item = |ui: &mut Ui, cx: &mut Cx, label: String, help: &str, part: Part| {
        if ui.button(label).on_hover_text(help.trim()).clicked() {
            cx.send(Edit::AddPart { objects: ids(nodes), part });
        }
    };
    let menu = ui.menu_button((icons::text(icons::ICON_ADD), "Add part"), |ui| {
        for &kind in PartKind::ALL {
            let label = capitalised(&kind.noun());
            match offer(kind, nodes) {
                Offer::Withheld => {}
                Offer::Blank(help) if kind == PartKind::Character => {
                    item(ui, cx, label, help, Part::Character(Character::fresh()))
                }
                Offer::Blank(help) => item(ui, cx, label, help, kind.blank()),
                Offer::Variants(variants) => {
                    ui.menu_button(label, |ui| {
                        variants.into_iter().for_each(|(label, help, part)| item(ui, cx, label, help, part));
                    });
                }
                Offer::Actions(actions) => {
                    _ = ui.menu_button(label, |ui| menus::items(ui, cx, &actions.items))
                }
            }
        }
    });
    menu.response.accessible_name("Add part");
}

fn offer(kind: PartKind, nodes: &[&SceneNode]) -> Offer {
    let is_model = |node: &&SceneNode| matches!(node.object.look, Some(Look::Model { .. }));
    match kind {
        PartKind::Body => each_choice(Part::Body),
        PartKind::Collider => each_shape(nodes),
        PartKind::Joint => each_choice(|kind| Part::Joint(Joint { kind, ..Joint::default() })),
        PartKind::Zone => each_choice(Part::Zone),
        PartKind::Probe => each_choice(|query| Part::Probe(Probe { query, ..Probe::default() })),
        PartKind::Rule => Offer::Blank("Sends commands when something becomes true of this object"),
        PartKind::Character => Offer::Blank("Walks, climbs steps and jumps"),
        PartKind::Walker => Offer::Blank("Makes this character walk on the legs that are under it"),
        PartKind::Leg => Offer::Blank("Makes this limb a leg of the walker above it"),
        // The Rig menu adds each, on an object of its own.
        PartKind::Feet | PartKind::LookAt => Offer::Withheld,
        PartKind::Animator if nodes.iter().all(is_model) => Offer::Blank("Plays one of the model's clips"),
        PartKind::Animator | PartKind::Rig => Offer::Withheld,
        PartKind::Limb => Offer::Blank("Makes this the target of a chain of bones"),
        PartKind::Bone => each_choice(|joint| Part::Bone(Bone { joint, ..Bone::default() })),
        PartKind::SkinCapsule => Offer::Blank("Tells the limbs of its rig where its skin is"),
        PartKind::BodyReach if nodes.iter().all(is_model) => {
            Offer::Blank("Has the shoulders, spine and hips help the arms to reach")
        }
        PartKind::BodyReach => Offer::Withheld,
        PartKind::Ragdoll => {
            Offer::Blank("Makes one ragdoll of the ragdoll bodies under it. Make a ragdoll adds those too")
        }
        PartKind::RagdollBody => {
            Offer::Blank("Makes this bone a body of the ragdoll above it. Give it a collider and a joint too")
        }
        PartKind::SpringChain => Offer::Blank("Makes this bone and those under it swing"),
        PartKind::SpringBone => Offer::Blank("Gives one bone of a spring chain its own values, or its tail"),
        PartKind::SpringCollider => {
            each_choice(|shape| Part::SpringCollider(SpringCollider { shape, ..SpringCollider::default() }))
        }
        PartKind::SoftBody => Offer::Actions(SoftAction::presets()),
    }
}

fn each_shape(nodes: &[&SceneNode]) -> Offer {
    let mesh = nodes.iter().all(|node| node.render_mesh.is_some()).then_some(Shape::Mesh);
    let shapes = Form::ALL.map(Form::shape).into_iter().chain(mesh);
    let solid = |shape: Shape| {
        let option = &shape.options()[shape.chosen()];
        (option.name.to_owned(), option.help, Part::Collider(Collider::of(shape)))
    };
    let trigger = Part::Collider(Collider { trigger: true, ..Collider::of(Form::Box.shape()) });
    let trigger = ("Trigger".to_owned(), "Reports what enters and leaves it", trigger);
    Offer::Variants(shapes.map(solid).chain([trigger]).collect())
}

/// The part that `make` gives for each option of a choice.
fn each_choice<C: Choice + Default>(make: impl Fn(C) -> Part) -> Offer {
    let variant = |(index, option): (usize, &field::ChoiceOption)| {
        let mut choice = C::default();
        choice.choose(index);
        (widgets::humanised(option.name), option.help, make(choice))
    };
    Offer::Variants(C::default().options().iter().enumerate().map(variant).collect())
}
