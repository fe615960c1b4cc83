//! Short ways to what a rigger does next with a model, a bone or a limb.

use crate::editor::rigging::RigAction;
use egui::Ui;

use super::{heading, wide};
use crate::editor::limbs::{is_bone, limited_joint};
use crate::editor::{Action, Edit, Intent, Overlay, Tool};
use crate::parts::field::Choice;
use crate::parts::{Bone, BoneHinge, BoneJoint, BoneTwist, Part, PartKind};
use crate::sim::SceneNode;
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons, menus};
use crate::wording::counted;

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
    let (scene, staging, id) = (cx.editor.scene(), cx.editor.staging(), node.object.id);
    let limb = cx.editor.selected_limb().and_then(|limb| staging.limb(limb));
    let model = cx.editor.selected_rig().and_then(|model| scene.model_of(model));
    if (limb.is_none() && model.is_none() && !is_bone(node))
        || !heading(ui, cx, "Rigging", icons::ICON_ACCESSIBILITY)
    {
        return;
    }
    let roles = cx
        .editor
        .selected_skin()
        .and_then(|it| Some((it, scene.node(it)?.object.parts.iter().find_map(Part::rig)?)));
    if let Some((model, rig)) = roles.filter(|&(model, _)| model == id || node.is_joint) {
        super::roles::show(ui, cx, model, rig, node);
    }
    if let Some(model) = model.filter(|_| limb.is_none() || cx.editor.selected_rig() == Some(id)) {
        widgets::note(
            ui,
            format!(
                "{}, {}",
                counted(model.joints, "bone", "bones"),
                counted(model.clips.len(), "clip", "clips")
            ),
        );
        next_steps(ui, cx, node);
    }
    if let (Some(limb), Some(run)) = (limb, staging.run) {
        fields::labelled(ui, "Status", "", 0.0, |ui| {
            let text = egui::RichText::new(limb.status(&run.scene))
                .color(cx.colours.of_limb_status(limb.report.status));
            ui.add(egui::Label::new(text).truncate());
        });
        ui.horizontal_wrapped(|ui| {
            for &part in limb.def.bone_objects.iter().chain([&limb.def.object]) {
                let label = if part == limb.def.object { "Target" } else { scene.name(part) };
                if widgets::chip(ui, part == id, label).accessible_name(format!("Select {label}")).clicked() {
                    cx.send(Intent::Select(vec![part]));
                }
            }
        });
        let reach = Action::Show(Overlay::Reach);
        let on = cx.editor.is_on(reach) == Some(true);
        fields::labelled(ui, "", "", 0.0, |ui| menus::add(ui, cx, reach, wide(ui, "Reach map").selected(on)));
    }
    if is_bone(node) {
        let help = "Gives the joint limits to start from, with handles to drag. A hinge lies in the plane of its bend.";
        fields::labelled(ui, "Limit it as a", help, 0.0, |ui| {
            let (hinge, twist) =
                (BoneJoint::Hinge(BoneHinge::default()), BoneJoint::Twist(BoneTwist::default()));
            for kind in [BoneJoint::default(), hinge, twist] {
                if ui.button(kind.chosen_name()).on_hover_text(help).clicked() {
                    let kept = node.object.parts.iter().find_map(Part::bone).cloned().unwrap_or_default();
                    let part = Part::Bone(Bone { joint: limited_joint(scene, node, &kind), ..kept });
                    cx.send(Edit::AddPart { objects: vec![id], part });
                }
            }
        });
    }
}

/// A button for each thing that the rig does not have yet, and a menu of the rest.
fn next_steps(ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
    let scene = cx.editor.scene();
    let model = cx.editor.selected_rig().unwrap_or(node.object.id);
    let is_missing = |kind| {
        let mut parts = scene.subtree(model).iter().flat_map(|node| &node.object.parts);
        parts.all(|part| part.kind() != kind)
    };
    let is_next = |action: &Action| match *action {
        Action::Rig(RigAction::Add(addition)) => is_missing(addition.mark()),
        Action::Animate => is_missing(PartKind::Animator),
        Action::MakeWalker => is_missing(PartKind::Walker) && is_missing(PartKind::Feet),
        Action::Rig(RigAction::Swing) => {
            node.is_joint && node.object.parts.iter().all(|part| part.spring_chain().is_none())
        }
        _ => false,
    };
    let rigging = RigAction::additions().chain([RigAction::FindRoles]).map(Action::Rig);
    let others = [Action::Animate, Action::MakeWalker, Action::Use(Tool::PickLimb), Action::FitBones];
    let (next, rest): (Vec<_>, Vec<_>) = rigging.chain(others).partition(is_next);
    ui.horizontal_wrapped(|ui| {
        next.into_iter().for_each(|action| _ = menus::text_button(ui, cx, action));
        menus::of_actions(ui, cx, "Rig tools", rest);
    });
}
