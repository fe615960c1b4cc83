//! Which way a character faces, what is under it, and the stages of its move.

use glam::Vec3;

use super::across;
use super::pen::{Ink, Pen};
use crate::editor::handles::Handle;
use crate::geometry::{Pose, Solid};
use crate::physics::{BodyIndex, MoveStage, MoveTrace};
use crate::project::Look;
use crate::render::Finish;
use crate::ui::Cx;
use crate::ui::theme::linear;

/// A move of one tick is short, so what remains of it is drawn this many times as long.
pub(crate) const MOVE_MAGNIFICATION: f32 = 8.0;

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let staging = cx.editor.staging();
    let (scene, selected) = (staging.scene, cx.editor.selected_character());
    let inspected = cx.editor.inspected_move();
    for (index, body) in scene.def.bodies.iter().enumerate() {
        let (Some(character), Some(node)) = (scene.def.character(BodyIndex(index)), scene.node(body.object))
        else {
            continue;
        };
        let is_selected = selected.is_some_and(|(id, _)| id == body.object);
        if !staging.shows(node) || (is_selected && inspected.is_some()) {
            continue;
        }
        let (half, centre) = (
            character.settings.shape.half_size(),
            staging.pose(&scene.def.colliders[character.collider.0].mount),
        );
        if matches!(node.object.look, Some(Look::Painted(_))) && cx.editor.character_in_the_way() != node.body
        {
            // A visor, to show its front.
            let eyes = Vec3::new(0.0, (half.y - half.z) * 0.85, half.z * 0.62);
            let (visor, dark) = (
                Solid::Ellipsoid { radii: Vec3::new(half.x * 0.72, half.z * 0.3, half.z * 0.5) },
                linear(cx.colours.sky[0], 1.0),
            );
            pen.solid(
                &visor,
                &(centre * Pose::from_translation(eyes)),
                Finish::Paint { colour: dark, double_sided: false },
                false,
            );
        }
        if is_selected && cx.editor.shows_start() {
            let step = body.pose * (Vec3::Y * character.settings.step);
            pen.ring(
                step,
                Vec3::Y,
                half.z * Handle::STEP_RING,
                Ink::new(cx.colours.selected, 1.2).faded(0.8),
            );
        }
        let state = cx
            .editor
            .run()
            .and_then(|run| run.moment.frame.character(run.moment.world.cooked().body_of(body.object)?));
        if let Some((state, floor)) =
            state.filter(|_| node.object.walker().is_none()).and_then(|state| Some((state, state.floor?)))
        {
            let ink = Ink::new(cx.colours.of_footing(state.footing), 2.0).behind(0.5);
            pen.line(state.feet.as_vec3(), floor.point, ink);
            pen.ring(floor.point, floor.normal, half.x * 1.1, ink);
        }
    }
    if let Some((trace, stage)) = inspected {
        draw_stage(pen, cx, trace, stage);
    }
}

fn draw_stage(pen: &mut Pen, cx: &Cx, trace: &MoveTrace, stage: &MoveStage) {
    let (Some(run), colours) = (cx.editor.run(), cx.colours) else { return };
    let considered = Ink::new(colours.trigger, 1.2).faded(0.8);
    trace.triangles.iter().for_each(|&[a, b, c]| pen.path([a, b, c, a], considered));
    let outline = |pen: &mut Pen, collider: crate::physics::ColliderIndex, ink| {
        pen.outline(&run.scene.def.colliders[collider.0].solid, &run.moment.world.pose(collider), ink);
    };
    trace.colliders.iter().for_each(|&collider| outline(pen, collider, considered));

    pen.outline(&trace.solid, &trace.ghost(stage.from), Ink::new(colours.asleep, 1.0).faded(0.7));
    pen.ghost(&trace.solid, &trace.ghost(stage.to), colours.character, 0.2);
    let size = trace.solid.bounds().max.x;
    if let Some(hit) = stage.hit {
        let ink = Ink::new(colours.contact, 2.2).behind(0.7);
        match hit.triangle {
            Some([a, b, c]) => {
                pen.face(&[a, b, c], colours.contact, 0.25);
                pen.path([a, b, c, a], ink);
            }
            None => outline(pen, hit.collider, ink),
        }
        pen.arrow(hit.point, hit.point + hit.normal * size * 1.5, ink);
    }
    for &(point, normal) in &stage.planes {
        let u = normal.cross(Vec3::Y).normalize_or(across(normal).0);
        let v = normal.cross(u);
        let corners = [u + v, v - u, -u - v, u - v].map(|corner| point + corner * size * 1.3);
        pen.face(&corners, colours.dynamic, 0.25);
        pen.path(corners.into_iter().chain([corners[0]]), Ink::new(colours.dynamic, 1.5).behind(0.6));
    }
    let centre = trace.ghost(stage.to).translation;
    pen.arrow(
        centre,
        centre + stage.remaining * MOVE_MAGNIFICATION,
        Ink::new(colours.selected, 2.5).behind(0.9),
    );
}
