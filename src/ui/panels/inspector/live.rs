//! What the run says about the selection at the playhead.

use egui::{Label, Ui};

use super::heading;
use crate::sim::SceneNode;
use crate::sim::signals::{SIGNALS, Signal, Subject};
use crate::ui::widgets::{self, fields, number};
use crate::ui::{Cx, icons};

pub(crate) fn show(ui: &mut Ui, cx: &mut Cx, node: &SceneNode) {
    let (Some(run), Some(&object)) = (cx.editor.run(), cx.editor.measurable(&[node.object.id]).first())
    else {
        return;
    };
    if !heading(ui, cx, "At this tick", icons::ICON_SPEED) {
        return;
    }
    let (frame, cooked) = (&run.moment.frame, run.moment.world.cooked());
    if !frame.has(object) {
        return fields::readout(ui, "Status", "", "Not in the world");
    }
    for subject in Subject::all_of(&cooked.def, object) {
        match subject {
            Subject::Body(body) => {
                let status = frame
                    .character(body)
                    .map_or(format!("{:?}", frame.bodies[body.0].status), |it| format!("{:?}", it.footing));
                fields::readout(ui, "Status", "", status);
                if cooked.def.is_dynamic(Some(body)) {
                    fields::readout(
                        ui,
                        "Mass",
                        "As set, or from its density and its shapes.",
                        format!("{} kg", number::short(cooked.mass(body))),
                    );
                }
            }
            Subject::Probe(probe) => {
                let found = frame.probes[probe]
                    .found
                    .iter()
                    .map(|it| run.scene.name(cooked.def.colliders[it.0].object));
                let found: Vec<_> = found.collect();
                fields::readout(
                    ui,
                    "Found",
                    "",
                    if found.is_empty() { "Nothing".to_owned() } else { found.join(", ") },
                );
            }
            Subject::Joints(_) if subject.status(frame).is_some() => {
                fields::readout(ui, "Joint", "", "Broken")
            }
            Subject::Joints(_)
            | Subject::Character(_)
            | Subject::Soft(_)
            | Subject::Ragdoll(_)
            | Subject::Spring(_)
            | Subject::Walker(_)
            | Subject::Feet(_)
            | Subject::LookAt(_)
            | Subject::Limb(_) => {}
        }
        let signals: Vec<_> = SIGNALS.iter().filter(|signal| signal.applies_to(subject)).collect();
        for (index, first) in signals.iter().enumerate() {
            if signals[..index].iter().all(|earlier| earlier.plot != first.plot) {
                let reading = |signal: &&Signal| {
                    let value = number::short((signal.sample(frame, subject)? * 1e3).round() / 1e3);
                    let name = signal.component.filter(|name| name.parse::<u8>().is_err());
                    Some(format!("{} {value}", name.unwrap_or_default()).trim().to_owned())
                };
                let values: Vec<_> =
                    signals.iter().filter(|signal| signal.plot == first.plot).filter_map(reading).collect();
                let text = if values.is_empty() {
                    "None".to_owned()
                } else {
                    format!("{} {}", values.join(",  "), first.unit)
                };
                fields::readout(ui, first.plot, "", text);
            }
        }
    }
}

pub(crate) fn explanation(ui: &mut Ui, cx: &mut Cx) {
    if !heading(ui, cx, "Why don't these two collide?", icons::ICON_HELP) {
        return;
    }
    let Some(explanation) = cx.editor.explanation() else { return widgets::note(ui, "Comparing them…") };
    ui.add(Label::new(egui::RichText::new(&explanation.verdict).strong()).wrap());
    for check in &explanation.checks {
        ui.horizontal_top(|ui| {
            let (icon, tint) = if check.passed {
                (icons::ICON_CHECK, cx.colours.fixed)
            } else {
                (icons::ICON_BLOCK, cx.colours.problem)
            };
            ui.label(icons::text(icon).color(tint));
            widgets::note(ui, &check.text);
        });
    }
}
