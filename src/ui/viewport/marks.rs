//! What is painted flat on the picture: icons for unseen objects, and contact points.

use egui::{Color32, Pos2, Ui};

use super::Screen;
use crate::editor::{Overlay, needs_marker};
use crate::parts::ObjectId;
use crate::ui::{Cx, icons};

const MARKER_RADIUS: f32 = 11.0;
/// More dots than this hide the bodies that they are on.
const MOST_CONTACTS: usize = 1500;

pub struct Marker {
    pub object: ObjectId,
    at: Pos2,
}

impl Marker {
    pub fn covers(&self, point: Pos2) -> bool {
        self.at.distance(point) <= MARKER_RADIUS
    }
}

pub fn show(ui: &Ui, cx: &Cx, screen: &Screen) -> Vec<Marker> {
    contacts(ui, cx, screen);
    start_tag(ui, cx, screen);
    let staging = cx.editor.staging();
    let wanted = cx.editor.view().shows(Overlay::Markers) && cx.editor.driven().is_none();
    let mut markers = Vec::new();
    for node in
        staging.scene.nodes.iter().filter(|node| wanted && node.visible && needs_marker(&staging, node))
    {
        let Some(at) = screen.project(staging.origin(node)).filter(|&at| screen.rect.contains(at)) else {
            continue;
        };
        let (icon, tint) = icons::of_node(staging.scene, node, cx.colours);
        let ring = if cx.editor.selection().contains(&node.object.id) {
            cx.colours.selected
        } else {
            Color32::TRANSPARENT
        };
        ui.painter().circle(at, MARKER_RADIUS, cx.colours.panel.gamma_multiply(0.8), (1.5, ring));
        icons::paint(ui.painter(), at, icon, tint);
        markers.push(Marker { object: node.object.id, at });
    }
    markers
}

/// Says why the gizmo is not on the body that was clicked.
fn start_tag(ui: &Ui, cx: &Cx, screen: &Screen) {
    let Some(node) = cx.editor.sole_selection().filter(|_| cx.editor.shows_start()) else { return };
    let ends = [node.world_from_object.translation.into(), cx.editor.staging().origin(node)];
    if let [Some(start), now] = ends.map(|point| screen.project(point))
        && now.is_none_or(|now| now.distance(start) > 40.0)
    {
        crate::ui::widgets::tag(ui.painter(), start + egui::vec2(-58.0, -22.0), "Start");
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
