//! The walkable surface, and the paths of the characters that find their way.

use glam::{Affine3A, Vec3};

use super::pen::{Ink, Pen};
use crate::editor::Overlay;
use crate::physics::navigation::{Launch, Step, Travel, WayStatus};
use crate::render::Finish;
use crate::ui::Cx;
use crate::ui::theme::linear;

/// Lines float this many metres over the floor.
const LIFT: Vec3 = Vec3::new(0.0, 0.05, 0.0);
/// Among more characters than this, only the selected show their paths.
const MOST_PATHS: usize = 30;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let colours = cx.colours;
    if let Some(surface) = cx.editor.walkable_surface().filter(|it| !it.mesh.triangles.is_empty()) {
        pen.mesh(
            surface.mesh.clone(),
            Affine3A::IDENTITY,
            Finish::Glass(linear(colours.dynamic, 0.45)),
            false,
        );
        surface
            .links
            .iter()
            .for_each(|steps| path(pen, steps[0].to, &steps[1..], Ink::new(colours.dynamic, 2.0)));
    }
    let Some(run) = cx.editor.run().filter(|_| cx.editor.view().shows(Overlay::Joints)) else { return };
    let frame = &run.moment.frame;
    for (body, way) in &frame.ways {
        let is_selected = cx.editor.selection().contains(&run.scene.def.bodies[body.0].object);
        let Some(steps) = way.path.as_ref().and_then(|path| path.steps.get(way.step..)) else { continue };
        let colour = match way.status {
            WayStatus::NoWay => colours.problem,
            WayStatus::Waiting(_) => colours.warning,
            WayStatus::Standing | WayStatus::Walking => colours.character,
        };
        if is_selected || frame.ways.len() <= MOST_PATHS {
            path(
                pen,
                frame.bodies[body.0].pose.translation,
                steps,
                Ink::new(colour, if is_selected { 2.5 } else { 1.8 }),
            );
        }
    }
}

/// A leap is an arch, and a ride is dashed.
fn path(pen: &mut Pen, mut from: Vec3, steps: &[Step], ink: Ink) {
    for &Step { to, by } in steps {
        let (a, b) = (from + LIFT, to + LIFT);
        match by {
            Travel::Walk | Travel::Board { .. } => pen.line(a, b, ink),
            Travel::Alight { .. } => pen.dashes([a, a.with_y(b.y), b], ink),
            Travel::Leap { launch, .. } => {
                let jump = launch != Launch::Drop;
                let bow = (a.y - b.y).abs() + if jump { 3.0 } else { 0.0 };
                pen.path(
                    (0..=12)
                        .map(|nth| nth as f32 / 12.0)
                        .map(|share| a.lerp(b, share) + Vec3::Y * bow * share * (1.0 - share)),
                    ink,
                );
            }
        }
        pen.dot(b, ink);
        from = to;
    }
}
