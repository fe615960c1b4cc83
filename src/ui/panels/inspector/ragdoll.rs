//! What a ragdoll is doing, its drop test, and which of its bodies collide.

use egui::{Button, Ui};

use super::heading;
use crate::analysis::ragdoll::with_pair;
use crate::editor::ragdolls::RagdollAction;
use crate::editor::{Action, Edit, Intent, JobKind, Tool};
use crate::parts::Part;
use crate::physics::{RagdollDef, RagdollPlace};
use crate::sim::SceneNode;
use crate::ui::widgets::{self, fields};
use crate::ui::{Cx, icons, menus};
use crate::wording::counted;

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
    let (scene, Some((row, ragdoll))) = (cx.editor.scene(), cx.editor.selected_ragdoll()) else { return };
    let is_part_of_it = node.object.id == ragdoll.object
        || node.origin.is_some()
        || node.object.parts.iter().any(|it| matches!(it, Part::RagdollBody(_)));
    if !is_part_of_it || !heading(ui, cx, "Falling", icons::ICON_FALLING) {
        return;
    }
    let report = cx.editor.current_run().and_then(|run| run.moment.frame.ragdolls.get(row));
    let status = report.map_or(String::new(), |it| format!("{:?}, ", it.status));
    fields::readout(ui, "Status", "", status + &counted(ragdoll.members.len(), "body", "bodies"));
    ui.horizontal_wrapped(|ui| {
        for action in RagdollAction::MODES.map(Action::Ragdoll).into_iter().chain([Action::Use(Tool::Poke)]) {
            menus::text_button(ui, cx, action);
        }
        menus::of_actions(ui, cx, "Tests", RagdollAction::TESTS.map(Action::Ragdoll));
        bodies(ui, cx, ragdoll);
    });
    findings(ui, cx, ragdoll);
    let own = node.body.map(|body| &scene.def.bodies[body.0]).filter(|it| it.object == node.object.id);
    if let Some(place) = own.and_then(|it| it.ragdoll) {
        pairs(ui, cx, ragdoll, place);
    }
}

fn findings(ui: &mut Ui, cx: &mut Cx, ragdoll: &RagdollDef) {
    if cx.editor.jobs().is_running(JobKind::DropTest) {
        return widgets::note(ui, "Throwing it…");
    }
    let dropping = cx.editor.dropping();
    let Some((report, findings)) = dropping.tested.as_ref().filter(|it| it.0.ragdoll == ragdoll.object)
    else {
        return;
    };
    if findings.is_empty() {
        widgets::note(ui, format!("The last drop test found nothing in {} throws.", report.throws.len()));
    }
    for (at, finding) in findings.iter().enumerate() {
        let (text, throw) = (finding.worst.describe(cx.editor.scene()), &report.throws[finding.worst.throw]);
        let ground = if throw.is_down_stairs { "down the stairs" } else { "at the floor" };
        let help = format!(
            "{text}\nIn {}. Click to see throw {}, {ground}.",
            counted(finding.throws, "throw", "throws"),
            throw.number
        );
        if ui
            .add(Button::selectable(dropping.chosen == Some(at), text).truncate())
            .on_hover_text(help)
            .clicked()
        {
            cx.send(Intent::ShowDropFinding(at));
        }
    }
}

fn bodies(ui: &mut Ui, cx: &mut Cx, ragdoll: &RagdollDef) {
    let scene = cx.editor.scene();
    ui.menu_button("Select a body", |ui| {
        for bone in ragdoll.members.iter().map(|it| scene.def.bodies[it.body.0].object) {
            if ui.button(scene.name(bone)).clicked() {
                cx.send(Intent::Select(vec![bone]));
            }
        }
    });
}

/// A switch for each other body.
fn pairs(ui: &mut Ui, cx: &mut Cx, ragdoll: &RagdollDef, place: RagdollPlace) {
    let scene = cx.editor.scene();
    let (def, own) = (&scene.def, ragdoll.members[place.member].body);
    widgets::note(ui, "It collides with those that are lit. A click switches the pair on both sides.");
    ui.horizontal_wrapped(|ui| {
        for other in ragdoll.members.iter().map(|it| it.body).filter(|&it| it != own) {
            let ties = |it: &&crate::physics::JointDef| {
                [[own, other], [other, own]].iter().any(|ends| ends.map(Some) == [it.near.body, it.far.body])
            };
            let is_ignored =
                def.bodies[other.0].ragdoll.and_then(|it| place.passes_through(it)) == Some(true);
            let collides = !is_ignored && def.joints.iter().filter(ties).all(|it| it.collide);
            let pair = [own, other].map(|it| def.bodies[it.0].object);
            let name = scene.name(pair[1]);
            if widgets::chip(ui, collides, name).accessible_name(format!("Collide with {name}")).clicked() {
                cx.send(Edit::Many("switch a pair", vec![Edit::SetParts(with_pair(scene, pair, !collides))]));
            }
        }
    });
}
