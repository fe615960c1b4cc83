//! What is painted flat on the picture: icons for unseen objects, and contact points.

use egui::{Color32, Pos2, Ui};
use glam::Vec3;

use super::Screen;
use crate::editor::limbs::PosedLimb;
use crate::editor::{Overlay, Staging, needs_marker};
use crate::parts::ObjectId;
use crate::physics::ik::LimbStatus;
use crate::sim::SceneNode;
use crate::ui::part_style::icon_of_node;
use crate::ui::{Cx, icons};

const MARKER_RADIUS: f32 = 11.0;
/// More dots than this hide the bodies that they are on.
const MOST_CONTACTS: usize = 1500;
/// With more limbs than this, only the selected one says what holds it back.
const MOST_LIMB_TAGS: usize = 3;

/// A place in the window where a click picks an object.
pub(crate) struct Marker {
    pub object: ObjectId,
    ends: [Pos2; 2],
    radius: f32,
}

impl Marker {
    pub(crate) fn at(object: ObjectId, at: Pos2, radius: f32) -> Self {
        Self::along(object, [at; 2], radius)
    }

    pub(crate) fn along(object: ObjectId, ends: [Pos2; 2], radius: f32) -> Self {
        Self { object, ends, radius }
    }

    /// The object of the nearest marker that covers a point. A spot wins over a line.
    pub(crate) fn pick(markers: &[Self], point: Pos2) -> Option<ObjectId> {
        let rank = |marker: &Self| {
            let [a, b] = marker.ends;
            let along = ((point - a).dot(b - a) / a.distance_sq(b).max(1.0)).clamp(0.0, 1.0);
            let away = a.lerp(b, along).distance(point);
            (away <= marker.radius).then_some((a != b, away, marker.object))
        };
        // Of two at one place, the later is drawn on top.
        let nearest =
            markers.iter().rev().filter_map(rank).min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        nearest.map(|(.., object)| object)
    }
}

pub(crate) fn show(ui: &Ui, cx: &Cx, screen: &Screen) -> Vec<Marker> {
    contacts(ui, cx, screen);
    start_tag(ui, cx, screen);
    let staging = cx.editor.staging();
    let wanted = cx.editor.view().shows(Overlay::Markers) && cx.editor.driven().is_none();
    let mut markers = super::bones::show(ui, cx, screen);
    markers.extend(super::walkers::marks(ui, cx, screen));
    for node in
        staging.scene.notable().filter(|node| wanted && staging.shows(node) && needs_marker(&staging, node))
    {
        let Some(at) = screen.project(marked_point(&staging, node)).filter(|&at| screen.rect.contains(at))
        else {
            continue;
        };
        let (icon, tint) = icon_of_node(staging.scene, node, cx.colours);
        let ring = if cx.editor.selection().contains(&node.object.id) {
            cx.colours.selected
        } else {
            Color32::TRANSPARENT
        };
        if staging.limb(node.object.id).is_some() {
            // Open, so that the tip can be seen to arrive.
            let tint = if ring == Color32::TRANSPARENT { tint } else { ring };
            ui.painter().circle_stroke(at, 7.0, (3.5, Color32::from_black_alpha(120)));
            ui.painter().circle_stroke(at, 7.0, (1.8, tint));
            ui.painter().circle_filled(at, 1.8, tint);
        } else {
            ui.painter().circle(at, MARKER_RADIUS, cx.colours.panel.gamma_multiply(0.8), (1.5, ring));
            icons::paint(ui.painter(), at, icon, tint);
        }
        markers.push(Marker::at(node.object.id, at, MARKER_RADIUS));
    }
    markers
}

/// A limb's marker is on its target, wherever a path or a take has led that.
pub(crate) fn marked_point(staging: &Staging, node: &SceneNode) -> Vec3 {
    staging
        .limb(node.object.id)
        .filter(|_| node.object.leg().is_none())
        .map_or_else(|| staging.origin(node), |limb| limb.report.target)
}

/// Says what holds a limb back, under its target and clear of the gizmo there.
pub(crate) fn limb_tags(ui: &Ui, cx: &Cx, screen: &Screen) {
    let staging = cx.editor.staging();
    let Some(run) = staging.run.filter(|_| cx.editor.view().shows(Overlay::Limbs)) else { return };
    let shown = |limb: &PosedLimb| match limb.report.status {
        LimbStatus::Reached | LimbStatus::Moving | LimbStatus::Following => false,
        _ => {
            run.scene.def.limbs.len() <= MOST_LIMB_TAGS || cx.editor.selected_limb() == Some(limb.def.object)
        }
    };
    for limb in staging.limbs().filter(shown) {
        if let Some(at) = screen.project(limb.report.target) {
            crate::ui::widgets::tag(ui.painter(), at + egui::vec2(14.0, 72.0), &limb.status(&run.scene));
        }
    }
}

/// Says why the gizmo is not on the body that was clicked.
fn start_tag(ui: &Ui, cx: &Cx, screen: &Screen) {
    let is_wanted = |node: &&SceneNode| cx.editor.shows_start() && cx.editor.staging().has(node.object.id);
    let Some(node) = cx.editor.sole_selection().filter(is_wanted) else { return };
    let ends = [node.world_from_object.translation.into(), marked_point(&cx.editor.staging(), node)];
    if let [Some(start), now] = ends.map(|point| screen.project(point))
        && now.is_none_or(|now| now.distance(start) > 40.0)
    {
        crate::ui::widgets::tag(
            ui.painter(),
            start + egui::vec2(-58.0, -22.0),
            if node.object.id.is_spawned() { "Spawn" } else { "Start" },
        );
    }
}

fn contacts(ui: &Ui, cx: &Cx, screen: &Screen) {
    let dot = |point, radius| {
        if let Some(at) = screen.project(point) {
            ui.painter().circle(at, radius, cx.colours.contact, (1.0, Color32::WHITE));
        }
    };
    if let Some((_, stage)) = cx.editor.inspected_move() {
        return stage.hit.iter().for_each(|hit| dot(hit.point, 4.5));
    }
    if cx.editor.view().shows(Overlay::Contacts) {
        super::picture::shown_contacts(cx).take(MOST_CONTACTS).for_each(|contact| dot(contact.point, 3.5));
    }
}
