//! What the last audit covered, how far each finding reaches, and the way to the chosen one.

use glam::{Affine3A, Vec3};

use super::pen::{Ink, Pen};
use crate::editor::Overlay;
use crate::render::Finish;
use crate::ui::theme::linear;
use crate::ui::{Cx, icons};

/// Lines float this many metres over the floor.
const LIFT: Vec3 = Vec3::new(0.0, 0.03, 0.0);
const TICK: Vec3 = Vec3::new(0.0, 0.15, 0.0);

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (view, auditing, colours) = (cx.editor.view(), cx.editor.auditing(), cx.colours);
    let Some(report) = auditing.report() else { return };
    if let Some(maps) = &report.maps {
        let layers = [
            (Overlay::Reachable, &maps.reachable, colours.fixed),
            (Overlay::CutOff, &maps.cut_off, colours.warning),
            (Overlay::Disagreement, &maps.undrawn, colours.dynamic),
            (Overlay::Disagreement, &maps.intangible, colours.problem),
        ];
        for (_, mesh, colour) in
            layers.into_iter().filter(|it| view.shows(it.0) && !it.1.triangles.is_empty())
        {
            pen.mesh(mesh.clone(), Affine3A::IDENTITY, Finish::Glass(linear(colour, 0.55)), false);
        }
    }
    if !view.shows(Overlay::Findings) {
        return;
    }
    for finding in report.findings.iter().filter(|finding| !cx.editor.is_intended(finding)) {
        pen.ticks(
            &finding.points,
            TICK,
            Ink::new(icons::of_finding(finding.kind, colours).1, 2.5).behind(0.25),
        );
    }
    let finishes = report
        .finishes
        .iter()
        .map(|it| (&it.replay.path, &it.replay.jumps))
        .filter(|_| auditing.finding().is_none());
    for (route, jumps) in auditing.finding().map(|it| (&it.route, &it.jumps)).into_iter().chain(finishes) {
        let ink = Ink::new(colours.fixed, 1.8).faded(0.9);
        // A teleport is no part of the line.
        let legs = route
            .windows(2)
            .filter(|leg| leg[0] != leg[1] && leg[0].distance(leg[1]) < 2.0)
            .map(|leg| [leg[0], leg[1]]);
        pen.segments(legs.collect(), LIFT, ink);
        jumps.iter().for_each(|&at| pen.ring(at + LIFT, Vec3::Y, 0.2, ink));
    }
}
