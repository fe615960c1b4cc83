//! Contact normals, velocities and trails.

use std::collections::HashSet;

use glam::Vec3;

use super::pen::{Ink, Pen};
use crate::editor::{Overlay, Run};
use crate::parts::ObjectId;
use crate::physics::{BodyIndex, Contact, Frame, Status};
use crate::ui::Cx;

/// An arrow reaches to where its body would be after this long, in seconds.
const ARROW_SECONDS: f32 = 0.2;
/// A trail runs this many seconds back from the playhead, and as many on.
const TRAIL_SECONDS: f32 = 10.0;
const MOST_TRAILS: usize = 24;

/// The contacts of the watched bodies. With none watched, those of all that are awake and moving.
pub(crate) fn shown_contacts<'a>(cx: &Cx<'a>) -> impl Iterator<Item = &'a Contact> {
    let watched: HashSet<_> = cx.editor.watched().into_iter().collect();
    let hidden = cx.editor.driven().is_some();
    cx.editor.run().into_iter().filter(move |_| !hidden).flat_map(move |run| {
        let (def, watched) = (&run.scene.def, watched.clone());
        run.moment.contacts.iter().filter(move |contact| {
            let mut bodies = contact.colliders.iter().filter_map(|it| def.colliders[it.0].mount.body);
            match watched.is_empty() {
                // A walker seems to stand on its feet, and not on its shape.
                _ if contact.normal.y.abs() > 0.5
                    && bodies.clone().any(|body| def.walker_on(body).is_some()) =>
                {
                    false
                }
                true => bodies.any(|body| {
                    run.moment.frame.tick > 0 && run.moment.frame.bodies[body.0].velocity.length() > 0.05
                }),
                false => bodies.any(|body| watched.contains(&def.bodies[body.0].object)),
            }
        })
    })
}

pub(crate) fn draw(pen: &mut Pen, cx: &Cx) {
    let (Some(run), view) = (cx.editor.run(), cx.editor.view()) else { return };
    let (frame, cooked) = (&run.moment.frame, run.moment.world.cooked());
    if view.shows(Overlay::Normals) {
        for contact in shown_contacts(cx) {
            let tip = contact.point + contact.normal * pen.points(34.0, contact.point);
            pen.arrow(contact.point, tip, Ink::new(cx.colours.contact, 1.6).behind(0.7));
        }
    }
    if view.shows(Overlay::Velocities) {
        for (index, state) in frame
            .bodies
            .iter()
            .enumerate()
            .filter(|(_, it)| it.status == Status::Awake && it.velocity.length() > 0.02)
        {
            let from = state.pose * cooked.centre_of_mass(BodyIndex(index));
            pen.arrow(
                from,
                from + state.velocity * ARROW_SECONDS,
                Ink::new(cx.colours.guide, 2.0).behind(0.6),
            );
        }
    }
    // The path ahead is what a drag is steered by.
    let is_dragged = cx.editor.document().in_gesture();
    if !(view.shows(Overlay::Trails) || is_dragged) || cx.editor.inspected_move().is_some() {
        return;
    }
    let baseline =
        cx.editor.baseline().filter(|it| !it.differences.is_empty()).and_then(|it| it.run.as_deref());
    let now = cooked.def.settings.seconds(frame.tick);
    for (index, object) in cx.editor.watched().into_iter().take(MOST_TRAILS).enumerate() {
        let colour = cx.colours.nth_series(index);
        if let Some(old) = baseline {
            pen.dashes(
                trail(old, object, now - TRAIL_SECONDS, now + TRAIL_SECONDS),
                Ink::new(cx.colours.baseline, 1.4),
            );
        }
        let ahead =
            if is_dragged { Ink::new(colour, 2.0).behind(0.6) } else { Ink::new(colour, 1.2).faded(0.5) };
        pen.path(trail(run, object, now - TRAIL_SECONDS, now), Ink::new(colour, 2.0));
        pen.path(trail(run, object, now, now + TRAIL_SECONDS), ahead);
    }
}

/// Where an object is between two times, in seconds.
fn trail(run: &Run, object: ObjectId, from: f32, to: f32) -> impl Iterator<Item = Vec3> {
    let cooked = run.moment.world.cooked();
    let (limb, body) = (cooked.def.limb_of(object), cooked.body_of(object));
    // The centre of what hangs from pins only scribbles.
    let soft = cooked.def.soft_of(object).filter(|&soft| cooked.def.soft_bodies[soft].attachments.is_empty());
    let place = move |frame: &Frame| match limb {
        _ if !frame.has(object) => None,
        Some(limb) => Some(frame.limbs[limb].tip.translation),
        None if soft.is_some() => soft.map(|soft| frame.soft_bodies[soft].centre),
        None => body.map(|body| frame.bodies[body.0].pose * cooked.centre_of_mass(body)),
    };
    let [from, to] = [from, to].map(|seconds| cooked.def.settings.tick_at(seconds));
    run.recording.frames(from).take_while(move |frame| frame.tick <= to).filter_map(place)
}
