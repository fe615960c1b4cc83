//! The sticks of soft bodies, by strain or by what has been painted on them.

use std::collections::BTreeMap;

use egui::Color32;
use glam::Vec3;

use super::pen::{Ink, Pen};
use crate::editor::Overlay;
use crate::editor::softs::{StickTool, Stroke};
use crate::parts::{Level, SoftBody};
use crate::physics::soft::{SoftMarks, SoftShape, Stick, StickKind, ordered};
use crate::ui::Cx;

/// Colours are rounded to this many steps each way, so that sticks are drawn in few batches.
const STEPS: f32 = 8.0;
/// The strain of the strongest colour, for a body that does not tear.
const FULL_STRAIN: f32 = 0.1;
/// The painted level of the strongest colour: thirty times.
const FULL_LEVEL: f32 = 150.0;

/// The strain that is drawn in the strongest colour.
pub(crate) fn full_strain(settings: &SoftBody) -> f32 {
    settings.tearing.as_ref().map_or(FULL_STRAIN, |tearing| tearing.strain)
}

/// From -1, for less, through the colour of soft bodies to 1, for more.
pub(crate) fn shade(cx: &Cx, share: f32) -> Color32 {
    let (colours, share) = (cx.colours, (share.clamp(-1.0, 1.0) * STEPS).round() / STEPS);
    match share {
        ..0.0 => colours.soft.lerp_to_gamma(colours.axes[2], -share),
        ..0.5 => colours.soft.lerp_to_gamma(colours.warning, share * 2.0),
        _ => colours.warning.lerp_to_gamma(colours.contact, share * 2.0 - 1.0),
    }
}

/// What a tool has painted on a point, as a share for [`shade`].
pub(crate) fn painted(marks: &SoftMarks, tool: StickTool, point: u32) -> f32 {
    let level = match tool {
        StickTool::Stiffness => marks.stiffness.get(&point),
        StickTool::Mass => marks.mass.get(&point),
        // What is held on the skin stands out in the colour of less.
        StickTool::Distance => return marks.distance.get(&point).copied().unwrap_or(-1.0),
        _ => None,
    };
    level.map_or(0.0, |&Level(level)| level as f32 / FULL_LEVEL)
}

pub(crate) fn draw(pen: &mut Pen, cx: &Cx, stroke: Option<&Stroke>) {
    let (staging, view, edited) = (cx.editor.staging(), cx.editor.view(), cx.editor.stick_mesh());
    let strain = |shape: &SoftShape, stick: &Stick| {
        shade(cx, stick.strain(&shape.positions) / full_strain(&shape.soft_mesh.recipe.settings))
    };
    for object in staging.scene.def.soft_bodies.iter().map(|soft| soft.object) {
        let is_edited = edited.as_ref().is_some_and(|mesh| mesh.shape.object == object);
        let wanted =
            view.shows(Overlay::Strain) && staging.scene.node(object).is_some_and(|node| node.visible);
        if let Some(shape) = (wanted && !is_edited).then(|| staging.soft(object)).flatten() {
            sticks(pen, cx, &shape, StickKind::Added, |stick| {
                is_simulated(&shape, stick).then(|| strain(&shape, stick))
            });
        }
    }
    let Some(mesh) = edited else { return };
    let (shape, Ok(cooked_mesh)) = (&mesh.shape, mesh.shape.soft_mesh.cooked()) else { return };
    let (marks, selected) =
        stroke.map_or((&cooked_mesh.marks, mesh.selected), |it| (&it.marks, &it.selected));
    let least = if view.brush.inner_sticks { StickKind::Brace } else { StickKind::Shear };
    sticks(pen, cx, shape, least, |stick| {
        let ends = ordered(stick.ends.map(|end| shape.net.points[end as usize].source));
        if marks.cut.contains(&ends) || (stick.kind == StickKind::Added && !marks.added.contains(&ends)) {
            return None;
        }
        Some(match mesh.tool {
            StickTool::Stiffness | StickTool::Mass | StickTool::Distance => {
                shade(cx, ends.iter().map(|&end| painted(marks, mesh.tool, end) * 0.5).sum())
            }
            _ if view.shows(Overlay::Strain) && is_simulated(shape, stick) => strain(shape, stick),
            _ if ends.iter().all(|end| selected.contains(end)) => cx.colours.selected,
            _ if stick.kind == StickKind::Added => cx.colours.guide,
            _ => shade(cx, marks.lengths.get(&ends).map_or(0.0, |factor| factor.max(0.01).log2() * 2.0)),
        })
    });
    if mesh.tool == StickTool::Cut {
        let line = |ends: &[u32; 2]| {
            Some([*shape.positions.get(ends[0] as usize)?, *shape.positions.get(ends[1] as usize)?])
        };
        let ink = Ink::new(cx.colours.problem, 1.0).faded(0.5);
        pen.segments(marks.cut.iter().filter_map(line).collect(), shape.origin, ink);
    }
}

/// Between two points that a skin holds, a stick has no strain to speak of.
fn is_simulated(shape: &SoftShape, stick: &Stick) -> bool {
    let worn = shape.soft_mesh.cooked().ok().and_then(|cooked_mesh| cooked_mesh.worn.as_ref());
    worn.is_none_or(|worn| stick.ends.iter().any(|&end| worn.is_free(end)))
}

fn sticks(
    pen: &mut Pen,
    cx: &Cx,
    shape: &SoftShape,
    least: StickKind,
    colour: impl Fn(&Stick) -> Option<Color32>,
) {
    let mut batches = BTreeMap::<_, (Color32, Vec<[Vec3; 2]>)>::new();
    for stick in shape.net.sticks.iter().filter(|stick| stick.kind >= least) {
        let Some(colour) = colour(stick) else { continue };
        let batch = batches.entry((stick.kind, colour.to_array())).or_insert((colour, Vec::new()));
        batch.1.push(stick.ends.map(|end| shape.positions[end as usize]));
    }
    for ((kind, _), (colour, segments)) in batches {
        let (width, opacity) = match kind {
            StickKind::Added => (2.2, 1.0),
            StickKind::Edge => (1.3, 1.0),
            StickKind::Shear | StickKind::Bend | StickKind::Brace => (1.0, 0.18),
        };
        // These run inside a rope or a solid, where they would not be seen.
        let is_inside = !shape.net.cords.is_empty() || matches!(kind, StickKind::Brace | StickKind::Added);
        let hidden = if is_inside || cx.editor.view().shows(Overlay::XRay) { 0.8 } else { 0.0 };
        pen.segments(segments, shape.origin, Ink::new(colour, width).faded(opacity).behind(hidden));
    }
}
