//! The two tools that make a limb: clicking its first and last bone, and drawing its joints.

use egui::{Key, Pos2, Ui};
use glam::Vec3;

use super::Screen;
use super::marks::Marker;
use crate::editor::limbs::is_bone;
use crate::editor::{Intent, Tool};
use crate::parts::ObjectId;
use crate::ui::{Cx, widgets};

/// The first joint stands this many metres off the surface that was clicked.
const STAND_OFF: f32 = 0.1;
/// A click this many points from the last joint finishes the limb.
const FINISH_RADIUS: f32 = 8.0;

/// The clicks so far.
#[derive(Default)]
pub(crate) struct LimbTools {
    root: Option<ObjectId>,
    joints: Vec<Vec3>,
}

fn bone_at(cx: &Cx, markers: &[Marker], at: Pos2) -> Option<ObjectId> {
    Marker::pick(markers, at).filter(|&id| cx.editor.scene().node(id).is_some_and(is_bone))
}

impl LimbTools {
    pub(crate) fn click(&mut self, cx: &mut Cx, screen: &Screen, markers: &[Marker], at: Pos2) {
        if cx.editor.view().tool == Tool::DrawLimb {
            let last = self.joints.last().and_then(|&joint| screen.project(joint));
            match last.is_some_and(|last| last.distance(at) < FINISH_RADIUS) {
                true => cx.send(Intent::DrawLimb(std::mem::take(&mut self.joints))),
                false => self.joints.push(self.next_joint(cx, screen, at)),
            }
        } else if let Some(bone) = bone_at(cx, markers, at).filter(|&bone| Some(bone) != self.root) {
            match self.root.take() {
                Some(root) => cx.send(Intent::MakeLimb([root, bone])),
                None => {
                    self.root = Some(bone);
                    cx.send(Intent::Select(vec![bone]));
                }
            }
        }
    }

    /// The first joint goes on a surface, and the rest on an upright sheet through it that faces the camera.
    fn next_joint(&self, cx: &Cx, screen: &Screen, at: Pos2) -> Vec3 {
        let (ray, forward) = (screen.ray(at), screen.lens.camera.forward());
        let sheet = if forward.y.abs() > 0.9 { forward } else { forward.with_y(0.0) };
        self.joints.last().and_then(|&last| ray.meet_plane(last, sheet)).unwrap_or_else(|| {
            let spot = cx.editor.spot(ray);
            spot.point + spot.normal * STAND_OFF
        })
    }

    pub(crate) fn show(
        &mut self,
        ui: &Ui,
        cx: &mut Cx,
        screen: &Screen,
        markers: &[Marker],
        hover: Option<Pos2>,
    ) {
        let (tool, scene, ink) = (cx.editor.view().tool, cx.editor.scene(), cx.colours.selected);
        self.root = self.root.filter(|&root| tool == Tool::PickLimb && scene.node(root).is_some());
        if tool != Tool::DrawLimb {
            self.joints.clear();
        } else if ui.input(|input| input.key_pressed(Key::Enter)) && !self.joints.is_empty() {
            cx.send(Intent::DrawLimb(std::mem::take(&mut self.joints)));
        }
        let root = self.root.and_then(|root| scene.node(root)).map(|node| cx.editor.staging().origin(node));
        let placed: Vec<_> =
            self.joints.iter().copied().chain(root).filter_map(|point| screen.project(point)).collect();
        ui.painter().line(placed.iter().copied().chain(hover).collect(), (2.5, ink));
        placed.into_iter().for_each(|at| _ = ui.painter().circle_filled(at, 4.5, ink));
        if let Some((at, bone)) = hover.and_then(|at| Some((at, bone_at(cx, markers, at)?))) {
            widgets::tag(ui.painter(), at + egui::vec2(16.0, -8.0), scene.name(bone));
        }
    }

    pub(crate) fn hint(&self, tool: Tool) -> &'static str {
        match (tool, self.root, self.joints.len()) {
            (Tool::PickLimb, None, _) => "Click the limb's first bone, such as the upper arm · Escape stops",
            (Tool::PickLimb, ..) => "Now click its last bone, such as the hand · Escape stops",
            (_, _, 0) => "Click a surface where the limb is rooted · Escape stops",
            _ => "Click at the next joint · Enter, or a click on the last joint, finishes · Escape stops",
        }
    }
}
