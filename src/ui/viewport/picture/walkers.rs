//! The selected walker's resting spots and its steps.

use glam::{Quat, Vec3, vec3};

use super::pen::{Ink, Pen};
use crate::editor::Overlay;
use crate::physics::gait::FootPhase;
use crate::ui::Cx;

/// Half the width of a resting spot's X, as a share of a leg's reach.
const SPOT: f32 = 0.06;

const ARC_PIECES: u8 = 16;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (Some(walker), colours) = (cx.editor.selected_walker(), cx.colours) else { return };
    let size = walker.def.size();
    // Off the ground, or the two would flicker.
    let lift = Vec3::Y * size * 0.004;

    if !cx.editor.view().shows(Overlay::Steps) {
        return;
    }
    // At the start, the handles are the resting spots.
    let has_handles = cx.editor.shows_start() && cx.editor.transport().playhead == 0;
    for (leg, foot) in walker.def.legs.iter().zip(&walker.report.feet) {
        let colour = if foot.phase == FootPhase::Hanging { colours.problem } else { colours.limb };
        let ink = Ink::new(colour, 1.6).behind(0.4);
        if !has_handles {
            let ink = Ink::new(colours.selected, 2.0).behind(0.5);
            cross(pen, foot.spot + lift, walker.report.body_pose.rotation, size * SPOT, ink);
        }
        if let Some((_, hold)) = foot.ground {
            pen.ring(hold + lift, Vec3::Y, leg.radius * 1.6, ink);
        }
        if let Some(arc) = foot.arc {
            pen.path((0..=ARC_PIECES).map(|piece| arc.at(f32::from(piece) / f32::from(ARC_PIECES))), ink);
        }
    }
}

fn cross(pen: &mut Pen, at: Vec3, turn: Quat, half: f32, ink: Ink) {
    for arm in [vec3(half, 0.0, half), vec3(half, 0.0, -half)].map(|arm| turn * arm) {
        pen.line(at - arm, at + arm, ink);
    }
}
