//! The selected rig's footholds, and the line that it looks along.

use glam::Vec3;

use super::pen::{Ink, Pen};
use crate::editor::Overlay;
use crate::parts::{ObjectId, Part};
use crate::sim::Scene;
use crate::ui::Cx;

/// A planted foot that is farther than this many metres from its place is drawn as a problem.
const MISSED: f32 = 0.005;

/// Whether the selection is in the rig that an object poses, or carries it.
fn is_selected(cx: &Cx, scene: &Scene, object: ObjectId) -> bool {
    let model =
        scene.lineage(object).find(|node| node.object.parts.iter().any(|it| matches!(it, Part::Rig(_))));
    let is_under = |id: ObjectId, top: ObjectId| scene.lineage(id).any(|node| node.object.id == top);
    let is_related = |model: ObjectId, id: ObjectId| is_under(id, model) || is_under(model, id);
    model.is_some_and(|model| cx.editor.selection().iter().any(|&id| is_related(model.object.id, id)))
}

pub(crate) fn footholds(pen: &mut Pen, cx: &Cx) {
    let Some(run) = cx.editor.run().filter(|_| cx.editor.view().shows(Overlay::Steps)) else { return };
    let all = run.moment.frame.feet.beside(&run.scene.def.feet);
    for (def, report) in all.filter(|(def, _)| is_selected(cx, &run.scene, def.object)) {
        for (foot, (place, print)) in report.feet.iter().filter_map(|foot| Some((foot, foot.hold?))) {
            // Off the ground, or the two would flicker.
            let lift = def.leg_length() * 0.004;
            let corners =
                print.corners().map(|it| place.origin + place.rotation() * Vec3::new(it.x, lift, it.y));
            let outline = corners.into_iter().chain([corners[0]]);
            let colour = if foot.miss > MISSED { cx.colours.problem } else { cx.colours.limb };
            if foot.is_planted {
                pen.face(&corners, colour, 0.25);
                pen.path(outline, Ink::new(colour, 1.8).behind(0.4));
            } else {
                pen.dashes(outline, Ink::new(colour, 1.6).behind(0.4));
            }
        }
    }
}

pub(crate) fn gazes(pen: &mut Pen, cx: &Cx) {
    let Some(run) = cx.editor.run().filter(|_| cx.editor.view().shows(Overlay::Limbs)) else { return };
    let all = run.moment.frame.look_ats.beside(&run.scene.def.look_ats);
    for (_, it) in all.filter(|(def, it)| it.weight > 0.0 && is_selected(cx, &run.scene, def.object)) {
        let ink = Ink::new(if it.is_looking { cx.colours.limb } else { cx.colours.weak }, 1.4).behind(0.3);
        pen.dashes([it.head, it.head + it.gaze * it.head.distance(it.target)], ink);
        pen.dot(it.target, Ink::new(cx.colours.limb, 7.0).behind(0.5));
    }
}
