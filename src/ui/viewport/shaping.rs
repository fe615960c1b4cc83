//! The pointer and the card while an object's colliders are edited by hand.

use std::collections::BTreeSet;

use egui::{Align, Button, Color32, Layout, Modifiers, Pos2, Rect, Ui};
use glam::Vec3;

use super::Screen;
use crate::editor::collision::{CollisionAction, RampFor, Shaping, ShapingTool, surface_around, triangle_at};
use crate::editor::{Action, Intent};
use crate::parts::FitKind;
use crate::ui::{Cx, menus, widgets};
use crate::wording::counted;

/// In points.
const PICK_RADIUS: f32 = 9.0;

fn toggled<T: Ord + Copy>(old: &BTreeSet<T>, new: impl IntoIterator<Item = T>, adds: bool) -> BTreeSet<T> {
    let new = BTreeSet::from_iter(new);
    if adds { old.symmetric_difference(&new).copied().collect() } else { new }
}

/// The places in the window of the picked piece's points.
fn points(cx: &Cx, screen: &Screen, shaping: &Shaping) -> Vec<(usize, Pos2)> {
    let scene = cx.editor.scene();
    let Some(node) = scene.node(shaping.object).filter(|_| shaping.shows_points()) else { return Vec::new() };
    let placed = |(at, point)| Some((at, screen.project(node.world_from_object.transform_point3(point))?));
    shaping.all_points(scene).into_iter().enumerate().filter_map(placed).collect()
}

/// The point of the art under the pointer, or its vertex if that is near.
fn on_art(cx: &Cx, screen: &Screen, at: Pos2) -> Option<Vec3> {
    let hit = cx.editor.pick(screen.ray(at))?;
    let vertex = cx
        .editor
        .vertex_near(&hit)
        .filter(|&it| screen.project(it).is_some_and(|it| it.distance(at) <= PICK_RADIUS));
    Some(vertex.unwrap_or(hit.point))
}

/// Whether a press is on a point that the gizmo would otherwise take.
pub(super) fn is_on_other_point(cx: &Cx, screen: &Screen, at: Pos2) -> bool {
    cx.editor.shaping().is_some_and(|shaping| {
        points(cx, screen, shaping)
            .iter()
            .any(|(index, it)| it.distance(at) <= PICK_RADIUS && !shaping.points.contains(index))
    })
}

/// A click at `to`, or a box that was dragged there. Says whether it was the mode's.
pub(super) fn release(
    cx: &mut Cx,
    screen: &Screen,
    from: Option<Pos2>,
    to: Pos2,
    modifiers: Modifiers,
) -> bool {
    let (editor, scene, ray) = (cx.editor, cx.editor.scene(), screen.ray(to));
    let Some((old, node)) = editor.shaping().and_then(|it| Some((it, scene.node(it.object)?))) else {
        return false;
    };
    let (mut new, adds) = (old.clone(), modifiers.shift || modifiers.command);
    let area = from.map(|from| Rect::from_two_pos(from, to));
    let is_inside = |point: Vec3| {
        area.zip(screen.project(node.world_from_object.transform_point3(point)))
            .is_some_and(|(area, at)| area.contains(at))
    };
    let near = points(cx, screen, old).into_iter().filter(|(_, at)| at.distance(to) <= PICK_RADIUS);
    let near = near.min_by(|a, b| a.1.distance(to).total_cmp(&b.1.distance(to))).map(|(index, _)| index);
    match old.tool {
        ShapingTool::Points if area.is_some() => {
            let within = old.all_points(scene).into_iter().enumerate().filter(|&(_, point)| is_inside(point));
            new.points =
                within.map(|(at, _)| at).chain(old.points.iter().copied().filter(|_| adds)).collect();
        }
        ShapingTool::Points if near.is_some() => new.points = toggled(&old.points, near, adds),
        ShapingTool::Pieces if area.is_some() => {
            let is_within = |piece: &crate::parts::Collider| {
                let surface = crate::analysis::fit::pieces::surface(piece);
                crate::geometry::Bounds::of(surface.positions)
                    .non_empty()
                    .is_some_and(|it| is_inside(it.centre()))
            };
            let within = old.all_pieces(scene).into_iter().enumerate().filter(|(_, piece)| is_within(piece));
            new.pieces =
                within.map(|(at, _)| at).chain(old.pieces.iter().copied().filter(|_| adds)).collect();
        }
        ShapingTool::AddPoints if !old.pieces.is_empty() => {
            match on_art(cx, screen, to).map(|point| old.with_point(scene, point)) {
                Some(Some(edit)) => cx.send(edit),
                Some(None) => {
                    cx.send(Intent::Complain("A mesh has no hull; pick a convex collider".to_owned()))
                }
                None => {}
            }
            return true;
        }
        ShapingTool::Pieces | ShapingTool::Points | ShapingTool::AddPoints => {
            let along = old.pieces_along(scene, ray);
            if along.is_empty() && editor.pick(ray).is_some_and(|hit| hit.object != old.object) && !adds {
                return false;
            }
            let last = along
                .iter()
                .position(|at| old.pieces.iter().eq([at]) && !adds && old.tool == ShapingTool::Pieces);
            let next = last.and_then(|last| along.get(last + 1)).or(along.first());
            (new.pieces, new.points) = (toggled(&old.pieces, next.copied(), adds), BTreeSet::new());
        }
        ShapingTool::DrawHull => {
            new.drawn.extend(
                on_art(cx, screen, to).map(|it| node.world_from_object.inverse().transform_point3(it)),
            );
        }
        ShapingTool::PickFaces => {
            let Some(mesh) = node.art() else { return true };
            let faces: BTreeSet<u32> = match area {
                Some(_) => (0..mesh.triangles.len() as u32)
                    .filter(|&at| mesh.corners(at as usize).into_iter().all(is_inside))
                    .collect(),
                None => {
                    let hit = editor.pick_among(ray, |it| it.object.id == old.object);
                    let first = hit.and_then(|hit| {
                        triangle_at(node, &editor.staging().world_from_object(node), hit.point)
                    });
                    first.map(|first| surface_around(mesh, first)).unwrap_or_default()
                }
            };
            new.faces = if modifiers.command { &old.faces - &faces } else { &old.faces | &faces };
        }
    }
    cx.send(Intent::Shape(new));
    true
}

pub(super) fn paint(ui: &Ui, cx: &Cx, screen: &Screen, hover: Option<Pos2>) {
    let Some((shaping, node)) =
        cx.editor.shaping().and_then(|it| Some((it, cx.editor.scene().node(it.object)?)))
    else {
        return;
    };
    let dot = |at: Pos2, fill: Color32| _ = ui.painter().circle(at, 4.0, fill, (1.0, Color32::BLACK));
    for (index, at) in points(cx, screen, shaping) {
        dot(at, if shaping.points.contains(&index) { cx.colours.selected } else { Color32::WHITE });
    }
    let drawn = shaping.drawn.iter().map(|&point| node.world_from_object.transform_point3(point));
    let next = hover.filter(|_| matches!(shaping.tool, ShapingTool::DrawHull | ShapingTool::AddPoints));
    drawn
        .chain(next.and_then(|at| on_art(cx, screen, at)))
        .filter_map(|it| screen.project(it))
        .for_each(|at| dot(at, cx.colours.selected));
}

/// Draws nothing outside the mode.
pub(super) fn card(ui: &mut Ui, cx: &mut Cx) {
    let Some(shaping) = cx.editor.shaping() else { return };
    let scene = cx.editor.scene();
    let button = |ui: &mut Ui, cx: &mut Cx, action, label: &str| {
        let is_on = cx.editor.is_on(action) == Some(true) && label != "Done";
        menus::add(ui, cx, action, Button::new(label).selected(is_on));
    };
    cx.colours.card().show(ui, |ui| {
        use CollisionAction::*;
        ui.set_width(290.0);
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 4.0);
        ui.spacing_mut().button_padding.x = 6.0;
        let all = shaping.all_pieces(scene);
        ui.horizontal(|ui| {
            ui.strong(counted(all.len(), "collider", "colliders"));
            ui.weak(format!("{} picked", shaping.pieces.len()));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                button(ui, cx, Action::Collision(Edit), "Done")
            });
        });
        ui.horizontal(|ui| {
            for (tool, label) in
                ShapingTool::ALL.into_iter().zip(["Pieces", "Points", "Add points", "Draw", "Faces"])
            {
                button(ui, cx, Action::Collision(Use(tool)), label);
            }
        });
        ui.separator();
        let (own, fit) = (Action::Collision, |kind| Action::Collision(FitFaces(kind)));
        let actions = match shaping.tool {
            ShapingTool::Pieces => vec![
                (own(Split), "Split"),
                (own(Merge), "Merge"),
                (own(Tighten), "Tighten"),
                (own(Duplicate), "Copy"),
                (own(Delete), "Delete"),
            ],
            ShapingTool::Points => vec![(own(PickAll), "Pick all"), (own(Delete), "Delete points")],
            ShapingTool::AddPoints => Vec::new(),
            ShapingTool::DrawHull => {
                vec![(own(FinishHull), "Finish the hull"), (own(Delete), "Take a point back")]
            }
            ShapingTool::PickFaces => vec![
                (fit(FitKind::Best), "Best fit"),
                (fit(FitKind::Box), "Box"),
                (fit(FitKind::Hull), "Hull"),
                (fit(FitKind::Cylinder), "Cylinder"),
                (fit(FitKind::Capsule), "Capsule"),
                (own(Ramp(RampFor::Characters)), "Ramp for characters"),
                (own(Ramp(RampFor::All)), "Ramp for all"),
            ],
        };
        ui.horizontal_wrapped(|ui| {
            actions.into_iter().for_each(|(action, label)| button(ui, cx, action, label))
        });
        if shaping.shows_points() && shaping.pieces.is_empty() {
            widgets::note(ui, "Click a collider to see its points.");
        }
        if all.len() > 1 && all.iter().any(|it| it.shape == crate::parts::Shape::Mesh && !it.trigger) {
            widgets::note(ui, "The drawn triangles collide too. Pick and delete them if the rest is enough.");
        }
        if let Some(report) = cx.editor.fitting().report(shaping.object) {
            ui.label(format!(
                "Gap {:.1} cm · Overhang {:.1} cm",
                report.gap * 100.0,
                report.overhang * 100.0
            ));
        }
    });
}
