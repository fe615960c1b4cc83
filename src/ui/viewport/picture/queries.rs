//! Probes and what they found, the hierarchy that they search, and the gap between two objects.

use glam::{Affine3A, Vec3};

use super::pen::{Ink, Pen};
use crate::editor::{Overlay, Run};
use crate::geometry::affine;
use crate::physics::{ProbeDef, Reading};
use crate::ui::Cx;

/// More boxes than this are a fog, and slow to draw.
const MOST_BOXES: usize = 20_000;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (Some(run), view) = (cx.editor.run(), cx.editor.view()) else { return };
    for (probe, reading) in run.moment.frame.probes.beside(&run.scene.def.probes) {
        let visible = run.scene.node(probe.object).is_some_and(|node| node.visible);
        if visible && (view.shows(Overlay::Probes) || cx.editor.selection().contains(&probe.object)) {
            draw_probe(pen, cx, run, probe, reading);
        }
    }
    if view.shows(Overlay::Hierarchy) {
        hierarchy(pen, cx, run);
    }
    if let Some([a, b]) = cx.editor.explanation().and_then(|explanation| explanation.closest) {
        let ink = Ink::new(cx.colours.guide, 1.5).behind(0.6);
        pen.line(a, b, ink);
        [a, b].into_iter().for_each(|end| pen.dot(end, ink));
    }
}

fn draw_probe(pen: &mut Pen, cx: &Cx, run: &Run, probe: &ProbeDef, reading: &Reading) {
    let (world, colours) = (&run.moment.world, cx.colours);
    let pose = world.cooked().pose(&probe.mount, world.bodies());
    let (ink, found) = (Ink::new(colours.guide, 1.5), Ink::new(colours.contact, 2.0).behind(0.6));
    let (from, solid) = (pose.translation, probe.query.shape().map(|shape| shape.solid()));
    let is_overlapping = reading.hit.is_none() && !reading.found.is_empty();
    if let Some(solid) = &solid {
        pen.ghost(solid, &pose, if is_overlapping { colours.contact } else { colours.guide }, 0.08);
    }
    if let Some(reach) = probe.query.reach().map(|reach| pose.rotation * reach) {
        let stop = reading.hit.map_or(reach, |hit| reach.normalize_or_zero() * hit.distance);
        pen.arrow(from, from + stop, ink);
        pen.line(from + stop, from + reach, ink.faded(0.3));
        if let Some(solid) = &solid {
            pen.ghost(
                solid,
                &pose.append_translation(stop),
                reading.hit.map_or(colours.guide, |_| colours.contact),
                0.14,
            );
        }
    } else if let Some(hit) = reading.hit {
        pen.line(hit.point + hit.normal * hit.distance, hit.point, ink);
    }
    if let Some(hit) = reading.hit {
        pen.ring(hit.point, hit.normal, pen.points(7.0, hit.point), found);
        pen.arrow(hit.point, hit.point + hit.normal * pen.points(26.0, hit.point), found);
    }
    for &collider in
        reading.found.iter().filter(|_| is_overlapping && cx.editor.selection().contains(&probe.object))
    {
        pen.outline(&run.scene.def.colliders[collider.0].solid, &world.pose(collider), found);
    }
}

/// The nodes at the chosen depth, and above them those that the selected probe went into.
fn hierarchy(pen: &mut Pen, cx: &Cx, run: &Run) {
    let (world, depth) = (&run.moment.world, cx.editor.view().hierarchy_depth);
    let probe = run.scene.def.probes.iter().find(|probe| cx.editor.selection().contains(&probe.object));
    let trace = probe.filter(|probe| run.moment.frame.has(probe.object)).map(|probe| probe.trace(world));
    let (lit, mut plain): (Vec<_>, Vec<_>) =
        world.hierarchy(depth, trace.as_ref()).into_iter().partition(|node| node.visited);
    plain.retain(|node| node.depth == depth || node.is_leaf);
    for node in lit.iter().chain(&plain).take(MOST_BOXES) {
        let ink = match (node.visited, node.depth == depth || node.is_leaf) {
            (true, true) => Ink::new(cx.colours.selected, 2.0).behind(0.6),
            (true, false) => Ink::new(cx.colours.selected, 1.0).faded(0.6).behind(0.6),
            (false, _) => Ink::new(cx.colours.accent, 1.0).faded(if trace.is_some() { 0.35 } else { 0.75 }),
        };
        let placed = Affine3A::from_translation(node.bounds.centre())
            * Affine3A::from_scale(node.bounds.size().max(Vec3::splat(1e-4)));
        pen.cuboid(affine(&node.pose) * placed, ink);
    }
}
