//! What is painted flat for walkers: proposed legs, why one has stopped, and the footholds that it tried.

use std::collections::BTreeMap;

use egui::layers::ShapeIdx;
use egui::{Button, Color32, Key, Painter, Pos2, Shape, Stroke, Ui, vec2};

use super::Screen;
use super::marks::Marker;
use crate::analysis::walkers::{Proposal, describe};
use crate::editor::walkers::LegAnswer;
use crate::editor::{Intent, Overlay};
use crate::physics::gait::{Candidate, Verdict, WalkerStatus};
use crate::sim::LEAST_LEGS;
use crate::ui::widgets::{self, number};
use crate::ui::{Cx, icons};
use crate::wording::counted;

/// With more walkers than this, only the selected one says why it has stopped.
const MOST_TAGS: usize = 3;
/// In points.
const PICK_RADIUS: f32 = 8.0;
/// A foothold's radius is this share of a leg's reach, within these points. On a walker that is too far away for
/// the least, they would hide it and are left out.
const FOOTHOLD: f32 = 0.022;
const FOOTHOLD_RADII: [f32; 2] = [1.5, 5.0];

/// Those of the selected leg, or else of every leg of the selected walker.
fn shown_candidates<'a>(cx: &Cx<'a>) -> impl Iterator<Item = &'a Candidate> + use<'a> {
    let (editor, chosen) = (cx.editor, cx.editor.selected_limb());
    let walker = editor.selected_walker().filter(|_| editor.view().shows(Overlay::Footholds));
    let feet = walker.into_iter().flat_map(|walker| walker.def.legs.iter().zip(&walker.report.feet));
    feet.filter(move |(leg, _)| chosen.is_none_or(|id| id == leg.object))
        .flat_map(|(_, foot)| &*foot.candidates)
}

/// Each has a dark rim, so that it shows on ground of any colour.
fn footholds(ui: &Ui, cx: &Cx, screen: &Screen) {
    let Some(walker) = cx.editor.selected_walker() else { return };
    let (painter, rim) = (ui.painter(), Color32::from_black_alpha(220));
    for candidate in shown_candidates(cx) {
        let radius = walker.def.size() * FOOTHOLD / cx.editor.lens().metres_per_point(candidate.point);
        let Some(at) = screen.project(candidate.point).filter(|_| radius >= FOOTHOLD_RADII[0]) else {
            continue;
        };
        let (radius, colour) = (radius.min(FOOTHOLD_RADII[1]), cx.colours.of_verdict(candidate.verdict));
        if candidate.verdict.is_refusal() {
            for stroke in [Stroke::new(4.0, rim), Stroke::new(2.0, colour)] {
                for arm in [vec2(radius, radius), vec2(radius, -radius)] {
                    painter.line_segment([at - arm, at + arm], stroke);
                }
            }
        } else {
            let radius = if candidate.verdict == Verdict::Chosen { radius * 1.6 } else { radius };
            painter.circle(at, radius, colour, (1.2, rim));
        }
    }
}

/// Gives the resting spots, where a click selects a leg.
pub(crate) fn marks(ui: &Ui, cx: &Cx, screen: &Screen) -> Vec<Marker> {
    let (editor, staging) = (cx.editor, cx.editor.staging());
    editor.proposal().into_iter().for_each(|proposal| proposed_chains(ui, cx, screen, proposal));
    footholds(ui, cx, screen);
    let Some(run) = staging.run.filter(|_| editor.view().shows(Overlay::Steps)) else { return Vec::new() };
    let selected = editor.selected_walker();
    for walker in staging.walkers() {
        let is_told =
            run.scene.def.walkers.len() <= MOST_TAGS || selected.is_some_and(|it| it.index == walker.index);
        let top = walker.report.body_pose.translation + walker.def.character.centre() * 2.0;
        if let (WalkerStatus::Stopped(_), true, Some(at)) =
            (walker.report.status, is_told, screen.project(top))
        {
            widgets::tag(
                ui.painter(),
                at + vec2(-60.0, -14.0),
                &describe(&run.scene, walker.def, walker.report),
            );
        }
    }
    if let Some(pointer) = ui.ctx().pointer_hover_pos() {
        let away = |candidate: &Candidate| {
            Some((screen.project(candidate.point)?.distance(pointer), candidate.verdict))
        };
        let nearest = shown_candidates(cx).filter_map(away).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, verdict)) = nearest.filter(|it| it.0 < PICK_RADIUS) {
            widgets::tag(ui.painter(), pointer + vec2(16.0, -8.0), verdict.words());
        }
    }
    let feet = selected.into_iter().flat_map(|walker| walker.def.legs.iter().zip(&walker.report.feet));
    feet.filter_map(|(leg, foot)| Some(Marker::at(leg.object, screen.project(foot.spot)?, PICK_RADIUS)))
        .collect()
}

pub(crate) fn resting_spot(painter: &Painter, at: Pos2, colour: Color32) -> ShapeIdx {
    let strokes = [Stroke::new(5.0, Color32::from_black_alpha(200)), Stroke::new(2.5, colour)];
    let cross = |stroke| {
        [vec2(6.0, 6.0), vec2(6.0, -6.0)].map(|arm| Shape::line_segment([at - arm, at + arm], stroke))
    };
    painter.add(strokes.into_iter().flat_map(cross).collect::<Vec<_>>())
}

fn proposed_chains(ui: &Ui, cx: &Cx, screen: &Screen, proposal: &Proposal) {
    let (staging, painter) = (cx.editor.staging(), ui.painter());
    let Some(node) = staging.scene.node(proposal.object) else { return };
    let space = crate::geometry::rigid_part(&staging.world_from_object(node));
    for leg in &proposal.legs {
        let points: Vec<_> = leg.points.iter().filter_map(|&at| screen.project(space * at)).collect();
        let ink = if leg.wanted { cx.colours.selected } else { cx.colours.asleep };
        painter.line(points.clone(), (5.0, Color32::from_black_alpha(130)));
        painter.line(points.clone(), (2.5, ink));
        points.into_iter().for_each(|at| _ = painter.circle_filled(at, 4.0, ink));
    }
}

pub(crate) fn cards(ui: &mut Ui, cx: &mut Cx) {
    if let Some(proposal) = cx.editor.proposal() {
        cx.colours.card().inner_margin(10).show(ui, |ui| proposal_card(ui, cx, proposal));
    }
    let mut counts = BTreeMap::<_, usize>::new();
    shown_candidates(cx).for_each(|candidate| *counts.entry(candidate.verdict).or_default() += 1);
    if counts.is_empty() {
        return;
    }
    cx.colours.card().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 16.0;
        for (verdict, count) in counts {
            ui.horizontal(|ui| {
                let icon = if verdict.is_refusal() { icons::ICON_CLOSE } else { icons::ICON_CIRCLE };
                ui.label(icons::text(icon).size(11.0).color(cx.colours.of_verdict(verdict)));
                ui.label(format!("{} {count}", widgets::capitalised(verdict.words())));
            });
        }
    });
}

fn proposal_card(ui: &mut Ui, cx: &mut Cx, proposal: &Proposal) {
    let scene = cx.editor.scene();
    ui.set_width(230.0);
    ui.strong(format!(
        "Found {} in {}",
        counted(proposal.legs.len(), "leg", "legs"),
        scene.name(proposal.object)
    ));
    for (index, leg) in proposal.legs.iter().enumerate() {
        let bones: Vec<_> = leg.bones.iter().map(|&bone| scene.name(bone)).collect();
        let mut wanted = leg.wanted;
        ui.horizontal(|ui| {
            if ui.checkbox(&mut wanted, proposal.name_of(leg)).on_hover_text(bones.join(", ")).changed() {
                cx.send(Intent::AnswerLegs(LegAnswer::Want { leg: index, wanted }));
            }
            let length = number::short((leg.reach() * 100.0).round() / 100.0);
            ui.weak(format!("{}, {length} m", counted(bones.len(), "bone", "bones")));
        });
    }
    if scene.walker_of(proposal.object).is_some() {
        widgets::note(ui, "These replace its legs and its gait.");
    }
    ui.horizontal(|ui| {
        let make = ui.add_enabled(
            proposal.wanted().count() >= LEAST_LEGS,
            Button::new("Walk on these").selected(true),
        );
        let entered = make.enabled()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && ui.memory(|it| it.focused().is_none());
        if make.on_disabled_hover_text("A walker needs two legs or more").clicked() || entered {
            cx.send(Intent::AnswerLegs(LegAnswer::Accept));
        }
        if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
            cx.send(Intent::AnswerLegs(LegAnswer::Dismiss));
        }
    });
}
