//! Stick-mesh mode on the picture: its points, the brush, and the stroke under way.

use egui::{Color32, Mesh, Pos2, Rect, StrokeKind, Ui, vec2};

use super::Screen;
use super::picture::sticks::{painted, shade};
use crate::editor::softs::{StickMesh, StickTool, Stroke};
use crate::ui::Cx;

/// With more points than this in view, only the marked and the selected are drawn.
const MOST_PLAIN_POINTS: usize = 20_000;

pub(crate) fn paint(ui: &Ui, cx: &Cx, screen: &Screen, stroke: Option<&Stroke>, hover: Option<Pos2>) {
    let Some(mesh) = cx.editor.stick_mesh() else { return };
    let (Ok(cooked_mesh), colours, painter) = (mesh.shape.soft_mesh.cooked(), cx.colours, ui.painter())
    else {
        return;
    };
    let (marks, selected) =
        stroke.map_or((&cooked_mesh.marks, mesh.selected), |it| (&it.marks, &it.selected));
    let on_screen = |at: glam::Vec2| screen.rect.min + vec2(at.x, at.y);
    let seen = mesh.seen(&screen.lens);
    let in_view = || seen.iter().flatten().filter(|it| it.in_reach && screen.rect.contains(on_screen(it.at)));
    let is_crowded = in_view().count() > MOST_PLAIN_POINTS;
    // Marked points go on top of their plain neighbours.
    let mut layers = [Mesh::default(), Mesh::default()];
    for point in in_view() {
        let mut square = |layer: usize, side: f32, colour| {
            layers[layer]
                .add_colored_rect(Rect::from_center_size(on_screen(point.at), vec2(side, side)), colour);
        };
        let (is_selected, pin) = (selected.contains(&point.source), marks.pins.get(&point.source));
        if let Some(holder) = pin {
            square(1, 11.0, if is_selected { colours.selected } else { Color32::from_black_alpha(200) });
            square(1, 7.0, if holder.is_some() { colours.kinematic } else { Color32::WHITE });
        } else if is_selected {
            square(1, 7.0, Color32::from_black_alpha(200));
            square(1, 5.0, colours.selected);
        } else if !is_crowded {
            square(0, 3.5, shade(cx, painted(marks, mesh.tool, point.source)));
        }
    }
    layers.into_iter().for_each(|layer| _ = painter.add(layer));
    let ring = |point: Option<u32>, colour: Color32| {
        let at = point.and_then(|point| *seen.get(point as usize)?).map(|it| on_screen(it.at));
        at.inspect(|&at| _ = painter.circle_stroke(at, 8.0, (1.8, colour)))
    };
    ring(marks.watched, colours.accent);

    let path: Vec<_> = stroke.iter().flat_map(|it| &it.path).copied().map(on_screen).collect();
    let Some(pointer) = path.last().copied().or(hover) else { return };
    let under = StickMesh::point_at(&seen, screen.local(pointer));
    match stroke.map_or(mesh.tool, Stroke::tool) {
        tool if tool.is_brush() => {
            let radius = cx.editor.view().brush.radius;
            painter.circle_stroke(pointer, radius, (3.0, Color32::from_black_alpha(110)));
            painter.circle_stroke(pointer, radius, (1.2, Color32::WHITE));
        }
        StickTool::Cut => _ = painter.line(path, (1.8, colours.problem)),
        StickTool::Select if path.len() > 1 => {
            let area = Rect::from_two_pos(path[0], pointer);
            painter.rect(
                area,
                0,
                colours.accent.gamma_multiply(0.12),
                (1.0, colours.accent),
                StrokeKind::Inside,
            );
        }
        tool => {
            let to = ring(under, colours.selected).unwrap_or(pointer);
            let taken = stroke.and_then(|it| it.taken).filter(|_| tool == StickTool::Add);
            ring(taken, colours.selected)
                .inspect(|&from| _ = painter.line_segment([from, to], (2.2, colours.guide)));
        }
    }
}
