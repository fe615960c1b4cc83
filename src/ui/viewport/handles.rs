//! Draws the selected object's handles, and drags them.

use egui::{Modifiers, Pos2, Ui, vec2};
use glam::Vec3;

use super::Screen;
use crate::editor::handles::{Drag, DragConstraint, Handle, handles};
use crate::editor::{Intent, Tool};
use crate::ui::Cx;

/// In points.
const PICK_RADIUS: f32 = 7.0;
/// Size handles that crowd within this many points of the gizmo's middle, or of each other, are left out.
const LEAST_SPREAD: f32 = 9.0;

pub(crate) struct Held {
    handle: Handle,
    /// From where the pointer took it to the handle, so that it does not jump.
    offset: Vec3,
    /// Where it is now, and its value in words.
    now: Option<(Vec3, String)>,
}

/// The handles that can be taken, with their places in the window.
fn in_view(cx: &Cx, screen: &Screen) -> Vec<(Handle, Pos2)> {
    let editor = cx.editor;
    let node = editor.sole_selection().filter(|node| {
        editor.staging().shows(node) && editor.view().tool != Tool::Grab && editor.shows_start()
    });
    let Some(node) =
        node.filter(|_| !matches!(editor.view().tool, Tool::Sticks(_) | Tool::Wire | Tool::Level(_)))
    else {
        return Vec::new();
    };
    let middle = screen.project(node.world_from_object.translation.into());
    let placed = |handle: Handle| {
        let at = screen.project(handle.at)?;
        let usable = match handle.track {
            DragConstraint::Line(axis) => {
                axis.dot(screen.ray(at).direction).abs() < 0.985
                    && middle.is_none_or(|it| it.distance(at) > LEAST_SPREAD)
            }
            _ => true,
        };
        usable.then_some((handle, at))
    };
    let all = match editor.shaping() {
        None => handles(&editor.staging(), node),
        Some(shaping) => {
            let is_sized =
                shaping.tool == crate::editor::collision::ShapingTool::Pieces && shaping.pieces.len() == 1;
            let all = crate::analysis::fit::pieces::of(&node.object);
            let picked = shaping.pieces.iter().filter(|_| is_sized).filter_map(|&at| all.get(at));
            picked
                .flat_map(|(nth, _)| crate::editor::handles::of_collider(editor.scene(), node, *nth))
                .collect()
        }
    };
    let all: Vec<_> = all.into_iter().filter_map(placed).collect();
    let has_room = |(handle, at): &&(Handle, Pos2)| {
        let near = all.iter().filter(|(_, other)| other.distance(*at) < LEAST_SPREAD * 1.5);
        !matches!(handle.track, DragConstraint::Line(_)) || near.count() <= 2
    };
    all.iter().filter(has_room).cloned().collect()
}

pub(crate) fn at(cx: &Cx, screen: &Screen, pointer: Pos2) -> Option<Held> {
    let near = in_view(cx, screen).into_iter().filter(|(_, at)| at.distance(pointer) <= PICK_RADIUS);
    let (handle, _) = near.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)))?;
    let offset = handle.at - handle.under(screen.ray(pointer), screen.lens.camera.forward())?;
    Some(Held { handle, offset, now: None })
}

impl Held {
    pub(crate) fn drag(&mut self, cx: &mut Cx, screen: &Screen, pointer: Pos2, modifiers: Modifiers) {
        let Some(under) = self.handle.under(screen.ray(pointer), screen.lens.camera.forward()) else {
            return;
        };
        let (to, snap) = (under + self.offset, cx.editor.view().snap);
        let snap = (snap.always != modifiers.command).then_some((snap.metres, snap.degrees));
        let (edit, value) = self.handle.dragged(Drag { to, symmetric: modifiers.alt, snap });
        if self.now.as_ref() != Some(&(to, value.clone())) {
            cx.send(Intent::Preview(edit));
        }
        self.now = Some((to, value));
    }
}

pub(crate) fn paint(ui: &Ui, cx: &Cx, screen: &Screen, hover: Option<Pos2>, held: Option<&Held>) {
    let (painter, colours) = (ui.painter(), cx.colours);
    for (handle, at) in in_view(cx, screen) {
        let outline = egui::Stroke::new(1.0, egui::Color32::from_black_alpha(200));
        match handle.track {
            DragConstraint::Line(_) => painter.rect(
                egui::Rect::from_center_size(at, vec2(7.0, 7.0)),
                1,
                colours.selected,
                outline,
                egui::StrokeKind::Outside,
            ),
            _ if handle.label == Handle::RESTING_SPOT => {
                super::walkers::resting_spot(painter, at, colours.selected)
            }
            _ => painter.circle(at, 4.5, colours.selected, outline),
        };
    }
    let hovered = hover.and_then(|pointer| at(cx, screen, pointer));
    let Some(Held { handle, now, .. }) = held.or(hovered.as_ref()) else { return };
    let Some(at) = screen.project(now.as_ref().map_or(handle.at, |(at, _)| *at)) else { return };
    painter.circle(at, 5.5, egui::Color32::WHITE, (1.0, egui::Color32::BLACK));
    let text = now.as_ref().map_or(handle.label.to_owned(), |(_, value)| format!("{} {value}", handle.label));
    crate::ui::widgets::tag(painter, at + vec2(14.0, -10.0), &text);
}
